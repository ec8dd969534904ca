"""What the panels for explanations and plans are made of: cards, tables and plot frames."""

from collections.abc import Callable, Collection, Iterable, Sequence
from html import escape
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from gems_des.scenario.model import Scenario
from gems_des.views.style import SHEET, as_html, asset
from gems_des.views.transport import script

type Apply = Callable[[Scenario], object]
"""Given the changed scenario when the user takes a fix or a plan."""

GAP_PX = 4
PLOT_OPTIONS: dict[str, Any] = {
    "backend": "bokeh",
    "responsive": True,
    "toolbar": "above",
    "legend_position": "bottom",
    "legend_opts": {
        "label_text_font_size": "11px",
        "label_text_color": "#768394",  # Reads on both themes.
        "background_fill_alpha": 0,
        "border_line_alpha": 0,
        "padding": 2,
        "margin": 0,
        "spacing": 8,
    },
    "backend_opts": {
        "plot.output_backend": "canvas",  # WebGL crawls without a GPU.
        "plot.toolbar.logo": None,
        "xaxis.axis_label_text_font_style": "normal",
        "yaxis.axis_label_text_font_style": "normal",
        "xaxis.axis_label_standoff": 0,
        "plot.toolbar.autohide": True,
        "plot.toolbar_inner": True,
    },
}


class Markup(str):
    """HTML that is safe as it is. Any other value is shown as text."""


class MarkupCard(JSComponent):
    """`on_choice` gets the name and value of each button pressed and each field changed."""

    markup = param.String()
    follows = param.Boolean(False, doc="Whether the playhead is reported too, as `time`.")

    _esm = script("why/card.js")
    _stylesheets: ClassVar = [SHEET, asset("why/card.css")]

    def __init__(self, on_choice: Callable[[str, str], None] | None = None, **params: Any) -> None:
        params = {"sizing_mode": "stretch_both", "margin": GAP_PX} | params
        super().__init__(**params)  # type: ignore[no-untyped-call]
        self._on_choice = on_choice

    def download(self, name: str, text: str) -> None:
        self._send_msg({"file": {"name": name, "text": text}})

    def _handle_msg(self, data: Any) -> None:
        try:
            if self._on_choice:
                self._on_choice(data["name"], data["value"])
        finally:
            self._send_msg({"done": data["name"]})


def plot_frame(plot: object = None, **params: Any) -> pn.pane.HoloViews:
    look = {"background": "var(--card)", "border": "1px solid var(--line)", "min-height": "0"}
    return pn.pane.HoloViews(
        plot,
        backend="bokeh",
        sizing_mode="stretch_both",
        margin=GAP_PX,
        linked_axes=False,
        styles=look | {"border-radius": "10px", "overflow": "hidden", "min-width": "0"},
        **params,
    )


def tag(selector: str, /, *children: object, **attributes: object) -> Markup:
    """`tag("td.note", text, aria_label=...)`. Attributes that are None are left out."""
    name, *classes = selector.split(".")
    attributes |= {"class": " ".join(classes) or None}
    given = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{given}>{joined(children)}</{name}>")


def joined(children: Iterable[object]) -> Markup:
    return Markup("".join(c if isinstance(c, Markup) else as_html(c) for c in children))


def heading(title: str, state: str) -> Markup:
    return tag("h2", tag("span", title), tag(f"span.badge.{state}", state.replace("_", " ")))


def table(
    rows: Iterable[Sequence[object]],
    headers: Sequence[str] = (),
    *,
    numbers: Collection[int] = (),
    notes: Collection[int] = (),
    kinds: Sequence[str] = (),
) -> Markup:
    """`numbers` and `notes` are columns, and `kinds` gives each row a class."""

    def line(cell: str, values: Sequence[object], kind: str = "") -> Markup:
        cells = (
            tag(cell + ".number" * (i in numbers) + ".note" * (i in notes), value)
            for i, value in enumerate(values)
        )
        return tag(f"tr.{kind}" if kind else "tr", *cells)

    body = (line("td", row, kinds[i] if kinds else "") for i, row in enumerate(rows))
    return tag("table.ruled", line("th", headers), *body) if headers else tag("table", *body)
