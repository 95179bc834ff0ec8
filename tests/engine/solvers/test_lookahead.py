from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gridsweep import engine
from gridsweep.engine.solvers import discounted, undiscounted
from tests import oracle


def solve_with_lookahead(mdp, gamma, sweep_count):
    module = undiscounted if gamma == 1 else discounted
    with patch.object(module, "count_lookahead_sweeps", return_value=sweep_count):
        return engine.solve(mdp, gamma)


@settings(max_examples=150)
@given(oracle.generate_worlds(), st.sampled_from([0.9999, 1]), st.sampled_from([2, 30]))
def test_lookahead_matches_exact_fractions(world, gamma, sweep_count):
    try:
        values = solve_with_lookahead(world.mdp, gamma, sweep_count).values
    except engine.NoLimitError:
        assert world.mdp.reward.min() < 0 < world.mdp.reward.max()
        return
    exact_gamma = oracle.ALMOST_ONE if gamma == 1 else oracle.convert_to_fraction(gamma)
    assert_allclose(
        values,
        oracle.compute_undiscounted_limit(oracle.solve_world(world, exact_gamma)[0]),
        rtol=1e-9,
    )


@pytest.mark.parametrize("slip", [0.2, 2 / 3])
@pytest.mark.parametrize("seed", range(4))
def test_lookahead_closes_no_loop_among_tied_actions(slip, seed):
    mdp = replace(engine.random_world(24, 24, 0.05 + 0.03 * seed, seed), slip=slip).mdp
    solution = solve_with_lookahead(mdp, 1, 200)
    assert np.count_nonzero(solution.values) > 100
    assert_allclose(solution.values, solve_with_lookahead(mdp, 1, 1).values, rtol=1e-8)
    attained = engine.evaluate(mdp, engine.policy_of(solution.best), 1)
    assert_allclose(attained, solution.values, rtol=1e-7)
