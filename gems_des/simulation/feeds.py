"""How users' processes wait for things to happen, without missing any."""

from collections import deque

from simpy.events import Event

from gems_des.clock import Clock, Phase


class Feed[T]:
    """Everything of one kind that happens from now on: `item = yield feed.next()`.

    Unlike a Store's `get`, a `next()` that lost a race to a timeout swallows nothing.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._items: deque[T] = deque()
        self._takers: deque[Event] = deque()

    def next(self) -> Event:
        self._takers.append(taker := Event(self._clock))
        if self._items:
            self._clock.defer(Phase.USERS, self._hand_out)
        return taker

    def put(self, item: T) -> None:
        self._items.append(item)
        if self._takers:
            self._clock.defer(Phase.USERS, self._hand_out)

    def _hand_out(self) -> None:
        while self._items and self._takers:
            if (taker := self._takers.popleft()).callbacks:
                taker.succeed(self._items.popleft())
