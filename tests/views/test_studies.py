"""The study's page, two runs side by side, and what if, in a real browser."""

import runpy
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.analysis.studies import worker as sweep_worker
from gems_des.cli import viewing
from gems_des.replay.manifest import Annotation
from gems_des.replay.viewpoint import viewpoint_named
from gems_des.scenario.document import parse_value
from gems_des.views.application import Showing
from gems_des.views.compare.page import SideBySide
from gems_des.views.compare.what_if import Form, fields_of, forkable_application, things_of
from gems_des.views.study.page import StudyBoard
from gems_des.views.study.site import StudySite

PLAYHEAD = "Bokeh.documents[0].gemsPlayhead"
FLOW = "<b>$$f$$ {x}"
LINK = {
    "duration": 60,
    "terrain": {"flat": 200, "size": 2},
    "units": {
        "a": {"type": "transceiver", "position": [0.5, 0.5], "power": 10, "group": "net"},
        "b": {"type": "transceiver", "position": [1.0, 0.5], "power": 10, "group": "net"},
    },
    "traffic": {FLOW: {"from": "a", "to": "b", "every": 10, "start": 1}},
    "expect": {f"{FLOW}.delivered": {"min": 1}},
}
"""Six messages, each of one hop that takes 300 / f s."""


def shown(subject, other=None):
    return viewing._study_routes(str(subject), other, None, is_private=True)[1]


def frequencies(page):
    """What each of the maps on show has b tuned to."""
    tuning = "maps => maps.map(({page}) => page.scene.units[1]?.frequency_mhz)"
    return page.locator(".pane .map").evaluate_all(tuning)


def wait_for_frequencies(page, wanted):
    for _ in range(600):
        if frequencies(page) == wanted:
            return
        page.wait_for_timeout(100)
    assert frequencies(page) == wanted


def test_a_study_is_plotted_and_any_row_opens(serve, visit, tmp_path, monkeypatch):
    run = sweep_worker.run
    monkeypatch.setattr(sweep_worker, "run", lambda s: run(s) if s.seed != 2 else 1 / 0)
    vary = {"net.frequency": [300, 1000, 3000], "a.mast": [4, 6]}
    gems_des.sweep(gems_des.load(LINK), vary, 3, tmp_path, workers=0)
    url = serve(shown(tmp_path))
    page = visit(url)
    variants, runs = page.locator(".variants tbody tr"), page.locator(".runs tbody tr")
    expect(page.get_by_label("Metric")).to_have_value(f"{FLOW}.latency_mean_s")
    expect(page.locator(".totals")).to_contain_text("6 failed")
    expect(variants.nth(4).locator("td")).to_have_text(["4", "3000", "4", "2", "0.1", "-0.9", ""])
    means = """[...Bokeh.documents[0].all_models].filter((m) => m.type === "Figure")
        .map((figure) => [...figure.renderers[4].data_source.data.y])"""
    drawn = sorted(page.evaluate(means))
    assert drawn == [pytest.approx([0, -0.7, -0.9]), pytest.approx([1, 0.3, 0.1])]

    page.get_by_label("Baseline 2").click()
    expect(variants.nth(4)).to_contain_text("-0.2")
    page.get_by_label("Lines").select_option("none")
    page.get_by_label("a.mast", exact=True).select_option("6")
    expect(variants.locator("button")).to_have_text(["1", "3", "5"])
    variants.nth(2).locator("button").click()
    expect(runs).to_have_count(3)
    expect(runs.nth(2)).to_contain_text("Failed: ZeroDivisionError")

    links = [link.get_attribute("href") for link in runs.nth(1).get_by_role("link").all()]
    replay, pair = (visit(f"{url}/{link}") for link in links)
    expect(replay.get_by_role("heading", level=1)).to_have_text(
        "Run 16: net.frequency=3000, a.mast=6"
    )
    expect(replay.get_by_role("button", name="What if…")).to_be_visible()
    wait_for_frequencies(pair, [1000, 3000])
    expect(visit(f"{url}/?run=99").get_by_role("status")).to_contain_text("there is no run 99")


@pytest.mark.parametrize(
    "vary",
    [{}, {"b.active": [True, False]}, {"b.position": "[1, 1],[1.5, 1]"}, {"a.mast": "0..10..0.5"}],
)
def test_every_metric_of_any_grid_can_be_shown(vary):
    study = gems_des.sweep(gems_des.load(LINK), vary, workers=0)
    board = StudyBoard(study)
    for metric in study.metrics:
        board.choice = board.choice | {"metric": metric, "order": "descending"}
        values = [row["value"] for row in board.shown["runs"]]
        assert values == study.results[metric].sort(descending=True, nulls_last=True).to_list()


def test_two_replays_share_a_playhead(serve, visit, tmp_path):
    parent = gems_des.run(gems_des.load(LINK), tmp_path / "a.gems")
    gems_des.fork(parent, 30, {"net.frequency": 3000}, tmp_path / "b.gems")
    page = visit(serve(shown(tmp_path / "a.gems", tmp_path / "b.gems")))
    expect(page.get_by_role("timer")).to_contain_text("0:30.0")
    wait_for_frequencies(page, [1000, 3000])
    cells = page.locator('[data-metric$=".latency_mean_s"] td')
    expect(cells).to_have_text(["latency_mean_s", "0.3", "0.2", "-0.1"])
    page.keyboard.press("Home")
    wait_for_frequencies(page, [1000, 1000])
    page.get_by_role("button", name="0:31.00").click()  # The first hop on the new frequency.
    expect(page.get_by_role("timer")).to_contain_text("0:31.0")


@pytest.mark.filterwarnings("error:reference already known")
def test_what_if_forks_at_the_playhead(serve, visit, tmp_path):
    noted = [Annotation(time_s=5, text="Mine")]
    showing = Showing(gems_des.run(gems_des.load(LINK)).with_annotations(noted))
    page = visit(serve(lambda: forkable_application(showing, lambda _: tmp_path / "f.gems").shell))
    page.evaluate(f"{PLAYHEAD}.pauseAt(30)")
    page.get_by_role("button", name="What if…").click()
    page.get_by_label("What", exact=True).select_option("net")
    page.get_by_label("Setting").select_option("frequency")
    fork = page.get_by_role("button", name="Fork", exact=True)
    page.get_by_label("New value").fill("9 GHz")
    fork.click()
    expect(page.locator(".problem")).to_contain_text("out of range")
    page.get_by_label("New value").fill("3 GHz")
    fork.click()
    wait_for_frequencies(page, [1000, 3000])
    expect(page.locator('[data-metric$=".latency_mean_s"]')).to_contain_text("-0.1")

    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as")).to_be_visible()
    saved = gems_des.open_replay(tmp_path / "f.gems")
    assert saved.messages["latency_s"].to_list() == pytest.approx([0.3] * 3 + [0.1] * 3)
    assert gems_des.verify(saved) is None

    has_parting = f"{PLAYHEAD}.moments.some(({{text}}) => text.includes('runs part'))"
    page.wait_for_function(has_parting)
    expect(page.get_by_label("0:05.0  Mine")).to_be_visible()
    page.get_by_role("tab", name="Map").click()
    page.wait_for_function(f"!{has_parting}")
    page.get_by_role("button", name="blue", exact=True).click()
    expect(page.get_by_role("button", name="What if…")).to_be_hidden()


def test_a_side_alone_cannot_fork(tmp_path):
    replay = gems_des.run(gems_des.load(LINK))
    side = [viewpoint_named(replay, "blue")]
    application = forkable_application(Showing(replay), lambda _: tmp_path, side)
    application.shell.page = "What if"
    assert not application.transport.tools
    assert not any(slot.select(Form) for slot in application.shell.slots)


@pytest.mark.parametrize("name", ["ridge-relay", "emdar-approach"])
def test_the_form_offers_only_what_a_fork_takes(name):
    scenario = gems_des.load(name).with_values({"duration": 2, "timeline": None})
    parent = gems_des.run(scenario)
    values = {
        f"{thing}.{field}": parse_value(text)
        for thing, kind in things_of(scenario).items()
        for field, text in fields_of(scenario, thing, kind)
        if text is not None
    }
    assert len(values) > 10
    assert gems_des.fork(parent, 1, values).metrics == parent.metrics


def test_the_scripts_for_panel_serve(tmp_path, monkeypatch):
    def page_of(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        path = Path(__file__).parents[2] / "dashboards" / script
        return runpy.run_path(str(path))["page"].slots[0]

    gems_des.sweep(gems_des.load(LINK), path=tmp_path, workers=0).replay(0, tmp_path / "a.gems")
    assert isinstance(page_of("study.py", tmp_path), StudyBoard)
    assert isinstance(page_of("compare.py", *[tmp_path / "a.gems"] * 2), SideBySide)
    assert "Name two replays" in page_of("compare.py").object


def test_a_study_with_no_results_says_so(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gems_des.sweep(gems_des.load(LINK), path=tmp_path, workers=0, progress=stop)
    assert "No run has a result yet" in StudySite(tmp_path).page().slots[0].object
