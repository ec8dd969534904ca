"""`gems live`."""

from contextlib import suppress
from typing import TYPE_CHECKING

from gems_des.cli.options import Force, ScenarioName, Sets, load_scenario
from gems_des.cli.running import Output, new_replay_path
from gems_des.cli.serving import ON_THIS_COMPUTER, Serving, treat_hang_up_as_sigterm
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
    import asyncio

    from gems_des.simulation.exercise import Exercise
    from gems_des.simulation.signals import signals_put_off

    def stop() -> None:
        loop.call_soon_threadsafe(loop.stop)

    serving.check()
    settings = load_scenario(scenario, sets)
    path = output or new_replay_path(settings.name)
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    with suppress(KeyboardInterrupt), signals_put_off(stop):
        with Exercise(settings, path, force=force) as exercise:
            from gems_des.views.live.site import LiveSite

            site = LiveSite(exercise, new_replay_path)
            serving.start(settings.name, site.routes, site.audience)
            treat_hang_up_as_sigterm()
            with site.broadcast.running():
                loop.run_forever()
        _report(exercise)


def _report(exercise: Exercise) -> None:
    from gems_des.cli.output import say

    if exercise.replay:
        say(f"Saved {exercise.time_s:g} s of exercise as {exercise.path}")
    if exercise.problem:
        raise GemsError(exercise.problem)
    if not exercise.replay:
        say("The exercise never began, so nothing was saved.")
