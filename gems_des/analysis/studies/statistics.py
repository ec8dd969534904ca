"""Means over replications, and how sure they are."""

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

from gems_des.errors import GemsError

_VALUE, _N, _MEAN = pl.col("value"), pl.col("n"), pl.col("mean")


def mean_intervals(samples: pl.DataFrame, by: list[str], confidence: float) -> pl.DataFrame:
    """`n`, `mean`, `low` and `high` of each group's `value`s, by Student's t.

    Null values are left out. Fewer than two values have no interval.
    """
    groups = _groups(samples, by, error=_VALUE.std() / _VALUE.count().sqrt())
    freedom = np.maximum(groups["n"].to_numpy() - 1, 1)
    half = pl.col("error") * pl.Series(stdtrit(freedom, _upper_tail(confidence)))
    return groups.select(*by, _N, _MEAN, low=_MEAN - half, high=_MEAN + half)


def share_intervals(samples: pl.DataFrame, by: list[str], confidence: float) -> pl.DataFrame:
    """The same for values of 0 and 1. Wilson's interval stays wide when few trials end alike."""
    weight = float(ndtri(_upper_tail(confidence))) ** 2 / _N
    middle = (_MEAN + weight / 2) / (1 + weight)
    half = (weight * _MEAN * (1 - _MEAN) + weight**2 / 4).sqrt() / (1 + weight)
    return _groups(samples, by).with_columns(
        low=(middle - half).clip(0, _MEAN), high=(middle + half).clip(_MEAN, 1)
    )


def share_change_intervals(samples: pl.DataFrame, by: list[str], confidence: float) -> pl.DataFrame:
    """The same for paired differences of such values, by Agresti and Min's adjusted interval."""
    net, size = _MEAN * _N, _N + 2
    error = (pl.col("flips") + 1 - net**2 / size).sqrt() / size
    half = float(ndtri(_upper_tail(confidence))) * error
    return _groups(samples, by, flips=_VALUE.abs().sum()).select(
        *by, _N, _MEAN, low=(net / size - half).clip(-1), high=(net / size + half).clip(None, 1)
    )


def _groups(samples: pl.DataFrame, by: list[str], **more: pl.Expr) -> pl.DataFrame:
    groups = samples.group_by(by, maintain_order=True)
    return groups.agg(n=_VALUE.count().cast(pl.Int64), mean=_VALUE.mean(), **more)


def checked_confidence(confidence: float) -> float:
    if not 0.5 <= confidence < 1:
        raise GemsError(f"a confidence of {confidence:g} is out of range: give 0.95 for 95%")
    return confidence


def _upper_tail(confidence: float) -> float:
    return (1 + checked_confidence(confidence)) / 2
