"""The metrics of a run, worked out from its tables."""

from typing import TYPE_CHECKING

from gems_des.replay.buffers import TIME_DECIMALS
from gems_des.replay.flow_metrics import flow_metrics
from gems_des.replay.sensor_metrics import sensor_metrics
from gems_des.replay.space_metrics import emdar_metrics

if TYPE_CHECKING:
    from gems_des.replay.replay import Metrics, Replay

MOST_LISTED_PAIRS = 10_000
"""Past this, a pair in which nothing was heard is listed only if it is expected."""


def measure(replay: Replay) -> Metrics:
    ground = flow_metrics(replay) | sensor_metrics(replay, MOST_LISTED_PAIRS)
    rounded = {
        name: round(value, TIME_DECIMALS) if value and name.endswith("_s") else value
        for name, value in ground.items()
    }
    return rounded | emdar_metrics(replay, MOST_LISTED_PAIRS)
