"""What all agents share: a table of estimates, the step size, and the choice of actions.

Tables are nested lists, which are several times faster than numpy for single entries. An agent
reads only shapes, terminal states and available actions from the MDP, and keeps no reference to it.
"""

import pickle
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass
from math import inf, sumprod
from random import Random
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array
from ..model.mdp import MDP, check_mdp, validate_problem
from ..validation import check_minimum, check_unit_interval
from .checks import convert_initial, guard_observe_transition, guard_select_action
from .exploration import compute_softmax, sample_index
from .features import LinearTable
from .updates import Pair, Row, Update, UpdateRecorder, V


@dataclass(eq=False, repr=False)
class Agent(UpdateRecorder, ABC):
    """The base class of all agents: a table of estimates, and a rule that updates it.

    A subclass writes `observe_transition`. It sets `self.next_value` to the value from which it
    bootstraps, and passes its target to `update_estimate`. Argument checks and the records of
    updates are inherited.

    Args:
        mdp: The MDP, of which only shapes, terminal states and available actions are read.
        gamma: The discount factor γ, from 0 to 1.
        alpha: The step size α, from 0 to 1. None gives the sample mean: α = 1 and p = 1.
        alpha_exponent: p, for a step size α · N^−p at an entry's N-th update. By default 0.
        initial: The first estimate in non-terminal states: a number, (S,), or for Q (S, A).

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """

    mdp: InitVar[MDP]
    gamma: float
    alpha: float | None = 0.1
    _: KW_ONLY
    alpha_exponent: float | None = None
    initial: ArrayLike = 0.0

    needs_next_action: ClassVar[bool] = False  # a′ is chosen before the update, as in SARSA
    has_traces: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        guards: dict[str, Callable[..., object]] = {
            "select_action": guard_select_action,
            "observe_transition": guard_observe_transition,
        }
        for name in guards.keys() & vars(cls).keys():
            setattr(cls, name, guards[name](vars(cls)[name]))

    def __post_init__(self, mdp: MDP) -> None:
        self.gamma = validate_problem(mdp, self.gamma)
        self._set_step_size()
        self.random = Random(0).random  # a bound method is twice as fast as a lookup
        self.available_actions = mdp.available_actions
        self.active_mask = mdp.active_mask
        self.table: list[list[float]] = self.build_table(mdp).tolist()
        self.counts = [[0] * len(row) for row in self.table]  # N: updates from real experience
        self.has_diverged = False  # only a linear agent can; it then makes no more updates
        self.traces: dict[Pair, float] = {}
        self.reset_records(mdp.states)
        self.initialize_memory()

    def __deepcopy__(self, memo: object) -> Self:
        return pickle.loads(pickle.dumps(self))  # deepcopy would share the state of `random`

    def initialize_memory(self) -> None:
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
        """Learn from one step. The action need not come from `select_action`.

        An agent that needs a′, such as SARSA, samples `next_action` if it is None. Raises
        ValueError for an invalid state, an unavailable action, or a reward that is not finite.
        """

    def end_episode(self) -> None:
        """Finish the episode, whether it terminated or was truncated."""
        self.traces.clear()

    def copy_linear_table(self) -> LinearTable | None:
        """For a frame. None for a tabular agent, whose frames share a log of changed rows."""
        return None

    def select_exploring_action(self, state: int) -> int:
        """The first action of an exploring start."""
        return self.select_action(state)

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
        """(S,): V(s), from a copy of `table`."""
        return np.where(active_mask, table[:, V], 0.0)

    @staticmethod
    def extract_q(table: Array, active_mask: Array) -> Array:
        """(S, A): Q(s, a), from a copy of `table`."""
        raise AttributeError("A prediction agent estimates V, and has no q.")

    def update_estimate(
        self,
        state: int,
        column: int,
        target: float,
        table: list[list[float]] | None = None,
        is_planning: bool = False,
    ) -> None:
        """estimate ← estimate + α [target − estimate], in `table` or else in the agent's own."""
        if not is_planning:
            self.counts[state][column] += 1
        alpha = self.get_step_size(state, column) if self._exponent else self._scale
        row = (table or self.table)[state]
        old = row[column]
        new = old + alpha * (target - old)
        self.record_update(state, column, old, new, alpha)
        row[column] = new

    def update_traced_estimates(self, error: float) -> None:
        """estimate ← estimate + α · error · z, for each entry that has a trace z."""
        for (state, column), z in self.traces.items():
            alpha = self.get_step_size(state, column) if self._exponent else self._scale
            row = self.table[state]
            old = row[column]
            new = old + alpha * error * z
            self.record_update(state, column, old, new, alpha, z, error)
            row[column] = new

    def get_step_size(self, state: int, column: int) -> float:
        """α · N^−p"""
        return self._scale / (self.counts[state][column] or 1) ** self._exponent

    def is_exploratory(self, state: int, action: int) -> bool | None:
        """Whether `action` is not greedy now. None for an agent that has no Q."""
        return None

    def change_mdp(self, mdp: MDP) -> None:
        """Keep every estimate in an MDP of the same shape, and initialize newly active states."""
        self.check_compatible(mdp)
        if new_states := np.flatnonzero(mdp.active_mask & ~self.active_mask).tolist():
            initial_table = self.build_table(mdp)
            for state in new_states:
                if self.latest_updates[state] is None:
                    self.table[state] = initial_table[state].tolist()
        self.active_mask = mdp.active_mask

    def check_compatible(self, mdp: MDP) -> None:
        """Raise ValueError unless `mdp` has the states and actions of the agent's MDP."""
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
        self._exponent = float(exponent)


@dataclass(eq=False, repr=False)
class PredictionAgent(Agent):
    """An `Agent` that follows a fixed policy, and estimates its V(s).

    Args:
        policy: (S, A) probabilities, or (S,) action numbers. By default the uniform policy.
    """

    _: KW_ONLY
    policy: ArrayLike | None = None

    def __post_init__(self, mdp: MDP) -> None:
        super().__post_init__(mdp)
        self.probabilities = self.follow_policy(mdp, self.policy)

    def follow_policy(self, mdp: MDP, policy: ArrayLike | None, name: str = "policy") -> Array:
        """Select actions from `policy`, and return its (S, A) probabilities."""
        available = mdp.available_actions
        uniform = available / available.sum(axis=1, keepdims=True)
        given = uniform if policy is None else mdp.validate_policy(policy, name).T
        probabilities = np.where(mdp.decision_mask[:, None], given, uniform)
        self._cumulative: list[list[float]] = probabilities.cumsum(axis=1).tolist()
        return probabilities

    def build_table(self, mdp: MDP) -> Array:
        return convert_initial(self.initial, mdp, 1)

    def select_action(self, state: int) -> int:
        cumulative = self._cumulative[state]
        return bisect(cumulative, self.random() * cumulative[-1])


@dataclass(eq=False, repr=False)
class ControlAgent(Agent):
    """An `Agent` that estimates Q(s, a), and acts on it.

    Args:
        epsilon: The probability ε of a random action, from 0 to 1.
        temperature: If it is given, actions come from the softmax of Q / temperature instead.
    """

    epsilon: float = 0.1
    _: KW_ONLY
    temperature: float | None = None

    def __post_init__(self, mdp: MDP) -> None:
        check_unit_interval("epsilon", self.epsilon)
        if self.temperature is not None:
            check_minimum("temperature", self.temperature, is_finite=True, is_strict=True)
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

    def select_action(self, state: int) -> int:
        q = self.table[state]
        if self.temperature is not None:
            return sample_index(compute_softmax(q, self.temperature), self.random())
        if self.random() < self.epsilon:
            return self.select_exploring_action(state)
        maximum = max(q)
        return q.index(maximum) if q.count(maximum) == 1 else self.select_greedy_action(q)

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
        return (1 - self.epsilon) * max(q) + self.epsilon * sum(q) / len(q)

    def is_exploratory(self, state: int, action: int) -> bool:
        return self.table[state][action] < max(self.table[state])

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        next_row = None if update.next_state is None else tuple(self.table[update.next_state])
        return tuple(self.table[update.state]), next_row
