"""Survival from one antenna to a mast in every cell: exact, but with few steps walked.

The map is cut into thin wedges that fan out from the antenna, and each is swept outward. The
highest and lowest ground across a wedge at each step bound what any ray in it can meet there. So
a ray above every such slope is clear, one below the wedge's blocked slope is blocked, and the rest
visit only the steps whose ground may reach them, steepest first.
"""

from typing import NamedTuple

import numpy as np

from gems_des.physics.compiled import Floats, Records, kernel
from gems_des.physics.sight import (
    BLOCKING_TICKS,
    FRACTION_BITS,
    intrusion_ticks,
    offset,
    ray_m,
    stride,
    surviving,
)
from gems_des.physics.threads import in_parts

_WEDGE_CELLS = 8
"""A wedge's width at its far end. Thinner ones have tighter bounds, but there are more."""
_CELLS_PER_THREAD = 10_000
"""Fewer take less time than starting a thread does."""
_MARGIN_M = 1e-6
"""Widens the bounds, so that rounding cannot settle a ray differently from its walk."""
_DIAGONAL = 1 << FRACTION_BITS

_OBSTACLE = np.dtype([("step", np.int64), ("high_slope", np.float64), ("low_m", np.float64)])
"""The ground across a wedge at one step, from the antenna. Slopes are in metres a step."""


class _Rays(NamedTuple):
    """What all rays share."""

    cell_m: float
    peak_m: float
    z_m: float
    mast_m: float
    home: int
    """The antenna's cell in the flattened grid."""


class _Quarter(NamedTuple):
    """The cells between two diagonals, whose walks all step the same way."""

    ahead: int
    aside: int
    """How far one cell forward and one sideways are in the flattened grid."""
    reach: int
    least: int
    most: int
    """Where the map ends, in cells forward and to each side."""


def survival_map(
    elevation_m: Floats,
    cell_m: float,
    peak_m: float,
    column: int,
    row: int,
    z_m: float,
    mast_m: float,
) -> Floats:
    """`sight.survival` from an antenna at height `z_m` to each cell's mast, south row first."""
    rows, columns = elevation_m.shape
    shares = np.zeros((rows, columns))
    shares[row, column] = 1.0
    west, south = int(column), int(row)
    east, north = columns - 1 - west, rows - 1 - south
    rays = _Rays(float(cell_m), float(peak_m), float(z_m), float(mast_m), south * columns + west)
    quarters = (
        _Quarter(1, columns, east, -south, north),
        _Quarter(-1, columns, west, -south, north),
        _Quarter(columns, 1, north, -west, east),
        _Quarter(-columns, 1, south, -west, east),
    )
    flat = (elevation_m.ravel(), shares.ravel())

    def sweep(part: int, parts: int) -> None:
        obstacles = np.empty(max(rows, columns), _OBSTACLE)
        for quarter in quarters:
            _sweep(*flat, obstacles, rays, quarter, part, parts)

    in_parts(sweep, shares.size // _CELLS_PER_THREAD)
    return shares


@kernel
def _sweep(
    ground_m: Floats,
    shares: Floats,
    obstacles: Records,
    rays: _Rays,
    quarter: _Quarter,
    part: int,
    parts: int,
) -> None:
    """Fill in every `parts`th wedge of a quarter, whose edges are strides in fixed point.

    `obstacles[first:last]` are those that can matter, by rising high slope. Indices are made
    unsigned to spare numba's check for negative ones.
    """
    ahead, aside, reach, least, most = quarter
    wedges = 2 * reach // _WEDGE_CELLS + 1
    width = 2 * _DIAGONAL // wedges + 1
    for wedge in range(part, wedges, parts):
        left = wedge * width - _DIAGONAL
        right = min(left + width, _DIAGONAL + 1)
        first = last = 0
        blocked_slope = clear_slope = -np.inf
        for steps in range(1, reach + 1):
            line = rays.home + steps * ahead
            is_loose = False
            for side in range(max(least, _ceil(left * steps)), min(most + 1, _ceil(right * steps))):
                cell = np.uint64(line + side * aside)
                z_m = ground_m[cell] + rays.mast_m
                if z_m - rays.z_m < blocked_slope * steps:
                    continue
                if z_m - rays.z_m >= clear_slope * steps or min(z_m, rays.z_m) >= rays.peak_m:
                    shares[cell] = 1.0
                    continue
                slope, sideways, ticks = (z_m - rays.z_m) / steps, stride(side, steps), 0.0
                for index in range(last - 1, first - 1, -1):
                    obstacle = obstacles[np.uint64(index)]
                    if obstacle["high_slope"] <= slope or ticks > BLOCKING_TICKS:
                        break
                    step = obstacle["step"]
                    under = np.uint64(rays.home + step * ahead + offset(sideways, step) * aside)
                    depth_m = ground_m[under] - ray_m(rays.z_m, z_m, steps, step)
                    ticks += intrusion_ticks(max(depth_m, 0.0), rays.cell_m)
                shares[cell] = surviving(ticks)
                is_loose |= ticks > BLOCKING_TICKS
            if is_loose:
                blocked_slope = _tighten(blocked_slope, obstacles, first, last, rays.cell_m)
                while first < last and obstacles[first]["high_slope"] < blocked_slope:
                    first += 1
            begin, end = max(least, offset(left, steps)), min(most, offset(right, steps))
            if begin > end:
                break
            low_m = high_m = ground_m[np.uint64(line + begin * aside)]
            for side in range(begin + 1, end + 1):
                here_m = ground_m[np.uint64(line + side * aside)]
                low_m, high_m = min(low_m, here_m), max(high_m, here_m)
            low_m, high_m = low_m - rays.z_m - _MARGIN_M, high_m - rays.z_m + _MARGIN_M
            if high_m > blocked_slope * steps:
                clear_slope = max(clear_slope, high_m / steps)
                _insert(obstacles, first, last, steps, high_m / steps, low_m)
                last += 1


@kernel
def _tighten(
    blocked_slope: float, obstacles: Records, first: int, last: int, cell_m: float
) -> float:
    """A slope below which the low ground alone blocks every ray: one step of Newton's method."""
    blocking_m = 1.001 * BLOCKING_TICKS / intrusion_ticks(1.0, cell_m)
    total_m = total_steps = 0.0
    for index in range(first, last):
        obstacle = obstacles[np.uint64(index)]
        if obstacle["low_m"] > blocked_slope * obstacle["step"]:
            total_m += obstacle["low_m"]
            total_steps += obstacle["step"]
    return max(blocked_slope, (total_m - blocking_m) / total_steps)


@kernel
def _insert(
    obstacles: Records, first: int, last: int, step: int, high_slope: float, low_m: float
) -> None:
    while last > first and obstacles[np.uint64(last - 1)]["high_slope"] > high_slope:
        obstacles[np.uint64(last)] = obstacles[np.uint64(last - 1)]
        last -= 1
    obstacle = obstacles[np.uint64(last)]
    obstacle["step"], obstacle["high_slope"], obstacle["low_m"] = step, high_slope, low_m


@kernel
def _ceil(fixed_point: int) -> int:
    return -(-fixed_point >> FRACTION_BITS)
