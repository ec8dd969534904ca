"""A study's runs on a Dask cluster, whose workers need none of the client's files."""

import pickle
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from gems_des.analysis.studies.design import Design, Run
from gems_des.analysis.studies.local import HEARTBEAT_S
from gems_des.analysis.studies.worker import Outcome, Runner, failure
from gems_des.errors import GemsError

CONNECT_S = 10
NO_WORKERS_S = 120
_BATCH_S = 0.5
"""Long enough to hide the scheduler's cost for a task, and little to lose with a worker."""


def cluster_outcomes(design: Design, runs: Sequence[Run], address: str) -> Generator[list[Outcome]]:
    """Outcomes as they come, and an empty list now and then while none does."""
    try:
        from distributed import Client
    except ImportError:
        raise GemsError("a cluster needs Dask: pip install 'gems-des[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GemsError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield from _Dispatch(client, design, runs).outcomes()
        except OSError, CancelledError:
            way_out = "a study's folder keeps the runs so far, and a repeat does the rest"
            raise GemsError(f"lost the scheduler at {address}; {way_out}") from None
        except ImportError as error:
            raise GemsError(
                f"install gems-des on every worker and the scheduler: {error}"
            ) from None


class _Dispatch:
    """Keeps two batches under way for each of the cluster's threads, as workers come and go."""

    def __init__(self, client: Any, design: Design, runs: Sequence[Run]) -> None:
        self._client, self._design = client, design
        # A task, unlike scattered data, is made again if every worker that held it dies.
        self._runner = client.submit(_runner, pickle.dumps(design), pure=False)
        self._waiting, self._suspects = deque(runs), deque[Run]()
        self._batches: dict[Any, list[Run]] = {}
        self._done = SimpleQueue[Any]()
        self._size, self._threads = 1, 0
        self._counted_s, self._staffed_s = -HEARTBEAT_S, monotonic()

    def outcomes(self) -> Generator[list[Outcome]]:
        while self._waiting or self._suspects or self._batches:
            self._count_threads()
            self._submit()
            found = []
            with suppress(Empty):
                found = self._collect(self._done.get(timeout=HEARTBEAT_S))
            yield found

    def _count_threads(self) -> None:
        if (now_s := monotonic()) - self._counted_s < HEARTBEAT_S:
            return
        if self._client.status != "running":
            raise OSError("the connection closed")
        self._threads, self._counted_s = sum(self._client.nthreads().values()), now_s
        if self._threads:
            self._staffed_s = now_s
        elif now_s - self._staffed_s > NO_WORKERS_S:
            raise GemsError(f"the cluster has had no worker for {NO_WORKERS_S} s; start one")

    def _submit(self) -> None:
        while (self._waiting or self._suspects) and len(self._batches) < 2 * self._threads:
            if self._suspects:
                batch = [self._suspects.popleft()]
            else:
                size = min(self._size, 1 + len(self._waiting) // (2 * self._threads))
                batch = [self._waiting.popleft() for _ in range(size)]
            future = self._client.submit(_timed, self._runner, pickle.dumps(batch), pure=False)
            self._batches[future] = batch
            future.add_done_callback(self._done.put)

    def _collect(self, future: Any) -> list[Outcome]:
        from distributed import KilledWorker

        batch = self._batches.pop(future)
        try:
            taken_s, outcomes = future.result(timeout=NO_WORKERS_S)
        except KilledWorker:
            if len(batch) == 1:
                cause = "it killed several workers; it may have run out of memory"
                return [failure(self._design, batch[0], cause)]
            self._suspects += batch  # Each goes alone next, so that only the culprit fails.
            return []
        self._size = max(1, min(2 * self._size, int(_BATCH_S * len(batch) / (taken_s + 1e-6))))
        return list(outcomes)


def _runner(design: bytes) -> Runner:
    return Runner(pickle.loads(design))


def _timed(runner: Runner, batch: bytes) -> tuple[float, list[Outcome]]:
    started_s = monotonic()
    outcomes = runner.outcomes(pickle.loads(batch))
    return monotonic() - started_s, outcomes
