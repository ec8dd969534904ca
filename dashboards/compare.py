"""Two replays on one playhead: `panel serve dashboards/compare.py --args A.gems B.gems`."""

import sys

from gems_des import compare
from gems_des.views.compare.page import compare_application
from gems_des.views.lone import or_notice

usage = "Name two replays: panel serve dashboards/compare.py --args A.gems B.gems"
page = or_notice(sys.argv[1:], 2, usage, lambda *files: compare_application(compare(*files), files))
page.servable("Compare")
