"""What all agents share: a table of estimates, the step size, and the choice of actions.

Tables are nested lists, which are several times faster than numpy for single entries. An agent
reads only shapes, terminal states and available actions from the MDP, and keeps no reference to it.
"""

import pickle
from abc import ABC, abstractmethod
from bisect import bisect
from dataclasses import KW_ONLY, InitVar, dataclass
from math import inf, sumprod
from random import Random
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array
from ..model.mdp import MDP, check_mdp, validate_problem
from ..validation import check_unit_interval
from .checks import check_arguments, check_number, convert_initial, get_unchecked
from .exploration import compute_softmax, sample_index
from .updates import Pair, UpdateFields, V


@dataclass(eq=False, repr=False)
class Agent(ABC):
    """The step size is α · N^−p, for p = `alpha_exponent` and N updates of the entry.

    By default p is 0. `alpha=None` means α = 1, and by default p = 1: the sample mean.
    `initial` is the first estimate in non-terminal states: a number, or an array.
    """

    mdp: InitVar[MDP]
    gamma: float
    alpha: float | None = 0.1
    _: KW_ONLY
    alpha_exponent: float | None = None
    initial: ArrayLike = 0.0

    needs_next_action: ClassVar[bool] = False  # a′ is chosen before the update, as in SARSA
    has_traces: ClassVar[bool] = False

    def __post_init__(self, mdp: MDP) -> None:
        self.gamma = validate_problem(mdp, self.gamma)
        self._set_step_size()
        self.random = Random(0).random  # a bound method is twice as fast as a lookup
        self.available_actions = mdp.available_actions
        self.active_mask = mdp.active_mask
        self.table: list[list[float]] = self.build_table(mdp).tolist()
        self.counts = [[0] * len(row) for row in self.table]  # N: updates from real experience
        # A cache of each row's argmax, and an upper bound on its other entries.
        self._argmax, self._runner_up = [0] * mdp.states, [inf] * mdp.states
        self.traces: dict[Pair, float] = {}
        self.latest_updates: list[UpdateFields | None] = [None] * mdp.states
        self.changed_states: set[int] = set()  # since the last frame
        self.update_log: list[UpdateFields] | None = None  # a list while a step is recorded
        self.initialize_memory()

    def __deepcopy__(self, memo: object) -> Self:
        return pickle.loads(pickle.dumps(self))  # deepcopy would share the state of `random`

    def initialize_memory(self) -> None:  # noqa: B027
        """Check a subclass's own parameters, and create its own state."""

    @abstractmethod
    def build_table(self, mdp: MDP) -> Array:
        """(S, columns): the initial estimates."""

    @abstractmethod
    def select_action(self, state: int) -> int:
        """Sample an available action from the behaviour policy."""

    @abstractmethod
    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        """Learn from one step. The action need not come from `select_action`."""

    def end_episode(self) -> None:
        """Finish the episode, whether it terminated or was truncated."""
        self.traces.clear()

    def select_exploring_action(self, state: int) -> int:
        """The first action of an exploring start."""
        return get_unchecked(type(self).select_action)(self, state)

    @property
    def values(self) -> Array:
        """(S,): V(s)."""
        return self.extract_values(np.array(self.table), self.active_mask)

    @property
    def q(self) -> Array:
        """(S, A): Q(s, a), which is −inf for an unavailable action."""
        return self.extract_q(np.array(self.table), self.active_mask)

    @staticmethod
    def extract_values(table: Array, active_mask: Array) -> Array:
        return np.where(active_mask, table[:, V], 0.0)

    @staticmethod
    def extract_q(table: Array, active_mask: Array) -> Array:
        raise AttributeError("A prediction agent estimates V, and has no q.")

    def update_estimate(
        self,
        state: int,
        column: int,
        reward: float,
        discount: float,
        next_state: int | None,
        next_column: int | None,
        next_value: float,
        is_planning: bool = False,
    ) -> None:
        """estimate ← estimate + α [reward + discount · next_value − estimate]

        `next_state` and `next_column` only record where `next_value` was read. This is the
        innermost function of training, so it inlines `record_update`.
        """
        if not is_planning:
            self.counts[state][column] += 1
        alpha = self.get_step_size(state, column) if self._is_decaying else self._scale
        row = self.table[state]
        old = row[column]
        row[column] = new = old + alpha * (reward + discount * next_value - old)
        if column != self._argmax[state] and new > self._runner_up[state]:
            self._runner_up[state] = new
        self.latest_updates[state] = update = (
            state, column, old, new, alpha,
            reward, discount, next_state, next_column, next_value, is_planning,
        )  # fmt: skip
        self.changed_states.add(state)
        if self.update_log is not None:
            self.update_log.append(update)

    def update_traced_estimates(
        self, error: float, reward: float, next_state: int, next_column: int | None, value: float
    ) -> None:
        """estimate ← estimate + α · error · z, for each trace z. The rest is only recorded."""
        table, argmax, runner_up = self.table, self._argmax, self._runner_up
        for (state, column), z in self.traces.items():
            alpha = self.get_step_size(state, column) if self._is_decaying else self._scale
            old = table[state][column]
            table[state][column] = new = old + alpha * error * z
            if new > runner_up[state] and column != argmax[state]:
                runner_up[state] = new
            self.latest_updates[state] = update = (
                state, column, old, new, alpha,
                reward, self.gamma, next_state, next_column, value, False, None, None, z, error,
            )  # fmt: skip
            self.changed_states.add(state)
            if self.update_log is not None:
                self.update_log.append(update)

    def get_step_size(self, state: int, column: int) -> float:
        """α · N^−p"""
        return self._scale / (self.counts[state][column] or 1) ** self._exponent

    def record_update(self, update: UpdateFields) -> None:
        """Every change of the table must be followed by this call."""
        state, column = update[0], update[1]
        if column != self._argmax[state]:
            self._runner_up[state] = max(self._runner_up[state], self.table[state][column])
        self.latest_updates[state] = update
        self.changed_states.add(state)
        if self.update_log is not None:
            self.update_log.append(update)

    def change_mdp(self, mdp: MDP) -> None:
        """Keep every estimate in an MDP of the same shape, and initialize newly active states."""
        self.check_compatible(mdp)
        if new_states := np.flatnonzero(mdp.active_mask & ~self.active_mask).tolist():
            initial_table = self.build_table(mdp)
            for state in new_states:
                if self.latest_updates[state] is None:
                    self.table[state] = initial_table[state].tolist()
                    self._runner_up[state] = inf
        self.active_mask = mdp.active_mask

    def check_compatible(self, mdp: MDP) -> None:
        check_mdp(mdp)
        shape, expected = mdp.available_actions.shape, self.available_actions.shape
        if shape != expected:
            raise ValueError(f"mdp has (states, actions) = {shape}; the agent has {expected}.")
        if not np.array_equal(mdp.available_actions, self.available_actions):
            raise ValueError("mdp.available_actions differs from that of the agent's MDP.")

    def _set_step_size(self) -> None:
        if self.alpha is not None:
            check_unit_interval("alpha", self.alpha)
        if self.alpha_exponent is not None:
            check_unit_interval("alpha_exponent", self.alpha_exponent)
        self._scale = 1.0 if self.alpha is None else float(self.alpha)
        exponent = self.alpha is None if self.alpha_exponent is None else self.alpha_exponent
        self._exponent, self._is_decaying = float(exponent), bool(exponent)


@dataclass(eq=False, repr=False)
class PredictionAgent(Agent):
    """Estimates V(s) of a fixed (S, A) `policy`, by default the uniform one, and follows it."""

    _: KW_ONLY
    policy: ArrayLike | None = None

    def __post_init__(self, mdp: MDP) -> None:
        super().__post_init__(mdp)
        available = mdp.available_actions
        uniform = available / available.sum(axis=1, keepdims=True)
        policy = uniform if self.policy is None else mdp.validate_policy(self.policy).T
        self.probabilities = np.where(mdp.decision_mask[:, None], policy, uniform)
        self._cumulative: list[list[float]] = self.probabilities.cumsum(axis=1).tolist()

    def build_table(self, mdp: MDP) -> Array:
        return convert_initial(self.initial, mdp, 1)

    @check_arguments
    def select_action(self, state: int) -> int:
        cumulative = self._cumulative[state]
        return bisect(cumulative, self.random() * cumulative[-1])


@dataclass(eq=False, repr=False)
class ControlAgent(Agent):
    """Estimates Q(s, a). Explores ε-greedily, or by softmax if `temperature` is given."""

    epsilon: float = 0.1
    _: KW_ONLY
    temperature: float | None = None

    def __post_init__(self, mdp: MDP) -> None:
        check_unit_interval("epsilon", self.epsilon)
        if self.temperature is not None:
            check_number("temperature", self.temperature, is_positive=True)
        super().__post_init__(mdp)
        self.actions = [list(range(mdp.actions))] * mdp.states  # the available ones, by state
        for state in np.flatnonzero(~mdp.available_actions.all(axis=1)):
            self.actions[state] = np.flatnonzero(mdp.available_actions[state]).tolist()

    def build_table(self, mdp: MDP) -> Array:
        initial = convert_initial(self.initial, mdp, mdp.actions)
        return np.where(mdp.available_actions, initial, -inf)

    @staticmethod
    def extract_q(table: Array, active_mask: Array) -> Array:
        return np.where(active_mask[:, None] | (table == -inf), table, 0.0)

    @staticmethod
    def extract_values(table: Array, active_mask: Array) -> Array:
        return np.where(active_mask, table.max(axis=1), 0.0)

    @check_arguments
    def select_action(self, state: int) -> int:
        q = self.table[state]
        if self.temperature is not None:
            return sample_index(compute_softmax(q, self.temperature), self.random())
        if self.random() < self.epsilon:
            return self.select_exploring_action(state)
        action = self._argmax[state]
        if q[action] > self._runner_up[state]:
            return action
        action = self.find_argmax(state)
        return action if q[action] > self._runner_up[state] else self.select_greedy_action(q)

    def find_argmax(self, state: int) -> int:
        """The first action that maximizes Q(state, ·). The row is scanned only if it has to be."""
        q, action = self.table[state], self._argmax[state]
        if not q[action] > self._runner_up[state]:
            ascending = q.copy()
            ascending.sort()
            self._argmax[state] = action = q.index(ascending.pop())
            self._runner_up[state] = ascending[-1] if ascending else -inf
        return action

    def select_greedy_action(self, q: list[float]) -> int:
        """Ties are broken at random: an agent that takes the first never leaves the start."""
        maximum = max(q)
        action = q.index(maximum)
        for _ in range(int(self.random() * q.count(maximum))):
            action = q.index(maximum, action + 1)
        return action

    def select_exploring_action(self, state: int) -> int:
        actions = self.actions[state]
        return actions[int(self.random() * len(actions))]

    def compute_expected_q(self, state: int) -> float:
        """Σ_a π(a | s) Q(s, a), for the behaviour policy π."""
        q, actions = self.table[state], self.actions[state]
        if len(actions) < len(q):
            q = [q[action] for action in actions]
        if self.temperature is not None:
            return sumprod(compute_softmax(q, self.temperature), q)
        maximum = self.table[state][self.find_argmax(state)]
        return (1 - self.epsilon) * maximum + self.epsilon * sum(q) / len(q)
