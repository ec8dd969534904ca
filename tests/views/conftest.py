"""A real browser, and the application served or exported for it.

def test_it(show):                       # runs twice: served, then exported
    page = show(gems_des.run(scenario))  # a Playwright page; `side="red"` restricts it
    page.get_by_role("tab", name="Map").click()

`visit(serve(make_page))` opens any other Panel page, and `visit(path.as_uri())` any file.
A test fails if its page made an outside request or logged an error.
"""

import asyncio
import os
import shutil
from concurrent.futures import Future
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from gems_des.replay.viewpoint import viewpoint_named
from gems_des.views.application import Application, Showing
from gems_des.views.export import offline_html
from gems_des.views.server import listen

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def pytest_collection_modifyitems(items):
    """A busy machine can lose a click to a repaint, so a browser test may try twice."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="package")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if found is None:
        give_up = pytest.fail if os.environ.get("GEMS_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Opens a URL at 1366 x 768, and returns the page once Bokeh has drawn it."""
    contexts, faults = [], []

    def open_page(url, **options):
        def check(request):
            target = urlsplit(request.url)
            is_own = request.url == url or target[:2] == urlsplit(url)[:2] != ("file", "")
            if not is_own and target.scheme not in ("data", "blob"):
                faults.append(f"outside request: {request.url}")

        contexts.append(
            browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", check)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(url)
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        return page

    yield open_page
    found = list(faults)
    for context in contexts:
        context.close()
    assert not found


@pytest.fixture
def serve():
    """Serves a function that makes a page, or a dictionary of them by path. Returns the URL."""
    running = []

    def start(routes, **options):
        started = Future()

        async def run():
            try:
                server, url = listen(
                    routes if isinstance(routes, dict) else {"/": routes}, "Test", **options
                )
            except Exception as error:
                started.set_exception(error)
                return
            stop = asyncio.Event()
            running.append((thread, asyncio.get_running_loop(), stop))
            started.set_result(url)
            await stop.wait()
            await server.stop_async()

        thread = Thread(target=lambda: asyncio.run(run()), daemon=True)
        thread.start()
        return started.result()

    yield start
    for thread, loop, stop in running:
        loop.call_soon_threadsafe(stop.set)
        thread.join(10)


@pytest.fixture
def show_served(serve, visit):
    def show(replay, side=None, **options):
        showing, allowed = Showing(replay), [viewpoint_named(replay, side)] if side else []
        options = {"keeps_notes": replay.path is not None} | options
        return visit(serve(lambda: Application(showing, allowed, **options).shell))

    return show


@pytest.fixture
def show_exported(visit, tmp_path):
    def show(replay, side=None, **options):
        allowed = [viewpoint_named(replay, side)] if side else []
        shell = Application(Showing(replay), allowed, is_served=False, **options).shell
        file = tmp_path / "exported.html"
        file.write_text(offline_html(shell, replay.header.name), encoding="utf-8")
        return visit(file.as_uri())

    return show


@pytest.fixture(params=["served", "exported"])
def show(request):
    """Opens a replay's application. `pages=[...]` builds only those."""
    return request.getfixturevalue(f"show_{request.param}")
