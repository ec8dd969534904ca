"""Radios scattered over generated hills, for the benchmarks of change and of scale."""

import random
from typing import Any


def crowd(
    units: int, *, duration_s: float = 60, size_km: float = 15, **more: Any
) -> dict[str, Any]:
    """A scenario in which one radio in ten sends to another every 10 s, by the fastest route."""
    chance = random.Random(units)
    radios = {
        f"u{index}": {"type": "transceiver", "position": place(chance, size_km), "frequency": 600}
        for index in range(units)
    }
    traffic = {
        f"f{index}": {"from": source, "to": destination, "every": 10, "arrivals": "poisson"}
        for index in range(max(1, units // 10))
        for source, destination in [chance.sample(list(radios), 2)]
    }
    terrain = {"generate": {"seed": 5}, "size": size_km}
    return {"duration": duration_s, "terrain": terrain, "units": radios, "traffic": traffic} | more


def place(chance: random.Random, size_km: float = 15) -> list[float]:
    return [round(chance.uniform(0, size_km), 3) for _ in "xy"]


def moving(data: dict[str, Any]) -> dict[str, Any]:
    """The same scenario with every unit driving a loop."""
    chance = random.Random(0)
    drives = ({"waypoints": [place(chance)], "speed": 60, "loop": True} for _ in data["units"])
    units = {name: unit | next(drives) for name, unit in data["units"].items()}
    return data | {"units": units}


def timeline(entries: int, units: int, duration_s: float) -> list[dict[str, Any]]:
    chance = random.Random(entries)
    return [
        {"at": duration_s * index / entries, "set": {f"u{chance.randrange(units)}.power": power}}
        for index in range(entries)
        for power in [chance.randint(3, 10)]
    ]
