"""`gems live`."""

import signal
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from gems_des.cli.options import Force, ScenarioName, Sets, load_scenario
from gems_des.cli.running import Output, new_replay_path
from gems_des.cli.serving import ON_THIS_COMPUTER, Serving
from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.simulation.exercise import Exercise


def live(
    scenario: ScenarioName,
    /,
    *,
    output: Output = None,
    sets: Sets = (),
    force: Force = False,
    serving: Serving = ON_THIS_COMPUTER,
) -> None:
    """Run a scenario against the wall clock, for an instructor to steer and a class to watch.

    However it ends, the exercise so far is saved as a replay.
    """
    from gems_des.simulation.exercise import Exercise
    from gems_des.simulation.signals import signals_put_off

    serving.check()
    settings = load_scenario(scenario, sets)
    with Exercise(settings, output or new_replay_path(settings.name), force=force) as exercise:
        from gems_des.views.live.site import LiveSite

        site = LiveSite(exercise, new_replay_path)
        loop = serving.start(settings.name, site.routes, site.audience)
        if hang_up := getattr(signal, "SIGHUP", None):  # The terminal was closed.
            signal.signal(hang_up, lambda *_: signal.raise_signal(signal.SIGTERM))
        stop = partial(loop.asyncio_loop.call_soon_threadsafe, loop.stop)
        with suppress(KeyboardInterrupt), signals_put_off(stop):
            with site.broadcast.running():
                loop.start()
            _report(exercise)


def _report(exercise: Exercise) -> None:
    from gems_des.cli.output import say

    if exercise.replay:
        say(f"Saved {exercise.time_s:g} s of exercise as {exercise.path}")
    if exercise.problem:
        raise GemsError(exercise.problem)
    if not exercise.replay:
        say("The exercise never began, so nothing was saved.")
