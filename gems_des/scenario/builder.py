"""Makes a scenario out of plain data, and finds all of its problems in one pass.

Each thing is validated alone. A faulty one is left out, so that the rest can still be checked.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from gems_des.errors import GemsError, Location, Problem, suggest
from gems_des.physics.radio import UNIT_TYPES
from gems_des.scenario.changes import as_understood, changed
from gems_des.scenario.events import Actions, Bounds, Entry, Trigger
from gems_des.scenario.fields import TOP_LEVEL_KEYS, Context, Settings, as_name
from gems_des.scenario.ground import TerrainSettings
from gems_des.scenario.limits import MOST_ENTRIES, MOST_PROBLEMS, MOST_SCRIPTED_CHANGES, too_many
from gems_des.scenario.metric_names import metric_names
from gems_des.scenario.mission import Mission
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import SECTIONS, split_name, value_at
from gems_des.scenario.quantities import NUMBER, TIME, Quantity, describe
from gems_des.scenario.relations import mission_problems, relation_problems, side_problems
from gems_des.scenario.schedule import Schedule
from gems_des.scenario.traffic import Send
from gems_des.scenario.validation import validated
from gems_des.terrain.grid import Terrain

_PARTS = ("terrain", "units", "traffic", "timeline", "triggers", "expect", "mission")
_SHARE = replace(NUMBER, scales={"%": Fraction(1, 100)})


def build(data: Mapping[str, Any], folder: Path | None, grid: Terrain | None = None) -> Scenario:
    """Validate `data`. Files are looked for in `folder`; a given `grid` is used as it is."""
    return _Builder(data, folder).scenario(grid)


class _Builder:
    def __init__(self, data: Mapping[str, Any], folder: Path | None) -> None:
        self._typed = data
        self._data = {key: value for key, value in data.items() if value is not None}
        self._problems: list[Problem] = []
        self._context = Context(folder=folder)
        self._faulty: dict[str, None] = {}
        self._schedule = Schedule()

    def scenario(self, grid: Terrain | None) -> Scenario:
        sections = {section: self._collection(section, Mapping) for section in SECTIONS}
        self._name_things(sections)
        terrain = self._terrain(grid)
        frame = self._frame()
        things = {section: self._things(section, raw) for section, raw in sections.items()}
        in_space = {str(s[1]): found for s, found in things.items() if s[0] == "space"}
        scenario = frame.bound(
            self._context,
            terrain=terrain,
            units=things["units",],
            traffic=things["traffic",],
            space=frame.space and frame.space.model_copy(update=in_space),
        )
        for name in self._context.kinds:
            self._report(*relation_problems(scenario, name))
        scenario = scenario.bound(self._context, **self._events(scenario))
        scenario = scenario.bound(self._context, expect=self._expectations(scenario))
        mission = self._mission(scenario)
        if not self._problems and not scenario.units and scenario.space is None:
            self._report(Problem("a scenario needs `units`, `space` or both"))
        if self._problems:
            raise GemsError(*self._problems)
        return scenario.bound(self._context, self._typed, mission=mission)

    def _report(self, *problems: Problem) -> None:
        self._problems += problems
        if len(self._problems) > MOST_PROBLEMS:
            raise GemsError(*self._problems[:MOST_PROBLEMS], "and more; mend these first")

    @contextmanager
    def _reporting(self, *at: str | int) -> Iterator[None]:
        """Report what the block raises, under `at`, and carry on."""
        try:
            yield
        except GemsError as error:
            self._report(*(replace(p, location=(*at, *p.location)) for p in error.problems))
        except ValueError as error:
            self._report(Problem(str(error), at))

    def _valid[M: Settings](self, model: type[M], raw: object, at: Location) -> M | None:
        try:
            return validated(model, raw, self._context, at)
        except GemsError as error:
            self._report(*error.problems)
            return None

    def _collection(self, at: Location, kind: Any) -> Any:
        """The mapping or list at `at`; an empty one if it is absent or something else."""
        raw = value_at(self._data, at)
        if isinstance(raw, kind):
            if len(raw) > MOST_ENTRIES[at]:
                raise GemsError(Problem(too_many(at), at))
            return raw
        if raw is not None:
            wanted = "`name: {...}` entries" if kind is Mapping else "a list, each item after `-`"
            self._report(Problem(f"expected {wanted}, not {describe(raw)}", at))
        return {}

    def _name_things(self, sections: Mapping[Location, Mapping[Any, Any]]) -> None:
        kinds: dict[str, str] = {}
        groups: dict[str, list[str]] = {}

        def claim(name: object, kind: str, at: Location) -> None:
            with self._reporting(*at):
                name = as_name(name)
                if name in TOP_LEVEL_KEYS or name in kinds:
                    owner = kinds.get(name, "top-level key")
                    raise ValueError(f"'{name}' is already the name of a {owner}; choose another")
                kinds[name] = kind

        for section, things in sections.items():
            for name, raw in things.items():
                kind = SECTIONS[section].__name__.lower()
                if kind == "unit":
                    typed = str(value_at(raw, ("type",))).strip().lower()
                    kind = typed if typed in UNIT_TYPES else kind
                    if isinstance(group := value_at(raw, ("group",)), str | int):
                        groups.setdefault(str(group), []).append(str(name))
                claim(name, kind, (*section, name))
        for group, members in groups.items():
            claim(group, "group", ("units", members[0], "group"))
            members.sort()
        self._context = replace(self._context, kinds=kinds, groups=groups)

    def _terrain(self, grid: Terrain | None) -> TerrainSettings | None:
        terrain = self._valid(TerrainSettings, self._data.get("terrain", {}), ("terrain",))
        if terrain:
            with self._reporting("terrain", *(("file",) if terrain.file else ())):
                grid = grid or terrain.build(self._context.folder)
                self._context = replace(self._context, grid=grid)
        return terrain

    def _frame(self) -> Scenario:
        """The settings that stand alone, or a stand-in for them if they are faulty."""
        data = {key: value for key, value in self._data.items() if key not in _PARTS}
        if isinstance(space := data.get("space"), Mapping):
            data["space"] = {k: v for k, v in space.items() if ("space", k) not in SECTIONS}
        stand_in: dict[str, Any] = {"duration": 1, "space": {} if "space" in data else None}
        return self._valid(Scenario, data, ()) or Scenario.model_validate(stand_in)

    def _things(self, section: Location, raws: Mapping[Any, Any]) -> dict[str, Settings]:
        things = {}
        for name, raw in raws.items():
            if thing := self._valid(SECTIONS[section], raw, (*section, name)):
                things[str(name)] = thing
            else:
                self._faulty[str(name)] = None
                if section == ("units",) and (group := value_at(raw, ("group",))):
                    self._faulty[str(group)] = None
        return things

    def _events(self, scenario: Scenario) -> dict[str, Any]:
        """The timeline and triggers, with their changes tried out in the order of time."""
        timeline = self._listed("timeline", Entry)
        triggers = self._listed("triggers", Trigger)
        self._count_changes(*timeline.values(), *triggers.values())
        for index, entry in sorted(timeline.items(), key=lambda item: item[1].at_s):
            scenario, timeline[index] = self._try_out(scenario, entry, ("timeline", index))
        scheduled = scenario
        for index, trigger in triggers.items():
            at = "triggers", index
            scenario, triggers[index] = self._try_out(scenario, trigger, at)
            self._report(*side_problems(scenario, trigger.when.link or (), (*at, "when", "link")))
        self._report(*self._schedule.problems(scheduled))
        return {"timeline": tuple(timeline.values()), "triggers": tuple(triggers.values())}

    def _listed[M: Settings](self, key: str, model: type[M]) -> dict[int, M]:
        raws = enumerate(self._collection((key,), list | tuple))
        return {i: item for i, raw in raws if (item := self._valid(model, raw, (key, i)))}

    def _count_changes(self, *script: Actions) -> None:
        groups = self._context.groups
        named = (split_name(path.strip(), groups) for actions in script for path in actions.set)
        count = sum(len(groups[group[0]]) if group else 1 for group in named)
        if count > MOST_SCRIPTED_CHANGES:
            message = (
                f"the timeline and triggers make {count:,} changes, counting each member of a "
                f"group, which is past the limit of {MOST_SCRIPTED_CHANGES:,}"
            )
            raise GemsError(Problem(message, ("timeline",)))

    def _try_out[A: Actions](
        self, scenario: Scenario, actions: A, at: Location
    ) -> tuple[Scenario, A]:
        """The scenario after the actions, and the actions with their values as understood."""
        for send in actions.send:
            if isinstance(send, Send):
                self._report(*side_problems(scenario, send.chain, (*at, "send")))
        values = {p: v for p, v in actions.set.items() if not split_name(p, self._faulty)}
        if values:
            with self._reporting(*at, "set"):
                after, changes = changed(scenario, values)
                if isinstance(actions, Entry):
                    self._schedule.change(scenario, changes, actions.at_s, (*at, "set"))
                else:
                    self._schedule.allow_for(after, changes, (*at, "set"))
                return after, actions.model_copy(update={"set": as_understood(after, values)})
        return scenario, actions

    def _expectations(self, scenario: Scenario) -> dict[str, Bounds]:
        expect, known = {}, set[str]()
        for name, raw in self._collection(("expect",), Mapping).items():
            with self._reporting("expect", name):
                if name not in known and not self._mentions_faulty(name):
                    known.update(metric_names(scenario, name))
                    if name not in known:
                        raise ValueError(f"no such metric; {_suggest_metric(name, known)}")
                expect[name] = self._bounds(raw, TIME if name.endswith("_s") else _SHARE)
        return expect

    def _mission(self, scenario: Scenario) -> Mission | None:
        raw = self._data.get("mission")
        mission = None if raw is None else self._valid(Mission, raw, ("mission",))
        if mission and not self._problems:
            found = mission_problems(scenario, mission)
            self._report(*(replace(p, location=("mission", *p.location)) for p in found))
        return mission

    def _mentions_faulty(self, metric: str) -> bool:
        return any(f".{name}." in f".{metric}" for name in self._faulty)

    def _bounds(self, raw: Any, quantity: Quantity) -> Bounds:
        """A metric's name gives its unit, so the bounds can only be read here."""
        given = raw if isinstance(raw, Mapping) else {"min": raw, "max": raw}
        numbers = {k: quantity.parse(v) if k in ("min", "max") else v for k, v in given.items()}
        return validated(Bounds, numbers, self._context, ())


def _suggest_metric(name: str, known: set[str]) -> str:
    """Mend one half at a time: what is measured, or else the metric."""
    subject = name.rpartition(".")[0]
    halves = [option.rpartition(".") for option in sorted(known)]
    if own := [metric for owner, _, metric in halves if owner == subject]:
        return suggest(name.rpartition(".")[2], own)
    owners = dict.fromkeys(owner for owner, _, _ in halves)
    return f"write NAME.METRIC, and for the name, {suggest(subject or name, owners)}"
