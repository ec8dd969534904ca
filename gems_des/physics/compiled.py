"""How every kernel is compiled."""

from collections.abc import Callable
from typing import cast

import numba
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Codes = NDArray[np.int8]
type Flags = NDArray[np.bool_]
type Records = NDArray[np.void]
type Record = np.void

INSTANT_S = 1e-9
"""Times this close are the same instant."""


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. No `fastmath`: it could change a verdict."""
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    return cast("Callable[P, R]", compiled)
