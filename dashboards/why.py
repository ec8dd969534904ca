"""Explanations and plans: `panel serve dashboards/why.py --args SCENARIO_OR_REPLAY`."""

import sys

from panel.viewable import Viewable

from gems_des import Replay, run
from gems_des.cli.options import load_subject
from gems_des.replay.viewpoint import TRUTH
from gems_des.views.application import Application, Showing
from gems_des.views.lone import or_notice
from gems_des.views.why.page import WHY


def why(name: str) -> Viewable:
    subject = load_subject(name)
    replay = subject if isinstance(subject, Replay) else run(subject)
    return Application(Showing(replay), [TRUTH], [WHY]).shell


usage = "Name a scenario or a replay: panel serve dashboards/why.py --args ridge-relay"
or_notice(sys.argv[1:], 1, usage, why).servable("Why")
