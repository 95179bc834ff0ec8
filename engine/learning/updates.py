"""An agent's experience, and the records of its updates, which no agent reads in order to learn."""

from typing import Any, NamedTuple

V = -1  # the column of an agent's table that holds V(s); column a holds Q(s, a)

type Pair = tuple[int, int]  # a state and a column
type Row = tuple[float, ...]
# One step: S, A, R, S′, whether S′ is terminal, and A′, which is None unless the agent needs it.
type Experience = tuple[int, int, float, int, bool, int | None]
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
    """The part of an agent that records its updates, for the inspector."""

    table: list[list[float]]
    gamma: float

    def reset_records(self, state_count: int) -> None:
        self.latest_updates: list[UpdateFields | None] = [None] * state_count
        self.changed_states: set[int] = set()  # since the last frame
        self.update_log: list[Update] | None = None  # a list during `run_step`

    def record_update(
        self,
        experience: Experience,
        column: int,
        old: float,
        step_size: float,
        next_value: float,
        new: float | None = None,
        weight: float = 1.0,
        shared_error: float | None = None,
        **details: object,
    ) -> None:
        """Record that the entry `column` of the experience's state has just changed from `old`.

        `new` is by default what the table holds. `details` are other fields of `Update`.
        """
        state = experience[0]
        new = self.table[state][column] if new is None else new
        fields = (
            experience, column, old, new, step_size, self.gamma, next_value, weight, shared_error,
            details,
        )  # fmt: skip
        self.latest_updates[state] = fields
        self.changed_states.add(state)
        if self.update_log is not None:
            self.update_log.append(self._add_rows(build_update(fields)))

    def log_update(self, experience: Experience, *arguments: Any, **details: Any) -> None:
        """As `record_update`, but for `run_step` alone, and not as the state's latest update."""
        latest = self.latest_updates[experience[0]]
        self.record_update(experience, *arguments, **details)
        self.latest_updates[experience[0]] = latest

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        """Q(s, ·) and the Q(s′, ·) that `update` read, as they were before it."""
        return None, None

    def _add_rows(self, update: Update) -> Update:
        row, next_row = self.get_rows(update)
        if self.update_log and update.shared_error is not None:
            next_row = self.update_log[-1].next_row  # earlier traces may have changed Q(s′, ·)
        return update._replace(row=row, next_row=next_row)


def build_update(fields: UpdateFields) -> Update:
    """Name the fields that `record_update` stored."""
    experience, column, old, new, step_size, discount, next_value, weight, error, details = fields
    state, _, reward, next_state, _, next_action = experience
    action = None if column == V else column
    return Update(
        state, action, old, new, step_size, reward, discount, next_state, next_action, next_value,
        weight=weight, shared_error=error,
    )._replace(**details)  # fmt: skip


def copy_row(table: list[list[float]], state: int | None, update: Update) -> Row | None:
    """A row of the table that `update` changed, as it was before that."""
    if state is None:
        return None
    changed_action = update.action if state == update.state else None
    return tuple(update.old if a == changed_action else q for a, q in enumerate(table[state]))
