"""What users' Python or a live operator did to a run: keeping it, and doing it again."""

from collections.abc import Mapping
from functools import partial

from pydantic_core import to_json

from gems_des.clock import Phase, Steps
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.radio.message import Message
from gems_des.radio.network import Network
from gems_des.radio.routing import Router, RouteRequest
from gems_des.scenario.changes import as_values
from gems_des.scenario.fields import as_name
from gems_des.scenario.relations import side_problems
from gems_des.scenario.traffic import Send
from gems_des.scenario.validation import validated
from gems_des.simulation.actions import Stage
from gems_des.simulation.kept_inputs import (
    WITH_THE_TIMELINE,
    Kept,
    KeptNote,
    KeptRoute,
    KeptSend,
    KeptSet,
)
from gems_des.world import World


class Inputs:
    """Each input takes effect at once, so that whoever made it can see what it did."""

    def __init__(self, world: World) -> None:
        self._world, self._clock = world, world.clock
        self._log = world.recorder.rows("inputs")

    def connect(self, network: Network, stage: Stage) -> None:
        self._network, self._stage = network, stage

    def set(self, values: Mapping[str, object]) -> None:
        self._change(values)
        self._network.refresh()

    def _change(self, values: Mapping[str, object], beat: int | None = None) -> None:
        changes = self._world.set(values, "input")
        self._keep("set", as_values(changes), beat)

    def checked_send(self, settings: Mapping[str, object], flow: object) -> tuple[Send, str]:
        scenario = self._world.scenario
        send = validated(Send, settings, scenario.context, ())
        if problems := list(side_problems(scenario, send.chain, ())):
            raise GemsError(*problems)
        try:
            return send, send.label if flow is None else as_name(flow)
        except ValueError as error:
            raise GemsError(f"flow: {error}") from None

    def send(self, send: Send, flow: str) -> Message:
        self._keep("send", {"flow": flow, "settings": send.model_dump(exclude_none=True)})
        return self._stage.send(send, flow)

    def note(self, text: str) -> None:
        self._keep("note", text)
        self._stage.note(text, "input")

    def recording(self, router: Router) -> Router:
        """`router`, with each choice kept that is not what the flow would have made anyway."""

        def choose(request: RouteRequest) -> str | None:
            choice = router(request)
            if choice != request.suggested:
                data = {"message": request.message, "ask": request.ask, "next": choice}
                self._log.append((request.time_s, 0, "route", to_json(data).decode()))
            return choice

        return choose

    def _keep(self, kind: str, data: object, beat: int | None = None) -> None:
        if beat is None:
            beat, self._clock.had_input = self._clock.beat, True
        self._log.append((self._clock.now, beat, kind, to_json(data).decode()))

    def repeat(self, inputs: list[Kept]) -> Steps:
        """Give a run these inputs, each at the very point at which it first came."""
        clock = self._clock
        for given in inputs:
            if isinstance(given, KeptRoute):
                continue
            if isinstance(given, KeptSet) and given.beat == WITH_THE_TIMELINE:
                yield clock.at(given.time_s, Phase.CHANGES)
                clock.defer(Phase.REFRESH, partial(self._change, given.data, given.beat))
                continue
            if given.time_s > clock.now + INSTANT_S or clock.phase != Phase.USERS:
                yield clock.at(given.time_s, Phase.USERS)
            while clock.beat < given.beat:
                yield clock.next_beat()
            match given:
                case KeptSet():
                    self.set(given.data)
                case KeptSend():
                    self.send(*self.checked_send(given.data["settings"], given.data["flow"]))
                case KeptNote():
                    self.note(given.data)


def repeating_router(inputs: list[Kept]) -> Router | None:
    """A router that makes the recorded choices, if there are any."""
    rows = (given.data for given in inputs if isinstance(given, KeptRoute))
    choices = {(row["message"], row["ask"]): row["next"] for row in rows}
    if not choices:
        return None
    return lambda request: choices.get((request.message, request.ask), request.suggested)
