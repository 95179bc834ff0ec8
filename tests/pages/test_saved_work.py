"""What the browser keeps of a user's work."""

import base64

import pytest

from tests.pages.lesson_driver import LessonDriver, open_lesson, reload_page

OTHER_MAP = "\n".join(["S......", *["......."] * 3, "......G"])


@pytest.mark.parametrize(
    "events",
    [
        [],
        [{"kind": "import_text", "value": OTHER_MAP}],
        [{"kind": "make_random_map"}] * 12,
        [{"kind": "clear_board"}],
        [{"kind": "open_world", "value": "cliff"}],
    ],
    ids=["leave", "paste", "random", "clear", "preset"],
)
def test_painted_world_returns_with_its_gamma(events):
    driver = LessonDriver().paint_cells("wall", (0, 0)).paint_cells("hole", (0, 1))
    painted = driver.set_value("gamma", 0.42).state.world.rows
    for event in events:
        driver.send_event(**event)
    later = LessonDriver(url="", storage=driver.storage)
    keys = [
        one["value"]
        for one in later.send_event("open_page", value="playground").payload["toolbar"][0][
            "blocks"
        ][0]["options"]
    ]
    recent = [key for key in keys if key.startswith("recent/")]
    assert len(recent) <= 2  # strokes and random maps add no entries of their own
    state = later.send_event("open_world", value=recent[-1]).state
    assert (state.world.rows, state.settings.gamma) == (painted, 0.42)


def test_opened_file_gets_its_own_history_entry():
    driver = LessonDriver().send_event("import_file", value=base64.b64encode(b"S.G").decode())
    assert driver.history[-1]["isNew"]


def test_random_map_differs_each_time_and_seed_repeats_it():
    driver = LessonDriver()
    maps = [driver.send_event("make_random_map").state.world.rows]
    maps.append(driver.paint_cells("wall", (1, 1)).send_event("make_random_map").state.world.rows)
    maps.append(driver.send_event("make_random_map").state.world.rows)
    assert (len(set(maps)), driver.state.random_seed) == (3, 2)
    driver.send_event("set_random_option", name="map_seed", value=0)
    assert driver.send_event("make_random_map").state.world.rows == maps[0]


def test_answers_marks_and_variant_survive_reload():
    driver = open_lesson("return", 5).press_button("Another one")
    driver.send_event("set_answer", index=1, value="4,2").press_button("Check")
    assert reload_page(driver).answer_boxes == driver.answer_boxes
    assert reload_page(driver).text == driver.text


def test_editor_stays_open_after_reload():
    driver = open_lesson("draft").press_button("Add a text slide")
    assert reload_page(driver).find_control("Title of the slide")
    assert not reload_page(driver.press_button("Edit")).find_control("Title of the slide")


def test_lesson_reopens_where_it_was_left_and_finishes_when_all_is_read():
    driver = open_lesson("many-policies").send_event("open_slide", value=5)
    driver = reload_page(driver.send_event("open_slide", value=4).press_button("All lessons"))
    assert "At slide 4 of 5" in driver.text
    assert driver.send_event("open_lesson", value="many-policies").state.lesson.slide == 4
    for number in (2, 3):
        driver.send_event("open_slide", value=number)
    assert "Finished" not in reload_page(driver).press_button("All lessons").text
    assert "Finished" in driver.press_button("Just show me").press_button("All lessons").text


def test_next_lesson_skips_optional_one():
    assert (
        open_lesson("expectation", 8).press_button("Next lesson").state.lesson.name == "optimality"
    )


@pytest.mark.parametrize("text", ["[", "[1, [], [[]], null]", '[["return", "x", 3]]', "{}"])
def test_damaged_storage_is_ignored(text):
    names = "lesson-positions", "exercise-attempts", "recent-drafts", "finished-lessons"
    driver = LessonDriver(
        url="#page=lessons&lesson=return&slide=5", storage=dict.fromkeys(names, text)
    )
    assert not driver.send_event("open_lesson", value="draft").state.error


def test_last_lesson_offers_no_next_lesson():
    driver = open_lesson("challenges", 8)
    assert driver.find_control("Next lesson") is None
    button = next(block for block in driver.blocks if block.get("key") == "next")
    assert button["label"] == "All lessons"
    assert driver.send_event(**button["event"]).state.lesson.name == ""
