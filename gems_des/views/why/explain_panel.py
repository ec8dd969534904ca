"""An explanation with its fixes, and a message's story, as panels."""

import panel as pn
from panel.viewable import Viewable

from gems_des.analysis.explanations.explaining import Explanation
from gems_des.analysis.explanations.story import Story
from gems_des.analysis.wording import number
from gems_des.views.ground.profile_plot import profile_plot
from gems_des.views.why.card import (
    PLOT_OPTIONS,
    Apply,
    Markup,
    MarkupCard,
    heading,
    joined,
    plot_frame,
    table,
    tag,
)

_SIGNS = {"x": "\N{MULTIPLICATION SIGN}", "/": "\N{DIVISION SIGN}", "-": "\N{MINUS SIGN}"}
_MOST_JAMMERS, _MOST_STEPS = 50, 500


class ExplanationPanel:
    """The terms beside the profile and the fixes. With `apply`, each fix has a button."""

    def __init__(self, explanation: Explanation | None = None, apply: Apply | None = None) -> None:
        self._apply, self._shown, self._drawn = apply, explanation, object()
        self._terms, self._fixes, self._profile = MarkupCard(), MarkupCard(self._take), plot_frame()
        beside = pn.Column(self._profile, self._fixes, sizing_mode="stretch_both")
        self.layout = pn.Row(self._terms, beside, sizing_mode="stretch_both")
        if explanation:
            self.show(explanation)

    def __panel__(self) -> Viewable:
        return self.layout

    def show(self, found: Explanation) -> None:
        self._shown = found
        self._terms.markup = _terms(found)
        self._fixes.markup = self._fix_list(found)
        scenario, ends = found.moment.settings, (found.sender, found.receiver)
        units = [scenario.units[name] for name in ends]
        # The plot, and its zoom, stay for as long as nothing in it would change.
        drawn = scenario.grid, ends, [(u.position_km, u.mast_m, u.frequency_mhz) for u in units]
        if drawn != self._drawn:
            self._drawn = drawn
            self._profile.object = profile_plot(scenario, *ends).opts(**PLOT_OPTIONS)

    def _fix_list(self, found: Explanation) -> Markup:
        if found.goal is None:
            return joined([tag("h3", "Fixes"), tag("p.muted", "It works, and needs none.")])
        title = tag("h3", f"To {found.goal}")
        if not found.fixes:
            way_on = " A plan tries several relays and settings at once." if found.is_link else ""
            return joined([title, tag("p", f"No single change is enough.{way_on}")])
        rows = [
            (
                *(fix.change, "-" if fix.margin is None else number(fix.margin), fix.delay),
                fix.side_effects,
                tag("button", "Apply", name="fix", value=place) if self._apply else "",
            )
            for place, fix in enumerate(found.fixes)
        ]
        headers = ("Change, tried in a run", "Margin", "Delay", "Side effects", "")
        return joined([title, table(rows, headers, numbers=(1, 2), notes=[3])])

    def _take(self, _: str, place: str) -> None:
        if self._apply and self._shown:
            self._apply(self._shown.fixes[int(place)].scenario)


def _terms(found: Explanation) -> Markup:
    terms = [
        (_SIGNS.get(term.operator, term.operator), term.name, number(term.value), term.note)
        for term in found.terms
    ]
    kinds = ["result" if term.operator == "=" else "" for term in found.terms]
    parts = [heading(found.title, found.state), tag("p", found.verdict)]
    parts.append(table(terms, numbers=[2], notes=(0, 3), kinds=kinds))
    if found.jammers:
        rows = [(j.jammer, number(j.part) if j.part else "-", j.note) for j in found.jammers]
        parts += tag("h3", "Jammers"), table(rows[:_MOST_JAMMERS], numbers=[1], notes=[2])
        if len(rows) > _MOST_JAMMERS:
            parts.append(tag("p.muted", f"And {len(rows) - _MOST_JAMMERS} that add no more."))
    if found.ridge:
        parts += tag("h3", "In the way"), tag("p", found.ridge)
    return joined(parts)


def story_markup(told: Story) -> Markup:
    """A step that a link spoilt has a button named `step`, whose value is its index."""
    steps = told.steps[:_MOST_STEPS]
    rows = [
        (
            f"{step.start_s:.3f}",
            number(step.end_s - step.start_s) if step.end_s > step.start_s else "",
            step.text,
            tag("button", "Why?", name="step", value=index) if step.fault else "",
        )
        for index, step in enumerate(steps)
    ]
    kinds = [step.kind for step in steps]
    more = len(told.steps) - len(steps)
    return joined(
        [
            heading(told.title, told.message["outcome"]),
            tag("p", told.verdict),
            table(rows, ("At (s)", "For (s)", "What happened", ""), numbers=(0, 1), kinds=kinds),
            tag("p.muted", f"And {more} more steps; gems explain prints all.") if more else "",
        ]
    )
