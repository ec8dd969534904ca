"""The SimPy processes of the ground: flows, transceivers, sensors and behaviours."""
