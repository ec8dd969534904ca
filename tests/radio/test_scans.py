"""A scan comes round, so it counts wherever it happens to be tuned."""

from pytest import approx

import gems_des
from tests.builders import flow, jammer, radio, rows, run, scenario, sensor


def test_exposure_is_the_best_of_a_pass():
    units = {name: radio(1, frequency=f) for name, f in (("a", 300), ("b", 350), ("c", 500))}
    units |= {"ear": sensor(2, scan=[100, 400]), "j": jammer(3, frequency=350)}
    world = scenario(units, physics={"shortest_scan": 3})
    found = gems_des.exposure(world)
    at_300, at_350 = (5 * 1.21 * (1000 / f) / 2**2 for f in (300, 350))
    assert rows(found, "emitter tier received threshold") == [
        ("a", "confirmed", approx(at_300), 1.75),
        ("b", "faint", approx(at_350), approx(1.75 + at_350)),
        ("c", "none", None, 1.75),
        ("j", "confirmed", approx(at_350), 1.75),
    ]
    assert [gems_des.explain(world, "ear", n).state for n in "abcj"] == found["tier"].to_list()


def test_the_quietest_route_keeps_away_from_a_scan():
    # Either relay joins the ends. The sensor confirms one within 2.4 km, and no other radio.
    places = {"a": (1, 5), "north": (5, 8), "south": (5, 2), "z": (9, 5)}
    units = {name: radio(*place, frequency=300) for name, place in places.items()}
    units["ear"] = sensor(5, 9, scan=[30, 3000])
    traffic = {"f": flow("a", "z", route="quietest", every=10, count=4)}
    timeline = [{"at": 15, "set": {"ear.position": [5, 1]}}, {"at": 25, "set": {"ear.scan": None}}]
    replay = run(units, traffic, timeline=timeline)
    relays = replay.hops.filter(sender="a")["receiver"].to_list()
    assert relays == ["south", "south", "north", "north"]
