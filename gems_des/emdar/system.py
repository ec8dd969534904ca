"""EMDAR in a run."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from gems_des.world import World


class Contact(NamedTuple):
    time_s: float
    observer: str
    target: str


class Emdar:
    def __init__(self, world: World) -> None:
        self.on_cycle: list[Callable[[], None]] = []
        """Called after each cycle, once `shows` and `contacts` tell of it."""

    def shows(self, observer: str, target: str | None, band: str | None, level: int) -> bool:
        """Whether the latest cycle showed a vessel's blip of at least this level."""
        raise NotImplementedError

    def contacts(self, observer: str | None, target: str | None) -> Iterator[Contact]:
        """The vessels' blips of the latest cycle."""
        raise NotImplementedError
