"""The exact answer that a run is measured against."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from ...engine.analysis.optimality import mask_suboptimal_actions
from ...engine.analysis.returns import Loop, find_unbounded_loops
from ...engine.errors import NoLimitError
from ...engine.markov.absorption import can_reach_goal
from ...engine.markov.evaluation import compute_start_value, evaluate, policy_of
from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP
from ...engine.planning.policy_evaluation import policy_evaluation
from ...engine.solvers.solution import Solution, solve
from ...engine.worlds.world import World

_solve_cached = lru_cache(maxsize=2)(solve)  # compared methods on one world share an optimum


@dataclass(frozen=True, eq=False)
class Reference:
    values: Array | None  # the evaluated policy's, or the optimum; None if they have no limit
    optimum: Solution | None
    optimal_start_value: float
    no_limit_state: int | None  # a state whose sum of rewards has no limit
    loops: list[Loop]  # those that make a value infinite
    can_reach_goal: bool


def compute_reference(world: World, mdp: MDP, gamma: float, policy: Array | None) -> Reference:
    """`policy` is the one being evaluated, or None if the run seeks the optimum."""
    optimum = values = no_limit_state = None
    try:
        optimum = _solve_cached(mdp, gamma)
        values = optimum.values
    except NoLimitError as error:
        no_limit_state = error.state
    if policy is not None:
        try:
            values, no_limit_state = evaluate(mdp, policy, gamma), None
        except NoLimitError as error:
            values, no_limit_state = None, error.state
    loops = []
    if values is not None and not np.isfinite(values).all():
        followed = policy_of(optimum.best) if policy is None and optimum else policy
        loops = find_unbounded_loops(world if mdp is world.mdp else mdp, np.asarray(followed))
    start_value = compute_start_value(mdp, optimum.values) if optimum else np.nan
    is_reachable = bool(optimum and mdp.has_single_reward and start_value > 0)  # spares a search
    return Reference(
        values, optimum, start_value, no_limit_state, loops, is_reachable or can_reach_goal(mdp)
    )


def mask_suboptimal_states(optimum: Solution, action_mask: Array) -> Array:
    policy = policy_of(action_mask)
    return mask_suboptimal_actions(optimum, policy, action_mask.any(axis=1)).any(axis=1)


def is_light_problem(mdp: MDP, gamma: float) -> bool:
    """Whether an exact solve takes only a few milliseconds."""
    return mdp.states <= (1100 if gamma <= 0.99 else 150)


def compute_truncated_return(mdp: MDP, policy: Array, gamma: float, step_count: int) -> float:
    """The expected discounted return of the first `step_count` steps: V_k, for k = `step_count`."""
    frame = next(islice(policy_evaluation(mdp, policy, gamma), step_count, None))
    return compute_start_value(mdp, frame.values)
