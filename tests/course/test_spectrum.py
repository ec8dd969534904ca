"""The spectrum and the waterfall, against the formula and against what a run detected."""

import os
import subprocess
import sys

import polars as pl
import pytest

import gems_des
from gems_des import GemsError
from tests.builders import jammer, sensor

HEIGHT = 1.21  # Two 5 m masts on the default ground, which is 100 m high.


def field(**more):
    def unit(kind, x_km, frequency_mhz, **rest):
        return {"type": kind, "position": [x_km, 1], "frequency": frequency_mhz} | rest

    units = {
        "owl": unit("sensor", 1, 2000),
        "own": unit("transceiver", 10, 1000),
        "foe": unit("transceiver", 2, 500, side="red", bandwidth="medium"),
        "mate": unit("transceiver", 3, 500, side="red"),
        "far": unit("transceiver", 10, 800, side="red", emission="continuous"),
        "buzz": unit("jammer", 4, 100, side="red", bandwidth="wide", active=False),
    }
    return gems_des.load({"duration": 20, "units": units} | more)


def test_each_peak_follows_the_formula_wherever_the_sensor_is_tuned():
    peaks = {row["emitter"]: row for row in gems_des.spectrum(field(), "owl").to_dicts()}
    assert peaks.keys() == {"foe", "mate", "far", "own"}
    assert peaks["foe"]["received"] == pytest.approx(5 * HEIGHT * 2 / 2**2)
    assert peaks["foe"]["signal"] == pytest.approx(peaks["foe"]["received"] / 2)
    assert (peaks["foe"]["threshold"], peaks["foe"]["tier"]) == (1.75, "faint")
    assert peaks["own"]["received"] == pytest.approx(5 * HEIGHT / 10**2)
    assert peaks["own"]["tier"] == "none"


def test_a_jammer_raises_the_threshold_only_in_its_band():
    scenario = field().with_values({"buzz.active": True, "buzz.frequency": 480})
    peaks = gems_des.spectrum(scenario, "owl")
    thresholds = dict(peaks.select("emitter", "threshold").rows())
    assert thresholds["mate"] == pytest.approx(1.75 + 5 * HEIGHT * 1000 / 480 / 4**2 * 0.3)
    assert thresholds["far"] == thresholds["buzz"] == 1.75


def test_a_side_gets_no_foreign_name_and_nothing_foreign_below_the_floor():
    peaks = gems_des.spectrum(field(), "owl", side="blue")
    assert peaks.select("emitter", "frequency_mhz").rows() == [(None, 500)] * 2 + [("own", 1000)]


def test_only_a_sensor_has_a_spectrum():
    with pytest.raises(GemsError, match="is a transceiver"):
        gems_des.spectrum(field(), "own")


def test_the_waterfall_follows_transmissions_and_changes():
    timeline = [
        {"at": 2.25, "set": {"foe.power": 10}},
        {"at": 5, "set": {"buzz.active": True}},
        {"at": 8, "set": {"physics.sensor_gain": 2}},
        {"at": 10, "set": {"buzz.bandwidth": "narrow", "owl.position": [2, 1]}},
        {"at": 15, "set": {"owl.active": False}},
    ]
    traffic = {"talk": {"from": "foe", "to": "mate", "start": 2}}
    fall = gems_des.waterfall(gems_des.run(field(timeline=timeline, traffic=traffic)), "owl")
    columns = ("start_s", "end_s", "width_mhz", "received")
    loud, near = 5 * HEIGHT * 10 / 4**2, 5 * HEIGHT * 10 / 3**2
    expected = {
        "foe": [(2, 2.25, 10, 2.5 * HEIGHT), (2.25, 2.6, 10, 5 * HEIGHT)],
        "buzz": [(5, 8, 50, loud), (8, 10, 50, 2 * loud), (10, 15, 1, 2 * near)],
        "mate": [],
    }
    for name, rows in expected.items():
        assert fall.filter(emitter=name).select(columns).rows() == list(map(pytest.approx, rows))


@pytest.mark.parametrize(
    ("name", "sensor", "values"),
    [
        ("quiet-route", "ear", {}),
        ("jamming-duel", "owl", {"owl.scan": None, "owl.frequency": 200}),
        ("quiet-route", "ear", {"ear.waypoints": [[1, 6], [7, 9]], "ear.speed": 90}),
    ],
)
def test_on_the_sensors_own_frequency_it_agrees_with_the_runs_detections(name, sensor, values):
    replay = gems_des.run(gems_des.load(name).with_values(values))
    tuning_mhz = replay.scenario.units[sensor].frequency_mhz
    fall = gems_des.waterfall(replay, sensor).filter(frequency_mhz=tuning_mhz)

    def totals_s(spells):
        lasting = spells.filter(pl.col("tier") != "none").group_by("emitter", "tier")
        rows = lasting.agg((pl.col("end_s") - pl.col("start_s")).sum()).rows()
        return {(emitter, tier): total_s for emitter, tier, total_s in rows}

    assert totals_s(fall) == pytest.approx(totals_s(replay.detections.filter(sensor=sensor)))
    assert totals_s(fall)


def test_the_spectrum_reads_no_freed_memory():
    """Python's debug allocator overwrites what is freed, which would leave no peak."""
    units = {"owl": sensor(1), "buzz": jammer(2)}
    data = {"duration": 1, "units": units}
    code = f"import gems_des; print(*gems_des.spectrum({data}, 'owl')['received'])"
    settings = os.environ | {"PYTHONMALLOC": "debug"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=settings, text=True)
    assert [float(word) for word in printed.split()] == [pytest.approx(5 * HEIGHT / 2**2)]
