"""Optimal action values for γ < 1, scaled so that γ^distance does not underflow."""

import math
from dataclasses import replace

import numpy as np

from ..markov.chain import ActionEvaluator
from ..model.arrays import ActionStateArray, Array
from ..model.backups import expect_next
from ..model.precision import HUGE
from .discounted import compute_optimal_q, find_maze_actions

_TOP_EXPONENT = 200  # rewards are scaled to about 2^200, which leaves room for their sums
_MIN_RESOLVED = 1e-250  # a smaller scaled value may have lost digits to underflow
_MAX_COST = 1e150  # far above any scaled value, and far enough below HUGE to be summed


def compute_scaled_q(
    evaluator: ActionEvaluator, reward: ActionStateArray
) -> tuple[ActionStateArray, ActionStateArray, ActionStateArray]:
    """q*; q* times a positive factor for each state; and |reward| times the same factor.

    States whose values underflow are solved again with a larger factor, with the other states
    as their terminal boundary. Factors are powers of 2, so scaling changes no digit.

    Invariant: `scaled_q` is final outside `unresolved`, which never grows. Each pass magnifies the
    remaining values by about 10³¹⁰.
    """
    mdp, gamma = evaluator.mdp, evaluator.gamma
    exponent = _TOP_EXPONENT - math.frexp(abs(reward).max())[1]
    reward = _apply_exponent(reward, exponent)
    maze_actions = None  # these hold at every scale, so each pass starts from them
    if evaluator.actions is None:
        maze_actions = evaluator.actions = find_maze_actions(mdp, reward)
    q = scaled_q = compute_optimal_q(evaluator, reward)
    true_q, scaled_reward = _apply_exponent(q, -exponent), abs(reward)
    unresolved, decay = mdp.active_mask, gamma * mdp.min_probability
    while gamma > 0:
        values = np.maximum.reduce(q)
        magnitude = abs(values)
        smallest = magnitude.min(where=magnitude > 0, initial=np.inf)
        if smallest * decay >= _MIN_RESOLVED:
            break
        unresolved = unresolved & (magnitude < _MIN_RESOLVED)
        shift = _TOP_EXPONENT - math.frexp(_MIN_RESOLVED)[1]
        with np.errstate(over="ignore"):
            boundary = _apply_exponent(values * ~unresolved, shift).clip(-HUGE, HUGE)
            reward = _apply_exponent(reward, shift).clip(-HUGE, HUGE) + gamma * expect_next(
                mdp, boundary
            )
        # A large reward here is cancelled by later ones, or belongs to a state that is resolved.
        unresolved &= np.maximum.reduce(reward) < _MAX_COST
        reward = np.maximum(reward, -_MAX_COST) * unresolved
        if not (unresolved.any() and reward.any()):
            break
        is_inside = unresolved[mdp.moves.origin] & unresolved[mdp.next_state]
        # A state with no reward and no decision is inactive, so sweeps skip it.
        terminated, move_reward = mdp.terminated | ~is_inside, mdp.reward * is_inside
        mdp = replace(mdp, terminated=terminated, reward=move_reward, decision_mask=unresolved)
        q = compute_optimal_q(ActionEvaluator(mdp, gamma, maze_actions), reward)
        scaled_q = np.where(unresolved, q, scaled_q)
        scaled_reward = np.where(unresolved, abs(reward), scaled_reward)
    return true_q, scaled_q, scaled_reward


def _apply_exponent(array: Array, exponent: int) -> Array:
    """array · 2^exponent, where 2^exponent alone may overflow. `np.ldexp` is ten times slower."""
    return array * 2.0 ** (exponent // 2) * 2.0 ** (exponent - exponent // 2)
