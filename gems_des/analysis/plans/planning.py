"""Plans for a chain of relays: those that trade off latency, relays and exposure."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import overload

import polars as pl

from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.chain import FLOW, Plan, plan_of
from gems_des.analysis.plans.easing import MOST_RELAYS, easings, within_latency
from gems_des.analysis.plans.search import Chain, Request, Search
from gems_des.analysis.plans.threats import hearing_text
from gems_des.analysis.wording import counted
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import hop_time_s
from gems_des.replay.subjects import SubjectLike
from gems_des.scenario.quantities import COUNT, FREQUENCY, NUMBER, TIME, Typed
from gems_des.scenario.relations import link_ends
from gems_des.scenario.units import DIAL, MAST

MARGIN = NUMBER.within(0, 1e6)


def plan(
    subject: SubjectLike,
    source: str,
    destination: str,
    *,
    margin: Typed = 0.1,
    max_latency: Typed | None = None,
    max_relays: int | str = 12,
    max_heard: int | str | None = None,
    frequency: Typed | None = None,
    min_frequency: Typed | None = None,
    max_frequency: Typed | None = None,
    power: Typed | None = None,
    mast: Typed | None = None,
    count_faint: bool = False,
    at_s: Typed = 0.0,
) -> Plans:
    """Place relays between two transceivers, and choose the frequency and each sender's power.

    Every hop keeps more than `margin`. `power` is the most that any sender may use and `mast` is
    the relays'; both default to the source's. `max_heard` limits the senders that another side's
    sensor would confirm, or with `count_faint` hear at all.
    """
    moment = Moment.of(subject, at_s)
    scenario = moment.settings
    source, destination = link_ends(scenario, source, destination)
    sender = scenario.units[source]
    if sender.site and sender.site == scenario.units[destination].site:
        raise GemsError(f"'{source}' and '{destination}' share a site, and need no link")
    if (kind := scenario.context.kinds.get(FLOW, "flow")) != "flow":
        raise GemsError(f"a plan's flow is named '{FLOW}'; rename the {kind} that has that name")
    if frequency is not None:
        if (min_frequency, max_frequency) != (None, None):
            raise GemsError("give one frequency or a range of them, not both")
        min_frequency = max_frequency = FREQUENCY.argument("frequency", frequency)
    low_mhz = FREQUENCY.argument(
        "min frequency", FREQUENCY.low if min_frequency is None else min_frequency
    )
    high_mhz = FREQUENCY.argument(
        "max frequency", FREQUENCY.high if max_frequency is None else max_frequency
    )
    if low_mhz > high_mhz:
        raise GemsError(f"the min frequency, {low_mhz:g} MHz, is above the max, {high_mhz:g} MHz")
    request = Request(
        moment,
        source,
        destination,
        margin=MARGIN.argument("margin", margin),
        power=DIAL.argument("power", sender.power if power is None else power),
        mast_m=MAST.argument("mast", sender.mast_m if mast is None else mast),
        min_frequency_mhz=low_mhz,
        max_frequency_mhz=high_mhz,
        max_relays=int(COUNT.within(0, MOST_RELAYS).argument("max relays", max_relays)),
        max_heard=None if max_heard is None else int(COUNT.argument("max heard", max_heard)),
        max_latency_s=None if max_latency is None else TIME.argument("max latency", max_latency),
        count_faint=count_faint,
    )
    return Plans(request)


class Plans(Sequence[Plan]):
    """The plans that no other beats on latency, relays and exposure at once, the fastest first."""

    def __init__(self, request: Request, chains: list[Chain] | None = None) -> None:
        """`chains` are those of an earlier search that differed only in its limit on latency."""
        self.request = request
        search = Search(request)
        if chains is None:
            chains = [] if self._switched_off else search.chains()
        self._chains = chains
        found = [plan for chain in self._chains if (plan := plan_of(search, chain))]
        self._plans: list[Plan] = []
        for plan in sorted(found, key=lambda p: (p.latency_s, p.relays, p.heard, len(p.hearing))):
            is_beaten = any(p.relays <= plan.relays and p.heard <= plan.heard for p in self._plans)
            if not is_beaten and self._allows(plan):
                self._plans.append(plan)

    @overload
    def __getitem__(self, index: int) -> Plan: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Plan]: ...
    def __getitem__(self, index: int | slice) -> Plan | Sequence[Plan]:
        return self._plans[index]

    def __len__(self) -> int:
        return len(self._plans)

    def __repr__(self) -> str:
        return f"<{len(self)} plans from {self.request.source!r} to {self.request.destination!r}>"

    @property
    def table(self) -> pl.DataFrame:
        """A row for each plan, numbered from 1. `power` is that of its strongest sender."""
        rows = [
            (
                *(number, plan.latency_s, plan.relays, plan.heard, plan.frequency_mhz),
                *(max(hop.power for hop in plan.hops), plan.margin, hearing_text(plan.hearing)),
            )
            for number, plan in enumerate(self, start=1)
        ]
        schema = {"plan": int, "latency_s": float, "relays": int, "heard": int}
        schema |= {"frequency_mhz": float, "power": float, "margin": float, "hearing": str}
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def by_frequency(self) -> pl.DataFrame:
        """The fewest `relays` at each `frequency_mhz` that has a chain, with its `latency_s`.

        `heard` is the least for that many relays. The limit on latency does not apply.
        """
        best: dict[float, tuple[int, int]] = {}
        for chain in sorted(self._chains, key=lambda c: (len(c.cells), c.heard), reverse=True):
            best |= dict.fromkeys(chain.frequencies_mhz.tolist(), (len(chain.cells), chain.heard))
        curve = self.request.moment.settings.physics.delay
        rows = [
            (mhz, relays, (relays + 1) * hop_time_s(mhz, curve), heard)
            for mhz, (relays, heard) in sorted(best.items())
        ]
        schema = {"frequency_mhz": float, "relays": int, "latency_s": float, "heard": int}
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def bands(self) -> pl.DataFrame:
        """`by_frequency` in unbroken runs: `low_mhz high_mhz relays slowest_s fastest_s`."""
        mhz, latency_s = pl.col("frequency_mhz"), pl.col("latency_s")
        begins = (mhz.diff() > 1) | (pl.col("relays").diff() != 0)
        runs = self.by_frequency.group_by(run=begins.fill_null(True).cum_sum(), maintain_order=True)
        return runs.agg(
            low_mhz=mhz.min(),
            high_mhz=mhz.max(),
            relays=pl.first("relays"),
            slowest_s=latency_s.max(),
            fastest_s=latency_s.min(),
        ).drop("run")

    @property
    def title(self) -> str:
        request, moment = self.request, self.request.moment
        ends = request.source, request.destination
        apart_km = math.dist(*(moment.settings.units[name].position_km for name in ends))
        when = f" at {moment.time_s:g} s" if moment.time_s else ""
        return f"{request.source} to {request.destination}{when}, {apart_km:.3g} km"

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """If there is no plan, what stands in the way: each single thing without which there is."""
        if self._plans:
            return ()
        if self._switched_off:
            return tuple(f"{name} is switched off." for name in self._switched_off)
        found = []
        for kind, text, eased in easings(self.request):
            plans = Plans(eased, self._chains) if kind == "latency" else self._plans_for(eased)
            if plans:
                fewest = min(plans, key=lambda plan: plan.relays)
                quietest = min(plans, key=lambda plan: plan.heard)
                best = {"relays": fewest, "heard": quietest}.get(kind, plans[0])
                found.append(f"{text}: {summary(best)}.")
        if found:
            return tuple(found)
        easiest = self.request
        while easing := next(easings(easiest), None):
            easiest = easing.request
        if Plans(easiest):
            return ("Several limits together: easing any one of them is not enough.",)
        return (
            f"The distance and the ground: {MOST_RELAYS} relays at full power do not cross it, "
            "at any frequency.",
        )

    def _plans_for(self, eased: Request) -> Sequence[Plan]:
        """The plans under eased limits, sought only where the limit on latency leaves hope."""
        narrowed = within_latency(eased)
        if narrowed is None or narrowed == within_latency(self.request):
            return ()
        return Plans(narrowed)

    @property
    def _switched_off(self) -> list[str]:
        request = self.request
        ends = request.source, request.destination
        return [name for name in ends if not request.moment.settings.units[name].active]

    def _allows(self, plan: Plan) -> bool:
        latency_s, heard = self.request.max_latency_s, self.request.max_heard
        return (latency_s is None or plan.latency_s <= latency_s + INSTANT_S) and (
            heard is None or plan.heard <= heard
        )


def summary(plan: Plan) -> str:
    """Such as `0.9 s with 2 relays at 1000 MHz, unheard`."""
    relays = counted(plan.relays, "relay") if plan.relays else "no relay"
    quiet = "heard only faintly" if plan.hearing else "unheard"
    heard = f"{plan.heard} of {len(plan.hops)} senders heard" if plan.heard else quiet
    return f"{plan.latency_s:.3g} s with {relays} at {plan.frequency_mhz:g} MHz, {heard}"
