"""The programs of cases/programs.json, through the path that the Code page takes."""

import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gridsweep import engine
from gridsweep.engine.analysis.programs.diagnosis import diagnose_runs
from gridsweep.engine.analysis.programs.playback import build_learner_frame, list_sweep_frames
from gridsweep.engine.analysis.programs.recordings import dump_recording, load_recording
from gridsweep.engine.analysis.programs.setups import ProgramSetup, list_checker_setups
from gridsweep.engine.programs import check_program
from gridsweep.engine.programs.running import run_source
from tests.case_files import load_cases

CASES = load_cases("programs")
RIGHT = {case["algorithm"]: case["source"] for case in reversed(CASES) if not case["cause"]}
WORLD = engine.preset("frozen-lake-4x4")


def run_through_json(source, setup):
    sent = ProgramSetup.from_json(json.loads(json.dumps(setup.to_json())))
    data = json.loads(json.dumps(dump_recording(run_source(source, sent)), allow_nan=False))
    return setup, load_recording(data, setup)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['algorithm']}-{case['cause']}")
def test_cause_and_line(case):
    algorithm, source = case["algorithm"], case["source"]
    exec(source, namespace := {})
    setups = ProgramSetup(algorithm, WORLD, 0.9, episodes=30), *list_checker_setups(algorithm)
    on_page = diagnose_runs([run_through_json(source, setup) for setup in setups])
    for diagnosis in (check_program(namespace[algorithm], algorithm), on_page):
        assert (diagnosis.cause, diagnosis.is_correct) == (case["cause"], not case["cause"])
        assert ("failed" in [check.status for check in diagnosis.checks]) == bool(case["cause"])
        if (wrong := diagnosis.wrong_number) and case["cause"] != "stopped_early":
            assert source.splitlines()[diagnosis.line - 1].strip().startswith(("Q[", "V["))
            assert wrong.actual != wrong.expected
            assert wrong.expected_calculation.result in diagnosis.message


@pytest.mark.parametrize("algorithm", RIGHT)
def test_right_program_stays_right_when_its_time_runs_out(algorithm):
    own = ProgramSetup(algorithm, engine.preset("windy"), 1.0)  # each would run for long
    runs = [(own, run_source(RIGHT[algorithm], own, max_seconds=0))]
    runs += [run_through_json(RIGHT[algorithm], one) for one in list_checker_setups(algorithm)]
    diagnosis = diagnose_runs(runs)
    assert diagnosis.is_correct
    assert (
        "Only the first 1 step" if own.is_learner else "did not end in time"
    ) in diagnosis.message
    assert ("Try a smaller γ" in diagnosis.message) == (algorithm == "policy_iteration")


def test_checker_setups_are_recognized_after_json():
    for algorithm in RIGHT:
        for setup in list_checker_setups(algorithm):
            assert ProgramSetup.from_json(json.loads(json.dumps(setup.to_json()))) == setup


def test_learner_frames_show_its_table():
    world = engine.preset("cliff")
    setup = ProgramSetup("q_learning", world, 0.9, episodes=3, max_steps=20)
    recording = run_through_json(RIGHT["q_learning"], setup)[1]
    agent, steps = engine.QLearning(world.mdp, 0.9, 0.5), recording.steps
    for index, step in enumerate(steps[["state", "action", "reward", "next_state"]].tolist()):
        agent.observe_transition(*step, bool(steps["terminated"][index]))
        frame = build_learner_frame(recording, world.mdp, 0.9, None, *recording.locate_step(index))
        assert_array_equal(frame.q, agent.q)
        assert frame.path[-1] == step[3]
    assert isinstance(frame, engine.AnyFrame)
    assert not build_learner_frame(recording, world.mdp, 0.9, None, 0).q.any()


def test_planner_frames_equal_built_in_frames():
    setup = ProgramSetup("value_iteration", WORLD, 0.9)
    frames = list_sweep_frames(run_through_json(RIGHT[setup.algorithm], setup)[1], WORLD.mdp, 0.9)
    expected = engine.run(engine.value_iteration(WORLD.mdp, 0.9), theta=setup.theta).frames[1:]
    np.testing.assert_allclose([f.values for f in frames], [f.values for f in expected])


@pytest.mark.parametrize("algorithm", RIGHT)
def test_damaged_recording_is_refused_or_diagnosed(algorithm):
    setup, rng = list_checker_setups(algorithm)[0], np.random.default_rng(0)
    data, refused_count = dump_recording(run_source(RIGHT[algorithm], setup)), 0
    for name in [*data] * 12:
        value = [None, -1, "", "AAAA", [1], 10**40, "A" * 10**7][rng.integers(7)]
        if isinstance(text := data[name], str) and text and rng.random() < 0.7:
            index = rng.integers(len(text))
            value = text[:index] + "/" + text[index + 1 :]
        try:
            recording = load_recording(data | {name: value}, setup)
        except ValueError:
            refused_count += 1
        else:
            assert diagnose_runs([(setup, recording)]).message
    assert refused_count > 10


def test_diagnosis_loads_no_gymnasium():
    code = "import sys, gridsweep.engine.analysis.programs.diagnosis; print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "gymnasium" not in result.stdout.split()
