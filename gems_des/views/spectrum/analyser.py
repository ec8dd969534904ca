"""The spectrum analyser, which draws in the browser what `analysis.spectrum` worked out."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, ClassVar

import numpy as np
import param
import polars as pl
from panel.custom import JSComponent
from panel.viewable import Viewable

from gems_des.analysis.spectrum import LEAST_OF_FLOOR, Dial, dial, dials, spectrum_table, waterfall
from gems_des.physics.radio import TIERS
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import SideReplay
from gems_des.scenario.model import Scenario
from gems_des.scenario.quantities import FREQUENCY
from gems_des.views.page import Context, Page
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

type Sweep = dict[str, Any]

WINDOW_SPELLS = 100_000
"""About how many spells a server sends at once, and an exported page holds in all."""
EXPORTED_SENSORS = 24

_SCRIPTS = ("emdar/watch.js", "spectrum/plots.js", "spectrum/analyser.js")


class Analyser(JSComponent):
    sensors = param.List(item_type=str, doc="The choices. With none, there is no waterfall.")
    sensor = param.String()
    sweeps = param.List(doc="What the browser holds: a sensor's peaks over a stretch of time each.")
    is_served = param.Boolean(True)
    scale = param.Dict({"mhz": [FREQUENCY.low, FREQUENCY.high], "least": LEAST_OF_FLOOR})

    _esm = script(*_SCRIPTS)
    _stylesheets: ClassVar = [SHEET, asset("spectrum/analyser.css")]


class SpectrumPanel(Analyser):
    """One sensor's spectrum in a scenario, with every emitter as if it were transmitting."""

    def __init__(self, **params: Any) -> None:
        settings = {"sizing_mode": "stretch_width", "height": 220, "margin": 0} | params
        super().__init__(**settings)  # type: ignore[no-untyped-call]

    def listen(self, scenario: Scenario, sensor: str | None, side: str | None = None) -> None:
        """With a `side`, the browser learns no more than that side's own sensor could tell."""
        unit = scenario.units.get(sensor or "")
        if not (sensor and unit and unit.type == "sensor" and side in (None, unit.side)):
            self.param.update(sensor="", sweeps=[])
            return
        peaks = spectrum_table(scenario, sensor, side).with_columns(start_s=0.0, end_s=1.0)
        sweep = sweep_of(sensor, peaks, [dial(scenario, sensor)], 0.0, 1.0)
        self.param.update(sensor=sensor, sweeps=[sweep])


class SpectrumPage(Analyser):
    """Each sensor's spectrum at the playhead, above its waterfall. Takes a side's replay too."""

    def __init__(self, replay: Replay, *, is_served: bool = True) -> None:
        sensors = sensors_of(replay)
        super().__init__(  # type: ignore[no-untyped-call]
            sensors=sensors,
            sensor=sensors[0],
            is_served=is_served,
            sizing_mode="stretch_both",
            margin=0,
        )
        self._replay, self._allowed = replay, tuple(sensors)  # A browser cannot set these.
        whole, side = replay, None
        if isinstance(replay, SideReplay):
            whole, side = replay.whole, replay.side
        self._waterfall = lru_cache(1)(partial(waterfall, whole, side=side))
        if is_served:
            self._handle_msg([sensors[0], 0])
        else:
            held = sensors[:EXPORTED_SENSORS]
            self.sweeps = [self._window(name, 0, WINDOW_SPELLS // len(held)) for name in held]

    def _handle_msg(self, data: Any) -> None:
        sensor, time_s = data
        if sensor in self._allowed:
            self.sweeps = [self._window(sensor, float(time_s), WINDOW_SPELLS // 2)]

    def _window(self, sensor: str, time_s: float, spells: int) -> Sweep:
        """The time in which that many spells start before `time_s`, and as many after it."""
        peaks = self._waterfall(sensor)
        starts_s = peaks["start_s"].to_numpy()
        now = int(np.searchsorted(starts_s, time_s, "right"))
        start_s = float(starts_s[now - spells]) if now > spells else 0.0
        end_s = float(starts_s[now + spells]) if now + spells < len(peaks) else self._replay.end_s
        held = peaks.filter(pl.col("end_s") >= start_s, pl.col("start_s") <= end_s)
        return sweep_of(sensor, held, dials(self._replay, sensor), start_s, end_s)


def sweep_of(
    sensor: str, peaks: pl.DataFrame, settings: Iterable[Dial], start_s: float, end_s: float
) -> Sweep:
    names = peaks["emitter"].drop_nulls().unique().sort().to_list()
    coded = peaks.with_columns(
        pl.col("emitter").cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1),
        pl.col("tier").cast(pl.Enum(TIERS)).to_physical().cast(pl.UInt8),
        pl.col("width_mhz", "received", "signal", "threshold").cast(pl.Float32),
    )
    return {
        "sensor": sensor,
        "start_s": start_s,
        "end_s": end_s,
        "names": names,
        "dials": [setting._asdict() for setting in settings],
        "peaks": {column.name: column.to_numpy() for column in coded},
    }


def sensors_of(replay: Replay) -> list[str]:
    return [name for name, unit in replay.scenario.units.items() if unit.type == "sensor"]


def _build(context: Context) -> Viewable:
    return SpectrumPage(context.replay, is_served=context.is_served)


SPECTRUM = Page("Spectrum", lambda replay, _: bool(sensors_of(replay)), _build)
