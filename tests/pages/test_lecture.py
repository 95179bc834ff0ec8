"""The user's own lesson: capturing screens, editing, saving, linking and presenting."""

import base64
import random
from pathlib import Path

import numpy as np
import pytest

from gridsweep.engine.worlds.toml_files import parse_toml
from gridsweep.viewmodel.lessons import lesson as lesson_module
from gridsweep.viewmodel.lessons.catalog import list_lesson_paths
from gridsweep.viewmodel.lessons.reader import parse_lesson
from gridsweep.viewmodel.lessons.writer import format_lesson
from tests.pages.lesson_driver import LessonDriver, open_lesson, open_source, reload_page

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


TEXT, FRAMES = (
    "Text, in Markdown with $mathematics$",
    "Frames for the clicker, such as 0, 1, 2, -1 (the last)",
)


def create_draft(titles):
    driver = open_draft(LessonDriver())
    for title in titles:
        driver.press_button("Add a text slide").enter_value("Title of the slide", title)
    return driver


def list_texts(driver):
    return {one.title: one.text for one in parse_lesson(driver.storage["draft"]).slides}


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"kind": "move_slide", "offset": -2}, {"A": "", "B": "", "C": "typed"}),
        ({"kind": "delete_slide"}, {"A": "", "B": "", "C": "typed"}),
        ({"kind": "edit_slide", "key": "title", "value": "D"}, {"A": "", "B": "", "D": "typed"}),
    ],
)
def test_typing_in_second_tab_reaches_the_slide_on_its_screen(event, expected):
    second = reload_page(first := create_draft("ABC"))
    second.storage = first.send_event(**event).storage
    assert list_texts(second.enter_value(TEXT, "typed")) == expected
    assert second.find_control(TEXT)["value"] == "typed"


def test_replaced_draft_survives_reload():
    driver = reload_page(create_draft("AB").press_button("Start a new lesson"))
    assert list_titles(driver.enter_value("Your earlier lessons", "0")) == ["A", "B"]
    shared = LessonDriver(url=create_draft("X").state.url, storage=driver.storage)
    driver = reload_page(shared.press_button("Edit a copy"))
    assert list_titles(driver.enter_value("Your earlier lessons", "0")) == ["A", "B"]


def test_metric_that_slide_lacks_stays_text_and_refused_field_keeps_its_text():
    driver = open_draft(LessonDriver().send_event("capture_slide"))
    assert r"\{bias} in 32" in driver.enter_value(TEXT, "{bias} in {sweeps}").text
    assert driver.enter_value(FRAMES, "3, 1").find_control(FRAMES)["value"] == "3, 1"
    assert "must be rising" in driver.text
    assert driver.enter_value(FRAMES, "1,3").find_control(FRAMES)["value"] == "1, 3"


def test_editor_gives_choices_and_sliders_and_names_the_file():
    driver = open_draft(LessonDriver().send_event("capture_slide"))
    driver.enter_value("A question, which hides the results", "Which?")
    driver.enter_value("Choices, one a line", "Near\n\nFar").enter_value("The right choice", "1")
    driver.enter_value("Choices, one a line", "None\nNear\nFar").press_button("Far")
    assert "✓ Right: Far" in driver.text
    driver.send_event("toggle_slider", name="gamma", value=True)
    assert [block["key"] for block in driver.blocks if block["kind"] == "slider"] == ["gamma"]
    assert not driver.enter_value("A question, which hides the results", "").state.error
    driver.enter_value("Title of the lesson", "Week 3: 折扣/γ").export_file("lesson")
    assert driver.payload["download"]["name"] == "Week-3-折扣-γ.toml"


def test_share_leaves_the_slide_in_view():
    driver = open_lesson("return").send_event("toggle_drawer", drawer="share")
    assert driver.slide_title == "Adding up the rewards"
    assert driver.find_control("Print as a handout")


def test_present_hides_what_a_rehearsal_revealed():
    driver = open_lesson("return", 3).press_button("Going left").set_value("gamma", 0.7)
    for _press in range(6):
        driver.step_lecture()
    assert driver.send_event("set_answer", index=0, value="1").answer_boxes[1]["value"]
    driver.send_event("set_presenting", value=True)
    assert not any(box["value"] for box in driver.answer_boxes)
    assert len(driver.send_event("open_slide", value=4).listings[""]) == 1
    assert driver.send_event("open_slide", value=3).find_control("Going left")
    driver.send_event("set_presenting", value=False).send_event("open_slide", value=5)
    assert driver.answer_boxes[0]["value"] == "1"


def test_page_up_after_reload_passes_every_stop():
    slides = 'question = "?"\nframes = [0, 2, -1]', 'example = { kind = "backup" }', ""
    driver = open_source(*slides, defaults='world = { map = "S.G" }')

    def list_positions(driver, offset):
        return [
            (work.slide, work.guess, (one.payload["timeline"] or {}).get("step"), one.listings)
            for one in (driver if not i else driver.step_lecture(offset) for i in range(10))
            for work in [one.state.lesson]
        ]

    forward = list_positions(driver, 1)
    assert (forward[-2][0], forward[-1][0]) == (2, 3)
    assert list_positions(reload_page(driver), -1) == forward[::-1]


def test_handout_has_answers_only_on_request_and_leaves_the_work_unchanged():
    driver = open_lesson("return", 5).send_event("set_answer", index=0, value="7")
    for has_answers in (False, True):
        event = {"kind": "show_handout_slide", "hasAnswers": has_answers}
        assert ("The answer" in driver.send_event(**event, value=3).text) == has_answers
        assert len(driver.send_event(**event, value=4).listings[""]) == 4
        assert driver.send_event(**event, value=5).answer_boxes[0]["value"] == "2.68" * has_answers
    assert driver.send_event("close_handout").answer_boxes[0]["value"] == "7"


def test_link_sets_up_no_board_of_slides_that_are_not_shown(monkeypatch):
    calls, rescale = [], lesson_module.rescale
    monkeypatch.setattr(lesson_module, "rescale", lambda *a: calls.append(1) or rescale(*a))
    defaults = 'world = "cliff"\ncontrols = ["method", "shift"]\nsettings.shift = -1'
    assert "1 of 100" in open_source(*[""] * 100, defaults=defaults).text
    assert len(calls) < 100
