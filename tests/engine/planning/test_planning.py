from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gridsweep import engine
from gridsweep.engine import (
    World,
    policy_evaluation,
    policy_iteration,
    preset,
    run,
    solve,
    value_iteration,
)
from tests import oracle
from tests.oracle import generate_worlds

SEEDS = st.integers(0, 999)


def draw_values(mdp, seed):
    return np.random.default_rng(seed).normal(size=mdp.states) * 5


def draw_policy(mdp, seed):
    return np.eye(mdp.actions)[np.random.default_rng(seed).integers(mdp.actions, size=mdp.states)]


@pytest.mark.parametrize(("in_place", "sweeps"), [(False, 438), (True, 324)])
def test_sweeps_on_frozen_lake(in_place, sweeps):
    result = run(value_iteration(preset("frozen-lake-4x4").mdp, 0.99, in_place), theta=1e-8)
    assert (result.sweeps, result.converged, len(result.frames)) == (sweeps, True, sweeps + 1)


@given(generate_worlds(side=6), SEEDS)
def test_in_place_sweeps_equal_plain_loop(world, seed):
    frames = value_iteration(world.mdp, 0.9, True, draw_values(world.mdp, seed))
    values, moves = next(frames).values.tolist(), oracle.build_transition_table(world)
    for frame in islice(frames, 3):
        for state, actions in enumerate(moves):
            values[state] = max(
                oracle.compute_action_value(outcomes, values, 0.9) for outcomes in actions
            )
        assert_allclose(frame.values, np.array(values, float), atol=1e-12)


def test_sweep_in_chunks_equals_one_backup():
    mdp = replace(engine.random_world(100, 170), slip=0.2, step=-0.1).mdp
    first, second = islice(value_iteration(mdp, 0.9, initial=draw_values(mdp, 0)), 2)
    assert_allclose(second.values, first.q.max(axis=1), atol=1e-12)


@given(generate_worlds(), SEEDS)
def test_one_sweep_round_is_value_iteration(world, seed):
    initial = draw_values(world.mdp, seed)
    truncated = islice(policy_iteration(world.mdp, 0.9, sweeps=1, initial=initial), 12)
    for actual, expected in zip(
        truncated, value_iteration(world.mdp, 0.9, initial=initial), strict=False
    ):
        assert_array_equal(actual.values, expected.values)
        assert_array_equal(actual.action_mask, expected.action_mask)


@given(generate_worlds(), SEEDS, st.booleans())
def test_error_contracts_by_gamma(world, seed, in_place):
    expected = solve(world.mdp, 0.8).values
    frames = islice(value_iteration(world.mdp, 0.8, in_place, draw_values(world.mdp, seed)), 10)
    errors = np.array([abs(frame.values - expected).max() for frame in frames])
    assert (errors[1:] <= 0.8 * errors[:-1] + 1e-10).all()


@given(generate_worlds(), SEEDS)
def test_policy_improvement_is_monotonic(world, seed):
    mdp, policy = world.mdp, draw_policy(world.mdp, seed)
    improved = engine.improve(mdp, policy, 0.9)
    assert (engine.evaluate(mdp, improved, 0.9) >= engine.evaluate(mdp, policy, 0.9) - 1e-10).all()


@given(generate_worlds(), SEEDS)
def test_all_methods_agree(world, seed):
    mdp, initial = world.mdp, draw_values(world.mdp, seed)
    expected = np.array(oracle.solve_world(world, oracle.convert_to_fraction(0.8))[0], float)
    optimal = engine.policy_of(solve(mdp, 0.8).best)
    for frames in (
        value_iteration(mdp, 0.8, initial=initial),
        value_iteration(mdp, 0.8, in_place=True, initial=initial),
        policy_iteration(mdp, 0.8, initial=initial),
        policy_iteration(mdp, 0.8, sweeps=4, initial=initial),
        policy_iteration(mdp, 0.8, theta=1e-3, policy=draw_policy(mdp, seed)),
        policy_evaluation(mdp, optimal, 0.8, in_place=True, initial=initial),
        engine.exact_evaluation(mdp, optimal, 0.8),
    ):
        result = run(frames, theta=1e-10)
        assert result.converged
        assert_allclose(result.frames[-1].values, expected, atol=1e-8)


@given(generate_worlds(), SEEDS)
def test_policy_iteration_ends_at_gamma_one_from_any_policy(world, seed):
    result = run(policy_iteration(world.mdp, 1, policy=draw_policy(world.mdp, seed)), cap=200)
    assert result.reason != "cap"
    if result.converged:
        assert_allclose(result.frames[-1].values, solve(world.mdp, 1).values, atol=1e-9)


def test_policy_iteration_does_not_cycle_on_ties():
    for seed in range(40):
        mdp = replace(engine.random_world(8, 8, 0.1, seed), slip=2 / 3).mdp
        last = run(policy_iteration(mdp, 0.99), cap=60).frames[-1]
        assert last.stable
        assert not (last.action_mask & ~solve(mdp, 0.99).best).any()


def test_evaluation_that_never_converges_is_finished_exactly():
    mdp = preset("cliff").mdp
    result = run(policy_iteration(mdp, 1, theta=1e-6, policy=np.eye(4)[[0] * mdp.states]))
    assert (result.converged, result.frames[-1].values[36]) == (True, -13)
    flags = [frame.is_fallback for frame in result.frames]
    assert flags == [False] * 501 + [True] * (len(flags) - 501)
    assert result.frames[501].phase == "solve"


def test_frames_are_immutable():
    frame = next(islice(value_iteration(preset("cliff").mdp, 0.9), 2, None))
    with pytest.raises(ValueError, match="read-only"):
        frame.values[0] = 1
    with pytest.raises(AttributeError):
        frame.values = None


@pytest.mark.parametrize("name", ["dyna-maze", "frozen-lake-8x8", "cliff", "sutton-barto-3-5"])
def test_policy_iteration_at_gamma_one_ends_with_optimal_actions(name):
    mdp = preset(name).mdp
    last = run(policy_iteration(mdp, 1)).frames[-1]
    assert last.stable
    assert not (last.action_mask & ~solve(mdp, 1).best).any()


def test_initial_values_may_have_shape_of_grid():
    frame = next(value_iteration(World.parse("S.\n.G").mdp, 0.9, initial=[[1, 2], [3, 4]]))
    assert frame.values.tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("reward", [1.0005, 1 + 1e-10])
def test_policy_iteration_separates_close_rewards_near_gamma_one(reward):
    mdp = engine.MDP.from_table({0: {0: [(1, 0, 1, False)], 1: [(1, 0, reward, False)]}})
    result = run(policy_iteration(mdp, 1 - 1e-9, policy=[[1, 0]]))
    assert result.converged
    assert result.frames[-1].policy.tolist() == [[0, 1]]
    assert engine.improve(mdp, [[1, 0]], 1 - 1e-9).tolist() == [[0, 1]]


def test_frame_best_has_one_more_step_than_values():
    frames = list(islice(value_iteration(World.parse("S..G").mdp, 0.9), 3))
    assert frames[2].values[0] == 0  # the goal is 3 steps away
    assert frames[1].best[0].all()
    assert frames[2].best[0].tolist() == [False, False, True, False]
