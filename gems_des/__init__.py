"""Discrete-event simulation of radio relays, jamming and sensing, and of the EMDAR sensor.

Each name is imported when it is first used, so that `gems --help` need not wait for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.analysis.checks.warnings import check as check
    from gems_des.analysis.comparing import compare as compare
    from gems_des.analysis.explanations.explaining import explain as explain
    from gems_des.analysis.explanations.story import story as story
    from gems_des.analysis.forking import fork as fork
    from gems_des.analysis.plans.planning import plan as plan
    from gems_des.analysis.spectrum import spectrum as spectrum
    from gems_des.analysis.spectrum import waterfall as waterfall
    from gems_des.analysis.studies.study import Study as Study
    from gems_des.analysis.studies.study import open_study as open_study
    from gems_des.analysis.studies.sweeping import sweep as sweep
    from gems_des.analysis.survey import exposure as exposure
    from gems_des.analysis.survey import heatmap as heatmap
    from gems_des.analysis.survey import links as links
    from gems_des.analysis.verifying import verify as verify
    from gems_des.replay.reader import open_replay as open_replay
    from gems_des.replay.replay import Replay as Replay
    from gems_des.scenario.loader import load as load
    from gems_des.scenario.model import Scenario as Scenario
    from gems_des.simulation import Simulation as Simulation
    from gems_des.simulation import run as run
    from gems_des.views.charts.pictures import save_plot as save_plot
    from gems_des.views.charts.plots import plot as plot

_HOMES = {
    "compare": "analysis.comparing",
    "explain": "analysis.explanations.explaining",
    "story": "analysis.explanations.story",
    "plan": "analysis.plans.planning",
    "fork": "analysis.forking",
    "sweep": "analysis.studies.sweeping",
    "open_study": "analysis.studies.study",
    "Study": "analysis.studies.study",
    "exposure": "analysis.survey",
    "heatmap": "analysis.survey",
    "links": "analysis.survey",
    "spectrum": "analysis.spectrum",
    "waterfall": "analysis.spectrum",
    "verify": "analysis.verifying",
    "check": "analysis.checks.warnings",
    "open_replay": "replay.reader",
    "Replay": "replay.replay",
    "load": "scenario.loader",
    "Scenario": "scenario.model",
    "Simulation": "simulation",
    "run": "simulation",
    "plot": "views.charts.plots",
    "save_plot": "views.charts.pictures",
}
__all__ = ["GemsError"]
__all__ += _HOMES


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gems_des' has no attribute '{name}'")
    return getattr(import_module(f"gems_des.{_HOMES[name]}"), name)
