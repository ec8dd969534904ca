"""One plan: its hops, the scenario that it makes, and the run that confirms it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from gems_des.analysis.plans.search import Chain, Search
from gems_des.analysis.plans.sites import position_of, relay_names
from gems_des.analysis.plans.threats import Hearing
from gems_des.physics.compiled import INSTANT_S, Floats
from gems_des.physics.radio import distance_km, hop_time_s
from gems_des.scenario.model import Scenario
from gems_des.simulation import Simulation

FLOW = "plan"
_POWER_DIGITS = (3, 5, 8, 12)
"""Power is rounded up to the first of these that gives nobody away."""
_PATIENCE_S = 120.0


class Hop(NamedTuple):
    sender: str
    receiver: str
    position_km: tuple[float, float]
    """The sender's."""
    power: float
    distance_km: float
    margin: float


class Loss(NamedTuple):
    """The fastest chain of the other relays, retuned and at up to full power, if there is one."""

    relay: str
    latency_s: float | None
    frequency_mhz: float | None
    heard: int | None

    @property
    def outlook(self) -> str:
        if self.latency_s is None:
            return "the chain is cut"
        heard = f", {self.heard} heard" if self.heard else ""
        return f"{self.latency_s:.3g} s at {self.frequency_mhz:g} MHz{heard}"


class Confirmation(NamedTuple):
    """What became of the plan's message in a run."""

    agrees: bool
    """It took the planned hops and time on the air, and gave nobody else away."""
    outcome: str
    hops: int
    latency_s: float | None
    queued_s: float
    confirmed: tuple[Hearing, ...]


@dataclass(frozen=True)
class Plan:
    """A chain of relays on one frequency, each sender at the least power that keeps the margin."""

    frequency_mhz: float
    latency_s: float
    heard: int
    """How many of its senders another side's sensor would confirm, or with `count_faint` hear."""
    hops: tuple[Hop, ...]
    hearing: tuple[Hearing, ...]
    _search: Search = field(repr=False, compare=False)
    _cells: tuple[int, ...] = field(repr=False)

    @property
    def relays(self) -> int:
        return len(self.hops) - 1

    @property
    def margin(self) -> float:
        """That of the weakest hop."""
        return min(hop.margin for hop in self.hops)

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario with the relays, the retuned ends and a flow named `plan`."""
        request = self._search.request
        start, units = request.moment.as_start(), request.moment.settings.units
        source, destination = units[request.source], units[request.destination]
        radio = {"frequency": self.frequency_mhz, "bandwidth": source.bandwidth}
        values: dict[str, object] = {
            f"units.{end}.{key}": value
            for end in (request.source, request.destination)
            for key, value in radio.items()
        }
        values[f"units.{request.source}.power"] = self.hops[0].power
        if destination.emission == "continuous":  # It has nothing to send, and would be heard.
            values[f"units.{request.destination}.power"] = 0
        for hop in self.hops[1:]:
            place = {"type": "transceiver", "side": source.side, "position": list(hop.position_km)}
            settings = {"power": hop.power, "mast": request.mast_m, "emission": source.emission}
            values[f"units.{hop.sender}"] = place | radio | settings
        others = [flow.priority for name, flow in start.traffic.items() if name != FLOW]
        values[f"traffic.{FLOW}"] = {
            "from": request.source,
            "to": request.destination,
            "via": [hop.sender for hop in self.hops[1:]],
            "priority": min(1000, max(others, default=-1) + 1),
        }
        values["duration"] = max(start.duration_s, math.ceil(self.latency_s))
        values["expect"] = {
            f"{FLOW}.delivered_share": 1,
            f"{FLOW}.hops_mean": len(self.hops),
            f"{FLOW}.airtime_mean_s": {"max": math.ceil(self.latency_s * 1e6 - 1e-4) / 1e6},
        }
        return start.with_values(values)

    def confirm(self, scenario: Scenario | None = None) -> Confirmation:
        """Run the plan's scenario, or a copy of it read from a file, until the message is in."""
        scenario = scenario or self.scenario
        replay = Simulation(scenario).run(self.latency_s + _PATIENCE_S)
        message = replay.messages.filter(flow=FLOW).row(0, named=True)
        spells = replay.detections.filter(tier="confirmed")
        hops = replay.hops.filter(message=message["message"])
        overlaps = hops.join(spells, left_on="sender", right_on="emitter").filter(
            pl.col("start_s_right") < pl.col("end_s") - INSTANT_S,
            pl.col("end_s_right") > pl.col("start_s") + INSTANT_S,
        )
        confirmed = tuple(
            Hearing(sensor, emitter, "confirmed")
            for sensor, emitter in sorted(set(overlaps.select("sensor", "sender").iter_rows()))
            if scenario.units[sensor].side != scenario.units[emitter].side
        )
        latency_s, queued_s = message["latency_s"], message["queued_s"]
        agrees = (
            latency_s is not None
            and message["hops"] == len(self.hops)
            and math.isclose(latency_s - queued_s, self.latency_s, abs_tol=1e-6)
            and set(confirmed) <= set(self.hearing)
        )
        outcome = message["outcome"]
        return Confirmation(agrees, outcome, message["hops"], latency_s, queued_s, confirmed)

    @cached_property
    def losses(self) -> tuple[Loss, ...]:
        """What the loss of each relay would leave, the worst first."""
        losses = []
        for hop, lost in zip(self.hops[1:], self._cells, strict=True):
            chains = self._search.among([cell for cell in self._cells if cell != lost])
            plans = [plan for chain in chains if (plan := plan_of(self._search, chain))]
            if best := min(plans, key=lambda plan: (plan.latency_s, plan.heard), default=None):
                losses.append(Loss(hop.sender, best.latency_s, best.frequency_mhz, best.heard))
            else:
                losses.append(Loss(hop.sender, None, None, None))
        return tuple(sorted(losses, key=lambda loss: -(loss.latency_s or math.inf)))


def plan_of(search: Search, chain: Chain) -> Plan | None:
    """A chain at its highest frequency, with every figure from the kernels that a run uses."""
    request, threats = search.request, chain.band.threats
    scenario = request.moment.settings
    names = [request.source, *relay_names(scenario, len(chain.cells)), request.destination]
    order = [0, *range(2, len(names)), 1]
    # Rounding can spoil the highest frequency, if the ceiling is just that.
    for frequency_mhz in chain.frequencies_mhz[:-3:-1].tolist():
        sites = search.sites(chain.cells, frequency_mhz)[order]
        senders, receivers = sites[:-1].copy(), sites[1:]
        signals, levels = threats.signals(senders, receivers)
        if not (signals - levels > request.margin).all():
            continue
        least = request.power * (levels + request.margin) / signals
        for digits in _POWER_DIGITS:
            senders["power"] = np.minimum(_just_above(least, digits), request.power)
            hearing = threats.heard(names, senders)
            heard = {h.emitter for h in hearing if request.count_faint or h.tier == "confirmed"}
            if len(heard) <= chain.heard:
                break
        margins = threats.margins(senders, receivers).tolist()
        hops = tuple(
            Hop(sender, receiver, position_of(a), float(a["power"]), distance_km(a, b), margin)
            for (sender, receiver), a, b, margin in zip(
                pairwise(names), senders, receivers, margins, strict=True
            )
        )
        latency_s = round(len(hops) * hop_time_s(frequency_mhz, scenario.physics.delay), 12)
        return Plan(frequency_mhz, latency_s, len(heard), hops, hearing, search, chain.cells)
    return None


def _just_above(values: Floats, digits: int) -> Floats:
    scales = 10.0 ** (digits - 1 - np.floor(np.log10(values)))
    above: Floats = (np.floor(values * scales * (1 + 1e-13)) + 1) / scales
    return above
