"""The analysis plots of a replay, by name."""

from collections.abc import Callable
from functools import cache
from inspect import signature

import holoviews as hv

from gems_des.errors import GemsError, suggest
from gems_des.replay.subjects import ReplayLike, as_replay
from gems_des.views.charts import emdar as plots_emdar
from gems_des.views.charts import latency as plots_latency
from gems_des.views.charts import sequence as plots_sequence
from gems_des.views.charts import usage as plots_usage
from gems_des.views.charts.drawing import drawn
from gems_des.views.charts.marks import Chart
from gems_des.views.ground.terrain_plot import Backend

CHARTS: dict[str, Callable[..., Chart]] = {
    "latency": plots_latency.latency_distribution,
    "latency-time": plots_latency.latency_through_time,
    "time-spent": plots_latency.where_time_went,
    "sequence": plots_sequence.sequence,
    "availability": plots_usage.availability,
    "load": plots_usage.load,
    "exposure": plots_usage.exposure,
    "emdar-error": plots_emdar.error_against_range,
    "emdar-contacts": plots_emdar.contact_cycles,
}


def chart_of(
    replay: ReplayLike, name: str, flow: str | None = None, message: int | None = None
) -> Chart:
    if name not in CHARTS:
        raise GemsError(f"there is no plot '{name}'; {suggest(name, CHARTS)}")
    choices = {k: v for k, v in {"flow": flow, "message": message}.items() if v is not None}
    for choice in choices:
        takers = [key for key, chart in CHARTS.items() if choice in signature(chart).parameters]
        if name not in takers:
            raise GemsError(
                f"'{name}' is not drawn for one {choice}; only {', '.join(takers)} can be"
            )
    return CHARTS[name](as_replay(replay), **choices)


def plot(
    replay: ReplayLike,
    name: str,
    *,
    flow: str | None = None,
    message: int | None = None,
    backend: Backend = "bokeh",
) -> hv.Overlay:
    """An analysis plot as a HoloViews overlay, which a notebook shows.

    `name` is latency, latency-time, time-spent or sequence, each of one `flow` or of them all; or
    availability, load, exposure, emdar-error or emdar-contacts. A sequence is of the slowest
    message unless `message` is given.
    """
    chart = chart_of(replay, name, flow, message)
    _prepare_notebook(backend)
    hv.Store.set_current_backend(backend)
    return drawn(chart, backend)


@cache
def _prepare_notebook(backend: Backend) -> None:
    """Its scripts go inline, so that a plot shows with no network."""
    hv.extension(backend, inline=True, logo=False)
