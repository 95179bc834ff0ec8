"""Decides the near ties of a large grid without refining all of its values.

Most ties are exact by structure, such as two paths of equal length to two holes. A bisimulation
proves those. Any other tie depends only on the states that near-optimal actions reach from it, and
refinement is cheap if those are few.
"""

import math

import numpy as np

from ..markov.chain import ActionEvaluator
from ..markov.linear import MAX_DENSE_STATES
from ..model.arrays import ActionStateArray, Array, StateArray, mask_maxima
from ..model.backups import expect_next
from ..model.mdp import MDP
from ..model.precision import MAGNITUDE_FLOOR, MAX_SWEEP_GAMMA, ROUNDING_NOISE, WIDE_TOLERANCE
from .discounted import ShiftedRewards
from .refinement import MAX_DIGITS, mask_unequal, refine_values

_MIN_PROBABILITY = 1e-6  # a rarer move could change a signature by less than ROUNDING_NOISE
_MAX_SPLIT_PASSES = 12  # classes that still split differ in distant rewards, which need refinement


def decide_ties(
    mdp: MDP, gamma: float, rewards: ShiftedRewards, q: ActionStateArray
) -> ActionStateArray | None:
    """The optimal actions, from the shifted q* in float64; None if refinement must find them."""
    if mdp.shape is None or mdp.states <= MAX_DENSE_STATES:
        return None
    if gamma > MAX_SWEEP_GAMMA or mdp.min_probability < _MIN_PROBABILITY:
        return None
    values = np.maximum.reduce(q)
    magnitude = abs(rewards.expected) + expect_next(mdp, abs(values)) + MAGNITUDE_FLOOR
    candidates = mask_maxima(q, magnitude, WIDE_TOLERANCE)
    states = np.flatnonzero(_mask_unproven_ties(mdp, values, candidates)).tolist()
    for state in states:
        if len(states) > MAX_DENSE_STATES:
            return None
        is_taken = candidates[:, state] @ mdp.probability > 0
        states += set(mdp.successor[is_taken, state].tolist()) - {mdp.states, *states}
    if states:
        part = _restrict_states(mdp, gamma, states)
        # Among n states, two actions with equal expected rewards for n steps are equal forever.
        levels = np.log10(abs(part.reward[part.reward != 0]))
        digits = np.ptp(levels) if len(levels) else 0
        digits -= part.states * (math.log10(gamma) + math.log10(mdp.min_probability))
        if digits > MAX_DIGITS:
            return None
        evaluator = ActionEvaluator(part, gamma, q[:, states].argmax(axis=0))
        _, candidates[:, states] = refine_values(
            evaluator, values[states] + rewards.baseline, digits
        )
    return candidates & mdp.choice_mask


def _mask_unproven_ties(mdp: MDP, values: StateArray, candidates: ActionStateArray) -> StateArray:
    """The states whose `candidates` differ in their distribution of rewards or of next classes.

    States with nearly equal `values` start in one class. A class splits until all candidates of all
    its states have one such distribution, so their v* is exactly equal. A signature is the
    expectation of a random number for each outcome, and so identifies a distribution.
    """
    rng, is_special = np.random.default_rng(0), mdp.reward != mdp.step_reward
    reward_codes, levels = np.zeros(mdp.reward.shape), np.unique(rewards := mdp.reward[is_special])
    reward_codes[is_special] = rng.random(len(levels))[levels.searchsorted(rewards)]
    reward_signature = mdp.moves.compute_expectation(reward_codes)
    next_codes, own_codes = rng.random((2, mdp.states))
    labels, class_keys = _label_equal(values, WIDE_TOLERANCE), np.empty(mdp.states)
    for _ in range(_MAX_SPLIT_PASSES):
        signature = reward_signature + expect_next(mdp, next_codes[labels])
        is_unproven, keys = mask_unequal(signature, candidates)
        keys = np.where(is_unproven, -1 - own_codes, keys + own_codes[labels])
        class_keys[labels] = keys  # of any one member, which stays in its class
        is_split = abs(keys - class_keys[labels]) > ROUNDING_NOISE
        if not is_split.any():
            return is_unproven
        labels[is_split] = labels.max() + 1 + _label_equal(keys[is_split], ROUNDING_NOISE)
    return mdp.decision_mask


def _label_equal(numbers: Array, tolerance: float) -> Array:
    """Labels from 0, which are equal for `numbers` within the relative `tolerance`."""
    order, labels = numbers.argsort(), np.zeros(len(numbers), np.intp)
    numbers = numbers[order]
    labels[order[1:]] = np.cumsum(np.diff(numbers) > tolerance * abs(numbers[1:]))
    return labels


def _restrict_states(mdp: MDP, gamma: float, states: list[int]) -> MDP:
    """The MDP of `states`, in which a move to another state costs more than any policy can lose."""
    index = np.full(mdp.states, -1)
    index[states] = range(len(states))
    next_state, terminated = index[mdp.next_state[:, states]], mdp.terminated[:, states]
    is_exit, exit_cost = (next_state < 0) & ~terminated, 2 * abs(mdp.reward).max() / (1 - gamma)
    return MDP(
        probability=mdp.probability,
        next_state=next_state.clip(0),
        terminated=terminated | is_exit,
        reward=np.where(is_exit, -exit_cost, mdp.reward[:, states]),
        start=mdp.start[states],
        decision_mask=mdp.decision_mask[states],
        goal=mdp.goal[states],
    )
