"""The SimPy processes of space."""
