"""The sandbox, a draft for each browser: `panel serve dashboards/sandbox.py --args SCENARIO`."""

import sys

import panel as pn
from panel.viewable import Viewable

from gems_des.scenario.loader import find_scenario, load
from gems_des.views.lone import or_notice
from gems_des.views.sandbox.site import SandboxSite


def page(name: str) -> Viewable:
    # This script runs again for each visit, and the drafts must outlast a reload.
    site = pn.state.as_cached(
        f"sandbox {name}", lambda: SandboxSite(load(name), find_scenario(name))
    )
    return site.page()


usage = "Name a scenario: panel serve dashboards/sandbox.py --args ridge-relay"
or_notice(sys.argv[1:], 1, usage, page).servable("Sandbox")
