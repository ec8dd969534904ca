"""A transceiver: its queue, and the SimPy process that sees each of its hops through."""

from collections.abc import Callable
from heapq import heappush
from typing import TYPE_CHECKING

from simpy.events import Event

from gems_des.clock import Steps
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import LINK_STATES, OK
from gems_des.radio.message import Message

if TYPE_CHECKING:
    from gems_des.radio.exchange import Exchange

HOP_OUTCOMES = (*LINK_STATES, "retuned", "pending")
RETUNED, PENDING = len(LINK_STATES), len(LINK_STATES) + 1
_UNSEEN_S = 2e-11  # Too little to show in a replay's times.

type Place = tuple[int, int, tuple[str, int], Message]
"""A place in a queue: by priority, then the instant of arrival, then name."""


class Transceiver:
    __slots__ = (
        *("active", "delay_s", "exchange", "frequency_mhz", "hop_mhz", "hop_s"),
        *("index", "is_plain", "mates", "name", "outcome", "place", "queue", "queue_limit"),
        *("reach", "receiver", "set_aside", "sleepers", "start_s"),
    )

    def __init__(self, exchange: Exchange, index: int, name: str) -> None:
        self.exchange, self.index, self.name = exchange, index, name
        self.active, self.frequency_mhz, self.delay_s = False, 0.0, 0.0
        self.queue_limit: int | None = None
        self.mates: tuple[Transceiver, ...] = ()
        """The other transceivers of its site, while both are on."""
        self.is_plain = False
        """True if arrivals can go straight into the queue: it has no mates and no limit."""
        self.queue: list[Place] = []
        self.set_aside = 0
        """Messages waiting for a route, less the dead ones that are still in `queue`."""
        self.sleepers: list[Callable[[Event], None]] = []
        """Holds the idle process's callback. Starting a hop moves that to the hop's timeout."""

        self.place: Place | None = None
        """The message on the air, which the remaining fields describe."""
        self.receiver = self
        self.start_s = self.hop_s = self.hop_mhz = 0.0
        self.outcome, self.reach = OK, 0

    @property
    def held(self) -> int:
        """The messages that it holds: queued, waiting, or on the air."""
        return len(self.queue) + self.set_aside + (self.place is not None)

    def enqueue(self, message: Message) -> None:
        exchange = self.exchange
        heappush(self.queue, (message.rank, exchange.instant, message.tie, message))
        if self.place is None:
            exchange.ready.append(self)

    def run(self) -> Steps:
        """Each turn of the loop is the end of one hop."""
        exchange, index, queue = self.exchange, self.index, self.queue
        asleep = Event(exchange.clock)
        asleep.callbacks = self.sleepers
        ready, arrivals, close = exchange.ready, exchange.arrivals, exchange.ledger.close
        record, pack = exchange.ledger.hops.append, exchange.ledger.hops.pack
        streak, since_s = 0, 0.0
        while True:
            yield asleep
            place, receiver, outcome = self.place, self.receiver, self.outcome
            assert place is not None
            message, start_s, hop_s = place[3], self.start_s, self.hop_s
            end_s = start_s + hop_s
            record(pack(message.id, index, receiver.index, start_s, end_s, self.hop_mhz, outcome))
            self.place = None
            if message.flood:
                exchange.flooding.land(self, message)
            elif outcome != OK or message.dead:
                self._fail(place)
            else:
                message.hops += 1
                message.airtime_s += hop_s
                message.at = receiver
                if receiver is message.destination:
                    close(message, "delivered")
                elif receiver.is_plain:  # As `enqueue`, without the cost of a call.
                    heappush(receiver.queue, (message.rank, exchange.instant, message.tie, message))
                    ready.append(receiver)
                else:
                    arrivals.append(message)
            if queue:
                ready.append(self)
                # Rounding adds up over hops sent back to back, unless the next one makes up for it.
                streak += 1
                behind_s = since_s + streak * self.delay_s - end_s
                if not -INSTANT_S < behind_s < INSTANT_S:
                    streak, since_s = 0, end_s
                elif abs(behind_s) > _UNSEEN_S:
                    exchange.count_from(end_s + behind_s)

    def _fail(self, place: Place) -> None:
        message, outcome, self.outcome = place[3], self.outcome, OK
        if message.dead:
            return
        message.lost_s += self.hop_s
        failures = message.failures = message.failures or {}
        failures[self] = failures.get(self, 0) + 1
        if failures[self] > message.plan.settings.retries:
            self.exchange.ledger.close(message, "dropped", HOP_OUTCOMES[outcome])
        else:
            heappush(self.queue, place)
