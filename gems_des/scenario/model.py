"""The scenario as a whole."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, PrivateAttr

from gems_des.errors import GemsError, Problem
from gems_des.files import user_path
from gems_des.scenario.document import locate
from gems_des.scenario.events import Bounds, Entry, Trigger
from gems_des.scenario.fields import Context, Interval, Name, Settings, Text, refer
from gems_des.scenario.ground import Physics, Seed, TerrainSettings
from gems_des.scenario.local_files import local_file
from gems_des.scenario.mission import Mission
from gems_des.scenario.space import Space
from gems_des.scenario.traffic import Flow
from gems_des.scenario.units import Unit
from gems_des.scenario.writing import shorthand, yaml_text
from gems_des.terrain.grid import Terrain


class Scenario(Settings):
    """Everything that a run needs. Make one with `gems_des.load`."""

    name: Text = Field("Scenario", description="A title; by default the file's name.")
    description: Text | None = Field(None, description="What it shows.")
    duration_s: Interval = Field(description="The run covers 0 to this time, both included.")
    seed: Seed = Field(0, description="Fixes every random draw.")
    physics: Physics = Field(Physics.model_validate({}), description="The radio constants.")
    terrain: TerrainSettings = Field(TerrainSettings.model_validate({}), description="The ground.")
    units: dict[Name, Unit] = Field({}, description="Transceivers, jammers and sensors, by name.")
    traffic: dict[Name, Flow] = Field({}, description="Flows of messages, by name.")
    space: Space | None = Field(None, description="Vessels and what surrounds them.")
    timeline: tuple[Entry, ...] = Field((), description="What happens at set times.")
    triggers: tuple[Trigger, ...] = Field((), description="What happens on a condition.")
    expect: dict[str, Bounds] = Field({}, description="Metrics, and the ranges they must lie in.")
    mission: Mission | None = Field(None, description="Makes it a task for a student.")

    _context: Context = PrivateAttr()
    _typed: Mapping[str, Any] | None = PrivateAttr(None)
    """The data as typed, so that a lat/lon position stays put when a path changes the map."""

    def __eq__(self, other: object) -> bool:
        """Terrain files count by their content, since the way to one depends on the folder."""
        if not isinstance(other, Scenario):
            return False
        if self.terrain.file and other.terrain.file:
            terrain = other.terrain.model_copy(update={"file": self.terrain.file})
            is_same_ground = np.array_equal(self.grid.elevation_m, other.grid.elevation_m)
            return is_same_ground and self.__dict__ == other.__dict__ | {"terrain": terrain}
        return self.__dict__ == other.__dict__

    @property
    def context(self) -> Context:
        return self._context

    @property
    def grid(self) -> Terrain:
        """The terrain itself, as built from the `terrain` settings."""
        assert self._context.grid is not None
        return self._context.grid

    @property
    def timeline_in_order(self) -> list[Entry]:
        """By time. Entries of one time keep the order in which they were written."""
        return sorted(self.timeline, key=lambda entry: entry.at_s)

    def bound(self, context: Context, typed: Mapping[str, Any] | None = None, **parts: Any) -> Self:
        """A copy with other, already valid, parts."""
        scenario = self.model_copy(update=parts)
        scenario._context, scenario._typed = context, typed
        return scenario

    def named(self, name: str, *kinds: str) -> str:
        """`name`, if something of one of the `kinds` has it. Else GemsError, with a suggestion."""
        try:
            return refer(str(name), kinds, self._context)
        except ValueError as error:
            raise GemsError(str(error)) from None

    def located(self, problem: Problem) -> Problem:
        """The problem with the file and line of its location, if this came from a file."""
        return locate(problem, self._typed)

    def with_values(self, values: Mapping[str, object]) -> Scenario:
        """A copy in which each path has a new value, as in `{"hq.power": 8}`.

        `units.NAME` and the like add a thing, and None takes one away or restores a default.
        """
        from gems_des.scenario.rebuilding import rebuild  # It imports this module.

        return rebuild(self, self._typed or self.to_data(), values)

    def to_data(self, *, defaults: bool = True) -> dict[str, Any]:
        """Plain data that loads as this scenario, with or without the values left at default."""
        data = self.model_dump(mode="json", exclude_none=True, exclude_defaults=not defaults)
        return {k: value for k, value in data.items() if value not in ({}, []) or k == "space"}

    def to_yaml(self, *, defaults: bool = False, folder: Path | None = None) -> str:
        """YAML text with no `extends` or anchors, for a file in `folder` (default: this one)."""
        data = {"name": self.name} | shorthand(self, self._typed, defaults=defaults)
        return yaml_text(self._seen_from(folder, data))

    def to_json(self, *, folder: Path | None = None) -> str:
        """JSON text with every default spelt out, for a file in `folder` (default: this one)."""
        return json.dumps(self._seen_from(folder, self.to_data()), ensure_ascii=False)

    def _seen_from(self, folder: Path | None, data: dict[str, Any]) -> dict[str, Any]:
        if self.terrain.file and self._context.folder:
            file = local_file(self.terrain.file, self._context.folder).resolve()
            start = user_path(folder or "").resolve()
            is_near = file.parts[:2] == start.parts[:2]
            way = file.relative_to(start, walk_up=True) if is_near else file
            data["terrain"]["file"] = way.as_posix()
        return data
