"""A study's runs on this machine's cores.

Each worker is a fresh interpreter that imports only gems_des. `multiprocessing` would import the
user's script again, which needs a main guard, and its pools break as a whole when one worker dies.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen
from threading import Lock, Thread

from gems_des.analysis.studies.design import Design, Run
from gems_des.analysis.studies.worker import Outcome, failure
from gems_des.errors import GemsError

ATTEMPTS = 3
"""A run that kills this many workers has failed."""
HEARTBEAT_S = 0.5
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def local_outcomes(design: Design, runs: Sequence[Run], workers: int) -> Generator[list[Outcome]]:
    """Outcomes as they come, and an empty list now and then while none does."""
    waiting, done = deque(runs), SimpleQueue[Outcome | Exception]()
    pool = [_Worker(design) for _ in range(min(workers, len(runs)))]

    def work(worker: _Worker) -> None:
        try:
            with suppress(IndexError):
                while True:
                    done.put(worker.outcome(waiting.popleft()))
        except Exception as error:
            done.put(error)
        finally:
            worker.dismiss()

    threads = [Thread(target=work, args=(worker,), daemon=True) for worker in pool]
    try:
        for thread in threads:
            thread.start()
        left = len(runs)
        while left:
            try:
                outcome = done.get(timeout=HEARTBEAT_S)
            except Empty:
                yield []
                continue
            if isinstance(outcome, Exception):
                raise GemsError(f"cannot run a worker: {outcome}") from outcome
            left -= 1
            yield [outcome]
    finally:
        waiting.clear()
        for worker in pool:
            worker.stop()
        for thread in filter(Thread.is_alive, threads):
            thread.join()


class _Worker:
    """A process, which is started again if it dies. Only `stop` may come from another thread."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._process: Popen[bytes] | None = None
        self._is_stopped, self._lock = False, Lock()

    def outcome(self, run: Run) -> Outcome:
        status = None
        for _ in range(ATTEMPTS):
            requests: list[object] = [run]
            with self._lock:
                if self._is_stopped:
                    break
                if self._process is None:
                    self._process, requests = _start(), [self._design, run]
                stdin, stdout = self._process.stdin, self._process.stdout
            assert stdin and stdout
            try:
                for request in requests:
                    pickle.dump(request, stdin)
                stdin.flush()
                outcome: Outcome = pickle.load(stdout)
                return outcome
            except OSError, EOFError, pickle.UnpicklingError:
                status = self.dismiss()
        cause = f"its worker died {ATTEMPTS} times, last with status {status}"
        return failure(self._design, run, f"{cause}; it may have run out of memory")

    def dismiss(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.returncode

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._process:
                self._process.kill()


def _start() -> Popen[bytes]:
    command = [sys.executable, "-P", "-m", "gems_des.analysis.studies.worker"]
    settings = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    # A session of its own keeps Ctrl-C for the parent, which ends the workers itself.
    return Popen(command, stdin=PIPE, stdout=PIPE, env=settings, start_new_session=True)
