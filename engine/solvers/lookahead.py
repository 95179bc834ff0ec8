"""Policy improvement that looks several sweeps ahead, and so saves linear solves."""

import numpy as np

from ..model.arrays import StateArray, pad_terminal
from ..model.mdp import MDP, Backup


def count_lookahead_sweeps(mdp: MDP) -> int:
    """The number of sweeps that cost about half as much as one linear solve."""
    if mdp.is_deterministic or mdp.shape is None:
        return 1
    return max(int(mdp.states**0.5 * 0.35), 1)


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
    Values then never fall, and at γ = 1 no tie closes a loop that would forfeit them.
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
