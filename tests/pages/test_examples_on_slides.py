"""Worked examples, pseudocode and the glossary."""

import random
import re

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.viewmodel.lessons import catalog, glossary
from gridsweep.viewmodel.lessons.calculations import Calculation
from gridsweep.viewmodel.lessons.examples import read_example
from gridsweep.viewmodel.messages import LANGUAGES, current_language
from gridsweep.viewmodel.state.settings import Settings
from tests.pages.lesson_driver import LessonDriver, open_lesson, open_source, reload_page

EXAMPLES = [
    (name, number)
    for name in catalog.list_lesson_paths()
    for number, slide in enumerate(catalog.load_lesson(name).slides, start=1)
    if slide.example
]


def reveal_slide(name, number):
    return open_lesson(name).send_event("show_handout_slide", value=number, hasAnswers=True)


def test_next_reveals_returns_line_by_line():
    driver = open_lesson("return", 4).press_button("Next").press_button("Next")
    assert driver.listings[""] == ["G₃ = 10", "G₂ = −1 + 0.9 × 10 = 8", "G₁ = −1 + 0.9 × 8 = 6.2"]
    labels = {one["state"]: one["text"] for one in driver.panel["annotations"]["labels"]}
    assert labels == {4: "G₀ = ?", 0: "G₁ = 6.2", 1: "G₂ = 8", 2: "G₃ = 10"}
    arrows = driver.panel["annotations"]["arrows"]
    assert [one["label"] for one in arrows if one["isCurrent"]] == ["R₂ = −1"]
    assert reload_page(driver).listings == driver.listings
    assert driver.press_button("Next").press_button("Next").slide_title == "Compute the returns"


@pytest.mark.parametrize(
    ("name", "number", "last_line"),
    [
        ("expectation", 3, "0.25 × 10 + 0.25 × (−2.28) −1.43"),
        ("linear-system", 2, "Expected reward 0.2 × (−1) + 0.2 × (−1) + 0.2 × (−1) −0.6"),
        ("optimality", 4, "Q((0, 1), →) 9.21"),
        ("action-values", 4, "0.729 × 10 + 0.6561 × 0 4.58"),
        ("off-policy", 2, "ρ₀ = 1 / 0.25 × 16 = 64"),
        ("n-steps", 1, "1 + 0.1 × (2.15 − 1) 1.12"),
        ("exploration", 2, "2 + 0.2 × (3.5 − 2) 2.3"),
        ("exploration", 5, "→ 0.1 / 4 + 0.9 0.925"),
        ("cliff", 2, "SARSA's target −1 + 1 × (−105) −106"),
        ("maximisation-bias", 3, "the estimate of Q₂ for ← −0.1"),
        ("model", 2, "0 + 0.5 × (0.45 − 0) 0.225"),
    ],
)
def test_example_ends_at_value_computed_by_hand(name, number, last_line):
    assert reveal_slide(name, number).listings[""][-1].endswith(last_line)


@pytest.mark.parametrize(("name", "number"), EXAMPLES)
def test_number_that_is_read_is_on_the_board(name, number):
    driver = reveal_slide(name, number)
    panel, decimals = driver.panel, driver.picture["scale"]["decimals"]
    slide = catalog.load_lesson(name).slides[number - 1]
    numbers = [0, *driver.get_values(), *np.ravel(list(slide.example.q.values()))]
    annotations = panel["annotations"]
    texts = [one["label"] for one in annotations["arrows"]] + [
        one["text"] for one in annotations["labels"]
    ]
    shown = {round(float(value), decimals) for value in numbers}
    shown |= {
        float(text.split()[-1].replace("−", "-")) for text in texts if re.search(r"\d$", text)
    }
    lines = [
        line["text"] for one in driver.blocks if one["kind"] == "listing" for line in one["lines"]
    ]
    read = re.findall(r"(?<!\*)\*([−\d.]+)\*", " ".join(lines))
    assert texts or annotations["outlinedActions"]
    assert {float(text.replace("−", "-")) for text in read} <= shown


@pytest.mark.parametrize("seed", range(10))
def test_backup_equals_a_sweep_of_the_engine(seed):
    generator = random.Random(seed)
    world = engine.preset(generator.choice(["three-routes", "windy", "russell-norvig", "zhao-5x5"]))
    values = np.random.default_rng(seed).integers(-9, 9, world.mdp.states) * world.mdp.active_mask
    state = generator.choice(np.flatnonzero(world.mdp.decision_mask).tolist())
    example = read_example({"kind": "backup", "cell": state}, world, None)
    q = world.mdp.compute_q(values.astype(float), 0.8)[:, state]
    for method, expected in (("value_iteration", q.max()), ("policy_evaluation", q.mean())):
        settings = Settings(gamma=0.8, method=method)
        result = Calculation(example, world, settings, values).list_lines()[-1].result
        assert float(result.strip("*").replace("−", "-")) == pytest.approx(expected, abs=0.00501)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('example.kind = "sum"', "example.kind must be one of path"),
        ('example = { kind = "return", actions = ["east"] }', "1 to 12 of left, down, right, up"),
        ('example.actions = ["right", "right", "right"]', "has ended before action 3"),
        ("example.cell = 2", "never chooses an action in cell 2"),
        ("example.values = { 7 = 1 }", "from 0 to 2"),
        ("example.q = { 0 = [1] }", "a number for each of left"),
        ("marks = [3]", "from 0 to 2"),
        ('terms = [{ term = "a" }]', "terms.definition must be text"),
        ('world = "random"\nexample = {}', "needs a fixed world"),
    ],
)
def test_invalid_example_names_cause(keys, message):
    assert message in open_source(keys, defaults='world = { map = "S.G" }').text


def test_marks_outline_cell_and_row_of_matrices():
    driver = open_source('world = "zhao-2x2"\nsettings.view = "matrices"\nmarks = [1]')
    assert driver.panel["annotations"]["outlinedStates"] == [1]
    assert r"\htmlClass{role-marked}{\scriptstyle(0, 1)}" in driver.text


def test_inspector_has_outcomes_of_each_action():
    layout, _numbers = LessonDriver(cell=16).get_inspector()
    arrows = layout["actions"][2]["outcomes"]
    assert {one["target"]: one["label"] for one in arrows} == {17: "0.8", 23: "0.1", 16: "0.1"}
    assert [one["direction"] for one in arrows if one["target"] == 16] == [[-1, 0]]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [r"\max_a"]),
        ({"method": "policy_iteration"}, [r"arg\,max"]),
        ({"method": "q_learning", "episodes": 2}, ["the start state", r"\alpha"]),
        ({"method": "monte_carlo_prediction", "episodes": 2}, ["Play", r"V(s) \gets"]),
    ],
)
def test_opened_step_marks_current_line(settings, expected):
    driver = LessonDriver("SG", opened=1, tuned=False, **settings).press_button("Algorithm")
    (box,) = (block for block in driver.blocks if block["kind"] == "listing")
    first, last = (box["lines"][box["currentIndices"][i]]["text"] for i in (0, -1))
    assert expected[0] in first
    assert expected[-1] in last


def list_definitions(driver):
    return [term["definition"] for block in driver.blocks for term in block.get("terms", ())]


def test_only_terms_defined_earlier_are_marked_each_once():
    assert list_definitions(open_lesson("states")) == []
    definitions = list_definitions(driver := open_lesson("return", 4))
    assert [text[:12] for text in definitions] == ["One attempt,", "$G$: the sum"]
    driver.send_event(**next(one for one in driver.blocks if one.get("terms"))["terms"][0]["event"])
    assert driver.slide_title == "Be the agent"


def test_lecturer_defines_terms_beside_built_in_ones():
    first = 'terms = [{ term = "C++", definition = "A language." }]'
    driver = open_source(first, 'text = "C++ policies, and $reward$"').press_button("Next")
    assert [text[:5] for text in list_definitions(driver)] == [r"$\pi$", "A lan"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_contents_list_each_term_and_its_slide_uses_it(language):
    with current_language.set(language):
        entries = glossary.list_entries()
    driver = open_lesson("", language=language)
    assert all(driver.find_control(entry.term) for entry in entries)
    assert len(entries) > 50
    assert len(list_definitions(open_lesson("cliff", language=language))) >= 3
