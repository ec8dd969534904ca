"""Writes a replay file, a chunk at a time."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import polars as pl

from gems_des.errors import GemsError
from gems_des.files import user_path, whole_file
from gems_des.replay.chunks import Chunk, held_chunk
from gems_des.replay.manifest import ChunkEntry, Header, Manifest, checksum
from gems_des.replay.stored_terrain import terrain_cells, terrain_entry, without_folders
from gems_des.scenario.model import Scenario

_OTHER_SUFFIXES = (".yaml", ".yml", ".json", ".csv", ".parquet", ".html", ".png", ".tif")


@contextmanager
def replay_writer(path: str | os.PathLike[str], *, force: bool) -> Iterator[Writer]:
    """The file appears at `path` only if the block ends well."""
    if (suffix := Path(path).suffix.lower()) in _OTHER_SUFFIXES:
        raise GemsError(
            f"{path}: a replay is not a {suffix} file; give it a name that ends in .gems. "
            "`gems table` writes a replay's tables, and `gems export` its page"
        )
    with whole_file(path, force=force) as scratch, ZipFile(scratch, "w") as archive:
        yield Writer(archive, user_path(path).absolute())


class Writer:
    def __init__(self, archive: ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path
        self._tables: dict[str, list[ChunkEntry]] = {}
        self._digests: dict[str, str] = {}

    def add(self, table: str, frame: pl.DataFrame) -> Chunk:
        """Write a chunk, which can be read back."""
        entries = self._tables.setdefault(table, [])
        member = f"tables/{table}/{len(entries):06}.parquet"
        self._write(member, _parquet(frame, is_random=table == "blips"))
        chunk = held_chunk(table, frame)
        entries.append(
            ChunkEntry(member=member, rows=chunk.rows, start_s=chunk.start_s, end_s=chunk.end_s)
        )
        read = self._read
        return replace(chunk, load=lambda names: pl.read_parquet(read(member), columns=list(names)))

    def finish(self, header: Header, scenario: Scenario, metrics: Mapping[str, object]) -> None:
        self._write("scenario.json", json.dumps(without_folders(scenario.to_data())).encode())
        self._write("metrics.json", json.dumps(metrics).encode())
        self._write("terrain.parquet", _parquet(terrain_cells(scenario.grid)))
        manifest = Manifest(
            **{name: getattr(header, name) for name in Header.model_fields},
            terrain=terrain_entry(scenario.grid),
            tables=self._tables,
            sha256=self._digests,
        ).model_dump(mode="json")
        manifest["checksum"] = checksum(manifest)
        self._write("manifest.json", json.dumps(manifest, indent=1).encode())

    def _read(self, member: str) -> bytes:
        if self._archive.fp:
            return self._archive.read(member)
        with suppress(OSError, KeyError, BadZipFile), ZipFile(self._path) as archive:
            if sha256(content := archive.read(member)).hexdigest() == self._digests[member]:
                return content
        raise GemsError(f"the rows of this snapshot were in {self._path}, and are there no longer")

    def _write(self, member: str, content: bytes) -> None:
        self._digests[member] = sha256(content).hexdigest()
        info = ZipInfo(member)
        info.external_attr = 0o644 << 16
        self._archive.writestr(info, content)


def _parquet(frame: pl.DataFrame, *, is_random: bool = False) -> bytes:
    """Random numbers hardly compress, so they get the quicker codec."""
    buffer = BytesIO()
    if is_random:
        frame.write_parquet(buffer, compression="snappy", statistics=False)
    else:
        frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()
