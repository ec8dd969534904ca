"""The records that EMDAR's kernels read and write."""

import numpy as np

from gems_des.physics.emdar import BANDS, LEVELS, PLANES

ORIGINS = ("vessel", "cosmic", "held", "injected")
FROM_VESSEL, COSMIC, HELD, INJECTED = range(4)

FATES = ("silent", "out_of_range", "masked", "background", "faint", "corrupted", "shown")
"""How far an emission gets, in the order of the cycle's steps."""
SILENT, OUT_OF_RANGE, MASKED, BACKGROUND, FAINT, CORRUPTED, SHOWN = range(7)


def _floats(names: str) -> list[tuple[str, str]]:
    return [(name, "f8") for name in names.split()]


LEG = np.dtype(_floats("time_s x y z heading_deg vx vy vz"))
"""Where a vessel was at a time, and how it has moved since."""

VESSEL = np.dtype(
    [
        *_floats("x y z heading_deg"),
        ("emission", "f8", (len(PLANES), len(BANDS))),
        ("offset_key", "i8"),
        ("cosmic_key", "i8"),
        ("emdar", "?"),
        ("is_in_area", "?"),
    ],
    align=True,
)
SPHERE = np.dtype([*_floats("x y z radius intensity"), ("band", "i8")])
"""A body, or with an intensity a radiation area."""
PROFILE = np.dtype(
    [("floor", "f8"), *((name, "f8", (LEVELS,)) for name in ("detect", "modify", "cutoff"))]
)
INJECTION = np.dtype(
    [("range", "f8"), *((n, "i8") for n in ("observer", "array", "band", "level", "source", "key"))]
)

_ROW = [("time_s", "f8"), ("cycle", "i4"), ("observer", "i2"), ("band", "i1")]
UNSEEN = np.dtype([*_ROW, ("reason", "i1"), ("source", "i2")], align=True)
BLIP = np.dtype(
    [
        *_ROW,
        ("array", "i1"),
        *_floats("range x y true_x true_y true_z intensity"),
        ("serial", "i8"),  # A cosmic detection's, which has no source.
        ("source", "i4"),
        ("level", "i1"),
        ("origin", "i1"),
    ],
    align=True,  # NumPy copies an aligned column out faster.
)
TALLY = np.dtype(
    [
        *_floats("first_contact_s error_sum error_max"),
        ("blips", "i8"),
        ("fates", "i4", (len(FATES),)),
    ],
    align=True,
)
"""An observer's cycles against a target, by fate. Against itself, it stands for all targets."""
