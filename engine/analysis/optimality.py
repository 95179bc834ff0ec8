"""Which actions of a policy are not optimal. At γ = 1, `Solution.best` alone cannot tell."""

import numpy as np

from ..errors import NoLimitError
from ..markov.evaluation import evaluate
from ..model.arrays import StateActionArray, StateArray
from ..model.precision import TIE_TOLERANCE
from ..solvers.solution import Solution

_SOLVE_TOLERANCE = 1e-9  # relative: above the error of an exact solve at γ = 1
_LOSS_TOLERANCE = 1e-6  # relative: near ties add up along a route


def mask_tied_actions(optimum: Solution) -> StateActionArray:
    """q* = v*. At γ = 1 that includes actions that only delay, which `best` leaves out."""
    if optimum.gamma < 1:
        return optimum.best
    return optimum.best | np.isclose(optimum.q, optimum.values[:, None], _SOLVE_TOLERANCE, 0)


def mask_suboptimal_actions(
    optimum: Solution, policy: StateActionArray, state_mask: StateArray
) -> StateActionArray:
    """In `state_mask`: those with q* < v*; or else tied ones that together lose value."""
    is_omitted = (policy > 0) & ~optimum.best & state_mask[:, None]
    is_worse = is_omitted & ~mask_tied_actions(optimum)
    if is_worse.any() or not is_omitted.any():
        return is_worse
    try:
        values = evaluate(optimum.mdp, policy, optimum.gamma)
    except NoLimitError:
        return is_omitted
    noise = TIE_TOLERANCE * abs(optimum.mdp.reward).max()
    return is_omitted & ~np.isclose(values, optimum.values, _LOSS_TOLERANCE, noise)[:, None]
