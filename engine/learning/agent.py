"""What all agents share: a table of estimates, the step size, and the choice of actions.

Tables are nested lists, which are several times faster than numpy for single entries. An agent
reads only shapes, terminal states and available actions from the MDP, and keeps no reference to it.
"""

import pickle
from bisect import bisect
from dataclasses import KW_ONLY, InitVar, dataclass
from math import inf, sumprod
from random import Random
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array, freeze_array
from ..model.mdp import MDP, check_mdp, validate_problem
from ..validation import check_minimum, check_unit_interval
from .checks import Fixed, check_index, check_transition, convert_initial
from .exploration import compute_softmax, sample_index
from .features import LinearTable
from .updates import Experience, Pair, Row, Update, UpdateRecorder, V, copy_row


@dataclass(eq=False, repr=False)
class Agent(UpdateRecorder):
    """The base class of all agents: a table of estimates, and a rule that updates it.

    A subclass writes `observe_transition`, and changes `self.table[state][action]` there. Frames
    show what that table holds. To record an update for `run_step` too, pass its target to
    `update_estimate` instead. Actions are uniformly random, unless the subclass writes
    `select_action`, or derives from an ε-greedy agent such as `QLearning`.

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
    initial: Fixed[ArrayLike] = Fixed(0.0)

    learns_q: ClassVar[bool] = True  # or else V, in column `V` of the table
    needs_next_action: ClassVar[bool] = False  # a′ is chosen before the update, as in SARSA
    has_traces: ClassVar[bool] = False

    def __post_init__(self, mdp: MDP) -> None:
        self.gamma = validate_problem(mdp, self.gamma)
        if self.alpha is not None:
            check_unit_interval("alpha", self.alpha)
            self.alpha = float(self.alpha)
        if self.alpha_exponent is not None:
            check_unit_interval("alpha_exponent", self.alpha_exponent)
        self.random = Random(0).random  # a bound method is twice as fast as a lookup
        self.available_actions, self.active_mask = mdp.available_actions, mdp.active_mask
        self.actions = [list(range(mdp.actions))] * mdp.states  # the available ones, by state
        for state in np.flatnonzero(~mdp.available_actions.all(axis=1)):
            self.actions[state] = np.flatnonzero(mdp.available_actions[state]).tolist()
        self.table = self.build_table(mdp).tolist()
        self.counts = [[0] * len(row) for row in self.table]  # N: updates from real experience
        self.has_diverged = False  # only a linear agent can; it then makes no more updates
        self.traces: dict[Pair, float] = {}
        self.latest_step: Experience | None = None  # of a `TrainingSession`
        self.reset_records(mdp.states)
        self.initialize_memory()

    def __deepcopy__(self, memo: object) -> Self:
        return pickle.loads(pickle.dumps(self))  # deepcopy would share the state of `random`

    def initialize_memory(self) -> None:
        """Check a subclass's own parameters, and create its own state."""

    def build_table(self, mdp: MDP) -> Array:
        """(S, columns): the initial estimates."""
        initial = convert_initial(self.initial, mdp, mdp.actions)
        return np.where(mdp.available_actions, initial, -inf)

    def select_action(self, state: int) -> int:
        """Sample an available action from the behaviour policy."""
        if type(state) is not int or not 0 <= state < len(self.actions):
            check_index("state", state, len(self.actions))
        return self.sample_action(state)

    def sample_action(self, state: int) -> int:
        """As `select_action`, for a valid `state`."""
        return self.sample_uniform_action(state)

    def sample_uniform_action(self, state: int) -> int:
        """Any available action, with equal probability."""
        actions = self.actions[state]
        return actions[int(self.random() * len(actions))]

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
        step = state, action, reward, next_state, terminated, next_action
        if step != self.latest_step:  # which comes from the MDP, and so is valid
            check_transition(self.available_actions, step)
            if terminated or not self.needs_next_action:
                next_action = None
            elif next_action is None:
                next_action = self.select_action(next_state)
            step = *step[:5], next_action
        self.learn_from_step(step)

    def learn_from_step(self, experience: Experience) -> None:
        """The update rule: `observe_transition`, for valid arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define observe_transition.")

    def end_episode(self) -> None:
        """Finish the episode, whether it terminated or was truncated."""
        self.traces.clear()

    @property
    def values(self) -> Array:
        """(S,): a read-only copy of V(s). To change an estimate, assign to `table`."""
        return freeze_array(self.extract_values(np.array(self.table), self.active_mask))

    @property
    def q(self) -> Array:
        """(S, A): a read-only copy of Q(s, a), which is −inf for an unavailable action."""
        return freeze_array(self.extract_q(np.array(self.table), self.active_mask))

    @classmethod
    def extract_values(cls, table: Array, active_mask: Array) -> Array:
        """(S,): V(s), from a copy of `table`."""
        return np.where(active_mask, table.max(axis=1) if cls.learns_q else table[:, V], 0.0)

    @classmethod
    def extract_q(cls, table: Array, active_mask: Array) -> Array:
        """(S, A): Q(s, a), from a copy of `table`."""
        if not cls.learns_q:
            raise AttributeError("A prediction agent estimates V, and has no q.")
        return np.where(active_mask[:, None] | (table == -inf), table, 0.0)

    def count_update(self, state: int, column: int) -> float:
        """Count one more update of an entry from real experience, and return its step size."""
        self.counts[state][column] += 1
        if self.alpha is None or self.alpha_exponent:
            return self.get_step_size(state, column)
        return self.alpha

    def get_step_size(self, state: int, column: int) -> float:
        """α · N^−p"""
        alpha, exponent = self.alpha, self.alpha_exponent
        if alpha is None:
            alpha, exponent = 1.0, 1.0 if exponent is None else exponent
        return alpha / (self.counts[state][column] or 1) ** exponent if exponent else alpha

    def update_estimate(self, state: int, column: int, target: float) -> None:
        """estimate ← estimate + α [target − estimate], with a record of the update.

        The record splits `target` into the step's reward and the value that follows from it.
        """
        step = self.latest_step
        if step and step[0] == state and self.gamma:
            next_value = (target - step[2]) / self.gamma
            self.apply_target(step, column, target, next_value)
        else:
            experience = state, column, target, state, False, None
            self.apply_target(experience, column, target, 0.0, next_state=None)

    def apply_target(
        self, experience: Experience, column: int, target: float, next_value: float, **details: Any
    ) -> None:
        """As `update_estimate`, with the arguments of `record_update`."""
        row, alpha = self.table[experience[0]], self.count_update(experience[0], column)
        old = row[column]
        row[column] = old + alpha * (target - old)
        self.record_update(experience, column, old, alpha, next_value, **details)

    def is_exploratory(self, state: int, action: int) -> bool | None:
        """Whether `action` is not greedy now. None for an agent that has no Q."""
        return self.table[state][action] < max(self.table[state]) if self.learns_q else None

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        """Q(s, ·) and the Q(s′, ·) that `update` read, as they were before it."""
        if not self.learns_q:
            return None, None
        table = self.table
        return copy_row(table, update.state, update), copy_row(table, update.next_state, update)

    def change_mdp(self, mdp: MDP) -> None:
        """Keep every estimate in an MDP of the same shape, and initialize newly active states.

        A linear agent's weights already give the estimates of those states.
        """
        self.check_compatible(mdp)
        new_states = np.flatnonzero(mdp.active_mask & ~self.active_mask).tolist()
        if new_states and not isinstance(self.table, LinearTable):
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


@dataclass(eq=False, repr=False)
class PredictionAgent(Agent):
    """An `Agent` that follows a fixed policy, and estimates its V(s).

    Args:
        policy: (S, A) probabilities, or (S,) action numbers. By default the uniform policy.
    """

    _: KW_ONLY
    policy: Fixed[ArrayLike | None] = Fixed(None)

    learns_q = False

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

    def sample_action(self, state: int) -> int:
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

    def sample_action(self, state: int) -> int:
        q = self.table[state]
        if self.temperature is not None:
            return sample_index(compute_softmax(q, self.temperature), self.random())
        if self.random() < self.epsilon:
            return self.sample_uniform_action(state)
        maximum = max(q)
        return q.index(maximum) if q.count(maximum) == 1 else self.select_greedy_action(q)

    def select_greedy_action(self, q: list[float]) -> int:
        """Ties are broken at random: an agent that takes the first never leaves the start."""
        maximum = max(q)
        action = q.index(maximum)
        for _ in range(int(self.random() * q.count(maximum))):
            action = q.index(maximum, action + 1)
        return action

    def compute_expected_q(self, state: int) -> float:
        """Σ_a π(a | s) Q(s, a), for the behaviour policy π."""
        q, actions = self.table[state], self.actions[state]
        if len(actions) < len(q):
            q = [q[action] for action in actions]
        if self.temperature is not None:
            return sumprod(compute_softmax(q, self.temperature), q)
        return (1 - self.epsilon) * max(q) + self.epsilon * sum(q) / len(q)
