"""Every bundled scenario does what it says."""

import re
import shlex

import pytest

import gems_des
from gems_des.analysis.course.missions import solved, with_hidden
from gems_des.scenario.bundled import bundled_scenarios

pytestmark = pytest.mark.parametrize("name", bundled_scenarios())


def test_it_meets_its_expectations_and_verifies(name, tmp_path):
    scenario = gems_des.load(name)
    if scenario.mission and not scenario.mission.drill:
        scenario = with_hidden(scenario, solved(scenario))
    replay = gems_des.run(scenario, tmp_path / "run.gems")
    assert replay.expectations
    assert [expectation for expectation in replay.expectations if not expectation.met] == []
    assert gems_des.verify(replay) is None


def test_it_tells_its_story(name):
    scenario = gems_des.load(name)
    assert scenario.description
    notes = [actions.note for actions in (*scenario.timeline, *scenario.triggers)]
    assert scenario.mission.briefing if scenario.mission else any(notes)


def test_it_has_only_the_warnings_that_a_comment_calls_intended(name):
    warnings = gems_des.check(name)
    assert [str(w) for w in warnings if not re.search("#.*on purpose", w.text or "")] == []


def test_the_changes_that_its_comments_suggest_are_valid(name, gems):
    text = bundled_scenarios()[name].read_text(encoding="utf-8")
    commands = re.findall(rf"gems run {name}((?: --set \S+)+)", text)
    for sets in ("", *commands):
        assert gems("check", name, *shlex.split(sets)).status == 0
