"""A message on its way."""

from typing import TYPE_CHECKING, NamedTuple

from gems_des.scenario.traffic import Send

if TYPE_CHECKING:
    from gems_des.radio.flooding import Flood
    from gems_des.radio.routing import Route
    from gems_des.radio.transceiver import Transceiver


class Plan:
    """What the messages of one flow have in common, in the form that is quickest to read."""

    __slots__ = (
        *("destination", "floods", "flow", "flow_code", "rank", "replies", "route"),
        *("settings", "source", "ttl_s"),
    )

    def __init__(
        self, flow: str, flow_code: int, settings: Send, ends: list[Transceiver], route: Route
    ) -> None:
        self.flow, self.flow_code, self.settings, self.route = flow, flow_code, settings, route
        self.source = ends[0]
        self.destination = None if settings.destination is None else ends[-1]
        self.rank, self.ttl_s = -settings.priority, settings.ttl_s
        self.floods, self.replies = settings.route == "flood", settings.reply


class Message:
    """A routed message, or one transceiver's copy of a flood."""

    __slots__ = (
        *("airtime_s", "at", "created_s", "dead", "destination", "failures", "flood", "hops"),
        *("id", "lost_s", "number", "outcome", "plan", "rank", "route", "tie"),
        *("waiting_s", "waiting_since_s"),
    )

    def __init__(self, plan: Plan, id_: int, number: int, created_s: float) -> None:
        self.plan, self.id, self.number, self.created_s = plan, id_, number, created_s
        self.at, self.destination, self.route = plan.source, plan.destination, plan.route
        self.rank = plan.rank
        self.tie = plan.flow, number
        """Orders the messages that reach a queue together with the same priority."""
        self.hops = 0
        self.airtime_s = self.lost_s = self.waiting_s = 0.0
        self.waiting_since_s: float | None = None
        self.failures: dict[Transceiver, int] | None = None
        self.flood: Flood | None = None
        self.outcome: str | None = None
        self.dead = False
        """Expired: it may still lie in a queue, but is never sent again."""


class MessageResult(NamedTuple):
    """How a message ended. The fields are those of the `messages` table."""

    message: int
    flow: str
    number: int
    source: str
    destination: str | None
    created_s: float
    finished_s: float
    outcome: str
    cause: str | None
    hops: int
    latency_s: float | None
