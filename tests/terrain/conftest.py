import warnings

import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine


@pytest.fixture
def write(tmp_path):
    """Write bands to a file through GDAL; by default 100 m cells in UTM zone 19."""

    def write(values, name="ground.tif", change=None, **profile):
        bands = np.array(values, ndmin=3)
        defaults = {"crs": "EPSG:32619", "transform": Affine(100, 0, 499_000, 0, -100, 4_900_000)}
        count, height, width = bands.shape
        shape = {"count": count, "height": height, "width": width, "dtype": bands.dtype}
        with (
            warnings.catch_warnings(action="ignore"),
            rasterio.open(tmp_path / name, "w", **shape, **defaults | profile) as image,
        ):
            image.write(bands)
            if change:
                change(image)
        return tmp_path / name

    return write
