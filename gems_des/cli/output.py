"""What the terminal shows. Users' text is never markup, and never holds a control code."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from time import monotonic
from typing import IO, override

from rich.console import Console
from rich.text import Text

from gems_des.errors import GemsError

_PROGRESS_AFTER_S = 1.0


class _Console(Console):
    @override
    def on_broken_pipe(self) -> None:
        _mute(self.file)  # Rich would exit with 1, which says that an expectation failed.


def console(*, stderr: bool = False) -> Console:
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def emit(texts: Iterable[str]) -> None:
    """Write a file's content to stdout as UTF-8, whatever the terminal's encoding."""
    try:
        sys.stdout.flush()
        for text in texts:
            sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    except BrokenPipeError:
        _mute(sys.stdout)


def _mute(stream: IO[str]) -> None:
    """The reader has had enough, as `head` does. The command still ends with its own status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def plain(text: object, style: str = "") -> Text:
    """Text with each control code, and whatever the terminal cannot encode, spelt out."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
    encoding = sys.stdout.encoding or "utf-8"
    return Text(shown.encode(encoding, "backslashreplace").decode(encoding), style)


def say(text: object = "", style: str = "") -> None:
    """Print a line. The terminal wraps it, so that paths and commands can be copied whole."""
    console().print(plain(text, style), soft_wrap=True)


def note(text: object) -> None:
    """Print an aside, which stays out of a pipe."""
    console(stderr=True).print(plain(text, "dim"), soft_wrap=True)


def warn(text: object) -> None:
    console(stderr=True).print(Text("warning: ", "yellow") + plain(text), soft_wrap=True)


def report(error: GemsError) -> None:
    for problem in error.problems:
        console(stderr=True).print(Text("error: ", "bold red") + plain(problem), soft_wrap=True)


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with how much is done. Quick work shows no bar."""
    from rich.progress import Progress

    out = console(stderr=True)
    bar = Progress(console=out, transient=True, auto_refresh=False, disable=not out.is_terminal)
    task, next_s = bar.add_task(label, total=total), monotonic() + _PROGRESS_AFTER_S

    def advance(done: float) -> None:
        nonlocal next_s
        if monotonic() >= next_s:
            next_s = monotonic() + 0.1
            bar.start()
            bar.update(task, completed=done, refresh=True)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


@cache
def announce_compiling() -> None:
    """Say so, once, if numba finds a kernel missing from its cache."""
    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, _: object) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                note("Compiling the physics; this happens once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
