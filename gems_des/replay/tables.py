"""The tables of a replay, as users read them."""

from typing import NamedTuple

import polars as pl

from gems_des.errors import GemsError, suggest


class Table(NamedTuple):
    about: str
    schema: pl.Schema
    order: tuple[str, ...]
    """The columns that rows are sorted by. Rows that tie keep the order in which they happened."""
    span: tuple[str, str] = ("time_s", "time_s")
    """The columns of the time at which a row begins and ends. An empty end is open."""


def _columns(spec: str) -> pl.Schema:
    """Columns are text, unless marked `#` (integer), `.` (float) or `?` (true or false)."""
    types = {"#": pl.Int64(), ".": pl.Float64(), "?": pl.Boolean()}
    return pl.Schema({c.lstrip("#.?"): types.get(c[0], pl.String()) for c in spec.split()})


TABLES = {
    "messages": Table(
        "Each message, with its one outcome and where its time went.",
        _columns(
            "#message flow #number source destination .created_s .finished_s outcome #hops "
            ".latency_s .airtime_s .lost_s .waiting_s .queued_s cause last_at #priority"
        ),
        ("message",),
        ("created_s", "finished_s"),
    ),
    "hops": Table(
        "Each transmission. A flood's has no receiver.",
        _columns("#message sender receiver .start_s .end_s .frequency_mhz outcome"),
        ("start_s", "sender"),
        ("start_s", "end_s"),
    ),
    "receptions": Table(
        "Who got each first copy of a flood, and from whom.",
        _columns("#message sender receiver .time_s"),
        ("time_s", "message", "receiver"),
    ),
    "handovers": Table(
        "Each time that a routed message passed between the transceivers of a site.",
        _columns("#message sender receiver .time_s"),
        ("time_s", "message"),
    ),
    "link_changes": Table(
        "Each new state of a link that has once been in range.",
        _columns(".time_s sender receiver state"),
        ("time_s", "sender", "receiver"),
    ),
    "detections": Table(
        "Each unbroken spell for which a sensor heard an emitter at one tier.",
        _columns("sensor emitter .start_s .end_s tier"),
        ("start_s", "sensor", "emitter"),
        ("start_s", "end_s"),
    ),
    "unit_states": Table(
        "Each unit at the start and after every change. A resting jammer is not active.",
        _columns(
            ".time_s unit .x_km .y_km ?active .power .mast_m .frequency_mhz bandwidth .sensitivity"
        ),
        ("time_s", "unit"),
    ),
    "blips": Table(
        "Each detection that an EMDAR showed, with the truth behind a vessel's.",
        _columns(
            ".time_s #cycle observer array band .range #level .x .y origin source "
            ".true_x .true_y .true_z .intensity"
        ),
        ("time_s", "observer"),
    ),
    "unseen": Table(
        "Each emission that faced an EMDAR and did not show, and why.",
        _columns(".time_s #cycle observer source band reason"),
        ("time_s", "observer"),
    ),
    "tracks": Table(
        "Each vessel at the start, the end and every change of motion; it goes straight between.",
        _columns(".time_s vessel .x .y .z .heading_deg .vx .vy .vz"),
        ("time_s", "vessel"),
    ),
    "contacts": Table(
        "Each observer's totals at the end: for each target, and with no target for them all.",
        _columns(
            ".time_s observer target #cycles .first_contact_s #shown_cycles #blips .error_mean "
            ".error_max #silent_cycles #out_of_range_cycles #masked_cycles #background_cycles "
            "#faint_cycles #corrupted_cycles #false_alarms"
        ),
        ("observer", "target"),
    ),
    "changes": Table(
        "Each value that changed, as JSON, and what changed it.",
        _columns(".time_s name field value cause"),
        (),
    ),
    "notes": Table(
        "The notes of the timeline, triggers and users.", _columns(".time_s text cause"), ()
    ),
    "inputs": Table(
        "What came from users' Python or a live operator, as JSON.",
        _columns(".time_s #beat kind data"),
        (),
    ),
}


def table_named(name: str) -> Table:
    if name not in TABLES:
        raise GemsError(f"a replay has no table '{name}'; {suggest(name, TABLES)}")
    return TABLES[name]
