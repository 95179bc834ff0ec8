"""Policy improvement, and what it takes to be exact with ties and rounding errors."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from ..errors import NoLimitError
from ..markov.evaluation import evaluate, policy_of
from ..markov.gain_bias import compute_gain_and_bias, mask_improving_actions
from ..model.arrays import StateActionArray, StateArray
from ..model.mdp import MDP, validate_problem
from ..model.precision import ILL_CONDITIONED_GAMMA
from ..solvers.solution import solve

type Evaluation = tuple[StateArray, StateActionArray]  # v_π, and the mask of its greedy actions


class PolicyImprover:
    """The improvements of one run. They end, although rounding errors could cause a cycle."""

    def __init__(self, mdp: MDP, gamma: float) -> None:
        self._mdp, self._gamma = mdp, gamma
        self._earlier_policies: set[int] = set()
        self._is_finished = False

    def improve_policy(
        self, pi: StateActionArray, greedy_mask: StateActionArray
    ) -> StateActionArray:
        if self._is_finished:
            return pi
        self._earlier_policies.add(hash(pi.tobytes()))
        new_pi = make_greedy(pi, greedy_mask)
        self._is_finished = hash(new_pi.tobytes()) in self._earlier_policies
        return _resolve_ties(self._mdp, self._gamma, pi) if self._is_finished else new_pi


def improve(mdp: MDP, policy: ArrayLike, gamma: float) -> StateActionArray:
    """One improvement: π′(s) = argmax_a q_π(s, a). A state keeps its actions on a tie.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: π, as (S, A) probabilities or (S,) action numbers.

    Returns:
        π′, as (S, A) probabilities.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy).T
    new_pi = make_greedy(pi, evaluate_exactly(mdp, gamma, pi)[1])
    return _resolve_ties(mdp, gamma, pi) if gamma < 1 and np.array_equal(new_pi, pi) else new_pi


def _resolve_ties(mdp: MDP, gamma: float, pi: StateActionArray) -> StateActionArray:
    """A stable policy without the actions that only seem to tie with the optimal ones.

    Near γ = 1, values are so large that a better reward is lost in their rounding. At γ = 1, an
    action can tie and yet make no progress. `solve` decides both.
    """
    if gamma >= ILL_CONDITIONED_GAMMA:
        with suppress(NoLimitError):
            return make_greedy(pi, solve(mdp, gamma).best)
    return pi


def evaluate_exactly(mdp: MDP, gamma: float, pi: StateActionArray) -> Evaluation:
    if gamma == 1:  # infinite values are compared by gain and bias
        evaluation = compute_gain_and_bias(mdp, pi.T, mdp.expected_reward)
        greedy_mask = mask_improving_actions(mdp, evaluation, pi.T) & mdp.choice_mask
        return evaluation.values, greedy_mask.T
    v = evaluate(mdp, pi, gamma)
    return v, mask_greedy(mdp, v, gamma)


def mask_greedy(mdp: MDP, v: StateArray, gamma: float) -> StateActionArray:
    return mdp.select_greedy(mdp.compute_q(v, gamma)).T


def make_greedy(pi: StateActionArray, greedy_mask: StateActionArray) -> StateActionArray:
    """Uniform over `greedy_mask` where π has another action. Keeping ties prevents cycles."""
    must_change = ((pi > 0) & ~greedy_mask).any(axis=1) & greedy_mask.any(axis=1)
    return np.where(np.expand_dims(must_change, 1), policy_of(greedy_mask), pi)
