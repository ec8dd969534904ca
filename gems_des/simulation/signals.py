"""Lets a run put its replay away before Ctrl-C or SIGTERM takes effect."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


@contextmanager
def signals_put_off(wind_up: Callable[[], None]) -> Iterator[None]:
    """A first signal calls `wind_up`, and comes again after the block. A second acts at once."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS if is_main}
    handlers = {n: old for n, old in handlers.items() if old not in (None, signal.SIG_IGN)}
    received: list[int] = []

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def put_off(number: int, _frame: object) -> None:
        received.append(number)
        restore()
        wind_up()

    for number in handlers:
        signal.signal(number, put_off)
    try:
        yield
    finally:
        restore()
    if received:
        signal.raise_signal(received[0])
