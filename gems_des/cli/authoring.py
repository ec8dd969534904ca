"""`gems new`, `check`, `resolve` and `schema`: the commands for writing scenarios."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from gems_des.analysis.wording import counted
from gems_des.cli.options import (
    Force,
    Sets,
    SubjectName,
    load_subject,
    new_values,
    output_file,
    typed_file,
)
from gems_des.errors import GemsError
from gems_des.files import whole_file

SCHEMA_FILE = "gems.schema.json"
"""What the starters' first line tells an editor to read."""

_NewFile = Annotated[Path, Parameter(help="The file to write.", converter=typed_file)]
Output = Annotated[Path | None, output_file("Write it to a file.")]


def new(
    file: _NewFile = Path("scenario.yaml"),
    /,
    *,
    kind: Annotated[Literal["ground", "space"], Parameter(help="Radios, or EMDAR.")] = "ground",
    force: Force = False,
) -> None:
    """Write a commented scenario that runs, and beside it the schema for editors."""
    from gems_des.cli.output import say

    if str(file) in ("ground", "space"):
        kind, file = "space" if str(file) == "space" else "ground", Path("scenario.yaml")
    file = file if file.suffix or not file.name else file.with_suffix(".yaml")
    starter = files("gems_des.scenario") / "starters" / f"{kind}.yaml"
    _deliver(starter.read_text(encoding="utf-8"), file, force=force)
    say(f"Wrote {file}")
    if not (schema_file := file.with_name(SCHEMA_FILE)).exists():
        schema(output=schema_file)
        say(f"Wrote {schema_file}, with which an editor completes and checks it")
    say(f'Next: gems run "{file}"' if " " in str(file) else f"Next: gems run {file}")


def check(
    scenarios: Annotated[list[str], Parameter(help="YAML files, or bundled scenarios' names.")],
    /,
    *,
    sets: Sets = (),
    strict: Annotated[bool, Parameter(help="Exit with status 1 if there is a warning.")] = False,
) -> int:
    """List every error, and warn of what cannot work as meant, without running."""
    from gems_des.analysis.checks import warnings
    from gems_des.cli.output import announce_compiling, report, say, warn
    from gems_des.scenario.loader import load

    announce_compiling()
    status, values = 0, new_values(sets)
    for name in scenarios:
        try:
            found = warnings.check(load(name).with_values(values) if values else name)
        except GemsError as error:
            report(error)
            say(f"{name}: {counted(len(error.problems), 'error')}")
            status = 2
            continue
        for warning in found:
            warn(warning)
        say(f"{name}: {counted(len(found), 'warning') if found else 'ok'}")
        status = max(status, int(strict and bool(found)))
    return status


def resolve(
    scenario: SubjectName,
    /,
    *,
    sets: Sets = (),
    defaults: Annotated[bool, Parameter(help="Also show the values left at default.")] = False,
    format: Annotated[
        Literal["yaml", "json"], Parameter(help="JSON always has the defaults.")
    ] = "yaml",
    output: Output = None,
    force: Force = False,
) -> None:
    """Print a scenario as it will run, with its bases, anchors and --set values worked in."""
    from gems_des.replay.subjects import scenario_of

    subject, folder = load_subject(scenario, sets), output and output.parent
    settings = scenario_of(subject)
    if format == "json":
        _deliver(settings.to_json(folder=folder) + "\n", output, force=force)
    else:
        _deliver(settings.to_yaml(defaults=defaults, folder=folder), output, force=force)


def schema(
    *,
    format: Annotated[
        Literal["json", "markdown"], Parameter(help="Markdown is the reference for people.")
    ] = "json",
    output: Output = None,
    force: Force = False,
) -> None:
    """Print the JSON Schema of scenarios, for editors."""
    from gems_des.scenario.reference import reference_page
    from gems_des.scenario.schema import json_schema

    text = json.dumps(json_schema(), indent=2) + "\n" if format == "json" else reference_page()
    _deliver(text, output, force=force)


def _deliver(text: str, output: Path | None, *, force: bool) -> None:
    from gems_des.cli.output import emit

    if output is None:
        emit([text])
        return
    with whole_file(output, force=force) as scratch:
        scratch.write_bytes(text.encode())
