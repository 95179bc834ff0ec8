"""A finite MDP."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..validation import (
    check_integer,
    check_type,
    check_unit_interval,
    convert_to_floats,
    format_position,
)
from .arrays import (
    ActionStateArray,
    Array,
    MoveArray,
    StateActionArray,
    StateArray,
    mask_maxima,
    pad_terminal,
)
from .displayable import Displayable
from .gymnasium_table import read_environment
from .layout import GridLayout
from .matrices import read_arrays, write_arrays
from .moves import DenseRows, ListedMoves, SharedMoves, TableIndex
from .precision import ROUNDING_NOISE
from .tables import Names, mix_rows, read_table


class Outcome(NamedTuple):
    """One entry of a Gymnasium `P` table."""

    probability: float
    next_state: int
    reward: float
    terminated: bool


@dataclass(frozen=True, eq=False, repr=False)
class MDP(Displayable):
    """A finite Markov decision process, with S states and A actions. It is immutable.

    Get one from `world.mdp`, `MDP.from_table`, `MDP.from_arrays` or `MDP.from_gymnasium`. The
    constructor's arguments, and the fields that are not listed here, are the engine's storage.

    Attributes:
        start: (S,) probabilities of the first state.
        decision_mask: (S,) mask of the states in which the agent chooses an action.
        goal: (S,) mask of the states in which termination is a success.
        shape: The grid's (height, width), or None. A cell's state is row · width + column.

    >>> mdp = engine.MDP.from_table({0: {0: [(1.0, 0, 1.0, False)], 1: [(1.0, None, 5.0, True)]}})
    >>> mdp.states, mdp.actions
    (1, 2)
    >>> mdp.compute_q(engine.solve(mdp, 0.5).values, 0.5).T.tolist()
    [[3.5, 5.0]]
    """

    probability: Array  # (A, M) on a grid; one for each move in a table
    next_state: MoveArray
    terminated: MoveArray
    reward: MoveArray
    start: StateArray  # the initial state distribution
    decision_mask: StateArray  # the states in which the agent chooses an action
    goal: StateArray  # the states in which termination is a success
    shape: tuple[int, int] | None = None  # of the grid, if there is one
    step_reward: float = 0.0  # the reward of an ordinary move
    table_index: TableIndex | None = None  # None on a grid
    failure_mask: MoveArray | bool = False  # terminating moves that fail, even in a goal state
    layout: GridLayout | None = None  # of a world, for drawing
    names: Names = (None, None)
    rule_index: StateArray | int = 0  # states with one index repeat the same moves; only for speed

    # Every algorithm reads these, so they are computed with the MDP.
    moves: SharedMoves | ListedMoves = field(init=False)
    successor: MoveArray = field(init=False)  # the next state, or S on termination
    dense_rows: DenseRows | None = field(init=False)  # for a table with few zeros
    expected_reward: ActionStateArray = field(init=False)  # r(s, a)
    reward_magnitude: ActionStateArray = field(init=False)  # E[|reward|]
    choice_mask: ActionStateArray = field(init=False)  # available actions of decision states
    active_mask: StateArray = field(init=False)  # false where the value is 0 by definition
    has_single_reward: bool = field(init=False)  # one nonzero reward, only on termination
    min_probability: float = field(init=False)  # the smallest positive one of a move

    def __post_init__(self) -> None:
        set_field = partial(object.__setattr__, self)
        set_field("successor", np.where(self.terminated, self.states, self.next_state))
        if self.table_index is None:
            set_field("moves", SharedMoves(self.probability, self.states))
            set_field("dense_rows", None)
        else:
            set_field("moves", moves := ListedMoves(self.probability, self.table_index))
            set_field("dense_rows", moves.build_dense_rows(self.successor))
        set_field("expected_reward", self.compute_expected_reward(self.reward))
        set_field("reward_magnitude", self.moves.compute_expectation(abs(self.reward)))
        set_field("choice_mask", np.logical_and(self.available_actions.T, self.decision_mask))
        has_reward = self.reward != 0
        has_effect = self.moves.sum_by_state(has_reward | ~self.terminated) > 0
        set_field("active_mask", self.decision_mask | has_effect)
        rewards = self.reward[has_reward]
        is_single = (rewards == rewards[:1]).all() and self.terminated[has_reward].all()
        set_field("has_single_reward", bool(is_single))
        set_field(
            "min_probability", float(self.probability.min(where=self.probability > 0, initial=1))
        )

    @staticmethod
    def from_table(P: Any, start: Any = None, goals: Any = None) -> MDP:  # noqa: N803
        """P[s][a] = [(probability, next_state, reward, terminated), …], in dicts or lists.

        States and actions are numbers from 0, or names: see `state_names` and `action_names`.
        `start` is a state or an (S,) distribution. `goals` lists states, or is an (S,) mask.

        Raises:
            ValueError: A row is malformed, or its probabilities do not sum to 1.
        """
        return MDP(**read_table(P, start, goals))

    @staticmethod
    def from_arrays(
        P: ArrayLike,  # noqa: N803
        R: ArrayLike,  # noqa: N803
        action_axis: int | None = None,
        start: Any = None,
    ) -> MDP:
        """P is (S, A, S) or (A, S, S). R is (S,), (S, A) or like P, and −inf if unavailable.

        An (S, S) P is a Markov reward process, with one action. Either array may be a sparse
        matrix, or a list of A sparse (S, S) matrices.

        `action_axis` is 1 or 0, and is needed only where S = A. `start` is as in `from_table`.

        Raises:
            ValueError: The shapes do not agree, or a row's probabilities do not sum to 1.
        """
        return MDP(**read_arrays(P, R, action_axis, start))

    @staticmethod
    def from_gymnasium(env: Any) -> MDP:
        """The MDP of a Gymnasium environment that has a `P` table.

        Raises:
            ValueError: It has no table, or a wrapper or option makes the table incomplete.
        """
        return MDP(**read_environment(env))

    def to_arrays(self) -> tuple[Array, Array]:
        """P (S + 1, A, S + 1) and R (S + 1, A). State S is absorbing, so every row sums to 1."""
        reward = self.mask_unavailable(self.expected_reward).T
        return write_arrays(self.moves.list_transitions(), self.successor, reward)

    def mix_actions(self, epsilon: float) -> MDP:
        """The MDP in which a random available action replaces the chosen one with probability ε."""
        if self.table_index is None:
            mean = self.probability.mean(axis=0)
            return replace(self, probability=(1 - epsilon) * self.probability + epsilon * mean)
        return self.select_moves(*mix_rows(self.probability, self.table_index, epsilon))

    def select_moves(self, moves: Array, probability: MoveArray, index: TableIndex) -> MDP:
        """A table with the moves at the indices `moves`, arranged in the rows of `index`."""
        names = ("next_state", "terminated", "reward", "failure_mask")
        arrays: dict[str, Any] = {
            name: np.broadcast_to(getattr(self, name), self.reward.shape).take(moves)
            for name in names
        }
        return replace(self, probability=probability, table_index=index, **arrays)

    def __repr__(self) -> str:
        return f"<MDP of {self.states} states and {self.actions} actions>"

    def __reduce__(self) -> tuple[type[MDP], tuple[Any, ...]]:
        return MDP, tuple(getattr(self, entry.name) for entry in fields(self) if entry.init)

    @property
    def states(self) -> int:
        """S, the number of states."""
        return len(self.start)

    @property
    def actions(self) -> int:
        """A, the number of actions."""
        return self.moves.action_count

    @property
    def state_names(self) -> tuple[Hashable, ...]:
        """The names in `from_table`, in order of first appearance; or else 0 to S − 1."""
        return self.names[0] or tuple(range(self.states))

    @property
    def action_names(self) -> tuple[Hashable, ...]:
        """The names in `from_table`, in order of first appearance; or else 0 to A − 1."""
        return self.names[1] or tuple(range(self.actions))

    @property
    def is_deterministic(self) -> bool:
        """Whether every action has one outcome."""
        return self.moves.is_deterministic

    @cached_property
    def available_actions(self) -> StateActionArray:
        """(S, A) bool. A state with no action has action 0, which terminates with reward 0."""
        if self.table_index is None:
            return np.broadcast_to(True, (self.states, self.actions))
        return self.table_index.available

    @cached_property
    def success_mask(self) -> MoveArray:
        """The moves that terminate in a goal."""
        return self.terminated & self.goal[self.next_state] & np.logical_not(self.failure_mask)

    def compute_q(self, values: StateArray, gamma: float) -> ActionStateArray:
        """One backup: q(s, a) = r(s, a) + γ Σ p(s′ | s, a) values(s′).

        Args:
            values: An (S,) array. At γ = 1 it may hold ±inf, which only a possible move passes on.
            gamma: The discount factor γ.

        Returns:
            An (A, S) array, indexed by action first, with −inf for an unavailable action. Its
            `.T` has the (S, A) shape of `solution.q`.
        """
        expect = self.moves.compute_expectation
        next_values = pad_terminal(values)[self.successor]
        if gamma < 1 or np.isfinite(values).all():
            return self.mask_unavailable(self.expected_reward + gamma * expect(next_values))
        q = self.expected_reward + expect(np.where(np.isfinite(next_values), next_values, 0))
        for infinity in (np.inf, -np.inf):
            q[expect(next_values == infinity) > 0] = infinity
        return self.mask_unavailable(q)

    def mask_unavailable(self, q: ActionStateArray) -> ActionStateArray:
        """An (A, S) array with −inf for each unavailable action."""
        return q if self.table_index is None else np.where(self.available_actions.T, q, -np.inf)

    def select_greedy(self, q: ActionStateArray) -> ActionStateArray:
        """The mask of the actions that maximize `q`, ties included."""
        return mask_maxima(q, abs(self.expected_reward)) & self.choice_mask

    def compute_expected_reward(self, reward: MoveArray) -> ActionStateArray:
        """E[reward]. Rewards that cancel give exactly 0, not a rounding error."""
        mean = self.moves.compute_expectation(reward)
        if not self.is_deterministic and reward.min() < 0 < reward.max():
            mean *= abs(mean) > ROUNDING_NOISE * self.moves.compute_expectation(abs(reward))
        return mean

    def get_outcomes(self, state: int, action: int) -> list[Outcome]:
        """The distinct outcomes of an action, most probable first; none if it is unavailable."""
        if self.table_index is not None and not self.available_actions[state, action]:
            return []
        totals: dict[tuple[int, float, bool], float] = {}
        for probability, move in self.moves.list_moves(state, action):
            key = self.next_state.item(move), self.reward.item(move), self.terminated.item(move)
            totals[key] = totals.get(key, 0.0) + probability
        outcomes = (Outcome(probability, *key) for key, probability in totals.items())
        return sorted(outcomes, key=lambda outcome: -outcome.probability)

    def encode_one_hot(self, actions: StateArray) -> ActionStateArray:
        """The deterministic policy that takes `actions[s]` in state s."""
        return actions == np.arange(self.actions)[:, None]

    def describe_state(self, state: int) -> str:
        """A state's position, for a message."""
        if self.shape is None:
            return f"state {self.state_names[state]!r}"
        return format_position(*divmod(int(state), self.shape[1]))

    def describe_actions(self, mask: ArrayLike) -> str:
        """The numbers of the actions in an (A,) `mask`, with any names, for a message."""
        return f"[{', '.join(map(self.describe_action, np.flatnonzero(mask).tolist()))}]"

    def describe_action(self, action: int) -> str:
        """An action's number, with its name if it has one, for a message."""
        return f"{action} ({self.names[1][action]!r})" if self.names[1] else str(action)

    def convert_policy(self, name: str, policy: Any) -> Array:
        """A user's policy as floats. In a list, an action's name stands for its number."""
        if self.names[1] and isinstance(policy, list | tuple):
            numbers = {action: number for number, action in enumerate(self.names[1])}
            for action in policy:
                if isinstance(action, str) and action not in numbers:
                    raise ValueError(f"{name} has {action!r}; the actions are {list(numbers)}.")
            policy = [numbers[one] if isinstance(one, str) else one for one in policy]
        return convert_to_floats(name, policy)

    def validate_state(self, name: str, state: int) -> int:
        """`state` as an int. Raises ValueError, with `name`, if it is not a state."""
        check_integer(name, state, minimum=0)
        if state >= self.states:
            raise ValueError(f"{name} must be a state from 0 to {self.states - 1}, not {state}.")
        return int(state)

    def validate_policy(self, policy: ArrayLike, name: str = "policy") -> ActionStateArray:
        """A user's (S, A) probabilities, or one action number for each state, as (A, S).

        Action numbers may be shaped like the grid. Only decision states' entries are read.
        """
        given = self.convert_policy(name, policy)
        if given.shape in ((self.states,), self.shape):
            actions = given.ravel()
            given = (self.encode_one_hot(actions).T & self.available_actions).astype(float)
            if (is_invalid := self.decision_mask & ~given.any(axis=1)).any():
                state = int(is_invalid.argmax())
                raise ValueError(
                    f"{name} at {self.describe_state(state)} is {actions[state]:g}; expected one "
                    f"of the actions {self.describe_actions(self.available_actions[state])}."
                )
        if given.shape != (self.states, self.actions):
            raise ValueError(
                f"{name} must have shape ({self.states},) for action numbers, or "
                f"({self.states}, {self.actions}) for probabilities, not {given.shape}."
            )
        available = self.available_actions.T
        default = self.encode_one_hot(available.argmax(axis=0))
        checked = np.where(self.decision_mask, given.T, default)
        total = checked.sum(axis=0)
        is_valid = ((checked == 0) | ((checked > 0) & available)).all(axis=0)
        is_valid &= abs(total - 1) < 1e-6
        if not is_valid.all():
            state = int(is_valid.argmin())
            raise ValueError(
                f"{name} at {self.describe_state(state)} is {given[state].tolist()}; expected "
                "non-negative probabilities that sum to 1 over the available actions."
            )
        return np.ascontiguousarray(checked / total)


def check_mdp(mdp: MDP) -> None:
    check_type("mdp", mdp, MDP, " Pass world.mdp, or use MDP.from_gymnasium or MDP.from_table.")


def validate_problem(mdp: MDP, gamma: float) -> float:
    """Check the two arguments that most functions take, and return `gamma` as a float."""
    check_mdp(mdp)
    check_unit_interval("gamma", gamma)
    return float(gamma)
