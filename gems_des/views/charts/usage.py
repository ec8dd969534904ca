"""Which links were up, which radios were busy, and who was heard."""

import polars as pl

from gems_des.analysis.aggregates.usage import emitter_exposure, link_availability, radio_load
from gems_des.replay.replay import Replay
from gems_des.views.charts.marks import (
    AMBER,
    BLUE,
    LINK_FILLS,
    RED,
    Axis,
    Chart,
    NothingToPlot,
    bars,
    first_rows,
    link_name,
    rows_axis,
)

_SHARE = "Share of the run (%)"


def _percent(table: pl.DataFrame, replay: Replay) -> pl.DataFrame:
    return table.with_columns((pl.col("^.*_s$") * 100 / replay.end_s).fill_nan(0.0))


def availability(replay: Replay) -> Chart:
    """Each link's share of the run in each state. The least available of those used come first."""
    links = link_availability(replay)
    if links.is_empty():
        raise NothingToPlot("No two transceivers were ever in range. `gems links` says why.")
    table, title = first_rows(links, "Link availability")
    known_s = pl.sum_horizontal("^.*_s$")
    table = table.select(link_name(), "^.*_s$", before_s=(replay.end_s - known_s).round(6))
    parts = {f"{state}_s": fill for state, fill in LINK_FILLS.items()}
    parts["before_s"] = ("Not yet in reach", "#b4bcc8", "")
    marks = bars(_percent(table, replay), parts, "%")
    return Chart(title, Axis(_SHARE, (0, 100)), rows_axis(table["link"], 6), marks)


def load(replay: Replay) -> Chart:
    """Each transceiver's share of the run on the air. Near 100%, its queue grows without end."""
    if not replay.row_count("hops"):
        raise NothingToPlot("No radio transmitted. Add a flow under `traffic` in the scenario.")
    table, title = first_rows(radio_load(replay), "Radio load")
    parts = {"airtime_s": ("On air", BLUE, ""), "lost_s": ("Failed hops", RED, "x")}
    marks = bars(_percent(table, replay), parts, "%")
    right = min(100, 110 * max(table["load"].fill_null(0))) or 100
    return Chart(title, Axis(_SHARE, (0, right)), rows_axis(table["radio"]), marks)


def exposure(replay: Replay) -> Chart:
    """For how long other sides' sensors confirmed each emitter, or only heard it faintly."""
    emitters = emitter_exposure(replay)
    if not any(emitters["heard_s"]):
        if any(unit.type == "sensor" for unit in replay.scenario.units.values()):
            raise NothingToPlot("No sensor heard another side. `gems exposure` shows how nearly.")
        raise NothingToPlot("Nobody was listening. Add a sensor on another side to see exposure.")
    table, title = first_rows(emitters, "Exposure to other sides")
    table = table.with_columns(faint_s=(pl.col("heard_s") - pl.col("confirmed_s")).round(9))
    parts = {"confirmed_s": ("Confirmed", RED, ""), "faint_s": ("Faint", AMBER, "/")}
    x = Axis("Time heard (s)", (0, 1.03 * max(table["heard_s"])))
    return Chart(title, x, rows_axis(table["emitter"]), bars(table, parts, " s"))
