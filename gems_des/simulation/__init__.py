"""One run, put together: the timeline, triggers and the API for users' processes."""

from gems_des.simulation.simulation import Simulation, run

__all__ = ["Simulation", "run"]
