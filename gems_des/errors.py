"""The one error that users meet, and the problems that it lists."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

type Location = tuple[str | int, ...]
"""The keys and list indices that lead to a value in a scenario."""


@dataclass(frozen=True)
class Problem:
    """One thing wrong with some input, and where it is as far as that is known."""

    message: str
    location: Location = ()
    file: str | None = None
    line: int | None = None
    text: str | None = None
    """The offending line as it was typed."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        field = ".".join(map(str, self.location))
        headline = ": ".join(part for part in (place, field, self.message) if part)
        return f"{headline}\n    {self.text}" if self.text else headline


class GemsError(ValueError):
    """Bad input. The message names the cause and the way out."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)
        super().__init__("\n".join(map(str, self.problems)))


def suggest(word: str, options: Iterable[str]) -> str:
    """The way out of a misspelling: the nearest option, or else a few that there are."""
    by_lower_case = {option.lower(): option for option in options}
    if close := get_close_matches(word[:100].lower(), by_lower_case, n=1):
        return f"did you mean '{by_lower_case[close[0]]}'?"
    if not by_lower_case:
        return "there is none to choose from"
    shown = list(by_lower_case.values())
    return f"choose from {', '.join(shown[:20])}{', ...' if len(shown) > 20 else ''}"
