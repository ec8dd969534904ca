"""Averaging and filling grids in which NaN is a hole."""

import numpy as np

from gems_des.physics.compiled import Floats

_SMOOTHING_ROUNDS = 6


def shrink(values: Floats, down: int, across: int) -> Floats:
    """The mean of what is known in each block of `down` rows by `across` columns."""
    if down == across == 1:
        return values
    rows, columns = values.shape
    padded = np.pad(values, ((0, -rows % down), (0, -columns % across)), constant_values=np.nan)
    blocks = padded.reshape(-1, down, padded.shape[1] // across, across)
    known = ~np.isnan(blocks)
    blocks[~known] = 0
    with np.errstate(invalid="ignore"):
        means: Floats = blocks.sum(axis=1).sum(axis=2) / known.sum(axis=1).sum(axis=2)
    return means


def fill(values: Floats) -> Floats:
    """Span each hole smoothly from its rim, in place. At least one cell must be known.

    A hole starts from the same grid at half the resolution, so a wide one takes no longer.
    """
    rows, columns = np.nonzero(np.isnan(values))
    if len(rows):
        values[rows, columns] = fill(shrink(values, 2, 2))[rows // 2, columns // 2]
        north, south = np.maximum(rows - 1, 0), np.minimum(rows + 1, values.shape[0] - 1)
        west, east = np.maximum(columns - 1, 0), np.minimum(columns + 1, values.shape[1] - 1)
        for _ in range(_SMOOTHING_ROUNDS):
            total = values[north, columns] + values[south, columns]
            values[rows, columns] = (total + values[rows, west] + values[rows, east]) / 4
    return values
