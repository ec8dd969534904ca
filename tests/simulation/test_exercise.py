"""An exercise against a wall clock that the test winds."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des.analysis.verifying import verify
from gems_des.errors import GemsError
from gems_des.replay.moments import moments
from gems_des.replay.state import GroundState
from gems_des.replay.tables import TABLES
from gems_des.replay.viewpoint import seen_from, viewpoints
from gems_des.simulation.exercise import Exercise

GHOST = {"vessel": "scout", "array": "port", "range": 3000, "band": "radio", "level": 2}
ROVER = {"type": "transceiver", "position": [3, 5], "speed": 600, "loop": True}
SCENARIO = {
    "duration": 3600,
    "units": {
        "hq": {"type": "transceiver", "position": [5, 5], "frequency": 400},
        "post": {"type": "transceiver", "position": [6, 5], "frequency": 400},
        "rover": ROVER | {"waypoints": [[14, 14]], "frequency": 400},
        "buzz": {"type": "jammer", "side": "red", "position": [6, 5.2], "frequency": 400}
        | {"duty": {"on": 3, "off": 14}},
        "ear": {"type": "sensor", "side": "red", "position": [4, 5], "frequency": 400},
    },
    "traffic": {
        "report": {"from": "rover", "to": "hq", "every": 4, "ttl": 20},
        "call": {"from": "hq", "route": "flood", "every": 7, "ttl": 20},
    },
    "space": {
        "vessels": {
            "scout": {"position": [0, 0, 0], "emdar": True},
            "raider": {"position": [0, 2000, 0], "systems": {"drive": {"emits": {"ir": 100}}}},
        },
        "injections": {"ghost": GHOST},
    },
}


class Wound(Exercise):
    def __init__(self, path, **more):
        self.wall = 0.0
        super().__init__(gems_des.load(SCENARIO | more), path, wall_s=lambda: self.wall)

    def wait(self, *spans_s):
        for span_s in spans_s:
            self.wall += span_s
            self.tick()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "exercise.gems"


def test_it_keeps_to_the_wall_clock_and_ends_with_the_scenario(path):
    exercise = Wound(path, duration=100)
    exercise.wait(1)
    assert exercise.time_s == 0
    exercise.conduct(playing=True)
    exercise.wait(1, 0.5)
    exercise.conduct(speed=10)
    exercise.wait(1)
    exercise.conduct(playing=False)
    exercise.wait(1)
    assert exercise.time_s == 11.5
    exercise.conduct(playing=True, speed=1)
    exercise.wait(3000)  # The laptop slept.
    assert exercise.time_s == 13.5
    exercise.conduct(speed=1000)
    exercise.wait(1)
    assert not gems_des.open_replay(path).header.cut_short
    with pytest.raises(GemsError, match="has ended"):
        exercise.note("Too late")


def test_every_action_is_in_a_replay_that_verifies_though_cut_short(path):
    with Wound(path) as exercise:
        exercise.set({"hq.power": 9})
        exercise.conduct(playing=True, speed=5)
        exercise.wait(0.2, 0.337)
        exercise.send("hq", "post", ttl="5 s")
        exercise.wall += 0.463
        exercise.set({"raider.heading": 90, "raider.speed": 5, "raider.drive.output": 40})
        exercise.conduct(playing=False)
        exercise.set({"space.injections.decoy": GHOST}, "A decoy")
        exercise.set({"decoy.range": 900})
        exercise.conduct(playing=True)
        exercise.wait(1)
        exercise.set({"space.injections.decoy": None})
        exercise.wait(0.5)
        exercise.send("post", "hq")
    replay = gems_des.open_replay(path)
    assert (replay.end_s, replay.header.cut_short) == (12.5, True)
    assert replay.inputs["time_s"].to_list() == pytest.approx([0, 2.685, 5, 5, 5, 5, 10, 12.5])
    assert replay.blips.filter(source="decoy")["time_s"].to_list() == [5, 6, 7, 8, 9]
    assert verify(replay) is None


def test_a_bad_action_is_refused_and_leaves_no_trace(path):
    with Wound(path, timeline=[{"at": 8, "set": {"ghost.range": 100}}]) as exercise:
        exercise.conduct(playing=True, speed=5)
        exercise.wait(1)
        for action, words in (
            (lambda: exercise.set({"hq.power": 1, "post.frequency": 5}, "No"), "post.frequency"),
            (lambda: exercise.set({"space.injections.ghost": None}), "timeline, at 8 s"),
            (lambda: exercise.send("hq", "ear", "No"), "ear"),
            (lambda: exercise.conduct(speed=float("nan")), "speed"),
        ):
            with pytest.raises(GemsError, match=words):
                action()
        exercise.wait(1)
    untouched = gems_des.Simulation(exercise.replay.scenario).run(10)
    for name in TABLES:
        assert_frame_equal(exercise.replay.table(name), untouched.table(name))


def test_a_scenario_that_fails_in_mid_run_is_saved_up_to_there(path):
    trigger = {"when": {"flow": "call"}, "set": {"space.injections.ghost": None}}
    foiled = {"at": 6.5, "set": {"ghost.level": 1}}
    traffic = {"call": {"from": "hq", "to": "post"}}
    exercise = Wound(path, triggers=[trigger], timeline=[foiled], traffic=traffic)
    exercise.note("Kept")
    exercise.conduct(playing=True, speed=10)
    exercise.wait(1, 1)
    assert "'ghost' is not there now" in exercise.problem
    replay = gems_des.open_replay(path)
    assert replay.end_s >= 6
    assert replay.notes["text"].to_list() == ["Kept"]
    assert verify(replay) is None


def test_an_exercise_that_never_began_replaces_nothing(path):
    path.write_text("mine")
    with Exercise(gems_des.load(SCENARIO), path, force=True):
        pass
    assert [file.read_text() for file in path.parent.iterdir()] == ["mine"]


def _told(replay, since_s):
    """Of several links with the same news, either may be the one that is named."""
    found = (moment for moment in moments(replay) if moment.time_s >= since_s)
    return sorted((time_s, kind, text.split(" is ")[-1]) for time_s, kind, text in found)


def _at(replay, time_s):
    """What the map would draw. A side numbers only the messages that it is given."""
    state, now = GroundState(replay), pl.lit(time_s)
    for rows in state.window(0).values():
        held = rows.filter(pl.col("start_s") <= now, pl.col("end_s") > now)
        yield sorted(held.drop("start_s", "message", strict=False).rows(), key=repr)
    yield state.contacts


def test_the_recent_stretch_stays_small_and_shows_what_the_whole_run_would(path, monkeypatch):
    monkeypatch.setattr("gems_des.replay.recorder.CHUNK_ROWS", 300)
    exercise, sizes = Wound(path), []
    exercise.conduct(playing=True, speed=10.37)
    for tick in range(1, 61):
        since_s = exercise.time_s
        exercise.wait(1)
        recent = exercise.recent(since_s, since_s - 5)
        sizes.append(sum(map(recent.row_count, TABLES)))
        for viewpoint in viewpoints(recent) if tick % 12 == 0 else ():
            part, whole = (seen_from(run, viewpoint) for run in (recent, exercise.so_far()))
            assert _told(part, since_s) == _told(whole, since_s)
            assert_frame_equal(part.table("blips", since_s), whole.table("blips", since_s))
            if viewpoint.kind != "vessel":
                assert list(_at(part, since_s + 1)) == list(_at(whole, since_s + 1))
            if viewpoint.kind == "side":
                learnt = (run.sightings.select("emitter", "x_km", "y_km") for run in (part, whole))
                assert set(next(learnt).rows()) <= set(next(learnt).rows())
    assert max(sizes[40:]) < 1.25 * max(sizes[:20])
    exercise.finish()
    assert verify(exercise.replay) is None
