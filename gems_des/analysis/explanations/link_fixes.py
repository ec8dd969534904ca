"""The smallest single changes that would make a link work."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from gems_des.analysis.explanations.fixes import (
    Change,
    Fix,
    FixSearch,
    Options,
    newly_heard,
    smallest,
)
from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.sites import position_of, relay_names
from gems_des.physics.compiled import Flags, Records
from gems_des.physics.radio import CONFIRMED, hop_time_s
from gems_des.simulation import run

_MOST_RELAY_SITES = 50_000
_LONGEST_TRIAL_S = 21.0
"""Two hops at the lowest frequency."""


def link_fixes(moment: Moment, sender: str, receiver: str, margin: float) -> tuple[Fix, ...]:
    return _LinkSearch(moment, sender, receiver, margin).fixes()


class _LinkSearch(FixSearch):
    def __init__(self, moment: Moment, sender: str, receiver: str, margin: float) -> None:
        super().__init__(moment, moment.settings.units[sender].side)
        self._sender, self._receiver, self._margin = sender, receiver, margin
        self._relay = relay_names(self.scenario, 1)[0]

    def fixes(self) -> tuple[Fix, ...]:
        ends = self._sender, self._receiver
        sent_mhz = self.scenario.units[self._sender].frequency_mhz
        kinds = (
            self.switches(*ends),
            self.levels(self._sender, "power"),
            *map(self.masts, ends),
            self.bandwidths(*ends),
            self.frequencies(*ends, also_mhz=sent_mhz),
            *map(self.moves, ends),
            self._relays(),
        )
        return tuple(smallest(kinds, self._succeeds, self._tried))

    def _succeeds(self, variants: Mapping[str, Records]) -> Flags:
        names = [self._sender, *([self._relay] if self._relay in variants else []), self._receiver]
        chain = [variants[name] if name in variants else self.rows(name) for name in names]
        margins = [self.threats.margins(*hop) for hop in pairwise(chain)]
        succeeds: Flags = np.min(margins, axis=0) > self._margin
        return succeeds

    def _relays(self) -> Options:
        """Like the sender: first those that nobody confirms, then those with the most margin."""
        unit = self.scenario.units[self._sender]
        sender, receiver = self.rows(self._sender), self.rows(self._receiver)
        ends = np.concatenate([sender, receiver], dtype=sender.dtype)
        cells, _ = self.ground.between(ends, _MOST_RELAY_SITES)
        sites = self.ground.placed(sender, unit.mast_m, cells)
        sites = sites[self.threats.margins(sender, sites) > self._margin]
        margins = self.threats.margins(sender, sites), self.threats.margins(sites, receiver)
        is_heard = (self.threats.hearing(sites)[0] == CONFIRMED).any(1)
        sites = sites[np.lexsort((-np.minimum(*margins), is_heard))]
        like = unit.model_dump(
            mode="json",
            include={"type", "side", "power", "mast_m", "frequency_mhz", "bandwidth", "emission"},
        )

        def change(index: int) -> Change:
            x_km, y_km = position_of(sites[index])
            text = f"Add a relay like {self._sender} at [{x_km:g}, {y_km:g}]"
            return Change("relay", text, {self._relay: like | {"position": [x_km, y_km]}})

        return Options({self._relay: sites}, change)

    def _tried(self, change: Change) -> Fix | None:
        """Send a message over the link, among the jammers and sensors as they behave."""
        via = [self._relay] if self._relay in change.edits else []
        names = [self._sender, *via, self._receiver]
        others = [name for name, unit in self.scenario.units.items() if unit.type != "transceiver"]
        cast = [self._sender, self._receiver, *others]
        flow = relay_names(self.scenario, 2)[1]  # Any name will do that no unit has.
        traffic = {flow: {"from": self._sender, "to": self._receiver, "via": via}}
        trial = self.trial(cast, change.edits, duration=_LONGEST_TRIAL_S, traffic=traffic)
        message = run(trial).messages.row(0, named=True)
        if message["outcome"] != "delivered" or message["lost_s"] or message["waiting_s"]:
            return None
        chain = self.threats.rows(trial.units[name] for name in names)
        hearing = self.threats.heard(names, chain[:-1])
        before = self.threats.heard(names, self.rows(self._sender))
        sent_mhz = self.scenario.units[self._sender].frequency_mhz
        return Fix(
            *(change.kind, change.text, change.values),
            margin=float(self.threats.margins(chain[:-1], chain[1:]).min()),
            delay_s=message["latency_s"],
            added_delay_s=message["latency_s"] - hop_time_s(sent_mhz, self.scenario.physics.delay),
            hearing=hearing,
            newly_heard=newly_heard(before, hearing),
            cut=self.cut_links({name: trial.units[name] for name in change.edits}),
            _moment=self.moment,
        )
