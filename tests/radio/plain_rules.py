"""The radio rules written as plainly as they are stated, sharing no code with the product."""

import math
from fractions import Fraction
from functools import cache

WIDTH = {"narrow": 1, "medium": 10, "wide": 50}
SHARE = {"narrow": 1, "medium": 0.5, "wide": 0.3}
EXTRA = {"narrow": 0, "medium": 0.3, "wide": 0.7}
FLOOR = 0.5
DEFAULTS = {"side": "blue", "power": 5, "mast": 5, "frequency": 1000, "bandwidth": "narrow"}
DEFAULTS |= {"sensitivity": 5, "active": True}


class PlainGround:
    def __init__(self, data):
        self.units = {name: DEFAULTS | unit for name, unit in data["units"].items()}
        terrain = data.get("terrain", {"rows": [[100] * 150] * 150})
        self.rows, self.cell_m = terrain["rows"][::-1], terrain.get("cell", 100)
        self.gain = lambda use: data.get("physics", {}).get(f"{use}_gain", 1)

    def set(self, values):
        for path, value in values.items():
            name, field = path.split(".")
            self.units[name] = self.units[name] | {field: value}

    def of_type(self, *types):
        return sorted(name for name, unit in self.units.items() if unit["type"] in types)

    def antenna(self, unit):
        column, row = (cell_of(km, self.cell_m) for km in unit["position"])
        return column, row, self.rows[row][column] + unit["mast"]

    def survival(self, a, b):
        (c0, r0, z0), (c1, r1, z1) = self.antenna(a), self.antenna(b)
        n, intrusion = max(abs(c1 - c0), abs(r1 - r0)), 0
        for k in range(1, n):
            column, row = nearest_cell(c0, c1, k, n), nearest_cell(r0, r1, k, n)
            above = self.rows[row][column] - (z0 + (z1 - z0) * k / n)
            intrusion += max(0, above) * self.cell_m / 100
        survival = max(0, 1 - intrusion / 500)
        return survival if survival >= 0.01 else 0

    def clear_power(self, a, b):
        height = 1 + (self.antenna(a)[2] + self.antenna(b)[2]) / 1000
        distance = math.dist(a["position"], b["position"])
        return a["power"] * height * (1000 / a["frequency"]) / (distance + 1) ** 2

    def interference(self, at):
        total = 0
        for jammer in (self.units[name] for name in self.of_type("jammer")):
            clear = self.gain("jammer") * self.clear_power(jammer, at)
            if jammer["active"] and in_band(jammer, at) and clear > FLOOR:
                total += clear * self.survival(jammer, at) * SHARE[jammer["bandwidth"]]
        return total

    def link(self, sender, receiver):
        a, b = self.units[sender], self.units[receiver]
        if not (a["active"] and b["active"]):
            return "inactive"
        if not in_band(a, b):
            return "off_frequency"
        if (clear := self.gain("link") * self.clear_power(a, b)) <= FLOOR:
            return "out_of_range"
        if not (survival := self.survival(a, b)):
            return "blocked"
        if (received := clear * survival) <= FLOOR:
            return "weak"
        if (signal := received * min(SHARE[a["bandwidth"]], SHARE[b["bandwidth"]])) <= FLOOR:
            return "bandwidth_penalty"
        return "jammed" if signal <= FLOOR + self.interference(b) else "ok"

    def links(self):
        radios = self.of_type("transceiver")
        return {
            (s, r): self.link(s, r)
            for s in radios
            for r in radios
            if s != r and self.units[s]["side"] == self.units[r]["side"]
        }

    def tier(self, sensor, emitter):
        ear, source = self.units[sensor], self.units[emitter]
        if not (ear["active"] and in_band(ear, source)):
            return "none"
        received = self.gain("sensor") * self.clear_power(source, ear) * self.survival(source, ear)
        threshold = 3 + (FLOOR - 3) * ear["sensitivity"] / 10 + EXTRA[ear["bandwidth"]]
        if source["type"] == "transceiver":
            threshold += self.interference(ear)
        if received * SHARE[source["bandwidth"]] > threshold:
            return "confirmed"
        return "faint" if received > FLOOR else "none"


def in_band(a, b):
    widest = max(WIDTH[a["bandwidth"]], WIDTH[b["bandwidth"]])
    return abs(a["frequency"] - b["frequency"]) <= widest / 2


@cache
def cell_of(km, cell_m):
    return int(Fraction(str(km)) * 1000 / cell_m)


@cache
def nearest_cell(first, last, k, n):
    return math.floor(first + Fraction(k * (last - first), n) + Fraction(1, 2))
