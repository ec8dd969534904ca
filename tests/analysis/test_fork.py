import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des import GemsError
from gems_des.replay.replay import Replay

BUSY = {
    "duration": 60,
    "seed": 3,
    "units": {
        "a": {"type": "transceiver", "position": [1, 1], "frequency": 300},
        "b": {"type": "transceiver", "position": [2, 1], "frequency": 300},
        "j": {"type": "jammer", "side": "red", "position": [2.1, 1], "frequency": 300, "power": 10,
              "active": False},
        "ear": {"type": "sensor", "side": "red", "position": [1, 2], "frequency": 300},
    },
    "traffic": {"f": {"from": "a", "to": "b", "every": 2, "arrivals": "poisson", "ttl": 9}},
}  # fmt: skip


@pytest.fixture
def slow(cases):
    """Hops of 10 s, of which the first starts at 0, and no jamming."""
    return gems_des.load(cases / "jammed-mid-hop.yaml").with_values({"timeline": []})


def hops(replay):
    return replay.hops.select("start_s", "end_s", "outcome").rows()


def steered(scenario):
    simulation = gems_des.Simulation(scenario)
    for time_s, power in ((10, 6), (20, 7), (40, 8)):
        simulation.advance(time_s)
        simulation.set({"a.power": power})
        simulation.send("b", "a", flow="extra")
    return simulation.run()


@pytest.mark.parametrize("at", [0, 7.3, 30, 60])
def test_a_fork_is_the_run_whose_timeline_has_the_change(at):
    scenario = gems_des.load(BUSY)
    fork = gems_des.fork(gems_des.run(scenario), at, {"j.active": True})
    timeline = [{"at": at, "set": {"j.active": True}}]
    scripted = gems_des.run(scenario.with_values({"timeline": timeline}))
    for table in ("messages", "hops", "detections"):
        assert_frame_equal(fork.table(table), scripted.table(table))
    assert gems_des.verify(fork) is None
    assert fork.header.parent.time_s == at


def test_a_jammer_that_starts_as_a_hop_ends_spares_it_and_stops_the_next(slow):
    fork = gems_des.fork(gems_des.run(slow), 10, {"j1.active": True})
    assert hops(fork) == [(0, 10, "ok")]


def test_a_fork_overrules_what_the_timeline_does_at_that_instant(slow):
    jammed = slow.with_values({"timeline": [{"at": 10, "set": {"j1.active": True}}]})
    fork = gems_des.fork(gems_des.run(jammed), 10, {"j1.active": False})
    assert hops(fork) == hops(gems_des.run(slow))
    assert gems_des.verify(fork) is None


def test_inputs_up_to_the_fork_stay_and_later_ones_go():
    fork = gems_des.fork(steered(gems_des.load(BUSY)), 20, {"a.power": 3})
    assert fork.messages.filter(flow="extra")["created_s"].to_list() == [10, 20]
    assert [fork.scenario_at(t).units["a"].power for t in (15, 20, 60)] == [6, 3, 3]
    assert gems_des.verify(fork) is None


def test_a_fork_of_a_fork_keeps_only_the_earlier_change():
    first = gems_des.fork(gems_des.run(gems_des.load(BUSY)), 30, {"j.active": True})
    before, same, after = (gems_des.fork(first, at, {"a.power": 9}) for at in (10, 30, 50))
    jams = [run.scenario_at(60).units["j"].active for run in (before, same, after)]
    assert jams == [False, True, True]
    assert not any(map(gems_des.verify, (before, same, after)))


def test_a_users_routing_choices_are_repeated_up_to_the_fork():
    relay = {"type": "transceiver", "position": [1.5, 1.2], "frequency": 300}
    scenario = gems_des.load(BUSY).with_values({"units.r": relay})
    parent = gems_des.Simulation(scenario, router=lambda ask: "r" if ask.at == "a" else "b").run()
    fork = gems_des.fork(parent, 30, {"b.power": 9})
    first_hops = fork.hops.filter(sender="a").group_by(late=pl.col("start_s") >= 30)
    assert dict(first_hops.agg(pl.col("receiver").unique()).rows()) == {False: ["r"], True: ["b"]}
    assert gems_des.verify(fork) is None


def test_a_run_that_was_cut_short_forks_to_its_full_length():
    parent = gems_des.Simulation(gems_des.load(BUSY)).run(20)
    assert gems_des.fork(parent, 20, {"a.power": 9}).end_s == 60
    with pytest.raises(GemsError, match="ends at 20 s"):
        gems_des.fork(parent, 21, {"a.power": 9})


def test_a_replay_with_another_past_is_refused(tmp_path):
    scenario = gems_des.load(BUSY)
    real = gems_des.run(scenario)
    odd = Replay(real.header, lambda: scenario.with_values({"seed": 4}), real._chunks)
    with pytest.raises(GemsError, match="does not run the same"):
        gems_des.fork(odd, 30, {"a.power": 9}, tmp_path / "fork.gems")
    assert not list(tmp_path.iterdir())


def test_the_command_needs_only_the_replay(gems, cases, tmp_path):
    source = (cases / "jammed-mid-hop.yaml").copy(tmp_path / "case.yaml")
    gems("run", source, "-o", "a.gems")
    source.unlink()
    assert gems("fork", "a.gems", "--at", "0:12", "--set", "j2.active=no", "-o", "b.gems")[0] == 0
    assert gems("verify", "b.gems").status == 0
    # Jamming now ends at 12, not 14.
    assert gems_des.open_replay("b.gems").metrics["first.latency_mean_s"] == 22
    assert gems_des.open_replay("b.gems").header.parent.name == "a.gems"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--at", "5"), "needs a change"),
        (("--at", "2 min", "--set", "a.power=1"), "ends at 60 s"),
        (("--at", "soon", "--set", "a.power=1"), "not a number"),
        (("--at", "5", "--set", "a.power=11"), "out of range"),
        (("--at", "5", "--set", "seed=1"), "cannot change in mid-run"),
        (("--at", "5", "--set", "a.power=1", "-o", "a.gems", "--force"), "the parent itself"),
    ],
)
def test_a_bad_fork_writes_nothing(gems, slow, tmp_path, arguments, message):
    gems_des.run(slow, "a.gems")
    before = (tmp_path / "a.gems").read_bytes()
    status, _, err = gems("fork", "a.gems", *arguments)
    assert (status, message in err) == (2, True), err
    assert [file.read_bytes() for file in tmp_path.rglob("*")] == [before]
