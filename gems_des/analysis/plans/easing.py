"""A request with one limit fewer, to find which limit stands in the way of a plan."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gems_des.analysis.plans.search import Request
from gems_des.analysis.plans.threats import Threats
from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import hop_time_s
from gems_des.scenario.quantities import FREQUENCY
from gems_des.scenario.units import DIAL, MAST

MOST_RELAYS = 40


class Easing(NamedTuple):
    kind: str
    text: str
    """The limit in words, to be followed by the plan that there is without it."""
    request: Request


def easings(request: Request) -> Iterator[Easing]:
    """Each limit that there is, and the request without it."""
    if request.max_latency_s is not None:
        text = f"The limit of {request.max_latency_s:g} s. The fastest there is"
        yield Easing("latency", text, replace(request, max_latency_s=None))
    if request.max_heard is not None:
        text = f"The limit of {request.max_heard} heard. The quietest there is"
        yield Easing("heard", text, replace(request, max_heard=None))
    if request.max_relays < MOST_RELAYS:
        text = f"The limit of {request.max_relays} on relays. The fewest that will do"
        yield Easing("relays", text, replace(request, max_relays=MOST_RELAYS))
    if (request.min_frequency_mhz, request.max_frequency_mhz) != (FREQUENCY.low, FREQUENCY.high):
        eased = replace(request, min_frequency_mhz=FREQUENCY.low, max_frequency_mhz=FREQUENCY.high)
        yield Easing("frequency", "The limit on frequency. Without it", eased)
    if request.margin:
        text = f"The margin of {request.margin:g}. With none"
        yield Easing("margin", text, replace(request, margin=0.0))
    if request.power < DIAL.high:
        text = f"The power of {request.power:g}. With {DIAL.high:g}"
        yield Easing("power", text, replace(request, power=float(DIAL.high)))
    if request.mast_m < MAST.high:
        text = f"The relays' masts of {request.mast_m:g} m. With {MAST.high:g} m"
        yield Easing("mast", text, replace(request, mast_m=float(MAST.high)))
    scenario = request.moment.settings
    side = scenario.units[request.source].side
    threats = Threats(scenario, side, script=request.moment.time_s == 0)
    strong = threats.jammers.units["power"] > 0
    if jammers := sorted(set(np.array(threats.jammer_names)[strong].tolist())):
        silent = scenario.with_values(
            {f"units.{name}.power": 0 for name in jammers} | {"timeline": None, "triggers": None}
        )
        text = f"Jamming by {', '.join(jammers)}. Without it"
        moment = request.moment._replace(settings=silent)
        yield Easing("jamming", text, replace(request, moment=moment))
    if not request.afloat and scenario.grid.water.any():
        text = "The water. If relays could stand on it"
        yield Easing("water", text, replace(request, afloat=True))


def within_latency(request: Request) -> Request | None:
    """Without the frequencies that are too slow, and the relays that are too many, at best."""
    if request.max_latency_s is None:
        return request
    curve, most_s = request.moment.settings.physics.delay, request.max_latency_s + INSTANT_S
    hops = int(most_s / hop_time_s(request.max_frequency_mhz, curve))
    if not hops:
        return None
    whole_mhz = range(math.ceil(request.min_frequency_mhz), int(request.max_frequency_mhz))
    too_slow = [float(mhz) for mhz in whole_mhz if hop_time_s(float(mhz), curve) > most_s]
    return replace(
        request,
        min_frequency_mhz=max(too_slow, default=request.min_frequency_mhz),
        max_relays=min(request.max_relays, hops - 1),
    )
