"""Sampled episodes of a policy, beside its exact figures."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...engine.errors import NoLimitError
from ...engine.learning.training import get_default_max_steps
from ...engine.learning.trial import Trial, sample_episodes
from ...engine.markov.absorption import Prospects, prospects
from ...engine.markov.evaluation import compute_start_value, evaluate, uniform_policy
from ...engine.model.mdp import MDP
from ..tasks import Report, Throttle, compute_fraction
from .reference import compute_truncated_return

EPISODE_COUNT = 500
_FIRST_REPORT_SECONDS = 0.015
_MIN_MAX_STEPS, _MAX_MAX_STEPS = 1000, 2000


class TrialResult(NamedTuple):
    trial: Trial
    max_steps: int
    value: float = np.nan  # the policy's, at the start; the rest follow when the episodes are done
    exact_returns: tuple[
        float, ...
    ] = ()  # within `max_steps`: of the policy, and of the uniform one
    prospects: tuple[Prospects, ...] = ()  # likewise


def compute_trial(
    mdp: MDP, policy_bytes: bytes, gamma: float, seed: int
) -> Iterator[Report[TrialResult]]:
    policy = np.frombuffer(policy_bytes).reshape(mdp.states, mdp.actions)
    max_steps = min(max(get_default_max_steps(mdp), _MIN_MAX_STEPS), _MAX_MAX_STEPS)
    trial, throttle = Trial(), Throttle(_FIRST_REPORT_SECONDS)
    for episode in islice(sample_episodes(mdp, policy, gamma, max_steps, seed), EPISODE_COUNT):
        trial.add_episode(episode)
        fraction = compute_fraction(len(trial.returns), EPISODE_COUNT)
        if throttle.is_due():
            yield Report(fraction, TrialResult(deepcopy(trial), max_steps))
            throttle.restart_interval()
        else:
            yield Report(fraction)
    try:
        value = compute_start_value(mdp, evaluate(mdp, policy, gamma))
    except NoLimitError:
        value = np.nan
    yield Report(fraction, result := TrialResult(trial, max_steps, value))
    policies = policy, uniform_policy(mdp)
    returns = tuple(compute_truncated_return(mdp, one, gamma, max_steps) for one in policies)
    endings = tuple(prospects(mdp, one, max_steps) for one in policies)
    yield Report(1.0, result._replace(exact_returns=returns, prospects=endings))
