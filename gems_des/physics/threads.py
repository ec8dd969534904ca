"""Sharing a kernel's work among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def in_parts(work: Callable[[int, int], None], most_parts: int) -> None:
    """Call `work(part, parts)` for all parts at once. A lone part starts no thread."""
    parts = max(1, min(os.process_cpu_count() or 1, most_parts))
    with ThreadPoolExecutor(parts) as pool:
        others = [pool.submit(work, part, parts) for part in range(1, parts)]
        work(0, parts)
        for other in others:
            other.result()
