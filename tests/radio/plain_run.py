"""The rules for routed messages as one slow loop over exact times, without SimPy."""

from collections import Counter
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

from tests.radio.plain_rules import PlainGround


@cache
def exact(number):
    return Fraction(str(number))


class PlainRun:
    def __init__(self, data):
        self.data, self.ground = data, PlainGround(data)
        self.messages, self.hops, self.on_air = [], [], {}
        self.links, self.now = self.ground.links(), Fraction(0)
        self.best_hops = {}
        """By place, goal and route, until the next change."""
        end = exact(data["duration"])
        self.times = {Fraction(0), end, *(exact(entry["at"]) for entry in data["timeline"])}
        self.births = [
            (exact(flow["start"]) + index * exact(flow["every"]), name, index + 1)
            for name, flow in data["traffic"].items()
            for index in range(flow["count"])
        ]
        self.times |= {time for time, _, _ in self.births}
        while self.times and min(self.times) <= end:
            elapsed, self.now = min(self.times) - self.now, min(self.times)
            self.times.remove(self.now)
            for message in self.messages:
                message.waiting += elapsed * (message.is_waiting and not message.outcome)
            self.change()
            self.admit(self.end_hops() + self.create())
            self.expire()
            self.start_hops()

    def change(self):
        if entries := [entry for entry in self.data["timeline"] if exact(entry["at"]) == self.now]:
            for entry in entries:
                self.ground.set(entry["set"])
            self.links, self.best_hops = self.ground.links(), {}
        for hop in self.on_air.values():
            if hop.outcome == "ok" and hop.end > self.now:
                hop.outcome = self.links[hop.sender, hop.receiver]
                if hop.outcome == "ok" and self.ground.units[hop.sender]["frequency"] != hop.mhz:
                    hop.outcome = "retuned"

    def end_hops(self):
        arrivals = []
        for hop in [hop for hop in self.on_air.values() if hop.end == self.now]:
            message = self.on_air.pop(hop.sender).message
            if message.outcome:
                continue
            if hop.outcome == "ok":
                message.hops += 1
                message.airtime += hop.end - hop.start
                message.at = None
                arrivals.append((message, hop.receiver))
            else:
                message.lost += hop.end - hop.start
                message.failures[hop.sender] += 1
                if message.failures[hop.sender] > message.flow.get("retries", 3):
                    self.close(message, "dropped")
        return arrivals

    def create(self):
        arrivals = []
        for _, name, number in (birth for birth in self.births if birth[0] == self.now):
            flow = self.data["traffic"][name]
            message = SimpleNamespace(name=name, number=number, flow=flow, created=self.now)
            vars(message).update(hops=0, airtime=0, lost=0, waiting=0, is_waiting=False, at=None)
            vars(message).update(outcome=None, finished=None, failures=Counter())
            message.deadline = self.now + exact(flow.get("ttl", 10**6))
            self.times.add(message.deadline)
            self.messages.append(message)
            arrivals.append((message, flow["from"]))
        return arrivals

    def admit(self, arrivals):
        for message, _ in arrivals:
            message.place = -message.flow.get("priority", 0), self.now, message.name, message.number
        for message, at in sorted(arrivals, key=lambda arrival: arrival[0].place):
            is_sending_a_dead_one = at in self.on_air and bool(self.on_air[at].message.outcome)
            held = len(self.queue(at)) + is_sending_a_dead_one
            if at == message.flow["to"]:
                self.close(message, "delivered")
            elif held >= self.ground.units[at].get("queue_limit", 10**6):
                self.close(message, "dropped")
            else:
                message.at = at

    def expire(self):
        for message in self.messages:
            if not message.outcome and message.deadline == self.now:
                self.close(message, "expired")

    def start_hops(self):
        for sender in self.ground.of_type("transceiver"):
            for message in self.queue(sender):
                if receiver := self.next_hop(message):
                    message.is_waiting = False
                if sender in self.on_air:
                    continue
                message.is_waiting = not receiver
                if receiver:
                    hop = SimpleNamespace(message=message, sender=sender, receiver=receiver)
                    hop.start, hop.end = self.now, self.now + self.delay(sender)
                    hop.outcome, hop.mhz = "ok", self.ground.units[sender]["frequency"]
                    self.on_air[sender] = hop
                    self.hops.append(hop)
                    self.times.add(hop.end)

    def queue(self, at):
        held = (message for message in self.messages if message.at == at and not message.outcome)
        return sorted(held, key=lambda message: message.place)

    def close(self, message, outcome):
        message.outcome, message.finished = outcome, self.now

    def delay(self, sender):
        return 300 / exact(self.ground.units[sender]["frequency"])

    def next_hop(self, message):
        flow = message.flow
        if "via" in flow:
            chain = [flow["from"], *flow["via"], flow["to"]]
            following = chain[chain.index(message.at) + 1]
            return following if self.links[message.at, following] == "ok" else None
        at, goal, route = question = message.at, flow["to"], flow["route"]
        if question not in self.best_hops:
            ranked = (self.rank(path, route) for path in self.paths([at], goal))
            self.best_hops[question] = min(ranked, default=[None])[-1]
        return self.best_hops[question]

    def paths(self, path, goal):
        if path[-1] == goal:
            yield path
            return
        for (sender, receiver), state in self.links.items():
            if sender == path[-1] and state == "ok" and receiver not in path:
                yield from self.paths([*path, receiver], goal)

    def rank(self, path, route):
        senders, ground = path[:-1], self.ground
        costly = {
            "fastest": lambda: 0,
            "fewest_hops": lambda: len(senders),
            "quietest": lambda: sum(
                any(ground.tier(ear, sender) == "confirmed" for ear in ground.of_type("sensor"))
                for sender in senders
            ),
        }[route]()
        return costly, sum(map(self.delay, senders)), len(senders), path[1]
