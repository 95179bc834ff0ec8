from dataclasses import replace

import numpy as np
from hypothesis import given
from numpy.testing import assert_allclose
from pytest import approx

from gridsweep import engine
from gridsweep.engine import Tile, World, find_unbounded_loops, preset, summarize_policy
from tests.oracle import generate_worlds


def compute_optimal_policy(world, gamma):
    return engine.policy_of(engine.solve(world.mdp, gamma).best)


def test_return_is_split_by_reward():
    world = replace(World.parse("S..G"), step=-1.0)
    summary = summarize_policy(world.mdp, compute_optimal_policy(world, 0.5), 0.5)
    assert summary.terms == ((-1, 1.5, -1.5), (1, 0.25, 0.25))
    assert (summary.discounted_return, summary.undiscounted_return) == (-1.25, -1)
    assert (summary.prospects.steps, summary.prospects.goal, summary.gain) == (3, 1, 0)


def test_policy_that_never_terminates_has_gain():
    world = preset("zhao-2x2")
    summary = summarize_policy(world.mdp, compute_optimal_policy(world, 0.9), 1, start=0)
    assert (summary.discounted_return, summary.gain) == (np.inf, approx(1))
    assert summary.terms == ((1, np.inf, np.inf),)


@given(generate_worlds())
def test_terms_and_linear_system_match_evaluate(world):
    mdp, policy = world.mdp, engine.uniform_policy(world.mdp)
    state, values = mdp.states // 2, engine.evaluate(mdp, policy, 0.9)
    p, reward = engine.build_linear_system(mdp, policy)
    inverse = np.linalg.inv(np.eye(mdp.states) - 0.9 * p)
    assert_allclose(inverse @ reward, values, atol=1e-10)
    assert_allclose(
        engine.compute_successor_row(mdp, policy, 0.9, state), inverse[state], atol=1e-10
    )
    summary = summarize_policy(mdp, policy, 0.9, state)
    assert summary.discounted_return == approx(values[state], abs=1e-10)


def test_loop_is_named_by_cell_that_gives_reward():
    world = World(("S.X",), {"X": Tile("floor", 2.0)}, bump=-5.0)
    for pay in ("enter", "leave"):
        world = replace(world, pay=pay)
        (loop,) = find_unbounded_loops(world, compute_optimal_policy(world, 1))
        assert loop == (approx(1), 2, 2, (1, 2))


def test_loop_through_jump_is_named_by_jump():
    world = World(("S.J",), {"J": Tile("jump", 4.0, (0, 0))})
    assert find_unbounded_loops(world, compute_optimal_policy(world, 1)) == [(2, 2, 4, (0, 1))]


def test_most_positive_and_most_negative_loop_are_found():
    world = World(
        ("X#Y#Z",),
        {s: Tile("floor", r) for s, r in zip("XYZ", (-1, 3, -2), strict=True)},
        pay="leave",
    )
    loops = find_unbounded_loops(world.mdp, engine.uniform_policy(world.mdp))
    assert [(loop.state, loop.gain) for loop in loops] == [(2, 3), (4, -2)]
    assert find_unbounded_loops(World.parse("S.G"), np.full((3, 4), 0.25)) == []
