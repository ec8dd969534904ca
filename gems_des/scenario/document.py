"""YAML as it was typed: every scalar stays text, and every value remembers its line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from gems_des.errors import GemsError, Location, Problem
from gems_des.scenario.limits import (
    DEEPEST_NESTING,
    LARGEST_FILE_BYTES,
    MOST_ALIASED_VALUES,
    MOST_ENTRIES,
    MOST_PROBLEMS,
    TOO_DEEP,
    too_many,
)
from gems_des.scenario.local_files import read_limited

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_STRAYS = {
    "^```": "this is a Markdown fence, not YAML; remove both",
    r"^\s*/[/*]": "a comment starts with #, not with a slash",
    "\N{NO-BREAK SPACE}": "this line has a no-break space, as pasted text may; retype its spaces",
}
"""What text from elsewhere brings with it, and the parser trips over."""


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
        self[key] = other[key]
        if key in other.places:
            self.places[key] = other.places[key]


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


def copy_document(data: Any, location: Location = ()) -> Any:
    """Data from Python as if it had been read from a file, so its owner may go on changing it."""
    if not isinstance(data, Mapping | list | tuple):
        return data
    if len(location) >= DEEPEST_NESTING:
        raise GemsError(Problem(TOO_DEEP, location[:1]))
    if not isinstance(data, Mapping):
        return [copy_document(item, (*location, index)) for index, item in enumerate(data)]
    entries = Entries()
    entries.update((str(key), copy_document(v, (*location, key))) for key, v in data.items())
    return entries


def read_document(path: Path, problems: list[Problem]) -> Any:
    """Read a YAML or JSON file. Repeated keys are added to `problems`; worse faults raise."""
    return parse_document(Source(str(path), read_limited(path)), problems)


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
    for number in (line, line - 1):  # The parser may stumble only on the next line.
        typed = "".join(source.lines[max(0, number - 1) : number])
        for pattern, cause in _STRAYS.items():
            if re.search(pattern, typed):
                return source.place(Problem(cause), number)
    if "\t" in text[: len(text) - len(text.lstrip())]:
        return source.place(Problem("this line is indented with a tab; use spaces"), line)
    if "nesting depth" in str(error.problem):  # The parser reads ahead, and can get there first.
        return source.place(Problem(TOO_DEEP), line)
    began = (
        f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    )
    advice = "check the indentation and brackets, and quote text that holds ': ' or '#'"
    return source.place(Problem(f"not valid YAML: {error.problem}{began}; {advice}"), line)


class _Composer:
    """Builds values from the parser's events, and so can stop at a limit before paying for it."""

    def __init__(self, source: Source, problems: list[Problem]) -> None:
        self._source, self._problems = source, problems
        parser: Any = yaml.CBaseLoader(source.content)
        self._next = parser.get_event
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._typed_values = self._aliased_values = 0

    def document(self) -> Any:
        self._source.encoding = self._next().encoding
        found = None
        while isinstance(start := self._next(), yaml.DocumentStartEvent):
            value = self._value(self._next(), (), None)
            if found is not None and value is not None:
                raise self._error("a second document starts here; keep one in each file", start)
            found = found if value is None else value
            self._next()
        return found

    def _value(self, event: Any, parent: Location, key: str | int | None) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag and event.tag not in ("!", "tag:yaml.org,2002:str"):
            raise self._error(f"tags such as {event.tag} are not read; write a plain value", event)
        before = self._typed_values + self._aliased_values
        self._typed_values += 1
        value: Any
        if kind is yaml.ScalarEvent:
            value = None if event.value in _NULLS and not event.style else event.value
        elif len(location := parent if key is None else (*parent, key)) >= DEEPEST_NESTING:
            raise self._error(TOO_DEEP, event)
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(location, in_braces=event.flow_style)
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

    def _sequence(self, location: Location) -> Items:
        items, most = Items(), MOST_ENTRIES.get(location)
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            if (index := len(items)) == most:
                raise self._error(too_many(location), event, location)
            items.places[index] = self._source, event.start_mark.line + 1
            items.append(self._value(event, location, index))
        return items

    def _mapping(self, location: Location, *, in_braces: bool) -> Entries:
        entries, most, last_key = Entries(), MOST_ENTRIES.get(location), ""
        bases: list[Any] = []
        while type(event := self._next()) is not yaml.MappingEndEvent:
            line = event.start_mark.line + 1
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error("a key must be plain text", event)
            if len(entries) == most:
                raise self._error(too_many(location), event, location)
            key = event.value
            value = self._value(self._next(), location, key)
            if value is None and in_braces and _is_split_number(entries.get(last_key), key):
                entries[last_key] += f",{key}"  # Whole again, for its field to complain of.
            elif key == "<<" and not event.style:
                merged = value if isinstance(value, list) else [value]
                if not all(isinstance(base, Entries) for base in merged):
                    raise self._error("`<<` merges mappings, as in `<<: *anchor`", event)
                bases += merged
            elif key in entries:
                first = entries.places[key][1]
                message = f"'{key}' is already defined on line {first}; rename or remove one"
                self._problems += self._error(message, event, (*location, key)).problems
                if len(self._problems) > MOST_PROBLEMS:
                    raise GemsError(*self._problems[:MOST_PROBLEMS], "and more; mend these first")
            else:
                entries[key], last_key = value, key
                entries.places[key] = self._source, line
        for base in bases:
            for key in [key for key in base if key not in entries]:
                entries.adopt(base, key)
        return entries

    def _error(self, message: str, event: Any, location: Location = ()) -> GemsError:
        return GemsError(self._source.place(Problem(message, location), event.start_mark.line + 1))


def _is_split_number(value: object, next_key: str) -> bool:
    """YAML reads `{power: 2,5}` as a power of 2 and an empty key 5."""
    return isinstance(value, str) and value[-1:].isdigit() and next_key[:1].isdigit()
