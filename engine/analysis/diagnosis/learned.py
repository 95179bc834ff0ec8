"""A table that was learned from episodes. Noise and unvisited entries in it are no mistakes."""

from typing import NamedTuple

import numpy as np

from ...markov.evaluation import compute_start_value, evaluate_from_start, policy_of
from ...model.arrays import Array, StateActionArray, StateArray
from ...model.mdp import MDP
from .problem import Problem

_MAX_RELATIVE_ERROR = 0.25  # right learners with a constant α stay about this noisy
_HORIZON = 300


class Assessment(NamedTuple):
    """Errors are weighted by how often the table's own policy uses each entry."""

    action_mask: StateActionArray  # greedy for the table; or the evaluated policy's actions
    error: float  # the weighted RMS distance from the limit
    size: float  # the same distance for a table of zeros
    policy_value: float  # of the greedy policy, from the start; NaN in prediction
    optimal_value: float

    @property
    def is_near(self) -> bool:
        return bool(self.error <= _MAX_RELATIVE_ERROR * self.size < np.inf)

    @property
    def is_plausible(self) -> bool:
        """Near, with a policy that loses less than half. SARSA's loses a third on the cliff."""
        loss = self.optimal_value - self.policy_value
        return self.is_near and not loss > max(abs(self.optimal_value), self.size) / 2


def assess_table(limit: Problem, table: Array, is_control: bool) -> Assessment:
    """`table` is (S,) or (S, A), with NaN for a blank. `limit` is the method's own."""
    mdp, exact = limit.mdp, limit.compute_q(limit.limit)
    policy, values = limit.policies[-1], (np.nan, np.nan)
    if is_control or policy is None:
        policy = policy_of(mask := mask_greedy_actions(mdp, limit.gamma, table))
        optimum = compute_start_value(mdp, Problem(mdp, limit.gamma).limit)
        values = evaluate_from_start(mdp, mask, limit.gamma), optimum
    weights = _count_visits(mdp, policy) * mdp.decision_mask
    if table.ndim == 1:
        exact = exact.max(axis=1) if is_control else limit.limit
    else:
        weights = weights[:, None] * policy
    is_used = weights > 0

    def compute_rms(differences: Array) -> float:
        return float(np.sqrt(weights[is_used] @ differences**2 / weights.sum()))

    errors = np.nan_to_num(table[is_used]).clip(-1e100, 1e100) - exact[is_used]
    action_mask = (policy > 0) & mdp.decision_mask[:, None]
    return Assessment(action_mask, compute_rms(errors), compute_rms(exact[is_used]), *values)


def mask_greedy_actions(mdp: MDP, gamma: float, table: Array) -> StateActionArray:
    """For a table of Q, or by one backup of a table of V. A blank is never greedy."""
    if table.ndim == 1:
        values = np.where(mdp.active_mask, np.nan_to_num(table), 0)
        return mdp.select_greedy(mdp.compute_q(values.clip(-1e100, 1e100), gamma)).T
    q = np.where(np.isnan(table), -np.inf, table)
    return (q == q.max(axis=1, keepdims=True)) & mdp.decision_mask[:, None]


def _count_visits(mdp: MDP, policy: StateActionArray) -> StateArray:
    """The expected visits to each state in the first `_HORIZON` steps from the start."""
    state, action, move, probability = mdp.moves.list_transitions()
    flow, successor = policy[state, action] * probability, mdp.successor.take(move)
    distribution = total = mdp.start
    for _ in range(_HORIZON):
        distribution = np.bincount(successor, distribution[state] * flow, mdp.states + 1)[:-1]
        total = total + distribution
    return total
