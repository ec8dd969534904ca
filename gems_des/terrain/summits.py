"""How high the ground can be, by where it is. Heights above that cannot be metres."""

from typing import NamedTuple

from gems_des.physics.compiled import Floats


class Region(NamedTuple):
    name: str
    lats: tuple[float, float]
    lons: tuple[float, float]
    ceiling_m: float
    """Its highest summit, with room for the trees, towers and errors of a surface model."""


EARTH = Region("on Earth", (-90, 90), (-180, 180), 8900)
_REGIONS = (
    Region("in the Americas", (-60, 84), (-170, -30), 7100),  # Aconcagua, 6,961 m
    Region("in North America", (13, 84), (-170, -50), 6300),  # Denali, 6,190 m
    Region("in this part of North America", (25, 58), (-126, -50), 4550),  # Whitney, 4,421 m
    Region("in eastern North America", (27, 60), (-100, -50), 2200),  # Mitchell, 2,037 m
    Region("in the Mississippi basin", (27, 49), (-97, -85.5), 1100),  # Magazine, 839 m
    Region("in Europe", (36, 72), (-25, 40), 4950),  # Mont Blanc, 4,806 m
    Region("in Britain and Ireland", (50, 61), (-11, 2), 1500),  # Ben Nevis, 1,345 m
    Region("in Africa", (-35, 38), (-20, 45), 6000),  # Kilimanjaro, 5,895 m
    Region("in Australia", (-44, -11), (112, 154), 2350),  # Kosciuszko, 2,228 m
)


def lowest_region(lons: Floats, lats: Floats) -> Region:
    """Of the regions that hold all of these points, the one with the lowest ceiling."""
    holding = (
        region
        for region in _REGIONS
        if ((lats >= region.lats[0]) & (lats <= region.lats[1])).all()
        and ((lons >= region.lons[0]) & (lons <= region.lons[1])).all()
    )
    return min(holding, key=lambda region: region.ceiling_m, default=EARTH)
