import json
import re

import pytest

from gridsweep.engine import EXPERIMENTS
from gridsweep.engine.analysis.textbook import load_printed_tables
from gridsweep.engine.worlds.presets import ASSETS
from gridsweep.viewmodel.lessons import catalog
from gridsweep.viewmodel.lessons.catalog import list_figures, load_lesson
from gridsweep.viewmodel.lessons.experiments import SETUPS
from gridsweep.viewmodel.lessons.reader import parse_lesson
from gridsweep.viewmodel.lessons.texts import list_placeholders
from gridsweep.viewmodel.state.links import Link, encode_link
from gridsweep.viewmodel.state.settings import Settings
from tests.driver import build_fragment, load_world
from tests.pages.lesson_driver import LessonDriver, open_lesson
from tests.pages.translation_check import check_both_scripts

PATHS = catalog.list_lesson_paths()
NAMES = list(PATHS)


def open_question(name):
    slides = load_lesson(name).slides
    number = next(number for number, slide in enumerate(slides, 1) if slide.question)
    return open_lesson(name, number).press_button("Just show me")


@pytest.mark.parametrize("name", NAMES)
def test_every_slide_is_complete_and_its_claims_hold(name):
    lesson, driver = parse_lesson(PATHS[name].read_text("utf-8")), open_lesson(name)
    assert any(slide.claims or slide.challenge for slide in lesson.slides)
    for slide in lesson.slides:
        assert driver.slide_title == slide.title
        if slide.question:
            hidden = driver.payload["timeline"], driver.picture["marks"], driver.panel["steps"]
            assert hidden == (None, [], [0])
            assert f"✓ Right: {slide.answer}" in driver.press_button(slide.answer).text
        for _line in range(slide.count_lines({}) - 1):
            driver.press_button("Next")
        assert not re.search("does not hold|undefined|…", driver.text)
        styles = {block.get("style") for block in driver.blocks}
        assert "error" not in styles
        assert "warning" not in styles or "+∞" in driver.text
        assert bool(driver.answer_boxes) == bool(slide.exercise)
        driver.send_event("open_slide", offset=1)
    assert "✓ Finished" in driver.press_button("All lessons").text


@pytest.mark.parametrize(
    ("name", "number", "answers"),
    [
        ("return", 5, "2.68 4.6 7 10"),
        ("expectation", 7, "-1.28 1.19 -2.41 -3.81"),
        ("optimality", 5, "6.8 9.21 4.58 5.28"),
        ("bias-variance", 4, "0.82 0.52 0.66 0.92"),
        ("exploration", 4, "7.52 8.83 7.31 9.44"),
    ],
)
def test_exercise_accepts_answers_computed_by_hand(name, number, answers):
    driver = open_lesson(name, number)
    for box, text in zip(driver.answer_boxes, answers.split(), strict=True):
        driver.send_event(**box["event"], value=text)
    assert "Every answer is right" in driver.press_button("Check").text


def test_released_link_opens_at_question_with_guess_and_controls():
    cases = json.loads((ASSETS.parent / "tests/released/0.2.0/links.json").read_text("utf-8"))
    text = LessonDriver(url=next(case["url"] for case in cases if case["lesson"])).text
    assert "✗ You chose: Only the arrows differ" in text
    assert "At γ = 0.5, it takes" in text


@pytest.mark.parametrize(
    ("name", "number", "guess", "text"),
    [
        ("expectation", 3, 0, "✓ Right: At the same values"),
        ("action-values", 3, 2, "✓ Right: No, but no cell loses value"),
        ("exploration", 3, None, "Do the updates yourself"),
    ],
)
def test_released_link_follows_its_slide(name, number, guess, text):
    link = encode_link(Link(load_world("cliff"), Settings(), {"settings": {}, "guess": guess}))
    driver = LessonDriver(url=f"#page=lessons&lesson={name}&slide={number}&w={link}")
    assert text in driver.text
    assert text in LessonDriver(url=driver.history[-1]["url"]).text


def test_lesson_link_round_trip():
    driver = open_question("horizon").set_value("gamma", 0.7)
    assert "At γ = 0.7," in LessonDriver(url=driver.history[-1]["url"]).text


def test_lesson_leaves_playground_state_unchanged_until_opened_there():
    driver = LessonDriver(url=build_fragment("cliff", "lessons"))
    driver.send_event("open_lesson", value="horizon", slide=2).set_value("gamma", 0.3)
    assert driver.state.settings.gamma == 1
    state = driver.press_button("Open in the Playground").state
    assert (state.page, state.world.shape, state.settings.gamma) == ("playground", (4, 4), 0.3)
    assert driver.send_event("undo_edit").state.world.shape == (4, 12)


@pytest.mark.parametrize("number", range(1, len(load_printed_tables()) + 1))
def test_each_textbook_table_is_set_up_and_agrees(number):
    figure, driver = (
        load_printed_tables()[number - 1],
        LessonDriver(url=f"#page=lessons&lesson=textbook&figure={number}"),
    )
    assert f"{figure.printed.size} of {figure.printed.size} printed numbers agree" in driver.text
    assert driver.panel["terminalText"] == "value"
    check_both_scripts(driver)
    values = driver.press_button("Open in the Playground").get_values(driver.state.settings.frame)
    assert values == pytest.approx(figure.compute_values().ravel(), abs=1e-4)


@pytest.mark.parametrize("number", [0, -1, 999])
def test_unknown_figure_number_opens_first(number):
    driver = open_lesson("textbook").send_event("open_figure", value=number)
    assert (
        driver.press_button("Open in the Playground").state.world == load_printed_tables()[0].world
    )


EXPERIMENT_SENTENCES = {
    "example-6-2": r"TD's smallest error is 0\.03\d? \(TD\(0\), α = 0\.05\)",
    "example-6-5": r"has 15 steps, and 7 with king's moves.* average 2\d\.?\d? and 1\d",
    "example-6-6": r"−2[678] for SARSA, −5[012] for Q-learning and −2[012] for Expected",
    "figure-7-2": r"n = [248] has the smallest error",
    "figure-8-2": r"episode 2\d with n = 0, in episode [4-7] with n = 5, and in episode [23] with",
    "figure-8-4": r"Dyna-Q collects [1-4]\d\S* more reward, and Dyna-Q\+ collects [6-9]\d",
    "figure-8-5": r"takes Dyna-Q 1[6-9]\S* steps and Dyna-Q\+ 1[0-4]",
}


@pytest.mark.parametrize("key", EXPERIMENTS)
def test_each_experiment_is_one_click_and_opens_in_playground(key):
    experiment = next(one for one in SETUPS if one.key == key)
    driver = open_lesson("textbook").press_button(experiment.location)
    assert re.search(EXPERIMENT_SENTENCES[key], driver.text)
    assert len(driver.get_lines()) > 2
    check_both_scripts(driver)
    if key == "figure-8-5":
        assert [driver.get_values(panel=i)[48] for i in (0, 1)] == pytest.approx(
            [0.95 ** (length - 1) for length in (16, 10)], abs=1e-4
        )
    state = driver.press_button("Open in the Playground").state
    assert (state.page, state.settings.method) == ("playground", experiment.settings["method"])
    assert state.setup.world == experiment.boards[0][1]


@pytest.mark.parametrize(
    ("name", "control", "value", "sentence"),
    [
        ("improvement", "sweeps", 1000, "This j takes 5 rounds and 4,001 sweeps."),
        ("contraction", "gamma", 0.999, "none leaves more than 0.999 of the error"),
        ("loop", "gamma", 0.999, "the value of S is 50, and 0% of episodes"),
        ("optimality", "gamma", 1, "the best cell has the value +∞"),
        ("horizon", "gamma", 0, "the horizon is 1 step,"),
        ("stopping", "theta", 1, "Now it takes 1 sweep,"),
    ],
)
def test_far_setting_gets_real_answer(name, control, value, sentence):
    driver = open_question(name).set_value(control, value)
    assert sentence in driver.text
    assert ("reached its limit" in driver.text) == (name == "optimality")


@pytest.mark.parametrize("name", NAMES)
def test_text_names_its_gamma_if_control_changes_gamma(name):
    for slide in load_lesson(name).slides:
        text = slide.text + slide.question + slide.explanation
        assert "gamma" not in slide.controls or "γ = {gamma}" in text or not list_placeholders(text)


def test_steps_that_model_lesson_quotes_lie_within_its_chart():
    driver = open_question("model")
    ends = {trace["name"]: trace["x"][-1] for trace in driver.charts[0]["figure"]["data"]}
    for name in ("Monte Carlo", "Dyna-Q"):
        assert (
            int(re.search(rf"{name} walks ([\d,]+)", driver.text)[1].replace(",", "")) < ends[name]
        )


def test_control_shows_its_own_value_when_first_board_fixes_that_setting():
    assert open_question("stale-model").find_control("Exploration bonus")["value"] == 0.001


def test_monte_carlo_and_td_see_same_walks():
    first, second = open_question("bias-variance").picture["panels"]
    assert first["episodes"] == second["episodes"]


def test_course_page_links_to_every_lesson_and_figure():
    text = (ASSETS.parent / "docs" / "course.md").read_text("utf-8")
    assert set(re.findall(r"lesson=([\w-]+)\)", text)) == set(NAMES)
    for label, number in re.findall(r"\[([^]]+)\]\([^)]+figure=(\d+)\)", text):
        figure = list_figures()[int(number)]
        assert label in (getattr(figure, "source", None) or figure.location)


@pytest.mark.parametrize(
    ("name", "number", "caption"), [("policy", 4, ""), ("expectation", 6, "Sweep {step}")]
)
def test_heading_does_not_count_linear_solve_as_iteration(name, number, caption):
    driver = open_lesson(name, number)
    if driver.find_control("Just show me"):
        driver.press_button("Just show me")
    assert driver.picture["stepCaption"] == caption


def test_legend_gives_whole_reward_of_blocked_move():
    assert "A blocked move's reward is −1." in str(open_lesson("linear-system").picture)


@pytest.mark.parametrize(
    ("name", "number", "rules"),
    [
        ("states", 2, ["A move slips sideways with probability 0.2."]),
        ("expectation", 3, ["γ = 0.9.", "A step's reward is −1."]),
        ("challenges", 2, ["γ = 0.9."]),
        ("challenges", 1, []),
    ],
)
def test_rules_state_gamma_under_values_if_no_control_shows_it(name, number, rules):
    assert open_lesson(name, number).picture["rules"] == rules


def test_legend_names_no_start_that_board_lacks():
    labels = [entry["label"] for entry in open_lesson("many-policies").picture["legend"]]
    assert "Route from one cell" in labels


@pytest.mark.parametrize("number", [2, 4])
def test_slide_without_verdict_starts_no_search_for_cause(number):
    assert not open_lesson("n-steps", number).state.jobs.unfinished_jobs


def test_weight_label_rounds_half_up():
    assert "'0.13'" in str(open_lesson("return").set_value("gamma", 0.5).blocks)


def test_steered_values_are_described_as_estimates():
    assert "agent's estimate" in open_lesson("bias-variance", 3).picture["description"]
