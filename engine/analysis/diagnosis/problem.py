"""The Bellman equation that a table should satisfy, and the sweeps that solve it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from ...markov.evaluation import evaluate
from ...model.arrays import Array, StateActionArray, StateArray
from ...model.mdp import MDP
from ...planning.policy_evaluation import sweep_policy
from ...planning.sweeps import Sweeper
from ...planning.value_iteration import sweep_greedily
from ...solvers.solution import solve

type Bounds = tuple[Array, Array]  # lower and upper; they differ only after a tie in rounding

_MAX_HAND_STATES = 50  # rounding inside a sweep takes time quadratic in the number of states


@dataclass(frozen=True, eq=False)
class Problem:
    """Value iteration, policy evaluation or policy iteration. Each mistake is another Problem."""

    mdp: MDP
    gamma: float
    # Of sweeps 1, 2, …, where the last one repeats. None takes the maximum over actions.
    policies: tuple[StateActionArray | None, ...] = (None,)
    in_place: bool = False
    initial: StateArray | float = 0.0

    @cached_property
    def limit(self) -> StateArray:
        """v* or v_π. Raises `NoLimitError`."""
        if (policy := self.policies[-1]) is None:
            return solve(self.mdp, self.gamma).values
        return evaluate(self.mdp, policy, self.gamma)

    def get_policy(self, sweep: int | None) -> StateActionArray | None:
        return self.policies[-1 if sweep is None else min(max(sweep, 1), len(self.policies)) - 1]

    def compute_q(self, values: StateArray) -> StateActionArray:
        return self.mdp.compute_q(values, self.gamma).T

    def reduce_actions(self, q: StateActionArray, sweep: int | None = None) -> StateArray:
        if (policy := self.get_policy(sweep)) is None:
            return q.max(axis=1)
        return (np.where(policy > 0, q, 0) * policy).sum(axis=1)

    def back_up(self, table: Array) -> Array:
        """The Bellman operator, on a table of V or of Q."""
        if table.ndim == 1:
            return self.reduce_actions(self.compute_q(table))
        return self.compute_q(self.reduce_actions(table))

    def apply_sweep(self, values: StateArray, sweep: int, decimals: int | None = None) -> Bounds:
        """With `decimals`, an in-place sweep reads each new value rounded, as on paper."""
        if self.in_place and decimals is not None and self.mdp.states <= _MAX_HAND_STATES:
            results = np.array([values, values])
            read = results.copy()
            for state, side in np.ndindex(self.mdp.states, 2):
                results[side, state] = self.reduce_actions(self.compute_q(read[side]), sweep)[state]
                read[side, state] = round_bounds(results[side, state], decimals)[side]
            return results[0], results[1]
        if not self.in_place:
            values = self.reduce_actions(self.compute_q(values), sweep)
        elif (policy := self.get_policy(sweep)) is None:
            values = sweep_greedily(self._sweeper, values)
        else:
            values = sweep_policy(self._sweeper, policy, values)
        return values, values

    def generate_sweeps(self, decimals: int | None = None) -> Iterator[Bounds]:
        """V_0, V_1, … until they repeat. With `decimals`, each sweep reads rounded values."""
        low = high = np.broadcast_to(self.initial, self.mdp.states)
        for sweep in count(1):
            yield low, high
            new_low, new_high = self.apply_rounded_sweep((low, high), sweep, decimals)
            if sweep > len(self.policies) and (new_low == low).all() and (new_high == high).all():
                return
            low, high = new_low, new_high

    def apply_rounded_sweep(self, previous: Bounds, sweep: int, decimals: int | None) -> Bounds:
        """A sweep is monotone, so the bounds cover every way of rounding the ties."""
        if decimals is None:
            return self.apply_sweep(previous[0], sweep)
        low, high = round_bounds(previous[0], decimals)[0], round_bounds(previous[1], decimals)[1]
        bounds = self.apply_sweep(low, sweep, decimals)
        if (low == high).all():
            return bounds
        return bounds[0], self.apply_sweep(high, sweep, decimals)[1]

    @cached_property
    def _sweeper(self) -> Sweeper:
        return Sweeper(self.mdp, self.gamma, in_place=True)


def round_bounds(values: Array, decimals: int) -> Bounds:
    """Rounded with ties down, and with ties up. The margin absorbs binary rounding errors."""
    scaled = values * 10.0**decimals
    low, high = np.ceil(scaled - 0.500001), np.floor(scaled + 0.500001)
    return low / 10.0**decimals, high / 10.0**decimals


def mask_reachable(mdp: MDP) -> StateArray:
    """The states that some sequence of actions can enter from a start, terminal ones included.

    A table's terminating move can name a state in which actions have effects, such as the goal of
    Gymnasium's CliffWalking. No episode acts there, so that state is not reachable.
    """
    state, _action, move, _probability = mdp.moves.list_transitions()
    target = mdp.next_state.take(move)
    is_edge = ~(mdp.terminated.take(move) & mdp.decision_mask[target])
    successors: list[list[int]] = [[] for _ in range(mdp.states)]
    for source, successor in zip(state[is_edge].data, target[is_edge].data, strict=True):
        successors[source].append(successor)
    queue = np.flatnonzero(mdp.start).tolist()
    is_reachable = (mdp.start > 0).tolist()
    for source in queue:
        for successor in successors[source]:
            if not is_reachable[successor]:
                is_reachable[successor] = True
                queue.append(successor)
    return np.array(is_reachable)


def compute_cell_rewards(mdp: MDP) -> StateArray:
    """The reward that belongs to each state: its tile's, or in a table that of entering it."""
    if mdp.layout:
        default = np.where(mdp.decision_mask, mdp.step_reward, 0)
        rewards = np.array([tile.reward for tile in mdp.layout.tiles], float)[mdp.layout.cells]
        return np.where(np.isnan(rewards.ravel()), default, rewards.ravel())
    rewards, is_entry = np.zeros(mdp.states), mdp.next_state != mdp.moves.origin
    rewards[mdp.next_state[is_entry]] = mdp.reward[is_entry]
    return rewards


def mask_terminals(mdp: MDP) -> StateArray:
    if mdp.layout:
        is_terminal = np.array([tile.role in ("goal", "hole") for tile in mdp.layout.tiles])
        return is_terminal[mdp.layout.cells].ravel()
    return ~mdp.decision_mask
