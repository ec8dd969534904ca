"""The playhead, and the bar that moves it.

The playhead lives in the browser, so a page plays with no server. To be driven by it:

    class Console(JSComponent):
        _esm = script("emdar/console.js")
        _stylesheets = [SHEET]

    // emdar/console.js, which may use everything in playhead.js
    export function render({model, view}) {
      const playhead = follow(view, (time_s) => ..., (time_s, direction) => ...)
      // playhead.seek(12.5) moves it
    }

A Bokeh figure given as a `Child` is `model.NAME` in the script; its sources are found by
`model.NAME.renderers`. Look them up there, since an export holds a page once for each viewpoint.
"""

from collections.abc import Callable
from secrets import token_hex
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.viewable import Children

from gems_des.errors import GemsError
from gems_des.replay.annotating import Edit
from gems_des.replay.manifest import Annotation
from gems_des.views.style import SHEET, asset


def script(*names: str) -> str:
    """One module made of playhead.js and these scripts of this package, in order."""
    return "\n".join(map(asset, ("playhead.js", *names)))


class Transport(JSComponent):
    """Play, pause, speed, steps and loop, over a strip of the run's moments."""

    end_s = param.Number(0.0, doc="May grow.")
    role = param.String(
        "free",
        doc="""One that `follows` is moved only by the cue, and plays no further than its `until_s`.
        So is one that `conducts`, but it hands play, pause and speed to `playhead.conduct`.""",
    )
    cue = param.Dict(
        {"time_s": 0.0, "playing": False, "speed": 1.0},
        doc="""Where the playhead was at the user's last act; it is not sent frame by frame.
        Setting it moves the playhead, so one browser follows another by copying it.""",
    )
    moments = param.Dict({}, doc="Lists of moments as dictionaries, by viewpoint key.")
    viewpoint = param.String("truth", doc="Whose moments are on show. A side's hide the future.")
    tools = Children(doc="Further buttons, for the end of the bar.")
    notes_kept = param.String(
        "", doc="Where a trainer's notes are saved, in words. If empty, none can be added."
    )

    _esm = script("strip.js", "transport.js")
    _stylesheets: ClassVar = [SHEET, asset("marks.css"), asset("transport.css")]

    def __init__(self, save_notes: Callable[[Edit], None] | None = None, **params: Any) -> None:
        settings = {"sizing_mode": "stretch_width", "margin": 0} | params
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        self._save_notes = save_notes

    def seek(self, time_s: float) -> None:
        """Pause at a time."""
        # Playing may have left the last cue's time, so the same time again must count as a change.
        self.cue = self.cue | {"time_s": time_s, "playing": False, "act": token_hex(4)}

    def _handle_msg(self, data: Any) -> None:
        if self._save_notes is None:
            return
        note = Annotation.model_validate(data.get("add") or data.get("remove"))
        added = [note] if "add" in data else []
        try:
            self._save_notes(lambda notes: [*(old for old in notes if old != note), *added])
        except GemsError as error:
            self._send_msg({"problem": f"Not saved: {error}"})
        else:
            self._send_msg({"problem": ""})
