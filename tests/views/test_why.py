import panel as pn
import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.replay.viewpoint import viewpoints
from gems_des.views.why.explain_panel import ExplanationPanel
from gems_des.views.why.page import WHY
from gems_des.views.why.plan_panel import PlansPanel


@pytest.fixture(scope="module")
def replay():
    run = gems_des.run(gems_des.load("ridge-relay"))
    gems_des.plot(run, "load", backend="matplotlib")  # This changes HoloViews' default backend.
    return run


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_only_the_truth_has_the_page(replay):
    assert [v.key for v in viewpoints(replay) if WHY.applies(replay, v)] == ["truth"]


def test_from_a_message_to_its_link_and_on_to_a_plan(show_served, replay, tmp_path):
    page = show_served(replay, pages=[WHY])
    expect(page.get_by_text("the model does not use it")).to_be_in_viewport(ratio=0.9)
    press(page, "Message")
    expect(page.get_by_text("hq to ridge fails: jammed by buzz from 180 s")).to_be_visible()
    press(page, "Why?")
    expect(page.get_by_role("heading", name="hq to ridge at 180 s jammed")).to_be_visible()
    expect(page.get_by_text("Tune hq and ridge to 401 MHz")).to_be_visible()
    page.keyboard.press("End")
    expect(page.get_by_role("heading", name="hq to ridge at 600 s ok")).to_be_visible()
    page.get_by_label("To", exact=True).select_option("buzz")
    expect(page.get_by_text("name two transceivers")).to_be_visible()
    page.get_by_label("To", exact=True).select_option("patrol")
    press(page, "Plan")
    press(page, "2")
    expect(page.get_by_role("heading", name="Plan 2")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Save as a scenario")
    download.value.save_as(tmp_path / "plan.yaml")
    assert gems_des.run(gems_des.load(tmp_path / "plan.yaml")).metrics["plan.hops_mean"] == 2
    page.get_by_label("relays").fill("0")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The limit of 0 on relays")).to_be_visible()


def test_a_file_holds_the_link_that_was_jammed_longest(show_exported, replay):
    page = show_exported(replay, pages=[WHY])
    expect(page.get_by_text("of interference from buzz")).to_be_visible()
    expect(page.get_by_role("slider", name="Playhead")).to_be_hidden()


def test_the_panels_hand_over_the_changed_scenario_and_keep_names_as_text(serve, visit):
    name = "<img> <b>$$y$$ {z}"
    radios = {name: [1, 1], "b": [4, 1]}
    units = {key: {"type": "transceiver", "position": at} for key, at in radios.items()}
    scenario, applied = gems_des.load({"duration": 9, "units": units}), []
    found, plans = gems_des.explain(scenario, name, "b"), gems_des.plan(scenario, name, "b")

    def panels():
        both = ExplanationPanel(found, applied.append), PlansPanel(plans, applied.append)
        return pn.Column(*both, height=1200, sizing_mode="stretch_width")

    page = visit(serve(panels))
    expect(page.get_by_text(f"Raise {name}'s power from 5 to 6.7")).to_be_visible()
    for button in (page.locator("[name=fix]").first, page.locator("[name=apply]")):
        button.click()
        expect(page.locator("[aria-busy]")).to_have_count(0)
    assert applied == [scenario.with_values({f"units.{name}.power": 6.7}), plans[0].scenario]
