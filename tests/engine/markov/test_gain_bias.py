from dataclasses import astuple, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gridsweep import engine
from gridsweep.engine.markov.gain_bias import compute_gain_and_bias


@pytest.mark.parametrize("step", [0.0, -1.0])
@pytest.mark.parametrize("slip", [0.0, 0.2, 1e-9])
@pytest.mark.parametrize("hole_share", [0.0, 0.3])
@pytest.mark.parametrize("side", [6, 13])
def test_expected_termination_changes_no_result(side, hole_share, slip, step):
    rng, recurrent_counts = np.random.default_rng(0), []
    for seed in range(6):
        world = engine.random_world(side, side, hole_share, seed)
        rows = ("..#" + world.rows[0][3:], "###" + world.rows[1][3:], *world.rows[2:])
        tiles = {"I": engine.Tile("floor", slip=0.5)}
        rows = (*(rows if seed % 2 else world.rows)[:-1], "IH" + world.rows[-1][2:])
        mdp = replace(world, rows=rows, tiles=tiles, slip=slip, step=step).mdp
        policy = mdp.encode_one_hot(rng.integers(1, 3, mdp.states))
        expected = compute_gain_and_bias(mdp, policy, mdp.expected_reward)
        actual = compute_gain_and_bias(mdp, policy, mdp.expected_reward, expects_termination=True)
        assert_allclose(astuple(actual), astuple(expected), rtol=1e-12)
        recurrent_counts.append(expected.recurrent_mask.sum())
    assert max(recurrent_counts) > 0


def test_cycle_is_found_in_chain_with_one_move_for_each_state():
    tiles = {"I": engine.Tile("floor", slip=0.5)}
    mdp = engine.World(("." * 200 + "#IG",), tiles, step=-1.0).mdp
    policy = mdp.encode_one_hot(np.full(mdp.states, 2))
    evaluation = compute_gain_and_bias(mdp, policy, mdp.expected_reward, expects_termination=True)
    assert evaluation.gain.tolist() == [-1] * 200 + [0] * 3
