"""`solve`: the exact optimum, which is the reference for every other algorithm."""

from dataclasses import dataclass

import numpy as np

from ..drawing.display import Display
from ..markov.chain import ActionEvaluator
from ..model.arrays import StateActionArray, StateArray, mask_maxima
from ..model.displayable import Displayable
from ..model.mdp import MDP, validate_problem
from ..model.precision import MAGNITUDE_FLOOR, TINY
from .discounted import guess_actions, shift_rewards
from .refinement import PrecisionCheck, refine_values
from .scaling import compute_scaled_q
from .ties import decide_ties
from .undiscounted import solve_undiscounted


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Displayable):
    """The exact optimum, as `solve` returns it.

    Attributes:
        values: (S,) v*. It is 0 in terminal states, and may be ±inf at γ = 1.
        q: (S, A) q*, which is −inf for an unavailable action.
        best: (S, A) mask of all optimal actions. A state with no choice has none.
        gamma: The discount factor.
        mdp: The MDP that was solved.
    """

    values: StateArray
    q: StateActionArray
    best: StateActionArray
    gamma: float
    mdp: MDP

    def __repr__(self) -> str:
        return f"<Solution of {len(self.values)} values, γ = {self.gamma:.15g}>"

    def _get_display(self) -> Display:
        return Display(self.mdp, f"optimal values · γ = {self.gamma:.15g}", self.values, self.best)


def solve(mdp: MDP, gamma: float) -> Solution:
    """v*(s) = max_a [ r(s, a) + γ Σ p(s′ | s, a) v*(s′) ], accurate relative to each value.

    At γ = 1, unbounded values are ±inf, `best` excludes tied actions that could repeat
    without attaining the value, and a sum with no limit raises `NoLimitError`.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.

    Returns:
        A `Solution`, with (S,) `.values`, and (S, A) `.q` and `.best`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
        NoLimitError: At γ = 1, a sum of rewards has no limit or is too large for a float.

    >>> engine.solve(engine.World.parse("S.G").mdp, gamma=0.9).values.tolist()
    [0.9, 1.0, 0.0]
    """
    gamma = validate_problem(mdp, gamma)
    if gamma == 1:
        values, greedy_mask = solve_undiscounted(mdp, guess_actions(mdp))
        q = mdp.compute_q(values, gamma)
        return Solution(values, q.T, (greedy_mask & mdp.choice_mask).T, gamma, mdp)

    rewards, evaluator = shift_rewards(mdp, gamma), ActionEvaluator(mdp, gamma)
    q, scaled_q, magnitude = compute_scaled_q(evaluator, rewards.expected)
    greedy_mask = mask_maxima(scaled_q, magnitude + MAGNITUDE_FLOOR) & mdp.choice_mask
    check = PrecisionCheck(mdp, gamma, rewards, q, greedy_mask)
    decided = decide_ties(mdp, gamma, rewards, q) if check.has_uncertain_ties else None
    values = shifted_values = np.maximum.reduce(q)
    if rewards.baseline:
        q = mdp.compute_q(values + rewards.baseline * mdp.active_mask, gamma)
        values = np.maximum.reduce(q)
    if decided is not None:
        greedy_mask = decided
    elif digits := check.count_required_digits():
        # Refinement has an absolute precision, so the scaled values decide the smallest ones.
        is_tiny = abs(shifted_values) <= TINY * abs(mdp.reward).max()
        if evaluator.actions is None:  # sweeps converged without a linear solve
            evaluator.actions = scaled_q.argmax(axis=0)
        values, refined = refine_values(evaluator, values, digits)
        greedy_mask = np.where(
            is_tiny & (greedy_mask & refined).any(axis=0), greedy_mask & refined, refined
        )
        q = mdp.compute_q(values, gamma)
    return Solution(values, mdp.mask_unavailable(q).T, greedy_mask.T, gamma, mdp)
