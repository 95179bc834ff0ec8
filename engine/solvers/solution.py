"""`solve`: the exact optimum, which is the reference for every other algorithm."""

from dataclasses import dataclass

import numpy as np

from ..drawing.display import draw_values
from ..markov.chain import ActionEvaluator
from ..model.arrays import StateActionArray, StateArray, mask_maxima
from ..model.layout import GridLayout
from ..model.mdp import MDP, validate_problem
from ..model.precision import MAGNITUDE_FLOOR, TINY
from .discounted import guess_actions, shift_rewards
from .refinement import count_required_digits, refine_values
from .scaling import compute_scaled_q
from .undiscounted import solve_undiscounted


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    values: StateArray
    q: StateActionArray  # −inf for an unavailable action
    best: StateActionArray  # the mask of all optimal actions; empty outside decision states
    gamma: float
    layout: GridLayout | None

    def __repr__(self) -> str:
        return f"<Solution of {len(self.values)} values, γ = {self.gamma:.15g}>"

    def _repr_svg_(self) -> str | None:
        return draw_values(self.layout, self.gamma, self.values, self.best, "optimal values")


def solve(mdp: MDP, gamma: float) -> Solution:
    """v*(s) = max_a [ r(s, a) + γ Σ p(s′ | s, a) v*(s′) ], accurate relative to each value.

    At γ = 1, unbounded values are ±inf, `best` excludes tied actions that could repeat
    indefinitely without attaining the value, and a sum with no limit raises `NoLimitError`.
    """
    gamma = validate_problem(mdp, gamma)
    if gamma == 1:
        values, best = solve_undiscounted(mdp, guess_actions(mdp))
        q = mdp.compute_q(values, gamma)
        return Solution(values, q.T, (best & mdp.choice_mask).T, gamma, mdp.layout)

    rewards, evaluator = shift_rewards(mdp, gamma), ActionEvaluator(mdp, gamma)
    q, scaled_q, magnitude = compute_scaled_q(evaluator, rewards.expected)
    best = mask_maxima(scaled_q, magnitude + MAGNITUDE_FLOOR) & mdp.choice_mask
    digits = count_required_digits(mdp, gamma, rewards, q, best)
    values = shifted_values = np.maximum.reduce(q)
    if rewards.baseline:
        q = mdp.compute_q(values + rewards.baseline * mdp.active_mask, gamma)
        values = np.maximum.reduce(q)
    if digits:
        # Refinement has an absolute precision, so the scaled values decide the smallest ones.
        is_tiny = abs(shifted_values) <= TINY * abs(mdp.reward).max()
        if evaluator.actions is None:  # sweeps converged without a linear solve
            evaluator.actions = scaled_q.argmax(axis=0)
        values, refined = refine_values(evaluator, values, digits)
        best = np.where(is_tiny & (best & refined).any(axis=0), best & refined, refined)
        q = mdp.compute_q(values, gamma)
    return Solution(values, mdp.mask_unavailable(q).T, best.T, gamma, mdp.layout)
