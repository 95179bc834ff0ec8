"""`diagnose_values`: whether a table of V or Q is right, and if not, which mistake gives it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import NoLimitError
from ...model.arrays import Array, StateArray
from ...model.mdp import MDP, validate_problem
from ...planning.frames import Frame
from ...validation import check_integer, check_minimum
from ..explanation import Explanation, explain_backups
from . import matching
from .mistakes import Cause, generate_mistakes
from .problem import Bounds, Problem, compute_cell_rewards, mask_reachable
from .tables import WrittenTable, arrange_entries, read_table

MAX_SWEEP = 100_000
DEFAULT_THETA = 1e-3
_LIMIT_TOLERANCE = 1e-4  # relative to the largest value; it applies at any θ
_MAX_PRINTED_TERMS = 8
_DESCRIPTIONS: dict[Cause, str] = {
    "in_place": "in-place updates; a synchronous sweep reads only old values",
    "synchronous": "a synchronous sweep; an in-place sweep reads each new value at once",
    "missing_discount": "a backup without γ",
    "discounted_reward": "γ(r + V); the backup is r + γV",
    "missing_termination": "a backup that bootstraps past `terminated`",
    "ignored_slip": "a model in which the intended move is certain",
    "mean_for_max": "the mean over actions; the backup takes the maximum",
    "first_outcome_only": "a backup that reads only the first outcome of each action",
    "unweighted_reward": "Σ (r + pγV); the backup is Σ p (r + γV)",
    "reward_timing": "rewards for entering a state in place of leaving it, or the reverse",
    "terminal_counted_twice": "a terminal state's reward counted twice: as r, and as its value",
    "sweep_offset": "another sweep",
    "stopped_early": "a correct run that stopped before Δ < θ",
    "transposed": "the grid read by columns; states are numbered by rows",
    "unknown": "none of the common mistakes",
}


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The result of `diagnose_values`. `values` and `expected` are (S,) for V, or (S, A) for Q."""

    state: int | None  # the first wrong state
    action: int | None  # its first wrong action, in a table of Q
    cause: Cause | None  # None if the values are correct
    wrong_states: StateArray  # bool
    values: Array  # as given; NaN where blank
    expected: Array
    backup: Explanation | None  # the correct backup of `state`
    frame: Frame  # the correct step that `backup` is part of
    sweep: int | None  # None if `expected` is the limit
    matched_sweep: int | None  # for the causes "sweep_offset" and "stopped_early"
    distance: float  # the largest error; 0 if rounding explains it
    blank_count: int  # of the entries that should hold a value
    has_ignored_errors: bool  # in unreachable states, which are not checked
    has_terminal_rewards: bool  # a terminal state shows its reward, where its value is 0

    @property
    def is_correct(self) -> bool:
        return self.cause is None

    @property
    def message(self) -> str:
        """The verdict in English. For a wrong table: the first wrong entry, and the cause."""
        mdp = self.frame.mdp
        if self.state is None or self.cause is None:
            message = f"All {self.values.size} values are correct."
            if self.has_ignored_errors:
                message = "The values are correct. Unreachable states were not checked."
            if self.distance and self.sweep is None:
                limit = "the optimum" if self.frame.policy is None else "the policy's values"
                message += f" The run stopped within {self.distance:.2g} of {limit}."
            remark = " A terminal state shows its reward; by convention, its value is 0."
            return message + remark * self.has_terminal_rewards
        index = (self.state,) if self.action is None else (self.state, self.action)
        position = mdp.describe_state(self.state) + f", action {self.action}" * (len(index) - 1)
        sweep = (
            "" if self.matched_sweep is None else f": they are those of sweep {self.matched_sweep}"
        )
        return (
            f"Wrong values in {self.wrong_states.sum()} of {mdp.states} states. The first, at "
            f"{position}, is {self.values[index]:.6g}; expected {self.expected[index]:.6g}. "
            f"{self._format_backup()} The values match {_DESCRIPTIONS[self.cause]}{sweep}."
        )

    def _format_backup(self) -> str:
        backup = self.backup
        assert backup is not None
        if not self.frame.mdp.active_mask[self.state]:
            return "A terminal state has value 0."
        if self.sweep == 0 and self.action is None:
            return "Sweep 0 is all zeros."
        if backup.weights and self.action is None:
            subject, total = "The mean of q under the policy is", backup.value
            pairs = zip(backup.weights, backup.q, strict=True)
            terms = [f"{weight:.4g} × {q:.6g}" for weight, q in pairs if weight]
        else:
            action = int(np.argmax(backup.q)) if self.action is None else self.action
            best = self.frame.mdp.describe_action(action)
            name = f"The best action, {best}," if self.action is None else "That action"
            subject, total = f"{name} has q =", backup.q[action]
            terms = [
                f"{o.probability:.4g} × ({o.reward:.6g} + {self.frame.gamma:.6g} × {value:.6g})"
                for o, value in zip(
                    backup.outcomes[action], backup.next_values[action], strict=True
                )
            ]
        if len(terms) > _MAX_PRINTED_TERMS:
            terms[_MAX_PRINTED_TERMS:] = ["…"]
        return f"{subject} {' + '.join(terms)} = {total:.6g}."

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.message}>"


def diagnose_values(
    mdp: MDP,
    gamma: float,
    values: Any,
    sweep: int | None = None,
    *,
    theta: float = DEFAULT_THETA,
    policy: ArrayLike | None = None,
) -> Diagnosis:
    """Check a student's table of V or Q, and identify the mistake behind a wrong one.

    Args:
        mdp: The MDP, with S states and A actions.
        gamma: The discount factor, from 0 to 1.
        values: Numbers or strings. V is (S,) or shaped like the grid, and Q is (S, A). Rounded
            values are compared at the precision written. Unreachable states are ignored.
        sweep: The number of synchronous sweeps from zeros, or None for the final values.
        theta: Final values are correct if a program that stops at Δ < `theta` can give them.
        policy: The policy that was evaluated, as (S, A) probabilities or (S,) action numbers.
            None checks optimal values.

    Returns:
        A `Diagnosis`, with `is_correct`, `cause`, `state` and `message`.

    Raises:
        ValueError: An argument is invalid, or a checked entry is not a number.
        NoLimitError: `gamma` is 1, `sweep` is None, and a sum of rewards has no limit.
    """
    gamma = validate_problem(mdp, gamma)
    check_minimum("theta", theta)
    if sweep is not None:
        check_integer("sweep", sweep, minimum=0)
        if (sweep := int(sweep)) > MAX_SWEEP:
            raise ValueError(f"sweep must be at most {MAX_SWEEP:,}, not {sweep}.")
    policies = (None if policy is None else mdp.validate_policy(policy).T,)
    return diagnose_table(Problem(mdp, gamma, policies), values, sweep, float(theta))


def diagnose_table(
    problem: Problem,
    values: Any,
    sweep: int | None,
    theta: float,
    may_be_blank: Array | bool = False,
) -> Diagnosis:
    """As `diagnose_values`, for any `Problem` and with arguments that are already validated.

    A blank is not checked where `may_be_blank`, which is true or a mask of entries.
    """
    mdp, entries = problem.mdp, arrange_entries(problem.mdp, values)
    table = read_table(mdp, entries)
    is_blank = table.checked_mask & np.isnan(table.values)
    if (table.checked_mask & ~is_blank).any():
        table = replace(table, checked_mask=table.checked_mask & ~(is_blank & may_be_blank))
    if sweep is None:
        previous = current = problem.limit
    else:
        previous, current = (bounds[0] for bounds in matching.get_last_sweeps(problem, sweep))
    expected, is_q = matching.convert_values(problem, table, current), table.values.ndim == 2
    comparison = _Comparison(table, sweep, theta, matching.scale_threshold(problem, theta))
    is_exact = table.is_within((expected, expected), is_exact=True)
    is_right = is_exact or comparison.is_right(problem)

    cause, matched_sweep = None, None
    if not is_right:
        cause, matched_sweep = comparison.find_cause(problem, entries.shape)
    elif not is_exact and (table.may_be_exact or (sweep is None and not table.tolerances)):
        # With γ near 1, a mistake can be within the tolerance. An exact match shows it.
        exact = _Comparison(replace(table, tolerances=[], decimals=None), sweep, 0, 0)
        if not (exact.is_near_limit(problem) or exact.is_match(problem)):
            cause = exact.find_mistake(problem)
            comparison = exact if cause else comparison
    if is_right and not (cause or is_exact or sweep is not None):
        cause = comparison.find_better_mistake(problem)
        comparison = replace(comparison, max_residual=0) if cause else comparison

    rewards = compute_cell_rewards(mdp)[:, None] if is_q else compute_cell_rewards(mdp)
    is_other = table.terminal_mask & table.mask_outside((expected, expected))
    shows_reward = is_other & ~table.mask_outside((rewards + 0 * table.checked_mask,) * 2)
    is_idle_terminal = table.terminal_mask & (table.values == 0) & is_q  # it has no real action
    wrong = is_other & ~shows_reward & ~is_idle_terminal
    if cause:
        wrong |= comparison.mask_wrong(problem, expected)
    elif wrong.any():
        cause = "unknown"

    is_off = table.checked_mask & table.mask_outside((expected, expected))
    distance = abs(table.values[is_off] - expected[is_off]).max(initial=0)
    is_ignored = (
        table.mask_outside((expected, expected), 0 if cause else distance).T & mdp.decision_mask
    )
    is_ignored &= ~mask_reachable(mdp)
    read = current if is_q else previous
    in_place = problem.in_place and not is_q
    frame = Frame(
        mdp, problem.gamma, current, read, "sweep", problem.get_policy(sweep), 0, in_place
    )
    state, action = [*np.argwhere(wrong)[0].tolist(), None][:2] if cause else (None, None)
    return Diagnosis(
        state=state,
        action=action,
        cause=cause,
        wrong_states=wrong.any(axis=1) if is_q else wrong,
        values=table.values,
        expected=expected,
        backup=None if state is None else explain_backups([frame], state)[0],
        frame=frame,
        sweep=sweep,
        matched_sweep=matched_sweep,
        distance=float(distance),
        blank_count=int(is_blank.sum()),
        has_ignored_errors=bool(is_ignored.any()),
        has_terminal_rewards=bool(shows_reward.any()),
    )


@dataclass(frozen=True, eq=False)
class _Comparison:
    """One table, to be compared with the right problem and with each mistaken one."""

    table: WrittenTable
    sweep: int | None
    theta: float
    max_residual: float

    def is_match(self, problem: Problem) -> bool:
        if self.sweep is None:
            return matching.has_small_residual(problem, self.table, self.max_residual)
        return any(map(self.table.is_within, self._list_expected(problem)))

    def is_near_limit(self, problem: Problem) -> bool:
        if self.sweep is not None:
            return False
        limit = matching.convert_values(problem, self.table, problem.limit)
        scale = abs(limit).max(where=np.isfinite(limit) & self.table.checked_mask, initial=0)
        return self.table.is_within((limit, limit)) or self.table.is_within(
            (limit, limit), _LIMIT_TOLERANCE * scale, is_exact=True
        )

    def is_right(self, problem: Problem) -> bool:
        if self.is_near_limit(problem) or (self.is_match(problem) and self._is_as_near(problem)):
            return True
        # Rounding or small rewards can stop a correct run with a larger residual.
        may_stop = (
            bool(self.table.tolerances) or self.max_residual < self.theta or problem.gamma == 1
        )
        return (
            self.sweep is None
            and may_stop
            and any(delta <= self.theta for _sweep, delta in self._search_both_orders(problem))
        )

    def find_cause(self, problem: Problem, shape: tuple[int, ...]) -> tuple[Cause, int | None]:
        """The cause, and the sweep that the table matches. A correct run explains it first."""
        if (target := self.sweep) is None:
            if match := next(self._search_both_orders(problem), None):
                return "stopped_early", match[0]
        elif problem.in_place or not self.is_match(replace(problem, in_place=True)):
            sweeps = (sweep for sweep, _delta in matching.search_sweeps(problem, self.table))
            nearest = min(sweeps, key=lambda sweep: abs(sweep - target), default=None)
            if nearest not in (target - 1, target + 1) and self._is_final(problem):
                return "sweep_offset", None
            if nearest is not None:
                return "sweep_offset", nearest
        if cause := self.find_mistake(problem):
            return cause, None
        return "transposed" if self._is_transposed(problem, shape) else "unknown", None

    def find_mistake(self, problem: Problem) -> Cause | None:
        """Two mistakes can differ only in the terminal states, which then decide."""
        fallback = None
        for cause, mistake in generate_mistakes(problem):
            if self.is_match(mistake) and self._may_be_limit(mistake):
                values = matching.fill_unchecked(mistake, self.table)
                margin = self.max_residual + 0.01 * abs(values[np.isfinite(values)]).max()
                is_other = self.table.mask_outside((values, values), margin)
                if not (is_other & self.table.terminal_mask).any():
                    return cause
                fallback = fallback or cause
        return fallback

    def find_better_mistake(self, problem: Problem) -> Cause | None:
        """For final values that pass as right: a mistake whose residual is four times smaller."""
        if self.is_near_limit(problem) or next(self._search_both_orders(problem), None):
            return None
        table, mistakes = self.table, list(generate_mistakes(problem))
        thresholds = (self.max_residual / factor for factor in (2, 8, 32))
        failed = next(
            (t for t in thresholds if not matching.has_small_residual(problem, table, t)), 0
        )
        for cause, mistake in mistakes:
            if failed and matching.has_small_residual(mistake, table, failed / 4):
                return cause
        is_precise = table.decimals is None or table.decimals >= 4
        for cause, mistake in mistakes:  # these two differ least from a right run, near γ = 1
            is_subtle = cause in ("missing_discount", "discounted_reward")
            if is_subtle and is_precise and next(self._search_both_orders(mistake), None):
                return cause
        return None

    def mask_wrong(self, problem: Problem, expected: Array) -> Array:
        """At least one entry of a table that is not right, and none that a run stopped at θ has."""
        table, checked = self.table, self.table.checked_mask
        if self.sweep is not None:
            masks = (
                table.mask_outside(bounds) & checked for bounds in self._list_expected(problem)
            )
            return min(masks, key=np.count_nonzero)
        margin = min(
            self.max_residual * matching.compute_horizon(problem),
            matching.compute_stopping_error(problem, self.theta) + 10 * self.max_residual,
        )
        if self.is_match(problem):  # its residual is small, and its distance is not
            margin = 10 * self.max_residual
        if (wrong := table.mask_outside((expected, expected), margin) & checked).any():
            return wrong
        values = matching.fill_unchecked(problem, table)
        is_off = table.mask_outside((expected, expected)) & checked
        residual = np.where(
            is_off,
            abs(np.where(is_off, problem.back_up(values), 0) - np.where(is_off, values, 0)),
            -1,
        )
        return residual == residual.max()

    def _is_as_near(self, problem: Problem) -> bool:
        """Near γ = 1, values far from the exact ones can have a small residual."""
        if self.sweep is not None:
            return True
        limit = matching.convert_values(problem, self.table, problem.limit)
        margin = 3 * matching.compute_stopping_error(problem, self.theta) + 10 * self.max_residual
        return self.table.is_within((limit, limit), margin)

    def _may_be_limit(self, mistake: Problem) -> bool:
        """Near γ = 1, any constant table has a small residual under some mistake."""
        try:
            return self._is_as_near(mistake)
        except NoLimitError:
            return True

    def _is_final(self, problem: Problem) -> bool:
        try:
            return replace(self, sweep=None).is_right(problem)
        except NoLimitError:
            return False

    def _list_expected(self, problem: Problem) -> list[Bounds]:
        assert self.sweep is not None
        return matching.list_expected_tables(problem, self.table, self.sweep)

    def _search_both_orders(self, problem: Problem) -> Iterator[tuple[int, float]]:
        for in_place in (problem.in_place, not problem.in_place):
            yield from matching.search_sweeps(replace(problem, in_place=in_place), self.table)

    def _is_transposed(self, problem: Problem, given_shape: tuple[int, ...]) -> bool:
        mdp = problem.mdp
        # A table has no shape of its own, so use that of the user's grid, or a square.
        shape = mdp.shape or (
            given_shape[::-1] if len(given_shape) == 2 else (math.isqrt(mdp.states),) * 2
        )
        if math.prod(shape) != mdp.states or self.table.values.ndim == 2:
            return False
        try:
            table = read_table(mdp, self.table.entries.reshape(shape[::-1]).T)
        except ValueError:
            return False
        return replace(self, table=table).is_right(problem)
