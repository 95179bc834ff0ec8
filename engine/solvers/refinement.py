"""Iterative refinement in arbitrary precision, for ties that float64 cannot decide.

A near reward can hide a distant one: −1 + 1e-30 and −1 + 1e-31 are the same float. So the
Bellman residual is computed exactly, and the MDP is solved again with that residual as its
reward. Each iteration adds about twelve digits, and reuses the policy's factorization.

This is Wilkinson's iterative refinement (Rounding Errors in Algebraic Processes, 1963), applied to
the Bellman equation. Invariant: v* is the sum of the corrections so far, plus the optimal value of
the MDP whose reward is the current residual.
"""

import math

import numpy as np

from ..markov.chain import ActionEvaluator
from ..markov.graph import Graph, find_closed_actions
from ..markov.metastability import compute_anchored_advantage
from ..model.arrays import (
    ActionStateArray,
    MoveArray,
    StateArray,
)
from ..model.backups import can_enter, expect_next
from ..model.mdp import MDP
from ..model.precision import ILL_CONDITIONED_GAMMA, ROUNDING_NOISE, TIE_TOLERANCE, TINY
from .discounted import ShiftedRewards, compute_optimal_q, run_sweeps
from .fixed_point import FixedPointResidual
from .iteration import find_stable_policy

_FLOAT_DIGITS = 8  # digits below a value's magnitude at which float64 still separates actions
MAX_DIGITS = 325  # float64 holds nothing smaller than 5e-324
_GUARD_DIGITS = 16  # so that the smallest contribution has the full precision of float64
_MAX_CANCELLATION = 1e-4  # of a value, relative to its terms: below it, a tie's 12 digits are lost
_MAX_BASELINE_CANCELLATION = 1e-5  # likewise for the baseline, whose error is one rounding
_RARE_PROBABILITY = 0.05  # of a slip, times γ: ten in a row are below TIE_TOLERANCE
# Limits on time. "Accuracy" in docs/limits.md states what is given up beyond them.
_MAX_REWARD_LEVELS = 16
_MAX_RARE_SLIP_STATES = 400
_MAX_TABLE_MOVES = 200_000
_MAX_ANCHORED_TIES = 64
_MAX_ESTIMATE_GAMMA, _ESTIMATE_TOLERANCE = 0.99, 0.1  # for an order of magnitude, from below


class PrecisionCheck:
    """Whether float64 may be too coarse for the shifted `q` or for its `greedy_mask`."""

    def __init__(
        self,
        mdp: MDP,
        gamma: float,
        rewards: ShiftedRewards,
        q: ActionStateArray,
        greedy_mask: ActionStateArray,
    ) -> None:
        self._mdp, self._gamma = mdp, gamma
        self.has_inexact_values = self.has_uncertain_ties = False
        # Where slips are rare, an action may be better only through several of them in a row.
        self._has_rare_slips = (
            not mdp.is_deterministic
            and mdp.states <= _MAX_RARE_SLIP_STATES
            and gamma * mdp.min_probability < _RARE_PROBABILITY
        )
        is_ill_conditioned = gamma >= ILL_CONDITIONED_GAMMA
        if gamma == 0 or (
            mdp.has_single_reward and not (is_ill_conditioned or self._has_rare_slips)
        ):
            return
        if mdp.table_index is not None and mdp.reward.size > _MAX_TABLE_MOVES:
            return
        is_taken = mdp.moves.weight_by_policy(greedy_mask | ~mdp.decision_mask) > 0
        self._reward = rewards.per_move * is_taken
        has_reward, continues = self._reward != 0, is_taken & ~mdp.terminated
        self._levels = np.unique(self._reward[has_reward])
        if not len(self._levels):
            return
        # A value is inexact where large terms cancel: a reward and later ones, or the baseline.
        values, baseline = q.max(axis=0), rewards.baseline
        cancels = abs(values) < _MAX_CANCELLATION * (rewards.magnitude * greedy_mask).sum(axis=0)
        is_near_zero = abs(values + baseline) < _MAX_BASELINE_CANCELLATION * abs(baseline)
        cancels_baseline = (continues & is_near_zero[mdp.moves.origin]).any()
        self.has_inexact_values = is_ill_conditioned or cancels.any() or cancels_baseline

        # A tie is uncertain where a value sums rewards with very different weights.
        sums_rewards = (has_reward & continues).any() or (
            len(self._levels) > 1 and not mdp.is_deterministic
        )
        if (self._has_rare_slips or sums_rewards) and not self.has_inexact_values:
            self.has_uncertain_ties = bool(_mask_distinct_ties(mdp, greedy_mask).any())

    def count_required_digits(self) -> float:
        """The precision that refinement needs, below the largest reward; 0 if it is not needed."""
        if not (self.has_inexact_values or self.has_uncertain_ties):
            return 0
        mdp, gamma, largest = self._mdp, self._gamma, math.log10(abs(self._levels).max())
        digits = largest - min(
            _estimate_min_contribution(mdp, gamma, abs(level) * (self._reward == level))
            for level in self._levels[:_MAX_REWARD_LEVELS]
        )
        digits = 4 * digits + _FLOAT_DIGITS if self._has_rare_slips else digits
        if digits < _FLOAT_DIGITS and not self.has_inexact_values:
            return 0
        digits += max(math.log10(abs(mdp.reward).max()) - largest, 0) - 2 * math.log10(1 - gamma)
        return max(digits, 1)


def _estimate_min_contribution(mdp: MDP, gamma: float, reward: MoveArray) -> float:
    """log₁₀ of the smallest positive value that `reward` alone gives a state."""
    gamma, mean = min(gamma, _MAX_ESTIMATE_GAMMA), mdp.moves.compute_expectation(reward)
    values, _ = run_sweeps(mdp, gamma, mean, tolerance=_ESTIMATE_TOLERANCE)
    return math.log10(values[values > 0].min(initial=reward.max()))


def _mask_distinct_ties(mdp: MDP, greedy_mask: ActionStateArray) -> StateArray:
    """The states whose tied actions have different next-state distributions."""
    signature = expect_next(mdp, np.random.default_rng(0).random(mdp.states))
    return mask_unequal(signature, greedy_mask)[0]


def mask_unequal(q: ActionStateArray, mask: ActionStateArray) -> tuple[StateArray, StateArray]:
    """The states where a positive `q` differs among the actions in `mask`; and its maxima there."""
    maximum = np.maximum.reduce(q * mask)
    return np.logical_or.reduce((q < maximum - ROUNDING_NOISE) & mask), maximum


def refine_values(
    evaluator: ActionEvaluator, values: StateArray, digits: float
) -> tuple[StateArray, ActionStateArray]:
    """v* and the optimal actions for γ < 1, to `digits` digits below the largest reward."""
    digits = min(math.ceil(digits), MAX_DIGITS) + _GUARD_DIGITS
    exact = FixedPointResidual(evaluator.mdp, evaluator.gamma, digits)
    exact.add_correction(np.ldexp(values, -exact.exponent))
    while exact.correct_digits < digits:
        exact.add_correction(compute_optimal_q(evaluator, exact.advantage, exact.error).max(axis=0))
    is_optimal = exact.advantage >= -2 * exact.value_error
    return exact.compute_values(), is_optimal & evaluator.mdp.choice_mask


def refine_undiscounted(
    mdp: MDP, actions: StateArray, is_finite: StateArray
) -> tuple[StateArray, ActionStateArray]:
    """v* and the optimal actions of the finite states at γ = 1, where episodes are very long."""
    allowed = is_finite & ~can_enter(mdp, ~is_finite)
    can_cycle = find_closed_actions(mdp, allowed, allow_termination=False).any()
    is_anchor = np.zeros(mdp.states, bool)  # the previous policy's, which save a factorization

    def compute_advantage(policy: ActionStateArray) -> tuple[StateArray, ActionStateArray]:
        """v_π, and each other action's advantage relative to the scale of its rounding error."""
        nonlocal is_anchor
        stop_mask = ~is_finite
        if can_cycle:
            stop_mask |= Graph.from_actions(mdp, policy).label_recurrent_classes() >= 0
        values, advantage, magnitude, is_anchor = compute_anchored_advantage(
            mdp, policy, stop_mask, is_anchor
        )
        return values, np.where(allowed & ~policy, advantage / (magnitude + TINY), -np.inf)

    def evaluate_policy(actions: StateArray) -> tuple[StateArray, ActionStateArray]:
        nonlocal is_anchor
        values, advantage = compute_advantage(policy := mdp.encode_one_hot(actions))
        if advantage.max() > TIE_TOLERANCE:
            return values, advantage
        is_tied = _mask_distinct_ties(mdp, policy | (advantage >= -TIE_TOLERANCE))
        if not is_tied.any():
            return values, advantage
        # A tie may hide a small advantage that a long episode repeats. Near an anchor, less is
        # lost to rounding. So anchor the ties or, if they are too many, search for anchors again.
        is_anchor = (is_anchor | is_tied) & (is_tied.sum() <= _MAX_ANCHORED_TIES)
        return compute_advantage(policy)

    def improve_policy(
        actions: StateArray, evaluation: tuple[StateArray, ActionStateArray]
    ) -> StateArray:
        advantage = evaluation[1]
        return np.where(advantage.max(axis=0) > TIE_TOLERANCE, advantage.argmax(axis=0), actions)

    actions, (values, advantage) = find_stable_policy(actions, evaluate_policy, improve_policy)
    return values, (advantage >= -TIE_TOLERANCE) | mdp.encode_one_hot(actions)
