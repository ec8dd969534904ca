"""Where a relay may stand: the middles of cells that are off the water."""

import math
from collections.abc import Sequence

import numpy as np

from gems_des.physics.compiled import Ints, Records
from gems_des.scenario.model import Scenario
from gems_des.terrain.grid import Terrain

_LEAST_DETOUR_KM = 8.0
_CELLS_ON_THE_LINE = 150


class Ground:
    """Cells are given by their index in the flattened grid."""

    def __init__(self, grid: Terrain, *, afloat: bool = False) -> None:
        self.grid, self.cell_km = grid, grid.cell_m / 1000
        self.rows, self.columns = grid.elevation_m.shape
        self._dry = np.ones_like(grid.water) if afloat else ~grid.water

    def placed(self, like: Records, mast_m: float, cells: Ints) -> Records:
        """Copies of one unit, in the middle of each of these cells."""
        sites = np.repeat(like, len(cells))
        sites["row"], sites["column"] = rows, columns = np.divmod(cells, self.columns)
        for axis, index in (("x_km", columns), ("y_km", rows)):
            sites[axis] = np.round((index + 0.5) * self.cell_km, 7)
        sites["z_m"] = self.grid.elevation_m[rows, columns] + mast_m
        return sites

    def between(self, ends: Records, most: int) -> tuple[Ints, int]:
        """About `most` cells to try for a chain, and the side of the blocks that they stand for.

        That is every dry cell, if there are so few. Otherwise it is the highest cell of each
        block, which sees far, the middle one, which may be hidden, and those on the direct line.
        """
        if np.count_nonzero(self._dry) <= most:
            return np.flatnonzero(self._dry), 1
        rows, columns = ends["row"], ends["column"]
        apart = math.hypot(np.ptp(rows), np.ptp(columns))
        detour = math.ceil(max(apart / 2, _LEAST_DETOUR_KM / self.cell_km))
        south, west = max(0, rows.min() - detour), max(0, columns.min() - detour)
        box = np.s_[south : rows.max() + detour + 1, west : columns.max() + detour + 1]
        heights_m = np.where(self._dry[box], self.grid.elevation_m[box], -np.inf)
        dry_cells = np.count_nonzero(self._dry[box])
        side = 1 if dry_cells <= most else math.ceil(math.sqrt(1.5 * dry_cells / most))
        padding = [(0, -length % side) for length in heights_m.shape]
        padded = np.pad(heights_m, padding, constant_values=-np.inf)
        blocks = padded.reshape(len(padded) // side, side, -1, side).swapaxes(1, 2)
        up, across = np.divmod(blocks.reshape(*blocks.shape[:2], -1).argmax(2), side)
        first_row, first_column = side * np.indices(up.shape) + [[[south]], [[west]]]
        is_chequer = np.indices(up.shape).sum(0) % 2 == 0
        line = np.linspace((rows[0], columns[0]), (rows[1], columns[1]), _CELLS_ON_THE_LINE)
        parts = (
            self._usable(first_row + up, first_column + across),
            self._usable(first_row[is_chequer] + side // 2, first_column[is_chequer] + side // 2),
            self._usable(*np.rint(line).astype(np.int64).T),
        )
        return np.unique(np.concatenate(parts)), side

    def around(self, cells: Sequence[int] | Ints, reach: int, stride: int = 1) -> Ints:
        """The dry cells of a square about each of these, `reach` strides each way."""
        rows, columns = np.divmod(np.array(cells, np.int64)[:, None], self.columns)
        up, across = stride * (np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach)
        return np.unique(self._usable(rows + up, columns + across))

    def _usable(self, rows: Ints, columns: Ints) -> Ints:
        is_inside = (rows >= 0) & (rows < self.rows) & (columns >= 0) & (columns < self.columns)
        cells = (rows * self.columns + columns)[is_inside]
        usable: Ints = cells[self._dry.ravel()[cells]]
        return usable


def position_of(site: np.void) -> tuple[float, float]:
    return float(site["x_km"]), float(site["y_km"])


def relay_names(scenario: Scenario, count: int) -> list[str]:
    """`relay-1`, `relay-2` and so on, passing over those that are taken."""
    taken = scenario.context.kinds
    names = (f"relay-{number}" for number in range(1, len(taken) + count + 1))
    return [name for name in names if name not in taken][:count]
