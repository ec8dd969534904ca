"""How every kernel is compiled."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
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

_PHYSICS_DIGEST = sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
).digest()


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. No `fastmath`: it could change a verdict."""
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    # numba notices an edit to a kernel's own file, but not to one that it calls into.
    if cache := getattr(compiled, "_cache", None):  # Absent under NUMBA_DISABLE_JIT.
        cache._cache_file._source_stamp = cache._cache_file._source_stamp, _PHYSICS_DIGEST
    return cast("Callable[P, R]", compiled)
