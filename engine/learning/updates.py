"""Records of what an agent did, for inspection. No agent reads them in order to learn."""

from typing import Any, NamedTuple

V = -1  # the column of an agent's table that holds V(s); column a holds Q(s, a)

type Pair = tuple[int, int]  # a state and a column
type Row = tuple[float, ...]
type UpdateFields = tuple[Any, ...]  # for `build_update`: 5 times faster to create than an Update


class Update(NamedTuple):
    """One change of an estimate: new = old + step_size · error · weight.

    Attributes:
        state, action: The estimate Q(s, a). `action` is None for V(s).
        old, new: The estimate before and after the update.
        step_size: α. It is 0 for a repeated visit that first-visit Monte Carlo skips.
        reward: r, or the discounted sum of n rewards. Dyna-Q+ includes its bonus.
        discount: γ, or γⁿ.
        next_state: s′. None for a return, or for an expectation over next states.
        next_action: a′, if the target reads one Q(s′, a′). None for V(s′), for a maximum or an
            expectation over actions, and for a terminal s′.
        next_value: The estimate from which the target bootstraps, or G_t+1 in Monte Carlo.
        is_planning: Whether the update came from a learned model.
        table: "q1" or "q2" in Double Q-learning, "preferences" for an actor, or else None.
        time: The step t whose estimate is updated, in Monte Carlo and n-step methods.
        weight: The eligibility trace, the actor's γᵗ ∂ ln π / ∂h, a linear agent's ‖x(s)‖², or 1.
        shared_error: The TD error that a trace or an actor takes from another estimate. In
            off-policy Monte Carlo it is G − old, or ρ G − old for the ordinary estimate.
        ratio: The importance-sampling ratio ρ of the return, or None.
        row, next_row: Q(s, ·) and Q(s′, ·) before the update, the second from the table that gave
            `next_value`. None if the agent has no Q.
        is_exploratory, is_next_exploratory: Whether a and a′ were not greedy when they were
            chosen. None for an action that the behaviour policy or the user did not choose.

    Only `TrainingSession.run_step` fills in the last four.
    """

    state: int
    action: int | None
    old: float
    new: float
    step_size: float
    reward: float
    discount: float
    next_state: int | None
    next_action: int | None
    next_value: float
    is_planning: bool = False
    table: str | None = None
    time: int | None = None
    weight: float = 1.0
    shared_error: float | None = None
    ratio: float | None = None
    row: Row | None = None
    next_row: Row | None = None
    is_exploratory: bool | None = None
    is_next_exploratory: bool | None = None

    @property
    def target(self) -> float:
        """reward + discount · next_value"""
        return self.reward + self.discount * self.next_value

    @property
    def error(self) -> float:
        """target − old, or else `shared_error`."""
        return self.target - self.old if self.shared_error is None else self.shared_error


class Transition(NamedTuple):
    """One step of an episode, as `TrainingSession.run_step` returns it.

    Attributes:
        state, action, reward, next_state, terminated: The step.
        truncated: Whether `max_steps` ended the episode.
        next_action: a′, if the agent chose it before its update, as SARSA does.
        updates: The `Update`s that were made during this step, in order.
        traces: z(s, a), or z(s) at the key (s, None), in the last of those updates.
        is_exploratory: Whether `action` was not greedy when it was chosen; None without a Q.
        is_waiting: Whether the agent learns from this step only when it is given the next action.
    """

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    next_action: int | None
    updates: list[Update]
    traces: dict[tuple[int, int | None], float]
    is_exploratory: bool | None
    is_waiting: bool


class UpdateRecorder:
    """The part of an agent that records its updates.

    An update's record has three origins. `set_source` describes the experience: the base class
    calls it for each observed transition, and an agent calls it only for other experience. The
    agent leaves the value from which it bootstraps in `next_value`. `record_update` adds the rest.
    """

    def reset_records(self, state_count: int) -> None:
        self.latest_updates: list[UpdateFields | None] = [None] * state_count
        self.changed_states: set[int] = set()  # since the last frame
        self.update_log: list[Update] | None = None  # a list during `run_step`
        self.next_value = 0.0
        self.set_source(0.0, 1.0, None)

    def set_source(
        self,
        reward: float,
        discount: float,
        next_state: int | None,
        next_action: int | None = None,
        is_planning: bool = False,
        table: str | None = None,
        time: int | None = None,
        ratio: float | None = None,
    ) -> None:
        """Describe the experience behind the next updates, in the terms of `Update`."""
        self._source = reward, discount, next_state, next_action, is_planning, table, time, ratio

    def record_update(
        self,
        state: int,
        column: int,
        old: float,
        new: float,
        step_size: float,
        weight: float = 1.0,
        shared_error: float | None = None,
    ) -> None:
        """Call this before each write to a table."""
        change = (
            state, column, old, new, step_size, weight, shared_error, self.next_value, self._source
        )  # fmt: skip
        self.latest_updates[state] = change
        self.changed_states.add(state)
        if self.update_log is not None:
            self._append_update(self.update_log, build_update(change))

    def log_update(
        self,
        state: int,
        column: int,
        old: float,
        new: float,
        step_size: float,
        weight: float = 1.0,
        shared_error: float | None = None,
    ) -> None:
        """Record an update for `run_step` alone, and not as the state's latest."""
        if self.update_log is not None:
            latest = self.latest_updates[state]
            self.record_update(state, column, old, new, step_size, weight, shared_error)
            self.latest_updates[state] = latest

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        """The current `row` and `next_row` of an update."""
        return None, None

    def _append_update(self, log: list[Update], update: Update) -> None:
        row, next_row = self.get_rows(update)
        if log and update.shared_error is not None:  # earlier traces may have changed Q(s′, ·)
            next_row = log[-1].next_row
        log.append(update._replace(row=row, next_row=next_row))


def build_update(fields: UpdateFields) -> Update:
    """Name the fields that `record_update` stored."""
    state, column, old, new, step_size, weight, shared_error, next_value, source = fields
    reward, discount, next_state, next_action, is_planning, table, time, ratio = source
    action = None if column == V else column
    return Update(
        state, action, old, new, step_size, reward, discount, next_state, next_action, next_value,
        is_planning, table, time, weight, shared_error, ratio,
    )  # fmt: skip
