"""How much a scenario may ask for."""

from gems_des.errors import Location

LARGEST_FILE_BYTES = 8 * 2**20
DEEPEST_NESTING = 32
MOST_ALIASED_VALUES = 1_000_000
LONGEST_EXTENDS_CHAIN = 16
MOST_ENTRIES: dict[Location, int] = {
    ("units",): 10_000,
    ("traffic",): 50_000,
    ("timeline",): 50_000,
    ("triggers",): 10_000,
    ("expect",): 50_000,
    ("space", "vessels"): 1_000,
    ("space", "bodies"): 1_000,
    ("space", "radiation"): 1_000,
    ("space", "injections"): 1_000,
}
MOST_SCRIPTED_CHANGES = 500_000
"""Paths in the timeline and triggers, with a group's counted once for each member."""
MOST_SCHEDULED_EVENTS = 100_000_000
MOST_PROBLEMS = 100

TOO_DEEP = f"nested deeper than the limit of {DEEPEST_NESTING} levels"


def too_many(location: Location) -> str:
    return f"more entries than the limit of {MOST_ENTRIES[location]:,}"
