"""What must hold in any run. It reads only the replay's tables."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from pytest import approx

INSTANT_S = 2e-9


def check(replay):
    one_outcome_each(replay)
    time_goes_forward(replay)
    one_hop_at_a_time(replay)
    hops_follow_links(replay)
    deliveries_add_up(replay)
    sensors_hear_only_what_is_on_the_air(replay)


def time_goes_forward(replay):
    for table in ("link_changes", "changes", "unit_states", "receptions", "notes", "inputs"):
        as_written = [time_s for chunk in replay.chunks(table) for time_s in chunk["time_s"]]
        assert all(a <= b + INSTANT_S for a, b in pairwise([0, *as_written, replay.end_s])), table
    created = dict(replay.messages.select("message", "created_s").rows())
    for hop in replay.hops.to_dicts():
        assert created[hop["message"]] - INSTANT_S <= hop["start_s"] < hop["end_s"]
        assert (hop["outcome"] == "pending") == (hop["end_s"] > replay.end_s + INSTANT_S)


def one_hop_at_a_time(replay):
    for hops in replay.hops.partition_by("sender"):
        for before, after in pairwise(hops.to_dicts()):
            assert before["end_s"] <= after["start_s"] + INSTANT_S, (before, after)


def hops_follow_links(replay):
    history = defaultdict(list)
    for time_s, sender, receiver, state in replay.link_changes.rows():
        history[sender, receiver].append((time_s, state))

    def states(hop, receiver):
        """The last state by the hop's first instant, and those that began within it."""
        changes = history[hop["sender"], receiver]
        first = bisect_right(changes, hop["start_s"] + INSTANT_S, key=lambda change: change[0])
        later = [state for t, state in changes[first:] if t < hop["end_s"] - INSTANT_S]
        return [changes[first - 1][1], *later] if first else ["never in range"]

    for hop in replay.hops.drop_nulls("receiver").to_dicts():
        if hop["outcome"] == "ok":
            assert set(states(hop, hop["receiver"])) == {"ok"}, hop
        elif hop["outcome"] not in ("retuned", "pending"):
            assert hop["outcome"] in [state for _, state in history[hop["sender"], hop["receiver"]]]
    sites = {name: unit.site for name, unit in replay.scenario.units.items()}
    for copy in replay.receptions.join(replay.hops, ["message", "sender"]).to_dicts():
        if not sites[copy["sender"]] or sites[copy["sender"]] != sites[copy["receiver"]]:
            assert copy["time_s"] == approx(copy["end_s"])
            assert set(states(copy, copy["receiver"])) == {"ok"}, copy


def one_outcome_each(replay):
    messages = replay.messages
    assert messages["message"].to_list() == list(range(1, len(messages) + 1))
    assert not replay.receptions.select("message", "receiver").is_duplicated().any()
    for message in messages.to_dicts():
        assert message["outcome"] in ("delivered", "expired", "dropped", "pending")
        assert (message["finished_s"] is None) == (message["outcome"] == "pending")
        assert (message["cause"] is None) == (message["outcome"] in ("delivered", "pending"))
    for flow in set(messages["flow"]):
        counts = [
            replay.metrics[f"{flow}.{o}"] for o in ("delivered", "expired", "dropped", "pending")
        ]
        assert sum(counts) == replay.metrics[f"{flow}.sent"] == len(messages.filter(flow=flow))


def deliveries_add_up(replay):
    spent_s = defaultdict(float)
    for hop in replay.hops.drop_nulls("receiver").to_dicts():
        spent_s[hop["message"], hop["outcome"] == "ok"] += hop["end_s"] - hop["start_s"]
    floods = set(replay.receptions["message"])
    for message in replay.messages.filter(outcome="delivered").to_dicts():
        parts_s = [message[f"{part}_s"] for part in ("airtime", "lost", "waiting", "queued")]
        assert min(parts_s) >= 0
        assert sum(parts_s) == approx(message["finished_s"] - message["created_s"], abs=1e-8)
        if message["message"] not in floods:
            hops_s = [spent_s[message["message"], is_good] for is_good in (True, False)]
            assert parts_s[:2] == approx(hops_s, abs=1e-8)


def sensors_hear_only_what_is_on_the_air(replay):
    units = replay.scenario.units
    for (_, emitter), spells in replay.detections.group_by("sensor", "emitter"):
        times_s = [time_s for spell in spells.select("start_s", "end_s").rows() for time_s in spell]
        assert all(a <= b + INSTANT_S for a, b in pairwise(times_s))
        if units[emitter].type == "transceiver" and units[emitter].emission != "continuous":
            hops = replay.hops.filter(sender=emitter).select("start_s", "end_s").rows()
            for start_s, end_s in spells.select("start_s", "end_s").rows():
                on_air_s = sum(max(0, min(end_s, b) - max(start_s, a)) for a, b in hops)
                assert on_air_s == approx(end_s - start_s, abs=1e-7)
