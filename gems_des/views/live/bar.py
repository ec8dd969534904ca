"""What a class adds to the transport bar."""

from collections.abc import Callable
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from gems_des.views.live.audience import Audience
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

_SHEETS = [SHEET, asset("live/bar.css")]


class Badge(JSComponent):
    """Says how the class stands. It hears nothing from its browser, so a student may have it."""

    state = param.String("following", doc="Or ready, live, paused, ended; debrief reloads.")

    _esm = script("live/badge.js")
    _stylesheets: ClassVar = _SHEETS


class Lectern(JSComponent):
    """The instructor's: the students' links, and the line by which the class is led."""

    state = param.String("leading", doc="Or a live exercise's, as for a Badge.")
    can_debrief = param.Boolean()

    _esm = script("live/lectern.js")
    _stylesheets: ClassVar = _SHEETS

    def __init__(self, audience: Audience, obey: Callable[[Any], None], **params: Any) -> None:
        super().__init__(margin=0, **params)  # type: ignore[no-untyped-call]
        self._audience, self._obey = audience, obey

    def _handle_msg(self, data: Any) -> None:
        if data == "links":
            self._send_msg(self._audience.students())
        else:
            self._obey(data)
