"""Made-up country from a seed: ranges of ridges, with river valleys and lakes between them."""

import math

import numpy as np

from gems_des.physics.chance import mix, stream
from gems_des.physics.compiled import Floats, kernel
from gems_des.terrain.grid import STANDARD_CELL_M, STANDARD_SIZE_KM, Terrain, shape_of

_SHORE_M = 100.0
_PEAK_M = 500.0
_WATER_SHARE = 0.08


def generate(
    seed: int, size_km: tuple[float, float] = STANDARD_SIZE_KM, cell_m: float = STANDARD_CELL_M
) -> Terrain:
    """Ground from 0 to 500 m. Landforms keep their size in km whatever the map and its cells."""
    relief = np.empty(shape_of(size_km, cell_m))
    _fill(relief, stream(seed, "terrain"), cell_m / 1000)
    lowest, shore, highest = np.quantile(relief, [0, _WATER_SHARE, 1])
    elevation_m = np.interp(relief, [lowest, shore, highest], [0, _SHORE_M, _PEAK_M])
    return Terrain(elevation_m.round(1, out=elevation_m), cell_m)


@kernel
def _fill(relief: Floats, key: int, cell_km: float) -> None:
    for row in range(relief.shape[0]):
        for column in range(relief.shape[1]):
            x_km, y_km = (column + 0.5) * cell_km, (row + 0.5) * cell_km
            x_km, y_km = (
                x_km + 0.9 * _noise(key + 1, x_km / 3, y_km / 3),
                y_km + 0.9 * _noise(key + 2, x_km / 3, y_km / 3),
            )
            upland = _noise(key + 3, x_km / 11, y_km / 11)
            river = abs(_noise(key + 4, x_km / 10, y_km / 10))
            inland = river * river / (river * river + 0.03)
            ridges, weight, span_km = 0.0, 1.0, 4.5
            for octave in range(5):
                x_km, y_km = 0.8 * x_km - 0.6 * y_km, 0.6 * x_km + 0.8 * y_km
                crest = 1 - abs(_noise(key + 5 + octave, x_km / span_km, y_km / span_km))
                ridges += weight * crest * crest
                weight *= 0.3 + 0.25 * crest
                span_km /= 2.1
            relief[row, column] = (
                0.25 * upland + 0.3 * river + ridges * (0.08 + inland * (0.6 + 0.5 * upland))
            )


@kernel
def _noise(key: int, x: float, y: float) -> float:
    """Smooth gradient noise from about -1 to 1, with features about 1 across."""
    x, y = x + (key & 255) * 0.618, y + (key & 255) * 0.382
    column, row = math.floor(x), math.floor(y)
    total = 0.0
    for corner in range(4):
        i, j = column + (corner & 1), row + (corner >> 1)
        dx, dy = x - i, y - j
        bits = mix(key, (i << 32) + j)
        slope = ((bits >> 32) * dx + ((bits & 0xFFFFFFFF) - 2**31) * dy) / 2**30
        total += slope * (1 - dx * dx * (3 - 2 * abs(dx))) * (1 - dy * dy * (3 - 2 * abs(dy)))
    return total
