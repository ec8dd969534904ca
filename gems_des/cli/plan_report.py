"""What `gems plan` prints."""

from pathlib import Path

import polars as pl

from gems_des.analysis.plans.chain import FLOW, Confirmation, Hop, Loss, Plan
from gems_des.analysis.plans.planning import Plans, summary
from gems_des.analysis.plans.threats import hearing_text
from gems_des.analysis.wording import counted, number
from gems_des.cli.output import note
from gems_des.cli.prose import columns, headline, paragraph, section
from gems_des.cli.tables import show

_MOST_BANDS_SHOWN = 16


def print_obstacles(plans: Plans, format: str) -> None:
    if format != "table":
        show(plans.table, format)
        note("\n".join(("No plan. What stands in the way:", *plans.obstacles)))
        return
    headline(plans.title, "no plan", "red")
    section("What stands in the way")
    columns([("-", obstacle) for obstacle in plans.obstacles])


def print_plans(plans: Plans, choice: int, format: str, table: str) -> None:
    chosen = plans[choice - 1]
    if format != "table" or table != "plans":
        show(_frame(plans, chosen, table), format)
        return
    headline(plans.title, counted(len(plans), "plan"), "green")
    paragraph(f"Every hop keeps a margin above {plans.request.margin:g}.")
    section()
    columns(
        [
            (place, number(p.latency_s), p.relays, p.heard, f"{p.frequency_mhz:g}", _sensors(p))
            for place, p in enumerate(plans, start=1)
        ],
        headers=("plan", "latency (s)", "relays", "heard", "MHz", "by"),
        right=range(5),
        bold_rows=[choice - 1],
    )
    _print_bands(plans)
    section(f"Plan {choice}: {summary(chosen)}")
    _print_hops(chosen)
    if chosen.losses:
        section("If a relay is lost, the others at best (the worst loss first)")
        columns([(loss.relay, loss.outlook) for loss in chosen.losses])


def print_confirmation(chosen: Plan, run: Confirmation, output: Path, format: str) -> None:
    if run.latency_s is None:
        found = f"the message is still {run.outcome} after {run.hops} hops"
    else:
        queued = f" ({number(run.queued_s)} s of it behind other traffic)" if run.queued_s else ""
        hops = counted(run.hops, "hop")
        heard = hearing_text(run.confirmed) if run.confirmed else "no sensor confirmed it"
        found = f"delivered in {number(run.latency_s)} s{queued} and {hops}; {heard}"
    lines = [(f"Wrote {output} and ran it: {found}.", "green" if run.agrees else "red")]
    if not run.agrees:
        cause = "the scenario's timeline, triggers or movement get in its way"
        lines.append((f"That is not as planned: {cause}. `gems explain` on a run says how.", "red"))
    ends = {chosen.hops[0].sender, chosen.hops[-1].receiver}
    flows = chosen.scenario.traffic.items()
    if others := [name for name, flow in flows if name != FLOW and ends & set(flow.chain)]:
        lines.append((f"It retunes radios that other flows use: {', '.join(others)}.", "yellow"))
    if format != "table":
        note("\n".join(text for text, _ in lines))
        return
    section()
    for text, style in lines:
        paragraph(text, style=style)


def _sensors(plan: Plan) -> str:
    confirming = sorted({h.sensor for h in plan.hearing if h.tier == "confirmed"})
    faint = sorted({h.sensor for h in plan.hearing}.difference(confirming))
    return ", ".join([*confirming, *(f"{name} (faint)" for name in faint)]) or "-"


def _print_bands(plans: Plans) -> None:
    bands = plans.bands
    if len(plans.by_frequency) < 2:
        return
    section("By frequency, with the fewest relays")
    rows = [
        (_span(f"{low:g}", f"{high:g}"), relays, _span(number(slow_s), number(fast_s)))
        for low, high, relays, slow_s, fast_s in bands.head(_MOST_BANDS_SHOWN).iter_rows()
    ]
    columns(rows, headers=("MHz", "relays", "latency (s)"), right=range(3))
    if (more := len(bands) - len(rows)) > 0:
        paragraph(f"... and {more} more; see --format csv --table frequencies.", 2, "dim")


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _print_hops(plan: Plan) -> None:
    rows = [
        (
            *(hop.sender, "[{:g}, {:g}]".format(*hop.position_km), f"{hop.power:g}"),
            *(f"{hop.distance_km:.2f}", f"{hop.margin:.3f}", hop.receiver),
        )
        for hop in plan.hops
    ]
    headers = ("sender", "at", "power", "hop (km)", "margin", "to")
    columns(rows, headers=headers, right=(2, 3, 4))
    if plan.hearing:
        paragraph(f"{hearing_text(plan.hearing)}.", indent=2, style="yellow")


def _frame(plans: Plans, chosen: Plan, table: str) -> pl.DataFrame:
    if table == "hops":
        hops = pl.DataFrame(chosen.hops, list(Hop._fields), orient="row")
        place = pl.col("position_km").list
        return hops.with_columns(x_km=place.first(), y_km=place.last()).drop("position_km")
    if table == "losses":
        return pl.DataFrame(chosen.losses, list(Loss._fields), orient="row")
    return plans.table if table == "plans" else plans.by_frequency
