"""Mission Operations: the panel from which an instructor steers a live exercise."""

from collections import deque
from collections.abc import Mapping
from itertools import count
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from gems_des.errors import GemsError
from gems_des.simulation.exercise import Exercise
from gems_des.views.live.broadcast import Broadcast, Frame
from gems_des.views.live.things import FORMS, things
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

_MOST_LOGGED = 50


class Desk:
    """Carries out the panel's orders, and keeps the log that all the instructor's windows share."""

    def __init__(self, broadcast: Broadcast) -> None:
        self._broadcast = broadcast
        self.log = deque[tuple[float, str]](maxlen=_MOST_LOGGED)

    def carry_out(self, order: Mapping[str, Any]) -> None:
        with self._broadcast.steering() as exercise:
            words = _carry_out(exercise, order)
            self.log.appendleft((exercise.time_s, words))


def _carry_out(exercise: Exercise, order: Mapping[str, Any]) -> str:
    """Returns it in words. What a replay's moments would not tell gets those as a note."""
    match order:
        case {"change": str(name), "values": dict(values)}:
            told = (_setting(field, value) for field, value in values.items())
            words = f"{name}: {', '.join(told)}"
            is_injection = exercise.simulation.scenario.context.kinds.get(name) == "injection"
            paths = {f"{name}.{field}": _typed(field, value) for field, value in values.items()}
            exercise.set(paths, words if is_injection or "position" in values else "")
        case {"inject": {"vessel": vessel, "array": array} as settings}:
            taken = exercise.simulation.scenario.context.kinds
            name = next(name for n in count(1) if (name := f"decoy-{n}") not in taken)
            words = f"{name} is put on {vessel}'s {array} array"
            exercise.set({f"space.injections.{name}": settings}, words)
        case {"remove": str(name)}:
            words = f"{name} is removed"
            exercise.set({f"space.injections.{name}": None}, words)
        case {"send": {"from": str(source), "to": str(to), "route": route, **others}}:
            words = f"{source} sends a message to {to or 'all'}"
            given = {key: others[key] for key in ("priority", "ttl") if others.get(key)}
            exercise.send(source, to or None, words, route=route if to else "flood", **given)
        case {"note": str(words)} if words.strip():
            exercise.note(words)
        case _:
            raise GemsError("the page asked for something that is not here; reload it")
    return words


def _setting(field: str, value: object) -> str:
    if isinstance(value, bool):
        return f"{'EMDAR' if field == 'emdar' else 'switched'} {'on' if value else 'off'}"
    return f"{field.removeprefix('systems.').replace('.', ' ')} {value}"


def _typed(field: str, value: Any) -> object:
    if field == "position":
        text = str(value).strip("[]() ")
        return [part.strip() for part in text.split("," if "," in text else None)]
    if value == "":
        raise GemsError(f"{field}: type a value")
    return value


class Operations(JSComponent):
    forms = param.Dict(FORMS)
    things = param.List(doc="As `things` gives them.")
    log = param.List(doc="`[time_s, words]`, the latest first.")
    ending = param.Dict(None, doc="Once it has ended: where it was `saved`, and any `problem`.")

    _esm = script("live/operations_forms.js", "live/operations.js")
    _stylesheets: ClassVar = [SHEET, asset("live/operations.css")]

    def __init__(self, desk: Desk) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0)  # type: ignore[no-untyped-call]
        self._desk = desk

    def take(self, frame: Frame, saved: str, problem: str) -> None:
        now = {
            "things": things(frame.settings, frame.replay),
            "log": [list(entry) for entry in self._desk.log.copy()],
            "ending": {"saved": saved, "problem": problem} if frame.state == "ended" else None,
        }
        self.param.update({key: value for key, value in now.items() if value != getattr(self, key)})

    def _handle_msg(self, data: Any) -> None:
        problem = ""
        try:
            self._desk.carry_out(data)
        except GemsError as error:
            problem = str(error)
        self._send_msg({"id": data.get("id"), "problem": problem})
