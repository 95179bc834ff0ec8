import numpy as np
from hypothesis import given
from pytest import approx

from gridsweep import engine
from gridsweep.engine import World, preset, prospects, solve
from tests.oracle import generate_worlds


def test_prospects_on_frozen_lake():
    mdp = preset("frozen-lake-4x4").mdp
    optimal = engine.policy_of(solve(mdp, 0.99).best)
    assert prospects(mdp, optimal).goal == approx(14 / 17, abs=1e-12)
    assert prospects(mdp, optimal, within=100).goal == approx(0.7401649, abs=1e-7)
    assert prospects(mdp, engine.uniform_policy(mdp)).goal == approx(0.01394, abs=5e-6)


def test_prospects_of_improper_policy():
    result = prospects(
        World.parse(".S.G").mdp, [[1, 0, 0, 0], [0.25, 0, 0.75, 0], *[[0, 0, 1, 0]] * 2]
    )
    assert (result.goal, result.never, result.steps) == (0.75, 0.25, np.inf)
    assert result.visits.tolist() == [np.inf, 1, 0.75, 0]


@given(generate_worlds(side=3))
def test_prospects_are_limit_of_long_episodes(world):
    policy = engine.uniform_policy(world.mdp)
    unlimited, limited = prospects(world.mdp, policy), prospects(world.mdp, policy, within=3000)
    assert unlimited.goal + unlimited.hole + unlimited.never == approx(1)
    still_running = limited.never - unlimited.never
    assert -1e-9 < still_running < 0.1
    assert limited.ending == approx(unlimited.ending, abs=still_running + 1e-9)
    finite = np.isfinite(unlimited.visits)
    assert limited.visits[finite] == approx(
        unlimited.visits[finite], abs=1e4 * still_running + 1e-4
    )
    assert (limited.visits[~finite] > 1).all()


def test_horizon_far_beyond_every_episode_gives_unlimited_result():
    mdp = preset("frozen-lake-4x4").mdp
    limited = prospects(mdp, engine.uniform_policy(mdp), within=10**12)
    assert limited.goal == approx(prospects(mdp, engine.uniform_policy(mdp)).goal, rel=1e-12)
