import html
import re
from dataclasses import replace

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.analysis.exercises import KINDS
from tests.case_files import load_cases
from tests.driver import Driver

FIGURE_4_1 = "0 -14 -20 -22\n-14 -18 -20 -20\n-20 -20 -18 -14\n-22 -20 -14 0"
SWEEP_2 = "0.0 -1.7 -2.0 -2.0\n-1.7 -2.0 -2.0 -2.0\n-2.0 -2.0 -2.0 -1.7\n-2.0 -2.0 -1.7 0.0"
VERDICT_STYLES = {"right": "answer", "not wrong": "answer", "wrong": "warning", "refused": "error"}


def check_text(driver, text):
    return (
        driver.send_event("open_drawer", value="homework")
        .send_event("check_homework", value=text)
        .text
    )


def save_sheet(driver, file_format="worksheet", **options):
    for name, value in options.items():
        driver.send_event("set_worksheet_option", name=name, value=value)
    return driver.send_event("export_file", format=file_format).download


def test_wrong_values_show_their_cause_and_backup():
    driver = Driver("S..G")
    assert "Every value is right" in check_text(driver, "0.81 0.9 1 G")
    text = check_text(driver, "1.00 1.00 1.00 0")
    assert "you have 1, and it should be 0.81. You get this table if you leave out the disc" in text
    assert (driver.panel["actionMasks"] >> 15).tolist() == [1, 1, 0, 0]
    assert driver.get_inspector_lines()[3].endswith("= 0.81")
    assert driver.press_button("Clear").find_control("Check my values")


def test_constant_table_gets_no_false_cause():
    text = check_text(Driver("frozen-lake-4x4", gamma=0.9999), "5.00 " * 16)
    assert "None of the common mistakes" in text


def test_every_cell_of_table_for_other_gamma_is_wrong():
    values = engine.solve(engine.preset("frozen-lake-4x4").mdp, 0.985).values.round(3)
    assert (
        int(re.search(r"(\d+) cells are", check_text(Driver("frozen-lake-4x4"), str(values)))[1])
        > 8
    )


def test_check_follows_method_and_frame():
    driver = Driver("sutton-barto-4-1", method="policy_evaluation")
    assert "Every value is right" in check_text(driver, FIGURE_4_1)
    assert "right values of sweep 2. They have not converged" in check_text(driver, SWEEP_2)
    assert "Every value is right" in driver.press_button("Compare with sweep 2").text
    assert "of sweep 2, not of sweep 3" in driver.set_value("frame", 3).text
    assert "right final values" in check_text(driver, FIGURE_4_1)


@pytest.mark.parametrize(
    "settings",
    [
        {"in_place": True, "initial": "random"},
        {"method": "policy_iteration", "first_policy": "uniform"},
        {"method": "policy_iteration", "exact": True},
        {"method": "truncated", "sweeps": 2},
        {"method": "policy_evaluation", "exact": True},
        {"method": "epsilon_greedy"},
        {"method": "own"},
    ],
    ids=str,
)
@pytest.mark.parametrize("frame", [0, 2, 3, -1])
def test_values_on_screen_are_accepted(settings, frame):
    driver = Driver("russell-norvig", gamma=0.9, frame=frame, **settings)
    values = driver.get_values(min(frame, len(driver.panel["steps"]) - 1))
    assert "Every value is right" in check_text(driver, " ".join(f"{v:.3f}" for v in values))
    values[0] += 0.1
    assert "1 cell is wrong" in check_text(driver, " ".join(f"{v:.3f}" for v in values))


def test_learner_is_compared_with_its_target():
    assert "Every value is right" in check_text(Driver("S.G", method="sarsa", episodes=5), ".9 1 0")


def test_released_sweep_setting():
    driver = Driver("S..G", method="policy_iteration", checks_sweep=True, checked_sweep=2)
    assert "Every value is right" in check_text(driver, "0 0.9 1 0")
    assert "Blank and unreachable cells were not checked" in check_text(driver, "# 0.9 # #")


def test_q_table():
    driver, q = Driver("S.G", view="q"), engine.solve(engine.World.parse("S.G").mdp, 0.9).q.copy()
    assert "Every value is right" in check_text(driver, repr(q))
    q[1, 0] = 0.5
    assert "column 1 (←) you have 0.5, and it should be 0.81" in check_text(driver, str(q))


@pytest.mark.parametrize(
    "text",
    ["→ ↓\n→ G", "v v\n> G", "↓→ D\nright -", "→↓\n→G", "[2, 1, 2, 0]", "[['R', 'D'], ['R', 'G']]"],
)
def test_policy_formats(text):
    assert "Your policy is optimal" in check_text(Driver("S.\n.G"), text)


def test_wrong_policy_and_greedy_policy():
    text = check_text(Driver("S..G", gamma=0.5), "→ ← → G")
    assert "you have ←, and the best is →. Its action value is lower by 0.375" in text
    assert "Every action is right" in check_text(Driver("S..G", frame=1), "← → → G")


@pytest.mark.parametrize("case", load_cases("pasted"), ids=lambda case: case["about"])
def test_pasted_cases(case):
    driver = Driver(case["world"], **case["settings"])
    text = check_text(driver, case["text"])
    (verdict,) = [b for b in driver.payload["drawer"] if b.get("style") in VERDICT_STYLES.values()]
    assert verdict["style"] == VERDICT_STYLES[case["verdict"]], text
    assert ("is near" in text) == (case["verdict"] == "not wrong")
    assert case["verdict"] != "refused" or "row 1, column 1 is 'K', not an action" in text


def test_reading_is_shown_and_can_be_changed():
    driver = Driver("..G\nS..")
    text = check_text(driver, "My values\n0.81 0.9 1\n0.9 1 0")
    assert "another order" in text
    assert "not read as entries: 'My values'" in text
    assert driver.find_control("Order of cells")["value"] == "bottom"
    assert driver.get_values().tolist() == pytest.approx([0.9, 1, 0, 0.81, 0.9, 1])
    assert driver.panel["actionMasks"][0] & 15 == 1 << 2
    assert "cells are wrong" in driver.enter_value("Order of cells", "top").text


def test_one_bad_cell_in_numbered_policy_is_named():
    assert "column 3 is '7', not an action" in check_text(Driver("S.....G"), "2 2 2 7 2 2 0")
    assert "column 0 is 'S', not an action" in check_text(Driver("S.\n.G"), "S D\nR G")


@pytest.mark.parametrize(("method", "episodes"), [("q_learning", 500), ("sarsa", 500)])
def test_learned_table_on_cliff_is_not_called_wrong(method, episodes):
    mdp = engine.preset("cliff").mdp
    q = engine.run(getattr(engine, method)(mdp, 1, alpha=0.2), cap=episodes).frames[-1].q
    driver = Driver("cliff", method=method, episodes=2, epsilon=0.1)
    for columns in ([0, 1, 2, 3], [3, 2, 1, 0]):  # Gymnasium's cliff has the second order
        text = check_text(driver, str(q[:, columns].round(3).tolist()))
        assert "is near" in text
        assert "the optimum is −13" in text
        assert not (driver.panel["actionMasks"] >> 15).any()


def test_values_that_round_to_zero_excuse_no_action():
    mdp = engine.preset("frozen-lake-8x8").mdp
    frame = engine.run(engine.value_iteration(mdp, 0.9), cap=10).frames[-1]
    driver = Driver("frozen-lake-8x8", gamma=0.9, frame=10)
    for values, message in ((frame.values, "is right"), (frame.values.round(2), "wrong action")):
        signs = np.array(list("←↓→↑"))[mdp.compute_q(values, 0.9).argmax(axis=0)]
        assert message in check_text(driver, " ".join(signs))


@pytest.mark.parametrize("kind", KINDS)
def test_sheet_hides_what_its_key_shows(kind):
    driver = Driver(replace(engine.preset("three-routes"), name="<script>"))
    driver.send_event("open_drawer", value="share").press_button("Worksheet")
    sheet, key = save_sheet(driver, kind=kind), driver.press_button("Save the key").download
    assert ("Name: __" in sheet, "Working" in sheet, "Working" in key) == (True, False, True)
    assert "<script" not in sheet + key
    assert save_sheet(driver, versions=3).count("<section>") == 3


@pytest.mark.parametrize(
    "name", ["three-routes", "frozen-lake-4x4", "russell-norvig", "windy-kings"]
)
@pytest.mark.parametrize("kind", KINDS)
def test_working_is_correct_arithmetic(name, kind):
    key = html.unescape(save_sheet(Driver(name), "answers", kind=kind, versions=2))
    lines = "\n".join(re.findall(r'class="working">(.*?)</p>', key, re.S)).splitlines()
    syntax = str.maketrans(
        {"×": "*", "−": "-", "[": "(", "]": ")", ";": ",", "²": "**2", "³": "**3"}
    )
    matches = [re.search(r"(?:  | = | ← )(.+) = (\S+)(?: ≈ \S+)?$", line) for line in lines]
    pairs = [[eval(side.translate(syntax)) for side in m.groups()] for m in matches if m]
    assert len(pairs) >= 8
    np.testing.assert_allclose(*np.transpose(pairs), atol=2e-6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sutton-barto-4-1", {"ends the episode"}),
        ("three-routes", {"ends the episode", "each side", "a wall"}),
        ("windy", {"ends the episode", "wind", "a wall"}),
        ("sutton-barto-3-5", {"puts the agent", "blocked move"}),
    ],
)
def test_sheet_states_only_rules_that_are_on(name, expected):
    rules = re.search(r"<p>(A cell is written.*?)</p>", save_sheet(Driver(name)))[1]
    phrases = ("ends the episode", "each side", "a wall", "wind", "puts the agent", "blocked move")
    assert {phrase for phrase in phrases if phrase in rules} == expected


@pytest.mark.parametrize(
    ("world", "message"),
    [("SG", "Sweep 2 changes no value"), ("S" + "." * 16, "at most 16"), ("S.", "largest reward")],
)
def test_impossible_sheet_is_explained(world, message):
    driver = Driver(world).send_event("open_drawer", value="worksheet")
    assert message in driver.text
    assert not driver.find_control("Save the worksheet")


@pytest.mark.parametrize(
    ("target_policy", "table"), [("optimal", "0.9 1 G"), ("uniform", "0.439 0.634 G")]
)
def test_off_policy_table_is_compared_with_target_policy(target_policy, table):
    driver = Driver("S.G", method="off_policy_monte_carlo", episodes=2, target_policy=target_policy)
    assert "Every value is right" in check_text(driver, table)


def test_sheet_of_updates_says_that_moves_slip():
    assert "can slip" in save_sheet(Driver("frozen-lake-4x4"), kind="q_learning")
    assert "can slip" not in save_sheet(Driver("cliff"), kind="q_learning")


def test_default_sheet_has_distinct_answers():
    key = save_sheet(driver := Driver("cliff"), "answers")
    assert len(set(re.findall(r"= max\(.*\) = (\S+)", key))) > 4
    assert "Version 1" in key
    assert "Version" not in save_sheet(driver, "answers", sweep=3)


def test_exported_csv_passes_the_check():
    driver = Driver("russell-norvig")
    assert "Every value is right" in check_text(driver, driver.export_file("csv"))
