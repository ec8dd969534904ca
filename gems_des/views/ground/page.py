"""The map of a replay at the playhead."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent
from panel.viewable import Child

from gems_des.errors import GemsError
from gems_des.physics.radio import LINK_STATES, UNIT_TYPES
from gems_des.replay.replay import Replay
from gems_des.replay.state import BANDWIDTHS
from gems_des.replay.state_sightings import SECTOR_DEG
from gems_des.replay.viewpoint import SideReplay
from gems_des.scenario.units import Unit
from gems_des.terrain.grid import Terrain
from gems_des.views import style
from gems_des.views.ground import profile_plot, terrain_plot
from gems_des.views.ground.feed import REFERENCE_POWER, SIGHT_COLOURS, MapFeed
from gems_des.views.ground.figure import JAMMING_COLOUR, map_figure
from gems_des.views.page import Page
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

KEY = {
    "links": [{"state": state} | style.LINK_STROKES[state]._asdict() for state in LINK_STATES],
    "types": UNIT_TYPES,
    "markers": style.UNIT_MARKERS,
    "bandwidths": BANDWIDTHS,
    "tiers": style.TIER_COLOURS,
    "message": style.MESSAGE_COLOUR,
    "jamming": JAMMING_COLOUR,
    "sight": SIGHT_COLOURS,
    "water": terrain_plot.WATER_COLOUR,
    "land": terrain_plot.LAND_STOPS,
    "sector_deg": SECTOR_DEG,
    "reference_power": REFERENCE_POWER,
    "profile": {
        "ground": profile_plot.GROUND_COLOUR,
        "intrusion": profile_plot.INTRUSION_COLOUR,
        "ray": profile_plot.RAY_COLOUR,
        "fresnel": profile_plot.FRESNEL_COLOUR,
        "fresnel_label": profile_plot.FRESNEL_LABEL,
    },
}
SCRIPTS = (
    *("ground/feed.js", "ground/layers.js", "ground/legend.js"),
    *("ground/inspector.js", "ground/camera.js", "ground/map.js"),
)
_feed = lru_cache(8)(MapFeed)  # Browsers that show the same replay share the work.


class ReplayMap(JSComponent):
    """Follows the document's playhead. Maps in one document share their zoom and their layers."""

    figure = Child()
    key = param.Dict(KEY, doc="Colours and words.")
    run = param.Dict({}, doc="The units, the windows and the pieces that need no asking for.")
    has_panels = param.Boolean(True, doc="Whether the legend and the inspector stand beside it.")
    selection = param.List(doc="The name of the selected unit, or of the selected link's ends.")

    _esm = script(*SCRIPTS, "ground/main.js")
    _stylesheets: ClassVar = [SHEET, asset("marks.css"), asset("ground/map.css")]

    def __init__(
        self,
        replay: Replay,
        *,
        is_served: bool = True,
        colours: Mapping[str, str] = {},
        **params: Any,
    ) -> None:
        pane = pn.pane.Bokeh(map_figure(replay.scenario.grid), sizing_mode="stretch_both", margin=0)
        settings = {"figure": pane, "sizing_mode": "stretch_both", "margin": 0} | params
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        self._is_served, self._colours = is_served, dict(colours)
        self.load(replay)

    def load(self, replay: Replay) -> None:
        """Show another replay on the same ground, such as a longer one of a live run."""
        self._feed = feed = _feed(replay)
        grid, units = replay.scenario.grid, replay.scenario.units
        colours = style.side_colours([unit.side for unit in units.values()]) | self._colours
        first = {"window:0": feed.piece("window:0")} if len(feed.state.starts_s) == 1 else {}
        self.run = {
            "units": [described(name, units[name], colours) for name in feed.state.names],
            "contacts": feed.state.contacts,
            "starts_s": feed.state.starts_s,
            **ground_facts(grid),
            "is_side": isinstance(replay, SideReplay),
            "is_served": self._is_served,
            "pieces": first if self._is_served else feed.every_piece(),
        }

    def _handle_msg(self, data: Any) -> None:
        if not (isinstance(data, dict) and "key" in data):
            return
        try:
            self._send_msg(data | {"piece": self._feed.piece(data["key"])})
        except GemsError as error:
            self._send_msg(data | {"problem": str(error)})


def ground_facts(grid: Terrain) -> dict[str, Any]:
    return {
        "size_km": [grid.width_km, grid.height_km],
        "land_m": terrain_plot.land_range_m(grid),
        "has_water": bool(grid.water.any()),
        "contour_m": terrain_plot.contour_step_m(grid),
    }


def described(name: str, unit: Unit, colours: dict[str, str]) -> dict[str, Any]:
    facts = {"Group": unit.group, "Site": unit.site, "Queue limit": unit.queue_limit}
    if unit.scan_mhz:
        facts["Scans"] = "{:g} to {:g} MHz".format(*unit.scan_mhz)
    if unit.sweep:
        facts["Sweeps"] = "{:g} to {:g} MHz".format(*unit.sweep.range_mhz)
    if unit.duty:
        facts["Pulses"] = f"{unit.duty.on_s:g} s on, {unit.duty.off_s:g} s off"
    if unit.follow:
        facts["Follows"] = f"after {unit.follow.reaction_s:g} s"
    return {
        "name": name,
        "type": unit.type,
        "side": unit.side,
        "colour": colours[unit.side],
        "site": unit.site,
        "scans": unit.scan_mhz is not None,
        "facts": [[label, str(fact)] for label, fact in facts.items() if fact is not None],
    }


MAP = Page(
    "Map",
    lambda replay, _: bool(replay.scenario.units),
    lambda context: ReplayMap(
        context.replay, is_served=context.is_served, colours=context.side_colours
    ),
)
