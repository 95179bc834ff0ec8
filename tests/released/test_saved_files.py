"""The links and the lesson that 0.1.0 saved or documented."""

import json
from pathlib import Path

import pytest

import engine
from tests.engine.viewmodel.driver import Driver

DIRECTORY = Path(__file__).parent
LINKS = json.loads((DIRECTORY / "links.json").read_text("utf-8"))


@pytest.mark.parametrize("case", LINKS, ids=range(len(LINKS)))
def test_links_open_whole(case):
    state = Driver(url=f"?w={case['link']}").state
    expected = dict(case["settings"])
    assert state.world == engine.World.parse(case["world"])
    assert [dict(changes) for changes in state.settings.contenders] == expected.pop("contenders")
    assert {name: state.settings[name] for name in expected} == expected


def test_the_documented_lesson_opens_and_its_claim_holds(monkeypatch):
    monkeypatch.chdir(DIRECTORY)
    text = Driver(url="?page=lessons&lesson=ice").press_button("At the higher γ").text
    assert "It takes 305 sweeps at γ = 0.99, and only 16 at γ = 0.5." in text
    assert "does not hold" not in text
