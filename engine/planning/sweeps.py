"""A sweep: one backup of every state, synchronous or in place."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import (
    ActionStateArray,
    Array,
    MoveArray,
    StateArray,
    StateIndex,
    freeze_array,
    split_range,
)
from ..model.backups import create_expectation
from ..model.mdp import MDP
from ..model.moves import Expectation, select_states
from ..validation import convert_to_floats


class _Group(NamedTuple):
    """States that are backed up together."""

    states: StateIndex
    reward: ActionStateArray  # r(s, a)
    expect_discounted: Expectation  # v ↦ γPv, which is γ Σ p(s′ | s, a) v(s′)


class Sweeper:
    """The action values of a sweep, for groups of states that can be backed up together."""

    def __init__(self, mdp: MDP, gamma: float, in_place: bool = False) -> None:
        self.mdp, self.gamma, self.in_place = mdp, gamma, in_place
        # V_k, then 0 for termination. In place, V_k+1 follows, where later states read it.
        self._buffer = np.zeros(mdp.states * (1 + in_place) + 1)

    def generate_backups(
        self, previous: StateArray, values: StateArray
    ) -> Iterator[tuple[StateIndex, ActionStateArray]]:
        """Each group's states, and q(s, a) = r + γ Σ p(s′ | s, a) V(s′) with one row an action.

        The caller then writes `values[states]`. In place, later groups read those for V(s′).
        """
        buffer, state_count = self._buffer, len(previous)
        buffer[:state_count] = previous
        for states, reward, expect_discounted in self._groups:
            q = expect_discounted(buffer)
            q += reward
            yield states, q
            if self.in_place:
                buffer[state_count + 1 :][states] = values[states]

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


def validate_initial(mdp: MDP, initial: ArrayLike) -> StateArray:
    values = convert_to_floats("initial", initial)
    if values.shape not in ((), (mdp.states,), mdp.shape) or not np.isfinite(values).all():
        raise ValueError(f"initial must be a finite number, or {mdp.states} finite numbers.")
    return freeze_array(np.where(mdp.active_mask, values.ravel(), 0.0))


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
