"""`gems plot`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gems_des.cli.options import Force, SubjectName, load_subject, output_file

_NAMES = (
    "latency, latency-time, time-spent, sequence, availability, load, exposure, emdar-error or "
    "emdar-contacts."
)


def plot(
    replay: SubjectName,
    name: Annotated[str, Parameter(help=_NAMES)],
    /,
    *,
    output: Annotated[Path, output_file("A .png, .svg or .pdf file.")],
    flow: Annotated[str | None, Parameter(help="Only this flow's messages.")] = None,
    message: Annotated[int | None, Parameter(help="Whose sequence, if not the slowest's.")] = None,
    force: Force = False,
) -> None:
    """Draw an analysis plot as a picture, with no browser."""
    from gems_des.cli.output import say
    from gems_des.replay.replay import Replay
    from gems_des.simulation import run
    from gems_des.views.charts.pictures import save_plot

    subject = load_subject(replay)
    recorded = subject if isinstance(subject, Replay) else run(subject)
    save_plot(recorded, name, output, flow=flow, message=message, force=force)
    say(f"Wrote {output}")
