import gymnasium
import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine import MDP, World, diagnose_values, preset, solve

LAKE = preset("frozen-lake-4x4").mdp


def iterate_by_loop(table, gamma, sweep_count, mistake=None):
    """Value iteration as a student writes it, with one mistake."""
    values = np.zeros(len(table))

    def back_up(outcomes, source):
        if mistake == "ignored_slip":
            outcomes = [(1, *outcomes[len(outcomes) // 2][1:])]
        discount = 1 if mistake == "missing_discount" else gamma
        scale = gamma if mistake == "discounted_reward" else 1
        return sum(
            p * (scale * r + discount * source[s] * (not done or mistake == "missing_termination"))
            for p, s, r, done in outcomes
        )

    for _ in range(sweep_count + (mistake == "sweep_offset")):
        source = values if mistake == "in_place" else values.copy()
        for state, actions in table.items():
            q = [back_up(outcomes, source) for outcomes in actions.values()]
            values[state] = np.mean(q) if mistake == "mean_for_max" else max(q)
    return values.reshape(4, -1).T.ravel() if mistake == "transposed" else values


@pytest.mark.parametrize("sweep", [6, None])
@pytest.mark.parametrize(
    "mistake",
    [
        None,
        "in_place",
        "missing_discount",
        "discounted_reward",
        "missing_termination",
        "ignored_slip",
        "mean_for_max",
        "sweep_offset",
        "transposed",
    ],
)
def test_each_mistake_is_identified(mistake, sweep):
    env = gymnasium.make("CliffWalking-v1" if mistake == "missing_termination" else "FrozenLake-v1")
    sweep_count = sweep or (600 if mistake == "missing_discount" else 150)
    values = iterate_by_loop(env.unwrapped.P, 0.9, sweep_count, mistake)
    expected = None if sweep is None and mistake in ("in_place", "sweep_offset") else mistake
    for mdp in [MDP.from_gymnasium(env), LAKE][: 1 + (len(values) == 16)]:
        for given in (values, values.round(3), [f"{value:.3f}" for value in values]):
            diagnosis = diagnose_values(mdp, 0.9, given, sweep)
            assert (diagnosis.cause, diagnosis.is_correct) == (expected, expected is None)


def test_first_wrong_state_has_its_backup():
    diagnosis = diagnose_values(World.parse("S..G").mdp, 0.9, [[0.81, 0.7, 1, 0]])
    assert (diagnosis.state, diagnosis.cause) == (1, "unknown")
    assert diagnosis.wrong_states.tolist() == [False, True, False, False]
    assert diagnosis.backup.q[2] == diagnosis.expected[1] == 0.9
    assert "row 0, column 1, is 0.7; expected 0.9" in diagnosis.message
    assert "1 × (0 + 0.9 × 1) = 0.9" in diagnosis.message


@pytest.mark.parametrize(
    ("values", "is_correct"),
    [
        (["0.7", "0.81", ".9", "1", ""], True),
        (["0.70", "0.81", ".9", "1", ""], False),
        (["1", "0.81", "0.9", "1", "0"], False),
        (["", "0.81", "0.9", "1", "0"], False),
        ([0.73, 0.81, 0.9, 1, None], True),
        ([0.72, 0.81, 0.9, 1, 0], False),
        ([0.7, 0.8, 0.9, 1, 0], True),
        ([0, 0, 0, 0, 0], False),
    ],
)
def test_rounded_value_is_correct_to_its_last_digit(values, is_correct):
    assert diagnose_values(World.parse("S...G").mdp, 0.9, values).is_correct == is_correct


def test_significant_digits_and_infinities_are_accepted():
    values = [float(f"{value:.2g}") for value in solve(LAKE, 0.5).values]
    assert diagnose_values(LAKE, 0.5, values).is_correct
    assert diagnose_values(World(("S.",), step=-1.0).mdp, 1, ["−∞", -np.inf]).is_correct


def test_unit_values_are_diagnosed_as_missing_discount():
    assert (
        diagnose_values(World.parse("S..G").mdp, 0.99, [1.0, 1, 1, 0]).cause == "missing_discount"
    )


@pytest.mark.parametrize("convert", [int, str])
def test_whole_numbers_pass_as_rounded_only_where_they_say_something(convert):
    def find_cause(mdp, values):
        return diagnose_values(mdp, 0.9, list(map(convert, values))).cause

    assert find_cause(World.parse("S.....G").mdp, [1] * 6 + [0]) == "missing_discount"
    assert find_cause(LAKE, [0] * 14 + [1, 0]) is not None
    large_reward = World(("S..G",), tiles={"G": engine.Tile("terminal", 10)}).mdp
    assert find_cause(large_reward, [8, 9, 10, 0]) is None


def test_rounded_float_is_correct_even_if_mistake_gives_it():
    assert diagnose_values(LAKE, 0.9, [0.0] * 14 + [0.3, 0.0], sweep=1).is_correct


def test_rounded_values_may_be_float32():
    mdp = engine.preset("cliff").mdp
    assert diagnose_values(mdp, 0.9, solve(mdp, 0.9).values.astype("float32").round(2)).is_correct


def test_dict_of_values_is_refused_by_its_type():
    with pytest.raises(ValueError, match="must be a list or an array"):
        diagnose_values(World.parse("SG").mdp, 0.9, {0: 1.0, 1: 0.0})


def test_policy_may_be_mask_with_ties():
    mdp = engine.preset("frozen-lake-4x4").mdp
    assert engine.diagnose_policy(mdp, 0.9, engine.solve(mdp, 0.9).best).is_correct
    assert not engine.diagnose_policy(mdp, 0.9, mdp.available_actions).is_correct
