"""What units and flows do of their own accord, each as a SimPy process.

A process starts over when a setting that it depends on is changed from outside.
"""

import math
from collections import deque
from collections.abc import Callable
from itertools import count, cycle

from simpy import Interrupt, Process
from simpy.events import Event

from gems_des.clock import Phase, Steps
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.field import steps_until_news
from gems_des.radio.field import News
from gems_des.radio.flows import LIMIT_FIELDS, SCHEDULE_FIELDS, FlowSource
from gems_des.radio.journey import Journey, Progress
from gems_des.radio.listening import Detection
from gems_des.radio.network import Network
from gems_des.scenario.changes import Change
from gems_des.scenario.units import Unit, stepped_mhz
from gems_des.world import World

_DEPENDS_ON = {
    "waypoints": {"waypoints", "position", "speed", "loop"},
    "duty": {"duty", "active"},
    "sweep": {"sweep", "active", "bandwidth"},
    "follow": {"follow"},
}
"""Each behaviour, under the key that turns it on."""


class Behaviours:
    def __init__(self, world: World, network: Network) -> None:
        self._world, self._clock, self._network = world, world.clock, network
        self._running: dict[tuple[str, str], Process] = {}
        self._bodies: dict[str, Callable[[str, Unit], Steps]] = {
            "waypoints": self._move,
            "duty": self._pulse,
            "sweep": self._sweep,
            "follow": self._follow,
        }
        self._progress: dict[str, Progress] = {}
        self._journeys: dict[str, Journey] = {}
        self._steps: dict[float, Event] = {}
        self._hunters: dict[str, Callable[[Detection], None]] = {}
        self._leads: dict[str, deque[Detection]] = {}
        self._is_listening = False
        scenario = world.scenario
        self.flows = {n: FlowSource(world, network.exchange, n) for n in sorted(scenario.traffic)}
        for name, flow in self.flows.items():
            self._restart(name, "flow", flow.run())
        for name, unit in sorted(scenario.units.items()):
            for kind, body in self._bodies.items():
                if getattr(unit, kind):
                    self._restart(name, kind, body(name, unit))
        world.on_change.append(self._note_changes)
        network.on_links.append(self._replan_scans)

    def _restart(self, name: str, kind: str, steps: Steps) -> None:
        def until_interrupted() -> Steps:
            try:
                yield from steps
            except Interrupt:
                return

        if (old := self._running.get((name, kind))) and old.is_alive:
            old.interrupt()
        self._running[name, kind] = self._clock.process(until_interrupted())

    def _note_changes(self, changes: list[Change], cause: str) -> None:
        if cause in _DEPENDS_ON:
            return
        scenario, fields = self._world.scenario, dict[str, set[str | int]]()
        for change in changes:
            fields.setdefault(change.name, set()).update(change.fields[:1])
        for name, keys in fields.items():
            if name in self.flows:
                self.flows[name].take(scenario.traffic[name])
                # A new limit leaves a flow that is under way its arrivals, random ones too.
                has_stopped = not self._running[name, "flow"].is_alive
                if keys & SCHEDULE_FIELDS or (keys & LIMIT_FIELDS and has_stopped):
                    self._restart(name, "flow", self.flows[name].run())
            elif unit := scenario.units.get(name):
                if keys & _DEPENDS_ON["waypoints"]:
                    self._break_journey(name, unit, keys)
                for kind, body in self._bodies.items():
                    if keys & _DEPENDS_ON[kind] and (getattr(unit, kind) or kind in keys):
                        self._restart(name, kind, body(name, unit))

    def _break_journey(self, name: str, unit: Unit, keys: set[str | int]) -> None:
        if journey := self._journeys.pop(name, None):
            self._progress[name] = journey.progress(self._clock.now)
        if progress := self._progress.get(name):
            place_km = None if "position" in keys else progress.place_km
            if "waypoints" in keys:
                progress = Progress(place_km or unit.position_km)
            self._progress[name] = progress._replace(place_km=place_km)

    def _at(self, time_s: float, name: str) -> Event:
        return self._clock.at(time_s, Phase.CHANGES, name)

    def _move(self, name: str, unit: Unit) -> Steps:
        progress = self._progress.get(name, Progress(unit.position_km))
        time_s, position_km = self._clock.now, unit.position_km
        if unit.waypoints and unit.speed_kmh:
            self._journeys[name] = journey = Journey(unit, time_s, progress)
        else:  # Halted between two steps, it still has one to take.
            journey = Journey(unit.model_copy(update={"waypoints": (), "loop": False}), 0, progress)
        while time_s < journey.end_s - INSTANT_S or position_km != journey.position_km(time_s):
            # On the run's own clock, so that all units step together.
            step_s = self._world.scenario.physics.move_step_s
            time_s = (math.floor((time_s + INSTANT_S) / step_s) + 1) * step_s
            moves = yield self._step_at(time_s)
            if position_km != (position_km := journey.position_km(time_s)):
                moves[f"{name}.position"] = position_km

    def _step_at(self, time_s: float) -> Event:
        """Shared by all who move then. Its value takes their new places, to be set as one."""
        if time_s not in self._steps:
            moves: dict[str, object] = {}

            def apply(_: Event) -> None:
                del self._steps[time_s]
                self._world.set(dict(sorted(moves.items())), "waypoints")

            self._steps[time_s] = self._clock.at(time_s, Phase.CHANGES, value=moves)
            self._clock.at(time_s, Phase.CHANGES, key=" ").callbacks.append(apply)
        return self._steps[time_s]

    def _pulse(self, name: str, unit: Unit) -> Steps:
        start_s, duty, path = self._clock.now, unit.duty, f"{name}.resting"
        for pulse in count():
            time_s = start_s + (pulse * (duty.on_s + duty.off_s) if duty else 0)
            yield self._at(time_s, name)
            self._world.set({path: False}, "duty")
            if not (duty and unit.active):
                return
            yield self._at(time_s + duty.on_s, name)
            self._world.set({path: True}, "duty")

    def _sweep(self, name: str, unit: Unit) -> Steps:
        if not (unit.sweep and unit.active):
            return
        start_s = self._clock.now
        step_mhz = unit.sweep.step_mhz or unit.band(self._world.scenario.physics).width_mhz
        tunings_mhz = stepped_mhz(*unit.sweep.range_mhz, step_mhz).tolist()
        for step, frequency_mhz in enumerate(cycle(tunings_mhz)):
            yield self._at(start_s + step * unit.sweep.dwell_s, name)
            self._world.set({f"{name}.frequency": frequency_mhz}, "sweep")

    def _follow(self, name: str, unit: Unit) -> Steps:
        was_hunting = self._hunters.pop(name, None)
        if not (follow := unit.follow):
            self._leads.pop(name, None)
            return
        leads = self._leads.setdefault(name, deque())  # A new reaction time forgets none.
        lead_came = Event(self._clock)

        def notice(detection: Detection) -> None:
            units = self._world.scenario.units
            emitter = units[detection.emitter]
            is_quarry = emitter.type == "transceiver" and emitter.side != unit.side
            if is_quarry and units[detection.sensor].side == unit.side:
                is_tie = leads and detection.time_s <= leads[-1].time_s + INSTANT_S
                if not is_tie:
                    leads.append(detection)
                if not lead_came.triggered:
                    lead_came.succeed()

        self._hunters[name] = notice
        if not self._is_listening:
            self._is_listening = True
            self._network.listening.listen(self._tell_hunters)
        for detection in () if was_hunting else self._network.listening.present():
            if detection.tier == "confirmed":
                notice(detection)
        while True:
            if not leads:
                yield lead_came
            while leads:
                yield self._at(leads[0].time_s + follow.reaction_s, name)
                self._world.set({f"{name}.frequency": leads.popleft().frequency_mhz}, "follow")
            lead_came = Event(self._clock)

    def _tell_hunters(self, detection: Detection) -> None:
        if detection.tier == "confirmed":
            for notice in self._hunters.values():
                notice(detection)

    def _replan_scans(self, news: News) -> None:
        field = self._network.field
        for name in sorted(self._network.scanners):
            if news.changed[field.index[name]]:
                self._restart(name, "scan", self._scan(name))

    def _scan(self, name: str) -> Steps:
        """Sleep through the steps that cannot change what is heard; the refresh plans anew."""
        scenario = self._world.scenario
        unit = scenario.units[name]
        if scan := unit.scan(scenario.physics):
            step = scan.steps_by(self._clock.now)
            ahead = steps_until_news(
                self._network.field.units,
                scan.tunings_mhz,
                unit.band(scenario.physics).width_mhz,
                step % len(scan.tunings_mhz),
            )
            if ahead:
                yield self._at((step + ahead) * scan.dwell_s, name)
                self._network.touch(name)
