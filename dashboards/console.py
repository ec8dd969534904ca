"""A replay's EMDAR console: `panel serve dashboards/console.py --args RUN.gems`."""

import sys

from panel.viewable import Viewable

from gems_des import open_replay
from gems_des.views.application import Application, Showing
from gems_des.views.emdar.console import CONSOLE
from gems_des.views.lone import or_notice


def page(file: str) -> Viewable:
    return Application(Showing(open_replay(file)), pages=[CONSOLE]).shell


usage = "Name a replay: panel serve dashboards/console.py --args RUN.gems"
or_notice(sys.argv[1:], 1, usage, page).servable("EMDAR")
