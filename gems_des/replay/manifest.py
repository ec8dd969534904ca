"""What a replay says about itself."""

import json
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

VERSION = version("gems-des")
FORMAT = 1
MOST_CHUNK_ROWS = 2**20


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Annotation(_Part):
    """A trainer's note. It is not part of the run, so verifying passes over it."""

    time_s: float
    text: str


class Parent(_Part):
    """The run that a fork left."""

    name: str
    time_s: float


class Header(_Part):
    version: str
    """Of gems_des."""
    name: str
    seed: int
    physics: dict[str, Any]
    end_s: float = Field(ge=0)
    cut_short: bool = False
    """True if the run was stopped before its scenario's duration."""
    parent: Parent | None = None
    annotations: tuple[Annotation, ...] = ()


class ChunkEntry(_Part):
    member: str
    rows: int = Field(gt=0, le=MOST_CHUNK_ROWS)
    start_s: float
    end_s: float | None


class TerrainEntry(_Part):
    rows: int = Field(gt=0)
    columns: int = Field(gt=0)
    cell_m: float
    sea_level_m: float
    datum_m: float
    crs: str | None
    origin_m: tuple[float, float]
    warnings: tuple[str, ...]


class Manifest(Header):
    format: int = FORMAT
    terrain: TerrainEntry
    tables: dict[str, list[ChunkEntry]]
    sha256: dict[str, str]
    """Of every other member."""


def checksum(manifest: dict[str, Any]) -> str:
    """Of a manifest's content, however its JSON is laid out."""
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
