"""Finds a scenario's file, follows `extends`, and gives each problem its line."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gems_des.errors import GemsError, Problem, suggest
from gems_des.files import user_path
from gems_des.scenario.builder import build
from gems_des.scenario.bundled import bundled_scenarios
from gems_des.scenario.document import Entries, copy_document, locate, read_document
from gems_des.scenario.fields import as_text
from gems_des.scenario.ground import TERRAIN_SOURCES
from gems_des.scenario.limits import LONGEST_EXTENDS_CHAIN
from gems_des.scenario.local_files import local_file
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import value_at


def load(scenario: str | os.PathLike[str] | Mapping[str, Any]) -> Scenario:
    """Read a scenario from a path, a bundled scenario's name, or data shaped like the YAML.

    Raises GemsError with every problem that it has.
    """
    problems: list[Problem] = []
    if isinstance(scenario, Mapping):
        file, folder = None, Path.cwd()
        data = _with_bases(copy_document(scenario), folder, problems, ())
    else:
        path = find_scenario(scenario)
        file, folder = str(path), path.absolute().parent
        data = _with_bases(_read(path, problems), path.parent, problems, (path.resolve(),))
        if data.get("name") is None:
            data["name"] = path.stem
    try:
        built = build(data, folder)
    except GemsError as error:
        problems += [locate(problem, data) for problem in error.problems]
    if problems:
        placed = (replace(problem, file=problem.file or file) for problem in problems)
        raise GemsError(*sorted(placed, key=lambda p: (p.file or "", p.line is None, p.line or 0)))
    return built


def find_scenario(name: str | os.PathLike[str], path: Path | None = None) -> Path:
    """The file of that name, which is at `path` if that is given, or else the bundled scenario."""
    path, bundled = path or user_path(name), bundled_scenarios()
    if path.is_file():
        return path
    if str(name) in bundled:
        return bundled[str(name)]
    nearby = [str(Path(name).parent / file.name) for file in _yaml_files(path.parent)]
    raise GemsError(
        f"'{name}' is neither a file nor a bundled scenario; "
        f"{suggest(str(name), [*bundled, *nearby])}"
    )


def source_files(path: Path) -> list[Path]:
    """A scenario's file and those that it extends, as far as they can be read."""
    files = [path]
    with suppress(ValueError):
        while len(files) < LONGEST_EXTENDS_CHAIN and (base := _read(files[-1], []).get("extends")):
            name = as_text(base)
            files.append(find_scenario(name, local_file(name, files[-1].parent)))
    return files


def _yaml_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.y*ml")) if folder.is_dir() else []


def _read(path: Path, problems: list[Problem]) -> Entries:
    if path.suffix.lower() == ".gems":
        raise GemsError(
            f"{path} is a replay, and a scenario is needed here. `gems view` shows a replay, "
            "`gems fork` changes it, and `gems resolve` gives back its scenario"
        )
    data = read_document(path, problems)
    if not isinstance(data, Entries):
        message = "a scenario is a mapping with keys such as `duration` and `units`"
        raise GemsError(Problem(f"{message}; `gems new` writes one", file=str(path)))
    return data


def _with_bases(
    data: Entries, folder: Path, problems: list[Problem], chain: tuple[Path, ...]
) -> Entries:
    """`data` on top of what it extends. `chain` holds the files read so far."""
    for key in [key for key in data if key == "$schema" or key.startswith("x-")]:
        del data[key]  # A JSON file's hint to editors, and a place for anchors.
    if data.get("extends") is None:
        return data
    try:
        name = as_text(data["extends"])
        path = find_scenario(name, local_file(name, folder))
        if path.resolve() in chain or len(chain) >= LONGEST_EXTENDS_CHAIN:
            raise GemsError(f"this goes in a circle, or past {LONGEST_EXTENDS_CHAIN} files")
    except ValueError as error:
        raise GemsError(locate(Problem(str(error), ("extends",)), data)) from None
    del data["extends"]
    base = _read(path, problems)
    _anchor_files(base, path.absolute().parent)
    inherited = _with_bases(base, path.parent, problems, (*chain, path.resolve()))
    if _terrain_source(data) not in (None, _terrain_source(inherited)):
        inherited.pop("terrain", None)
    return _merged(inherited, data)


def _anchor_files(data: Entries, folder: Path) -> None:
    """A base's file names count from its own folder, not from its heir's."""
    terrain, profiles = value_at(data, ("terrain",)), value_at(data, ("space", "profiles"))
    places = [(terrain, "file")] if isinstance(terrain, dict) else []
    places += [(profiles, band) for band in profiles] if isinstance(profiles, dict) else []
    for holder, key in places:
        if isinstance(holder.get(key), str):
            with suppress(GemsError):  # Its field refuses it again, with its line.
                holder[key] = str(local_file(holder[key], folder))


def _terrain_source(data: Entries) -> str | None:
    return next((k for k in TERRAIN_SOURCES if value_at(data, ("terrain", k)) is not None), None)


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
