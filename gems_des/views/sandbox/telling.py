"""What the page is told beside the map. Of a mission, only what its student may know."""

from typing import Any

import polars as pl

from gems_des.analysis.course import missions
from gems_des.analysis.explanations.explaining import Explanation
from gems_des.analysis.studies.values import value_text
from gems_des.physics.radio import UNIT_TYPES
from gems_des.replay.state import BANDWIDTHS
from gems_des.replay.state_sightings import last_fixes
from gems_des.replay.viewpoint import SideReplay
from gems_des.scenario.quantities import FREQUENCY
from gems_des.scenario.units import MAST
from gems_des.views.sandbox.draft import Draft, Run

MOST_CONES = 24


def about(draft: Draft) -> dict[str, Any]:
    """All that an edit can change, apart from the map."""
    scenario, run = draft.scenario, draft.run
    generated = scenario.terrain.generate
    flows = {name: flow.model_dump() for name, flow in scenario.traffic.items()}
    return {
        "name": scenario.name,
        "description": scenario.description,
        "duration": f"{value_text(scenario.duration_s)} s",
        "terrain_seed": generated and str(generated.seed),
        "script": len(scenario.timeline) + len(scenario.triggers),
        "flows": [{"name": name} | flow for name, flow in flows.items()],
        "undo": draft.undos[-1].label if draft.undos else None,
        "redo": draft.redos[-1].label if draft.redos else None,
        "is_edited": scenario != draft.start,
        "file_problems": draft.file_problems,
        "has_run": run is not None,
        "is_run_current": run is not None and run.attempt == scenario,
        "mission": draft.opened.mission and _mission(draft),
    }


def free_limits(draft: Draft) -> dict[str, Any]:
    """What may be set on any unit outside a mission, in the shape of a mission's limits."""
    dial, band = (0, 10), (FREQUENCY.low, FREQUENCY.high)
    grid = draft.scenario.grid
    return {
        "position": ((0, 0), (grid.width_km, grid.height_km)),
        "power": dial,
        "sensitivity": dial,
        "mast": (MAST.low, MAST.high),
        "frequency": band,
        "scan": band,
        "bandwidth": BANDWIDTHS,
        "active": True,
    }


def _mission(draft: Draft) -> dict[str, Any]:
    task, units = draft.opened.mission, draft.scenario.units
    assert task
    added = [name for name in units if name not in draft.start.units]
    sentences = [task.objectives.get(metric) or "" for metric in draft.opened.expect]
    return {
        "briefing": task.briefing,
        "side": task.side,
        "is_secret": draft.is_secret,
        "objectives": [sentence for sentence in sentences if sentence],
        "hints": task.hints[: draft.hints_given],
        "hints_left": len(task.hints) - draft.hints_given,
        "added": added,
        "limits": {
            n: missions.limits_of(draft.opened, draft.scenario, n).model_dump() for n in units
        },
        "stock": {
            kind: stock.model_dump()
            | {"left": stock.most - sum(units[n].type == kind for n in added)}
            for kind, stock in task.place.items()
        },
    }


def debriefing(draft: Draft) -> dict[str, Any] | None:
    """How a mission's last run went, and what the student's sensors learnt of the hidden in it."""
    if not (draft.run and (task := draft.opened.mission)) or draft.run.replay.header.cut_short:
        return None
    results = [objective._asdict() for objective in missions.objectives(draft.run.replay)]
    learnt = _contacts(draft.run, task.side) if draft.is_secret else {"fixes": [], "cones": []}
    return {"results": results} | learnt


def _contacts(run: Run, side: str) -> dict[str, Any]:
    found = SideReplay(run.replay, side).sightings
    latest = last_fixes(found).group_by("emitter", maintain_order=True).last()
    fixes = latest.select("x_km", "y_km", "frequency_mhz", "type", name="emitter")
    faint = found.filter(pl.col("bearing_deg").is_not_null()).select("sensor", "bearing_deg")
    cones = faint.unique(maintain_order=True).head(MOST_CONES).iter_rows()
    return {
        "fixes": [fix | {"type": UNIT_TYPES.index(fix["type"])} for fix in fixes.to_dicts()],
        "cones": [[*run.attempt.units[sensor].position_km, bearing] for sensor, bearing in cones],
    }


def explained(draft: Draft, found: Explanation) -> dict[str, Any]:
    """Where enemies are hidden, it would mislead to say that nobody hears a fix."""
    fixes = [
        {
            "change": fix.change,
            "cost": (fix.delay.strip("-") if draft.is_secret else fix.cost),
            "is_allowed": draft.allows(fix.scenario),
        }
        for fix in found.fixes
    ]
    return {"verdict": found.verdict, "goal": found.goal, "fixes": fixes}
