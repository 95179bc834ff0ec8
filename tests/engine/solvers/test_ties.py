from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gridsweep.engine import Tile, World, solve
from gridsweep.engine.solvers import solution, ties
from tests import oracle


def solve_and_compare_with_fractions(world, gamma):
    """Returns the solution, and the numbers of refinements of a part and of the whole."""
    with (
        patch.object(ties, "refine_values", wraps=ties.refine_values) as refine_part,
        patch.object(solution, "refine_values", wraps=solution.refine_values) as refine_whole,
    ):
        actual = solve(world.mdp, gamma)
    actions = actual.best.argmax(axis=1).tolist()
    values, best = oracle.solve_world(world, oracle.convert_to_fraction(gamma), actions)
    assert_allclose(actual.values, np.array(values, float), rtol=1e-9)
    assert actual.best.tolist() == best
    return actual, refine_part.call_count, refine_whole.call_count


def build_walled_world(rows, **rules):
    """`rows` in a corner of a map that is too large for a dense solver."""
    padded = [row.ljust(50, "#") for row in (*rows, *[""] * 4)]
    return World(tuple(padded), **rules)


@pytest.mark.parametrize("gamma", [0.1, 0.9, 0.99])
@pytest.mark.parametrize("seed", range(4))
def test_ice_and_jumps_with_step_cost_match_exact_fractions(seed, gamma):
    rng = np.random.default_rng(seed)
    cells = rng.choice(list(".IHJ"), (5, 30), p=[0.5, 0.35, 0.13, 0.02])
    cells[0, 0], cells[-1, 0], cells[-1, -1] = ".", ".", "G"
    tiles = {"I": Tile("floor", slip=0.5), "J": Tile("jump", to=((0, 0), (4, 0)))}
    world = World(tuple(map("".join, cells)), tiles, step=-0.04)
    assert solve_and_compare_with_fractions(world, gamma)[2] == 0


def test_symmetric_tie_is_proven_without_refinement():
    tiles = {"I": Tile("floor", slip=0.5), "X": Tile("floor", -2.0)}
    world = build_walled_world(["GX.I.S.I.XG"], tiles=tiles, step=-1.0)
    actual, *refinement_counts = solve_and_compare_with_fractions(world, 0.9)
    assert actual.best[5].tolist() == [True, False, True, False]
    assert refinement_counts == [0, 0]


def test_exact_tie_between_different_paths_is_refined_locally():
    tiles = {"I": Tile("floor", slip=0.5), "X": Tile("floor", -1.1)}
    world = build_walled_world(["GX.I.S..IXG"], tiles=tiles, step=-1.0)
    actual, *refinement_counts = solve_and_compare_with_fractions(world, 0.9)
    assert actual.best[5].tolist() == [True, False, True, False]
    assert refinement_counts == [1, 0]


@pytest.mark.parametrize("distance", [2, 8, 22])
@pytest.mark.parametrize("gamma", [0.001, 1e-9])
def test_distant_reward_separates_states_with_equal_float_values(gamma, distance):
    row = "A" + "X" * (2 * distance + 1) + "B"
    tiles = {"A": Tile("terminal", 1.0), "B": Tile("terminal", 2.0), "X": Tile("floor", -1.0)}
    world = build_walled_world([row], tiles=tiles, bump=-9.0)
    actual, *_ = solve_and_compare_with_fractions(world, gamma)
    assert actual.best[distance + 1].tolist() == [False, False, True, False]


def test_tie_above_undecided_tie_is_not_proven():
    tiles = {"X": Tile("floor", -0.5), "A": Tile("terminal", 1e-20)}
    world = build_walled_world(["H#####H", "X.....X", "H#####A"], tiles=tiles, step=-1.0)
    actual, *_ = solve_and_compare_with_fractions(world, 0.9)
    assert actual.best[53].tolist() == [False, False, True, False]


def test_actions_whose_values_underflow_are_ranked_beside_tie():
    world = build_walled_world(["S" + "." * 41 + "G", "", "GX.XG"], tiles={"X": Tile("floor", 0.5)})
    actual, *_ = solve_and_compare_with_fractions(world, 1e-9)
    assert actual.best[0].tolist() == [False, False, True, False]
