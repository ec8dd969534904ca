"""`gems view` and `gems export`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import Force, load_subject, output_file
from gems_des.cli.running import new_replay_path
from gems_des.cli.serving import ON_THIS_COMPUTER, Serving, treat_hang_up_as_sigterm
from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.replay.replay import Replay
    from gems_des.replay.viewpoint import Viewpoint
    from gems_des.scenario.model import Scenario
    from gems_des.views.live.following import Classroom
    from gems_des.views.server import Routes

Side = Annotated[
    str | None, Parameter(help="Only what this side, or this vessel's operator, knew.")
]


def view(
    subject: Annotated[
        str | None, Parameter(help="A replay, a scenario or a study's folder. Or else a new map.")
    ] = None,
    other: Annotated[Path | None, Parameter(help="A second replay, to show beside it.")] = None,
    /,
    *,
    side: Side = None,
    with_class: Annotated[
        bool,
        Parameter(name="--class", help="Print links by which students follow your playhead."),
    ] = False,
    serving: Serving = ON_THIS_COMPUTER,
) -> None:
    """Open the dashboards in a browser."""
    from gems_des.replay.subjects import names_a_replay

    serving.check()
    is_private, audience = serving.is_private, None
    if with_class and (subject is None or other or side is not None or _means_folder(subject)):
        raise GemsError("--class takes one replay or scenario, and no --side: each gets a link")
    if subject is None:
        if side is not None:
            raise GemsError("--side needs a replay or a scenario; name one before it")
        title, routes = _sandbox_routes(None, None, is_private=is_private)
    elif other or _means_folder(subject):
        title, routes = _study_routes(subject, other, side, is_private=is_private)
    elif with_class or (not is_private and side is None and names_a_replay(subject)):
        title, classroom = _classroom(subject)
        routes, audience = classroom.routes, classroom.audience
    else:
        title, routes = _routes(subject, side, is_private=is_private)
    with suppress(KeyboardInterrupt):
        serving.start(title, routes, audience).start()


def _replay_of(found: Scenario | Replay) -> Replay:
    from gems_des.replay.replay import Replay
    from gems_des.simulation import run

    return found if isinstance(found, Replay) else run(found)


def _classroom(subject: str) -> tuple[str, Classroom]:
    from gems_des.views.application import Showing
    from gems_des.views.live.following import Classroom

    replay = _replay_of(load_subject(subject))
    return replay.header.name, Classroom(Showing(replay), new_replay_path)


def _routes(subject: str, side: str | None, *, is_private: bool) -> tuple[str, Routes]:
    """The title and the pages of whatever `subject` is."""
    from gems_des.replay.replay import Replay
    from gems_des.views.application import Showing
    from gems_des.views.compare.what_if import forkable_application

    found = load_subject(subject)
    if not isinstance(found, Replay) and side is None:
        return _sandbox_routes(found, subject, is_private=is_private)
    replay = _replay_of(found)
    showing, allowed = Showing(replay), _allowed(replay, side)
    keeps_notes = is_private and replay.path is not None
    new_path = new_replay_path if is_private else None
    return replay.header.name, {
        "/": lambda: forkable_application(showing, new_path, allowed, keeps_notes=keeps_notes).shell
    }


def _sandbox_routes(
    scenario: Scenario | None, name: str | None, *, is_private: bool
) -> tuple[str, Routes]:
    import atexit
    import signal

    from gems_des.cli.output import announce_compiling, say
    from gems_des.scenario.loader import find_scenario, load
    from gems_des.views.sandbox.site import NEW_MAP, SandboxSite

    if scenario is None:
        announce_compiling()
    file, new_path = find_scenario(name) if name else None, new_replay_path if is_private else None
    site = SandboxSite(scenario or load(NEW_MAP), file, new_path)

    @atexit.register
    def keep_edits() -> None:
        for path in site.keep_edits():
            say(f"Kept your edits in {path}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or `atexit` would not run.
    treat_hang_up_as_sigterm()
    return site.title, {"/": site.page}


def _means_folder(subject: str) -> bool:
    from gems_des.analysis.studies.folder import is_study
    from gems_des.scenario.bundled import bundled_scenarios

    return is_study(subject) if subject in bundled_scenarios() else Path(subject).is_dir()


def _study_routes(
    subject: str, other: Path | None, side: str | None, *, is_private: bool
) -> tuple[str, Routes]:
    """The title and the pages of a study, or of two replays side by side."""
    from gems_des.analysis.comparing import compare
    from gems_des.views.compare.page import compare_application
    from gems_des.views.study.site import StudySite

    if side is not None:
        raise GemsError("a study or a comparison shows the whole truth; --side needs one replay")
    if other:
        comparison = compare(subject, other)
        return "Compare", {"/": lambda: compare_application(comparison, [subject, str(other)])}
    site = StudySite(subject, new_replay_path if is_private else None)
    return site.title, {"/": site.page}


def _allowed(replay: Replay, side: str | None) -> list[Viewpoint]:
    from gems_des.replay.viewpoint import viewpoint_named, viewpoints

    return viewpoints(replay) if side is None else [viewpoint_named(replay, side)]


def export(
    replay: Annotated[str, Parameter(help="A replay, or a scenario to run first.")],
    /,
    *,
    output: Annotated[Path, output_file("An .html file.")],
    side: Side = None,
    force: Force = False,
) -> None:
    """Write a replay as one page that plays with no server and no network."""
    from gems_des.cli.output import announce_compiling, say
    from gems_des.files import whole_file

    if output.suffix.lower() not in (".html", ".htm"):
        raise GemsError(f"{output}: the name must end in .html")
    run = _replay_of(load_subject(replay))
    allowed = _allowed(run, side)
    with whole_file(output, force=force) as scratch:
        from gems_des.views.application import Application, Showing
        from gems_des.views.export import offline_html

        announce_compiling()
        page = Application(Showing(run), allowed, is_served=False).shell
        scratch.write_text(offline_html(page, run.header.name), encoding="utf-8")
    holds = "the whole truth" if side is None else f"only what {allowed[0].name} knew"
    say(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB), which holds {holds}.")
