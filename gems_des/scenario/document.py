"""YAML as it was typed: every scalar stays text, and every value remembers its line."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from gems_des.errors import GemsError, Problem

LARGEST_FILE_BYTES = 8 * 2**20
DEEPEST_NESTING = 32
MOST_ALIASED_VALUES = 1_000_000
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))


@dataclass
class Source:
    """The text that values came from, kept to quote it in messages."""

    name: str | None
    content: bytes
    encoding: str = "utf-8"

    @cached_property
    def lines(self) -> list[str]:
        return self.content.decode(self.encoding, errors="replace").lstrip("\ufeff").splitlines()

    def place(self, problem: Problem, line: int) -> Problem:
        text = self.lines[line - 1].strip()[:200] if line <= len(self.lines) else None
        return replace(problem, file=self.name, line=line, text=text) if self.name else problem


type Places = dict[str | int, tuple[Source, int]]


class Entries(dict[str, Any]):
    """A mapping that knows where each key stands."""

    def __init__(self) -> None:
        self.places: Places = {}

    def adopt(self, other: Entries, key: str) -> None:
        self[key], self.places[key] = other[key], other.places[key]


class Items(list[Any]):
    """A list that knows where each item stands."""

    def __init__(self) -> None:
        self.places: Places = {}


def locate(problem: Problem, data: Any) -> Problem:
    """Give a problem the file and line of the nearest value on its way through `data`."""
    if problem.file:
        return problem
    for key in problem.location:
        if key not in getattr(data, "places", ()):
            break
        source, line = data.places[key]
        problem, data = source.place(problem, line), data[key]
    return problem


def read_document(path: Path, problems: list[Problem]) -> Any:
    """Read a YAML or JSON file. Repeated keys are added to `problems`; worse faults raise."""
    try:
        if path.exists() and not path.is_file():
            raise GemsError(f"{path} is not a file")
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise GemsError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    return parse_document(Source(str(path), content), problems)


def parse_value(text: str) -> Any:
    """A value from the command line: `[2, 3]` is a list, `null` is nothing, and text is text."""
    if not text.lstrip().startswith(("[", "{", '"', "'")):
        return None if text.strip() in _NULLS else text.strip()
    problems: list[Problem] = []
    value = parse_document(Source(None, text.encode(errors="replace")), problems)
    if problems:
        raise GemsError(*problems)
    return value


def parse_document(source: Source, problems: list[Problem]) -> Any:
    if len(source.content) > LARGEST_FILE_BYTES:
        limit = f"is larger than the limit of {LARGEST_FILE_BYTES // 2**20} MB"
        raise GemsError(Problem(f"{limit}; put terrain in a file of its own", file=source.name))
    try:
        return _Composer(source, problems).document()
    except yaml.MarkedYAMLError as error:
        raise GemsError(_syntax_problem(source, error)) from None
    except (yaml.YAMLError, UnicodeError) as error:
        message = f"this is not UTF-8 text ({getattr(error, 'reason', error)}); save it as UTF-8"
        line = source.content.count(b"\n", 0, getattr(error, "position", 0)) + 1
        raise GemsError(source.place(Problem(message), line)) from None


def _syntax_problem(source: Source, error: yaml.MarkedYAMLError) -> Problem:
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(source.lines) or 1)
    text = "".join(source.lines[line - 1 : line])
    if "\t" in text[: len(text) - len(text.lstrip())]:
        return source.place(Problem("this line is indented with a tab; use spaces"), line)
    began = (
        f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    )
    advice = "check the indentation and brackets, and quote text that holds ': ' or '#'"
    return source.place(Problem(f"not valid YAML: {error.problem}{began}; {advice}"), line)


class _Composer:
    """Builds values from the parser's events, and so can stop at a limit before paying for it."""

    def __init__(self, source: Source, problems: list[Problem]) -> None:
        self._source, self._problems = source, problems
        self._events: Iterator[Any] = yaml.parse(source.content, Loader=yaml.CBaseLoader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._typed_values = self._aliased_values = 0

    def document(self) -> Any:
        self._source.encoding = next(self._events).encoding
        found = None
        while isinstance(start := next(self._events), yaml.DocumentStartEvent):
            value = self._value(next(self._events), ())
            if found is not None and value is not None:
                raise self._error("a second document starts here; keep one in each file", start)
            found = found if value is None else value
            next(self._events)
        return found

    def _value(self, event: Any, location: tuple[str | int, ...]) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self._error(f"tags such as {event.tag} are not read; write a plain value", event)
        before = self._typed_values + self._aliased_values
        self._typed_values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = None if event.value in _NULLS and not event.style else event.value
        elif len(location) >= DEEPEST_NESTING:
            raise self._error(f"nested deeper than the limit of {DEEPEST_NESTING} levels", event)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(location)
        else:
            value = self._sequence(location)
        if event.anchor:
            self._anchors[event.anchor] = value, self._typed_values + self._aliased_values - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(f"*{event.anchor} needs a finished &{event.anchor} above it", event)
        value, size = self._anchors[event.anchor]
        self._aliased_values += size
        if self._aliased_values > MOST_ALIASED_VALUES:
            raise self._error(f"aliases expand past the limit of {MOST_ALIASED_VALUES:,}", event)
        return value

    def _sequence(self, location: tuple[str | int, ...]) -> Items:
        items = Items()
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.places[len(items)] = self._source, event.start_mark.line + 1
            items.append(self._value(event, (*location, len(items))))
        return items

    def _mapping(self, location: tuple[str | int, ...]) -> Entries:
        entries, bases = Entries(), []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error("a key must be plain text", event)
            key, line = event.value, event.start_mark.line + 1
            value = self._value(next(self._events), (*location, key))
            if key == "<<" and not event.style:
                bases += value if isinstance(value, list) else [value]
                if not all(isinstance(base, Entries) for base in bases):
                    raise self._error("`<<` merges mappings, as in `<<: *anchor`", event)
            elif key in entries:
                first = entries.places[key][1]
                message = f"'{key}' is already defined on line {first}; rename or remove one"
                self._problems.append(self._source.place(Problem(message, (*location, key)), line))
            else:
                entries[key], entries.places[key] = value, (self._source, line)
        for base in bases:
            for key in [key for key in base if key not in entries]:
                entries.adopt(base, key)
        return entries

    def _error(self, message: str, event: Any) -> GemsError:
        return GemsError(self._source.place(Problem(message), event.start_mark.line + 1))
