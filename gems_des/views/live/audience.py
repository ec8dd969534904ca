"""Who is in the class. A browser's role is the link that it came by, and nothing that it says."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import panel as pn
from panel.viewable import Viewable

from gems_des.replay.viewpoint import Viewpoint
from gems_des.views.server import Routes, secret_path
from gems_des.views.style import side_colours

_POLL_MS = 100


class Audience:
    def __init__(self, viewpoints: Sequence[Viewpoint]) -> None:
        """The truth is the instructor's role, and each other viewpoint a student's."""
        self._paths = {viewpoint: secret_path() for viewpoint in viewpoints}
        self._browsers = WeakKeyDictionary[Any, Viewpoint]()
        self.url = ""
        """The server's, once it listens."""

    def routes(self, page: Callable[[Viewpoint], Viewable]) -> Routes:
        return {path: partial(page, viewpoint) for viewpoint, path in self._paths.items()}

    def links(self) -> dict[str, str]:
        """Each role's address by its name, the instructor's first."""
        return {_role(viewpoint): self.url + path for viewpoint, path in self._paths.items()}

    def join(self, viewpoint: Viewpoint, refresh: Callable[[], None]) -> None:
        """Have the page that is being made refresh itself from now on.

        Each page fetches its own news, so one that is slow or broken holds up no other.
        """
        document = pn.state.curdoc
        assert document is not None
        self._browsers[document] = viewpoint
        refresh()
        document.add_periodic_callback(refresh, _POLL_MS)

    def students(self) -> list[dict[str, Any]]:
        """Each student role's `name`, `url`, `colour` and `count` of browsers."""
        counts = Counter[Viewpoint]()
        for document, viewpoint in self._browsers.copy().items():
            if (context := document.session_context) and context.session:
                counts[viewpoint] += context.session.connection_count
        colours = side_colours([role.name for role in self._paths if role.kind == "side"])
        return [
            {"name": _role(role), "url": self.url + path, "count": counts[role]}
            | {"colour": colours[role.name] if role.kind == "side" else None}
            for role, path in self._paths.items()
            if not role.is_truth
        ]


def _role(viewpoint: Viewpoint) -> str:
    return "Instructor" if viewpoint.is_truth else f"{viewpoint.kind.title()} {viewpoint.name}"
