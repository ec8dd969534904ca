"""The things that the timeline, triggers and users can do to a run."""

from gems_des.clock import Phase, Steps
from gems_des.errors import GemsError, Problem
from gems_des.radio.behaviours import Behaviours
from gems_des.radio.message import Message
from gems_des.radio.network import Network
from gems_des.scenario.events import Actions
from gems_des.scenario.traffic import Send
from gems_des.world import World

_AFTER_EVERY_NAME = "\U0010ffff"


class Stage:
    def __init__(self, world: World, network: Network) -> None:
        self._world, self._exchange = world, network.exchange
        self._flows = Behaviours(world, network).flows
        self._notes = world.recorder.rows("notes")

    def perform(self, actions: Actions, cause: str) -> None:
        try:
            self._world.set(actions.set, cause)
        except GemsError as error:
            when = f"at {self._world.clock.now:g} s, the {cause} cannot make its change"
            raise GemsError(Problem(when), *error.problems) from None
        for send in actions.send:
            self.send(send)
        if actions.note:
            self.note(actions.note, cause)

    def send(self, send: Send | str, flow: str | None = None) -> Message:
        """Send a message of its own, or one more of the named flow's."""
        exchange = self._exchange
        if isinstance(send, str):
            plan = self._flows[send].plan
        else:
            plan = exchange.plan(flow or send.label, send)
        message = exchange.create(plan)
        exchange.settle()
        return message

    def note(self, text: str, cause: str) -> None:
        self._notes.append((self._world.clock.now, text, cause))

    def timeline(self) -> Steps:
        """It goes after the behaviours of an instant, so that what the author wrote stands."""
        for entry in self._world.scenario.timeline_in_order:
            yield self._world.clock.at(entry.at_s, Phase.CHANGES, _AFTER_EVERY_NAME)
            self.perform(entry, "timeline")
