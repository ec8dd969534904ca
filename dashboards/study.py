"""A study's page: `panel serve dashboards/study.py --args FOLDER`."""

import sys

from gems_des.views.lone import or_notice
from gems_des.views.study.site import StudySite

usage = "Name a study: panel serve dashboards/study.py --args FOLDER"
page = or_notice(sys.argv[1:], 1, usage, lambda folder: StudySite(folder).page())
page.servable("Study")
