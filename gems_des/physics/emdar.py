"""EMDAR's formulas. Distances are in grids, and angles in degrees clockwise from +y."""

import math

from gems_des.physics.compiled import Floats, kernel

BANDS = ("ionising", "visible", "ir", "radio", "magnetic")
ARRAYS = ("forward", "starboard", "aft", "port")
PLANES = (*ARRAYS, "dorsal", "ventral")
DORSAL, VENTRAL = 4, 5
LEVELS = 5

VISUAL_RANGE = 500.0
GREATEST_RANGE = 5000.0
GREATEST_EMISSION = 100.0
GREATEST_OFFSET = 5.0


@kernel
def intensity_at(emission: float, range_squared: float) -> float:
    """Inverse square, and constant within visual range."""
    return emission * VISUAL_RANGE**2 / max(range_squared, VISUAL_RANGE**2)


def range_of(emission: float, intensity: float) -> float:
    """The greatest range at which `emission` has that intensity; 0 if it never does."""
    return VISUAL_RANGE * math.sqrt(emission / intensity) if emission >= intensity else 0.0


@kernel
def bearing_of(east: float, north: float) -> float:
    return math.degrees(math.atan2(east, north))


@kernel
def elevation_of(east: float, north: float, up: float) -> float:
    return math.degrees(math.atan2(up, math.sqrt(east**2 + north**2)))


@kernel
def nearest_quarter(angle_deg: float) -> int:
    """The nearest multiple of 90 degrees, as 0 to 3. Halves go clockwise."""
    return math.floor(angle_deg / 90 + 0.5) % 4


@kernel
def facing_plane(east: float, north: float, up: float, heading_deg: float) -> int:
    """The plane that a vessel turns to an observer who is this far from it."""
    if up**2 > east**2 + north**2:
        return DORSAL if up > 0 else VENTRAL
    return nearest_quarter(bearing_of(east, north) - heading_deg)


@kernel
def array_of(east: float, north: float, quarter: int) -> int:
    """The array for a blip this far from an observer whose heading is nearest to `quarter`."""
    # The diagonals bound the arrays, so comparisons find one without the cost of a bearing.
    if -north <= east < north or east == north == 0:
        compass = 0
    elif -east < north <= east:
        compass = 1
    else:
        compass = 2 if north < east <= -north else 3
    return (compass - quarter) % 4


@kernel
def cast_shadow(east: float, north: float, up: float, radius: float, shadow: Floats) -> None:
    """What a body this far from an observer hides.

    Fills `shadow` with its squared range, bearing, half width, elevation and half height.
    """
    level_range = math.sqrt(east**2 + north**2)
    shadow[0] = east**2 + north**2 + up**2
    shadow[1] = bearing_of(east, north)
    shadow[2] = _half_angle(radius, level_range) if level_range > radius else 180.0
    shadow[3] = elevation_of(east, north, up)
    shadow[4] = _half_angle(radius, max(radius, math.sqrt(shadow[0])))


@kernel
def _half_angle(radius: float, distance: float) -> float:
    return math.degrees(math.asin(radius / distance))


@kernel
def is_masked(east: float, north: float, up: float, shadows: Floats) -> bool:
    """Whether any of an observer's `shadows` covers a target this far from it."""
    range_squared, bearing = east**2 + north**2 + up**2, math.nan
    for body in range(len(shadows)):
        if shadows[body, 0] >= range_squared:
            continue
        if math.isnan(bearing):
            bearing = bearing_of(east, north)
        apart = abs(bearing - shadows[body, 1])
        if (
            min(apart, 360 - apart) <= shadows[body, 2]
            and abs(elevation_of(east, north, up) - shadows[body, 3]) <= shadows[body, 4]
        ):
            return True
    return False
