"""The arguments that several commands share, and what they stand for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, Token

from gems_des.errors import GemsError
from gems_des.files import file_path

if TYPE_CHECKING:
    from gems_des.replay.replay import Replay
    from gems_des.scenario.model import Scenario

ScenarioName = Annotated[str, Parameter(help="A YAML file, or a bundled scenario's name.")]
SubjectName = Annotated[str, Parameter(help="A scenario or a replay.")]
ReplayPath = Annotated[Path, Parameter(help="A replay file.")]
Format = Annotated[
    Literal["table", "csv", "json"], Parameter(help="CSV and JSON are at full precision.")
]
Force = Annotated[bool, Parameter(help="Overwrite the output if it exists.")]
At = Annotated[str, Parameter(help="A time in the run, such as 90, 1:30 or '2 min'.")]
Sets = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set", help="PATH=VALUE, such as hq.power=8. May be repeated.", show_default=False
    ),
]
OUTPUT = ("--output", "-o")


def typed_file(_: object, tokens: Sequence[Token]) -> Path:
    """Converts the name of a file to write, while its last slash can still be seen."""
    return file_path(tokens[0].value)


def output_file(help: str) -> Parameter:
    return Parameter(name=OUTPUT, help=help, converter=typed_file)


def assignments(sets: Sequence[str], option: str = "--set") -> dict[str, str]:
    """The text after each `PATH=`."""
    values: dict[str, str] = {}
    for assignment in sets:
        path, equals, text = (part.strip() for part in assignment.partition("="))
        if not (path and equals and text):
            raise GemsError(f"{option} {assignment}: write PATH=VALUE, as in {option} hq.power=8")
        if path in values:
            raise GemsError(f"{option} {path} is given twice; keep one")
        values[path] = text
    return values


def new_values(sets: Sequence[str]) -> dict[str, object]:
    from gems_des.scenario.document import parse_value

    return {path: parse_value(text) for path, text in assignments(sets).items()}


def load_scenario(name: str, sets: Sequence[str] = ()) -> Scenario:
    from gems_des.cli.output import announce_compiling, warn
    from gems_des.scenario.loader import load

    announce_compiling()
    scenario = load(name)
    if sets:
        try:
            scenario = scenario.with_values(new_values(sets))
        except GemsError as error:
            raise GemsError(
                f"{name} does not work with these --set values", *error.problems
            ) from None
    for warning in scenario.grid.warnings:
        warn(warning)
    return scenario


def load_subject(name: str, sets: Sequence[str] = ()) -> Scenario | Replay:
    """A replay if the file is one, or else a scenario."""
    from gems_des.replay.reader import open_replay
    from gems_des.replay.subjects import names_a_replay

    if not names_a_replay(name):
        return load_scenario(name, sets)
    if sets:
        raise GemsError("--set changes a scenario; to change a replay, use `gems fork`")
    return open_replay(name)


def seconds(text: str) -> float:
    from gems_des.scenario.quantities import TIME

    return TIME.argument("--at", text)
