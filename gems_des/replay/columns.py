"""A table's columns as NumPy arrays, whose fixed cost on a short run is far below a query's."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from gems_des.replay.replay import Replay

type Array = NDArray[Any]


def arrays(
    replay: Replay, table: str, codes: Mapping[str, dict[str, int]], *numbers: str
) -> Iterator[list[Array]]:
    """For each chunk, the text columns as their `codes`, which grow as need be, then `numbers`."""
    for chunk in replay.stored_chunks(table, *codes, *numbers):
        coded = [_coded(chunk[column], known) for column, known in codes.items()]
        yield coded + [chunk[column].to_numpy() for column in numbers]


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, which is 0 or more, with the places that hold it."""
    if len(keys):
        # The narrowest type, since NumPy sorts small integers in linear time.
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(keys[places[0]]), places


def _coded(text: pl.Series, codes: dict[str, int]) -> Array:
    if not isinstance(kind := text.dtype, pl.Enum):
        text = text.cast(kind := pl.Enum(text.unique().sort()))
    lookup = [codes.setdefault(label, len(codes)) for label in kind.categories.to_list()]
    return np.array(lookup, np.int32).take(text.to_physical().to_numpy())
