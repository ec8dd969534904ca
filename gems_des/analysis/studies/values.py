"""The values of one path as typed: `4,6,8`, `100..1000..100` or `[2, 3],[4, 5]`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from gems_des.errors import GemsError
from gems_des.scenario.document import parse_value
from gems_des.scenario.quantities import FREQUENCY, TIME

MOST_VARIANTS = 10_000

_TOKEN = re.compile(r"""(?<![^\s,\[{:])(?:"(?:[^"\\]|\\.)*"|'[^']*')|.""", re.DOTALL)
_TERM = re.compile(r"([+-]?(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})(?:[eE][+-]?\d\d?)?)\s*(\D*)")
_RANGE = re.compile(r"[+-]?\.?\d.*\.\.", re.DOTALL)
_FORM = "write FIRST..LAST or FIRST..LAST..STEP, as in 100..1000..50"


def parse_values(text: str) -> list[object]:
    values: list[object] = []
    for item in _items(text):
        if not item:
            raise GemsError(f"'{text}' has an empty value; write null for none")
        values += _range(item) if _RANGE.match(item) else [parse_value(item)]
        if len(values) > MOST_VARIANTS:
            raise GemsError(f"this is past the limit of {MOST_VARIANTS:,} values")
    return values


def described(values: Mapping[str, object]) -> str:
    return ", ".join(f"{path}={value_text(value)}" for path, value in values.items())


def value_text(value: object) -> str:
    """A value as `--set` would take it."""
    match value:
        case str():
            return value
        case float():
            return f"{value:.15g}"
        case list() | tuple():
            return f"[{', '.join(map(value_text, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _items(text: str) -> Iterator[str]:
    """Split at the commas that stand outside brackets and quotes."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "," and depth == 0:
            yield text[start : token.start()].strip()
            start = token.end()
    yield text[start:].strip()


def _range(text: str) -> list[str]:
    """Both ends count. Decimals keep the fourth of 0..1..0.1 at 0.3 exactly."""
    terms = [term.strip() for term in text.split("..")]
    if len(terms) > 3 or "..." in text:
        raise GemsError(f"'{text}' is not a range; {_FORM}")
    (first, last, *steps), unit = _in_one_unit(terms, text)
    step = abs(steps[0]) if steps else Decimal(1)
    if not step or 0 < abs(last - first) < step:
        raise GemsError(f"'{text}' never gets past its first value; {_FORM}")
    if abs(last - first) / step >= MOST_VARIANTS:
        raise GemsError(f"'{text}' is past the limit of {MOST_VARIANTS:,} values; widen its step")
    count, step = int(abs(last - first) / step) + 1, step.copy_sign(last - first)
    return [f"{first + index * step:f} {unit}".strip() for index in range(count)]


def _in_one_unit(terms: list[str], text: str) -> tuple[list[Decimal], str]:
    matches = [match for term in terms if (match := _TERM.fullmatch(term))]
    units = {match[2].lower() for match in matches}
    if len(matches) == len(terms) and len(units) == 1:
        return [Decimal(match[1]) for match in matches], matches[0][2]
    if "m" not in units:  # Metres or minutes: only the field knows.
        for quantity in TIME, FREQUENCY.within(0):
            with suppress(ValueError):
                return [Decimal(str(quantity.parse(term))) for term in terms], quantity.unit
    raise GemsError(f"'{text}' is not a range of numbers in one unit; {_FORM}")
