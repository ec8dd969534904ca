"""Writes a replay file, a chunk at a time."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import polars as pl

from gems_des.files import whole_file
from gems_des.replay.chunks import Chunk, held_chunk
from gems_des.replay.manifest import ChunkEntry, Header, Manifest, TerrainEntry, checksum
from gems_des.scenario.model import Scenario


@contextmanager
def replay_writer(path: str | os.PathLike[str], *, force: bool) -> Iterator[Writer]:
    """The file appears at `path` only if the block ends well."""
    with whole_file(path, force=force) as scratch, ZipFile(scratch, "w") as archive:
        yield Writer(archive)


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._tables: dict[str, list[ChunkEntry]] = {}
        self._digests: dict[str, str] = {}

    def add(self, table: str, frame: pl.DataFrame) -> Chunk:
        """Write a chunk. It can be read back until the file is closed."""
        entries = self._tables.setdefault(table, [])
        member = f"tables/{table}/{len(entries):06}.parquet"
        self._write(member, _parquet(frame, is_random=table == "blips"))
        chunk = held_chunk(table, frame)
        entries.append(
            ChunkEntry(member=member, rows=chunk.rows, start_s=chunk.start_s, end_s=chunk.end_s)
        )
        read = self._archive.read
        return replace(chunk, load=lambda names: pl.read_parquet(read(member), columns=list(names)))

    def finish(self, header: Header, scenario: Scenario, metrics: Mapping[str, object]) -> None:
        data, grid = scenario.to_data(), scenario.grid
        if file := scenario.terrain.file:
            # The grid travels with the replay; the author's folders need not.
            data["terrain"]["file"] = file.replace("\\", "/").rpartition("/")[2]
        self._write("scenario.json", json.dumps(data).encode())
        self._write("metrics.json", json.dumps(metrics).encode())
        elevations = pl.DataFrame({"elevation_m": grid.elevation_m[::-1].ravel()})
        self._write("terrain.parquet", _parquet(elevations))
        rows, columns = grid.elevation_m.shape
        manifest = Manifest(
            **{name: getattr(header, name) for name in Header.model_fields},
            terrain=TerrainEntry.model_validate({"rows": rows, "columns": columns} | vars(grid)),
            tables=self._tables,
            sha256=self._digests,
        ).model_dump(mode="json")
        manifest["checksum"] = checksum(manifest)
        self._write("manifest.json", json.dumps(manifest, indent=1).encode())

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
