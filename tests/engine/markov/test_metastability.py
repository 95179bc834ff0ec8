from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gridsweep.engine import random_world
from gridsweep.engine.errors import EpisodeLengthError
from gridsweep.engine.markov.graph import Graph
from gridsweep.engine.markov.metastability import (
    _compute_anchor_differences,
    compute_anchored_advantage,
)
from gridsweep.engine.solvers.discounted import guess_actions


def solve_in_fractions(rows):
    rows = np.frompyfunc(Fraction, 1, 1)(rows)
    for k, row in enumerate(rows):
        row[k] = 0
        row /= row[:-1].sum()
        rows += np.outer(rows[:, k], row)
        rows[:, k] = 0
    return np.append(rows[:, -1], 0)


@pytest.mark.parametrize("seed", range(40))
def test_anchor_differences_match_fractions(seed):
    rng, count = np.random.default_rng(seed), 7
    hits = 10 ** rng.uniform(-60, 0, (count, count + 1))
    rows = np.column_stack((hits / hits.sum(axis=1, keepdims=True), rng.uniform(1, 9, count)))
    values = solve_in_fractions(rows)
    expected = np.subtract.outer(values, values).astype(float)
    assert_allclose(_compute_anchor_differences(rows), expected, rtol=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_advantages_do_not_depend_on_initial_anchors(seed):
    mdp = replace(random_world(20, 20, 0.2, seed), slip=0.05, step=0.1).mdp
    policy, no_states = mdp.encode_one_hot(guess_actions(mdp)), np.zeros(mdp.states, bool)
    stop_mask = Graph.from_actions(mdp, policy).label_recurrent_classes() >= 0
    initial = np.random.default_rng(seed).random(mdp.states) < 0.05
    values, advantage, magnitude, _ = compute_anchored_advantage(mdp, policy, stop_mask, no_states)
    other = compute_anchored_advantage(mdp, policy, stop_mask, initial)
    assert values.max() > 1e7
    assert_allclose(other[0], values, rtol=1e-11)
    assert (abs(other[1] - advantage) <= 1e-12 * (magnitude + other[2])).all()
    assert (abs(advantage) <= 1e-13 * magnitude)[policy & ~stop_mask].all()


@pytest.mark.filterwarnings("error")
def test_anchor_whose_exit_probability_underflows_is_error():
    with pytest.raises(EpisodeLengthError):
        _compute_anchor_differences(np.array([[1.0, 0.0, 1.0]]))
