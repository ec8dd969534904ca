"""The framework: users' SimPy processes and routers, and the replay of what they did."""

import pytest
import simpy

import gems_des
from gems_des import GemsError, Simulation
from tests.builders import flow, jammer, line, radio, rows, scenario, sensor

UNITS = line("abc") | {
    "buzz": jammer(5, frequency=300, active=False),
    "ear": sensor(2, frequency=300),
}


def played(*processes, traffic=None, **sections):
    sim = Simulation(scenario(UNITS, traffic, **sections))
    for process in processes:
        sim.env.process(process(sim))
    replay = sim.run()
    assert gems_des.verify(replay) is None
    return replay


def test_an_operator_sets_sends_and_waits():
    seen = []

    def operator(sim):
        assert isinstance(sim.env, simpy.Environment)
        yield sim.env.timeout(30)
        sim.set({"buzz.active": True})
        seen.append(sim.link_state("a", "b"))
        result = yield sim.send("a", "c", ttl=5, flow="order")
        seen.append((sim.env.now, result.outcome, result.cause))
        sim.set({"buzz.active": False})
        result = yield sim.send("a", "c")
        seen.append((sim.env.now, result.outcome, result.latency_s))

    replay = played(operator)
    assert seen == ["jammed", (35, "expired", "jammed"), (37, "delivered", 2)]
    assert replay.inputs["kind"].to_list() == ["set", "send", "set", "send"]
    assert replay.metrics["order.expired"] == 1


def test_users_go_after_arrivals_and_before_hop_starts():
    def operator(sim):
        yield sim.env.timeout(1)
        assert sim.queue_length("b") == 1
        yield sim.send("b", "c", priority=1, flow="urgent")

    replay = played(operator, traffic={"f": flow("a", "c")})
    assert rows(replay.messages, "flow finished_s") == [("f", 3), ("urgent", 2)]


def test_feeds_miss_nothing_even_after_losing_a_race_to_a_timeout():
    seen = []

    def watcher(sim):
        messages = sim.messages("f")
        yield messages.next() | sim.env.timeout(0.5)
        yield sim.env.timeout(20)
        while True:
            seen.append((yield messages.next()).number)

    played(watcher, traffic={"f": flow("a", "b", every=8, count=4), "g": flow("b", "c")})
    assert seen == [1, 2, 3, 4]


def test_waiting_on_links_and_detections():
    seen = []

    def hunter(sim):
        detection = yield sim.detections("ear").next()
        seen.append((detection.time_s, detection.emitter, detection.tier))
        yield sim.env.timeout(0.5)
        sim.set({"buzz.active": True})

    def signaller(sim):
        seen.append(tuple((yield sim.link_changes("a", "b").next())))

    replay = played(hunter, signaller, traffic={"f": flow("a", "b", start=3)})
    assert seen == [(3, "a", "confirmed"), (3.5, "a", "b", "jammed")]
    assert replay.hops["outcome"].to_list() == ["jammed"]


def test_an_input_that_answers_a_hop_start_is_repeated_after_that_start():
    def hunter(sim):
        yield sim.detections("ear").next()
        sim.set({"buzz.active": True})

    replay = played(hunter, traffic={"f": flow("a", "b", start=3)})
    assert rows(replay.hops, "start_s outcome") == [(3, "jammed")]


def test_a_bad_change_raises_where_it_was_made_and_changes_nothing():
    def operator(sim):
        with pytest.raises(GemsError, match="did you mean 'power'"):
            sim.set({"buzz.active": True, "a.powr": 3})
        with pytest.raises(GemsError, match="side"):
            sim.set({"a.side": "red"})
        yield sim.env.timeout(1)

    assert played(operator).changes.is_empty()


def test_a_users_own_error_comes_out_of_run_and_leaves_no_file(tmp_path):
    def faulty(sim):
        yield sim.env.timeout(1)
        raise KeyError("mine")

    sim = Simulation(scenario(UNITS), tmp_path / "run.gems")
    sim.env.process(faulty(sim))
    with pytest.raises(KeyError, match="mine"):
        sim.run()
    assert list(tmp_path.iterdir()) == []


def test_simpy_resources_work_alongside():
    def clerk(sim):
        with desk.request() as turn:
            yield turn
            yield sim.env.timeout(4)
        yield sim.send("a", "b")

    sim = Simulation(scenario(UNITS))
    desk = simpy.Resource(sim.env)
    for _ in range(3):
        sim.env.process(clerk(sim))
    replay = sim.run()
    assert replay.messages["finished_s"].to_list() == [5, 9, 13]
    assert gems_des.verify(replay) is None


DIAMOND = {
    n: radio(x, y, frequency=300)
    for n, x, y in zip("abcd", (1, 4, 4, 7), (5, 8, 2, 5), strict=True)
}


def test_a_users_router_chooses_and_the_replay_verifies_without_it():
    def alternate(request):
        return "bc"[request.number % 2] if request.at == "a" else request.suggested

    settings = scenario(DIAMOND, {"f": flow("a", "d", every=5, count=3)})
    replay = Simulation(settings, router=alternate).run()
    assert replay.hops.filter(sender="a")["receiver"].to_list() == ["c", "b", "c"]
    assert gems_des.verify(replay) is None


def test_a_router_cannot_choose_a_link_that_is_not_there():
    with pytest.raises(GemsError, match="'d', which 'a' cannot reach"):
        Simulation(scenario(DIAMOND, {"f": flow("a", "d")}), router=lambda _: "d").run()


def test_advancing_in_steps_with_snapshots_changes_nothing():
    settings = scenario(UNITS, {"f": flow("a", "c", every=1.5, arrivals="poisson")})
    sim = Simulation(settings)
    for until_s in range(0, 60, 7):
        sim.advance(until_s)
        assert sim.snapshot().end_s == until_s
    assert gems_des.compare(sim.run(), gems_des.run(settings)).parting is None


def test_a_fork_that_undoes_the_timelines_change_breaks_no_hop():
    timeline = [{"at": 0.5, "note": "now"}, {"at": 0.5, "set": {"buzz.active": True}}]
    parent = played(traffic={"f": flow("a", "b")}, timeline=timeline)
    fork = gems_des.fork(parent, 0.5, {"buzz.active": False})
    assert (parent.hops["outcome"].to_list(), fork.hops["outcome"].to_list()) == (
        ["jammed"],
        ["ok"],
    )
    assert gems_des.verify(fork) is None


def test_simpys_own_run_keeps_to_the_scenario():
    sim = Simulation(scenario(UNITS, {"chat": flow("a", "b", every=7)}))
    sim.env.run(until=10)
    assert sim.env.run(until=sim.send("a", "c")).latency_s == 2 and sim.env.now == 12
    sim.set({"buzz.active": True})
    assert sim.link_state("a", "b") == "jammed"
    with pytest.raises(GemsError, match="ended before the event"):
        sim.env.run(until=sim.env.event())
    sim.env.run()
    assert sim.env.now == 60 and gems_des.verify(sim.run()) is None


@pytest.mark.parametrize("time", [float("nan"), -1, "soon"])
def test_a_run_advances_only_to_a_time(time):
    with pytest.raises(GemsError, match="the time"):
        Simulation(scenario(UNITS)).advance(time)
