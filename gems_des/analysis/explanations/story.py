"""A message's story, hop by hop: where its time went, and who was to blame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heappop, heappush
from itertools import groupby, pairwise, permutations
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from gems_des.analysis.aggregates.jamming import jammers_at
from gems_des.analysis.aggregates.passage import Passage, passage
from gems_des.analysis.explanations.explaining import Explanation, explain
from gems_des.analysis.plans.threats import Hearing, hearing_text
from gems_des.analysis.wording import counted, number
from gems_des.errors import GemsError, suggest
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ReplayLike, as_replay
from gems_des.scenario.traffic import REPLY_SUFFIX

type Link = tuple[str, str]

_SENDING = ("sender", "start_s", "end_s", "outcome", "held_from_s")
_BLAME = {"ok": 1, "jammed": 10**3}
_WORSE_THAN_JAMMED = 10**6
_CAUSES = {
    "no_route": "it had no route",
    "queued": "it was still in the queue",
    "on_air": "it was on the air",
    "queue_full": "the queue was full",
    "flood_died_out": "no copy was left to send",
    "jammed": "its way was jammed",
    "retuned": "the sender was retuned",
}


class Fault(NamedTuple):
    """A link that held a message up, and a time at which it was down."""

    sender: str
    receiver: str
    time_s: float


class Step(NamedTuple):
    start_s: float
    end_s: float
    kind: str
    """`hop`, `failed`, `handover`, `waiting`, `queued`, or the message's outcome."""
    text: str
    fault: Fault | None = None


@dataclass(frozen=True)
class Story:
    message: dict[str, Any] = field(repr=False)
    """Its row of `messages`."""
    title: str
    verdict: str
    steps: tuple[Step, ...] = field(repr=False)
    _replay: Replay = field(repr=False)

    @cached_property
    def trouble(self) -> Explanation | None:
        """The link that cost the message most time, as it was then, with its fixes."""
        faults = [(step.end_s - step.start_s, step.fault) for step in self.steps if step.fault]
        return explain(self._replay, *max(faults)[1]) if faults else None

    @property
    def table(self) -> pl.DataFrame:
        schema = {"start_s": float, "end_s": float, "kind": str, "text": str}
        return pl.DataFrame([step[:4] for step in self.steps], schema, orient="row")


def story(replay: ReplayLike, message: int, flow: str | None = None) -> Story:
    """What became of a message: by its id, or by its number within a `flow`."""
    replay = as_replay(replay)
    way = passage(replay, message if flow is None else _id_of(replay, flow, message))
    row = way.message
    title = f"Message {row['message']} ({row['flow']} {row['number']}), {row['source']} to "
    steps = tuple(sorted(_StepFinder(replay, way).steps(), key=lambda step: step.start_s))
    return Story(row, title + (row["destination"] or "all"), _verdict(row), steps, replay)


def _id_of(replay: Replay, flow: str, number: int) -> int:
    messages = pl.concat(replay.chunks("messages", "message", "flow", "number"))
    if (own := messages.filter(flow=flow)).is_empty():
        flows = messages["flow"].unique().sort()
        raise GemsError(f"no message belongs to a flow '{flow}'; {suggest(flow, flows)}")
    if (found := own.filter(pl.col("number") == float(number))).is_empty():
        numbers = own["number"].to_numpy()
        raise GemsError(
            f"'{flow}' has no number {number}; they go from {numbers.min()} to {numbers.max()}"
        )
    return int(found["message"][0])


def _verdict(row: dict[str, Any]) -> str:
    spent = {"airtime": "on the air", "lost": "lost in failed hops", "waiting": "without a route"}
    parts = [
        f"{number(row[f'{key}_s'])} s {words}"
        for key, words in (spent | {"queued": "in queues"}).items()
        if row[f"{key}_s"]
    ]
    time = f": {', '.join(parts)}." if parts else "."
    if row["outcome"] == "pending":
        return f"Still under way at the end{time}"
    age_s = row["finished_s"] - row["created_s"]
    hops = counted(row["hops"], "hop")
    return f"{row['outcome'].capitalize()} after {number(age_s)} s and {hops}{time}"


class _StepFinder:
    def __init__(self, replay: Replay, way: Passage) -> None:
        self._replay, self._way, self._row = replay, way, way.message
        finished_s = way.message["finished_s"]
        self._end_s = replay.end_s if finished_s is None else finished_s
        self._changes = replay.table("link_changes", end_s=way.until_s)
        self._spells = replay.table("detections", way.message["created_s"], way.until_s)

    def steps(self) -> Iterator[Step]:
        row, legs = self._row, self._way.legs
        # One transmission of a flood may reach several.
        sendings = legs.group_by(_SENDING, maintain_order=True).agg("receiver")
        for sender, start_s, end_s, outcome, held_s, receivers in sendings.iter_rows():
            yield from self._hold(sender, held_s, start_s)
            yield self._leg(sender, ", ".join(filter(None, receivers)), start_s, end_s, outcome)
        if not self._way.is_flood or legs.is_empty():
            yield from self._hold(
                row["last_at"], max([row["created_s"], *legs["end_s"]]), self._end_s
            )
        cause = row["cause"] and _CAUSES.get(row["cause"], f"its link was {_words(row['cause'])}")
        text = f"{row['outcome'].capitalize()} at {row['last_at']}{f': {cause}' if cause else ''}"
        yield Step(self._end_s, self._end_s, row["outcome"], text)

    def _leg(self, sender: str, receiver: str, start_s: float, end_s: float, outcome: str) -> Step:
        if outcome == "handover":
            return Step(start_s, end_s, outcome, f"{sender} hands it to {receiver} within the site")
        text, fault = f"{sender} to {receiver or 'anyone in reach'}", None
        if outcome == "pending":
            text += ", unfinished at the end"
        elif outcome == "retuned":
            text += f" fails: {sender} is retuned"
        elif outcome != "ok":
            is_within = pl.col("time_s").is_between(start_s, end_s)
            breaks = self._changes.filter(is_within, sender=sender, state=outcome)
            if receiver and len(breaks := breaks.filter(receiver=receiver)):
                fault = Fault(sender, receiver, breaks["time_s"][0])
                text += f" fails: {self._why(fault, outcome)} from {fault.time_s:g} s"
            else:
                text += f" fails: {_words(outcome)}"
        if heard := self._heard(sender, start_s, end_s):
            text += f"; {hearing_text(heard)}"
        return Step(
            start_s, end_s, "hop" if outcome in ("ok", "pending") else "failed", text, fault
        )

    def _hold(self, holder: str, start_s: float, end_s: float) -> Iterator[Step]:
        """The time for which a transceiver had the message, split where its route came or went."""
        if end_s - start_s <= INSTANT_S:
            return
        breaks: list[tuple[float, Link | None, str]] = [(start_s, None, "ok")]
        if self._row["waiting_s"]:
            found = groupby(self._breaks(holder, start_s, end_s), itemgetter(1, 2))
            breaks = [next(same) for _, same in found]
        ends_s = [*(time_s for time_s, _, _ in breaks[1:]), end_s]
        for (from_s, link, state), to_s in zip(breaks, ends_s, strict=True):
            if link:
                fault = Fault(*link, from_s)
                why = f"{fault.sender} to {fault.receiver} is {self._why(fault, state)}"
                yield Step(from_s, to_s, "waiting", f"Waits at {holder}: {why}", fault)
            elif self._row["waiting_s"] and not self._row["queued_s"]:
                yield Step(from_s, to_s, "waiting", f"Waits at {holder} with no next hop")
            else:
                yield Step(from_s, to_s, "queued", f"Queues at {holder} behind other messages")

    def _breaks(
        self, holder: str, start_s: float, end_s: float
    ) -> Iterator[tuple[float, Link | None, str]]:
        """At each change, the first broken link of the route that comes nearest to working."""
        sites: dict[tuple[str, str], list[str]] = {}
        for name, unit in self._replay.scenario_at(start_s).units.items():
            if unit.site and unit.active:
                sites.setdefault((unit.side, unit.site), []).append(name)
        mates = {pair: "ok" for names in sites.values() for pair in permutations(names, 2)}
        known = self._changes.filter(pl.col("time_s") < end_s - INSTANT_S)
        moments: dict[float, list[tuple[str, str, str]]] = {start_s: []}
        for time_s, sender, receiver, state in known.iter_rows():
            at_s = start_s if time_s <= start_s + INSTANT_S else time_s
            moments.setdefault(at_s, []).append((sender, receiver, state))
        states: dict[Link, str] = {}
        for time_s, changes in moments.items():
            states |= {(sender, receiver): state for sender, receiver, state in changes} | mates
            route = self._fixed_step(holder) or _likeliest(states, holder, self._row["destination"])
            link = next((link for link in pairwise(route) if states.get(link) != "ok"), None)
            if link and link not in states:  # It has never been in range.
                states[link] = explain(self._replay, *link, time_s).state
            yield time_s, link, states[link] if link else "ok"

    def _fixed_step(self, holder: str) -> tuple[str, ...]:
        name, traffic = self._row["flow"], self._replay.scenario.traffic
        asked = traffic.get(name.removesuffix(REPLY_SUFFIX))
        flow = traffic.get(name) or (asked and asked.answer())
        if not (flow and flow.via is not None and holder in flow.chain):
            return ()
        return flow.chain[flow.chain.index(holder) :][:2]

    def _why(self, fault: Fault, state: str) -> str:
        if state != "jammed":
            return _words(state)
        return f"jammed by {', '.join(jammers_at(self._replay, fault.receiver, fault.time_s))}"

    def _heard(self, sender: str, start_s: float, end_s: float) -> list[Hearing]:
        units = self._replay.scenario.units
        spells = self._spells.filter(
            pl.col("start_s") < end_s - INSTANT_S,
            pl.col("end_s") > start_s + INSTANT_S,
            emitter=sender,
        )
        best = spells.group_by("sensor").agg(pl.min("tier"))  # `confirmed` sorts first.
        return [
            Hearing(sensor, sender, tier)
            for sensor, tier in best.iter_rows()
            if units[sensor].side != units[sender].side
        ]


def _likeliest(states: dict[Link, str], source: str, goal: str | None) -> tuple[str, ...]:
    """The route with the fewest broken links, then jammed ones, then hops; or the direct one."""
    onward: dict[str, list[tuple[str, int]]] = {}
    for (sender, receiver), state in states.items():
        onward.setdefault(sender, []).append((receiver, _BLAME.get(state, _WORSE_THAN_JAMMED)))
    routes: list[tuple[int, tuple[str, ...]]] = [(0, (source,))]
    while routes and goal:
        blame, route = heappop(routes)
        if route[-1] == goal:
            return route
        for receiver, cost in onward.pop(route[-1], ()):
            heappush(routes, (blame + cost, (*route, receiver)))
    return (source, goal) if goal else ()


def _words(state: str) -> str:
    words = {"inactive": "switched off", "bandwidth_penalty": "too weak for its bandwidth"}
    return words.get(state, state.replace("_", " "))
