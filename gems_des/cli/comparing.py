"""`gems compare` and `gems fork`."""

import shlex
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import At, Force, Format, ReplayPath, Sets, new_values, seconds
from gems_des.cli.running import Output, conclude, new_replay_path, run_with_progress

if TYPE_CHECKING:
    from gems_des.analysis.comparing import Comparison, Parting

_MOST_EVENTS_SHOWN = 6


def compare(
    first: ReplayPath,
    second: ReplayPath,
    /,
    *,
    all: Annotated[bool, Parameter(help="List the metrics that are equal too.")] = False,
    format: Format = "table",
) -> None:
    """Show two replays' metrics side by side, and the first event at which they part.

    With --format csv or json, every metric is printed, and the parting goes to stderr.
    """
    from gems_des.analysis import comparing
    from gems_des.cli.output import note, say
    from gems_des.cli.tables import MOST_SECTION_ROWS, show, titled_table

    found = comparing.compare(first, second)
    if format != "table":
        show(found.metrics, format)
        note("\n".join(_parting_lines(found)))
        return
    say(f"A: {first}")
    say(f"B: {second}")
    settings = found.settings[:MOST_SECTION_ROWS]
    titled_table("Settings that differ", ("path", "A", "B"), settings.iter_rows())
    if (more := len(found.settings) - MOST_SECTION_ROWS) > 0:
        say(f"... and {more:,} more.", "dim")
    metrics = found.metrics if all else found.changed_metrics
    titled_table("Metrics", ("metric", "A", "B", "B - A"), metrics.iter_rows(), None)
    if equal := len(found.metrics) - len(metrics):
        say(f"{equal:,} metrics are the same in both; --all lists them.", "dim")
    say()
    say("\n".join(_parting_lines(found)))
    say()
    say(f"Next: gems view {shlex.join([str(first), str(second)])}")


def fork(
    replay: ReplayPath,
    /,
    *,
    at: At,
    sets: Sets = (),
    output: Output = None,
    format: Format = "table",
    force: Force = False,
) -> int:
    """Run a replay again with a change from some time on, and write that as a new replay."""
    from gems_des.analysis.forking import forked
    from gems_des.cli.output import announce_compiling, say
    from gems_des.replay.reader import open_replay

    announce_compiling()
    parent = open_replay(replay)
    path = output or new_replay_path(f"{parent.header.name} fork")
    simulation = forked(parent, seconds(at), new_values(sets), path, force=force)
    status = conclude(run_with_progress(simulation), format)
    if format == "table":
        say(f"Or:     gems compare {shlex.join([str(replay), str(path)])}")
    return status


def _parting_lines(found: Comparison) -> list[str]:
    if found.parting is None:
        if found.first.end_s == found.second.end_s:
            return ["The runs never part: every event is the same."]
        shorter = "A" if found.first.end_s == found.shared_s else "B"
        return [f"Every event is the same up to {found.shared_s:g} s, where {shorter} ends."]
    lines = [f"The runs part at {found.parting.time_s:.10g} s.", *_event_lines(found.parting)]
    if found.effect is None:
        return [*lines, "Nothing comes of it: links, messages and detections stay the same."]
    if found.effect.time_s > found.parting.time_s:
        lines += [f"The first effect is at {found.effect.time_s:.10g} s."]
        lines += _event_lines(found.effect)
    return lines


def _event_lines(parting: Parting) -> list[str]:
    lines = []
    for label, sentences in (("A", parting.first), ("B", parting.second)):
        lines += [f"  Only in {label}: {text}" for text in sentences[:_MOST_EVENTS_SHOWN]]
        if len(sentences) > _MOST_EVENTS_SHOWN:
            lines.append(f"  Only in {label}: ... and more")
    return lines
