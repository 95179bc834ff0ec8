"""One-step expectations over an MDP's moves, for the planners and solvers. Results are (A, S)."""

from collections.abc import Callable

import numpy as np

from .arrays import ActionStateArray, Array, MoveArray, StateArray, StateIndex, pad_terminal
from .mdp import MDP
from .moves import DenseRows, Expectation

type Backup = Callable[[Array], ActionStateArray]


def create_expectation(
    mdp: MDP,
    gamma: float = 1.0,
    successor: MoveArray | None = None,
    states: StateIndex | None = None,
) -> Expectation:
    """v ↦ γ Σ p(s′ | s, a) v(s′), for `states` or for all.

    v holds the S values and then 0 for termination, unless
    `successor` gives other indices into it.
    """
    if mdp.dense_rows is None or successor is not None:
        successor = mdp.successor if successor is None else successor
        return mdp.moves.bind_expectation(gamma, successor, states)
    matrix, rows = mdp.dense_rows
    rows = rows if states is None else rows[:, states]
    return lambda values: (gamma * matrix.dot(values)).take(rows)


def create_backup(
    mdp: MDP, gamma: float, reward: ActionStateArray, successor: MoveArray | None = None
) -> Backup:
    """v ↦ reward + γPv, with the arguments of `create_expectation`."""
    return add_reward(create_expectation(mdp, gamma, successor), reward)


def add_reward(expect_values: Expectation, reward: ActionStateArray) -> Backup:
    def back_up(values: Array) -> ActionStateArray:
        q = expect_values(values)
        q += reward
        return q

    return back_up


def select_dense_rows(mdp: MDP, actions: StateArray) -> DenseRows:
    """The distinct rows of `mdp.dense_rows` that `actions` use, and each state's index in them."""
    assert mdp.dense_rows is not None
    matrix, rows = mdp.dense_rows
    rows = rows[actions, np.arange(mdp.states)]
    is_used = np.bincount(rows) > 0
    return DenseRows(matrix.compress(is_used, axis=0), is_used.cumsum()[rows] - 1)


def expect_next(mdp: MDP, values: StateArray) -> ActionStateArray:
    """E[values(s′)], where termination counts as 0."""
    return mdp.moves.compute_expectation(pad_terminal(values).take(mdp.successor, mode="wrap"))


def can_make(mdp: MDP, move_mask: MoveArray) -> ActionStateArray:
    """Whether an action makes a move in `move_mask` with positive probability."""
    return mdp.moves.compute_expectation(move_mask) > 0


def can_enter(mdp: MDP, state_mask: StateArray) -> ActionStateArray:
    """Whether an action continues in a state in `state_mask` with positive probability."""
    return expect_next(mdp, state_mask) > 0
