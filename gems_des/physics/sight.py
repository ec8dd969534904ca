"""Line of sight: how much of a signal survives the ground between two antennas.

The walk gives the same bits from either end and in any order of its steps, because its cells are
found in integers, the ray is measured from its midpoint, and intrusion adds up in whole ticks.
"""

import numpy as np

from gems_des.physics.compiled import Floats, Ints, kernel

FULL_INTRUSION_M = 500.0
"""The intrusion that leaves nothing."""
LEAST_SURVIVAL = 0.01
"""Below this a path is blocked."""
REFERENCE_CELL_M = 100.0
"""Ground 1 m above the ray over this length is 1 m of intrusion."""

FRACTION_BITS = 40
"""Of a fixed-point number of cells. Exact for walks of up to 700,000 steps."""

_TICKS_PER_M = 2.0**36
BLOCKING_TICKS = FULL_INTRUSION_M * (1 - LEAST_SURVIVAL) * _TICKS_PER_M
"""Any more intrusion than this blocks a path."""


@kernel
def survival(
    elevation_m: Floats,
    cell_m: float,
    peak_m: float,
    column0: int,
    row0: int,
    z0_m: float,
    column1: int,
    row1: int,
    z1_m: float,
) -> float:
    """The share that survives, from 0.01 to 1, or exactly 0 if the path is blocked."""
    steps = max(abs(column1 - column0), abs(row1 - row0))
    if steps < 2 or min(z0_m, z1_m) >= peak_m:
        return 1.0
    east, north = stride(column1 - column0, steps), stride(row1 - row0, steps)
    ticks = 0.0
    for step in range(1, steps):
        ground_m = elevation_m[row0 + offset(north, step), column0 + offset(east, step)]
        depth_m = ground_m - ray_m(z0_m, z1_m, steps, step)
        if depth_m > 0:
            ticks += intrusion_ticks(depth_m, cell_m)
            if ticks > BLOCKING_TICKS:
                break
    return surviving(ticks)


def profile(
    elevation_m: Floats, column0: int, row0: int, z0_m: float, column1: int, row1: int, z1_m: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """The columns, rows, ground heights and ray heights of the walk, both ends included.

    Two antennas in one cell give two points, one for each.
    """
    steps = max(abs(column1 - column0), abs(row1 - row0), 1)
    east, north = stride(column1 - column0, steps), stride(row1 - row0, steps)
    columns = np.array([column0 + offset(east, step) for step in range(steps + 1)])
    rows = np.array([row0 + offset(north, step) for step in range(steps + 1)])
    between_m = [ray_m(float(z0_m), float(z1_m), steps, step) for step in range(1, steps)]
    return columns, rows, elevation_m[rows, columns], np.array([z0_m, *between_m, z1_m], float)


@kernel
def stride(cells: int, steps: int) -> int:
    """Cells a step in fixed point, rounded up so that an exact half is never missed."""
    return -((-cells << FRACTION_BITS) // steps)


@kernel
def offset(stride: int, step: int) -> int:
    """The whole cells covered by a step: `floor(step * cells / steps + 1/2)`."""
    return (stride * step + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS


@kernel
def ray_m(z0_m: float, z1_m: float, steps: int, step: int) -> float:
    """The height of the straight line between the antennas."""
    return (z0_m + z1_m) / 2 + (z1_m - z0_m) / (2 * steps) * (2 * step - steps)


@kernel
def intrusion_ticks(depth_m: float, cell_m: float) -> float:
    """The intrusion of one cell that stands `depth_m` above the ray."""
    ticks: float = np.rint(depth_m * (cell_m / REFERENCE_CELL_M * _TICKS_PER_M))
    return ticks


@kernel
def surviving(ticks: float) -> float:
    """The share that survives an intrusion."""
    return 0.0 if ticks > BLOCKING_TICKS else 1 - ticks / (FULL_INTRUSION_M * _TICKS_PER_M)
