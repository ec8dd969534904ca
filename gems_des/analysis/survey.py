"""The ground at one moment: every link, every sensor's hearing, and a unit's line of sight."""

import numpy as np
import polars as pl

from gems_des.analysis.moment import Moment
from gems_des.physics.compiled import Floats, Ints
from gems_des.physics.field import hearing_terms, link_terms
from gems_des.physics.heatmap import survival_map
from gems_des.physics.radio import LINK_STATES, SENSOR, TIERS, TRANSCEIVER, UNIT_TYPES, hop_time_s
from gems_des.radio.field import Field
from gems_des.replay.subjects import SubjectLike, as_subject, scenario_of
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import MAST


def links(subject: SubjectLike, at_s: float | str = 0.0) -> pl.DataFrame:
    """Every directed link between transceivers of one side."""
    return link_table(Moment.of(subject, at_s).settings)


def exposure(subject: SubjectLike, at_s: float | str = 0.0) -> pl.DataFrame:
    """Every sensor against every emitter, as if that were transmitting."""
    return exposure_table(Moment.of(subject, at_s).settings)


def link_table(scenario: Scenario) -> pl.DataFrame:
    """The links under these very settings. Out of range, the powers are those of a clear path."""
    field = Field.of(scenario)
    units = field.units
    is_radio = units["type"] == TRANSCEIVER
    is_link = is_radio[:, None] & is_radio & (units["side"][:, None] == units["side"])
    pairs = np.ascontiguousarray(np.argwhere(is_link & ~np.eye(len(units), dtype=bool)))
    states, survival, received, signal = link_terms(
        units, pairs, field.constants, field.elevation_m, field.interference
    ).T
    senders, receivers = pairs.T
    interference = np.where(np.isnan(signal), np.nan, field.interference[receivers])
    delays_s = np.array([hop_time_s(f, scenario.physics.delay) for f in units["frequency_mhz"]])
    columns = {
        "sender": _labels(field.names, senders),
        "receiver": _labels(field.names, receivers),
        "state": _labels(LINK_STATES, states),
        "distance_km": _distances_km(field, pairs),
        "terrain_loss": _loss(survival),
        "received": received,
        "signal": signal,
        "interference": interference,
        "margin": signal - scenario.physics.noise_floor - interference,
        "delay_s": delays_s[senders],
    }
    return pl.DataFrame(columns, nan_to_null=True)


def exposure_table(scenario: Scenario) -> pl.DataFrame:
    """The sensors' hearing under these very settings; a scan's is the best of one pass."""
    field = Field.of(scenario)
    is_sensor = field.units["type"] == SENSOR
    pairs = np.ascontiguousarray(np.argwhere(is_sensor[:, None] & ~is_sensor))
    terms = hearing_terms(
        field.units, pairs, field.constants, field.elevation_m, field.interference
    )
    for sensor in field.scans:
        terms[pairs[:, 0] == sensor] = field.over_a_pass(sensor)[~is_sensor, :4]
    tiers, survival, received, threshold = terms.T
    columns = {
        "sensor": _labels(field.names, pairs[:, 0]),
        "emitter": _labels(field.names, pairs[:, 1]),
        "tier": _labels(TIERS, tiers),
        "received": received,
        "threshold": threshold,
        "distance_km": _distances_km(field, pairs),
        "terrain_loss": _loss(survival),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def heatmap(scenario: SubjectLike, unit: str, mast: float | str = 5.0) -> Floats:
    """The share of a unit's signal that survives to a mast in each cell, north row first."""
    scenario = scenario_of(as_subject(scenario))
    settings, grid = scenario.units[scenario.named(unit, *UNIT_TYPES)], scenario.grid
    mast_m = MAST.argument("mast", mast)
    column, row = grid.cell_of(*settings.position_km)
    z_m = float(grid.elevation_m[row, column]) + settings.mast_m
    return survival_map(grid.elevation_m, grid.cell_m, grid.peak_m, column, row, z_m, mast_m)[::-1]


def _labels(labels: list[str] | tuple[str, ...], codes: Ints | Floats) -> pl.Series:
    return pl.Series(labels, dtype=pl.String).gather(codes.astype(np.int64))


def _distances_km(field: Field, pairs: Ints) -> Floats:
    east_km, north_km = (np.diff(field.units[axis][pairs])[:, 0] for axis in ("x_km", "y_km"))
    distances_km: Floats = np.hypot(east_km, north_km)
    return distances_km


def _loss(survival: Floats) -> Floats:
    return 1 / np.where(survival > 0, survival, np.nan)
