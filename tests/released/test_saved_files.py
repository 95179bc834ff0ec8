"""The links and the lessons that each release saved or documented."""

import json
from pathlib import Path

import pytest

from gridsweep import engine
from tests.driver import Driver

DIRECTORY = Path(__file__).parent


def parametrize_links(release):
    cases = json.loads((DIRECTORY / release / "links.json").read_text("utf-8"))
    return pytest.mark.parametrize("case", cases, ids=range(len(cases)))


@parametrize_links("0.1.0")
def test_version_1_links_open_whole(case):
    state = Driver(url=f"?w={case['link']}").state
    expected = dict(case["settings"])
    assert state.world == engine.World.parse(case["world"])
    for changes, saved in zip(state.settings.contenders, expected.pop("contenders"), strict=True):
        # Version 1's Monte Carlo always had exploring starts.
        assert dict(changes) == saved | (
            {"exploring_starts": True} if saved["method"] == "monte_carlo" else {}
        )
    assert {name: state.settings[name] for name in expected} == expected


@parametrize_links("0.2.0")
def test_version_2_links_open_whole(case):
    state = Driver(url=case["url"]).state
    settings = state.settings
    assert (state.error, state.page) == ("", case["page"])
    assert state.world == engine.World.parse(case["world"])
    restored = {name: settings[name] for name in case["settings"]}
    assert json.loads(json.dumps(restored)) == case["settings"]
    assert settings.stages == tuple((k, engine.World.parse(text)) for k, text in case["stages"])
    for compared, expected in zip(settings.list_compared_methods(), case["compared"], strict=False):
        assert {name: compared[name] for name in expected} == expected
    if lesson := case["lesson"]:
        assert (state.lesson.name, state.lesson.guess) == (lesson["name"], lesson["guess"])
        assert state.lesson.changes == lesson["changes"]


def test_format_1_lesson_opens_and_its_claim_holds(monkeypatch):
    monkeypatch.chdir(DIRECTORY / "0.1.0")
    text = Driver(url="?page=lessons&lesson=ice").press_button("At the higher γ").text
    assert "It takes 305 sweeps at γ = 0.99, and only 16 at γ = 0.5." in text
    assert "does not hold" not in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ice", "Now it takes 305 sweeps."),
        ("saved-action-values", "cells gain and 0 lose"),
        ("saved-cliff", "the optimal path along the edge, worth −13"),
        ("saved-stale-model", "late episodes take"),
    ],
)
def test_format_2_lessons_open_and_their_claims_hold(name, expected, monkeypatch):
    monkeypatch.chdir(DIRECTORY / "0.2.0")
    driver = Driver(url=f"#page=lessons&lesson={name}").send_event("guess_answer", value=0)
    assert expected in driver.text
    assert "does not hold" not in driver.text
