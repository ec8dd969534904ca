"""`gems explain`."""

from typing import Annotated

from cyclopts import Parameter

from gems_des.cli.options import Format, Sets, SubjectName, load_subject, seconds
from gems_des.errors import GemsError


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
    from gems_des.cli.explain_report import print_explanation, print_story
    from gems_des.cli.output import announce_compiling
    from gems_des.cli.tables import show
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
    return print_story(told) if format == "table" else show(told.table, format)
