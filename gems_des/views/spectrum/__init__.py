"""The spectrum analyser: a panel for a scenario, and a page of a replay."""

from gems_des.views.spectrum.analyser import SPECTRUM, SpectrumPanel

__all__ = ["SPECTRUM", "SpectrumPanel"]
