"""Survival from one antenna to a mast in every cell: exact, but with few steps walked.

The map is cut into thin wedges that fan out from the antenna, and each is swept outward. The
highest and lowest ground across a wedge at each step bound what any ray in it can meet there. So
a ray above every such slope is clear, one below the wedge's blocked slope is blocked, and the rest
visit only the steps whose ground may reach them, steepest first.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gems_des.physics.compiled import Floats, kernel
from gems_des.physics.sight import (
    BLOCKING_TICKS,
    FRACTION_BITS,
    intrusion_ticks,
    offset,
    ray_m,
    stride,
    surviving,
)

_WEDGE_CELLS = 4
"""A wedge's width at its far end. Thinner ones have tighter bounds, but there are more."""
_CELLS_PER_THREAD = 50_000
"""Fewer take less time than starting a thread does."""
_MARGIN_M = 1e-6
"""Widens the bounds, so that rounding cannot settle a ray differently from its walk."""
_DIAGONAL = 1 << FRACTION_BITS
_STEP, _HIGH_SLOPE, _LOW_M = range(3)
"""The columns of a wedge's obstacles, which are kept in order of rising high slope."""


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
    shares = np.zeros(elevation_m.shape)
    shares[row, column] = 1.0
    threads = max(1, min(os.process_cpu_count() or 1, shares.size // _CELLS_PER_THREAD))
    parts = 1 if threads == 1 else 2 * threads
    jobs = [
        (eastward, sign, part)
        for eastward in (True, False)
        for sign in (1, -1)
        for part in range(parts)
    ]

    def sweep(job: tuple[bool, int, int]) -> None:
        _sweep(
            elevation_m,
            shares,
            float(cell_m),
            float(peak_m),
            column,
            row,
            float(z_m),
            float(mast_m),
            *job,
            parts,
            _WEDGE_CELLS,
        )

    if threads == 1:
        list(map(sweep, jobs))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(sweep, jobs))
    return shares


@kernel
def _sweep(
    elevation_m,
    shares,
    cell_m,
    peak_m,
    column,
    row,
    z_m,
    mast_m,
    eastward,
    sign,
    part,
    parts,
    wedge_cells,
):
    rows, columns = elevation_m.shape
    ground = elevation_m.reshape(-1)
    out = shares.reshape(-1)
    home = row * columns + column
    if eastward:
        ahead, aside, reach, least, most = (
            sign,
            columns,
            (columns - 1 - column if sign > 0 else column),
            -row,
            rows - 1 - row,
        )
    else:
        ahead, aside, reach, least, most = (
            sign * columns,
            1,
            (rows - 1 - row if sign > 0 else row),
            -column,
            columns - 1 - column,
        )
    wedges = 2 * reach // wedge_cells + 1
    width = 2 * _DIAGONAL // wedges + 1
    obstacles = np.empty((reach + 1, 3))
    blocking_m = 1.001 * BLOCKING_TICKS / intrusion_ticks(1.0, cell_m)
    for wedge in range(wedges * part // parts, wedges * (part + 1) // parts):
        left = wedge * width - _DIAGONAL
        right = min(left + width, _DIAGONAL + 1)
        first = last = 0
        blocked = horizon = -np.inf
        for steps in range(1, reach + 1):
            line = home + steps * ahead
            loose = False
            for side in range(
                max(least, -(-left * steps >> FRACTION_BITS)),
                min(most + 1, -(-right * steps >> FRACTION_BITS)),
            ):
                cell = np.uint64(line + side * aside)
                z1_m = ground[cell] + mast_m
                if z1_m - z_m < blocked * steps:
                    continue
                if z1_m - z_m >= horizon * steps or min(z_m, z1_m) >= peak_m:
                    out[cell] = 1.0
                    continue
                slope = (z1_m - z_m) / steps
                drift = stride(side, steps)
                ticks = 0.0
                index = last - 1
                while (
                    index >= first
                    and obstacles[np.uint64(index), _HIGH_SLOPE] > slope
                    and ticks <= BLOCKING_TICKS
                ):
                    step = int(obstacles[np.uint64(index), _STEP])
                    depth_m = ground[
                        np.uint64(home + step * ahead + offset(drift, step) * aside)
                    ] - ray_m(z_m, z1_m, steps, step)
                    ticks += intrusion_ticks(max(depth_m, 0.0), cell_m)
                    index -= 1
                out[cell] = surviving(ticks)
                loose |= ticks > BLOCKING_TICKS
            if loose:
                height_m = distance = 0.0
                for index in range(first, last):
                    if obstacles[index, _LOW_M] > blocked * obstacles[index, _STEP]:
                        height_m += obstacles[index, _LOW_M]
                        distance += obstacles[index, _STEP]
                blocked = max(blocked, (height_m - blocking_m) / distance)
                while first < last and obstacles[first, _HIGH_SLOPE] < blocked:
                    first += 1
            begin, end = max(least, offset(left, steps)), min(most, offset(right, steps))
            if begin > end:
                break
            low_m = high_m = ground[np.uint64(line + begin * aside)]
            for side in range(begin + 1, end + 1):
                here_m = ground[np.uint64(line + side * aside)]
                low_m, high_m = min(low_m, here_m), max(high_m, here_m)
            if high_m + _MARGIN_M - z_m > blocked * steps:
                slope = (high_m + _MARGIN_M - z_m) / steps
                horizon = max(horizon, slope)
                index = last
                while index > first and obstacles[index - 1, _HIGH_SLOPE] > slope:
                    for field in range(3):
                        obstacles[index, field] = obstacles[index - 1, field]
                    index -= 1
                obstacles[index, _STEP] = steps
                obstacles[index, _HIGH_SLOPE] = slope
                obstacles[index, _LOW_M] = low_m - _MARGIN_M - z_m
                last += 1
