import numpy as np
import pytest

import gems_des


@pytest.fixture
def twelve_km():
    ends = {"a": [1.5, 7.5], "b": [13.5, 7.5]}
    radio = {"type": "transceiver", "power": 10, "mast": 10}
    units = {name: radio | {"position": position} for name, position in ends.items()}
    return gems_des.load({"duration": 60, "terrain": {"flat": 200}, "units": units})


@pytest.fixture
def hills():
    """Makes two radios, two jammers and two sensors at random on an 8 km map."""

    def make(seed, spread_km=8.0):
        random = np.random.default_rng(seed)
        corner = random.uniform(0, 8 - spread_km, 2)

        def unit(kind, side, **settings):
            return {
                "type": kind,
                "side": side,
                "position": (corner + random.uniform(0, spread_km, 2)).round(2).tolist(),
                "power": int(random.integers(2, 10)),
                "mast": int(random.integers(0, 8)),
                "frequency": 600,
                "bandwidth": str(random.choice(["narrow", "narrow", "medium", "wide"])),
            } | settings

        units = {
            "a": unit("transceiver", "blue"),
            "b": unit("transceiver", "blue"),
            "buzz": unit("jammer", "red"),
            "drone": unit("jammer", "red", frequency=610),
            "ear": unit("sensor", "red", sensitivity=9),
            "owl": unit("sensor", "red", sensitivity=10, frequency=590, bandwidth="wide"),
        }
        terrain = {"generate": {"seed": seed % 5}, "size": 8}
        return gems_des.load({"duration": 30, "terrain": terrain, "units": units})

    return make
