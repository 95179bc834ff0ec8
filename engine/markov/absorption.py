"""How the episodes of a policy end: exact probabilities and expected visit counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import ActionStateArray, StateArray
from ..model.backups import can_make
from ..model.mdp import MDP, check_mdp
from ..model.precision import TINY
from ..validation import check_integer
from .chain import factor_chain
from .graph import Graph
from .linear import propagate_forward


@dataclass(frozen=True, eq=False)
class Prospects:
    """How the episodes of a policy end, exactly, from the MDP's start.

    Attributes:
        ending: (S,) probabilities of terminating in each state.
        goal, hole, never: The probabilities of terminating in a goal, elsewhere, and not at all.
        visits: (S,) expected numbers of steps taken from each state.
    """

    ending: StateArray
    goal: float
    hole: float
    never: float
    visits: StateArray

    @property
    def steps(self) -> float:
        """The expected episode length; inf if `never` is positive."""
        return float(self.visits.sum())


def prospects(mdp: MDP, policy: ArrayLike, within: int | None = None) -> Prospects:
    """The exact probabilities of the ways in which a policy's episodes end.

    Args:
        mdp: The MDP, whose `start` begins each episode.
        policy: (S, A) probabilities, or (S,) action numbers.
        within: Count only this many first steps. By default, whole episodes count.

    Returns:
        A `Prospects`, with `.goal`, `.hole`, `.never`, `.steps`, and (S,) `.ending` and `.visits`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
        NoLimitError: The expected length of an episode is too large for a float.

    >>> mdp = engine.World.parse("H.S.G").mdp
    >>> round(engine.prospects(mdp, engine.uniform_policy(mdp)).goal, 6)
    0.5
    """
    check_mdp(mdp)
    if within is not None:
        check_integer("within", within, minimum=0)
    return compute_prospects(mdp, mdp.validate_policy(policy), mdp.start, within)


def compute_prospects(
    mdp: MDP, policy: ActionStateArray, start: StateArray, within: int | None = None
) -> Prospects:
    probability = mdp.moves.weight_by_policy(policy)
    if within is None:
        visits, running = count_visits(mdp, policy, start)
    else:
        visits, running = np.zeros(mdp.states), start
        for _ in range(int(within)):
            visits, running = visits + running, propagate_forward(mdp, probability, running)
            if running.max() < TINY:
                break
    # No move from a recurrent state terminates, so its infinite count can be dropped.
    finite_visits = np.where(visits < np.inf, visits, 0)
    flow = probability * finite_visits[mdp.moves.origin] * mdp.terminated
    ending = np.bincount(mdp.next_state.ravel(), flow.ravel(), mdp.states)
    goal, hole = flow[mdp.success_mask].sum(), flow[~mdp.success_mask].sum()
    return Prospects(ending, float(goal), float(hole), float(running.sum()), visits)


def count_visits(
    mdp: MDP, policy: ActionStateArray, start: StateArray
) -> tuple[StateArray, StateArray]:
    """Expected visits at γ = 1; and each state's probability of being the first recurrent one."""
    probability = mdp.moves.weight_by_policy(policy)
    labels = Graph(mdp, probability > 0).label_recurrent_classes()
    is_recurrent = labels >= 0
    visits = factor_chain(mdp, policy, 1.0, is_recurrent).solve_transposed(start * ~is_recurrent)
    entering = (start + propagate_forward(mdp, probability, visits)) * is_recurrent
    return np.where(np.isin(labels, labels[entering > 0]), np.inf, visits), entering


def can_reach_goal(mdp: MDP) -> bool:
    """Whether some policy can terminate in a goal from some start."""
    can_succeed = can_make(mdp, mdp.success_mask).any(axis=0)
    return bool(Graph.from_actions(mdp).can_reach(can_succeed)[mdp.start > 0].any())


def count_discounted_visits(
    mdp: MDP, policy: ActionStateArray, gamma: float, start: StateArray
) -> StateArray:
    """startᵀ (I − γP_π)⁻¹"""
    if gamma == 1:
        return count_visits(mdp, policy, start)[0]
    return factor_chain(mdp, policy, gamma).solve_transposed(start)
