"""The ground between two antennas, with the ray and what intrudes on it."""

from importlib import import_module
from typing import NamedTuple

import holoviews as hv
import numpy as np

from gems_des.physics import sight
from gems_des.physics.compiled import Floats
from gems_des.scenario.model import Scenario
from gems_des.terrain.grid import Terrain
from gems_des.views.ground.terrain_plot import Backend
from gems_des.views.style import as_label

GROUND_COLOUR, INTRUSION_COLOUR = "#a39166", "#e5383b"
RAY_COLOUR, FRESNEL_COLOUR = "#2f81e0", "#17a5b8"
FRESNEL_LABEL = "First Fresnel zone (for information: the model does not use it)"
_LIGHT_M_MHZ = 299.792458


class Antenna(NamedTuple):
    column: int
    row: int
    mast_m: float

    def z_m(self, grid: Terrain) -> float:
        return float(grid.elevation_m[self.row, self.column]) + self.mast_m


class Profile(NamedTuple):
    """A point for each cell of the model's own walk, both ends included."""

    along_km: Floats
    ground_m: Floats
    ray_m: Floats
    fresnel_m: Floats
    """The radius of the first Fresnel zone."""
    intrusion_m: float
    survival: float


def link_profile(
    grid: Terrain, a: Antenna, b: Antenna, distance_km: float, frequency_mhz: float
) -> Profile:
    ends = a.column, a.row, a.z_m(grid), b.column, b.row, b.z_m(grid)
    _, _, ground_m, ray_m = sight.profile(grid.elevation_m, *ends)
    share = np.linspace(0, 1, len(ground_m))
    fresnel_m = np.sqrt(_LIGHT_M_MHZ / frequency_mhz * distance_km * 1000 * share * (1 - share))
    depths_m = np.maximum(ground_m - ray_m, 0)
    intrusion_m = float(depths_m.sum()) * grid.cell_m / sight.REFERENCE_CELL_M
    survival = sight.survival(grid.elevation_m, grid.cell_m, grid.peak_m, *ends)
    return Profile(share * distance_km, ground_m, ray_m, fresnel_m, intrusion_m, survival)


def profile_plot(
    scenario: Scenario, sender: str, receiver: str, backend: Backend = "bokeh"
) -> hv.Overlay:
    """The profile between two units under these very settings. The caller gives it a size."""
    import_module(f"holoviews.plotting.{'mpl' if backend == 'matplotlib' else backend}")
    grid, units = scenario.grid, (scenario.units[sender], scenario.units[receiver])
    a, b = (Antenna(*grid.cell_of(*unit.position_km), unit.mast_m) for unit in units)
    distance_km = float(np.hypot(*np.subtract(units[0].position_km, units[1].position_km)))
    along_km, ground_m, ray_m, fresnel_m, *_ = link_profile(
        grid, a, b, distance_km, units[0].frequency_mhz
    )
    low_m = min(ground_m.min(), (ray_m - fresnel_m).min())
    high_m = max(ground_m.max(), (ray_m + fresnel_m).max())
    room_m = max(high_m - low_m, 20)
    x = hv.Dimension("x", label=f"Distance from {as_label(sender)}", unit="km")
    y = hv.Dimension("y", label="Height", unit="m")
    # Many points a cell, so that the intrusion starts where the ground crosses the ray.
    fine_km = np.linspace(0, max(distance_km, 1e-3), max(800, len(along_km)))
    ground, ray, zone = (np.interp(fine_km, along_km, v) for v in (ground_m, ray_m, fresnel_m))
    base = np.full_like(ground, low_m - 0.1 * room_m)
    is_bokeh = backend == "bokeh"

    def band(lower: Floats, upper: Floats, label: str, colour: str, alpha: float) -> hv.Area:
        edge = (
            {"color": colour, "line_alpha": 0}
            if is_bokeh
            else {"facecolor": colour, "linewidth": 0}
        )
        area = hv.Area((fine_km, lower, upper), x, [y, "top"], label=label)
        return area.opts(backend=backend, alpha=alpha, show_legend=True, **edge)

    width = {"line_width" if is_bokeh else "linewidth": 2}
    masts = np.array(
        [[0, ground[0]], [0, ray[0]], [fine_km[-1], ray[-1]], [fine_km[-1], ground[-1]]]
    )
    parts = [
        band(base, ground, "Ground", GROUND_COLOUR, 0.9),
        band(ray - zone, ray + zone, FRESNEL_LABEL, FRESNEL_COLOUR, 0.22),
        band(np.minimum(ray, ground), ground, "Intrusion", INTRUSION_COLOUR, 0.9),
        hv.Curve(masts, x, y, label="Ray").opts(backend=backend, color=RAY_COLOUR, **width),
    ]
    return hv.Overlay(parts).opts(
        backend=backend,
        show_legend=True,
        legend_position="top_left" if is_bokeh else "best",
        ylim=(base[0], high_m + 0.55 * room_m),
        xlim=(-0.01 * fine_km[-1], 1.01 * fine_km[-1]),
    )
