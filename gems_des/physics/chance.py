"""Counter-based random draws: the same in any process, in any order, with any NumPy."""

import json
import math
from hashlib import blake2b

import numpy as np

from gems_des.physics.compiled import Floats, kernel


def stream(seed: int, *names: str) -> int:
    """The key of the draws for one purpose, such as `stream(7, "arrivals", "sitrep")`."""
    digest = blake2b(json.dumps([seed, *names]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@kernel
def mix(key: int, counter: int) -> int:
    """SplitMix64's output number `counter`. It also serves as the key of a further stream."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ (bits >> np.uint64(31))))


@kernel
def uniform(key: int, counter: int) -> float:
    """A draw from [0, 1)."""
    return float(np.uint64(mix(key, counter)) >> np.uint64(11)) / 2.0**53


@kernel
def exponentials(key: int, first: int, draws: Floats) -> None:
    """Fill `draws` with those numbered from `first`, each of mean 1."""
    for index in range(len(draws)):
        draws[index] = -math.log1p(-uniform(key, first + index))
