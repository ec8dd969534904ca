"""A page that stands alone in the application's frame, and what its address asks for."""

from collections.abc import Callable, Sequence

import panel as pn
from panel.viewable import Viewable

from gems_des.errors import GemsError
from gems_des.replay.viewpoint import TRUTH
from gems_des.views.page import notice
from gems_des.views.shell import Shell
from gems_des.views.transport import Transport


def lone_page(
    title: str, about: str, name: str, page: Viewable, transport: Transport | None = None
) -> Shell:
    """The application's frame around one page, which shows the truth."""
    tab = {"name": name, "slot": 0, "plays": transport is not None}
    truth = {"key": TRUTH.key, "label": TRUTH.label, "about": about, "colour": None, "tabs": [tab]}
    return Shell(  # type: ignore[no-untyped-call]
        title=title,
        viewpoints=[truth],
        viewpoint=TRUTH.key,
        slots=[page],
        transport=transport or Transport(),
        stylesheets=[".frame .seat { display: none; }"],
        sizing_mode="stretch_both",
        margin=0,
    )


def or_notice(
    arguments: Sequence[str], count: int, usage: str, build: Callable[..., Viewable]
) -> Viewable:
    """For a `panel serve` script: the page for its `count` arguments, or why there is none."""
    try:
        if len(arguments) != count:
            raise GemsError(usage)
        return build(*arguments)
    except GemsError as error:
        return lone_page("gems", "", "Problem", notice(str(error)))


def in_address(name: str) -> str:
    """The value of `?name=` in the address of the page that is being made, if it has one."""
    return str(pn.state.session_args.get(name, [b""])[0].decode(errors="replace"))
