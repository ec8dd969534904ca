"""Where a message goes next, given the links as they are now."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gems_des.clock import Clock
from gems_des.errors import GemsError
from gems_des.physics.compiled import Flags, Floats, Ints
from gems_des.physics.radio import CONFIRMED, JAMMED, LINK_STATES, OK
from gems_des.physics.routes import incoming, next_hops
from gems_des.radio.field import Field
from gems_des.radio.message import Message
from gems_des.radio.transceiver import Transceiver
from gems_des.scenario.traffic import Send

_REMEMBERED_GRAPHS = 4
"""A pulsing jammer keeps returning to the same few."""
_MOST_ASKS = 100_000


class Memo[K, V](dict[K, V]):
    """Works a value out when it is first wanted, and then costs only a dict's lookup."""

    def __init__(self, find: Callable[[K], V]) -> None:
        self.find = find

    def __missing__(self, key: K) -> V:
        self[key] = value = self.find(key)
        return value


type Route = dict[Transceiver, Transceiver | None]
"""The next step from each transceiver; None if it has no usable one."""


class RouteRequest(NamedTuple):
    """What a user's router is asked."""

    time_s: float
    message: int
    flow: str
    number: int
    at: str
    destination: str
    hops: int
    neighbours: tuple[str, ...]
    """Those that `at` has an `ok` link to or shares a site with, in order of name."""
    suggested: str | None
    """What the flow's own `route` would choose."""
    ask: int
    """How often the router has been asked about this message before."""


type Router = Callable[[RouteRequest], str | None]
"""Returns one of the neighbours, or None to wait until the links change."""


class Graph:
    """The usable links at one time, and the best routes over them."""

    def __init__(self, starts: Ints, senders: Ints, sites: Ints, delays_s: Floats) -> None:
        self._arrays = starts, senders, sites, delays_s
        self.tables = Memo(self._table)

    def _table(self, key: tuple[int, bytes]) -> memoryview:
        destination, costly = key
        toward = next_hops(*self._arrays, np.frombuffer(costly, np.bool_), destination)
        return toward.astype(np.int16).data


class _BestRoute(dict[Transceiver, Transceiver | None]):
    def __init__(self, radios: Sequence[Transceiver], table: Callable[[], memoryview]) -> None:
        self._radios, self._find_table = radios, table

    def __missing__(self, at: Transceiver) -> Transceiver | None:
        if not self:  # Emptied, so the links have changed.
            self._table = self._find_table()
        following = self._table[at.index]
        self[at] = step = self._radios[following] if following >= 0 else None
        return step


class Routing:
    def __init__(self, field: Field, radios: Sequence[Transceiver], everyone: Transceiver) -> None:
        self._field, self._radios, self._everyone = field, radios, everyone
        self.sites = np.full(len(radios), -1)
        self.delays_s = np.zeros(len(radios))
        self.neighbours: Memo[Transceiver, int] = Memo(self._neighbours)
        """A bit for each receiver that has an `ok` link from a sender."""
        self.minds_sensors = False
        self._routes: dict[object, Route] = {}
        self._graphs = Memo(self._graph)
        self._costly = Memo(self._costly_bytes)
        self._known_graphs: dict[bytes, Graph] = {}

    def forget(self) -> None:
        """The links have changed."""
        self.neighbours.clear()
        self._graphs.clear()
        self._costly.clear()
        for route in self._routes.values():
            route.clear()

    def route(self, send: Send, chain: list[Transceiver]) -> Route:
        if send.route == "flood":
            return self._routes.setdefault("flood", Memo(self._broadcast))
        if send.via is not None:
            following = dict(pairwise(chain))
            fixed: Route = Memo(lambda at: self._usable(at, following.get(at)))
            return self._routes.setdefault(send.chain, fixed)
        self.minds_sensors |= send.route == "quietest"
        best = _BestRoute(self._radios, partial(self._table, send.route, chain[-1].index, OK))
        return self._routes.setdefault((send.route, chain[-1]), best)

    def obstacle(self, message: Message) -> str:
        """Why a message has no next hop: a link's state, or `no_route`."""
        at, send = message.at, message.plan.settings
        if not at.active:
            return "inactive"
        if send.via is not None and at.name in send.chain[:-1]:
            following = self._field.index[send.chain[send.chain.index(at.name) + 1]]
            state = self._field.states[at.index, following]
            return "no_route" if state == OK else LINK_STATES[state]
        assert message.destination is not None
        goal = message.destination.index
        ok, jammed = (self._table("fastest", goal, least)[at.index] for least in (OK, JAMMED))
        return "jammed" if jammed >= 0 > ok else "no_route"

    def choices(self, at: Transceiver) -> dict[str, Transceiver]:
        receivers = np.flatnonzero(self._field.states[at.index] == OK).tolist()
        linked = (self._radios[index] for index in receivers)
        return {radio.name: radio for radio in (*linked, *at.mates)}

    def _usable(self, at: Transceiver, to: Transceiver | None) -> Transceiver | None:
        is_usable = to and (to in at.mates or self._field.states[at.index, to.index] == OK)
        return to if is_usable else None

    def _broadcast(self, at: Transceiver) -> Transceiver | None:
        return self._everyone if at.active else None

    def _table(self, policy: str, goal: int, least_state: int) -> memoryview:
        return self._graphs[least_state].tables[goal, self._costly[policy]]

    def _graph(self, least_state: int) -> Graph:
        arrays = *incoming(self._field.states, least_state, self.sites), self.sites, self.delays_s
        known, key = self._known_graphs, b"".join(array.tobytes() for array in arrays)
        graph = known.pop(key, None) or Graph(*arrays[:2], self.sites.copy(), self.delays_s.copy())
        known[key] = graph
        if len(known) > _REMEMBERED_GRAPHS:
            del known[next(iter(known))]
        return graph

    def _costly_bytes(self, policy: str) -> bytes:
        """The transmissions that a policy avoids before all else."""
        field = self._field
        costly: Flags = np.full(len(self._radios), policy == "fewest_hops")
        if policy == "quietest":
            sides = field.units["side"]
            costly |= ((field.tiers == CONFIRMED) & (sides[field.sensors, None] != sides)).any(0)
            for sensor in field.scans:  # Wherever it is tuned now, its scan comes round.
                costly |= (field.over_a_pass(sensor)[:, 0] == CONFIRMED) & (sides[sensor] != sides)
        return costly.tobytes()

    def _neighbours(self, sender: Transceiver) -> int:
        bits = np.packbits(self._field.states[sender.index] == OK, bitorder="little")
        return int.from_bytes(bits.tobytes(), "little")


class AskedRoute(dict[Transceiver, Transceiver | None]):
    """One message's route, which asks a user's router every time."""

    def __init__(self, router: Router, routing: Routing, message: Message, clock: Clock) -> None:
        self._router, self._routing, self._message, self._clock = router, routing, message, clock
        self._asks = 0

    def __missing__(self, at: Transceiver) -> Transceiver | None:
        message, choices = self._message, self._routing.choices(at)
        plan = message.plan
        suggested = plan.route[at]
        request = RouteRequest(
            *(self._clock.now, message.id, plan.flow, message.number, at.name),
            *(plan.settings.chain[-1], message.hops, tuple(sorted(choices))),
            *(suggested.name if suggested else None, self._asks),
        )
        self._asks += 1
        if self._asks > _MOST_ASKS:
            raise GemsError(f"the router keeps message {message.id} going round in a circle")
        choice = self._router(request)
        if choice is not None and choice not in choices:
            raise GemsError(
                f"the router chose {choice!r}, which '{at.name}' cannot reach at "
                f"{request.time_s:g} s; return one of `request.neighbours`, or None to wait"
            )
        return None if choice is None else choices[choice]
