from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from tests.learners import train_episodes

CORRIDOR = engine.World.parse("H.S.G").mdp
TARGET = np.tile([0.2, 0, 0.8, 0], (5, 1))
BEHAVIOR = np.tile([0.4, 0.1, 0.4, 0.1], (5, 1))


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_estimate_equals_its_definition(weighted, seed):
    agent = engine.OffPolicyMonteCarlo(CORRIDOR, 0.9, TARGET, BEHAVIOR, weighted)
    session, sums = engine.TrainingSession(agent, CORRIDOR, seed), np.zeros((3, 5))
    for _ in range(30):
        steps = [session.run_step()]
        while session.is_episode_open:
            steps.append(session.run_step())
        for t, step in enumerate(steps):
            ratio = np.prod([TARGET[later[:2]] / BEHAVIOR[later[:2]] for later in steps[t:]])
            g = sum(0.9**k * later.reward for k, later in enumerate(steps[t:]))
            sums[:, step.state] += ratio * g, ratio, 1
            update = steps[-1].updates[-1 - t]
            assert (update.time, update.ratio, update.target) == approx((t, ratio, g))
    assert agent.values[1:4] == approx(sums[0, 1:4] / sums[1 if weighted else 2, 1:4])


@pytest.mark.parametrize("weighted", [True, False])
def test_estimate_approaches_value_of_target_policy(weighted):
    agent = engine.OffPolicyMonteCarlo(CORRIDOR, 0.9, TARGET, BEHAVIOR, weighted)
    frame = train_episodes(agent, CORRIDOR, 8000, exploring_starts=True)
    assert frame.values == approx(engine.runner.target(frame), abs=0.07)
    assert engine.runner.target(frame) == approx(engine.evaluate(CORRIDOR, TARGET, 0.9))


def test_behavior_policy_must_cover_target_policy():
    with pytest.raises(
        ValueError, match=r"does not cover policy: at row 0, column 1, action 0 has .* 0\.2"
    ):
        engine.OffPolicyMonteCarlo(CORRIDOR, 0.9, policy=TARGET, behavior_policy=[2] * 5)
    with pytest.raises(ValueError, match="behavior_policy must have shape"):
        engine.OffPolicyMonteCarlo(CORRIDOR, 0.9, behavior_policy=[2])


@pytest.mark.parametrize(
    "agent_type",
    [engine.MonteCarloPrediction, engine.OffPolicyMonteCarlo, engine.MonteCarloControl],
)
def test_truncated_returns_do_not_bias_estimate(agent_type):
    mdp = replace(engine.World.parse("S"), step=1.0).mdp
    frame = train_episodes(agent_type(mdp, 0.5), mdp, 300, max_steps=3)
    assert frame.values[0] == approx(2, abs=0.02)  # the truncated returns are at most 1.75
