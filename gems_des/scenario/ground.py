"""Settings of the ground: the physics' constants, the terrain, and positions on it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from gems_des.errors import GemsError
from gems_des.scenario.fields import AnyCase, Interval, Settings, Text
from gems_des.scenario.local_files import local_file
from gems_des.scenario.quantities import (
    COMMA,
    COUNT,
    FREQUENCY,
    KILOMETRES,
    LATITUDE,
    LONGITUDE,
    METRES,
    NUMBER,
    describe,
)
from gems_des.terrain import grid
from gems_des.terrain.grid import Terrain

Seed = Annotated[int, COUNT.within(0, 2**63 - 1, "a seed is a whole number from 0 to 2^63 - 1")]
Gain = Annotated[float, NUMBER.within(1e-6, 1e6)]
Height = Annotated[float, METRES.within(-12_000, 30_000)]
Side = Annotated[float, KILOMETRES.within(0.001, 5000)]


class Bandwidth(Settings):
    """What one of the three bandwidths means. What is left out keeps that one's default."""

    width_mhz: Annotated[float, FREQUENCY.within(0.01, 3000)] = Field(description="Its width.")
    share: Annotated[float, NUMBER.within(1e-6, 1)] = Field(
        description="The share of the power that counts."
    )
    extra: Annotated[float, NUMBER.within(0, 1e6)] = Field(
        description="What it adds to a sensor's threshold."
    )


def _bandwidth(width_mhz: float, share: float, extra: float, description: str) -> Any:
    default = Bandwidth.model_validate({"width": width_mhz, "share": share, "extra": extra})
    return Field(default, description=description)


class Physics(Settings):
    """The constants of the radio model."""

    delay: Annotated[Literal["inverse", "linear"], AnyCase()] = Field(
        "inverse", description="Hop time: `inverse` is 300 / f s, `linear` is (3030 - f) / 300 s."
    )
    noise_floor: Gain = Field(0.5, description="What a signal must exceed to be received.")
    link_gain: Gain = Field(1.0, description="Multiplies the power received over a link.")
    jammer_gain: Gain = Field(1.0, description="Multiplies a jammer's interference.")
    sensor_gain: Gain = Field(1.0, description="Multiplies the power that a sensor receives.")
    deaf_threshold: Gain = Field(3.0, description="A sensor's threshold at sensitivity 0.")
    move_step_s: Interval = Field(1.0, description="How often a moving unit takes a new position.")
    scan_per_mhz_s: Interval = Field(0.01, description="How long a scan takes for each MHz.")
    shortest_scan_s: Interval = Field(0.4, description="The least time for one pass of a scan.")
    narrow: Bandwidth = _bandwidth(1, 1, 0, "What `bandwidth: narrow` means.")
    medium: Bandwidth = _bandwidth(10, 0.5, 0.3, "What `bandwidth: medium` means.")
    wide: Bandwidth = _bandwidth(50, 0.3, 0.7, "What `bandwidth: wide` means.")

    @field_validator("narrow", "medium", "wide", mode="before")
    @classmethod
    def _keep_what_is_left_out(cls, given: object, info: ValidationInfo) -> object:
        default = cls.model_fields[str(info.field_name)].default
        return default.model_dump() | dict(given) if isinstance(given, Mapping) else given


class LatLon(Settings):
    """A place on the Earth, in WGS 84."""

    lat_deg: Annotated[float, LATITUDE] = Field(description="Latitude: north, or as in `33.9 S`.")
    lon_deg: Annotated[float, LONGITUDE] = Field(description="Longitude: east, or as in `71.3 W`.")


class Generate(Settings):
    """Made-up country of ridges, valleys and lakes, 0 to 500 m high."""

    seed: Seed = Field(0, description="Picks the map. The run's own seed does not change it.")


def _square(size: object) -> object:
    return size if isinstance(size, list | tuple) else (size, size)


Size = Annotated[
    tuple[Side, Side], BeforeValidator(_square, json_schema_input_type=Side | tuple[Side, Side])
]
TERRAIN_SOURCES = ("generate", "flat", "rows", "file")


class TerrainSettings(Settings):
    """Where the ground comes from: one of `generate`, `flat`, `rows` and `file`."""

    generate: Generate | None = Field(None, description="Seeded country.")
    flat_m: Height | None = Field(None, description="Level ground. The default is 100 m.")
    rows_m: tuple[tuple[Height, ...], ...] | None = Field(
        None, description="Elevations; the first row is the northernmost."
    )
    file: Text | None = Field(None, description="An elevation file, relative to this one.")
    size_km: Size | None = Field(
        None, description="One side, or [width, height]. By default 15 km, or the whole file."
    )
    cell_m: Annotated[float, METRES.within(0.1, 100_000)] | None = Field(
        None, description="The side of a cell; 100 m by default."
    )
    center: LatLon | None = Field(None, description="The middle of the part of a file to use.")
    crs: Text | None = Field(None, description="For a file that names none, such as EPSG:4326.")
    elevation_unit: Annotated[Literal["m", "ft"], AnyCase(feet="ft", metres="m")] | None = Field(
        None, description="The unit of a file's elevations."
    )
    height_range_m: tuple[Height, Height] | None = Field(
        None, description="The elevations of black and of white in a PNG."
    )
    sea_level_m: Height | None = Field(
        None, description="Lower cells are drawn as water. 100 m, or 0 on georeferenced terrain."
    )
    datum_m: Height | None = Field(
        None, description="Heights count from here. 0, or a georeferenced file's lowest cell."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(v is not None for v in (self.generate, self.flat_m, self.rows_m, self.file)) > 1:
            raise ValueError(f"give only one of {', '.join(TERRAIN_SOURCES)}")
        if not self.file and (
            self.center or self.crs or self.elevation_unit or self.height_range_m
        ):
            raise ValueError("center, crs, elevation_unit and height_range need a `file`")
        if self.rows_m is not None and self.size_km:
            raise ValueError("rows set their own size; give `cell` instead of `size`")
        return self

    def build(self, folder: Path | None) -> Terrain:
        size_km, cell_m = self.size_km or grid.STANDARD_SIZE_KM, self.cell_m or grid.STANDARD_CELL_M
        datum_m = self.datum_m or 0.0
        if self.file is not None:
            terrain = self._read(self.file, folder)
        elif self.rows_m is not None:
            terrain = grid.from_rows(self.rows_m, cell_m, datum_m=datum_m)
        elif self.generate:
            from gems_des.terrain.generator import generate

            terrain = replace(generate(self.generate.seed, size_km, cell_m), datum_m=datum_m)
        else:
            level_m = 100.0 if self.flat_m is None else self.flat_m
            terrain = grid.flat(level_m, size_km, cell_m, datum_m=datum_m)
        if self.sea_level_m is None:
            return terrain
        return replace(terrain, sea_level_m=self.sea_level_m)

    def _read(self, file: str, folder: Path | None) -> Terrain:
        if folder is None:
            raise GemsError("a replay's terrain is fixed; change it in the scenario's own file")
        path = local_file(file, folder)
        from gems_des.terrain.reader import read  # rasterio is slow to import.

        return read(
            path,
            center=(self.center.lat_deg, self.center.lon_deg) if self.center else None,
            size_km=self.size_km,
            cell_m=self.cell_m,
            crs=self.crs,
            elevation_unit=self.elevation_unit,
            height_range_m=self.height_range_m,
            datum_m=self.datum_m,
        )


def _as_pair(value: object, info: ValidationInfo) -> object:
    if isinstance(value, list | tuple | np.ndarray) and len(value) == 2:
        return tuple(value)
    if isinstance(value, Mapping):
        place = LatLon.model_validate(value)
        terrain = info.context.grid if info.context else None
        return terrain.position_km(place.lat_deg, place.lon_deg) if terrain else (0, 0)
    comma = COMMA if isinstance(value, list) and len(value) > 2 else ""
    raise ValueError(f"a position is [east, north] or {{lat, lon}}, not {describe(value)}{comma}")


def _on_the_map(position_km: tuple[float, float], info: ValidationInfo) -> tuple[float, float]:
    terrain = info.context.grid if info.context else None
    x_km, y_km = position_km
    if terrain and not terrain.contains(x_km, y_km):
        in_metres = max(x_km, y_km) >= 100 and terrain.contains(x_km / 1000, y_km / 1000)
        hint = f"; if you meant metres, write [{x_km:g} m, {y_km:g} m]" if in_metres else ""
        if terrain.crs and not hint:
            hint = "; for latitude and longitude, write {lat: .., lon: ..}, west negative"
        raise ValueError(
            f"[{x_km:g}, {y_km:g}] km is off the map, which is "
            f"{terrain.width_km:g} by {terrain.height_km:g} km{hint}"
        )
    return position_km


_Pair = tuple[Annotated[float, KILOMETRES], Annotated[float, KILOMETRES]]
Position = Annotated[
    _Pair,
    BeforeValidator(_as_pair, json_schema_input_type=_Pair | LatLon),
    AfterValidator(_on_the_map),
]
