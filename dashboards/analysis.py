"""A replay's analysis page: `panel serve dashboards/analysis.py --args RUN.gems`."""

import sys

from panel.viewable import Viewable

from gems_des import open_replay
from gems_des.views.application import Application, Showing
from gems_des.views.lone import or_notice
from gems_des.views.results.page import ANALYSIS


def page(file: str) -> Viewable:
    return Application(Showing(open_replay(file)), pages=[ANALYSIS]).shell


usage = "Name a replay: panel serve dashboards/analysis.py --args RUN.gems"
or_notice(sys.argv[1:], 1, usage, page).servable("Analysis")
