"""The two storage formats of transition probabilities.

A move is one possible outcome from one state: a next state, a reward and a termination flag.
A `MoveArray` has one entry for each move. Both formats map move arrays to (A, S) expectations,
so no algorithm depends on which one an MDP uses.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from .arrays import (
    ActionStateArray,
    Array,
    MoveArray,
    StateArray,
    StateIndex,
    concatenate_ranges,
)

type Expectation = Callable[[Array], ActionStateArray]

_MAX_DENSE_RATIO = 6  # matrix entries per move up to which a dense product beats a gather


class Transitions(NamedTuple):
    """Parallel arrays: `action` in `state` makes the move with flat index `move`."""

    state: Array
    action: Array
    move: Array
    probability: Array


class SharedMoves:
    """A grid's format. Every state has the same M moves, and move arrays are (M, S).

    Action a makes move m with `probability[a, m]`, and intends move a. A backup therefore
    gathers one value for each move, not one for each action and outcome.
    """

    def __init__(self, probability: Array, state_count: int) -> None:
        self.probability, self.action_count = probability, len(probability)
        self.is_deterministic = probability.tolist() == np.eye(self.action_count).tolist()
        self.origin = np.arange(state_count)  # of each move; broadcasts against move arrays
        self._move_probabilities = [
            [(p, move * state_count) for move, p in enumerate(row) if p]
            for row in probability.tolist()
        ]

    def compute_expectation(self, per_move: MoveArray) -> ActionStateArray:
        return per_move if self.is_deterministic else self.probability.dot(per_move)

    def weight_by_policy(self, policy: ActionStateArray) -> MoveArray:
        """The probability of each move under `policy`."""
        return self.probability.T.dot(policy)

    def sum_by_state(self, per_move: MoveArray) -> StateArray:
        return np.add.reduce(per_move)

    def sum_by_action(self, probability: Array) -> Array:
        """Each action's total, which broadcasts against `probability`."""
        return probability.sum(axis=1, keepdims=True)

    def list_moves(self, state: int, action: int) -> list[tuple[float, int]]:
        """The probability and the flat index of each move that `action` can make."""
        return [(p, offset + state) for p, offset in self._move_probabilities[action]]

    def list_transitions(self) -> Transitions:
        (action, move), count = np.nonzero(self.probability), len(self.origin)
        state, probability = np.tile(self.origin, len(move)), self.probability[action, move]
        move = move.repeat(count) * count + state
        return Transitions(state, action.repeat(count), move, probability.repeat(count))

    def bind_expectation(
        self, gamma: float, successor: MoveArray, states: StateIndex | None
    ) -> Expectation:
        """v ↦ γ · E[v(successor)], for `states`. No index wraps, but that mode is the fastest."""
        if states is not None:
            successor = select_states(successor, states)
        if not self.is_deterministic:
            multiply = (gamma * self.probability).dot
            return lambda values: multiply(values.take(successor, mode="wrap"))
        if gamma == 1:
            return lambda values: values.take(successor, mode="wrap")
        discount = np.array(gamma)  # numpy would convert a float at every call
        return lambda values: discount * values.take(successor, mode="wrap")


class TableIndex(NamedTuple):
    """Compressed sparse rows: one row of moves for each available (state, action), in order."""

    row_starts: Array  # (R + 1,)
    available: Array  # (S, A) bool, with R true entries and at least one for each state


class DenseRows(NamedTuple):
    """p(· | s, a) = matrix[rows[a, s]]. Actions that lead to one afterstate share a row."""

    matrix: Array  # (R, S + 1)
    rows: ActionStateArray


class ListedMoves:
    """A table's format. Each action of each state has its own moves, and move arrays are (T,).

    An unavailable action shares the row of its state's first available action. It can then
    neither raise a maximum nor add a path, so only results need to mask it.
    """

    def __init__(self, probability: MoveArray, index: TableIndex) -> None:
        self.probability, (self._row_starts, available) = probability, index
        self._row_lengths, self.action_count = np.diff(self._row_starts), available.shape[1]
        self.is_deterministic = len(probability) == len(self._row_lengths)
        self._row_state, self._row_action = np.nonzero(available)
        first_rows = np.searchsorted(self._row_state, np.arange(len(available) + 1))
        own_rows = available.cumsum().reshape(available.shape).T - 1
        rows = np.where(available.T, own_rows, first_rows[:-1])
        self.rows = np.ascontiguousarray(rows)
        self._first_rows, self._state_starts = first_rows, self._row_starts[first_rows]

    @cached_property
    def origin(self) -> MoveArray:
        return self._row_state.repeat(self._row_lengths)

    def compute_expectation(self, per_move: MoveArray) -> ActionStateArray:
        return np.add.reduceat(self.probability * per_move, self._row_starts[:-1])[self.rows]

    def weight_by_policy(self, policy: ActionStateArray) -> MoveArray:
        row_weights = np.bincount(self.rows.ravel(), policy.ravel())
        return self.probability * row_weights.repeat(self._row_lengths)

    def sum_by_state(self, per_move: MoveArray) -> StateArray:
        return np.add.reduceat(per_move, self._state_starts[:-1], dtype=float)

    def sum_by_action(self, probability: MoveArray) -> MoveArray:
        return np.add.reduceat(probability, self._row_starts[:-1]).repeat(self._row_lengths)

    def list_moves(self, state: int, action: int) -> list[tuple[float, int]]:
        row = self.rows.item(action, state)
        start, stop = self._row_starts[row : row + 2].tolist()
        return list(zip(self.probability[start:stop].tolist(), range(start, stop), strict=True))

    def list_transitions(self) -> Transitions:
        action, moves = self._row_action.repeat(self._row_lengths), np.arange(len(self.origin))
        return Transitions(self.origin, action, moves, self.probability)

    def build_dense_rows(self, successor: MoveArray) -> DenseRows | None:
        """None if most transition probabilities are 0."""
        shape = len(self._row_lengths), self.rows.shape[1] + 1
        if shape[0] * shape[1] > _MAX_DENSE_RATIO * len(successor):
            return None
        entry = (np.arange(shape[0]) * shape[1]).repeat(self._row_lengths) + successor
        matrix = np.bincount(entry, self.probability, shape[0] * shape[1]).reshape(shape)
        first_rows: dict[bytes, int] = {}
        first = [first_rows.setdefault(row.tobytes(), index) for index, row in enumerate(matrix)]
        distinct, index = np.unique(first, return_inverse=True)
        return DenseRows(matrix[distinct], index[self.rows])

    def bind_expectation(
        self, gamma: float, successor: MoveArray, states: StateIndex | None
    ) -> Expectation:
        if states is None:
            starts, rows, probability = self._row_starts[:-1], self.rows, self.probability
        else:
            first = self._first_rows[:-1][states]
            counts = self._first_rows[1:][states] - first
            selected = concatenate_ranges(first, counts)
            lengths = self._row_lengths[selected]
            moves = concatenate_ranges(self._row_starts[selected], lengths)
            starts = lengths.cumsum() - lengths
            rows = self.rows[:, states] + (counts.cumsum() - counts - first)
            successor, probability = successor[moves], self.probability[moves]
        sum_rows = partial(np.add.reduceat, indices=starts)
        return lambda values: (
            gamma * sum_rows(probability * values.take(successor, mode="wrap"))
        ).take(rows)


def select_states(array: Array, states: StateIndex) -> Array:
    """A contiguous copy of some columns of an (…, S) array."""
    if isinstance(states, slice):
        return np.ascontiguousarray(array[..., states])
    return array.take(states, axis=-1)
