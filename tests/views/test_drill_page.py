"""The EMDAR drill in a browser, and what its connection carries."""

from playwright.sync_api import expect

import gems_des
from gems_des.replay.viewpoint import Viewpoint, seen_from
from gems_des.views.drill import drill_page
from gems_des.views.drill.station import ScoreCard

RAIDER = "<i>marauder</i>"
SECRETS = ("marauder", "phantasm", '"true_x"')


def drill():
    """The raider is 2000 grids ahead, and a decoy 4000 to port, with no clutter."""
    exact = {f"level{level}": {"modify": 0} for level in range(1, 6)}
    decoy = {"vessel": "scout", "array": "port", "range": 4000, "band": "radio", "level": 3}
    space = {
        "cosmic": False,
        "profiles": {"ir": exact},
        "vessels": {
            "scout": {"position": [0, 0, 0], "emdar": True},
            RAIDER: {"position": [0, 2000, 0], "systems": {"drive": {"emits": {"ir": 100}}}},
        },
        "injections": {"phantasm": decoy},
    }
    mission = {"briefing": "Find <b>it</b>.", "hints": "Look ahead.", "drill": {"vessel": "scout"}}
    return gems_des.load({"duration": 20, "space": space, "mission": mission})


def click_plan(page, east, north):
    box = page.get_by_role("img", name="Plan view").bounding_box()
    scale = (min(box["width"] / 2, box["height"] / 2 + 12) - 40) / 5000
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(centre[0] + east * scale, centre[1] - north * scale)


def test_the_student_marks_is_scored_and_only_then_gets_the_truth(serve, visit):
    page, frames = visit(serve(lambda: drill_page(drill()))), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    page.reload()
    expect(page.get_by_text("Find <b>it</b>.")).to_be_visible()
    page.get_by_role("button", name="Show a hint").click()
    expect(page.get_by_text("Look ahead.")).to_be_visible()
    expect(page.locator("[data-display=forward] .status")).to_contain_text("1 blip")
    click_plan(page, -4000, 0)
    expect(page.get_by_text("Your marks (1)")).to_be_visible()
    click_plan(page, 0, 2000)
    expect(page.get_by_text("Your marks (2)")).to_be_visible()
    page.get_by_role("button", name="Unmark 0:00 port").click()
    expect(page.get_by_text("Your marks (1)")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Your marks (1)")).to_be_visible()
    expect(page.get_by_role("switch")).to_have_count(0)
    assert "Look ahead" in repr(frames)
    assert [word for word in SECRETS if word in repr(frames) + page.content()] == []

    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_text("100 / 100")).to_be_visible()
    expect(page.locator("button.verdict").first).to_contain_text(f"Vessel found{RAIDER}")
    expect(page.get_by_role("switch")).to_be_checked()
    assert all(word in repr(frames) for word in SECRETS)


def test_bad_marks_reveal_nothing_and_a_score_is_final():
    whole = gems_des.run(drill())
    card = ScoreCard(whole, seen_from(whole, Viewpoint("vessel", "scout")))
    mark = {"observer": "scout", "time_s": 3, "array": "forward", "range": 2000, "band": "ir"}
    for marks in ("all", [mark], [mark | {"level": 1}]):
        card._handle_msg({"hand_in": marks})
        assert card.problem
        assert card.result is None
        assert "truth" not in card.desk[0].watches[0]
    card._handle_msg({"hand_in": []})
    card._handle_msg({"hand_in": [mark | {"level": 4}]})
    assert (card.result["points"], card.problem) == (0, "")
