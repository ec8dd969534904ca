"""One run, and what users' own processes can do in it."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext, suppress

import polars as pl
from simpy.events import Event

from gems_des.clock import Phase
from gems_des.emdar.system import Contact, Emdar
from gems_des.errors import GemsError
from gems_des.files import user_path
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import LINK_STATES
from gems_des.radio.field import News
from gems_des.radio.listening import Detection
from gems_des.radio.message import MessageResult
from gems_des.radio.network import LinkChange, Network
from gems_des.radio.routing import Router
from gems_des.replay.buffers import TIME_DECIMALS
from gems_des.replay.manifest import Parent
from gems_des.replay.reader import open_replay
from gems_des.replay.recorder import Recorder
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ScenarioLike, as_scenario, as_seconds
from gems_des.replay.writer import replay_writer
from gems_des.scenario.changes import changed
from gems_des.scenario.model import Scenario
from gems_des.simulation.actions import Stage
from gems_des.simulation.feeds import Feed
from gems_des.simulation.inputs import Inputs, repeating_router
from gems_des.simulation.kept_inputs import kept_inputs
from gems_des.simulation.signals import signals_put_off
from gems_des.simulation.stepping import Progress, Stepper
from gems_des.simulation.triggers import Watch
from gems_des.world import World


class Simulation:
    """A run that users' own SimPy processes can watch and steer.

    With a `path`, the replay is written there as the run goes, and appears when it ends. A
    `router` chooses the next hop of every message but floods. `inputs` are those of an earlier
    run, to be given again.
    """

    def __init__(
        self,
        scenario: ScenarioLike,
        path: str | os.PathLike[str] | None = None,
        *,
        force: bool = False,
        router: Router | None = None,
        inputs: pl.DataFrame | None = None,
        parent: Parent | None = None,
    ) -> None:
        scenario = as_scenario(scenario)
        self._path = None if path is None else user_path(path)
        self._replay: Replay | None = None
        with ExitStack() as output:
            writer = (
                None if path is None else output.enter_context(replay_writer(path, force=force))
            )
            self._world = world = World(scenario, Recorder(scenario, writer, parent))
            self.env = world.clock
            """A `simpy.Environment`, in seconds."""
            self.env.run = self._run_env  # type: ignore[method-assign]
            self._inputs = Inputs(world)
            kept = [] if inputs is None else kept_inputs(inputs)
            router = repeating_router(kept) or router
            self._network = Network(world, router and self._inputs.recording(router))
            self._emdar = Emdar(world) if scenario.space else None
            stage = Stage(world, self._network)
            self._inputs.connect(self._network, stage)
            self.env.process(stage.timeline())
            for index in range(len(scenario.triggers)):
                Watch(world, stage, self._network, self._emdar, index)
            self.env.process(self._inputs.repeat(kept))
            self._awaited: dict[int, Event] = {}
            self._stepper = Stepper(world)
            self._has_ended = self._awaits_outcomes = False
            self._output = output
            self.advance(0.0)
            self._output = output.pop_all()

    @property
    def scenario(self) -> Scenario:
        """The settings as they stand now."""
        return self._world.scenario

    def link_state(self, sender: str, receiver: str) -> str:
        named = self.scenario.named
        return self._network.link_state(
            named(sender, "transceiver"), named(receiver, "transceiver")
        )

    def queue_length(self, transceiver: str) -> int:
        """The messages that it holds, counting the one on the air."""
        index = self._network.field.index[self.scenario.named(transceiver, "transceiver")]
        return self._network.exchange.radios[index].held

    def set(self, values: Mapping[str, object]) -> None:
        """Change settings now, as in `{"buzz.active": True}`. If one is at fault, none changes."""
        if self.env.phase != Phase.USERS:
            changed(self.scenario, values)  # So that a fault is raised where it was made.
        self._as_user(lambda: self._inputs.set(values))

    def send(
        self,
        source: str,
        destination: str | None = None,
        *,
        flow: str | None = None,
        **settings: object,
    ) -> Event:
        """Send a message now, with a flow's `settings` such as `ttl` and `via`.

        The event happens when the message ends, and its value is a `MessageResult`.
        """
        given = {"from": source, "to": destination} | settings
        send, name = self._inputs.checked_send(given, flow)
        ended = Event(self.env)
        if not self._awaits_outcomes:
            self._awaits_outcomes = True
            self._network.exchange.ledger.on_outcome.append(self._tell_sender)
        self._as_user(lambda: self._awaited.update({self._inputs.send(send, name).id: ended}))
        return ended

    def note(self, text: str) -> None:
        """Put a sentence in the replay at this time."""
        self._as_user(lambda: self._inputs.note(str(text)))

    def messages(self, flow: str | None = None) -> Feed[MessageResult]:
        """Messages as they end."""
        feed = Feed[MessageResult](self.env)
        self._network.exchange.ledger.on_outcome.append(_picking(feed, flow=flow))
        return feed

    def link_changes(
        self, sender: str | None = None, receiver: str | None = None
    ) -> Feed[LinkChange]:
        """Links as they take a new state."""
        feed, field = Feed[LinkChange](self.env), self._network.field
        ends = self._named(sender, "transceiver"), self._named(receiver, "transceiver")
        put = _picking(feed, sender=ends[0], receiver=ends[1])

        def tell(news: News) -> None:
            for s, r in zip(news.senders.tolist(), news.receivers.tolist(), strict=True):
                state = LINK_STATES[field.states[s, r]]
                put(LinkChange(self.env.now, field.names[s], field.names[r], state))

        self._network.on_links.append(tell)
        return feed

    def detections(self, sensor: str | None = None, emitter: str | None = None) -> Feed[Detection]:
        """Sensors as they begin to hear an emitter at a tier, or lose it."""
        feed = Feed[Detection](self.env)
        pair = self._named(sensor, "sensor"), self._named(emitter, "transceiver", "jammer")
        self._network.listening.listen(_picking(feed, sensor=pair[0], emitter=pair[1]))
        return feed

    def contacts(self, observer: str | None = None, target: str | None = None) -> Feed[Contact]:
        """Each blip of a vessel that an EMDAR shows."""
        feed = Feed[Contact](self.env)
        pair = self._named(observer, "vessel"), self._named(target, "vessel")
        if (emdar := self._emdar) is None:
            raise GemsError("this scenario has no `space`, so there are no contacts")

        def tell() -> None:
            for contact in emdar.contacts(*pair):
                feed.put(contact)

        emdar.on_cycle.append(tell)
        return feed

    def advance(self, until_s: float | str, progress: Progress | None = None) -> None:
        """Run up to the point at `until_s` where users' processes have their turn."""
        self._step_to(self._within_run(until_s), Phase.USERS, progress)

    def snapshot(self) -> Replay:
        """The run so far."""
        return self._replay or self._world.recorder.snapshot(self._now_s)

    def rows_since(self, had: Mapping[str, int]) -> dict[str, tuple[pl.DataFrame, int]]:
        """Each table's rows beyond the number that one `had`, and how many of them are final."""
        return self._world.recorder.rows_since(had)

    def abandon(self) -> None:
        """End the run and write nothing."""
        self._has_ended = True
        with suppress(GemsError), self._output:  # An error is what discards the partial file.
            raise GemsError("the run was abandoned")

    def stop(self) -> None:
        """Have `run` end early, with a replay marked as cut short. Safe in a signal handler."""
        self._stepper.is_stopping = True

    def run(self, until_s: float | str | None = None, progress: Progress | None = None) -> Replay:
        """Run to the end, or to `until_s` and no further, and return the replay.

        With a `path`, Ctrl-C or SIGTERM takes effect once the run so far has been written.
        """
        end_s = self._within_run(until_s)
        with signals_put_off(self.stop) if self._path else nullcontext():
            self._step_to(end_s, Phase.CLOSE, progress)
            self._has_ended = True
            with self._output:
                replay = self._world.recorder.finish(self._now_s)
        self._replay = replay if self._path is None else open_replay(self._path)
        return self._replay

    def _run_env(self, until: float | Event | None = None) -> object:
        """`env.run` as `advance`. SimPy's own would go on for ever, past the scenario's end."""
        if not isinstance(until, Event):
            self.advance(self._within_run(until))
            return None
        if not until.processed:
            self._step_to(self.scenario.duration_s, Phase.USERS, None, or_until=until)
        if not until.processed:
            raise GemsError("the scenario ended before the event happened; lengthen `duration`")
        return until.value

    def _within_run(self, time: float | str | None) -> float:
        duration_s = self.scenario.duration_s
        if time is None or (not isinstance(time, str) and time >= duration_s):
            return duration_s
        return min(as_seconds(time), duration_s)

    @property
    def _now_s(self) -> float:
        duration_s, now_s = self.scenario.duration_s, self.env.now
        return duration_s if now_s >= duration_s - INSTANT_S else round(now_s, TIME_DECIMALS)

    def _step_to(
        self, time_s: float, phase: Phase, progress: Progress | None, or_until: Event | None = None
    ) -> None:
        self._check_running()
        if time_s < self.env.now - INSTANT_S:
            raise GemsError(f"the run is at {self.env.now:g} s, and cannot go back to {time_s:g} s")
        try:
            self._stepper.step_to(time_s, phase, progress, or_until)
        except BaseException as error:
            self._has_ended = True
            self._output.__exit__(type(error), error, error.__traceback__)
            raise

    def _check_running(self) -> None:
        if self._has_ended:
            raise GemsError("this run has ended; make a new Simulation")

    def _as_user(self, action: Callable[[], None]) -> None:
        self._check_running()
        if self.env.phase == Phase.USERS:
            action()
        else:
            self.env.defer(Phase.USERS, action)

    def _named(self, name: str | None, *kinds: str) -> str | None:
        return None if name is None else self.scenario.named(name, *kinds)

    def _tell_sender(self, result: MessageResult) -> None:
        if ended := self._awaited.pop(result.message, None):
            self.env.defer(Phase.USERS, lambda: ended.succeed(result))


def _picking[T](feed: Feed[T], **wanted: str | None) -> Callable[[T], None]:
    """Puts into a feed those items that have the wanted fields; None takes any."""

    def put(item: T) -> None:
        if all(value in (None, getattr(item, field)) for field, value in wanted.items()):
            feed.put(item)

    return put


def run(
    scenario: ScenarioLike, path: str | os.PathLike[str] | None = None, *, force: bool = False
) -> Replay:
    """Run a scenario: in memory, or with a `path` straight into a replay file."""
    return Simulation(scenario, path, force=force).run()
