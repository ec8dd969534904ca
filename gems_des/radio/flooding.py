"""Floods: everyone who gets a first copy passes it on once."""

from typing import TYPE_CHECKING

from gems_des.physics.radio import OK
from gems_des.radio.message import Message
from gems_des.radio.transceiver import Transceiver

if TYPE_CHECKING:
    from gems_des.radio.exchange import Exchange


class Flood:
    """What the copies of one message share. Sets of transceivers are the bits of an integer."""

    __slots__ = ("copies", "furthest", "has_ended", "missing")

    def __init__(self, first: Message, missing: int) -> None:
        self.missing = missing
        """Those of the side that have no copy yet."""
        self.copies: set[Message] = set()
        """The copies that are still to be sent, or on the air."""
        self.furthest = first
        """The newest copy, which stands for the message in the ledger."""
        self.has_ended = False


class Flooding:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.landings: list[tuple[int, int, int, int, float, Message]] = []

    def begin(self, message: Message, side: int) -> None:
        message.flood = flood = Flood(message, side & ~(1 << message.at.index))
        has_room = self._take(flood, message)
        if not flood.copies:
            self._end(flood, "dropped", "flood_died_out" if has_room else "queue_full")

    def land(self, sender: Transceiver, copy: Message) -> None:
        """A transmission has ended. Most reach nobody new, and need no more than this."""
        flood = copy.flood
        assert flood is not None
        reach = sender.reach & flood.missing if sender.outcome == OK else 0
        sender.outcome = OK
        if copy.dead:
            return
        if reach or len(flood.copies) == 1:
            self.landings.append((copy.hops, sender.index, copy.id, reach, sender.hop_s, copy))
        else:
            flood.copies.remove(copy)

    def spread(self) -> None:
        """Of the copies that land together, the first has the fewest hops, then the first name."""
        self.landings.sort(key=lambda landing: (landing[5].rank, *landing[:3]))
        radios = self._exchange.radios
        for _, _, _, reach, hop_s, copy in self.landings:
            flood = copy.flood
            assert flood is not None
            flood.copies.remove(copy)
            while reach := reach & flood.missing:
                self._receive(flood, copy, radios[(reach & -reach).bit_length() - 1], hop_s)
            if not flood.copies:
                self._end(flood, "dropped", "flood_died_out")
        self.landings.clear()

    def expire(self, flood: Flood, cause: str) -> None:
        self._end(flood, "expired", cause)
        for copy in flood.copies:
            self._exchange.discard(copy)
        flood.copies.clear()

    def _receive(self, flood: Flood, sent: Message, radio: Transceiver, hop_s: float) -> None:
        flood.missing &= ~(1 << radio.index)
        receptions = self._exchange.ledger.receptions
        receptions.append(
            receptions.pack(sent.id, sent.at.index, radio.index, self._exchange.clock.now)
        )
        flood.furthest = copy = Message(sent.plan, sent.id, sent.number, sent.created_s)
        copy.flood, copy.at, copy.waiting_s = flood, radio, sent.waiting_s
        copy.hops, copy.airtime_s = sent.hops + (hop_s > 0), sent.airtime_s + hop_s
        self._take(flood, copy)

    def _take(self, flood: Flood, copy: Message) -> bool:
        """Deal with a first copy. False if it met a full queue."""
        radio = copy.at
        if radio is copy.destination or (not flood.missing and copy.destination is None):
            self._end(flood, "delivered", None)
            if copy.destination:
                return True
        has_room = radio.queue_limit is None or radio.held < radio.queue_limit
        if has_room and copy.hops != copy.plan.settings.hop_limit:
            flood.copies.add(copy)
            radio.enqueue(copy)
        for mate in radio.mates:
            if flood.missing >> mate.index & 1:
                self._receive(flood, copy, mate, 0.0)
        return has_room

    def _end(self, flood: Flood, outcome: str, cause: str | None) -> None:
        if not flood.has_ended:
            flood.has_ended = True
            self._exchange.ledger.close(flood.furthest, outcome, cause)
