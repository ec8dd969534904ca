"""The words and quantities that the settings of space share."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal

from gems_des.errors import Location
from gems_des.scenario.fields import AnyCase
from gems_des.scenario.quantities import COUNT, Quantity

_KM = Fraction(1, 300)
_BAND_WORDS = AnyCase(
    ionizing="ionising",
    infrared="ir",
    **{"1": "ionising", "2": "visible", "3": "ir", "4": "radio", "5": "magnetic"},
)
_PLANE_WORDS = AnyCase()

Band = Annotated[Literal["ionising", "visible", "ir", "radio", "magnetic"], _BAND_WORDS]
Plane = Annotated[Literal["forward", "starboard", "aft", "port", "dorsal", "ventral"], _PLANE_WORDS]
Array = Annotated[Literal["forward", "starboard", "aft", "port"], AnyCase()]
Level = Annotated[int, COUNT.within(1, 5)]

GRIDS = Quantity("grids", {"grids grid": 1, "km": _KM}, -1e9, 1e9)
GRID_SPEED = Quantity("grids/s", {"grids/s grid/s": 1, "km/s": _KM}, 0, 1e6)
Coordinate = Annotated[float, GRIDS]
Point = tuple[Coordinate, Coordinate, Coordinate]
Distance = Annotated[float, GRIDS.within(0, 1e9)]
Radius = Annotated[float, GRIDS.within(1e-6, 1e9, "it must be above zero, up to 1e9 grids")]
Percent = Annotated[float, Quantity("%", {"%": 1}, 0, 100)]
Intensity = Annotated[float, Quantity(low=0, high=1e9)]


def band_key(key: str | int) -> str | int:
    """A band's own spelling, if `key` means one."""
    with suppress(ValueError):
        return _BAND_WORDS.parse(key)
    return key


def by_band(values: Mapping[Any, Any]) -> dict[str | int, Any]:
    """`values` under each band's own spelling. Raises ValueError if two keys mean one band."""
    spelled: dict[str | int, Any] = {}
    for key, value in values.items():
        if (band := band_key(key)) in spelled:
            raise ValueError(f"the band {band} is given twice, the second time as '{key}'")
        spelled[band] = value
    return spelled


def respelled(location: Location) -> Location:
    """A place in space with its band or plane spelled as the settings hold it."""
    if location[:2] == ("space", "profiles") and len(location) > 2:
        return (*location[:2], band_key(location[2]), *location[3:])
    if (
        location[:2] == ("space", "vessels")
        and len(location) > 5
        and location[-2] in ("emits", "planes")
    ):
        key = location[-1]
        return (*location[:-1], band_key(key) if location[-2] == "emits" else str(key).lower())
    return location
