"""The `gems` command. Heavy libraries are imported only inside the command that needs them."""

from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Group, Parameter

from gems_des.errors import GemsError

_COMMANDS: dict[str, dict[str, tuple[str, ...]]] = {
    "Run": {
        "running": ("run", "examples"),
        "replays": ("table", "verify"),
    },
    "Write": {
        "authoring": ("new", "check", "resolve", "schema"),
    },
    "See": {
        "viewing": ("view", "export"),
        "teaching": ("live",),
    },
    "Ask": {
        "surveying": ("links", "exposure", "heatmap"),
        "explaining": ("explain",),
        "planning": ("plan",),
    },
    "Study": {
        "sweeping": ("sweep", "rerun"),
        "comparing": ("compare", "fork"),
        "plotting": ("plot",),
    },
}
"""By heading in the help, then by the module that holds them."""


def _version() -> str:
    from importlib.metadata import version

    return version("gems-des")


def _app() -> App:
    app = App(
        name="gems",
        help="Simulate radio relays, jamming and sensing over terrain, and a starship's EMDAR.",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for place, (heading, modules) in enumerate(_COMMANDS.items()):
        group = Group(heading, sort_key=place)
        for module, names in modules.items():
            for name in names:
                app.command(getattr(import_module(f"gems_des.cli.{module}"), name), group=group)
    others = Group("Other", sort_key=len(_COMMANDS))
    app["--help"].group = app["--version"].group = others
    app.register_install_completion_command(group=others)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 done, 1 an expectation or a verification failed, 2 bad input."""
    try:
        status = _app()(arguments, exit_on_error=False, print_error=False)
    except GemsError as error:
        from gems_des.cli.output import report

        report(error)
        return 2
    except CycloptsError as error:
        from gems_des.cli.output import report

        report(GemsError(f"{error}\nSee `gems --help`."))
        return 2
    return int(status or 0)
