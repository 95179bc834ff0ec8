import tracemalloc
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

from gridsweep import engine
from gridsweep.engine.learning.features import FEATURE_KINDS
from tests.learners import train_episodes

GRID = engine.preset("russell-norvig").mdp


def expand_features(features):
    return np.column_stack([features.compute_values(row) for row in np.eye(features.shape[1])])


@pytest.mark.parametrize("features", [None, np.eye(12)])
@pytest.mark.parametrize(
    ("linear", "tabular", "options"),
    [
        (engine.SemiGradientTD, engine.TDPrediction, {}),
        (engine.SemiGradientTD, engine.TDPrediction, {"n_steps": 3, "alpha": None}),
        (engine.SemiGradientQLearning, engine.QLearning, {"initial": 0.3}),
        (engine.SemiGradientQLearning, engine.QLearning, {"target_interval": 7}),
    ],
)
def test_one_feature_per_state_equals_tabular_agent(linear, tabular, options, features):
    actual = train_episodes(linear(GRID, 0.9, features=features, **options), GRID, 40)
    expected = train_episodes(tabular(GRID, 0.9, **options), GRID, 40)
    assert actual.path == expected.path
    assert_array_equal(actual.values, expected.values)


@pytest.mark.parametrize("interval", [1, 2, 9])
def test_q_learning_equals_dense_reference(interval):
    rng = np.random.default_rng(interval)
    x = rng.normal(size=(12, 5)) * (rng.random((12, 5)) < 0.5)
    agent = engine.SemiGradientQLearning(GRID, 0.9, 0.05, features=x, target_interval=interval)
    session, weights = engine.TrainingSession(agent, GRID), np.zeros((5, 4))
    for t in range(300):
        state, action, reward, next_state, terminated, *_ = step = session.run_step()
        if t % interval == 0:
            target_weights = weights.copy()
        target = reward + 0.9 * (not terminated) * (x[next_state] @ target_weights).max()
        weights[:, action] += 0.05 * (target - x[state] @ weights[:, action]) * x[state]
        assert step.updates[0].new == approx(x[state] @ weights[:, action])
        assert step.updates[0].next_row == approx(x[next_state] @ target_weights)
    assert agent.weights == approx(weights)


@pytest.mark.parametrize("kind", FEATURE_KINDS)
@pytest.mark.parametrize("size", [1, 2, 5])
def test_fit_equals_least_squares(kind, size):
    mdp = engine.random_world(9, 7, seed=size).mdp
    features, mask = engine.build_features(mdp, kind, size), mdp.decision_mask
    x, values = expand_features(features), engine.solve(mdp, 0.9).values
    expected = x @ np.linalg.lstsq(x[mask], values[mask])[0]
    assert (x @ features.fit_weights(values, mask))[mask] == approx(expected[mask], abs=1e-8)
    assert features.compute_overlap(10) == approx(x @ x[10])


def test_grid_features():
    mdp = engine.World.parse("S...G").mdp
    overlaps = [engine.build_features(mdp, kind, 2).compute_overlap(2) for kind in FEATURE_KINDS]
    assert np.array(overlaps) == approx(
        np.array([[0, 0, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0.5, 1, 0.5, 0], [1] * 5])
    )


def test_diverging_run_stops():
    """Sutton & Barto's w → 2w example, with every episode cut off after that transition."""
    mdp = engine.MDP.from_table([[[(1, 1, 0, False)]], [[(1, 1, 0, False)]]], start=0)
    agent = engine.SemiGradientTD(mdp, 0.9, features=[[1], [2]], initial=[1, 2])
    frames = list(islice(engine.train_agent(agent, mdp, max_steps=1), 1000))
    assert frames[10].values[0] == approx(1.08**10)
    assert [frame.episode for frame in frames if frame.has_diverged] == [len(frames) - 1] == [69]
    assert engine.run(frames).reason == "diverged"
    agent.observe_transition(0, 0, 0.0, 1, False)
    assert_array_equal(agent.values, frames[-1].values)


def test_memory_follows_active_features():
    mdp = engine.random_world(100, 100).mdp
    tracemalloc.start()
    try:
        train_episodes(engine.SemiGradientQLearning(mdp, 0.9), mdp, 3, max_steps=50)
        assert tracemalloc.get_traced_memory()[1] < 20e6  # a dense X takes 800 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("features", [np.ones(12), np.ones((3, 12)), np.full((12, 1), np.nan), "a"])
def test_invalid_features_raise_error(features):
    with pytest.raises(ValueError, match="features"):
        engine.SemiGradientTD(GRID, 0.9, features=features)


def test_run_is_same_on_every_processor():
    """These digits came from OpenBLAS's Nehalem kernels without FMA, and from AVX2 with it."""
    mdp = engine.preset("cliff").mdp
    features = engine.build_features(mdp, "tilings")
    agent = engine.SemiGradientQLearning(mdp, 1, 0.3, features=features, initial=0.3)
    frame = train_episodes(agent, mdp, 100, exploring_starts=True)
    assert (frame.total_step_count, frame.values[36]) == (5842, -42.62629186017167)
