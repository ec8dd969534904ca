"""Records what each EMDAR showed and lost."""

from functools import partial

import numpy as np
import polars as pl

from gems_des.emdar.sky import Sky
from gems_des.physics.compiled import Records
from gems_des.physics.emdar import ARRAYS, BANDS
from gems_des.physics.emdar_records import BLIP, FATES, ORIGINS, SHOWN, TALLY, UNSEEN
from gems_des.replay.tables import TABLES
from gems_des.world import World

_CONTACT = np.dtype(
    [(name, "f8" if kind.is_float() else "i8") for name, kind in TABLES["contacts"].schema.items()]
)


class Log:
    def __init__(self, world: World, sky: Sky) -> None:
        recorder, self._clock, count = world.recorder, world.clock, len(sky.names)
        labels = {"observer": sky.names, "band": BANDS}
        self.blips = recorder.in_place(
            "blips",
            BLIP,
            labels | {"array": ARRAYS, "origin": ORIGINS},
            partial(_with_sources, sky.sources),
        )
        self.unseen = recorder.in_place(
            "unseen", UNSEEN, labels | {"source": sky.names, "reason": FATES}
        )
        self.tallies = np.zeros((count, count), TALLY)
        self._false_alarms = np.zeros(count, np.int64)
        pair = {"observer": sky.names, "target": sky.names}
        self._contacts = recorder.packed("contacts", _CONTACT, pair, _without_stand_ins)
        recorder.unfinished.append(self._add_totals)

    def add_false_alarms(self, blips: Records) -> None:
        """Take these first rows of the room in `blips`."""
        self._false_alarms += np.bincount(blips["observer"], minlength=len(self._false_alarms))
        self.blips.take(len(blips))

    def _add_totals(self) -> None:
        for observer, tallies in enumerate(self.tallies):
            if tallies["fates"][observer].any():
                self._contacts.append(self._totals(observer, tallies).tobytes())

    def _totals(self, observer: int, tallies: Records) -> Records:
        rows, fates = np.zeros(len(tallies), _CONTACT), tallies["fates"]
        rows["time_s"], rows["observer"] = self._clock.now, observer
        rows["target"], rows["cycles"] = np.arange(len(rows)), fates.sum(axis=1)
        for fate, name in enumerate(FATES):
            rows[f"{name}_cycles"] = fates[:, fate]
        rows["first_contact_s"], rows["blips"] = tallies["first_contact_s"], tallies["blips"]
        rows["error_mean"], rows["error_max"] = tallies["error_sum"], tallies["error_max"]
        rows["false_alarms"] = -1
        whole = rows[observer]
        whole["target"], whole["false_alarms"] = -1, self._false_alarms[observer]
        whole["blips"], whole["error_mean"] = rows["blips"].sum(), rows["error_mean"].sum()
        whole["error_max"] = rows["error_max"].max()
        rows["error_mean"] /= np.maximum(rows["blips"], 1)
        for name in ("first_contact_s", "error_mean", "error_max"):
            rows[name][fates[:, SHOWN] == 0] = np.nan
        return rows


def _with_sources(names: list[str], blips: pl.DataFrame) -> pl.DataFrame:
    """A cosmic detection's source is its observer and serial number, as in `scout#412`."""
    places = blips["source"].to_numpy().astype(np.uint32)
    cosmic = np.flatnonzero(blips["serial"].to_numpy() >= 0)
    places[cosmic] = len(names) + np.arange(len(cosmic))
    parts = blips[["observer", "serial"]][pl.Series(cosmic, dtype=pl.UInt32)]
    ids = parts["observer"].cast(pl.String) + "#" + parts["serial"].cast(pl.String)
    sources = pl.concat([pl.Series("source", names, pl.String), ids], rechunk=True)
    return blips.with_columns(sources[pl.Series(places)])


def _without_stand_ins(contacts: pl.DataFrame) -> pl.DataFrame:
    return contacts.with_columns(pl.col("false_alarms").replace(-1, None))
