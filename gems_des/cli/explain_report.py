"""What `gems explain` prints."""

from gems_des.analysis.explanations.explaining import Explanation
from gems_des.analysis.explanations.story import Story
from gems_des.analysis.wording import number
from gems_des.cli.output import plain
from gems_des.cli.prose import columns, headline, paragraph, section

_MOST_IDLE_JAMMERS = 8
_STYLES = dict.fromkeys(("ok", "delivered", "none", "hop", "handover"), "green") | dict.fromkeys(
    ("faint", "pending", "queued", "waiting"), "yellow"
)


def print_explanation(found: Explanation) -> None:

    headline(found.title, found.state, _STYLES.get(found.state, "red"))
    paragraph(found.verdict)
    section()
    columns(
        [(term.operator, term.name, number(term.value), term.note) for term in found.terms],
        right=[2],
        dim=[0, 3],
        bold_rows=[row for row, term in enumerate(found.terms) if term.operator == "="],
    )
    if found.ridge:
        section("In the way")
        paragraph(found.ridge, indent=2)
    if found.jammers:
        section("Jammers")
        shown = found.jammers[: sum(j.part > 0 for j in found.jammers) + _MOST_IDLE_JAMMERS]
        rows = [(j.jammer, number(j.part) if j.part else "-", j.note) for j in shown]
        if more := len(found.jammers) - len(shown):
            rows.append(("...", "-", f"{more} more that do not count; --format csv has them all"))
        columns(rows, right=[1], dim=[2])
    if found.goal:
        _print_fixes(found)


def _print_fixes(found: Explanation) -> None:

    section(f"To {found.goal}" + (" (each was tried in a run)" if found.fixes else ""))
    for place, fix in enumerate(found.fixes, start=1):
        margin = "out of band" if fix.margin is None else f"margin {number(fix.margin)}"
        delay = "" if fix.delay_s is None else f", delay {fix.delay}"
        paragraph(f"{place}. {fix.change}", indent=2)
        paragraph(f"{margin}{delay}; {fix.side_effects}", indent=5, style="dim")
    if not found.fixes:
        way_on = " `gems plan` tries several relays and settings at once." if found.is_link else ""
        paragraph(f"No single change is enough.{way_on}", indent=2)


def print_story(told: Story) -> None:

    outcome = told.message["outcome"]
    headline(told.title, outcome, _STYLES.get(outcome, "red"))
    paragraph(told.verdict)
    section()
    rows = [
        (
            f"{step.start_s:.3f}",
            number(step.end_s - step.start_s) if step.end_s > step.start_s else "",
            plain(step.text, _STYLES.get(step.kind, "red") if step.kind != "hop" else ""),
        )
        for step in told.steps
    ]
    columns(rows, headers=("at (s)", "for (s)", ""), right=[0, 1])
    if told.trouble:
        section("The link that cost it most")
        print_explanation(told.trouble)
