"""Moves messages through the transceivers, one instant at a time.

The ends of hops and the flows only note what has come; `settle` then deals with all of it in the
model's order. When nothing else is due in the instant, it does so without a further SimPy event.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from operator import attrgetter, itemgetter

from simpy.events import Event, Timeout

from gems_des.clock import Phase
from gems_des.physics.compiled import INSTANT_S
from gems_des.radio.field import Field
from gems_des.radio.flooding import Flooding
from gems_des.radio.ledger import Ledger
from gems_des.radio.listening import Listening, pack_airing
from gems_des.radio.message import Message, Plan
from gems_des.radio.routing import AskedRoute, Router, Routing
from gems_des.radio.transceiver import Place, Transceiver
from gems_des.scenario.traffic import REPLY_SUFFIX, Send
from gems_des.world import World

_QUEUE_ORDER = attrgetter("rank", "tie")


class Exchange:
    def __init__(
        self, world: World, field: Field, listening: Listening, router: Router | None
    ) -> None:
        self.clock, self._field = world.clock, field
        self._listening, self._router = listening, router
        self.ledger = Ledger(world, field.names)
        self.ledger.on_delivery = self._reply
        self.instant = 0
        """Counts the instants in which something came, to order arrivals."""
        self.due: list[tuple[str, Callable[[], None]]] = []
        """The flows that have a message to make, by name."""
        self.arrivals: list[Message] = []
        self.ready: list[Transceiver] = []
        """Those that may be able to start a hop."""
        self.radios = [Transceiver(self, index, name) for index, name in enumerate(field.names)]
        self.routing = Routing(field, self.radios, everyone=Transceiver(self, -1, ""))
        self.flooding = Flooding(self)
        self._landings = self.flooding.landings
        self._sides: dict[str, int] = {}
        self._side_of = {name: unit.side for name, unit in world.scenario.units.items()}
        for radio in self.radios:
            if (unit := world.scenario.units[radio.name]).type == "transceiver":
                self._sides[unit.side] = self._sides.get(unit.side, 0) | 1 << radio.index
                self.clock.process(radio.run())
        self._waiting: dict[tuple[Transceiver, int], dict[Message, Place]] = {}
        self._links_changed = self._is_settling = self._is_starting = False
        self._airings = listening.airings if listening.has_sensors else None
        self._settle = self.settle  # Bound once, not for every hop.
        self._behind_s = 0.0
        self._made = 0
        self._numbers: dict[str, int] = {}
        self._flow_codes: dict[str, int] = {}
        world.recorder.unfinished.append(self._write_unfinished)

    def plan(self, flow: str, send: Send) -> Plan:
        if flow not in self._flow_codes:
            self._flow_codes[flow] = len(self.ledger.flows)
            self.ledger.flows.append(flow)
        ends = [self.radios[self._field.index[name]] for name in send.chain]
        return Plan(flow, self._flow_codes[flow], send, ends, self.routing.route(send, ends))

    def create(self, plan: Plan, number: int | None = None) -> Message:
        """Make a message, which joins the arrivals at its source."""
        if number is None:
            number = self._numbers[plan.flow] = self._numbers.get(plan.flow, 0) + 1
        self._made += 1
        message = Message(plan, self._made, number, self.clock.now)
        if self._router and not plan.floods:
            message.route = AskedRoute(self._router, self.routing, message, self.clock)
        if plan.ttl_s is not None:
            Timeout(self.clock, plan.ttl_s, message).callbacks.append(self._reach_deadline)
        self.arrivals.append(message)
        return message

    def settle(self, _: object = None, is_start_phase: bool = False) -> None:
        """Deal with what has come, in this instant's arrivals phase. Then have each idle
        transceiver send its first message that has a usable next hop.

        This runs for every hop, which is why it is one function.
        """
        clock = self.clock
        now_s = clock.now
        if not is_start_phase:
            if not clock.calm or clock.peek() <= now_s + INSTANT_S:
                return self._settle_in_phases()
            if self.arrivals or self.due or self._landings:
                self._arrive()
                if not clock.calm:
                    return self._start_in_phase()
        ready, airings = self.ready, self._airings
        hop_s = 0.0
        for radio in ready:
            queue = radio.queue
            while queue and radio.place is None:
                place = heappop(queue)
                message = place[3]
                if message.dead:
                    radio.set_aside += 1
                elif (receiver := message.route[radio]) is None:
                    self._set_waiting(radio, place)
                elif not radio.is_plain and receiver in radio.mates:
                    self._hand_over(message, receiver)
                else:
                    if radio.delay_s != hop_s:  # Hops that end together share a timeout.
                        hop_s = radio.delay_s
                        woken = Timeout(clock, hop_s + self._behind_s).callbacks
                        woken.append(self._settle)
                    woken.insert(-1, radio.sleepers.pop())
                    radio.place, radio.receiver, radio.start_s = place, receiver, now_s
                    radio.hop_s, radio.hop_mhz = hop_s, radio.frequency_mhz
                    if message.flood:
                        radio.reach = self.routing.neighbours[radio]
                    if airings is not None:
                        airings += pack_airing(radio.index, now_s, now_s + hop_s)
        ready.clear()
        self.instant += 1
        if airings is not None:
            self._listening.after_starts()
        if not (clock.calm or is_start_phase):
            clock.count_beat()
        return None

    def count_from(self, time_s: float) -> None:
        """Time the hops that start in this instant from `time_s`, not from the clock's reading."""

        def correct() -> None:
            self._behind_s = time_s - self.clock.now

        def forget() -> None:
            self._behind_s = 0.0

        self.clock.defer(Phase.ARRIVALS, correct)
        self.clock.defer(Phase.CLOSE, forget)

    def links_changed(self) -> None:
        self.routing.forget()
        if self._waiting:
            self._links_changed = True
            self._start_in_phase()

    def _settle_in_phases(self) -> None:
        if not self._is_settling:
            self._is_settling = True
            self.clock.defer(Phase.ARRIVALS, self._arrive_in_phase)

    def _arrive_in_phase(self) -> None:
        self._arrive()
        self._is_settling = False
        self._start_in_phase()

    def _start_in_phase(self) -> None:
        if not self._is_starting:
            self._is_starting = True
            self.clock.defer(Phase.STARTS, self._start_late)

    def _start_late(self) -> None:
        self._is_starting = False
        if self._links_changed:
            self._links_changed = False
            self._release_waiting()
        self.settle(is_start_phase=True)

    def _arrive(self) -> None:
        due, arrivals = self.due, self.arrivals
        if due:
            if len(due) > 1:
                due.sort(key=itemgetter(0))
            for _, make_message in due:
                make_message()
            due.clear()
        if self._landings:
            self.flooding.spread()
        if len(arrivals) > 1:
            arrivals.sort(key=_QUEUE_ORDER)
        for message in arrivals:  # A reply joins the list as it is gone through.
            self._admit(message)
        arrivals.clear()

    def _admit(self, message: Message) -> None:
        radio = message.at
        if message.plan.floods:
            self.flooding.begin(message, self._sides[self._side_of[radio.name]])
            return
        while radio is not message.destination and radio.mates:
            if (mate := message.route[radio]) is None or mate not in radio.mates:
                break
            self._note_handover(message, mate)
            radio = mate
        if radio is message.destination:
            self.ledger.close(message, "delivered")
        elif radio.queue_limit is not None and radio.held >= radio.queue_limit:
            self.ledger.close(message, "dropped", "queue_full")
        else:
            radio.enqueue(message)

    def _hand_over(self, message: Message, mate: Transceiver) -> None:
        """The best way on has become another transceiver of the site while it was queued."""
        self._note_handover(message, mate)
        self._admit(message)
        if self.arrivals:
            self.clock.defer(Phase.ARRIVALS, self.settle)

    def _note_handover(self, message: Message, mate: Transceiver) -> None:
        log = self.ledger.handovers
        log.append(log.pack(message.id, message.at.index, mate.index, self.clock.now))
        message.at = mate

    def _reply(self, message: Message) -> None:
        plan = message.plan
        self.create(self.plan(plan.flow + REPLY_SUFFIX, plan.settings.answer()), message.number)

    def _set_waiting(self, radio: Transceiver, place: Place) -> None:
        message = place[3]
        message.waiting_since_s = self.clock.now
        radio.set_aside += 1
        self._waiting.setdefault((radio, id(message.route)), {})[message] = place

    def _release_waiting(self) -> None:
        for key, places in list(self._waiting.items()):
            radio = key[0]
            if next(iter(places)).route[radio] is not None:
                for message, place in list(places.items()):
                    self._stop_waiting(message)
                    heappush(radio.queue, place)
                self.ready.append(radio)

    def _stop_waiting(self, message: Message) -> None:
        assert message.waiting_since_s is not None
        message.waiting_s += self.clock.now - message.waiting_since_s
        message.waiting_since_s = None
        message.at.set_aside -= 1
        key = message.at, id(message.route)
        del self._waiting[key][message]
        if not self._waiting[key]:
            del self._waiting[key]

    def _reach_deadline(self, deadline: Event) -> None:
        message = deadline.value
        assert isinstance(message, Message)
        if message.flood.copies if message.flood else not message.outcome:
            flow, number = message.tie
            self.clock.defer(Phase.EXPIRIES, lambda: self._expire(message), f"{flow} {number:12}")

    def _expire(self, message: Message) -> None:
        if message.flood:
            self.flooding.expire(message.flood, self._hindrance(message.flood.furthest))
        elif not message.outcome:
            self.ledger.close(message, "expired", self._hindrance(message))
            self.discard(message)

    def _hindrance(self, message: Message) -> str:
        if message.waiting_since_s is not None:
            return self.routing.obstacle(message)
        place = message.at.place
        return "on_air" if place and place[3] is message else "queued"

    def discard(self, message: Message) -> None:
        message.dead = True
        place = message.at.place
        if message.waiting_since_s is not None:
            self._stop_waiting(message)
        elif not (place and place[3] is message):
            message.at.set_aside -= 1

    def _held(self) -> Iterator[Message]:
        yield from self.arrivals
        for places in self._waiting.values():
            yield from places
        for radio in self.radios:
            yield from (place[3] for place in (*radio.queue, radio.place) if place)

    def _write_unfinished(self) -> None:
        for radio in self.radios:
            self.ledger.write_pending_hop(radio)
        pending = {
            message.id: message.flood.furthest if message.flood else message
            for message in self._held()
            if not (message.flood.has_ended if message.flood else message.outcome)
        }
        for message in pending.values():
            self.ledger.write_pending(message)
