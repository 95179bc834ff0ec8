import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.analysis.exercises import KINDS, create_exercise

ROUTES = engine.preset("three-routes")


def get_answer(exercise, entry):
    if exercise.kind == "policy":
        return entry.actions[:1]
    return float(exercise.round_values(entry.expected))


@pytest.mark.parametrize("kind", ["values", "evaluation"])
@pytest.mark.parametrize("name", engine.load_presets())
def test_checker_accepts_key(name, kind):
    world = engine.preset(name)
    policy = engine.uniform_policy(world.mdp) if kind == "evaluation" else None
    exercise = create_exercise(world, world.gamma, kind)
    answers = exercise.round_values(exercise.new_values)
    assert engine.diagnose_values(world.mdp, world.gamma, answers, 2, policy=policy).is_correct
    for entry in exercise.entries:
        assert exercise.check_answer(entry, answers[entry.state]).is_correct
        assert not exercise.check_answer(entry, exercise.given_values[entry.state]).is_correct


@pytest.mark.parametrize("kind", KINDS)
def test_variants_differ_and_have_equal_size(kind):
    variants = [create_exercise(ROUTES, 0.9, kind, seed=seed) for seed in range(1, 31)]
    assert len({len(variant.entries) for variant in variants}) == 1
    keys = {tuple(get_answer(one, entry) for entry in one.entries) for one in variants}
    assert len(keys) >= 27
    repeated = create_exercise(ROUTES, 0.9, kind, seed=30)
    assert tuple(get_answer(repeated, entry) for entry in repeated.entries) in keys


@pytest.mark.parametrize("name", ["three-routes", "russell-norvig", "cliff", "zhao-2x2"])
@pytest.mark.parametrize("kind", ["td", "sarsa", "q_learning"])
def test_updates_follow_from_given_numbers(name, kind):
    world = engine.preset(name)
    for seed in range(4):
        exercise = create_exercise(world, 0.9, kind, seed=seed)
        table = exercise.given.copy()
        for entry, step in zip(exercise.entries, exercise.episode, strict=True):
            state, action, reward, next_state, terminated, next_action = step
            outcomes = world.mdp.get_outcomes(state, action)
            assert (next_state, reward, terminated) in [outcome[1:] for outcome in outcomes]
            row = table[next_state]
            next_value = 0 if terminated else row[next_action] if kind == "sarsa" else np.max(row)
            index = state if kind == "td" else (state, action)
            table[index] += 0.2 * (reward + 0.9 * next_value - table[index])
            assert exercise.check_answer(entry, table[index]).is_correct
            assert not exercise.check_answer(entry, table[index] + 0.03).is_correct


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (5.26, None),
        (5.9, "missing_discount"),
        (7.2, "ignored_slip"),
        (0, "not_updated"),
        (3, "unknown"),
    ],
)
def test_mistake_of_one_entry(answer, cause):
    exercise = create_exercise(ROUTES, 0.9, "values")
    entry = next(entry for entry in exercise.entries if entry.state == 18)
    mark = exercise.check_answer(entry, answer)
    assert mark == (cause is None, cause)


def test_left_out_reward():
    returns = create_exercise(engine.preset("cliff"), 1, "return", seed=1)
    assert returns.check_answer(returns.entries[0], -1.42).cause == "missing_reward"
    updates = create_exercise(engine.preset("cliff"), 0.9, "td")
    entry = updates.entries[0]
    assert updates.check_answer(entry, entry.expected + 0.2).cause == "missing_reward"


def test_early_rounding():
    world = engine.World.parse(f'slip = {2 / 3}\nmap = "SG"\n[tiles]\nG = {{ reward = 10 }}')
    exercise = create_exercise(world, 0.9, "values", sweep=1)
    marks = [exercise.check_answer(exercise.entries[0], answer) for answer in (3.33, 3.3)]
    assert marks == [(True, None), (False, "early_rounding")]  # 0.33 × 10


def test_greedy_actions():
    exercise = create_exercise(engine.World.parse("S.\n.G"), 0.9, "policy")
    entry = exercise.entries[0]
    marks = [
        exercise.check_answer(entry, actions).is_correct for actions in ([1], [1, 2], [0, 1], [])
    ]
    assert marks == [True, True, False, False]


def test_sweep_without_changes_is_refused():
    with pytest.raises(engine.WorldError, match="Sweep 60 changes no value"):
        create_exercise(ROUTES, 0.9, "values", sweep=60)


@pytest.mark.parametrize(
    ("name", "kind", "seed", "answers"),
    [
        ("three-routes", "values", 0, [5.76, 9.44, 0.58, 5.26, 9.44, 0.94]),
        (
            "russell-norvig",
            "evaluation",
            1,
            [-0.08, 0.18, -0.08, -0.32, -0.07, -0.07, -0.08, -0.32],
        ),
        ("windy", "policy", 1, [(1,), (0,), (3,), (0,), (3,), (3,)]),
        ("cliff", "return", 1, [-2.42, -2.12, -1.67, -1]),
        ("russell-norvig", "td", 0, [0.65, 0.77, 0.35, 0.28]),
        ("three-routes", "sarsa", 1, [5.07, 5.21, 7.27, 4.08]),
        ("frozen-lake-4x4", "q_learning", 0, [0.88, 0.78, 0.64, 0.68]),
    ],
)
def test_answers_worked_from_printed_sheets(name, kind, seed, answers):
    world = engine.preset(name)
    exercise = create_exercise(world, world.gamma, kind, seed=seed)
    assert [get_answer(exercise, entry) for entry in exercise.entries] == answers
    assert all(
        mark.is_correct
        for mark in map(exercise.check_answer, exercise.entries, answers, strict=True)
    )
