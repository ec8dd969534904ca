"""The sections of a run's summary that tell of EMDAR."""

from collections.abc import Iterator

from gems_des.physics.emdar_records import FATES
from gems_des.replay.replay import Replay

type Section = tuple[str, tuple[str, ...], list[tuple[object, ...]]]
"""A title, headers and rows."""

_LOSSES = FATES[:-1]


def space_sections(replay: Replay) -> Iterator[Section]:
    if replay.scenario.space is None:
        return
    metrics, vessels = replay.metrics, sorted(replay.scenario.space.vessels)
    observers = [name for name in vessels if f"{name}.cycles" in metrics]
    pairs = [(o, t) for o in observers for t in vessels if f"{o}.{t}.shown_cycles" in metrics]

    def values(subject: str, *names: str) -> Iterator[float | None]:
        for name in names:
            value = metrics[f"{subject}.{name}"]
            scale, decimals = (100, 1) if name.endswith("_share") else (1, 3)
            yield value and round(scale * value, 1 if "error" in name else decimals)

    seen = ("first_contact_s", "shown_share", "error_mean", "error_max")
    yield (
        "EMDAR contacts (errors in grids)",
        ("observer", "target", "first s", "shown %", "mean error", "max error"),
        [(o, t, *values(f"{o}.{t}", *seen)) for o, t in pairs],
    )
    losses = {(o, t): [metrics[f"{o}.{t}.{loss}_cycles"] for loss in _LOSSES] for o, t in pairs}
    met = [i for i in range(len(_LOSSES)) if any(counts[i] for counts in losses.values())]
    yield (
        "Cycles lost",
        ("observer", "target", *(_LOSSES[i].replace("_", " ") for i in met)),
        [(*pair, *(counts[i] for i in met)) for pair, counts in losses.items() if any(counts)],
    )
    load = ("cycles", "false_alarms", "false_alarms_per_cycle", "false_alarm_share")
    yield (
        "False alarms",
        ("observer", "cycles", "false blips", "a cycle", "% of blips"),
        [(name, *values(name, *load)) for name in observers],
    )
