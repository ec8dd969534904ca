"""The frame of the application."""

from typing import ClassVar

import param
from panel.custom import JSComponent
from panel.viewable import Child, Children

from gems_des.views.style import SHEET, THEMES, asset
from gems_des.views.transport import script


class Shell(JSComponent):
    """Fills the window. It turns between its slots in the browser, so it needs no server."""

    title = param.String()
    viewpoints = param.List(
        doc="""Each has a `key`, `label`, `about`, `colour` and `tabs`.
        A tab has a `name`, the index of its `slot`, and whether it `plays`."""
    )
    viewpoint = param.String(doc="The key of the one on show.")
    page = param.String(doc="The name of the tab on show. If there is none such, the first is.")
    links = param.List(doc="Tabs that lead to other addresses. Each has a `name` and an `href`.")
    themes = param.Dict(THEMES)
    slots = Children()
    transport = Child()
    aside = Child(doc="What stands to the right of every page, if anything. Give it at the start.")

    _esm = script("shell.js")
    _stylesheets: ClassVar = [SHEET, asset("shell.css")]
