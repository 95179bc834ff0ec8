import base64
import json
import subprocess
import sys
import zlib

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.viewmodel.code.assignments import load_assignments
from gridsweep.viewmodel.lessons.catalog import load_lesson
from tests.browser.driver import ROOT
from tests.case_files import load_cases
from tests.driver import Driver
from tests.pages.code_driver import CodeDriver

ASSIGNMENTS = load_assignments()
Q_LEARNING, VALUE_ITERATION = (ASSIGNMENTS[n].solution for n in ("q_learning", "value_iteration"))


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_starter_has_gaps_and_solution_is_right(name):
    driver, assignment = CodeDriver(name), ASSIGNMENTS[name]
    assert 2 <= assignment.starter.count("= ...") <= 3
    driver.submit_program(assignment.starter)
    line = driver.program["markedLine"]
    assert f"Line {line} still has a gap" in driver.text
    assert assignment.starter.splitlines()[line - 1].endswith("= ...")

    driver.send_event("open_code_tab", value="solution").submit_program(assignment.solution)
    assert "This program is right" in driver.text
    assert "finished-assignments" not in driver.storage
    driver.send_event("open_code_tab", value="own").submit_program(assignment.solution)
    assert "Your program is right" in driver.text
    assert json.loads(driver.storage["finished-assignments"]) == [name]
    assert driver.charts


@pytest.mark.parametrize("case", load_cases("programs"), ids=lambda case: case["cause"])
def test_page_shows_any_program(case):
    driver = CodeDriver(case["algorithm"]).submit_program(case["source"])
    assert ("Your program is right" in driver.text) == (case["cause"] is None)


def test_timeline_stops_at_first_wrong_update():
    source = Q_LEARNING.replace("Q[s2].max()", "Q[s2, a]")
    driver = CodeDriver("q_learning").submit_program(source)
    (mark,) = driver.picture["marks"]
    assert driver.payload["timeline"]["step"] == mark["step"]
    assert f"in episode {driver.state.settings.opened}, step {mark['step']}." in driver.text
    assert source.splitlines()[driver.program["markedLine"] - 1].strip().startswith("Q[s, a] +=")
    _title, _step, own, right = driver.get_inspector_lines(mark["step"])
    for line in (own, right):  # each calculation gives its result
        text = line.removeprefix("Your program").removeprefix("Q-learning")
        formula, result = text.replace("×", "*").replace("−", "-").split("=")
        assert eval(formula) == pytest.approx(float(result))
    assert own.split("=")[1] != right.split("=")[1]


def test_edit_runs_only_screen_again():
    driver = CodeDriver("value_iteration").submit_program(VALUE_ITERATION)
    driver.paint_cells("wall", (0, 0)).set_value("gamma", 0.5)
    assert len(json.loads(driver.program["setups"])) == 1
    exact = engine.solve(driver.state.world.mdp, 0.5).values
    np.testing.assert_allclose(driver.run_jobs().get_values(), exact, atol=1e-3)


def test_button_opens_world_in_which_mistake_acts():
    driver = CodeDriver("value_iteration").send_event("open_world", value="frozen-lake-4x4")
    driver.submit_program(VALUE_ITERATION.replace("q.max()", "max(q.max(), 0)"))
    assert driver.picture["marks"] == []
    driver.press_button("Open that world").send_event(**driver.program["verdictEvent"])
    assert [mark["label"] for mark in driver.picture["marks"]] == ["first wrong sweep"]
    assert "checker's own worlds" not in driver.text


@pytest.mark.parametrize("number", ["np.nan", "np.inf", "1e308 * r"])
@pytest.mark.parametrize("name", ["value_iteration", "q_learning", "td_prediction"])
def test_numbers_that_are_not_finite_are_shown(name, number):
    source = ASSIGNMENTS[name].solution.replace("r + gamma", f"{number} + gamma")
    source = source.replace("while True", "for k in range(3)")
    driver = CodeDriver(name).submit_program(source)
    assert "wrong value" in driver.text or "stopped at line 7." in driver.text  # no greedy action


@pytest.mark.parametrize(
    "recording",
    ["", "%%", 5, base64.b64encode(zlib.compress(b"[" * 10**5)).decode()]
    + [base64.b64encode(zlib.compress(text)).decode() for text in (b"{}", b" " * 10**8)],
    ids=["empty", "not-base64", "number", "nested", "no-fields", "too-large"],
)
def test_invalid_recording_is_refused(recording):
    driver = CodeDriver("sarsa").send_event("submit_program", id="1", text="")
    results = dict.fromkeys(json.loads(driver.program["setups"]), (recording, ""))
    assert "Python failed" in driver.send_event("report_results", id="1", results=results).text


def test_server_runs_no_code(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    driver = CodeDriver("sarsa", storage={"program sarsa": source}).press_button("Share")
    opened = Driver(url=driver.find_control("Copy link")["value"])
    assert opened.payload["program"]["fixedSource"] == source
    assert opened.payload["program"]["setups"] == ""  # until Run is pressed
    assert opened.send_event("submit_program", id="1", text=source).payload["program"]["setups"]
    assert not list(tmp_path.iterdir())


def test_limits_are_stated():
    driver = CodeDriver("value_iteration").send_event("submit_program", id="1", text="#" * 20_001)
    assert "20,001 characters. The limit is 20,000." in driver.text
    driver.source = VALUE_ITERATION
    driver.send_event("submit_program", id="2", text=VALUE_ITERATION).run_jobs("x" * 9000)
    assert f" {'x' * 4000} Only the first 4,000 characters" in driver.text
    assert "must be one of policy_evaluation" in CodeDriver("dqn").text


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_lessons_end_with_link(name):
    for lesson in ASSIGNMENTS[name].lesson_names:
        driver = Driver(
            url=f"#page=lessons&lesson={lesson}&slide={len(load_lesson(lesson).slides)}"
        )
        button = next(block for block in driver.blocks if block.get("key") == f"assignment-{name}")
        driver.send_event(**button["event"])
        assert f"page=code&assignment={name}" in driver.state.url


def test_saved_file_runs_under_plain_python():
    assignment = ASSIGNMENTS["sarsa"]
    command = [sys.executable, "-c", assignment.solution + assignment.main_block]
    assert "Your program is right" in subprocess.check_output(command, cwd=ROOT, text=True)


def test_open_settings_replace_chart():
    driver = CodeDriver("q_learning").submit_program(Q_LEARNING)
    assert [block["kind"] for block in driver.payload["footer"]] == ["charts"]
    driver.send_event("toggle_section", name="arguments")
    assert [block["key"] for block in driver.payload["footer"]] == ["arguments"]
