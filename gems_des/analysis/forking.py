"""The same run with a change from some time on."""

import os
from collections.abc import Mapping

import polars as pl
from pydantic_core import to_json

from gems_des.analysis.comparing import first_parting
from gems_des.clock import Phase, Steps
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.manifest import Parent
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ReplayLike, as_replay
from gems_des.scenario.changes import as_values, changed
from gems_des.scenario.quantities import TIME
from gems_des.simulation import Simulation
from gems_des.simulation.kept_inputs import WITH_THE_TIMELINE


def fork(
    replay: ReplayLike,
    at: float | str,
    values: Mapping[str, object],
    path: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Replay:
    """Run a replay again with new `values` from the time `at`, as in `{"buzz.active": False}`.

    What users or an operator did to the parent after that time is left out. With a `path`, the
    fork is written there.
    """
    return forked(as_replay(replay), at, values, path, force=force).run()


def forked(
    parent: Replay,
    at: float | str,
    values: Mapping[str, object],
    path: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Simulation:
    """The simulation of a fork, ready to run."""
    time_s = _time_within(parent, at)
    if not values:
        raise GemsError("a fork needs a change; give one, as in --set buzz.active=false")
    if path and parent.is_kept_at(path):
        raise GemsError(f"{path} is the parent itself; give the fork a name of its own")
    _, changes = changed(parent.scenario_at(time_s), values)
    simulation = Simulation(
        parent.scenario,
        path,
        force=force,
        inputs=_inputs(parent, time_s, as_values(changes)),
        parent=Parent(name=parent.path.name if parent.path else parent.header.name, time_s=time_s),
    )
    simulation.env.process(_check_past(simulation, parent, time_s))
    return simulation


def _time_within(parent: Replay, at: float | str) -> float:
    time_s = TIME.argument("the time of a fork", at)
    if time_s > parent.end_s + INSTANT_S:
        raise GemsError(f"the replay ends at {parent.end_s:g} s; fork it at or before that time")
    return time_s


def _inputs(parent: Replay, time_s: float, values: Mapping[str, object]) -> pl.DataFrame:
    """The parent's inputs up to the fork, and then its change, so that this has the last word."""
    is_now = pl.col("time_s") >= time_s - INSTANT_S
    # A routing choice of this instant was made for a world that the fork is about to change.
    kept = parent.table("inputs", end_s=time_s).filter(~is_now | (pl.col("kind") != "route"))
    beat = max(kept.filter(is_now)["beat"], default=WITH_THE_TIMELINE)
    change = (time_s, beat, "set", to_json(values).decode())
    return pl.concat([kept, pl.DataFrame([change], kept.schema, orient="row")])


def _check_past(simulation: Simulation, parent: Replay, time_s: float) -> Steps:
    """A replay from a version with other rules would give a fork with another past."""
    yield simulation.env.at(time_s, Phase.USERS)
    if parting := first_parting(parent, simulation.snapshot(), until_s=time_s - 2 * INSTANT_S):
        raise GemsError(
            f"this replay, written by version {parent.header.version}, does not run the same "
            f"again from {parting.time_s:g} s on, so it cannot be forked; see `gems verify`"
        )
