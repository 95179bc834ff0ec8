from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridsweep import engine
from tests.oracle import generate_worlds


@given(generate_worlds(), st.integers(0, 999))
def test_terms_of_backup_sum_to_value(world, seed):
    mdp, rng = world.mdp, np.random.default_rng(seed)
    initial, state = rng.normal(size=mdp.states), seed % mdp.states
    policy = rng.dirichlet(np.ones(mdp.actions), mdp.states)
    for generator in (
        engine.value_iteration(mdp, 0.9, initial=initial),
        engine.value_iteration(mdp, 0.9, in_place=True, initial=initial),
        engine.policy_evaluation(mdp, policy, 0.9, in_place=True, initial=initial),
        engine.policy_iteration(mdp, 0.9, sweeps=2, initial=initial),
        engine.exact_evaluation(mdp, policy, 0.9),
    ):
        frames = list(islice(generator, 1, 5))
        for frame, backup in zip(frames, engine.explain_backups(frames, state), strict=True):
            total = max(backup.q) if backup.weights is None else np.dot(backup.weights, backup.q)
            assert total == pytest.approx(frame.values[state], abs=1e-9)
