"""The relay workload: radios in a ring, each with a Poisson flow and busy 35% of the time."""

import math
from dataclasses import dataclass
from typing import Any

HOP_S = 0.3
HOPS = 8
BUSY_SHARE = 0.35
_RADIUS_KM = 7.0


@dataclass(frozen=True)
class Ring:
    hops: int
    """About how many transmissions the run has."""
    radios: int = 200
    in_range: int = 28
    floods: bool = False

    @property
    def stride(self) -> int:
        """How many places round the ring a routed hop goes."""
        return min(self.in_range // 2, 12)

    @property
    def duration_s(self) -> float:
        return self.hops * HOP_S / (self.radios * BUSY_SHARE)

    @property
    def every_s(self) -> float:
        return (self.radios if self.floods else HOPS) * HOP_S / BUSY_SHARE

    def name(self, index: int) -> str:
        return f"r{index % self.radios:04}"

    def position_km(self, index: float, radius_km: float = _RADIUS_KM) -> list[float]:
        angle = math.tau * index / self.radios
        return [7.5 + radius_km * math.cos(angle), 7.5 + radius_km * math.sin(angle)]

    def data(self) -> dict[str, Any]:
        """The scenario. Its power reaches half a place beyond the last neighbour."""
        reach_km = math.dist(self.position_km(0), self.position_km(self.in_range / 2 + 0.5))
        radio = {"type": "transceiver", "power": 0.5 * (reach_km + 1) ** 2 / 1.21}
        units, traffic = {}, {}
        for index in range(self.radios):
            units[self.name(index)] = radio | {"position": self.position_km(index)}
            *via, to = (self.name(index + hop * self.stride) for hop in range(1, HOPS + 1))
            way = {"route": "flood"} if self.floods else {"to": to, "via": via}
            schedule = {"every": self.every_s, "arrivals": "poisson"}
            traffic[f"f{index}"] = {"from": self.name(index)} | way | schedule
        return {"duration": self.duration_s, "units": units, "traffic": traffic}

    def contested_data(self) -> dict[str, Any]:
        """With `fastest` routes, 20 sensors, and a pulsing jammer that breaks the longest hops."""
        data = self.data()
        for index, flow in enumerate(data["traffic"].values()):
            del flow["via"]
            flow["to"] = self.name(index + 7 * (self.in_range // 2))
        for index in range(20):
            place = self.position_km(index * self.radios / 20, 6.0)
            data["units"][f"ear{index}"] = {"type": "sensor", "side": "red", "position": place}
        jammer = {"type": "jammer", "side": "red", "position": self.position_km(0, 6.0), "power": 2}
        data["units"]["buzz"] = jammer | {"duty": {"on": 5, "off": 5}}
        return data
