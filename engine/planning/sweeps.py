"""A sweep: one backup of every state, synchronous or in place."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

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
from ..model.backups import create_expectation
from ..model.mdp import MDP
from ..model.moves import Expectation, select_states


class _Group(NamedTuple):
    """States that are backed up together."""

    states: StateIndex
    reward: ActionStateArray  # r(s, a)
    expect_discounted: Expectation  # v ↦ γPv, which is γ Σ p(s′ | s, a) v(s′)


class Sweeper:
    """The two Bellman operators. Each takes V_k, and returns V_k+1 as a new read-only array."""

    def __init__(self, mdp: MDP, gamma: float, in_place: bool = False) -> None:
        self.mdp, self.gamma, self.in_place = mdp, gamma, in_place
        # V_k, then 0 for termination. In place, V_k+1 follows, where later states read it.
        self._buffer = np.zeros(mdp.states * (1 + in_place) + 1)

    def apply_optimality(self, values: StateArray) -> StateArray:
        """v(s) ← max_a q(s, a)"""
        return self._run_sweep(values, lambda q, _: np.maximum.reduce(q))

    def apply_policy(self, policy: StateActionArray, values: StateArray) -> StateArray:
        """v(s) ← Σ_a π(a | s) q(s, a)"""
        return self._run_sweep(values, lambda q, states: np.add.reduce(q * policy.T[:, states]))

    def _run_sweep(
        self, values: StateArray, reduce_actions: Callable[[ActionStateArray, StateIndex], Array]
    ) -> StateArray:
        v, state_count = self._buffer, len(values)
        v[:state_count] = values
        new_values = v[state_count + 1 :] if self.in_place else np.empty(state_count)
        for states, reward, expect_discounted in self._groups:
            q = expect_discounted(v)  # γPv
            q += reward  # r + γPv
            if len(self._groups) == 1:
                return freeze_array(reduce_actions(q, states))
            new_values[states] = reduce_actions(q, states)
        return freeze_array(new_values.copy() if self.in_place else new_values)

    @cached_property
    def _groups(self) -> list[_Group]:
        mdp = self.mdp
        groups: Sequence[StateIndex] = split_range(0, mdp.states)
        successor = None
        if self.in_place:  # a move to an earlier state reads that state's new value
            reads_new = mdp.successor < mdp.moves.origin
            groups = _find_wavefronts(mdp, reads_new)
            successor = mdp.successor + reads_new * (mdp.states + 1)
        return [
            _Group(
                states,
                select_states(mdp.expected_reward, states),
                create_expectation(mdp, self.gamma, successor, states),
            )
            for states in groups
        ]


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
