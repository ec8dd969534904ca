"""Colours, themes and safe text, shared by every page and picture.

The theme is switched in the browser, so Python never knows which is on. HTML takes its colours
from the CSS variables of `THEMES`, as in `var(--ink)`. The shell gives every Bokeh plot's axes,
title, legend and background those of the theme; a glyph's own colour must read on both.
"""

import html
from pathlib import Path
from typing import NamedTuple

THEMES = {
    "light": {
        "page": "#eef1f4",
        "card": "#ffffff",
        "well": "#f3f5f8",
        "line": "#d5dbe2",
        "ink": "#18222e",
        "muted": "#566373",
        "accent": "#0b63c5",
        "on-accent": "#ffffff",
    },
    "dark": {
        "page": "#0d1218",
        "card": "#161d26",
        "well": "#1f2833",
        "line": "#323e4d",
        "ink": "#e7edf4",
        "muted": "#9aa8b8",
        "accent": "#5aabff",
        "on-accent": "#08111c",
    },
}


class Stroke(NamedTuple):
    """A state is told by its dash as well as its colour."""

    label: str
    colour: str
    dash: tuple[int, ...] = ()
    """Pixels on, then off."""


LINK_STROKES = {
    "ok": Stroke("OK", "#2ee65f"),
    "jammed": Stroke("Jammed", "#ff2d2d", (9, 4)),
    "weak": Stroke("Weakened by terrain", "#b9a3ff", (5, 4)),
    "bandwidth_penalty": Stroke("Bandwidth penalty", "#ff3df0", (10, 3, 2, 3)),
    "blocked": Stroke("Blocked", "#000000", (2, 4)),
    "out_of_range": Stroke("Out of range", "#ff9a1f", (4, 8)),
    "off_frequency": Stroke("Off frequency", "#22e3f2", (8, 4, 2, 4, 2, 4)),
    "inactive": Stroke("Switched off", "#c9cfd6", (2, 7)),
}
TIER_COLOURS = {"confirmed": "#ff7ab8", "faint": "#ffc9e2"}
MESSAGE_COLOUR = "#ffe11a"
UNIT_MARKERS = {"transceiver": "circle", "jammer": "triangle", "sensor": "diamond"}
SERIES_COLOURS = (
    *("#2f81e0", "#e8792b", "#22a06b", "#c957b8"),
    *("#c9a100", "#17a5b8", "#e0525c", "#8a76e8"),
)
"""For flows and other categories. They read on both themes."""

_NAMED_SIDES = {"blue": "#2f81f7", "red": "#e5383b", "green": "#22a06b", "yellow": "#c9a100"}
_OTHER_SIDES = ("#a259e6", "#e8792b", "#17a5b8", "#d6569b", "#8c6d46", "#6f7f92")


def side_colours(sides: list[str]) -> dict[str, str]:
    """A colour for each side. One that is named after a colour has it."""
    others = sorted({side for side in sides if side.lower() not in _NAMED_SIDES})
    return {
        side: _NAMED_SIDES.get(side.lower()) or _OTHER_SIDES[others.index(side) % len(_OTHER_SIDES)]
        for side in sorted(set(sides))
    }


def asset(name: str) -> str:
    """The text of a script or stylesheet in this package."""
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


SHEET = asset("controls.css")
"""Themed buttons, inputs, `.card`, `.muted` and `.empty`: give it to a component's stylesheets."""


def as_html(text: object) -> str:
    """Users' text for an HTML pane. Never put it in Markdown, which loads images."""
    return html.escape(str(text)).replace("$", "<span>$</span>")


def as_label(text: object) -> str:
    """Users' text for a Bokeh axis label, tick or legend, where `$$x$$` would be typeset."""
    joiner = "\N{WORD JOINER}"
    return str(text).replace("$$", f"${joiner}$").replace("\\", f"\\{joiner}")


def as_title(text: object) -> str:
    """Users' text for a HoloViews title, which also goes through `str.format`."""
    return as_label(text).replace("{", "{{").replace("}", "}}")
