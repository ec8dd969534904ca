"""The links at one moment of a scenario's script, and why a message cannot cross them."""

from collections import deque
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from gems_des.physics.compiled import INSTANT_S, Flags, Floats, Ints
from gems_des.physics.radio import (
    BLOCKED,
    CONFIRMED,
    LINK_STATES,
    OFF_FREQUENCY,
    OK,
    TRANSCEIVER,
    hop_time_s,
)
from gems_des.physics.routes import incoming, next_hops
from gems_des.radio.field import Field
from gems_des.radio.journey import Journey, Progress
from gems_des.scenario.changes import changed
from gems_des.scenario.model import Scenario
from gems_des.scenario.traffic import Flow, Send

_REMEDIES = {
    "inactive": "switch both ends on",
    "off_frequency": "tune them alike, or join two frequencies with a `site`",
    "out_of_range": "raise the power, lower the frequency or add a relay",
    "blocked": "move one to higher ground or add a relay",
    "weak": "raise the power or a mast, or add a relay",
    "bandwidth_penalty": "narrow the bandwidth or raise the power",
    "jammed": "change frequency or raise the power",
}


class Script:
    """Plays the timeline and the waypoints forward, without any traffic."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._field = scenario, Field(scenario)
        self._entries = deque(scenario.timeline_in_order)
        self._stale = set(scenario.units)
        self._net: Net | None = None
        self._journeys = {
            name: Journey(unit, 0.0, Progress(unit.position_km))
            for name, unit in scenario.units.items()
            if unit.waypoints and unit.speed_kmh
        }

    def net_at(self, time_s: float) -> Net:
        while self._entries and self._entries[0].at_s <= time_s + INSTANT_S:
            self._set(self._entries.popleft().set)
        self._set({f"{n}.position": way.position_km(time_s) for n, way in self._journeys.items()})
        if self._stale or not self._net:
            units = self._scenario.units.keys()
            names = units if "physics" in self._stale else self._stale & units
            if "physics" in self._stale:
                self._field = Field(self._scenario)
            self._field.update(self._scenario, names, time_s)
            self._net, self._stale = Net(self._scenario, self._field), set()
        return self._net

    def _set(self, values: dict[str, object]) -> None:
        self._scenario, changes = changed(self._scenario, values)
        self._stale.update(change.name for change in changes)


class Net:
    """The links at one moment, and the ways across them. Radios go by their index in `field`."""

    def __init__(self, scenario: Scenario, field: Field) -> None:
        self.scenario, self.field = scenario, field
        units = [scenario.units[name] for name in field.names]
        codes: dict[tuple[str, str], int] = {}
        self._sites = np.array(
            [
                codes.setdefault((u.side, u.site), len(codes)) if u.site and u.active else -1
                for u in units
            ]
        )
        self.delays_s = np.array(
            [hop_time_s(u.frequency_mhz, scenario.physics.delay) for u in units]
        )
        self._edges = starts, senders = incoming(field.states, OK, self._sites)
        receivers = np.repeat(np.arange(len(units)), np.diff(starts))
        is_hop = (self._sites[senders] != self._sites[receivers]) | (self._sites[senders] < 0)
        self._hops = csr_array((is_hop + 1e-9, (senders, receivers)), (len(units), len(units)))
        self._toward = cache(self._next_hops)
        self._hops_from = cache(self._hop_counts)

    def fault(self, flow: Flow) -> str | None:
        """Why its messages, or else their replies, cannot arrive."""
        if fault := self._fault(flow):
            return fault
        fault = self._fault(flow.answer()) if flow.reply else None
        return fault and f"the replies cannot get back: {fault}"

    def senders(self, send: Send) -> list[int]:
        """The radios that transmit one of these messages."""
        index = self.field.index
        if send.route != "flood":
            return [a for a, b in pairwise(self._route(send)) if not self._are_mates(a, b)]
        spreads = self._hops_from(index[send.source]) < (send.hop_limit or np.inf)
        return [
            r for r in np.flatnonzero(spreads).tolist() if r != index.get(send.destination or "")
        ]

    def _fault(self, send: Send) -> str | None:
        chain = [self.field.index[name] for name in send.chain]
        if off := [name for name in send.chain if not self.scenario.units[name].active]:
            return f"'{off[0]}' is switched off"
        if send.route == "flood":
            return self._flood_fault(send, chain)
        if send.via is not None:
            if broken := next((p for p in pairwise(chain) if not self._is_usable(*p)), None):
                return f"its chain is broken: {self._describe(*broken)}"
        elif not self._route(send):
            return self._gap(chain[0], chain[-1])
        airtime_s = sum(self.delays_s[self.senders(send)])
        if send.ttl_s and airtime_s > send.ttl_s + INSTANT_S:
            return f"its route takes {airtime_s:.3g} s, longer than the `ttl` of {send.ttl_s:g} s"
        return None

    def _flood_fault(self, send: Send, chain: list[int]) -> str | None:
        hops = self._hops_from(chain[0])
        wanted = chain[1:] or np.flatnonzero(self._side_of(chain[0])).tolist()
        farthest = max(wanted, key=lambda radio: hops[radio])
        name = self.field.names[farthest]
        if not self.scenario.units[name].active:
            return f"'{name}' is switched off, so the whole side cannot be reached"
        if hops[farthest] == np.inf:
            return self._gap(chain[0], farthest)
        if send.hop_limit and hops[farthest] > send.hop_limit:
            return f"'{name}' is {hops[farthest]:.0f} hops away, past its `hop_limit`"
        return None

    def _gap(self, source: int, goal: int) -> str:
        """Of the links that would complete a route, name the one that comes nearest to working."""
        field, names = self.field, self.field.names
        near = np.flatnonzero(self._hops_from(source) < np.inf)
        far = np.union1d(np.flatnonzero(self._toward(goal, "fastest") >= 0), [goal])
        x_km, y_km = field.units["x_km"], field.units["y_km"]
        distances_km = np.hypot(x_km[near, None] - x_km[far], y_km[near, None] - y_km[far])
        states = field.states[np.ix_(near, far)]
        merit = np.where(states >= BLOCKED, states, 0) - distances_km / (distances_km.max() + 1)
        row, column = np.unravel_index(merit.argmax(), merit.shape)
        ends = int(near[row]), int(far[column])
        best = self._describe(*ends) + self._idle_relay(*ends)
        return f"there is no route from '{names[source]}' to '{names[goal]}': {best}"

    def _idle_relay(self, sender: int, receiver: int) -> str:
        """A word on a radio that stands in the gap, but is switched off or tuned elsewhere."""
        units, states = self.field.units, self.field.states
        places_km = units["x_km"] + 1j * units["y_km"]
        reach_km = np.maximum(*(abs(places_km - places_km[end]) for end in (sender, receiver)))
        is_idle = self._side_of(sender) & (states[sender] <= OFF_FREQUENCY)
        candidates = np.flatnonzero(is_idle & (reach_km < reach_km[sender]))
        if not len(candidates):
            return ""
        relay = candidates[reach_km[candidates].argmin()]
        tuning = f"on {units['frequency_mhz'][relay]:g} MHz"
        state = tuning if units["active"][relay] else "switched off"
        return f". '{self.field.names[relay]}' lies between them, but is {state}"

    def _describe(self, sender: int, receiver: int) -> str:
        state, names = LINK_STATES[self.field.states[sender, receiver]], self.field.names
        return f"the link {names[sender]} > {names[receiver]} is {state}; {_REMEDIES[state]}"

    def _route(self, send: Send) -> list[int]:
        """Every stop from the source to the destination; none if there is no way."""
        chain = [self.field.index[name] for name in send.chain]
        if send.via is not None:
            return chain if all(self._is_usable(*pair) for pair in pairwise(chain)) else []
        toward, stops = self._toward(chain[-1], send.route), chain[:1]
        while stops[-1] not in (chain[-1], -1):
            stops.append(int(toward[stops[-1]]))
        return stops if stops[-1] >= 0 else []

    def _next_hops(self, goal: int, policy: str) -> Ints:
        costly = np.full(len(self._sites), policy == "fewest_hops")
        if policy == "quietest":
            sides = self.field.units["side"]
            is_foe = sides[self.field.sensors, None] != sides
            costly |= ((self.field.tiers == CONFIRMED) & is_foe).any(0)
        return next_hops(*self._edges, self._sites, self.delays_s, costly, goal)

    def _hop_counts(self, source: int) -> Floats:
        counts: Floats = dijkstra(self._hops, indices=source).round()
        return counts

    def _side_of(self, radio: int) -> Flags:
        units = self.field.units
        is_member: Flags = (units["type"] == TRANSCEIVER) & (units["side"] == units["side"][radio])
        return is_member

    def _are_mates(self, first: int, second: int) -> bool:
        return bool(self._sites[first] == self._sites[second] >= 0)

    def _is_usable(self, sender: int, receiver: int) -> bool:
        return self._are_mates(sender, receiver) or bool(self.field.states[sender, receiver] == OK)
