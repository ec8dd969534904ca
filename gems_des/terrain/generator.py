"""Made-up country from a seed, shaped the way rivers shape the real thing.

Noise places the lakes and the hard rock. Land then rises from the shores, gently where much water
drains through and steeply where little does, which leaves branching valleys with ridges between.
Only exactly rounded arithmetic is used, so a seed gives the same map on every machine.
"""

import math

import numpy as np

from gems_des.physics.chance import mix, stream
from gems_des.physics.compiled import Flags, Floats, Ints, kernel
from gems_des.terrain.grid import STANDARD_CELL_M, STANDARD_SIZE_KM, Terrain, shape_of

_HEIGHT_BY_SHARE_M = {0.0: 0, 0.08: 99.95, 0.5: 180, 0.85: 280, 0.985: 410, 1.0: 500}
"""The height that each share of a map lies below."""
_BASIN_SHARE = 0.045
_FEWEST_NODES, _MOST_NODES = 100, 1000
"""Along the longer side of the lattice that is shaped. Between these, nodes are 100 m apart."""
_RIM_NODES = 10
"""Shaped and then cut off, since ground falls away unnaturally at the lattice's edge."""
_DIAGONAL = math.sqrt(2)


def generate(
    seed: int, size_km: tuple[float, float] = STANDARD_SIZE_KM, cell_m: float = STANDARD_CELL_M
) -> Terrain:
    """Ground from 0 to 500 m, of which about 8% is below 100 m."""
    rows, columns = shape_of(size_km, cell_m)
    longer = max(rows, columns)
    nodes = round(min(max(longer * cell_m / STANDARD_CELL_M, _FEWEST_NODES), _MOST_NODES))
    lattice = (math.ceil(rows * nodes / longer), math.ceil(columns * nodes / longer))
    relief = _stretch(_stretch(_relief(seed, *lattice).T, columns).T, rows)
    levels = np.quantile(relief, list(_HEIGHT_BY_SHARE_M))
    elevation_m = np.interp(relief, levels, list(_HEIGHT_BY_SHARE_M.values()))
    return Terrain(elevation_m.round(1, out=elevation_m), cell_m)


def _relief(seed: int, rows: int, columns: int) -> Floats:
    """Heights on a lattice, in no particular unit."""
    shape = (rows + 2 * _RIM_NODES, columns + 2 * _RIM_NODES)
    inside = (slice(_RIM_NODES, -_RIM_NODES),) * 2

    def noise(name: str, span_nodes: int) -> Floats:
        field = np.empty(shape)
        _fill_with_noise(field, stream(seed, "terrain", name), span_nodes)
        return field

    river = np.abs(noise("river", 100) + 0.2 * noise("bend", 30) + 0.05 * noise("bank", 12))
    upland = river + 0.35 * noise("upland", 70)
    upland -= np.quantile(upland[inside], _BASIN_SHARE)
    basins = upland <= 0
    # Streams also leave the map, or its edges would hold the highest ground.
    outlets = noise("outlet", 25) > 0.35
    outlets[1:-1, 1:-1] = False
    steepness = (0.15 + upland.clip(0, 0.6)) * (1.5 + noise("rock", 40)).clip(0.6)
    roughness = (1 + 0.6 * (noise("hill", 12) + noise("knoll", 4))).clip(0.2)
    slope = steepness * roughness * roughness
    for _ in range(3):
        height, downstream = _rise(slope, basins | outlets)
        catchment = np.ones(height.size)
        _drain(catchment, downstream.ravel(), np.argsort(-height, axis=None))
        slope = steepness / np.sqrt(catchment.reshape(shape) + 10)
    height += np.where(basins, 2 * upland, 0.35 * upland)
    around = np.pad(height, 1, "edge")
    beside = around[2:, 1:-1] + around[:-2, 1:-1] + around[1:-1, 2:] + around[1:-1, :-2]
    smoothed: Floats = 0.5 * height + 0.125 * beside
    return smoothed[inside]


def _rise(slope: Floats, sinks: Flags) -> tuple[Floats, Ints]:
    """The least climb to each node from a sink, and the flat index of the node before it."""
    height = np.where(sinks, 0.0, np.inf)
    downstream = np.arange(slope.size).reshape(slope.shape)
    while _lower(height, downstream, slope, 1) + _lower(height, downstream, slope, -1):
        pass
    return height, downstream


@kernel
def _lower(height: Floats, downstream: Ints, slope: Floats, way: int) -> int:
    """One pass over the lattice, forward or backward. Returns how many lower climbs it found."""
    rows, columns = height.shape
    found = 0
    for row in range(0 if way > 0 else rows - 1, rows if way > 0 else -1, way):
        for column in range(0 if way > 0 else columns - 1, columns if way > 0 else -1, way):
            for behind in range(4):
                south, west = (1, behind - 1) if behind < 3 else (0, 1)
                from_row, from_column = row - way * south, column - way * west
                if 0 <= from_row < rows and 0 <= from_column < columns:
                    run = _DIAGONAL if south * west else 1.0
                    climb = height[from_row, from_column] + run * slope[row, column]
                    if climb < height[row, column]:
                        height[row, column] = climb
                        downstream[row, column] = from_row * columns + from_column
                        found += 1
    return found


@kernel
def _drain(catchment: Floats, downstream: Ints, highest_first: Ints) -> None:
    for node in highest_first:
        if downstream[node] != node:
            catchment[downstream[node]] += catchment[node]


@kernel
def _fill_with_noise(field: Floats, key: int, span_nodes: int) -> None:
    """Smooth gradient noise from about -1 to 1, with features `span_nodes` across."""
    for row in range(field.shape[0]):
        for column in range(field.shape[1]):
            # Shifted, because gradient noise is 0 at every whole x and y.
            x = column / span_nodes + (key & 255) / 256
            y = row / span_nodes + (key >> 8 & 255) / 256
            total = 0.0
            for corner in range(4):
                i, j = int(x) + (corner & 1), int(y) + (corner >> 1)
                dx, dy = x - i, y - j
                bits = mix(key, (i << 32) + j)
                tilt = ((bits >> 32) * dx + ((bits & 0xFFFFFFFF) - 2**31) * dy) / 2**30
                total += (
                    tilt * (1 - dx * dx * (3 - 2 * abs(dx))) * (1 - dy * dy * (3 - 2 * abs(dy)))
                )
            field[row, column] = total


def _stretch(grid: Floats, rows: int) -> Floats:
    """Interpolate to another number of rows over the same ground, by Catmull-Rom spline."""
    below, t = np.divmod((np.arange(rows) + 0.5) * len(grid) / rows - 0.5, 1)
    s = 1 - t
    weights = (-t * s * s / 2, s * (1 + t - 1.5 * t * t), t * (1 + s - 1.5 * s * s), -s * t * t / 2)
    stretched = np.zeros((rows, grid.shape[1]))
    for shift, weight in enumerate(weights, start=-1):
        stretched += grid.take(below.astype(int) + shift, axis=0, mode="clip") * weight[:, None]
    return stretched
