"""Sampled episodes of a policy, beside its exact figures."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...engine.learning.training import get_default_max_steps
from ...engine.learning.trial import Trial, sample_episodes
from ...engine.markov.absorption import Prospects, prospects
from ...engine.markov.evaluation import uniform_policy
from ...engine.model.mdp import MDP
from ..tasks import Report, compute_fraction
from .reference import compute_truncated_return

EPISODE_COUNT = 500


class TrialResult(NamedTuple):
    trial: Trial
    max_steps: int
    prospects: tuple[Prospects, ...]  # of the policy, and of the uniform one, within `max_steps`
    exact_returns: tuple[float, ...]  # likewise


def compute_trial(
    mdp: MDP, policy_bytes: bytes, gamma: float, seed: int
) -> Iterator[Report[TrialResult]]:
    policy = np.frombuffer(policy_bytes).reshape(mdp.states, mdp.actions)
    max_steps = 100 if mdp.states <= 100 else min(get_default_max_steps(mdp), 2000)
    trial = Trial()
    for episode in islice(sample_episodes(mdp, policy, gamma, max_steps, seed), EPISODE_COUNT):
        trial.add_episode(episode)
        yield Report(compute_fraction(len(trial.returns), EPISODE_COUNT))
    policies = policy, uniform_policy(mdp)
    exact = tuple(prospects(mdp, one, max_steps) for one in policies)
    exact_returns = tuple(compute_truncated_return(mdp, one, gamma, max_steps) for one in policies)
    result = TrialResult(trial, max_steps, exact, exact_returns)
    yield Report(1.0, result)
