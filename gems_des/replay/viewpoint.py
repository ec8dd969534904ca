"""The replay as one side, or one vessel's operator, knew it.

What is left is a whole `Replay`, so any page or plot can be given it and can send all of it on.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import polars as pl

from gems_des.errors import GemsError, suggest
from gems_des.replay.chunks import Chunk, held_chunk
from gems_des.replay.manifest import Header
from gems_des.replay.replay import Metrics, Replay
from gems_des.replay.state_sightings import anonymous, sightings
from gems_des.replay.tables import TABLES
from gems_des.scenario.builder import build
from gems_des.scenario.metric_names import flows_of
from gems_des.scenario.model import Scenario

type Keep = Callable[[pl.DataFrame], pl.DataFrame]


@dataclass(frozen=True)
class Viewpoint:
    kind: Literal["truth", "side", "vessel"] = "truth"
    name: str = ""

    @property
    def is_truth(self) -> bool:
        return self.kind == "truth"

    @property
    def key(self) -> str:
        return self.kind if self.is_truth else f"{self.kind}:{self.name}"

    @property
    def label(self) -> str:
        return "Truth" if self.is_truth else self.name


TRUTH = Viewpoint()


def viewpoints(replay: Replay) -> list[Viewpoint]:
    """The truth, each side, and each vessel that ever had EMDAR."""
    scenario = replay.scenario
    sides = sorted({unit.side for unit in scenario.units.values()})
    observers = set()
    if scenario.space:
        observers = {name for name, vessel in scenario.space.vessels.items() if vessel.emdar}
        for chunk in replay.chunks("changes", "name", "field"):
            observers.update(chunk.filter(field="emdar")["name"])
    return [
        TRUTH,
        *(Viewpoint("side", side) for side in sides),
        *(Viewpoint("vessel", vessel) for vessel in sorted(observers)),
    ]


def viewpoint_named(replay: Replay, name: str) -> Viewpoint:
    """A side or a vessel. Where both have one name, `vessel:NAME` picks the vessel."""
    partial = viewpoints(replay)[1:]
    for viewpoint in partial:
        if name in (viewpoint.name, viewpoint.key):
            return viewpoint
    hint = suggest(name, [viewpoint.name for viewpoint in partial])
    raise GemsError(f"this run has no side, or vessel with EMDAR, called '{name}'; {hint}")


def seen_from(replay: Replay, viewpoint: Viewpoint) -> Replay:
    """Leaves out all that the viewpoint could not know, the scenario's notes and seed included."""
    if viewpoint.is_truth:
        return replay
    if viewpoint.kind == "side":
        return SideReplay(replay, viewpoint.name)
    return _operators_replay(replay, viewpoint.name)


class SideReplay(Replay):
    """A side's own units, links and traffic.

    In `detections`, an emitter of another side is not in `scenario.units`: it is `Contact N` while
    confirmed, and `Faint contact` otherwise.
    """

    def __init__(self, whole: Replay, side: str) -> None:
        self.whole, self.side = whole, side
        """To work out more of what the side knew. `whole` itself must never reach a browser."""
        self._own = own = [name for name, unit in whole.scenario.units.items() if unit.side == side]
        data = whole.scenario.to_data(defaults=False)
        traffic = {n: flow for n, flow in data.get("traffic", {}).items() if flow["from"] in own}
        ground = {key: data[key] for key in ("physics", "terrain") if key in data}
        parts = ground | {"units": {name: data["units"][name] for name in own}, "traffic": traffic}

        def of(column: str) -> Keep:
            return lambda chunk: chunk.filter(pl.col(column).is_in(own))

        def carried_by(column: str) -> Keep:
            # Gaps in the numbers would count the other sides' messages.
            return lambda chunk: of(column)(chunk).with_columns(
                message=pl.lit(self._messages["message"]).search_sorted(pl.col("message"))
            )

        keeps = dict.fromkeys(("hops", "receptions", "handovers"), carried_by("sender")) | {
            "messages": carried_by("source"),
            "link_changes": of("sender"),
            "unit_states": of("unit"),
            "changes": _changes_to([*own, *traffic, "physics"]),
        }
        sources = _kept(whole, keeps) | {"detections": self._detections}
        header = _header(whole).model_copy(update={"physics": whole.header.physics})
        super().__init__(header, lambda: _scenario(whole, parts), _Tables(sources), self._measured)

    @cached_property
    def sightings(self) -> pl.DataFrame:
        """What its sensors made of other sides' emitters."""
        return anonymous(sightings(self.whole, self._own), self._own)

    @cached_property
    def _messages(self) -> pl.DataFrame:
        chunks = self.whole.chunks("messages", "message", "source", "flow")
        is_own = pl.col("source").is_in(self._own)
        return pl.concat(chunk.filter(is_own) for chunk in chunks).sort("message")

    def _detections(self) -> Iterator[pl.DataFrame]:
        for chunk in self.whole.chunks("detections"):
            yield chunk.filter(
                pl.col("sensor").is_in(self._own), pl.col("emitter").is_in(self._own)
            )
        spells = self.sightings.group_by("spell", maintain_order=True)
        yield spells.agg(pl.first("sensor", "emitter", "start_s", "tier"), pl.max("end_s"))

    def _measured(self) -> Metrics:
        sensors = [name for name, unit in self.scenario.units.items() if unit.type == "sensor"]
        subjects = {*flows_of(self.scenario), *self._messages["flow"].unique(), *sensors}
        subjects |= {f"{sensor}.{emitter}" for sensor in sensors for emitter in self._own}
        metrics = self.whole.metrics
        return {name: metrics[name] for name in metrics if name.rpartition(".")[0] in subjects}


def _operators_replay(whole: Replay, vessel: str) -> Replay:
    """The vessel's own track, and its blips with nothing that tells a true one from a false."""
    space = whole.scenario.to_data(defaults=False)["space"]
    known = {key: space[key] for key in ("cycle", "profiles") if key in space}
    parts = {"space": known | {"vessels": {vessel: space["vessels"][vessel]}}}
    shown = ("time_s", "cycle", "observer", "array", "range", "band", "level", "x", "y")
    hidden = {column: pl.lit(None) for column in TABLES["blips"].schema if column not in shown}

    def blips() -> Iterator[pl.DataFrame]:
        # The order in which a cycle's blips were made would give their origin away.
        rows = (chunk.filter(observer=vessel) for chunk in whole.chunks("blips", *shown))
        yield from pl.concat(rows).sort(shown).with_columns(**hidden).iter_slices(2**17)

    keeps: dict[str, Keep] = {
        "tracks": lambda chunk: chunk.filter(vessel=vessel),
        "changes": lambda chunk: _changes_to([vessel, "space"])(chunk).filter(
            (pl.col("name") == vessel) | (pl.col("field") == "cycle")
        ),
    }
    tables = _Tables(_kept(whole, keeps) | {"blips": blips})
    return Replay(_header(whole), lambda: _scenario(whole, parts), tables, dict)


def _header(whole: Replay) -> Header:
    told = ("version", "name", "end_s", "cut_short")
    return Header(**{field: getattr(whole.header, field) for field in told}, seed=0, physics={})


def _scenario(whole: Replay, parts: dict[str, Any]) -> Scenario:
    scenario = whole.scenario
    grid = scenario.grid if "units" in parts else None
    return build({"name": scenario.name, "duration": scenario.duration_s} | parts, None, grid)


def _changes_to(names: list[str]) -> Keep:
    return lambda chunk: chunk.filter(pl.col("name").is_in(names)).with_columns(cause=pl.lit(None))


def _kept(
    whole: Replay, keeps: Mapping[str, Keep]
) -> dict[str, Callable[[], Iterator[pl.DataFrame]]]:
    def source(table: str) -> Callable[[], Iterator[pl.DataFrame]]:
        return lambda: map(keeps[table], whole.chunks(table))

    return {table: source(table) for table in keeps}


class _Tables(Mapping[str, Sequence[Chunk]]):
    """Each table is worked out when it is first read. One with no source is empty."""

    def __init__(self, sources: Mapping[str, Callable[[], Iterator[pl.DataFrame]]]) -> None:
        self._sources, self._chunks = sources, cache(self._read)

    def _read(self, table: str) -> list[Chunk]:
        schema = TABLES[table].schema
        compact = {name: pl.Categorical() if t == pl.String else t for name, t in schema.items()}
        return [
            held_chunk(table, frame.select(*schema).cast(schema).cast(pl.Schema(compact)))
            for frame in self._sources[table]()
            if len(frame)
        ]

    def __getitem__(self, table: str) -> Sequence[Chunk]:
        return self._chunks(table)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)
