"""How well EMDAR placed its contacts, and why it missed them."""

import polars as pl

from gems_des.analysis.aggregates.accuracy import blip_errors, error_by_range
from gems_des.replay.replay import Replay
from gems_des.views.charts.marks import (
    BLUE,
    CYAN,
    GREEN,
    GREY,
    MAGENTA,
    ORANGE,
    RED,
    VIOLET,
    Axis,
    Chart,
    Fill,
    Mark,
    NothingToPlot,
    bars,
    figures,
    first_rows,
    rows_axis,
)

BAND_DOTS = {
    "ionising": ("Ionising", MAGENTA, "triangle"),
    "visible": ("Visible", "#c9a100", "circle"),
    "ir": ("IR", RED, "square"),
    "radio": ("Radio", GREEN, "diamond"),
    "magnetic": ("Magnetic", BLUE, "x"),
}
"""Each band's label, colour and marker."""
MISS_FILLS: dict[str, Fill] = {
    "out_of_range": ("Out of range", ORANGE, "."),
    "masked": ("Masked", VIOLET, "x"),
    "background": ("Lost in background", CYAN, "-"),
    "faint": ("Too faint", "#8c6d46", "\\"),
    "corrupted": ("Corrupted", RED, "/"),
    "silent": ("Silent", GREY, "|"),
}
_NO_WATCH = "No EMDAR had a vessel to look for. Under `space`, give one of two `emdar: true`."
_MOST_DOTS, _FEWEST_IN_MEAN = 2_500, 5


def error_against_range(replay: Replay) -> Chart:
    """How far blips fell from their vessels, with each band's mean in steps of range."""
    errors = blip_errors(replay)
    if errors.is_empty():
        raise NothingToPlot(
            "No vessel ever showed on an EMDAR." if replay.row_count("unseen") else _NO_WATCH
        )
    means = error_by_range(errors).filter(
        pl.col("blips") >= min(_FEWEST_IN_MEAN, len(errors) // 50)
    )
    sample = errors.sample(min(len(errors), _MOST_DOTS), seed=0)
    tip = pl.format("{} blips, off by {} on average", "blips", figures(pl.col("error_mean")))
    cloud_look = (4, 0.3) if len(sample) > 600 else (6, 0.5)
    clouds, curves = [], []
    for band, (label, colour, marker) in BAND_DOTS.items():
        cloud = sample.filter(band=band).select(x="true_range", y="error")
        mean = means.filter(band=band).select(
            x="range_mean", y="error_mean", tip=f"{label}: " + tip
        )
        clouds.append(Mark("dots", cloud, "", colour, marker, *cloud_look))
        curves.append(Mark("line", mean.drop("tip"), "", colour, size=2.5))
        curves.append(Mark("dots", mean, f"{label} mean", colour, marker, 10))
    farthest = max(errors["true_range"].top_k(1))
    x = Axis("True range (grids)", (0, 1.04 * farthest or 1.0))
    y = Axis("Position error (grids)", (0, 1.05 * max(errors["error"].top_k(1)) or 1.0))
    return Chart("EMDAR error against range", x, y, clouds + curves)


def contact_cycles(replay: Replay) -> Chart:
    """The share of cycles in which each observer saw each target, and why not in the rest."""
    pairs = replay.table("contacts").filter(pl.col("target").is_not_null(), pl.col("cycles") > 0)
    if pairs.is_empty():
        raise NothingToPlot(_NO_WATCH)
    table, title = first_rows(pairs, "Contacts seen and missed")
    shares = table.select(
        pl.format("{} watching {}", "observer", "target").alias("pair"),
        pl.col("^.*_cycles$") * 100 / pl.col("cycles"),
    )
    fills = {"shown": ("Shown", GREEN, "")} | MISS_FILLS
    marks = bars(shares, {f"{word}_cycles": fill for word, fill in fills.items()}, "%")
    return Chart(title, Axis("Share of cycles (%)", (0, 100)), rows_axis(shares["pair"], 6), marks)
