import pytest

import gems_des


def _levels(modify=0, cutoff=1):
    detects = enumerate((1, 2, 4, 8, 100), 1)
    return {f"level{n}": {"detect": d, "modify": modify, "cutoff": cutoff} for n, d in detects}


@pytest.fixture
def levels():
    """Makes a profile whose five levels share one `modify` and `cutoff`."""
    return _levels


@pytest.fixture
def space():
    """Makes a scenario with an observer, `eye`, at the origin, and no clutter or ir offsets.

    A target is a position, or a vessel's settings. By default it emits 100 in ir all round.
    """

    def load(targets=None, *, eye=None, duration=0.5, timeline=(), triggers=(), **settings):
        hot = {"systems": {"drive": {"emits": {"ir": 100}}}}
        vessels = {
            name: hot | (target if isinstance(target, dict) else {"position": target})
            for name, target in (targets or {}).items()
        }
        vessels["eye"] = {"position": [0, 0, 0], "emdar": True} | (eye or {})
        defaults = {"cosmic": False, "profiles": {"ir": _levels()}, "vessels": vessels}
        events = {"timeline": list(timeline), "triggers": list(triggers)}
        return gems_des.load({"duration": duration, "space": defaults | settings} | events)

    return load


@pytest.fixture
def look(space):
    """One cycle against one target: its blip, or the reason why there is none."""

    def run(target, **settings):
        replay = gems_des.run(space({"ship": target}, **settings))
        if len(replay.blips):
            return replay.blips.row(named=True)
        return replay.unseen["reason"].item() if len(replay.unseen) else None

    return run
