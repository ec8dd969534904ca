"""What the sensors hear. It is worked out in batches, or at once while anyone waits on it."""

from collections.abc import Callable, Iterator
from struct import Struct
from typing import NamedTuple

import numpy as np

from gems_des.physics.compiled import INSTANT_S, Flags, Records
from gems_des.physics.listening import AIRING, SPELL, hear
from gems_des.physics.radio import TIERS
from gems_des.radio.field import Field, News
from gems_des.world import World

_BATCH_PAIRS = 2**17
pack_airing = Struct("=qdd").pack


class Detection(NamedTuple):
    """A sensor has begun to hear an emitter at a tier; `none` if it has lost it."""

    time_s: float
    sensor: str
    emitter: str
    tier: str
    frequency_mhz: float


class Listening:
    def __init__(self, world: World, field: Field) -> None:
        self._clock, self._field = world.clock, field
        count, sensors = len(field.names), len(field.sensors)
        self.has_sensors = sensors > 0
        self.airings = bytearray()
        """The transmissions begun since the last catch-up: emitter, start and end."""
        self._batch = max(1, _BATCH_PAIRS // max(1, sensors))
        self._listeners: list[Callable[[Detection], None]] = []
        self.heard = np.zeros((count, sensors), np.int8)
        """The tier now, by `[emitter, place in sensors]`. Kept up only while anyone listens."""
        self._latest = np.zeros((count, sensors), SPELL)
        self._ended = np.zeros(self._batch * sensors, SPELL)
        self._active: Flags = np.zeros(count, np.bool_)
        self._continuous: Flags = np.zeros(count, np.bool_)
        self._on_air_until_s = np.full(count, -np.inf)
        labels = {"sensor": field.names, "emitter": field.names, "tier": TIERS}
        self._log = world.recorder.packed("detections", SPELL, labels)
        world.recorder.catch_ups.append(self.catch_up)
        world.recorder.unfinished.append(self._write_unfinished)

    def listen(self, listener: Callable[[Detection], None]) -> None:
        if not self._listeners:
            self.catch_up()
            self.heard = self._tiers_after(self._clock.now - INSTANT_S)
        self._listeners.append(listener)

    def present(self) -> Iterator[Detection]:
        """What is heard now, for one who has just begun to `listen`."""
        return self._detections(self.heard > 0)

    def after_starts(self) -> None:
        if self._listeners:
            self.catch_up()
            self._announce(self._clock.now + INSTANT_S)
        elif len(self.airings) >= _BATCH_PAIRS:
            self.catch_up()

    def catch_up(self) -> None:
        """Must come before the tiers change: the airings so far were heard at the old ones."""
        if self.airings:
            airings = np.frombuffer(self.airings, AIRING).copy()
            self.airings.clear()
            np.maximum.at(self._on_air_until_s, airings["emitter"], airings["end_s"])
            self._hear(airings[~self._continuous[airings["emitter"]]])

    def refresh(self, news: News) -> None:
        """Hear whoever is on the air anew, under the new tiers and settings."""
        units, now_s = self._field.units, self._clock.now
        self._active, self._continuous = units["active"].copy(), units["continuous"].copy()
        until_s = np.where(self._continuous, np.inf, self._on_air_until_s)
        emitters = np.flatnonzero(news.changed | (news.tiers_moved & (until_s > now_s - INSTANT_S)))
        airings = np.empty(len(emitters), AIRING)
        airings["emitter"], airings["start_s"], airings["end_s"] = (
            emitters,
            now_s,
            until_s[emitters],
        )
        self._hear(airings)
        if self._listeners:
            # A hop that ends now may be followed by another at once, so it still counts.
            self._announce(now_s - INSTANT_S, news.retuned)

    def _hear(self, airings: Records) -> None:
        field = self._field
        for first in range(0, len(airings), self._batch):
            batch = airings[first : first + self._batch]
            count = hear(batch, field.sensors, field.tiers, self._active, self._latest, self._ended)
            self._log.extend(self._ended[:count])

    def _tiers_after(self, time_s: float) -> np.ndarray:
        latest = self._latest
        # A spell that a change began just as its hop ended was never heard.
        lasts = (latest["end_s"] > time_s) & (latest["end_s"] > latest["start_s"] + INSTANT_S)
        tiers: np.ndarray = latest["tier"] * lasts
        return tiers

    def _announce(self, after_s: float, retuned: Flags | None = None) -> None:
        before, self.heard = self.heard, self._tiers_after(after_s)
        is_news = before != self.heard
        if retuned is not None:
            is_news |= retuned[:, None] & (self.heard > 0)
        for detection in self._detections(is_news):
            for listener in self._listeners:
                listener(detection)

    def _detections(self, wanted: Flags) -> Iterator[Detection]:
        field = self._field
        for emitter, place in zip(*wanted.nonzero(), strict=True):
            yield Detection(
                self._clock.now,
                field.names[field.sensors[place]],
                field.names[emitter],
                TIERS[self.heard[emitter, place]],
                float(field.units["frequency_mhz"][emitter]),
            )

    def _write_unfinished(self) -> None:
        spells = self._latest[self._latest["tier"] > 0]
        spells["end_s"] = np.minimum(spells["end_s"], self._clock.now)
        self._log.append(spells[spells["end_s"] > spells["start_s"] + INSTANT_S].tobytes())
