"""Finds a scenario's file, follows `extends`, and gives each problem its line."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gems_des.errors import GemsError, Problem, suggest
from gems_des.scenario.builder import build
from gems_des.scenario.bundled import bundled_scenarios
from gems_des.scenario.document import Entries, locate, read_document
from gems_des.scenario.ground import TERRAIN_SOURCES
from gems_des.scenario.model import Scenario

LONGEST_EXTENDS_CHAIN = 16


def load(scenario: str | os.PathLike[str] | Mapping[str, Any]) -> Scenario:
    """Read a scenario from a path, a bundled scenario's name, or data shaped like the YAML.

    Raises GemsError with every problem that it has.
    """
    if isinstance(scenario, Mapping):
        return build(scenario, Path.cwd())
    path = find_scenario(scenario)
    problems: list[Problem] = []
    data = _read_with_bases(path, problems, ())
    data.setdefault("name", path.stem)
    try:
        built = build(data, path.absolute().parent)
    except GemsError as error:
        problems += [locate(problem, data) for problem in error.problems]
    if problems:
        placed = (replace(problem, file=problem.file or str(path)) for problem in problems)
        raise GemsError(*sorted(placed, key=lambda p: (p.file, p.line is None, p.line)))
    return built


def find_scenario(name: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """The file of that name, or else the bundled scenario."""
    path, bundled = folder / name, bundled_scenarios()
    if os.path.isfile(path):  # noqa: PTH113 - this one is False for an impossible name too.
        return path
    if str(name) in bundled:
        return bundled[str(name)]
    nearby = [
        str(Path(name).with_name(file.name))
        for file in path.parent.glob("*.y*ml")
        if Path(name).name
    ]
    raise GemsError(
        f"'{name}' is neither a file nor a bundled scenario; "
        f"{suggest(str(name), [*bundled, *nearby])}"
    )


def _read_with_bases(path: Path, problems: list[Problem], heirs: tuple[Path, ...]) -> Entries:
    if path.suffix == ".gems":
        raise GemsError(f"{path} is a replay, and a scenario is needed here")
    data = read_document(path, problems)
    if not isinstance(data, Entries):
        message = "a scenario is a mapping with keys such as `duration` and `units`"
        raise GemsError(Problem(f"{message}; `gems new` writes one", file=str(path)))
    data.pop("$schema", None)  # How a JSON file tells an editor about its schema.
    for key in [key for key in data if key.startswith("x-")]:
        del data[key]  # A place for anchors.
    if heirs:
        _anchor_files(data, path.absolute().parent)
    if data.get("extends") is None:
        return data
    try:
        base = find_scenario(str(data["extends"]), path.parent)
        heirs = (*heirs, path.resolve())
        if base.resolve() in heirs or len(heirs) > LONGEST_EXTENDS_CHAIN:
            raise GemsError(f"this goes in a circle, or past {LONGEST_EXTENDS_CHAIN} files")
    except GemsError as error:
        raise GemsError(locate(Problem(str(error), ("extends",)), data)) from None
    del data["extends"]
    inherited = _read_with_bases(base, problems, heirs)
    if _terrain_source(data) not in (None, _terrain_source(inherited)):
        inherited.pop("terrain", None)
    return _merged(inherited, data)


def _anchor_files(data: Entries, folder: Path) -> None:
    """A base's file names count from its own folder, not from its heir's."""
    terrain, space = data.get("terrain"), data.get("space")
    if isinstance(terrain, dict) and isinstance(terrain.get("file"), str):
        terrain["file"] = str(folder / terrain["file"])
    if isinstance(space, dict) and isinstance(profiles := space.get("profiles"), dict):
        profiles |= {band: str(folder / v) for band, v in profiles.items() if isinstance(v, str)}


def _terrain_source(data: Entries) -> str | None:
    terrain = data.get("terrain")
    return next((k for k in TERRAIN_SOURCES if isinstance(terrain, dict) and k in terrain), None)


def _merged(base: Entries, heir: Entries) -> Entries:
    """Mappings merge key by key; anything else is replaced, and `null` takes a key away."""
    merged = Entries()
    for key in base | heir:
        if key not in heir:
            merged.adopt(base, key)
        elif heir[key] is not None or key not in base:
            merged.adopt(heir, key)
            if isinstance(base.get(key), Entries) and isinstance(heir[key], Entries):
                merged[key] = _merged(base[key], heir[key])
    return merged
