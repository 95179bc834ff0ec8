"""The exact value of a policy."""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import NoLimitError
from ..model.arrays import StateActionArray, StateArray
from ..model.mdp import MDP, check_mdp, validate_problem
from ..validation import convert_to_floats
from .chain import factor_chain
from .gain_bias import compute_gain_and_bias
from .graph import Graph


def evaluate(mdp: MDP, policy: ArrayLike, gamma: float) -> StateArray:
    """The exact values of a policy: v_π = (I − γ P_π)⁻¹ r_π.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: (S, A) probabilities, or (S,) action numbers.

    Returns:
        An (S,) array. At γ = 1 an unbounded value is ±inf.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
        NoLimitError: At γ = 1, a sum of rewards has no limit or is too large for a float.

    >>> engine.evaluate(engine.World.parse("S.G").mdp, [2, 2, 0], 0.5).tolist()
    [0.5, 1.0, 0.0]
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy)
    if gamma < 1:
        return factor_chain(mdp, pi, gamma).solve((pi * mdp.expected_reward).sum(axis=0))

    evaluation = compute_gain_and_bias(mdp, pi, mdp.expected_reward)
    recurring_reward = evaluation.recurrent_mask & (pi * mdp.reward_magnitude).any(axis=0)
    if recurring_reward.any():
        can_recur = Graph.from_actions(mdp, pi).can_reach(recurring_reward)
        check_limit_exists(mdp, can_recur & (evaluation.gain == 0))
    return evaluation.values


def check_limit_exists(mdp: MDP, oscillating_mask: StateArray) -> None:
    if oscillating_mask.any():
        state = int(oscillating_mask.argmax())
        raise NoLimitError(state, mdp.describe_state(state))


def compute_start_value(mdp: MDP, values: StateArray) -> float:
    """The mean of `values` under the start distribution; NaN if it mixes +inf and −inf."""
    is_start = mdp.start > 0
    with np.errstate(invalid="ignore"):
        return float(mdp.start[is_start] @ values[is_start])


def evaluate_from_start(mdp: MDP, action_mask: StateActionArray, gamma: float) -> float:
    """The start value of the policy that is uniform over `action_mask`; NaN if it has no limit."""
    action_mask = action_mask | (mdp.available_actions & ~action_mask.any(axis=1, keepdims=True))
    try:
        return compute_start_value(mdp, evaluate(mdp, policy_of(action_mask), gamma))
    except NoLimitError:
        return np.nan


def uniform_policy(mdp: MDP) -> StateActionArray:
    """(S, A): equal probability for each available action. Raises ValueError for a non-MDP."""
    check_mdp(mdp)
    return policy_of(mdp.available_actions)


def policy_of(arrows: ArrayLike) -> StateActionArray:
    """Equal probability for each action in an (S, A) mask, or for all where a row is empty.

    Args:
        arrows: (S, A) booleans, such as `solution.best`.

    Returns:
        (S, A) probabilities.

    Raises:
        ValueError: `arrows` is not a two-dimensional mask.
    """
    action_mask = validate_action_mask(arrows)
    action_mask = action_mask | ~action_mask.any(axis=1, keepdims=True)
    return action_mask / action_mask.sum(axis=1, keepdims=True)


def validate_action_mask(arrows: ArrayLike, mdp: MDP | None = None) -> StateActionArray:
    """A user's (S, A) array of booleans, or of 0 and 1, as booleans."""
    if not (isinstance(arrows, np.ndarray) and arrows.dtype == bool):
        numbers = convert_to_floats("arrows", arrows)
        if not np.isin(numbers, (0, 1)).all():
            raise ValueError(
                "arrows must hold only booleans, like solution.best; for a policy, pass policy > 0."
            )
        arrows = numbers > 0
    if arrows.ndim != 2 or (mdp and arrows.shape != (mdp.states, mdp.actions)):
        expected = (mdp.states, mdp.actions) if mdp else "(S, A)"
        raise ValueError(f"arrows must have shape {expected}, not {arrows.shape}.")
    return arrows
