"""What a page of the application is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import panel as pn
from panel.viewable import Viewable

from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import Viewpoint
from gems_des.views.style import SHEET, as_html
from gems_des.views.transport import Transport


@dataclass(frozen=True)
class Context:
    replay: Replay
    """As the viewpoint knows it. A page may send the browser anything in here."""
    viewpoint: Viewpoint
    transport: Transport
    is_served: bool
    """False in an exported file, where no Python callback will ever run."""
    open_page: Callable[[str], None]
    """Turns to the page with this name."""
    side_colours: Mapping[str, str] = field(default_factory=dict)
    """Of the sides that the browser may view as, so that each keeps its colour in every view."""


@dataclass(frozen=True)
class Page:
    name: str
    applies: Callable[[Replay, Viewpoint], bool]
    """Whether it has a tab, given the replay as the viewpoint knows it."""
    build: Callable[[Context], Viewable]
    """Called once for each viewpoint. What it returns should stretch both ways, or it scrolls."""
    plays: bool = True
    """Whether the transport bar is shown under it."""
    plays_in_a_file: bool = True
    """False if it needs a server to follow the playhead."""


def notice(text: str) -> Viewable:
    """An empty state or an error, as plain text."""
    return pn.pane.HTML(
        f'<p class="empty" role="status">{as_html(text)}</p>',
        stylesheets=[SHEET],
        sizing_mode="stretch_width",
    )
