"""A replay's map: `panel serve dashboards/replay.py --args RUN.gems`."""

import sys

from panel.viewable import Viewable

from gems_des import open_replay
from gems_des.views.application import Application, Showing
from gems_des.views.ground.page import MAP
from gems_des.views.lone import or_notice


def page(file: str) -> Viewable:
    return Application(Showing(open_replay(file)), pages=[MAP]).shell


usage = "Name a replay: panel serve dashboards/replay.py --args RUN.gems"
or_notice(sys.argv[1:], 1, usage, page).servable("Replay")
