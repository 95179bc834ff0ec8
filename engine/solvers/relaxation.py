"""Value iteration arranged for speed: the inner loop of `solve`, not a textbook algorithm.

Three techniques save sweeps on a large grid. Red-black ordering propagates values by two cells
a sweep. Successive over-relaxation multiplies each change by a factor ω. And the states are
sorted into blocks by distance from the largest reward, so that converged blocks are skipped.
The first two are from Young, Iterative Solution of Large Linear Systems, 1971.

Invariant: none of the three moves the fixed point, and every round ends with a check of all
blocks, the skipped ones too. So the loop ends only where one more sweep changes nothing.
"""

from collections.abc import Iterator

import numpy as np

from ..model.arrays import ActionStateArray, Array, StateArray, split_range
from ..model.backups import Backup, create_backup
from ..model.mdp import MDP
from ..model.moves import select_states
from ..model.precision import MAGNITUDE_FLOOR, TIE_TOLERANCE

_MAX_UNORDERED_STATES = 128  # up to here, the number of numpy calls dominates the cost
_BLOCK_SIZE = 4096  # states of one colour, whose arrays fit in the CPU cache
_SWEEPS_BETWEEN_CHECKS = 15  # a check costs several sweeps
_TARGET_ERROR = TIE_TOLERANCE / 5  # a change of (1 − γ) times this leaves at most this error
_MIN_TOLERANCE = 1.5e-15  # the rounding error of one backup, which no sweep removes
_MAX_SIDEWAYS = 0.4  # the estimate of the drift fails as it approaches 0, at 0.5
_STABILITY_MARGIN = 0.95  # the fraction of the largest stable over-relaxation that is used

type Segment = tuple[Array, Backup]  # a view of some states' values, and their backup


def choose_relaxation_factor(mdp: MDP, gamma: float) -> float:
    """ω < 2 / (1 + drift) is stable, where drift is a good policy's discounted progress a step.

    The estimate holds for four moves between adjacent cells. Any other MDP gets ω = 1.
    """
    if mdp.is_deterministic or mdp.shape is None or mdp.states <= _MAX_UNORDERED_STATES:
        return 1.0
    stride = abs(mdp.next_state - mdp.moves.origin)
    if mdp.actions < 4 or not ((stride <= 1) | (stride == mdp.shape[1])).all():
        return 1.0
    sideways = min(mdp.probability.item(0, 1), mdp.probability.item(0, 3), _MAX_SIDEWAYS)
    drift = (1 - 4 * gamma**2 * sideways * (1 - sideways)) ** 0.5
    return 1 + _STABILITY_MARGIN * (1 - drift) / (1 + drift)


class Relaxation:
    def __init__(
        self,
        mdp: MDP,
        gamma: float,
        reward: ActionStateArray,
        omega: float,
        floor: float,
        tolerance: float,
    ) -> None:
        """A value has converged when its change is within `tolerance` of |value| + `floor`.

        The tolerance is at least the rounding error.
        """
        self.tolerance = max(tolerance, _TARGET_ERROR * (1 - gamma), _MIN_TOLERANCE) * omega**2
        self.floor = floor + MAGNITUDE_FLOOR
        self.values = np.zeros(mdp.states + 1)
        self.position: Array | slice = slice(-1)
        max_states = _MAX_UNORDERED_STATES * (4 if mdp.is_deterministic else 1)
        if mdp.shape is None or mdp.states <= max_states:
            self.blocks = [[(self.values[:-1], create_backup(mdp, gamma, reward))]]
            return

        order, red_count = _order_states(mdp, mdp.shape, reward)
        position = np.full(mdp.states + 1, mdp.states)
        position[order] = np.arange(len(order))
        successor, self.position = position.take(mdp.successor), position[:-1]

        def create_segment(span: slice) -> Segment:
            if omega == 1:
                return self.values[span], create_backup(mdp, gamma, reward, successor, order[span])
            states = order[span]
            own_position = position[states]
            reads = np.vstack((select_states(successor, states), own_position))
            own_reward = select_states(reward, order[span])
            return self.values[span], _create_relaxed_backup(mdp, gamma, omega, reads, own_reward)

        count = max(1, round(len(order) / 2 / _BLOCK_SIZE))
        red, black = split_range(0, red_count, count), split_range(red_count, len(order), count)
        self.blocks = [list(map(create_segment, spans)) for spans in zip(red, black, strict=True)]

    def get_values(self) -> StateArray:
        return self.values[self.position]

    def iterate_rounds(self) -> Iterator[float]:
        """Sweep until convergence. Yields each check's largest relative change."""
        values, reduce_max = self.values, np.maximum.reduce
        active = [segment for block in self.blocks for segment in block]
        while True:
            for view, back_up in active * _SWEEPS_BETWEEN_CHECKS:
                reduce_max(back_up(values), out=view)
            changes = [self._sweep_until_change(block) for block in self.blocks]
            if not any(changes):
                return
            active = [
                segment
                for index, block in enumerate(self.blocks)
                if any(changes[max(index - 1, 0) : index + 2])
                for segment in block
            ]
            yield max(changes)

    def _sweep_until_change(self, block: list[Segment]) -> float:
        """The first relative change of a segment that is above the tolerance, or 0."""
        for view, back_up in block:
            new = np.maximum.reduce(back_up(self.values))
            change = abs(new - view)
            change = np.maximum.reduce(change / (abs(new) + change + self.floor), initial=0)
            view[:] = new
            if change > self.tolerance:
                return float(change)
        return 0.0


def _create_relaxed_backup(
    mdp: MDP, gamma: float, omega: float, reads: Array, reward: ActionStateArray
) -> Backup:
    """ω · q + (1 − ω) · v(s). The last row of `reads` locates v(s), as one more move."""
    weights = np.hstack((omega * gamma * mdp.probability, np.full((mdp.actions, 1), 1 - omega)))
    multiply, reward = weights.dot, omega * reward
    if not reward.any():
        return lambda values: multiply(values.take(reads, mode="wrap"))

    def back_up(values: Array) -> ActionStateArray:
        q = multiply(values.take(reads, mode="wrap"))
        q += reward
        return q

    return back_up


def _order_states(mdp: MDP, shape: tuple[int, int], reward: ActionStateArray) -> tuple[Array, int]:
    """The active states, red before black and then by distance; and the number of red ones."""
    row, column = divmod(int(reward.argmax()) % mdp.states, shape[1])
    grid = np.add.outer(abs(np.arange(shape[0]) - row), abs(np.arange(shape[1]) - column))
    states = np.flatnonzero(mdp.active_mask)
    distance = grid.take(states)
    is_black = distance & 1
    key = (distance + is_black * sum(shape)).astype(np.min_scalar_type(2 * sum(shape)))
    return states[key.argsort(kind="stable")], len(states) - int(np.count_nonzero(is_black))
