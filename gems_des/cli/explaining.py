"""`gems explain`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import Format, Sets, SubjectName, load_subject, seconds
from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.analysis.explanations.explaining import Explanation
    from gems_des.analysis.explanations.story import Story

_MOST_IDLE_JAMMERS = 8
_STYLES = dict.fromkeys(("ok", "delivered", "none", "hop", "handover"), "green") | dict.fromkeys(
    ("faint", "pending", "queued", "waiting"), "yellow"
)


def explain(
    scenario: SubjectName,
    a: Annotated[str | None, Parameter(help="A sender, a sensor, or a replay's flow.")] = None,
    b: Annotated[
        str | None, Parameter(help="The receiver, the emitter, or a number in that flow.")
    ] = None,
    /,
    *,
    at: Annotated[str | None, Parameter(help="A time, such as 90 or 1:30; by default 0.")] = None,
    message: Annotated[int | None, Parameter(help="A replay's message, by its id.")] = None,
    margin: Annotated[str, Parameter(help="The margin that a link's fixes must leave.")] = "0",
    sets: Sets = (),
    format: Format = "table",
) -> None:
    """Say why a link, a detection or a message is as it is, and what would change it."""
    from gems_des.analysis.explanations import explaining
    from gems_des.analysis.explanations.story import story
    from gems_des.cli.output import announce_compiling, show
    from gems_des.replay.replay import Replay
    from gems_des.replay.subjects import scenario_of
    from gems_des.scenario.quantities import COUNT

    if (b is None) == (message is None) or (a is None) != (b is None):
        raise GemsError("name two units, or a flow and a number in it, or give --message ID")
    announce_compiling()
    subject = load_subject(scenario, sets)
    settings = scenario_of(subject)
    is_flow = a in settings.traffic or (a not in settings.units and str(b).isdecimal())
    if a is not None and b is not None and not is_flow:
        found = explaining.explain(subject, a, b, seconds(at or "0"), margin=margin)
        return print_explanation(found) if format == "table" else show(found.table, format)
    if not isinstance(subject, Replay):
        raise GemsError(f"a message's story needs a replay; make one with `gems run {scenario}`")
    if at is not None:
        raise GemsError("a message's story covers its whole life; leave out --at")
    told = story(subject, int(COUNT.argument("message", b or message)), a)
    return _print_story(told) if format == "table" else show(told.table, format)


def print_explanation(found: Explanation) -> None:
    from gems_des.analysis.wording import number
    from gems_des.cli.explain_layout import columns, headline, paragraph, section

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
    from gems_des.analysis.wording import number
    from gems_des.cli.explain_layout import paragraph, section

    section(f"To {found.goal}" + (" (each was tried in a run)" if found.fixes else ""))
    for place, fix in enumerate(found.fixes, start=1):
        margin = "out of band" if fix.margin is None else f"margin {number(fix.margin)}"
        delay = "" if fix.delay_s is None else f", delay {fix.delay}"
        paragraph(f"{place}. {fix.change}", indent=2)
        paragraph(f"{margin}{delay}; {fix.side_effects}", indent=5, style="dim")
    if not found.fixes:
        way_on = " `gems plan` tries several relays and settings at once." if found.is_link else ""
        paragraph(f"No single change is enough.{way_on}", indent=2)


def _print_story(told: Story) -> None:
    from gems_des.analysis.wording import number
    from gems_des.cli.explain_layout import columns, headline, paragraph, section
    from gems_des.cli.output import plain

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
