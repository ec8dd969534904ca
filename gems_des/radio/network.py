"""The ground as a whole: keeps links, hops and sensors in step with the settings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gems_des.clock import Phase
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import INACTIVE, LINK_STATES, OK, hop_time_s
from gems_des.radio.exchange import Exchange
from gems_des.radio.field import Field, News, constants_of
from gems_des.radio.listening import Listening
from gems_des.radio.routing import Router
from gems_des.radio.transceiver import RETUNED, Transceiver
from gems_des.scenario.changes import Change
from gems_des.world import World

_BANDWIDTHS = ("narrow", "medium", "wide")
_LINK_CHANGE = [("time_s", "f8"), ("sender", "i2"), ("receiver", "i2"), ("state", "i1")]
_UNIT_STATE = [
    *[("time_s", "f8"), ("unit", "i4"), ("x_km", "f8"), ("y_km", "f8"), ("active", "?")],
    *[("power", "f8"), ("mast_m", "f8"), ("frequency_mhz", "f8")],
    *[("bandwidth", "i1"), ("sensitivity", "f8")],
]


class LinkChange(NamedTuple):
    time_s: float
    sender: str
    receiver: str
    state: str


class Network:
    def __init__(self, world: World, router: Router | None) -> None:
        self._world, self._clock = world, world.clock
        self.field = field = Field(world.scenario)
        self.listening = Listening(world, field)
        self.exchange = Exchange(world, field, self.listening, router)
        self.on_links: list[Callable[[News], None]] = []
        """Called after every refresh."""
        names, packed = field.names, world.recorder.packed
        ends = {"sender": names, "receiver": names}
        self._link_log = packed("link_changes", _LINK_CHANGE, ends | {"state": LINK_STATES})
        self._unit_log = packed(
            "unit_states", _UNIT_STATE, {"unit": names, "bandwidth": _BANDWIDTHS}
        )
        self._stale: set[str] = set()
        self._unlogged = set(names)
        self.scanners = {name for name, unit in world.scenario.units.items() if unit.scan_mhz}
        self._sites: dict[str, tuple[str, str]] = {}
        world.on_change.append(self._note_changes)
        self.touch(*names)

    def link_state(self, sender: str, receiver: str) -> str:
        index = self.field.index
        return LINK_STATES[self.field.states[index[sender], index[receiver]]]

    def touch(self, *names: str) -> None:
        """Have these units looked at again, once all of this instant's changes are in."""
        if names and not self._stale:
            self._clock.defer(Phase.REFRESH, self.refresh, key="~")
        self._stale.update(names)

    def refresh(self) -> None:
        if not self._stale:
            return
        names, self._stale = sorted(self._stale), set()
        self.listening.catch_up()
        had_scans = bool(self.field.scans)
        news = self.field.update(self._world.scenario, names, self._clock.now)
        self._record(news)
        took_radios = self._take_settings(names)
        exchange = self.exchange
        may_hear_anew = news.tiers_moved or had_scans or self.field.scans
        if took_radios or len(news.senders) or (may_hear_anew and exchange.routing.minds_sensors):
            exchange.links_changed()
            for index in {*news.senders.tolist(), *(self.field.index[name] for name in names)}:
                self._check_hop(exchange.radios[index])
        if self.listening.has_sensors:
            self.listening.refresh(news)
        for listener in self.on_links:
            listener(news)

    def _note_changes(self, changes: list[Change], _cause: str) -> None:
        units = self._world.scenario.units
        for name, fields, _ in changes:
            if name == "physics":
                self.field.constants = constants_of(self._world.scenario)
                self.touch(*units)
            elif name in units:
                self._unlogged.add(name)
                self.touch(name)
                if units[name].scan_mhz:
                    self.scanners.add(name)
                else:
                    self.scanners.discard(name)
                if fields[0] in ("frequency", "bandwidth"):
                    # A scan skips the steps at which it knew of nothing to hear.
                    self.touch(*self.scanners)

    def _record(self, news: News) -> None:
        now_s, log = self._clock.now, self._unit_log
        if len(news.senders):
            rows = np.empty(len(news.senders), self._link_log.dtype)
            rows["time_s"], rows["sender"], rows["receiver"] = now_s, news.senders, news.receivers
            rows["state"] = self.field.states[news.senders, news.receivers]
            self._link_log.extend(rows)
        for name in self._unlogged:
            unit = self._world.scenario.units[name]
            log.append(
                log.pack(
                    *(now_s, self.field.index[name], *unit.position_km),
                    *(
                        unit.active and not unit.resting,
                        unit.power,
                        unit.mast_m,
                        unit.frequency_mhz,
                    ),
                    *(_BANDWIDTHS.index(unit.bandwidth), unit.sensitivity),
                )
            )
        self._unlogged.clear()

    def _take_settings(self, names: list[str]) -> bool:
        """Pass new settings to the transceivers. True if a route could depend on one."""
        scenario, exchange = self._world.scenario, self.exchange
        matters = sites_changed = False
        for name in names:
            unit, radio = scenario.units[name], exchange.radios[self.field.index[name]]
            if unit.type != "transceiver":
                continue
            delay_s = hop_time_s(unit.frequency_mhz, scenario.physics.delay)
            matters |= (radio.active, radio.delay_s) != (unit.active, delay_s)
            radio.active, radio.frequency_mhz = unit.active, unit.frequency_mhz
            radio.delay_s = exchange.routing.delays_s[radio.index] = delay_s
            radio.queue_limit = unit.queue_limit
            radio.is_plain = unit.queue_limit is None and not radio.mates
            site = (unit.side, unit.site) if unit.site and unit.active else None
            sites_changed |= self._sites.pop(name, None) != site
            if site:
                self._sites[name] = site
        if sites_changed:
            self._join_sites()
        return matters or sites_changed

    def _join_sites(self) -> None:
        members: dict[tuple[str, str], list[Transceiver]] = {}
        radios, codes = self.exchange.radios, self.exchange.routing.sites
        for name, site in sorted(self._sites.items()):
            members.setdefault(site, []).append(radios[self.field.index[name]])
        for radio in radios:
            together = members[self._sites[radio.name]] if radio.name in self._sites else []
            radio.mates = tuple(mate for mate in together if mate is not radio)
            radio.is_plain = radio.queue_limit is None and not radio.mates
            codes[radio.index] = together[0].index if together else -1

    def _check_hop(self, radio: Transceiver) -> None:
        """Break the hop on the air if its link has failed. One that ends now is spared."""
        ends_s = radio.start_s + radio.hop_s
        if radio.place is None or radio.outcome != OK or ends_s <= self._clock.now + INSTANT_S:
            return
        if radio.place[3].flood:
            radio.reach &= self.exchange.routing.neighbours[radio]
            radio.outcome = OK if radio.active else INACTIVE
        else:
            radio.outcome = int(self.field.states[radio.index, radio.receiver.index])
        if radio.outcome == OK and radio.frequency_mhz != radio.hop_mhz:
            radio.outcome = RETUNED
