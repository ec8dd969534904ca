"""The record of messages and hops. Each message is closed here, exactly once."""

from collections.abc import Callable, Sequence

import polars as pl

from gems_des.physics.compiled import INSTANT_S
from gems_des.radio.message import Message, MessageResult
from gems_des.radio.transceiver import HOP_OUTCOMES, PENDING, Transceiver
from gems_des.replay.buffers import TIME_DECIMALS
from gems_des.world import World

OUTCOMES = ("delivered", "expired", "dropped", "pending")
CAUSES = (*HOP_OUTCOMES, "no_route", "queued", "on_air", "queue_full", "flood_died_out")
_OUTCOME_CODES = {outcome: code for code, outcome in enumerate(OUTCOMES)}
_CAUSE_CODES = {None: -1} | {cause: code for code, cause in enumerate(CAUSES)}

_PASSING = [("message", "i8"), ("sender", "i4"), ("receiver", "i4")]
_HOP = [*_PASSING, ("start_s", "f8"), ("end_s", "f8"), ("frequency_mhz", "f8"), ("outcome", "i1")]
_MESSAGE = [
    *[("message", "i8"), ("flow", "i4"), ("number", "i8"), ("priority", "i4"), ("hops", "i4")],
    *[("source", "i4"), ("destination", "i4"), ("last_at", "i4")],
    *[("outcome", "i1"), ("cause", "i1"), ("created_s", "f8"), ("finished_s", "f8")],
    *[("airtime_s", "f8"), ("lost_s", "f8"), ("waiting_s", "f8")],
]


class Ledger:
    def __init__(self, world: World, names: Sequence[str]) -> None:
        self._clock, packed = world.clock, world.recorder.packed
        self.flows: list[str] = []
        ends = {"sender": names, "receiver": names}
        self.hops = packed("hops", _HOP, ends | {"outcome": HOP_OUTCOMES})
        self.receptions = packed("receptions", [*_PASSING, ("time_s", "f8")], ends)
        self.handovers = packed("handovers", [*_PASSING, ("time_s", "f8")], ends)
        labels = {"flow": self.flows, "outcome": OUTCOMES, "cause": CAUSES}
        places = dict.fromkeys(("source", "destination", "last_at"), names)
        self._messages = packed("messages", _MESSAGE, labels | places, _with_latency)
        self.on_outcome: list[Callable[[MessageResult], None]] = []
        self.on_delivery: Callable[[Message], None] = lambda _: None
        """Called for the messages that want a reply."""

    def close(self, message: Message, outcome: str, cause: str | None = None) -> None:
        message.outcome = outcome
        now_s = self._clock.now
        self._write(message, outcome, cause, now_s)
        if self.on_outcome:
            result = _result(message, outcome, cause, now_s)
            for listener in self.on_outcome:
                listener(result)
        if message.plan.replies and outcome == "delivered":
            self.on_delivery(message)

    def write_pending(self, message: Message) -> None:
        self._write(message, "pending", None, self._clock.now)

    def write_pending_hop(self, radio: Transceiver) -> None:
        if radio.place:
            ends = radio.place[3].id, radio.index, radio.receiver.index
            times_s = radio.start_s, radio.start_s + radio.hop_s
            self.hops.append(self.hops.pack(*ends, *times_s, radio.hop_mhz, PENDING))

    def _write(self, message: Message, outcome: str, cause: str | None, now_s: float) -> None:
        plan, at, destination = message.plan, message.at, message.destination
        airtime_s, waiting_s = message.airtime_s, message.waiting_s
        if message.waiting_since_s is not None:
            waiting_s += now_s - message.waiting_since_s
        elif at.place and at.place[3] is message:
            airtime_s += now_s - at.start_s
        self._messages.append(
            self._messages.pack(
                message.id,
                plan.flow_code,
                message.number,
                -message.rank,
                message.hops,
                plan.source.index,
                destination.index if destination else -1,
                at.index,
                _OUTCOME_CODES[outcome],
                _CAUSE_CODES[cause],
                message.created_s,
                now_s,
                airtime_s,
                message.lost_s,
                waiting_s,
            )
        )


def _with_latency(messages: pl.DataFrame) -> pl.DataFrame:
    """Until here, a pending message's `finished_s` is the time at which it was written."""
    age_s = pl.col("finished_s") - pl.col("created_s")
    queued_s = age_s - pl.col("airtime_s") - pl.col("lost_s") - pl.col("waiting_s")
    return messages.with_columns(
        latency_s=pl.when(pl.col("outcome") == "delivered").then(age_s),
        queued_s=pl.when(queued_s > INSTANT_S).then(queued_s).otherwise(0.0),
        finished_s=pl.when(pl.col("outcome") != "pending").then("finished_s"),
    )


def _result(message: Message, outcome: str, cause: str | None, now_s: float) -> MessageResult:
    plan = message.plan
    created_s, finished_s, age_s = (
        round(time_s, TIME_DECIMALS)
        for time_s in (message.created_s, now_s, now_s - message.created_s)
    )
    return MessageResult(
        *(message.id, plan.flow, message.number, plan.settings.source, plan.settings.destination),
        *(created_s, finished_s, outcome, cause, message.hops),
        age_s if outcome == "delivered" else None,
    )
