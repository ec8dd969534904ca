"""Numbers as people type them: `2 min`, `1:30`, `2.4 GHz`, `500 m`, `1e3`, `045`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from numbers import Real
from typing import Any, Self, override

from pydantic_core import core_schema

from gems_des.errors import GemsError

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"
_TERM = re.compile(rf"({_NUMBER})\s*([^\d\s.,+:-]*)\s*")
_CLOCK = re.compile(r"(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:\.\d+)?)")
_HEMISPHERE = re.compile(r"(.{0,50}[^a-z])([nsew]|north|south|east|west)", re.IGNORECASE)
_LONGEST_TEXT = 64
COMMA = "; a decimal comma splits a number in two"

type Typed = float | str
"""A number, or text such as `2 s` or `2.4 GHz`."""


@dataclass(frozen=True, eq=False)
class Quantity:
    """A kind of number: its units and its range. Annotates a float or an int in a model."""

    unit: str = ""
    """What a bare number counts."""
    scales: Mapping[str, Fraction | int] = field(default_factory=dict)
    low: float = -1e12
    high: float = 1e12
    rule: str = ""
    """The range in words, where the plain statement of it would not show the way out."""
    whole: bool = False

    def within(self, low: float, high: float = 1e12, rule: str = "") -> Self:
        return replace(self, low=low, high=high, rule=rule)

    @property
    def limits(self) -> str:
        if self.rule:
            return self.rule
        return f"it must be from {self.low:,.10g} to {self.high:,.10g} {self.unit}".rstrip()

    def parse(self, value: object) -> float:
        """The value in `unit`. Raises ValueError with the cause."""
        if isinstance(value, str):
            number = self._from_text(value.strip().replace("\N{MINUS SIGN}", "-"))
        elif isinstance(value, float | int | Real) and not isinstance(value, bool):
            number = value
        else:
            raise ValueError(f"expected a number{self._units_hint}, not {describe(value)}")
        if not self.low <= number <= self.high:
            if number != number or abs(number) == math.inf:
                raise ValueError(f"{value} is not a finite number")
            raise ValueError(f"{str(value)[:_LONGEST_TEXT]} is out of range: {self.limits}")
        if self.whole and number != int(number):
            raise ValueError(f"{value} is not a whole number")
        return int(number) if self.whole else float(number)

    def argument(self, name: str, value: object) -> float:
        """As `parse`, for an argument of a function or a command. Raises GemsError with `name`."""
        try:
            return self.parse(value)
        except ValueError as error:
            raise GemsError(f"{name}: {error}") from None

    def _from_text(self, text: str) -> Any:
        if len(text) > _LONGEST_TEXT:
            raise ValueError(f"expected a number, not {len(text)} characters of text")
        try:
            return int(text) if self.whole else float(text)
        except ValueError:
            pass
        if text.lower().lstrip("+-") in (".nan", ".inf"):
            return math.nan
        if re.search(r"\d,\d", text):
            raise ValueError(f"'{text}' has a comma; write a decimal point, and no thousands mark")
        is_time = self.unit == "s"
        if is_time and (clock := _CLOCK.fullmatch(text)):
            hours, minutes, seconds = clock.groups("0")
            return 3600 * int(hours) + 60 * int(minutes) + Fraction(seconds)
        terms = _TERM.findall(text)
        adds_up = is_time and "-" not in text and all(unit for _, unit in terms)
        if not terms or _TERM.sub("", text) or (len(terms) > 1 and not adds_up):
            raise ValueError(f"'{text}' is not a number{self._units_hint}")
        # Fractions keep 300 m the very same float as 0.3 km.
        return sum(Fraction(number) * self._scale(unit) for number, unit in terms)

    def _scale(self, unit: str) -> Fraction | int:
        if not unit:
            return 1
        for name, scale in self.scales.items():
            if unit.lower() in name.lower().split():
                return scale
        raise ValueError(f"'{unit}' is not a unit here; give a number{self._units_hint}")

    @property
    def _units_hint(self) -> str:
        units = ", ".join(name.split()[0] for name in self.scales)
        return f" (in {self.unit}, or with one of: {units})" if len(self.scales) > 1 else ""

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        return {
            "type": ["integer" if self.whole else "number", "string"],
            "minimum": self.low,
            "maximum": self.high,
            "pattern": r"^\s*[+\u2212-]?\.?\d",
            "x-unit": self.unit,
        }


@dataclass(frozen=True, eq=False)
class EarthAngle(Quantity):
    """A latitude or a longitude, whose hemisphere may stand in place of a sign: `71.3 W`."""

    hemispheres: tuple[str, str] = ("north", "south")
    """The positive one first."""

    @override
    def _from_text(self, text: str) -> Any:
        if not (found := _HEMISPHERE.fullmatch(text)):
            return super()._from_text(text)
        degrees, word = found[1].strip(), found[2].lower()
        positive, negative = self.hemispheres
        if word not in (positive, positive[0], negative, negative[0]):
            raise ValueError(f"'{text}' must be {positive} or {negative}; are lat and lon swapped?")
        if degrees.startswith("-"):
            raise ValueError(f"'{text}' has both a sign and a hemisphere; keep one")
        return super()._from_text(degrees) * (1 if word[0] == positive[0] else -1)


def describe(value: object) -> str:
    """A value as a message should show it."""
    match value:
        case None:
            return "an empty value"
        case Mapping():
            return "a mapping"
        case list() | tuple():
            return f"a list of {len(value)}"
    return f"'{str(value)[:_LONGEST_TEXT]}'"


def _lengths(unit_m: int) -> dict[str, Fraction]:
    metres = {"km": "1000", "m metres meters": "1", "ft feet": "0.3048", "mi miles": "1609.344"}
    return {name: Fraction(length) / unit_m for name, length in metres.items()}


LONGEST_RUN_S = 1e6
"""Past this, a float can no longer tell 1 ns from rounding."""

NUMBER = Quantity()
COUNT = Quantity(whole=True, low=0, high=10**9)
TIME = Quantity(
    "s",
    {
        "ms": Fraction(1, 1000),
        "s sec secs second seconds": 1,
        "min m mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
    },
    low=0,
    high=LONGEST_RUN_S,
)
INTERVAL = TIME.within(1e-6, LONGEST_RUN_S, "it must be above zero, from 0.001 ms to 1,000,000 s")
FREQUENCY = Quantity(
    "MHz", {"Hz": Fraction(1, 10**6), "kHz": Fraction(1, 1000), "MHz": 1, "GHz": 1000}, 30, 3000
)
KILOMETRES = Quantity("km", _lengths(1000))
METRES = Quantity("m", _lengths(1))
SPEED = Quantity(
    "km/h",
    {
        "km/h kph kmh": 1,
        "m/s": Fraction("3.6"),
        "mph": Fraction("1.609344"),
        "kn kt knots": Fraction("1.852"),
    },
    low=0,
    high=10_000,
)
DEGREES = Quantity("deg", {"deg degrees \N{DEGREE SIGN}": 1}, -360, 360)
LATITUDE = EarthAngle("deg", DEGREES.scales, -90, 90)
LONGITUDE = EarthAngle("deg", DEGREES.scales, -180, 180, hemispheres=("east", "west"))
