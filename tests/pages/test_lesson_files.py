"""A lecturer's own lesson, in format 1 or 2."""

import re

import pytest

from tests.pages.lesson_driver import open_lesson

OWN_LESSON = """
title = "Mine"
question = "Is <b>it</b> far?"
choices = ["Yes", "*No*"]
answer = "Yes"
equation = "v"
text = "The start is worth {value}."
claims = ["value = 0.9"]
[world]
map = "S.G"
"""


@pytest.fixture
def open_own_lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lessons").mkdir()

    def write_and_open(text, language="en"):
        (tmp_path / "lessons" / "mine.toml").write_bytes(text.encode())
        return open_lesson("mine", language=language)

    return write_and_open


def test_stopped_run_replaces_line_that_would_quote_it(open_own_lesson):
    text = OWN_LESSON.replace("[world]", 'live = "It takes {sweeps}."\ncontrols = ["cap"]\n[world]')
    driver = open_own_lesson(text).press_button("Yes")
    assert "It takes 3." in driver.text
    driver.enter_value("Sweep limit", 1)
    assert "It takes" not in driver.text
    assert "reached its limit of 1 sweeps" in driver.text


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_lecturer_adds_lesson_without_code(open_own_lesson, line_end):
    driver = open_own_lesson("\ufeff" + OWN_LESSON.replace("\n", line_end)).press_button("*No*")
    verdict = "✗ You chose: *No* The answer: Yes"
    assert rf"Is \<b\>it\</b\> far? {verdict} v The start is worth 0.9." in driver.text


def test_every_accepted_setting_works(open_own_lesson):
    boards = '[settings]\nview = "q"\n[[boards]]\n[[boards]]\n'
    boards += 'world = "cliff"\nmethod = "dyna_q"\nepisodes = 99\n'
    figures = '[figures]\ng = { measure = "gamma", board = 2 }\n'
    figures += 'n = { measure = "steps_to_learn", board = 2 }\n'
    driver = open_own_lesson(
        OWN_LESSON.replace("{value}", "{g} {n}") + boards + figures
    ).press_button("Yes")
    assert driver.panel["q"] is not None
    assert re.search(r"is worth 1 [\d,]+\.", driver.text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("value = 0.9", "value > 1", "claims that value > 1, which does not hold"),
        ("value = 0.9", "value is 1", "must look like"),
        ("{value}", "{valeu}", "'valeu' is neither under [figures] nor a measure"),
        ("title =", "titel =", "Did you mean title?"),
        ('answer = "Yes"', 'answer = "Maybe"', "not among the choices"),
        ('"S.G"', '"S.Z"', "row 0, column 2"),
        ("[world]", "boards = [1]\n[world]", "Each entry of boards must be a table"),
        ("[world]", "[settings]\ngamma = 2\n[world]", "γ must be a number from 0 to 1"),
        ('equation = "v"', "equation = v", "ine 6"),
    ],
)
def test_faulty_lesson_says_what_is_wrong(open_own_lesson, old, new, message):
    driver = open_own_lesson(OWN_LESSON.replace(old, new))
    assert message in (driver.press_button("Yes") if "claims that" in message else driver).text


def build_format_2(keys="", old="", new=""):
    return f"format = 2\n{keys}\n" + OWN_LESSON.replace(old, new)


def test_braces_in_mathematics_and_code_are_not_figures(open_own_lesson):
    text = r"'$\frac{value}{x}$ `{y}` {value}, {gamma|a|b} and {one|sweep|sweeps} for $5 or $6'"
    lesson = build_format_2(
        'figures.one = { measure = "sweeps", cap = 1 }', '"The start is worth {value}."', text
    )
    driver = open_own_lesson(lesson).press_button("Yes")
    assert [block["text"] for block in driver.blocks if block["kind"] == "markdown"] == [
        "Is <b>it</b> far?",
        r"$\frac{value}{x}$ `{y}` 0.9, 0.9 b and 1 sweep for $5 or $6",
    ]


def test_format_1_fills_braces_between_dollar_signs(open_own_lesson):
    driver = open_own_lesson(OWN_LESSON.replace("{value}", "${value}$ {value|a|b}"))
    assert r"\$0.9\$ \{value|a|b}" in driver.press_button("Yes").text


@pytest.mark.parametrize(
    ("language", "choice", "sentence"),
    [("en", "Yes", "Worth 0.9"), ("zh-Hant", "是", "值 0.9"), ("zh-Hans", "Yes", "Worth 0.9")],
)
def test_text_may_be_table_by_language(open_own_lesson, language, choice, sentence):
    table = '{ zh-Hant = "值 {value}", en = "Worth {value}" }'
    lesson = build_format_2("", '"The start is worth {value}."', table)
    lesson = lesson.replace('["Yes"', '[{ en = "Yes", zh-Hant = "是" }').replace(
        '= "Yes"\n', '= "是"\n'
    )
    assert sentence in open_own_lesson(lesson, language).press_button(choice).text


@pytest.mark.parametrize("chapter", ["Week 1", ""])
def test_own_lesson_is_listed_first(open_own_lesson, chapter):
    driver = open_own_lesson(build_format_2(f'chapter = "{chapter}"')).press_button("All lessons")
    assert f"first. {chapter or 'This course'} Mine 1 slide" in driver.text


@pytest.mark.parametrize("view", ["values", "q"])
def test_format_2_policy_evaluation_shows_greedy_arrows(open_own_lesson, view):
    keys = f'settings = {{ method = "policy_evaluation", view = "{view}" }}'
    panel = open_own_lesson(build_format_2(keys)).press_button("Yes").panel
    assert panel["actionMasks"][-3:].tolist() == [0b100, 0b100, 0]
    assert (panel["q"] is not None) == (view == "q")


def test_every_learning_curve_is_shown_over_runs_in_changing_world(open_own_lesson):
    keys = (
        'curves = ["reward", "steps", "cumulative_reward", "error", "policy_value", "estimate"]\n'
    )
    keys += 'settings = { method = "sarsa", episodes = 5, runs = 3, stages = [[4, "SG."]] }'
    driver = open_own_lesson(build_format_2(keys)).press_button("Yes")
    assert "the mean of 3 runs" in driver.text
    assert [chart["figure"]["layout"]["shapes"][0]["x0"] for chart in driver.charts] == [4] * 6


def test_setting_may_take_effect_through_control(open_own_lesson):
    keys = 'controls = ["initial", "view"]\nsettings.constant = 3'
    driver = open_own_lesson(build_format_2(keys)).press_button("Yes")
    assert driver.set_value("initial", "constant").get_values(0)[0] == 3
    assert "P_\\pi" in driver.enter_value("Show", "matrices").text
    assert driver.enter_value("Show", "successor").get_values()[:2] == pytest.approx([1, 0.9])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("settings.alpha = 0.5", "'alpha' would have no effect"),
        ("settings.constant = 3", "'constant' would have no effect"),
        ("settings.traffic = false", "'traffic' would have no effect"),
        ('settings.view = "visits"', "'view' would have no effect"),
        ('controls = ["size"]', "'size' would have no effect"),
        ('controls = ["gamma"]\nboards = [{ gamma = 0.5 }]', "'gamma' would have no effect"),
        ("boards = [{ runs = 5 }]", "'runs' would have no effect"),
        ('figures.x = { measure = "value", epsilon = 0 }', "'epsilon' would have no effect"),
        ('figures.x = { measure = "bias" }', "x needs a board that learns"),
        ('curves = ["reward"]', "curves needs a board that learns"),
        ("curves = [[1]]", "Each of curves must be one of"),
        ('curves = []\ndetail = "none"', "but not both"),
        ("stops.gamma = [0, 1]", "must be a control"),
        ('controls = ["gamma"]\nstops.gamma = [1, 0]', "rising numbers"),
        (
            'settings = { method = "sarsa", stages = [[4, "SG"]] }',
            "In stages, the world up to episode",
        ),
        ('live = { fr = "Oui" }', "a table of texts for en, zh-Hant, zh-Hans"),
        ('live = { en = "", zh-Hans = "{valeu}" }', "'valeu' is neither"),
    ],
)
def test_format_2_refuses_what_would_do_nothing(open_own_lesson, keys, message):
    assert message in open_own_lesson(build_format_2(keys)).text


@pytest.mark.parametrize(
    ("line", "message"), [("format = 4", "1, 2 or 3, not 4"), ('chapter = "A"', "needs format = 2")]
)
def test_format_is_checked(open_own_lesson, line, message):
    assert message in open_own_lesson(line + OWN_LESSON).text
