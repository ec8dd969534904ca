"""`gems links`, `gems exposure` and `gems heatmap`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import (
    At,
    Force,
    Format,
    Sets,
    SubjectName,
    load_subject,
    output_file,
    seconds,
)
from gems_des.errors import GemsError

if TYPE_CHECKING:
    import polars as pl

_GRIDS, _PICTURES = (".tif", ".tiff", ".csv"), (".png", ".svg", ".pdf")


def links(
    scenario: SubjectName, /, *, at: At = "0", sets: Sets = (), format: Format = "table"
) -> None:
    """Print every directed link between transceivers of one side."""
    from gems_des.analysis import survey

    found = survey.links(load_subject(scenario, sets), seconds(at))
    _show(found, format, "A link needs two transceivers of one side")


def exposure(
    scenario: SubjectName, /, *, at: At = "0", sets: Sets = (), format: Format = "table"
) -> None:
    """Print every sensor against every emitter, as if that were transmitting."""
    from gems_des.analysis import survey

    found = survey.exposure(load_subject(scenario, sets), seconds(at))
    _show(found, format, "Exposure needs a sensor, and a transceiver or a jammer")


def _show(found: pl.DataFrame, format: str, needs: str) -> None:
    from gems_des.cli.output import note
    from gems_des.cli.tables import show

    if format != "table" or len(found):
        show(found, format)
    if found.is_empty():
        note(f"No rows. {needs}, under `units`. For what an EMDAR sees, use `gems run`.")


def heatmap(
    scenario: SubjectName,
    unit: Annotated[str, Parameter(help="Whose line of sight.")],
    /,
    *,
    output: Annotated[Path, output_file("A .png, .svg, .pdf, .tif or .csv file.")],
    mast: Annotated[str, Parameter(help="The mast in each cell, in metres.")] = "5",
    at: At = "0",
    sets: Sets = (),
    force: Force = False,
) -> None:
    """Write the share of a unit's signal that survives the terrain to each cell."""
    from gems_des.analysis import survey
    from gems_des.analysis.moment import scenario_at
    from gems_des.cli.output import say
    from gems_des.files import whole_file

    suffix = output.suffix.lower()
    if suffix not in (*_PICTURES, *_GRIDS):
        raise GemsError(f"{output}: the name must end in one of {', '.join((*_PICTURES, *_GRIDS))}")
    settings = scenario_at(load_subject(scenario, sets), seconds(at))
    survival = survey.heatmap(settings, unit, mast)
    if suffix in _GRIDS:
        from gems_des.terrain.writer import write_grid

        with whole_file(output, force=force) as scratch:
            write_grid(settings.grid, survival, scratch, suffix)
    else:
        from gems_des.views.charts.pictures import save_heatmap

        save_heatmap(settings, unit, survival, output, force=force)
    clear, blocked = (survival == 1).mean(), (survival == 0).mean()
    say(f"Wrote {output}: {clear:.0%} of the map is in clear sight, and {blocked:.0%} blocked.")
