"""The sandbox in Chromium: from dropping a unit to the repainted map, beside an empty round trip.

The unit is moved and let go in one instant, so no preview has done any of the work. The time ends
once the links, rings, detections and heatmap of its new place have been painted.

Panel has two round trips: a widget's new value, which it holds back for a moment in case more
follow, and a button's click, which it does not. Both are timed, from the act to the painted answer.
"""

import itertools
import shutil
import statistics
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import panel as pn
from playwright.sync_api import Page, sync_playwright

import gems_des
from benchmarks.measuring import Result
from benchmarks.playback import served
from gems_des.views.sandbox.site import SandboxSite

_DROPS = 11
_TRIPS: dict[Literal["button", "checkbox"], str] = {
    "checkbox": "empty round trip of a value",
    "button": "empty round trip of a click",
}
_WAITING = """
const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
// The pixels are only made when the frame ends, which is before the next task.
const frameEnd = () => rest(0).then(() => performance.now())
"""
_DROP = """async (el, [clientX, clientY]) => { %s
  const board = el.page, plot = board.camera.plotView(), before = board.sight
  const heatmap = plot.views.get_one(board.layers.renderers.sight[0]).glyph_view
  const send = (type, buttons) => {
    el.querySelector(".plot").dispatchEvent(new PointerEvent(type, {clientX, clientY, buttons}))
  }
  const painted = new Promise((resolve) => {
    const look = () => {
      if (board.held || board.sight === before || heatmap.image[0]?.src !== board.sight) return
      plot.repainted.disconnect(look)
      resolve(frameEnd())
    }
    plot.repainted.connect(look)
  })
  const started_ms = performance.now()
  send("pointermove", 1)
  send("pointerup", 0)
  return (await painted) - started_ms
}"""
_PIXEL = """(el) => {
  const {camera} = el.page, {x_km, y_km} = el.page.unit("u0")
  const origin = camera.pointer({clientX: 0, clientY: 0}), {x, y} = camera.pixel(x_km, y_km)
  return [x - origin.x, y - origin.y]
}"""
_ROUND_TRIP = """async (control) => { %s
  const answer = [...Bokeh.documents[0].all_models].find((model) => model.type.endsWith("HTML"))
  const answered = new Promise((resolve) => answer.properties.text.change.connect(resolve))
  const started_ms = performance.now()
  control.click()
  await answered
  await new Promise(requestAnimationFrame)
  return (await frameEnd()) - started_ms
}"""


def measure() -> Iterator[Result]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        ours, empty = (browser.new_page(viewport={"width": 1366, "height": 768}) for _ in range(2))
        for count in (5, 50):
            site = SandboxSite(gems_des.load(_scenario(count)))
            with served({"/": site.page, "/empty": _empty_page}) as url:
                ours.goto(url)
                ours.wait_for_selector(".map[data-time]")
                empty.goto(f"{url}/empty")
                # They take turns, so that a busy spell hits both alike.
                times_ms = [
                    (_drop_ms(ours, turn), *(_round_trip_ms(empty, role) for role in _TRIPS))
                    for turn in range(_DROPS)
                ]
                ours.goto("about:blank")
            drop_ms, *trips_ms = map(statistics.median, zip(*times_ms, strict=True))
            for trip, trip_ms in zip(_TRIPS.values(), trips_ms, strict=True):
                yield Result(f"drop a unit, {count} units", drop_ms, "ms", trip, trip_ms, 1 / 2)


def _scenario(count: int) -> dict[str, Any]:
    """Transceivers in hill country, with a hostile jammer and sensor in each ten."""
    places_km = np.random.default_rng(1).uniform(1, 14, (count, 2)).round(2).tolist()
    kinds = {3: "jammer", 4: "sensor"}
    units = {
        f"u{index}": {"type": kinds.get(index % 10, "transceiver"), "position": place}
        | {"side": "red" if index % 10 in kinds else "blue", "frequency": 400}
        for index, place in enumerate([[7.5, 7.5], *places_km[1:]])
    }
    return {"duration": 60, "terrain": {"generate": {"seed": 42}}, "units": units}


def _drop_ms(page: Page, turn: int) -> float:
    page.wait_for_timeout(150)
    x, y = page.locator(".map").evaluate(_PIXEL)
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(100)
    to = [x + 60 * np.cos(2.4 * turn), y + 60 * np.sin(2.4 * turn)]
    taken_ms = float(page.locator(".map").evaluate(_DROP % _WAITING, to))
    page.mouse.up()
    return taken_ms


def _empty_page() -> pn.Column:
    button, box = pn.widgets.Button(label="Ask"), pn.widgets.Checkbox(label="Ask")
    answer, numbers = pn.pane.Str(""), itertools.count()
    for widget, parameter in ((button, "clicks"), (box, "value")):
        widget.param.watch(lambda _: answer.param.update(object=str(next(numbers))), parameter)
    return pn.Column(button, box, answer)


def _round_trip_ms(page: Page, role: Literal["button", "checkbox"]) -> float:
    page.wait_for_timeout(150)
    return float(page.get_by_role(role).evaluate(_ROUND_TRIP % _WAITING))
