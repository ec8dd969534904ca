"""Triggers: SimPy processes that wait for a condition, and then act."""

from collections.abc import Callable

import numpy as np
from simpy.events import Event

from gems_des.clock import Phase, Steps
from gems_des.emdar.system import Emdar
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import TIERS
from gems_des.radio.message import MessageResult
from gems_des.radio.network import Network
from gems_des.scenario.events import Condition, Trigger
from gems_des.simulation.actions import Stage
from gems_des.world import World

MOST_FIRINGS_AT_ONCE = 200


class Watch:
    """One trigger."""

    def __init__(
        self, world: World, stage: Stage, network: Network, emdar: Emdar | None, index: int
    ) -> None:
        self._clock, self._stage = world.clock, stage
        self._trigger: Trigger = world.scenario.triggers[index]
        self._name, self._key = f"trigger {index + 1}", f"{index:9}"
        self._news = Event(self._clock)
        self._is_called = self._is_spent = False
        self._fired_s, self._firings, self._beat = -1.0, 0, -1
        when = self._trigger.when
        if when.flow:
            network.exchange.ledger.on_outcome.append(self._note_outcome)
            return
        if when.link:
            self._holds = _link_test(when, when.link, network)
            network.on_links.append(self._call)
        elif when.sensor:
            self._holds = _sensor_test(when, when.sensor, world, network)
            network.listening.listen(self._call)
        else:
            assert emdar is not None
            observer = str(when.observer)
            self._holds = lambda: emdar.shows(observer, when.target, when.band, when.level or 1)
            emdar.on_cycle.append(self._call)
        self._held = False
        self._clock.process(self._wait_for_condition())

    def _call(self, *_: object) -> None:
        """Look again in this instant's triggers phase, if the condition seems to have turned."""
        if not (self._is_called or self._is_spent) and self._holds() != self._held:
            self._is_called = True
            self._clock.defer(Phase.TRIGGERS, self._look, self._key)

    def _look(self) -> None:
        self._is_called = False
        if self._holds() != self._held:
            self._held = not self._held
            news, self._news = self._news, Event(self._clock)
            news.succeed()

    def _wait_for_condition(self) -> Steps:
        clock, for_s = self._clock, self._trigger.when.for_s
        while not self._is_spent:
            yield self._news
            due_s = clock.now + for_s
            if not self._held:
                continue
            if for_s:
                yield self._news | clock.at(due_s, Phase.TRIGGERS, self._key + "+")
            if clock.now >= due_s - INSTANT_S:  # It has held so long, even if it ends just now.
                self._fire()

    def _note_outcome(self, result: MessageResult) -> None:
        when = self._trigger.when
        is_wanted = result.flow == when.flow and result.outcome in (when.outcome or ("delivered",))
        if is_wanted and not self._is_spent:
            self._fire()

    def _fire(self) -> None:
        clock = self._clock
        self._is_spent = not self._trigger.repeat
        acts = clock.at(clock.now + self._trigger.after_s, Phase.TRIGGERS, self._key)
        acts.callbacks.append(self._act)

    def _act(self, _: Event) -> None:
        clock = self._clock
        if clock.now > self._fired_s + INSTANT_S:
            self._fired_s, self._firings, self._beat = clock.now, 0, -1
        # Many messages may end together; only firings that follow from each other count.
        self._firings += clock.beat != self._beat
        self._beat = clock.beat
        if self._firings > MOST_FIRINGS_AT_ONCE:
            raise GemsError(
                f"at {clock.now:g} s, {self._name} has fired {MOST_FIRINGS_AT_ONCE} times in one "
                "instant: triggers are setting each other off for ever; give one of them an "
                "`after` or a `for`, or take away its `repeat`"
            )
        self._stage.perform(self._trigger, self._name)


def _link_test(when: Condition, link: tuple[str, str], network: Network) -> Callable[[], bool]:
    wanted = when.state or ("down",)

    def holds() -> bool:
        state = network.link_state(*link)
        return state in wanted or (state != "ok" and "down" in wanted)

    return holds


def _sensor_test(
    when: Condition, sensor: str, world: World, network: Network
) -> Callable[[], bool]:
    field, units = network.field, world.scenario.units
    place = field.sensors.tolist().index(field.index[sensor])
    others = [name for name, unit in units.items() if unit.side != units[sensor].side]
    emitters = np.array([field.index[n] for n in ([when.emitter] if when.emitter else others)], int)
    least = TIERS.index(when.tier or "confirmed")
    return lambda: bool((network.listening.heard[emitters, place] >= least).any())
