"""What a study runs: every variant of a scenario, with every seed."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice, product
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from gems_des.analysis.studies.values import MOST_VARIANTS, described, parse_values
from gems_des.errors import GemsError, Location, Problem
from gems_des.replay.manifest import VERSION
from gems_des.replay.stored_terrain import terrain_entry, without_folders
from gems_des.scenario.builder import build
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import resolve, value_at
from gems_des.terrain.grid import Terrain

MOST_RUNS = 1_000_000
MOST_TERRAIN_CELLS = 100_000_000
"""Of all a study's maps together, since every worker holds them."""

type Vary = Mapping[str, Iterable[object] | str]


class Variant(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: str
    """A digest of all that a run's outcome depends on, but its seed."""
    values: tuple[Any, ...]
    """One for each varied path, in the path's own unit."""
    terrain: str = Field(pattern=r"^[0-9a-f]{32}$")
    scenario: str
    """As JSON."""


class Run(NamedTuple):
    variant: int
    seed: int


@dataclass(frozen=True)
class Design:
    """It needs no file, so that it can go to another machine."""

    name: str
    base: str
    """The key of the scenario before anything was varied."""
    paths: tuple[str, ...]
    seeds: tuple[int, ...]
    variants: tuple[Variant, ...]
    terrains: Mapping[str, Terrain]
    version: str = VERSION

    @property
    def size(self) -> int:
        return len(self.variants) * len(self.seeds)

    def scenario(self, variant: int) -> Scenario:
        found = self.variants[variant]
        return build(json.loads(found.scenario), None, self.terrains[found.terrain])


def designed(scenario: Scenario, vary: Vary, reps: int) -> Design:
    """Raises GemsError if any variant is not a valid scenario."""
    axes = {str(path).strip(): _axis(path, values) for path, values in vary.items()}
    listed_seeds = axes.pop("seed", None)
    _check_size(axes, reps, listed_seeds)
    places = _places(scenario, list(axes))
    terrains: dict[str, Terrain] = {}
    digests: dict[Terrain, str] = {}

    def variant(settings: Scenario, places: Iterable[Location]) -> Variant:
        grid, data = settings.grid, settings.to_data()
        if grid not in digests:
            digests[grid] = terrain_digest(grid)
        values = tuple(value_at(data, place) for place in places)
        data = without_folders(data)
        causes = {k: v for k, v in data.items() if k not in ("name", "description", "seed")}
        key = _digest(json.dumps([causes, digests[grid]]).encode())
        return Variant(key=key, values=values, terrain=digests[grid], scenario=json.dumps(data))

    variants: dict[str, Variant] = {}
    for settings in _scenarios(scenario, axes):
        found = variant(settings, places)
        if variants.setdefault(json.dumps(found.values), found) is not found:
            twice = described(dict(zip(axes, found.values, strict=True)))
            raise GemsError(f"{twice} comes twice; give each value once")
        if found.terrain not in terrains:
            terrains[found.terrain] = settings.grid
            if sum(grid.elevation_m.size for grid in terrains.values()) > MOST_TERRAIN_CELLS:
                raise GemsError(f"a study's maps may have {MOST_TERRAIN_CELLS:,} cells in all")
    seeds = _seeds(scenario, reps, listed_seeds)
    base = variant(scenario, ()).key
    return Design(scenario.name, base, tuple(axes), seeds, tuple(variants.values()), terrains)


def terrain_digest(grid: Terrain) -> str:
    frame = terrain_entry(grid).model_dump_json(exclude={"warnings"})
    return _digest(frame.encode() + grid.elevation_m.astype("<f8", copy=False).tobytes())


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _axis(path: str, given: Iterable[object] | str) -> list[object]:
    try:
        if isinstance(given, Mapping) or not isinstance(given, Iterable):
            raise GemsError("give a list of values, as in [4, 6, 8]")
        values = parse_values(given) if isinstance(given, str) else given
        if not (found := list(islice(values, MOST_VARIANTS + 1))):
            raise GemsError("give at least one value")
        if len(found) > MOST_VARIANTS:
            raise GemsError(f"this is past the limit of {MOST_VARIANTS:,} values")
    except GemsError as error:
        raise GemsError(Problem(str(error), (path,))) from None
    return found


def _check_size(axes: Mapping[str, list[object]], reps: int, seeds: list[object] | None) -> None:
    if not (reps >= 1 and reps % 1 == 0):
        raise GemsError(f"reps is {reps}; it must be a whole number, 1 or more")
    if seeds and reps > 1:
        raise GemsError("each replication is a seed; either vary `seed` or give reps, not both")
    variants = math.prod(map(len, axes.values()))
    if variants > MOST_VARIANTS:
        raise GemsError(f"{variants:,} variants is past the limit of {MOST_VARIANTS:,}")
    if (runs := variants * (len(seeds) if seeds else reps)) > MOST_RUNS:
        raise GemsError(f"{runs:,} runs is past the limit of {MOST_RUNS:,}")


def _seeds(scenario: Scenario, reps: int, listed: list[object] | None) -> tuple[int, ...]:
    if listed is None:
        return tuple((scenario.seed + rep) % 2**63 for rep in range(int(reps)))
    seeds = tuple(scenario.with_values({"seed": seed}).seed for seed in listed)
    if len(set(seeds)) < len(seeds):
        raise GemsError("a seed comes twice; give each value once")
    return seeds


def _places(scenario: Scenario, paths: list[str]) -> list[Location]:
    """For each path, a place in the scenario where no later path overrules it."""
    places: list[Location] = []
    taken: dict[Location, str] = {}
    for path in reversed(paths):
        try:
            own = resolve(path, scenario.context)
        except GemsError as error:
            raise GemsError(Problem(str(error), (path,))) from None
        if not (free := [place for place in own if place not in taken]):
            raise GemsError(f"{taken[own[0]]} would overrule {path}; vary {path} last, or not")
        places.insert(0, free[0])
        taken |= dict.fromkeys(free, path)
    return places


def _scenarios(base: Scenario, axes: Mapping[str, list[object]]) -> Iterator[Scenario]:
    """Variants on the same ground grow from the first of them, so that it is built only once."""
    grounds = [path for path in axes if resolve(path, base.context)[0][0] == "terrain"]
    firsts = {} if grounds else {"[]": base}
    for combination in product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        ground = repr([values[path] for path in grounds])
        try:
            if ground in firsts:
                others = {path: value for path, value in values.items() if path not in grounds}
                yield firsts[ground].with_values(others)
            else:
                yield firsts.setdefault(ground, base.with_values(values))
        except GemsError as error:
            headline = f"the scenario does not work with {described(values)}"
            raise GemsError(headline, *error.problems) from None
