"""The scenario as a whole."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, PrivateAttr

from gems_des.errors import GemsError
from gems_des.scenario.events import Bounds, Entry, Trigger
from gems_des.scenario.fields import Context, Interval, Name, Settings, Text, refer
from gems_des.scenario.ground import Physics, Seed, TerrainSettings
from gems_des.scenario.space import Space
from gems_des.scenario.traffic import Flow
from gems_des.scenario.units import Unit
from gems_des.terrain.grid import Terrain


class Scenario(Settings):
    """Everything that a run needs. Make one with `gems_des.load`."""

    name: Text = Field("Scenario", description="A title; by default the file's name.")
    description: Text | None = Field(None, description="What it shows.")
    duration_s: Interval = Field(description="The run covers 0 to this time, both included.")
    seed: Seed = Field(0, description="Fixes every random draw.")
    physics: Annotated[Physics, Field(validate_default=True)] = Field(
        default_factory=lambda: Physics.model_validate({}), description="The radio constants."
    )
    terrain: TerrainSettings = Field(
        default_factory=lambda: TerrainSettings.model_validate({}), description="The ground."
    )
    units: dict[Name, Unit] = Field({}, description="Transceivers, jammers and sensors, by name.")
    traffic: dict[Name, Flow] = Field({}, description="Flows of messages, by name.")
    space: Space | None = Field(None, description="Vessels and what surrounds them.")
    timeline: tuple[Entry, ...] = Field((), description="What happens at set times.")
    triggers: tuple[Trigger, ...] = Field((), description="What happens on a condition.")
    expect: dict[str, Bounds] = Field({}, description="Metrics, and the ranges they must lie in.")

    _context: Context = PrivateAttr()
    _typed: Mapping[str, Any] | None = PrivateAttr(None)
    """The data as typed, so that a lat/lon position stays put when a path changes the map."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.__dict__ == other.__dict__

    @property
    def context(self) -> Context:
        return self._context

    @property
    def grid(self) -> Terrain:
        """The terrain itself, as built from the `terrain` settings."""
        assert self._context.grid is not None
        return self._context.grid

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

    def with_values(self, values: Mapping[str, object]) -> Scenario:
        """A copy in which each path has a new value, as in `{"hq.power": 8}`.

        `units.NAME` and the like add a thing, and None takes one away or restores a default.
        """
        from gems_des.scenario.builder import rebuild

        return rebuild(self, self._typed or self.to_data(), values)

    def to_data(self, *, defaults: bool = True) -> dict[str, Any]:
        """Plain data that loads as this scenario, with or without the values left at default."""
        data = self.model_dump(mode="json", exclude_none=True, exclude_defaults=not defaults)
        return {key: value for key, value in data.items() if value not in ({}, [])}

    def to_yaml(self, *, defaults: bool = False, folder: Path | None = None) -> str:
        """YAML text with no `extends` or anchors, for a file in `folder` (default: this one)."""
        data = self.to_data(defaults=defaults)
        if self.terrain.file and self._context.folder:
            file = (self._context.folder / self.terrain.file).resolve()
            start = (folder or Path()).resolve()
            reachable = os.path.relpath(file, start) if file.anchor == start.anchor else file
            data["terrain"]["file"] = Path(reachable).as_posix()
        return yaml.dump(
            _tidy(data),
            Dumper=yaml.CSafeDumper,
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None,
            width=100,
        )


def _tidy(data: Any) -> Any:
    """Write 5, not 5.0."""
    match data:
        case dict():
            return {key: _tidy(value) for key, value in data.items()}
        case list():
            return [_tidy(value) for value in data]
        case float() if data.is_integer():
            return int(data)
    return data
