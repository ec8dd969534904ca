"""The Why page: a link or a detection at the playhead, a message's story, or a plan."""

from collections.abc import Iterable, Mapping
from itertools import permutations
from typing import Any

import panel as pn
from panel.viewable import Viewable

from gems_des.analysis.aggregates.jamming import jammed_links
from gems_des.analysis.aggregates.latency import slowest_messages
from gems_des.analysis.explanations.explaining import explain
from gems_des.analysis.explanations.story import story
from gems_des.analysis.plans.planning import plan
from gems_des.errors import GemsError
from gems_des.replay.replay import Replay
from gems_des.scenario.quantities import COUNT
from gems_des.views.page import Context, Page
from gems_des.views.why.card import Apply, Markup, MarkupCard, tag
from gems_des.views.why.explain_panel import ExplanationPanel, story_markup
from gems_des.views.why.plan_panel import PlansPanel

_MODES = {"pair": "Link or detection", "message": "Message", "plan": "Plan"}
_LIMITS = {
    "margin": ("Margin", "0.1"),
    "max_latency": ("Max latency", ""),
    "max_relays": ("relays", "12"),
    "max_heard": ("heard", ""),
    "min_frequency": ("MHz", ""),
    "max_frequency": ("to", ""),
}


class Why:
    def __init__(
        self, context: Context, apply: Apply | None = None, asked: Mapping[str, str] = {}
    ) -> None:
        """With `apply` it serves a scenario that has yet to run. `asked` fills in the fields."""
        self._replay, self._transport = context.replay, context.transport
        self._time_s, self._mode = float(context.transport.cue["time_s"]), "pair"
        a, b, _ = _first_question(self._replay)
        slowest = slowest_messages(self._replay, None, 1)["message"]
        self._fields = {"a": a, "b": b, "message": str(slowest[0]) if len(slowest) else "1"}
        self._fields |= {name: default for name, (_, default) in _LIMITS.items()}
        self._fields |= {name: text for name, text in asked.items() if name in self._fields}
        self._mode, self._has_run = asked.get("mode", self._mode), apply is None
        self._bar = MarkupCard(self._choose, follows=True, sizing_mode="stretch_width")
        self._explanation, self._plans = ExplanationPanel(apply=apply), PlansPanel(apply=apply)
        self._text = MarkupCard(self._choose)
        self._bodies = self._explanation.layout, self._plans.layout, self._text
        self._body = pn.Column(
            *self._bodies, sizing_mode="stretch_both", styles={"min-height": "0"}
        )
        self.layout = pn.Column(self._bar, self._body, sizing_mode="stretch_both")
        self._bar.markup = self._controls()
        self._answer()

    def _choose(self, name: str, value: str) -> None:
        if name == "time":
            was_s, self._time_s = self._time_s, min(float(value), self._replay.end_s)
            if self._mode == "pair" and self._time_s != was_s:
                self._answer()
            return
        if name == "step":
            fault = self._story.steps[int(value)].fault
            assert fault is not None
            self._fields["a"], self._fields["b"], self._time_s = fault
            self._mode = "pair"
            self._transport.seek(fault.time_s)
        elif name == "mode":
            self._mode = value
        elif name == "swap":
            self._fields |= {"a": self._fields["b"], "b": self._fields["a"]}
        elif name in self._fields:
            self._fields[name] = value.strip()
        if name not in self._fields:
            self._bar.markup = self._controls()
        self._answer()

    def _answer(self) -> None:
        fields, replay = self._fields, self._replay
        pair, plans, text = self._bodies
        body: Viewable
        try:
            if self._mode == "pair":
                self._explanation.show(explain(replay, fields["a"], fields["b"], self._time_s))
                body = pair
            elif self._mode == "plan":
                limits: dict[str, Any] = {name: fields[name] for name in _LIMITS if fields[name]}
                self._plans.show(
                    plan(replay, fields["a"], fields["b"], at_s=self._time_s, **limits)
                )
                body = plans
            else:
                self._story = story(replay, int(COUNT.argument("message", fields["message"])))
                self._text.markup, body = story_markup(self._story), text
        except GemsError as error:
            self._text.markup, body = tag("p.empty", error, role="status"), text
        for other in self._bodies:
            other.visible = other is body

    def _controls(self) -> Markup:
        modes = (
            tag(
                "button",
                text,
                name="mode",
                value=mode,
                aria_pressed=str(mode == self._mode).lower(),
            )
            for mode, text in _MODES.items()
            if self._has_run or mode != "message"
        )
        names = sorted(self._replay.scenario.units)
        ends = [self._select("From", "a", names), self._select("To", "b", names)]
        when = "playhead" if self._has_run else "start"
        count = self._replay.row_count("messages")
        controls = {
            "pair": [
                *(*ends, tag("button", "Swap", name="swap")),
                tag("span.muted", f"Two transceivers, or an emitter and a sensor, at the {when}."),
            ],
            "message": [
                self._input("Message", "message"),
                tag("span.muted", f"An id from the messages table, which has {count:,}."),
            ],
            "plan": [
                *ends,
                *(self._input(label, name) for name, (label, _) in _LIMITS.items()),
                tag("button.primary", "Replan", name="again", title=f"Plan again at the {when}"),
            ],
        }[self._mode]
        return tag("div.bar", tag("div.modes", *modes), *controls)

    def _select(self, label: str, field: str, names: Iterable[str]) -> Markup:
        chosen = self._fields[field]
        options = (tag("option", n, value=n, selected="" if n == chosen else None) for n in names)
        return tag("label", label, tag("select", *options, name=field, aria_label=label))

    def _input(self, label: str, field: str) -> Markup:
        box = tag("input", type="text", name=field, value=self._fields[field], placeholder="any")
        return tag("label", label, box)


def _pair(replay: Replay) -> tuple[str, str] | None:
    """A flow's ends, or else any two units that can be explained."""
    scenario = replay.scenario
    for flow in scenario.traffic.values():
        if flow.destination:
            return flow.source, flow.destination
    some: dict[tuple[str, str], list[str]] = {}
    for name, unit in scenario.units.items():
        some.setdefault((unit.type, unit.side), []).append(name)
    links = (names for (kind, _), names in some.items() if kind == "transceiver" and names[1:])
    hearings = (
        (some[a][0], some[b][0]) for a, b in permutations(some, 2) if a[0] != b[0] == "sensor"
    )
    return next(((a, b) for a, b, *_ in links), None) or next(hearings, None)


def _first_question(replay: Replay) -> tuple[str, str, float]:
    """The link that was jammed longest, and when that began; or else some pair at the start."""
    if len(jammed := jammed_links(replay)):
        return jammed["sender"][0], jammed["receiver"][0], jammed["first_s"][0]
    pair = _pair(replay)
    assert pair is not None
    return *pair, 0.0


def _build(context: Context) -> Viewable:
    if context.is_served:
        return Why(context).layout
    hint = "A file holds this one explanation. For any other, or a plan, open it with gems view."
    bar = MarkupCard(markup=tag("div.bar", tag("span.muted", hint)), sizing_mode="stretch_width")
    panel = ExplanationPanel(explain(context.replay, *_first_question(context.replay)))
    return pn.Column(bar, panel, sizing_mode="stretch_both")


WHY = Page(
    "Why",
    lambda replay, viewpoint: viewpoint.is_truth and bool(_pair(replay)),
    _build,
    plays_in_a_file=False,
)
