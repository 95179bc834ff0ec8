"""Value iteration arranged for speed: the inner loop of `solve`, not a textbook algorithm.

Three techniques save sweeps on a large grid. Red-black ordering propagates values by two cells
a sweep. Successive over-relaxation multiplies each change by a factor ω. And the states are
sorted into blocks by distance from the largest reward, so that converged blocks are skipped.
The first two are from Young, Iterative Solution of Large Linear Systems, 1971. States that follow
one rule, such as ice, are updated together, with their own ω and each distinct move once.

Invariant: none of the three moves the fixed point, and every round ends with a check of all
blocks, the skipped ones too. So the loop ends only where one more sweep changes nothing.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..model.arrays import ActionStateArray, Array, StateArray, split_range
from ..model.backups import Backup, add_reward, create_backup
from ..model.mdp import MDP
from ..model.moves import SharedMoves
from ..model.precision import MAGNITUDE_FLOOR, TIE_TOLERANCE

_MAX_UNORDERED_STATES = 128  # up to here, the number of numpy calls dominates the cost
_BLOCK_SIZE = 4096  # states of one colour, whose arrays fit in the CPU cache
_SWEEPS_BETWEEN_CHECKS = 15  # a check costs several sweeps
_TARGET_ERROR = TIE_TOLERANCE / 5  # a change of (1 − γ) times this leaves at most this error
_MIN_TOLERANCE = 1.5e-15  # the rounding error of one backup, which no sweep removes
_MAX_SIDEWAYS = 0.4  # the estimate of the drift fails as it approaches 0, at 0.5
_STABILITY_MARGIN = 0.95  # the fraction of the largest stable over-relaxation that is used


class _Segment(NamedTuple):
    """States that are updated together."""

    values: Array  # a view
    backups: tuple[Backup, Backup]  # the plain one, and the over-relaxed one
    omega: float = 1.0


class Relaxation:
    def __init__(
        self, mdp: MDP, gamma: float, reward: ActionStateArray, floor: float, tolerance: float
    ) -> None:
        """A value has converged when its change is within `tolerance` of |value| + `floor`.

        The tolerance is at least the rounding error.
        """
        self._tolerance = max(tolerance, _TARGET_ERROR * (1 - gamma), _MIN_TOLERANCE)
        self._floor, self.values = floor + MAGNITUDE_FLOOR, np.zeros(mdp.states + 1)
        self._position: Array | slice = slice(-1)
        max_states = _MAX_UNORDERED_STATES * (4 if mdp.is_deterministic else 1)
        if mdp.shape is None or mdp.states <= max_states:
            back_up = create_backup(mdp, gamma, reward)
            self._blocks = [[_Segment(self.values[:-1], (back_up, back_up))]]
        else:
            self._blocks = self._create_blocks(mdp, mdp.shape, gamma, reward)
        self.max_omega = max(segment.omega for block in self._blocks for segment in block)

    def _create_blocks(
        self, mdp: MDP, shape: tuple[int, int], gamma: float, reward: ActionStateArray
    ) -> list[list[_Segment]]:
        """Each block has one segment for each colour and rule."""
        order, bounds = _order_states(mdp, shape, reward)
        position = np.full(mdp.states + 1, mdp.states)
        position[order], self._position = np.arange(len(order)), position[:-1]
        differs = mdp.successor[mdp.actions :, None] != mdp.successor[: mdp.actions]

        def create_segment(span: slice) -> _Segment:
            states, view = order[span], self.values[span]
            moves, probability = _merge_moves(mdp, differs.take(states, axis=-1))
            successor = np.array([*(mdp.successor[move].take(states) for move in moves), states])
            reads, own_reward = position.take(successor), reward.take(states, axis=1)
            plain = _bind_backup(probability, gamma, reads[:-1], own_reward)
            omega = _choose_omega(gamma, probability)
            if omega == 1 or (_mask_jumps(successor - states, shape) & (reads < mdp.states)).any():
                return _Segment(view, (plain, plain))
            # ω · q + (1 − ω) · v(s), with v(s) as one more move
            weights = np.column_stack((omega * gamma * probability, [1 - omega] * mdp.actions))
            relaxed = _bind_backup(weights, 1.0, reads, omega * own_reward)
            return _Segment(view, (plain, relaxed), omega)

        count = max(1, round(len(order) / 2 / _BLOCK_SIZE))
        groups = [split_range(start, stop, count) for start, stop in pairwise(bounds)]
        return [list(map(create_segment, spans)) for spans in zip(*groups, strict=True)]

    def get_values(self) -> StateArray:
        return self.values[self._position]

    def iterate_rounds(self, is_relaxed: bool) -> Iterator[float]:
        """Sweep until convergence. Yields each check's largest relative change."""
        values, reduce_max = self.values, np.maximum.reduce
        tolerance = self._tolerance * (self.max_omega**2 if is_relaxed else 1)
        blocks = [
            [(one.values, one.backups[is_relaxed]) for one in block] for block in self._blocks
        ]
        active = [segment for block in blocks for segment in block]
        while True:
            for view, back_up in active * _SWEEPS_BETWEEN_CHECKS:
                reduce_max(back_up(values), out=view)
            changes = [self._sweep_until_change(block, tolerance) for block in blocks]
            if not any(changes):
                return
            active = [
                segment
                for index, block in enumerate(blocks)
                if any(changes[max(index - 1, 0) : index + 2])
                for segment in block
            ]
            yield max(changes)

    def _sweep_until_change(self, block: list[tuple[Array, Backup]], tolerance: float) -> float:
        """The first relative change of a segment that is above `tolerance`, or 0."""
        for view, back_up in block:
            new = np.maximum.reduce(back_up(self.values))
            change = abs(new - view)
            change = np.maximum.reduce(change / (abs(new) + change + self._floor), initial=0)
            view[:] = new
            if change > tolerance:
                return float(change)
        return 0.0


def _order_states(
    mdp: MDP, shape: tuple[int, int], reward: ActionStateArray
) -> tuple[Array, list[int]]:
    """The active states by colour, rule and distance; and where the colour or the rule changes."""
    row, column = divmod(int(reward.argmax()) % mdp.states, shape[1])
    grid = np.add.outer(abs(np.arange(shape[0]) - row), abs(np.arange(shape[1]) - column)).ravel()
    states = np.flatnonzero(mdp.active_mask)
    group = ((grid & 1) * (np.max(mdp.rule_index) + 1) + mdp.rule_index)[states]
    key = group * sum(shape) + grid[states]
    order = key.astype(np.min_scalar_type(key.max(initial=0))).argsort(kind="stable")
    return states[order], [0, *sorted(set(np.bincount(group, minlength=1).cumsum().tolist()))]


def _merge_moves(mdp: MDP, differs: Array) -> tuple[list[int], Array]:
    """The distinct moves and their probabilities. `differs[m, a]` compares move A + m with a."""
    moves, probability = list(range(mdp.actions)), mdp.probability.copy()
    for move, row in enumerate(differs.any(axis=-1).tolist(), mdp.actions):
        if all(row):
            moves.append(move)
        else:
            probability[:, row.index(False)] += probability[:, move]
    return moves, probability[:, moves]


def _bind_backup(weights: Array, gamma: float, reads: Array, reward: ActionStateArray) -> Backup:
    """v ↦ reward + γ · weights @ v[reads]"""
    expect_values = SharedMoves(weights, 0).bind_expectation(gamma, reads, None)
    return add_reward(expect_values, reward) if reward.any() else expect_values


def _mask_jumps(offset: Array, shape: tuple[int, int]) -> Array:
    """The offsets between states that are neither equal nor adjacent."""
    stride = abs(offset)
    return (stride > 1) & (stride != shape[1])


def _choose_omega(gamma: float, probability: Array) -> float:
    """ω < 2 / (1 + drift) is stable, where drift is a good policy's discounted progress a step.

    The estimate holds for four moves between adjacent cells.
    """
    if len(probability) < 4:
        return 1.0
    sideways = min(probability.item(0, 1), probability.item(0, 3), _MAX_SIDEWAYS)
    drift = (1 - 4 * gamma**2 * sideways * (1 - sideways)) ** 0.5
    return float(1 + _STABILITY_MARGIN * (1 - drift) / (1 + drift))
