"""Does a study's runs, wherever it finds itself. As a program, it is one local worker."""

import os
import pickle
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import Any

from gems_des.analysis.studies.design import Design, Run
from gems_des.errors import GemsError
from gems_des.replay.manifest import VERSION
from gems_des.simulation import run

type Outcome = dict[str, Any]
"""`key`, `seed` and `error`; and unless the run failed, `met` and every metric."""


class Runner:
    def __init__(self, design: Design) -> None:
        if design.version != VERSION:
            raise GemsError(
                f"a worker has gems_des {VERSION} and this study needs {design.version}; "
                "install the same version on every machine"
            )
        self._design = design
        self._scenario = lru_cache(256)(design.scenario)

    def __reduce__(self) -> tuple[Any, ...]:
        return Runner, (self._design,)

    def outcome(self, task: Run) -> Outcome:
        try:
            scenario = self._scenario(task.variant)
            replay = run(scenario.bound(scenario.context, seed=task.seed))
            met = all(found.met for found in replay.expectations) if scenario.expect else None
            return _row(self._design, task) | {"error": None, "met": met} | replay.metrics
        except GemsError as error:
            return failure(self._design, task, str(error))
        except Exception as error:
            return failure(self._design, task, f"{type(error).__name__}: {error}")

    def outcomes(self, tasks: Iterable[Run]) -> list[Outcome]:
        return [self.outcome(task) for task in tasks]


def failure(design: Design, task: Run, error: str) -> Outcome:
    return _row(design, task) | {"error": error}


def _row(design: Design, task: Run) -> Outcome:
    return {"key": design.variants[task.variant].key, "seed": task.seed}


def _serve() -> None:
    """Read a design and then runs from stdin, and answer each on stdout."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not land among the answers.
    requests = SimpleQueue[Any]()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)  # The parent is gone, so even a run under way is of no use.

    Thread(target=listen, daemon=True).start()
    runner = Runner(requests.get())
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(runner.outcome(requests.get()), answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
