"""Every agent and variant, for tests that apply to all of them."""

from functools import partial
from itertools import islice

import pytest

from gridsweep import engine


def describe_agent(agent_type, **parameters):
    return pytest.param(
        partial(agent_type, **parameters), id="-".join([agent_type.__name__, *parameters])
    )


CONTROL_AGENTS = [
    describe_agent(engine.MonteCarloControl),
    describe_agent(engine.Sarsa),
    describe_agent(engine.Sarsa, n_steps=3),
    describe_agent(engine.SarsaLambda),
    describe_agent(engine.ExpectedSarsa),
    describe_agent(engine.QLearning),
    describe_agent(engine.QLearning, target_interval=5),
    describe_agent(engine.QLearning, temperature=0.3),
    describe_agent(engine.DoubleQLearning),
    describe_agent(engine.DynaQ, planning_steps=3),
    describe_agent(engine.DynaQ, planning_steps=3, exploration_bonus=1e-4),
    describe_agent(engine.PrioritizedSweeping, planning_steps=3),
    describe_agent(engine.SemiGradientQLearning, target_interval=5),
    describe_agent(engine.ActorCritic),
]
PREDICTION_AGENTS = [
    describe_agent(engine.MonteCarloPrediction),
    describe_agent(engine.TDPrediction),
    describe_agent(engine.TDPrediction, n_steps=3),
    describe_agent(engine.TDLambda),
    describe_agent(engine.SemiGradientTD),
]
AGENTS = [*CONTROL_AGENTS, *PREDICTION_AGENTS, describe_agent(engine.OffPolicyMonteCarlo)]


def get_frame(frames, episode):
    return next(islice(frames, episode, None))


def train_episodes(agent, mdp, episodes, **options):
    return get_frame(engine.train_agent(agent, mdp, **options), episodes)
