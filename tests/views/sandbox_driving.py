"""Uses the sandbox as a person does: with the mouse, at places given in km."""

from playwright.sync_api import expect

import gems_des
from gems_des.views.sandbox.site import SandboxSite

_PIXEL = """(el, [x_km, y_km]) => {
  const plot = el.page.camera.plotView(), {left, top} = plot.el.getBoundingClientRect()
  return [left + plot.frame.x_scale.compute(x_km), top + plot.frame.y_scale.compute(y_km)]
}"""


def site_of(file, folder=None):
    """With a `folder` to save in, it is one person's."""
    return SandboxSite(gems_des.load(file), file, folder and (lambda _: folder / "kept.gems"))


class Driver:
    def __init__(self, page):
        self.page, self.map = page, page.locator(".sandbox .map")
        self.settle()

    def settle(self):
        expect(self.map).to_have_attribute("data-time", "0")
        idle = "({page: p}) => p.camera.view && !(p.waiting.size || p.held || p.arePanelsDue)"
        self.page.wait_for_function(idle, arg=self.map.element_handle())

    def pixel(self, place_km):
        return self.map.evaluate(_PIXEL, place_km)

    def click(self, place_km):
        self.page.mouse.click(*self.pixel(place_km))
        self.settle()

    def carry(self, from_km, to_km):
        self.page.mouse.move(*self.pixel(from_km))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(to_km), steps=3)

    def drag(self, from_km, to_km):
        self.carry(from_km, to_km)
        self.page.mouse.up()
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def layer(self, name):
        return self.map.evaluate("(el, name) => el.page.layers.sources[name].data", name)

    def places(self):
        """Of the markers, to the nearest 100 m, in order of name."""
        units = self.layer("units")
        return [(round(x, 1), round(y, 1)) for x, y in zip(units["x"], units["y"], strict=True)]

    def wait_for_lines(self, layer, count):
        has = "([el, name, count]) => el.page.layers.sources[name].data.x0.length === count"
        self.page.wait_for_function(has, arg=[self.map.element_handle(), layer, count])

    def download(self):
        with self.page.expect_download() as download:
            self.press("Download")
        return download.value.path().read_text("utf-8")
