"""The sandbox's drafts and scenes, without a browser."""

import pytest

import gems_des
from gems_des.analysis.course import missions
from gems_des.errors import GemsError
from gems_des.physics.radio import LINK_STATES
from gems_des.scenario.bundled import course
from gems_des.scenario.loader import find_scenario
from gems_des.views.sandbox import acts, edits
from gems_des.views.sandbox.draft import Draft
from gems_des.views.sandbox.scene import Scene
from tests.views.sandbox_driving import site_of

BASE = """\
duration: 1 min
units:
  a: {type: transceiver, position: [4, 7]}
  b: {type: transceiver, position: [6, 7]}
"""
PLAYED = [name for name in course() if not name.startswith("drill")]


def act(draft, do, **details):
    edit = acts.edit_for(draft, {"do": do} | details)
    draft.commit(edit.label, edit.scenario)
    return edit


def test_deleting_takes_only_what_depends_on_the_unit_and_undo_restores_all():
    draft = Draft(opened := gems_des.load("ridge-relay"))
    act(draft, "delete", name="ridge")
    assert draft.scenario.traffic["order"].via is None
    assert draft.scenario.expect == opened.expect
    act(draft, "delete", name="buzz")
    assert [(e.set, e.note) for e in draft.scenario.timeline] == [
        ({}, e.note) for e in opened.timeline
    ]
    assert "sitrep" in act(draft, "delete", name="patrol").news
    assert (draft.scenario.traffic, list(draft.scenario.expect)) == ({}, ["ear.hq.heard_s"])
    for _ in range(3):
        draft.undo()
    assert draft.scenario == opened


@pytest.mark.parametrize("name", ["jamming-duel", "ground-and-space", "flooded-mesh", "patrol"])
def test_every_unit_but_the_last_can_be_deleted(name):
    draft = Draft(gems_des.load(name))
    *others, last = draft.scenario.units
    for unit in others:
        act(draft, "delete", name=unit)
    assert list(draft.scenario.units) == [last]
    with pytest.raises(GemsError, match="at least one unit"):
        act(draft, "delete", name=last)


def test_a_name_is_changed_in_flows_or_refused_with_the_cause():
    draft = Draft(gems_des.load("ridge-relay"))
    act(draft, "rename", name="ridge", to="St. Mary")
    assert draft.scenario.traffic["order"].via == ("St. Mary",)
    for name, to, words in (("buzz", "x", "`timeline` mentions"), ("hq", "ear", "already")):
        with pytest.raises(GemsError, match=words):
            act(draft, "rename", name=name, to=to)


def test_a_browser_cannot_name_other_paths():
    draft = Draft(gems_des.load("ridge-relay"))
    with pytest.raises(GemsError, match="not here"):
        act(draft, "setting", path="terrain.file", value="heights.tif")
    with pytest.raises(GemsError, match="only in the file"):
        act(draft, "set", name="hq", values={"type": "jammer"})


def test_a_change_to_a_base_file_is_merged_with_the_edits(tmp_path):
    (base := tmp_path / "base.yaml").write_text(BASE)
    (file := tmp_path / "heir.yaml").write_text("extends: base.yaml\n")
    draft = Draft(gems_des.load(file), file)
    act(draft, "set", name="a", values={"power": 9, "mast": 1})
    act(draft, "flow", **{"from": "a", "to": "b"})
    base.write_text(BASE.replace("[4, 7]", "[4, 7], power: 2"))
    assert "kept your edits" in draft.refresh()
    unit = draft.scenario.units["a"]
    assert (unit.power, unit.mast_m, list(draft.scenario.traffic)) == (2, 1, ["flow1"])

    base.write_text(BASE.replace("  b:", "  c:"))
    assert "Undo brings them back" in draft.refresh()
    draft.undo()
    assert list(draft.scenario.traffic) == ["flow1"]
    file.unlink()
    draft.refresh()
    assert "heir.yaml" in draft.file_problems[0]


def test_edits_that_were_never_downloaded_are_kept_in_a_new_file(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(BASE)
    site = site_of(file, tmp_path)
    assert site.keep_edits() == []
    act(draft := site._desks[""][file], "set", name="a", values={"power": 9})
    (kept,) = site.keep_edits()
    assert gems_des.load(kept).units["a"].power == 9
    assert file.read_text() == BASE
    draft.yaml(is_here=True)
    assert site.keep_edits() == []


def test_a_download_finds_its_terrain_from_any_folder(tmp_path):
    draft = Draft(gems_des.load("cumberland"), find_scenario("cumberland"))
    (file := tmp_path / "downloaded.yaml").write_text(draft.yaml(is_here=True), "utf-8")
    assert gems_des.load(file) == draft.scenario


def test_the_scene_agrees_with_the_tables_and_hears_across_a_scan():
    scenario = gems_des.load("ridge-relay").with_values(
        {"timeline.0.set": {"buzz.active": True}, "ear.scan": [30, 3000]}
    )
    scene = Scene().of(scenario, [])
    names, codes = scene["names"], scene["links"]
    drawn = {
        (names[codes[i]], names[codes[i + 1]], LINK_STATES[codes[i + 2]])
        for i in range(0, len(codes), 3)
    }
    assert drawn == set(gems_des.links(scenario).select("sender", "receiver", "state").rows())
    assert "jammed" in {state for *_, state in drawn}
    tuned = gems_des.exposure(scenario.with_values({"ear.scan": None}))
    heard = {e: tier for e, tier in tuned.select("emitter", "tier").rows() if tier != "none"}
    heard.pop("buzz", None)  # Its own side's.
    tiers = ("faint", "confirmed")
    assert (
        {names[s["emitter"]]: tiers[s["is_confirmed"]] for s in scene["sightings"]} == heard != {}
    )


@pytest.mark.parametrize("name", PLAYED)
def test_each_stored_solution_can_be_entered_with_the_sandboxs_own_acts(name):
    draft = Draft(mission := gems_des.load(name))
    for (_, unit, *field), value in edits.differences(
        draft.start, missions.solved(mission)
    ).items():
        if field:
            act(draft, "set", name=unit, values={field[0]: value})
            continue
        (added,) = act(draft, "add", type=value.pop("type"), position=value["position"]).selection
        defaults = dict.fromkeys(("power", "mast", "frequency", "bandwidth", "sensitivity"))
        act(draft, "set", name=added, values=defaults | value)
    draft.record(draft.scenario, gems_des.run(draft.whole(draft.scenario)))
    assert draft.is_won


def test_the_command_refuses_what_it_cannot_open(gems, tmp_path):
    (tmp_path / "bad.yaml").write_text(BASE.replace("[4, 7]", "[40, 7]"))
    for arguments, words in ((("bad.yaml",), "off the map"), (("--side", "red"), "--side needs")):
        ran = gems("view", *arguments, "--no-browser")
        assert (ran.status, words in " ".join(ran.err.split())) == (2, True)
