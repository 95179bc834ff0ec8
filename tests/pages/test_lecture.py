"""The user's own lesson: capturing screens, editing, saving, linking and presenting."""

import base64
import random
from pathlib import Path

import numpy as np
import pytest

from gridsweep.engine.worlds.toml_files import parse_toml
from gridsweep.viewmodel.lessons.catalog import list_lesson_paths
from gridsweep.viewmodel.lessons.reader import parse_lesson
from gridsweep.viewmodel.lessons.writer import format_lesson
from tests.pages.lesson_driver import LessonDriver, open_lesson

RELEASED = sorted(Path(__file__).parents[1].glob("released/*/lessons/*.toml"))
SCREENS = {
    "sweep": {"frame": 2, "cell": 19, "gamma": 0.95},
    "cell-by-cell": {"opened": 2, "substep": 5},
    "own-world": {"world": 'slip = 0.1\nmap = "S.#\\n..G"', "view": "q"},
    "drawn-policy": {"method": "own", "policy": "DDD"},
    "learner": {"method": "q_learning", "episodes": 20, "frame": 3},
    "discount": {"page": "discount", "dial": "slip", "left": 0.4},
    "compare": {
        "page": "compare",
        "episodes": 20,
        "compared_runs": 1,
        "contenders": [{"method": "monte_carlo"}, {"method": "sarsa", "alpha": 0.7}],
    },
}


def open_draft(driver):
    return driver.send_event("open_lesson", value="draft", edits=True)


def upload_lesson(driver, data):
    return driver.enter_value("Open a lesson's file", base64.b64encode(data).decode())


def list_titles(driver):
    return [slide.title for slide in parse_lesson(driver.state.lesson.source).slides]


@pytest.mark.parametrize("name", SCREENS)
def test_captured_slide_shows_same_picture(name):
    driver = LessonDriver(**SCREENS[name])
    panels, timeline = driver.picture["panels"], driver.payload["timeline"] or {}
    driver.send_event("toggle_drawer", drawer="share").press_button("Add to lesson")
    slide = LessonDriver(url=driver.press_button("Open your lesson").state.url)
    assert (slide.payload["timeline"] or {}).get("step") == timeline.get("step")
    for shown, expected in zip(slide.picture["panels"], panels, strict=True):
        assert np.array_equal(shown["values"], expected["values"])
        assert np.array_equal(shown["actionMasks"], expected["actionMasks"])


def test_captured_lesson_slide_keeps_its_controls():
    driver = open_lesson("horizon", language="zh-Hant").set_value("gamma", 0.5)
    open_draft(driver.send_event("capture_slide"))
    assert "γ = 0.5 時，有效時域是 2 步。" in driver.text


def test_edit_reorder_delete_and_undo():
    driver = open_draft(LessonDriver())
    for title in "ABC":
        driver.press_button("Add a text slide").enter_value("Title of the slide", title)
    assert list_titles(driver.press_button("Move up")) == ["A", "C", "B"]
    assert list_titles(driver.press_button("Delete")) == ["A", "B"]
    assert list_titles(driver.press_button("Undo").press_button("Undo")) == ["A", "B", "C"]
    assert list_titles(driver.press_button("Redo")) == ["A", "C", "B"]
    driver.enter_value("Text, in Markdown with $mathematics$", "S = {A} at {gamma}, $x^{k}$")
    assert r"S = \{A} at 0.9, $x^{k}$" in driver.text


def test_empty_draft_survives_reload():
    reloaded = LessonDriver(url=open_draft(LessonDriver()).state.url)
    assert list_titles(reloaded.press_button("Add a text slide")) == ["New slide"]


def test_link_opens_copy_without_replacing_draft():
    url = open_draft(LessonDriver().send_event("capture_slide")).state.url
    other = LessonDriver(page="discount").send_event("capture_slide")
    other.send_event("open_url", value=url)
    assert other.slide_title == "Three routes · Value iteration"
    assert open_draft(other).slide_title == "Three routes · Discount"


@pytest.mark.parametrize("path", [*RELEASED, *list_lesson_paths().values()], ids=lambda p: p.stem)
def test_editor_file_round_trip(path):
    driver = open_draft(LessonDriver())
    data = base64.b64encode(path.read_bytes()).decode()
    driver.session.handle_request(
        {"clientId": "test", "events": [{"kind": "replace_draft", "value": data, "number": 9}]}
    )
    original, copy = map(parse_lesson, (path.read_text("utf-8"), driver.state.lesson.source))
    for first, second in zip(original.slides, copy.slides, strict=True):
        assert first.list_markdown_texts() == second.list_markdown_texts()
        setups = [s.build_setup(w) for w, s in (one.set_up_board(0, {}) for one in (first, second))]
        assert setups[0] == setups[1]


@pytest.mark.parametrize("data", [b"", b"map = 'SG'", b"\xff\xfe\xfd", b"#" * 300_001], ids=len)
def test_refused_file_keeps_draft(data):
    driver = upload_lesson(open_draft(LessonDriver().send_event("capture_slide")), data)
    assert driver.state.error in driver.text
    assert driver.state.error
    assert list_titles(driver) == ["Three routes · Value iteration"]


def test_written_text_round_trip():
    generator = random.Random(0)
    for _case in range(500):
        text = "".join(generator.choices("'''\"\\\n\r\t\0\x7f a#[]值😀", k=generator.randrange(9)))
        table = {"text": text, text: {text: [text, 1e-7, True]}}
        assert parse_toml(format_lesson({}, [table])) == {"slides": [table]}


def test_clicker_reveals_steps_and_advances_in_both_directions():
    driver = open_draft(LessonDriver().send_event("capture_slide").send_event("capture_slide"))
    driver.enter_value("A question, which hides the results", "Which route?")
    driver.enter_value("Frames for the clicker, such as 0, 1, 2, -1 (the last)", "0，2 −1")

    def read_position():
        return driver.state.lesson.slide, (driver.payload["timeline"] or {}).get("step")

    expected = [(1, None), (1, 0), (1, 2), (1, -1), (2, -1)]
    forward = [read_position(), *(driver.step_lecture() and read_position() for _ in range(4))]
    assert forward == expected
    assert [driver.step_lecture(-1) and read_position() for _ in range(4)] == expected[-2::-1]


@pytest.mark.parametrize("method", ["value_iteration", "sarsa"])
def test_captured_slide_keeps_the_moves(method):
    driver = LessonDriver("frozen-lake-8x8", method=method, episodes=10)
    driver.send_event("toggle_manual_control", value=True)
    for action in (2, 1, 2, 3, 3, 2):
        driver.send_event("move_agent", action=action)
    trail = driver.panel["trails"]
    assert open_draft(driver.send_event("capture_slide")).panel["trails"] == trail
    trail = driver.send_event("move_agent", action=3).panel["trails"]
    driver.send_event("capture_slide").send_event("open_slide", value=2)
    assert driver.panel["trails"] == trail
