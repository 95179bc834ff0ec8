"""Policy improvement that looks several sweeps ahead, and so saves linear solves.

These are the sweeps of modified policy iteration (Puterman and Shin, 1978), from exact values.
"""

import numpy as np

from ..model.arrays import StateArray, pad_terminal
from ..model.backups import Backup
from ..model.mdp import MDP

_SOLVE_COST_FACTOR = 0.35  # fitted to the lakes of `benchmarks.solving`; it affects only the time


def estimate_solve_cost(mdp: MDP) -> int:
    """Half the cost of a linear solve, in sweeps. On a grid they take O(S^1.5) and O(S) time."""
    return int(_SOLVE_COST_FACTOR * mdp.states**0.5)


def count_lookahead_sweeps(mdp: MDP) -> int:
    """1 where linear solves are cheap, or their cost is unknown."""
    if mdp.is_deterministic or mdp.shape is None:
        return 1
    return max(estimate_solve_cost(mdp), 1)


def improve_actions(
    back_up: Backup,
    actions: StateArray,
    values: StateArray,
    tolerance: float,
    magnitude: StateArray,
    sweep_count: int,
) -> StateArray:
    """Sweep from `values`, which the policy `actions` attains, and keep the better actions.

    A state changes its action only for one that is better by `tolerance` · (|v| + `magnitude`).
    Invariant: values never fall, and at γ = 1 no tie closes a loop that forfeits them.
    """
    state_count, actions = len(actions), actions.copy()
    taken = actions * state_count + np.arange(state_count)  # flat indices into q
    for _ in range(sweep_count):
        q, threshold = back_up(pad_terminal(values)), tolerance * (abs(values) + magnitude)
        maximum, previous, values = np.maximum.reduce(q), values, q.take(taken)
        states = np.flatnonzero(maximum - values > threshold)
        if not (len(states) or (values - previous > threshold).any()):
            break
        actions[states], values[states] = q[:, states].argmax(axis=0), maximum[states]
        taken[states] = actions[states] * state_count + states
    return actions
