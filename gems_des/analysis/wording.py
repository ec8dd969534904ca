"""Numbers as sentences show them."""

import math


def number(value: float) -> str:
    """Three figures, and no exponent for a large one."""
    return f"{value:,.0f}" if 999 < abs(value) < math.inf else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    """Such as `1 hop` or `3 hops`."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
