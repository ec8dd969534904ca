"""Warnings about flows that cannot get through, or that ask too much of a radio."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from gems_des.analysis.checks.net import Script
from gems_des.errors import Problem
from gems_des.scenario.model import Scenario

_LONG_QUEUE = 10
"""A burst that leaves fewer messages than this waiting is no overload."""


def stranded_flows(scenario: Scenario) -> Iterator[Problem]:
    """A flow that works at 0 and is cut later is the scenario's story, and gets no warning."""
    if not scenario.traffic:
        return
    script = Script(scenario)
    net = script.net_at(0.0)
    suspects = [name for name, flow in scenario.traffic.items() if net.fault(flow)]
    for name in sorted(suspects, key=lambda name: scenario.traffic[name].start_s):
        start_s = min(scenario.traffic[name].start_s, scenario.duration_s)
        net = script.net_at(start_s)
        flow = net.scenario.traffic[name]
        if flow.active and flow.count != 0 and (fault := net.fault(flow)):
            when = f"when it starts at {start_s:g} s" if start_s else "at the start"
            yield Problem(f"{when}, {fault}", ("traffic", name))


def overloads(scenario: Scenario) -> Iterator[Problem]:
    """Radios given more airtime than there is, on the routes that flows have at the start."""
    if not any(flow.every_s for flow in scenario.traffic.values()):
        return
    net = Script(scenario).net_at(0.0)
    rate_steps: dict[int, dict[float, float]] = defaultdict(lambda: defaultdict(float))
    for flow in net.scenario.traffic.values():
        first_s, last_s = flow.sending_s(scenario.duration_s)
        if flow.every_s and flow.active and first_s < last_s:
            for radio in (*net.senders(flow), *(net.senders(flow.answer()) if flow.reply else ())):
                rate_steps[radio][first_s] += 1 / flow.every_s
                rate_steps[radio][last_s] -= 1 / flow.every_s
    for radio, steps in sorted(rate_steps.items()):
        hop_s = net.delays_s[radio]
        if rate := _swamping_rate(steps, 1 / hop_s):
            yield Problem(
                f"its traffic comes to {rate:.3g} messages a second, but at {hop_s:.3g} s a hop it "
                f"can send only {1 / hop_s:.3g}; send fewer, or raise its frequency",
                ("units", net.field.names[radio]),
            )


def _swamping_rate(rate_steps: dict[float, float], capacity: float) -> float | None:
    """The rate at which a queue first grows long, treating messages as a fluid."""
    rate = queue = 0.0
    for start_s, end_s in pairwise(sorted(rate_steps)):
        rate += rate_steps[start_s]
        queue = max(0.0, queue + (rate - capacity) * (end_s - start_s))
        if queue >= _LONG_QUEUE:
            return rate
    return None
