"""Settings of messages, and of the flows that send them."""

import math
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gems_des.scenario.fields import (
    AnyCase,
    Flag,
    Interval,
    Settings,
    Time,
    TransceiverName,
    listed,
)
from gems_des.scenario.quantities import COUNT

REPLY_SUFFIX = ".reply"


class Send(Settings):
    """One message: where it goes, and how."""

    source: TransceiverName = Field(alias="from", description="The sender.")
    destination: TransceiverName | None = Field(
        None, alias="to", description="The addressee. A flood with none goes to the whole side."
    )
    route: Annotated[Literal["fastest", "fewest_hops", "quietest", "flood"], AnyCase()] = Field(
        "fastest", description="How each next hop is chosen."
    )
    via: Annotated[
        tuple[TransceiverName, ...] | None,
        BeforeValidator(
            lambda value: value if value is None else listed(value),
            json_schema_input_type=tuple[TransceiverName, ...] | TransceiverName | None,
        ),
    ] = Field(None, description="A fixed chain of relays. `[]` allows only the direct hop.")
    priority: Annotated[int, COUNT.within(-1000, 1000)] = Field(
        0, description="Higher goes first in a queue."
    )
    ttl_s: Interval | None = Field(None, description="The age at which a message expires.")
    retries: Annotated[int, COUNT] = Field(
        3, description="Further tries at one transceiver after a failed hop."
    )
    hop_limit: Annotated[int, COUNT.within(1, 10**9)] | None = Field(
        None, description="Floods: the most hops that a copy travels."
    )
    reply: Flag = Field(False, description="The addressee answers each message at once.")

    @model_validator(mode="after")
    def _is_routable(self) -> Self:
        floods = self.route == "flood"
        if self.destination is None and (not floods or self.reply):
            raise ValueError("`to` is missing; only a flood with no reply can do without")
        if self.via is not None and self.route != "fastest":
            raise ValueError(f"`via` fixes the chain, so it cannot go with `route: {self.route}`")
        if self.hop_limit and not floods:
            raise ValueError("`hop_limit` is for `route: flood`")
        if len(set(self.chain)) < len(self.chain):
            ((twice, _),) = Counter(self.chain).most_common(1)
            raise ValueError(f"'{twice}' stands twice among `from`, `via` and `to`")
        return self

    @property
    def chain(self) -> tuple[str, ...]:
        """The transceivers that it names, in order."""
        last = () if self.destination is None else (self.destination,)
        return (self.source, *(self.via or ()), *last)

    @property
    def label(self) -> str:
        """The flow that a message sent on its own is counted under."""
        return f"{self.source} to {self.destination or 'all'}"

    def answer(self) -> Self:
        """The reply: the same settings, the other way."""
        back = {"source": self.destination, "destination": self.source, "reply": False}
        return self.model_copy(update=back | {"via": self.via and self.via[::-1]})


class Flow(Send):
    """One message at `start`, or with `every` a stream of them."""

    start_s: Time = Field(0.0, description="When it begins.")
    every_s: Interval | None = Field(None, description="The time between messages, or its mean.")
    arrivals: Annotated[Literal["fixed", "poisson"], AnyCase()] = Field(
        "fixed", description="With `poisson` each gap is random, the one after `start` too."
    )
    count: Annotated[int, COUNT] | None = Field(
        None, description="The most messages. With 0, only a `send` action sends any."
    )
    until_s: Time | None = Field(None, description="The last time at which it may send.")
    active: Flag = Field(True, description="While false, the messages that fall due are skipped.")

    @model_validator(mode="after")
    def _has_a_schedule(self) -> Self:
        if self.every_s is None and (self.arrivals == "poisson" or (self.count or 0) > 1):
            raise ValueError("`every` is missing: say how far apart the messages are")
        if self.until_s is not None and self.until_s < self.start_s:
            raise ValueError("`until` is before `start`; both count from the start of the run")
        return self

    def sending_s(self, end_s: float) -> tuple[float, float]:
        """From when to when it sends at its steady rate, in a run that ends at `end_s`."""
        lasts_s = math.inf if self.count is None else self.count * (self.every_s or 0)
        until_s = math.inf if self.until_s is None else self.until_s
        return self.start_s, min(end_s, until_s, self.start_s + lasts_s)
