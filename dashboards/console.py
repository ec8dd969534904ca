"""A replay's EMDAR console: `panel serve dashboards/console.py --args RUN.gems`."""

import sys

from gems_des import open_replay
from gems_des.views.application import Application, Showing
from gems_des.views.compare.page import or_notice
from gems_des.views.emdar.console import CONSOLE


def page(file: str) -> object:
    return Application(Showing(open_replay(file)), pages=[CONSOLE]).shell


usage = "Name a replay: panel serve dashboards/console.py --args RUN.gems"
or_notice(sys.argv[1:], 1, usage, page).servable("EMDAR")
