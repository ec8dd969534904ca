"""A study on disk. docs/studies.md states the format, which later versions must go on reading."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from secrets import token_hex

import polars as pl
from pydantic import BaseModel, Field

from gems_des.analysis.studies.design import MOST_RUNS, Design, Variant, terrain_digest
from gems_des.errors import GemsError
from gems_des.files import user_path, whole_file
from gems_des.replay.manifest import TerrainEntry
from gems_des.replay.stored_terrain import restored_terrain, terrain_cells, terrain_entry
from gems_des.terrain.grid import Terrain

FORMAT = 1
MANIFEST = "study.json"
RESULTS = "results.parquet"
OUTCOME_SCHEMA = pl.Schema(
    {"key": pl.String(), "seed": pl.Int64(), "met": pl.Boolean(), "error": pl.String()}
)
_PART = "[0-9a-f]" * 32 + ".parquet"


class _Manifest(BaseModel):
    format: int = FORMAT
    version: str
    name: str
    base: str
    paths: tuple[str, ...]
    seeds: tuple[int, ...] = Field(min_length=1)
    terrains: dict[str, TerrainEntry]
    variants: tuple[Variant, ...] = Field(min_length=1)


def is_study(path: str | os.PathLike[str]) -> bool:
    return (user_path(path) / MANIFEST).is_file()


def merged(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One outcome for each key and seed. A success takes the place of a failure."""
    rows = pl.concat([pl.DataFrame(schema=OUTCOME_SCHEMA), *parts], how="diagonal_relaxed")
    return (
        rows.sort(pl.col("error").is_null(), maintain_order=True)
        .unique(("key", "seed"), keep="last")
        .cast({pl.Null: pl.Float64})
    )


class StudyFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = user_path(path)
        self._parts: list[Path] = []
        """Those that this object has read or written, and so may fold into one."""

    def claim(self, design: Design, *, force: bool) -> None:
        """Make this the folder of `design`, if it is new or holds a study of the same scenario."""
        existed = is_study(self.path)
        if self.path.exists() and not self.path.is_dir():
            raise GemsError(f"{self.path} is a file; a study needs a folder")
        if force:
            self._clear()
        elif existed:
            self._check_same(design)
        elif (self.path / RESULTS).exists():
            raise GemsError(f"{self.path} has a {RESULTS} but no {MANIFEST}; choose another folder")
        for digest, grid in design.terrains.items():
            _write(terrain_cells(grid), self._terrain_path(digest))
        entries = {digest: terrain_entry(grid) for digest, grid in design.terrains.items()}
        manifest = _Manifest.model_validate(vars(design) | {"terrains": entries})
        with whole_file(self.path / MANIFEST, force=existed) as scratch:
            scratch.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")

    def design(self) -> Design:
        manifest = self._manifest()
        fields = manifest.model_dump(include={"name", "base", "paths", "seeds", "version"})
        return Design(**fields, variants=manifest.variants, terrains=_Terrains(self, manifest))

    def outcomes(self) -> pl.DataFrame:
        while True:
            self._parts = sorted((self.path / "runs").glob(_PART))
            with suppress(FileNotFoundError):  # A sweep that was under way has just tidied up.
                return merged([_outcomes_in(part) for part in self._parts if part.is_file()])

    def add(self, outcomes: pl.DataFrame) -> None:
        part = self.path / "runs" / f"{token_hex(16)}.parquet"
        _write(outcomes, part)
        self._parts.append(part)

    def finish(self, outcomes: pl.DataFrame, results: pl.DataFrame) -> None:
        """`outcomes` are all that were read from here or added."""
        if len(parts := list(self._parts)) > 1:
            self.add(outcomes)
            for part in parts:
                part.unlink(missing_ok=True)
        self.publish(results)

    def publish(self, results: pl.DataFrame) -> None:
        _write(results, self.path / RESULTS)

    def terrain(self, digest: str, entry: TerrainEntry) -> Terrain:
        with _reading(path := self._terrain_path(digest)):
            grid = restored_terrain(entry, pl.read_parquet(path.read_bytes()))
            if terrain_digest(grid) != digest:
                raise ValueError("it is not the ground that the study ran on")
        return grid

    def _terrain_path(self, digest: str) -> Path:
        return self.path / "terrain" / f"{digest}.parquet"

    def _manifest(self) -> _Manifest:
        if not is_study(self.path):
            raise GemsError(f"{self.path} is not a study: it has no {MANIFEST}; see `gems sweep`")
        with _reading(path := self.path / MANIFEST):
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise GemsError(f"{self.path} is in format {data['format']}; upgrade gems-des")
            manifest = _Manifest.model_validate(data)
            if len(manifest.seeds) * len(manifest.variants) > MOST_RUNS or any(
                len(v.values) != len(manifest.paths) or v.terrain not in manifest.terrains
                for v in manifest.variants
            ):
                raise ValueError("its parts do not agree")
        return manifest

    def _check_same(self, design: Design) -> None:
        way_out = "choose another folder, or discard its results with --force"
        held = self._manifest()
        if held.version != design.version:
            raise GemsError(f"{self.path} holds a study by gems_des {held.version}; {way_out}")
        if held.base != design.base:
            raise GemsError(
                f"{self.path} holds a study of '{held.name}', and this scenario differs from that "
                f"one in its settings or its terrain; {way_out}"
            )

    def _clear(self) -> None:
        """Only what a study writes: the folder may hold the user's own files too."""
        for part in (*self.path.glob(f"runs/{_PART}"), *self.path.glob(f"terrain/{_PART}")):
            part.unlink()


class _Terrains(Mapping[str, Terrain]):
    """Reads a map only when a row is opened."""

    def __init__(self, folder: StudyFolder, manifest: _Manifest) -> None:
        self._folder, self._entries = folder, manifest.terrains

    def __getitem__(self, digest: str) -> Terrain:
        return self._folder.terrain(digest, self._entries[digest])

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def _outcomes_in(part: Path) -> pl.DataFrame:
    content = part.read_bytes()
    with _reading(part, "delete it, and repeat the sweep to run those again"):
        return pl.read_parquet(content).cast(OUTCOME_SCHEMA)


@contextmanager
def _reading(path: Path, way_out: str = "restore it from a copy") -> Iterator[None]:
    try:
        yield
    except GemsError:
        raise
    except (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise GemsError(f"{path} is damaged or unreadable ({cause}); {way_out}") from None


def _write(frame: pl.DataFrame, path: Path) -> None:
    frame.write_parquet(content := BytesIO())  # Polars would report a full disk as bad Parquet.
    with whole_file(path, force=True) as scratch:
        scratch.write_bytes(content.getbuffer())
