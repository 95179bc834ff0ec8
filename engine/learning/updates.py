"""Records of what an agent did: one change of an estimate, and one step of an episode."""

from typing import Any, NamedTuple

V = -1  # the column of an agent's table that holds V(s); column a holds Q(s, a)

type Pair = tuple[int, int]  # a state and a column
type UpdateFields = tuple[Any, ...]  # an Update as a plain tuple, which is 5 times faster to build


class Update(NamedTuple):
    """new = old + step_size · error · weight, where error = reward + discount · next_value − old.

    In a Monte Carlo update, `next_value` is G_t+1, so `target` is G_t. An update through a trace,
    or of a preference, applies the TD error of another estimate, which is `shared_error`.
    """

    state: int
    action: int | None  # None for V(s)
    old: float
    new: float
    step_size: float  # 0 for a repeated visit that first-visit Monte Carlo skips
    reward: float  # r, or the discounted sum of n rewards; Dyna-Q+ includes its bonus
    discount: float  # γ, or γⁿ
    next_state: int | None  # None for a return, or for an expectation over next states
    next_action: int | None  # None for V(s′), an expectation over actions, or a terminal s′
    next_value: float
    is_planning: bool = False
    table: str | None = None  # "q1" or "q2" in Double Q-learning, "preferences" for an actor
    time: int | None = None  # t, in a Monte Carlo update
    weight: float = 1.0  # the eligibility trace, or the actor's γᵗ ∂ ln π / ∂h
    shared_error: float | None = None

    @property
    def target(self) -> float:
        return self.reward + self.discount * self.next_value

    @property
    def error(self) -> float:
        return self.target - self.old if self.shared_error is None else self.shared_error


class Transition(NamedTuple):
    """One step of an episode, and the updates that it caused, in order."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool  # `max_steps` ended the episode
    next_action: int | None  # a′, where the agent chooses it before its update
    updates: list[Update]
    traces: dict[tuple[int, int | None], float]  # z(s, a), or z(s) at (s, None), in this update


def convert_column(column: int | None) -> int | None:
    """The action of a table's column."""
    return None if column == V else column


def build_update(fields: UpdateFields) -> Update:
    update = Update(*fields)
    return update._replace(
        action=convert_column(update.action), next_action=convert_column(update.next_action)
    )
