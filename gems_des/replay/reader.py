"""Opens a replay file. Each part of a large one is read, and checked, only when asked for."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile
from zlib import error as ZlibError

import polars as pl
from pydantic import TypeAdapter

from gems_des.errors import GemsError
from gems_des.files import user_path
from gems_des.replay.chunks import Chunk
from gems_des.replay.manifest import FORMAT, Manifest, checksum
from gems_des.replay.replay import Metrics, Replay
from gems_des.replay.stored_terrain import restored_terrain
from gems_des.replay.tables import TABLES
from gems_des.scenario.builder import build
from gems_des.scenario.bundled import bundled_scenarios
from gems_des.scenario.model import Scenario
from gems_des.terrain.grid import check_shape

LARGEST_MEMBER_BYTES = 256 * 2**20
MOST_ROWS = 2_000_000_000
_CHECKED_AT_ONCE_BYTES = 16 * 2**20
_FAULTS = (
    *(BadZipFile, ZlibError, EOFError, NotImplementedError, RuntimeError),
    *(KeyError, TypeError, ValueError, AttributeError, OverflowError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def open_replay(path: str | os.PathLike[str]) -> Replay:
    """Open a replay file. Raises GemsError if it is damaged, altered or of a newer format."""
    path = user_path(path)
    file = _File(path)
    chunks = {
        table: [
            Chunk(e.rows, e.start_s, e.end_s, partial(file.chunk, table, e.member, e.rows))
            for e in entries
        ]
        for table, entries in file.manifest.tables.items()
    }
    return Replay(file.manifest, file.scenario, chunks, file.metrics, path=path)


def _unpacked_bytes(member: ZipInfo) -> int:
    if member.file_size > LARGEST_MEMBER_BYTES:
        limit_mb = LARGEST_MEMBER_BYTES // 2**20
        raise ValueError(f"{member.filename} unpacks to more than the limit of {limit_mb} MB")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is neither stored nor deflated")
    return member.file_size


def _stamp(path: Path) -> tuple[int, int]:
    """Differs once another file has taken the name."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


class _File:
    def __init__(self, path: Path) -> None:
        self._name, self._path = str(path), path.absolute()
        self._stamp: tuple[int, int] | None = None
        is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.is_file()
        is_bundled = not path.exists() and str(path) in bundled_scenarios()
        if is_bundled or (is_yaml and not is_zipfile(path)):
            raise GemsError(
                f"{path} is a scenario, and a replay is needed here; "
                f"make one with: gems run {shlex.quote(str(path))}"
            )
        with self._reading():
            self._stamp = _stamp(self._path)
            if not self._path.is_file():
                raise ValueError("it is not a file")
            manifest = json.loads(self._member("manifest.json"))
            written_as = int(manifest["format"])
        if written_as > FORMAT:
            raise GemsError(
                f"{path} is a replay of format {written_as}, and this version reads up to format "
                f"{FORMAT}; upgrade gems_des to open it"
            )
        with self._reading():
            if manifest["checksum"] != checksum(manifest):
                raise ValueError("manifest.json has been altered")
            self.manifest = Manifest.model_validate(manifest)
            if sum(e.rows for table in self.manifest.tables.values() for e in table) > MOST_ROWS:
                raise ValueError(f"it unpacks to more than the limit of {MOST_ROWS:,} rows")
            with ZipFile(self._path) as archive:
                unpacked_bytes = sum(map(_unpacked_bytes, archive.infolist()))
            if unpacked_bytes <= _CHECKED_AT_ONCE_BYTES:
                for member in self.manifest.sha256:
                    self._checked(member)

    def scenario(self) -> Scenario:
        with self._reading():
            entry = self.manifest.terrain
            check_shape(entry.rows, entry.columns)
            cells = self._frame("terrain.parquet", ["elevation_m"], entry.rows * entry.columns)
            grid = restored_terrain(entry, cells)
            return build(json.loads(self._checked("scenario.json")), None, grid)

    def metrics(self) -> Metrics:
        with self._reading():
            adapter = TypeAdapter(dict[str, int | float | None])
            return adapter.validate_json(self._checked("metrics.json"))

    def chunk(self, table: str, member: str, rows: int, columns: Sequence[str]) -> pl.DataFrame:
        with self._reading():
            frame, schema = self._frame(member, columns, rows), TABLES[table].schema
            numbers: Any = {name: schema[name] for name in columns if schema[name] != pl.String}
            return frame.cast(numbers)

    def _frame(self, member: str, columns: Sequence[str], rows: int) -> pl.DataFrame:
        frame = pl.read_parquet(self._checked(member), columns=list(columns), n_rows=rows + 1)
        if len(frame) != rows:
            raise ValueError(f"{member} does not have the rows that the manifest lists")
        return frame

    def _checked(self, member: str) -> bytes:
        content = self._member(member)
        if sha256(content).hexdigest() != self.manifest.sha256[member]:
            raise ValueError(f"{member} has been altered")
        return content

    def _member(self, member: str) -> bytes:
        with ZipFile(self._path) as archive:
            size_bytes = _unpacked_bytes(archive.getinfo(member))
            with archive.open(member) as content:
                return content.read(size_bytes)  # No further, should the stated size be a lie.

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GemsError(f"cannot read {self._name}: {error.strerror or error}") from error
        except _FAULTS as error:
            if self._path.exists() and self._stamp != _stamp(self._path):
                raise GemsError(
                    f"{self._name} has been overwritten since it was opened; open it again"
                ) from error
            raise GemsError(
                f"{self._name} is damaged, or is not a replay ({str(error)[:300]}); "
                "get a fresh copy, or make one with `gems run`"
            ) from error
