"""A buffer for EMDAR's rows, which are too many to copy about."""

from typing import Any, override

import numpy as np

from gems_des.physics.compiled import Records
from gems_des.replay.buffers import CHUNK_ROWS, Packed


class InPlace(Packed):
    """Packed rows that kernels write themselves: ask for `room`, fill some, then `take` those."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._rows, self._count = np.empty(0, self.dtype), 0

    @override
    def __len__(self) -> int:
        return self._count

    @override
    def keep(self, rows: int) -> None:
        self._count = rows

    def room(self, rows: int) -> Records:
        if self._count + rows > len(self._rows):
            larger = np.empty(CHUNK_ROWS + 2 * rows, self.dtype)
            larger[: self._count] = self._records()
            self._rows = larger
        return self._rows[self._count : self._count + rows]

    def take(self, rows: int) -> None:
        self._count += rows
        if self._count >= CHUNK_ROWS:
            self._on_full(self)

    @override
    def _records(self) -> Records:
        return self._rows[: self._count]
