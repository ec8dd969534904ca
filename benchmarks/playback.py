"""The map in Chromium: playing and seeking, beside a HoloViews DynamicMap of the same run."""

import asyncio
import shutil
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import holoviews as hv
import panel as pn
import polars as pl
from playwright.sync_api import Page, sync_playwright

import gems_des
from benchmarks.measuring import Result
from benchmarks.ring import Ring
from gems_des.physics.radio import LINK_STATES
from gems_des.replay.replay import Replay
from gems_des.replay.state import GroundState
from gems_des.scenario.builder import build
from gems_des.views.application import Application, Showing
from gems_des.views.ground.terrain_plot import EAST, NORTH, terrain_plot
from gems_des.views.server import Routes, listen
from gems_des.views.style import LINK_STROKES, MESSAGE_COLOUR

_SEEKS = 15
_HELPERS = """
const doc = Bokeh.documents[0]
const plot = [...Bokeh.index.query((view) => view.model.type === "Figure")][0]
const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
let paints = 0, painted_ms = 0
plot.repainted.connect(() => {
  paints += 1
  // The pixels are only made when the frame ends, which is before the next task.
  setTimeout(() => (painted_ms = performance.now()))
})
"""
_SEEK = """async ([times_s, isOurs]) => { %s
  const taken_ms = []
  const slider = [...doc.all_models].find((model) => model.type.endsWith("Slider"))
  const dots = plot.model.renderers.findLast((r) => !isOurs || r.name === "messages").data_source
  let changed_ms
  dots.change.connect(() => (changed_ms = performance.now()))
  for (const time_s of times_s) {
    await rest(150)
    const started_ms = performance.now()
    changed_ms = Infinity
    isOurs ? doc.gemsPlayhead.pauseAt(time_s) : (slider.value = time_s)
    while (painted_ms < changed_ms || !dots.data.x.length) await rest(1)
    taken_ms.push(painted_ms - started_ms)
  }
  return taken_ms
}"""
_PLAY = """async () => { %s
  doc.gemsPlayhead.playing = true
  doc.gemsPlayhead.seek(1)
  await rest(500)
  const started_ms = performance.now()
  paints = 0
  await rest(4000)
  const frame_ms = (performance.now() - started_ms) / paints
  doc.gemsPlayhead.pauseAt(0)
  return frame_ms
}"""


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        ring = Ring(60_000)
        for work, data in (("ring", ring.data()), ("contested ring", ring.contested_data())):
            yield from _beside_a_dynamic_map(page, gems_des.run(build(data, None)), work)
        file = Path(folder, "large.gems")
        gems_des.run(build(Ring(1_000_000).data(), None)).save(file)
        started = time.perf_counter()
        showing = Showing(gems_des.open_replay(file))
        with served({"/": lambda: Application(showing).shell}) as url:
            _open_map(page, url)
            yield Result("open the map, 1M hops", time.perf_counter() - started, "s")
            yield Result("seek to another window, 1M hops", _seek_ms(page, showing.replay), "ms")


def _beside_a_dynamic_map(page: Page, replay: Replay, work: str) -> Iterator[Result]:
    showing = Showing(replay)
    routes = {"/": lambda: Application(showing).shell, "/peer": lambda: _dynamic_map(replay)}
    with served(routes) as url:
        _open_map(page, url)
        frame_ms, seek_ms = page.evaluate(_PLAY % _HELPERS), _seek_ms(page, replay)
        page.goto(f"{url}/peer")
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        peer_ms = _seek_ms(page, replay, is_ours=False)
        page.goto("about:blank")
    yield Result(f"a frame, {work}, 60k hops", frame_ms, "ms", "30 fps", 1000 / 30, 0.95)
    yield Result(f"seek, {work}, 60k hops", seek_ms, "ms", "DynamicMap", peer_ms, 2)


def _open_map(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector(".map[data-time]")
    page.wait_for_function("Bokeh.documents[0].is_idle")


def _seek_ms(page: Page, replay: Replay, *, is_ours: bool = True) -> float:
    """The median from asking for a time to its being painted."""
    times_s = [replay.end_s * (step * 0.618 % 1) for step in range(1, _SEEKS + 1)]
    return float(statistics.median(page.evaluate(_SEEK % _HELPERS, [times_s, is_ours])))


def _dynamic_map(replay: Replay) -> pn.Column:
    """Only the links, units and messages, from tables that are ready in memory."""
    state = GroundState(replay)
    windows = [state.window(index) for index in range(len(state.starts_s))]
    colours = pl.Series([LINK_STROKES[name].colour for name in LINK_STATES])

    def scene(time_s: float) -> Any:
        tables = windows[sum(start_s <= time_s for start_s in state.starts_s) - 1]
        holds = (pl.col("start_s") <= time_s) & (pl.col("end_s") > time_s)
        units, links, hops = (tables[name].filter(holds) for name in ("units", "links", "hops"))
        links = links.filter(pl.col("sender") < pl.col("receiver"))
        places = units.sort("unit").select("x_km", "y_km").to_numpy()
        share = ((time_s - hops["start_s"]) / (hops["end_s"] - hops["start_s"])).to_numpy()[:, None]
        dots = places[hops["sender"]] * (1 - share) + places[hops["receiver"]] * share
        ends = (*places[links["sender"]].T, *places[links["receiver"]].T)
        lines = hv.Segments((*ends, colours[links["state"]].to_numpy()), vdims="colour")
        return (
            lines.opts(color="colour")
            * hv.Points(places, [EAST, NORTH]).opts(size=11)
            * hv.Points(dots, [EAST, NORTH]).opts(size=9, color=MESSAGE_COLOUR)
        )

    def on_canvas(plot: Any, _: Any) -> None:
        plot.state.output_backend = "canvas"

    slider = pn.widgets.FloatSlider(start=0, end=replay.end_s)
    ground = terrain_plot(replay.scenario.grid)
    both = ground * hv.DynamicMap(pn.bind(scene, slider))
    return pn.Column(slider, both.opts(width=560, height=560, hooks=[on_canvas]))


@contextmanager
def served(routes: Routes) -> Iterator[str]:
    started: Future[tuple[str, asyncio.AbstractEventLoop]] = Future()
    stop = asyncio.Event()

    async def run() -> None:
        server, url = listen(routes, "Benchmark")
        started.set_result((url, asyncio.get_running_loop()))
        await stop.wait()
        server.unlisten()

    Thread(target=lambda: asyncio.run(run()), daemon=True).start()
    url, loop = started.result(timeout=30)
    try:
        yield url
    finally:
        loop.call_soon_threadsafe(stop.set)
