"""A file's grid of values as it is stored, before it becomes a map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from rasterio.transform import Affine

from gems_des.physics.compiled import Floats


@dataclass(frozen=True)
class Raster:
    shape: tuple[int, int]
    read: Callable[[slice, slice], Floats]
    """The values in some rows and columns, NaN where there are none. Files can be too big to
    read whole."""
    transform: Affine | None = None
    """From column and row to the file's coordinates, if it has any."""
    crs: str | None = None
    unit: str | None = None
    """Of the heights, if the file declares one."""
    remarks: str = ""
    """Titles and tags, which may hint at the unit."""
    white: int | None = None
    """The greatest value that a pixel can hold, if the file could be a heightmap."""

    @classmethod
    def of(
        cls,
        values: Floats,
        transform: Affine | None = None,
        crs: str | None = None,
        remarks: str = "",
    ) -> Self:
        """A raster that is already in memory."""
        rows, columns = values.shape
        return cls((rows, columns), lambda *part: values[part], transform, crs, remarks=remarks)
