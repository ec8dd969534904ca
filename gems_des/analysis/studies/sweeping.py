"""Running a scenario over a grid of values, many times each."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from time import monotonic

import polars as pl

from gems_des.analysis.studies.cluster import cluster_outcomes
from gems_des.analysis.studies.design import Design, Run, Vary, designed
from gems_des.analysis.studies.folder import OUTCOME_SCHEMA, StudyFolder, merged
from gems_des.analysis.studies.local import local_outcomes
from gems_des.analysis.studies.study import Study
from gems_des.analysis.studies.worker import Outcome, Runner
from gems_des.errors import GemsError
from gems_des.replay.subjects import ScenarioLike, as_scenario

MOST_WORKERS = 1024
_SAVE_EVERY_S = 2.0


def sweep(
    scenario: ScenarioLike,
    vary: Vary | None = None,
    reps: int = 1,
    path: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Study:
    """Run every combination of `vary`, as in `{"hq.power": [4, 8]}`, with the same `reps` seeds.

    With a `path`, the study is kept in that folder as it goes, and runs that are there already
    are not run again. `workers` is one for each core by default; 0 runs in this process.
    `scheduler` is the address of a Dask cluster to use instead. `progress` is called now and then
    with how many runs have ended, and how many there are in all.
    """
    if workers is not None and scheduler:
        raise GemsError("a cluster has its own workers; give either workers or a scheduler")
    if workers is not None and not 0 <= workers <= MOST_WORKERS:
        raise GemsError(f"workers is {workers}; it must be from 0 to {MOST_WORKERS}")
    settings = as_scenario(scenario)
    design = designed(settings, vary or {}, reps)
    log = _Log(design, None if path is None else StudyFolder(path), force=force)
    runs = log.missing()
    done = design.size - len(runs)
    try:
        with closing(_outcomes(design, runs, workers, scheduler)) as batches:
            for batch in batches:
                log.add(batch)
                done += len(batch)
                if progress:
                    progress(done, design.size)
    finally:
        study = log.finish()
    return study


def _outcomes(
    design: Design, runs: Sequence[Run], workers: int | None, scheduler: str | None
) -> Generator[list[Outcome]]:
    yield []
    if scheduler and runs:
        yield from cluster_outcomes(design, runs, scheduler)
    elif workers == 0:
        runner = Runner(design)
        yield from ([runner.outcome(run)] for run in runs)
    else:
        yield from local_outcomes(design, runs, workers or os.process_cpu_count() or 1)


class _Log:
    """The outcomes so far, which go to the folder every few seconds."""

    def __init__(self, design: Design, folder: StudyFolder | None, *, force: bool) -> None:
        self._design, self._folder = design, folder
        self._fresh: list[Outcome] = []
        self._saved_s = monotonic()
        if folder:
            folder.claim(design, force=force)
        self._parts = [folder.outcomes() if folder else merged([])]
        self._before = Study(design, self._parts[0]).results
        if folder:  # Even after a crash, the results must be those of the folder's design.
            folder.publish(self._before)

    def missing(self) -> list[Run]:
        """Seed by seed, so that an interrupted study has every variant's first replications."""
        succeeded = self._before.filter(pl.col("error").is_null())
        done = set(succeeded.select("variant", "seed").iter_rows())
        variants = range(len(self._design.variants))
        every = (Run(variant, seed) for seed in self._design.seeds for variant in variants)
        return [run for run in every if run not in done]

    def add(self, outcomes: list[Outcome]) -> None:
        self._fresh += outcomes
        if monotonic() - self._saved_s >= _SAVE_EVERY_S:
            self._save()

    def finish(self) -> Study:
        self._save()
        outcomes = merged(self._parts)
        study = Study(self._design, outcomes, self._folder.path if self._folder else None)
        if self._folder:
            self._folder.finish(outcomes, study.results)
        return study

    def _save(self) -> None:
        if self._fresh:
            rows = pl.from_dicts(self._fresh, infer_schema_length=None)
            part = pl.concat([pl.DataFrame(schema=OUTCOME_SCHEMA), rows], how="diagonal_relaxed")
            if self._folder:
                self._folder.add(part)
            self._parts.append(part)
            self._fresh, self._saved_s = [], monotonic()
