"""Why a link or a detection is as it is."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from gems_des.analysis.explanations.fixes import Fix
from gems_des.analysis.explanations.hearing_fixes import hearing_fixes
from gems_des.analysis.explanations.link_fixes import link_fixes
from gems_des.analysis.explanations.terms import JammerPart, Pair, Ridge, Term
from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.planning import MARGIN
from gems_des.analysis.wording import number
from gems_des.errors import GemsError
from gems_des.physics import radio
from gems_des.physics.radio import UNIT_TYPES
from gems_des.replay.subjects import SubjectLike
from gems_des.scenario.quantities import Typed
from gems_des.scenario.relations import link_ends


@dataclass(frozen=True)
class Explanation:
    """A link, or a sensor's hearing of an emitter, at one time."""

    sender: str
    """Or the emitter."""
    receiver: str
    """Or the sensor."""
    state: str
    """The link's state, or the sensor's tier."""
    verdict: str
    margin: float | None
    """How far the signal is above what it must clear. None if an end is off or out of band."""
    terms: tuple[Term, ...] = field(repr=False)
    jammers: tuple[JammerPart, ...] = field(repr=False)
    ridge: Ridge | None = field(repr=False)
    goal: str | None = field(repr=False)
    """What the fixes achieve, as in `make it work`. None if there is nothing to fix."""
    moment: Moment = field(repr=False)
    wanted_margin: float = field(default=0.0, repr=False)

    @property
    def is_link(self) -> bool:
        return self.state in radio.LINK_STATES

    @property
    def title(self) -> str:
        if self.is_link:
            return f"{self.sender} to {self.receiver} at {self.moment.time_s:g} s"
        return f"{self.receiver} listening for {self.sender} at {self.moment.time_s:g} s"

    @cached_property
    def fixes(self) -> tuple[Fix, ...]:
        """The smallest change of each kind that reaches the goal, each tried in a run."""
        if self.goal is None:
            return ()
        if self.is_link:
            return link_fixes(self.moment, self.sender, self.receiver, self.wanted_margin)
        return hearing_fixes(
            self.moment, self.receiver, self.sender, hide=self.state == "confirmed"
        )

    @property
    def table(self) -> pl.DataFrame:
        """Everything in one table, with a `section` of verdict, term, jammer, ridge or fix."""
        rows = [("verdict", self.state, self.margin, self.verdict)]
        rows += [("term", term.name, term.value, term.note) for term in self.terms]
        rows += [("jammer", *jammer) for jammer in self.jammers]
        if self.ridge:
            rows.append(("ridge", "intrusion_m", self.ridge.intrusion_m, str(self.ridge)))
        rows += [("fix", fix.kind, fix.margin, f"{fix.change}: {fix.cost}") for fix in self.fixes]
        schema = {"section": str, "name": str, "value": float, "note": str}
        return pl.DataFrame(rows, schema, orient="row")


def explain(
    subject: SubjectLike, a: str, b: str, at_s: Typed = 0.0, *, margin: Typed = 0.0
) -> Explanation:
    """The link from `a` to `b`, or a sensor and an emitter in either order, at a time.

    A link's fixes leave it more than `margin`.
    """
    return explain_at(Moment.of(subject, at_s), a, b, MARGIN.argument("margin", margin))


def explain_at(moment: Moment, a: str, b: str, margin: float = 0.0) -> Explanation:
    scenario = moment.settings
    a, b = (scenario.named(name, *UNIT_TYPES) for name in (a, b))
    types = scenario.units[a].type, scenario.units[b].type
    if types == ("transceiver", "transceiver"):
        return _link(Pair(moment, *link_ends(scenario, a, b)), margin)
    if types.count("sensor") == 1:
        return _hearing(Pair(moment, b, a) if types[0] == "sensor" else Pair(moment, a, b))
    raise GemsError(
        f"'{a}' is a {types[0]} and '{b}' is a {types[1]}; name two transceivers, or a sensor and "
        "an emitter. A jammer's part shows in the explanation of any link"
    )


def _link(pair: Pair, wanted: float) -> Explanation:
    physics = pair.scenario.physics
    given = pair.constants, pair.survival, pair.interference
    state = radio.link(pair.a, pair.b, *given)[0]
    tuned, received, signal = radio.link(pair.tuned_a, pair.tuned_b, *given)
    margin = signal - physics.noise_floor - pair.interference
    narrower = min(pair.sender, pair.receiver, key=lambda name: pair.row(name)["share"])
    share, bandwidth = float(pair.row(narrower)["share"]), pair.scenario.units[narrower].bandwidth
    is_in_range = tuned != radio.OUT_OF_RANGE
    terms = (
        *pair.power_terms("link_gain", terrain=is_in_range),
        Term("=", "received", received, "" if is_in_range else "on a clear path"),
        Term("x", "bandwidth share", share, bandwidth + (f", at {narrower}" if share < 1 else "")),
        Term("=", "signal", signal),
        Term("-", "noise floor", physics.noise_floor),
        Term("-", "interference", pair.interference, f"at {pair.receiver}"),
        Term("=", "margin", margin, "" if state == tuned else "if both were on and in band"),
    )
    floor, power = f"the noise floor of {physics.noise_floor:g}", number(received)
    jammers = ", ".join(jammer.jammer for jammer in pair.jammers if jammer.part)
    hop_s = radio.hop_time_s(pair.a["frequency_mhz"], physics.delay)
    verdicts = {
        radio.OUT_OF_RANGE: f"Too far: even on a clear path {power} would arrive, which does not "
        f"clear {floor}.",
        radio.BLOCKED: "The ground blocks the path, and nothing arrives.",
        radio.WEAK: f"The ground lets {pair.survival:.1%} through, and the {power} that arrives "
        f"does not clear {floor}.",
        radio.BANDWIDTH_PENALTY: f"{power} arrives, but a {bandwidth} bandwidth leaves a signal "
        f"of {number(signal)}, which does not clear {floor}.",
        radio.JAMMED: f"The signal of {number(signal)} does not clear {floor} plus "
        f"{number(pair.interference)} of interference from {jammers}.",
        radio.OK: f"The link works, with {number(margin)} to spare. A hop takes {hop_s:.3g} s.",
    }
    goal = f"give it a margin above {wanted:g}" if wanted else "make it work"
    return Explanation(
        *(pair.sender, pair.receiver, radio.LINK_STATES[state]),
        verdict=verdicts.get(state) or _apart(pair),
        margin=margin if state == tuned else None,
        terms=terms,
        jammers=pair.jammers,
        ridge=pair.ridge(),
        goal=None if state == radio.OK and (margin > wanted or not wanted) else goal,
        moment=pair.moment,
        wanted_margin=wanted,
    )


def _hearing(pair: Pair) -> Explanation:
    emitter, sensor = (pair.scenario.units[name] for name in (pair.sender, pair.receiver))
    given = pair.constants, pair.survival, pair.interference
    tier = radio.hearing(pair.b, pair.a, *given)[0]
    tuned, received, needed = radio.hearing(pair.tuned_b, pair.tuned_a, *given)
    share = float(pair.a["share"])
    signal, is_listening = received * share, pair.b["active"] and radio.in_band(pair.a, pair.b)
    own = radio.threshold(pair.b, pair.constants), f"sensitivity {sensor.sensitivity:g}"
    terms = (
        *pair.power_terms("sensor_gain"),
        Term("=", "received", received),
        Term("x", "bandwidth share", share, emitter.bandwidth),
        Term("=", "signal", signal),
        Term("-", "threshold", own[0], f"{own[1]}, {sensor.bandwidth}"),
        Term("-", "interference", pair.interference, f"at {pair.receiver}"),
        Term("=", "margin", signal - needed, "" if is_listening else "if it were on and in band"),
    )
    floor = f"the noise floor of {pair.scenario.physics.noise_floor:g}"
    against = f"the signal of {number(signal)}", f"the threshold of {number(needed)}"
    verdict = {
        radio.CONFIRMED: f"While {pair.sender} transmits, {against[0]} clears {against[1]}.",
        radio.FAINT: f"{number(received)} arrives, which clears {floor}, but {against[0]} does "
        f"not clear {against[1]}.",
        radio.NONE: f"{number(received)} arrives, which does not clear {floor}."
        if pair.survival
        else "The ground blocks the path, and nothing arrives.",
    }[tuned]
    if not is_listening:
        verdict = _apart(pair)
    elif not pair.a["active"]:
        verdict = f"{pair.sender} is silent now. {verdict}"
    if sensor.active and sensor.scan_mhz:
        step = f"{pair.b['frequency_mhz']:g} MHz, the best step of its scan"
        verdict += f" That is with {pair.receiver} at {step}."
    is_caught = tier == radio.CONFIRMED
    return Explanation(
        *(pair.sender, pair.receiver, radio.TIERS[tier], verdict),
        margin=signal - needed if is_listening else None,
        terms=terms,
        jammers=pair.jammers,
        ridge=pair.ridge(),
        goal=f"hide {pair.sender} from {pair.receiver}"
        if is_caught
        else f"let {pair.receiver} confirm {pair.sender}",
        moment=pair.moment,
    )


def _apart(pair: Pair) -> str:
    """Why two units have nothing to do with each other."""
    ends = {pair.sender: pair.a, pair.receiver: pair.b}
    matter = [pair.receiver] if pair.b["type"] == radio.SENSOR else list(ends)
    if off := [name for name in matter if not ends[name]["active"]]:
        return f"{' and '.join(off)} {'is' if len(off) == 1 else 'are'} switched off."
    sent_mhz, tuned_mhz = pair.a["frequency_mhz"], pair.b["frequency_mhz"]
    widest_mhz = max(pair.a["width_mhz"], pair.b["width_mhz"])
    return (
        f"{pair.sender} is on {sent_mhz:g} MHz and {pair.receiver} on {tuned_mhz:g} MHz, more than "
        f"half of the wider band ({widest_mhz:g} MHz) apart."
    )
