"""A sweep: one backup of every state, synchronous or in place."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..model.arrays import (
    ActionStateArray,
    Array,
    MoveArray,
    StateActionArray,
    StateArray,
    StateIndex,
    freeze_array,
    split_range,
)
from ..model.mdp import MDP, Backup


class Sweeper:
    """The two Bellman operators. Each takes values, and returns new read-only values."""

    def __init__(self, mdp: MDP, gamma: float, in_place: bool = False) -> None:
        self.mdp, self.gamma, self.in_place = mdp, np.array(gamma), in_place
        # Backups read from one buffer: γ·V_k, the known part of γ·V_k+1, and the terminal rewards.
        # On most grids a backup is then a gather, with no multiplication or addition.
        size = mdp.states
        self._uses_dense_rows = mdp.dense_rows is not None and not in_place
        has_reward = mdp.terminated & (mdp.reward != 0) & (not self._uses_dense_rows)
        self._terminal_rewards = np.unique(np.append(mdp.reward[has_reward], 0))
        self._buffer = np.append(np.zeros(size * (1 + in_place)), self._terminal_rewards)
        self._old, self._new = self._buffer[:size], self._buffer[size : 2 * size]

    def apply_optimality(self, values: StateArray) -> StateArray:
        """v(s) ← max_a q(s, a)"""
        return self._run_sweep(values, lambda q, _: np.maximum.reduce(q))

    def apply_policy(self, policy: StateActionArray, values: StateArray) -> StateArray:
        """v(s) ← Σ_a π(a | s) q(s, a)"""
        return self._run_sweep(values, lambda q, states: np.add.reduce(q * policy.T[:, states]))

    def _run_sweep(
        self, values: StateArray, reduce_actions: Callable[[ActionStateArray, StateIndex], Array]
    ) -> StateArray:
        np.multiply(values, self.gamma, self._old)
        if len(self._groups) == 1:
            return freeze_array(reduce_actions(self._groups[0][1](self._buffer), slice(None)))
        new_values = np.empty(len(values))
        for states, back_up in self._groups:
            new_values[states] = group_values = reduce_actions(back_up(self._buffer), states)
            if self.in_place:
                self._new[states] = group_values * self.gamma
        return freeze_array(new_values)

    @cached_property
    def _groups(self) -> list[tuple[StateIndex, Backup]]:
        mdp = self.mdp
        if self._uses_dense_rows:
            return [(slice(None), mdp.create_backup(1, mdp.expected_reward))]
        groups: list[slice] | list[Array] = split_range(0, mdp.states)
        reads = mdp.successor.copy()
        if self.in_place:
            reads_new = reads < mdp.moves.origin
            groups = _find_wavefronts(mdp, reads_new)
            reads += reads_new * mdp.states
        offset = len(self._buffer) - len(self._terminal_rewards)
        terminal_rewards = mdp.reward[mdp.terminated]
        reads[mdp.terminated] = offset + self._terminal_rewards.searchsorted(terminal_rewards)
        reward = mdp.compute_expected_reward(mdp.reward * ~mdp.terminated)
        return [(group, mdp.create_backup(1, reward, reads, group)) for group in groups]


def _find_wavefronts(mdp: MDP, reads_new: MoveArray) -> list[Array]:
    """Groups of states that read new values only from earlier groups: a grid's anti-diagonals.

    Backing up one group after another gives the same numbers as a loop in state order.
    """
    sources = np.broadcast_to(mdp.moves.origin, reads_new.shape).T[reads_new.T]
    targets, levels = mdp.successor.T[reads_new.T], [0] * mdp.states
    for source, target in zip(sources.data, targets.data, strict=True):
        if levels[source] <= levels[target]:
            levels[source] = levels[target] + 1
    return np.split(np.argsort(levels, kind="stable"), np.bincount(levels).cumsum()[:-1])
