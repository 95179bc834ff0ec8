"""Whether a table is what one problem gives: at a sweep, or when the sweeps stop."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...errors import NoLimitError
from ...markov.evaluation import evaluate, policy_of
from ...model.arrays import Array, StateArray
from ...solvers.solution import solve
from .problem import Bounds, Problem, round_bounds
from .tables import FLOAT_ERROR, WrittenTable

MAX_SEARCHED_SWEEPS = 1000
_MAX_STOPPING_SWEEPS = 10_000
_MAX_ROUNDED_BACKUPS = 10_000  # states × sweeps; more than this is not done by hand
_MAX_TIGHTENING_STEPS = 200


def get_last_sweeps(problem: Problem, sweep: int, decimals: int | None = None) -> list[Bounds]:
    """V_k−1 and V_k, for k = `sweep`. At sweep 0, both are V_0."""
    last = deque(enumerate(islice(problem.generate_sweeps(decimals), sweep + 1)), maxlen=2)
    return [last[0 if last[-1][0] == sweep else -1][1], last[-1][1]]


def list_expected_tables(problem: Problem, table: WrittenTable, sweep: int) -> list[Bounds]:
    """Each right result of a sweep, the exact one first.

    By hand, a sweep reads rounded values: either the student's own, or those on a worksheet.
    Q_k is one backup of V_k in some books, and of V_k−1 in others.
    """
    previous, current = get_last_sweeps(problem, sweep)
    pairs = [(previous, current)]
    if 0 < sweep * problem.mdp.states <= _MAX_ROUNDED_BACKUPS:
        for decimals in _list_decimals(table):
            pairs.append((previous, problem.apply_rounded_sweep(previous, sweep, decimals)))
            own_previous, own_current = get_last_sweeps(problem, sweep, decimals)
            pairs.append((own_previous, own_current))
    if table.values.ndim == 1:
        return [current for _previous, current in pairs]
    tables = [q for pair in pairs for v in pair[::-1] for q in _list_tables(problem, table, v)]
    return tables if sweep else [tables[0], (np.zeros(table.values.shape),) * 2]


def search_sweeps(problem: Problem, table: WrittenTable) -> Iterator[tuple[int, float]]:
    """Each sweep that gives `table`, with its Δ. Δ is 0 where rounding stops all change."""
    for decimals in (None, *_list_decimals(table)):
        limit = MAX_SEARCHED_SWEEPS
        if decimals is not None:
            limit = min(limit, _MAX_ROUNDED_BACKUPS // problem.mdp.states)
        previous, is_match, sweep = None, False, 0
        for sweep, bounds in enumerate(islice(problem.generate_sweeps(decimals), limit + 1)):
            delta = np.inf if previous is None else float(abs(bounds[0] - previous).max())
            if is_match := any(map(table.is_within, _list_tables(problem, table, bounds))):
                yield sweep, delta
            previous = bounds[0]
            if sweep > len(problem.policies) and delta < 1e-9 * abs(previous).max():
                break
        if is_match and sweep < limit:
            yield sweep + 1, 0.0


def scale_threshold(problem: Problem, theta: float) -> float:
    """θ, or less where rewards are so small that even a table of zeros would satisfy it.

    It is at most 1% of the first sweep's Δ. A large θ, which the user chose, raises that share.
    """
    first_delta = abs(problem.back_up(np.zeros(problem.mdp.states))).max()
    return min(theta, float(first_delta * np.clip(10 * theta, 0.01, 0.5)))


def has_small_residual(problem: Problem, table: WrittenTable, theta: float) -> bool:
    """Whether `table`, before it was rounded, may have had ‖TV − V‖ ≤ θ.

    Every method that stops at Δ < θ leaves such a residual. T is monotone, so bounds on the
    unrounded values give tighter bounds, which cross if there are no such values.
    """
    checked = table.checked_mask
    if not np.isfinite(table.values[checked]).all():
        return False
    values = fill_unchecked(problem, table)
    theta += FLOAT_ERROR * abs(values[checked]).max(initial=0)
    for tolerance in table.tolerances or [np.zeros(values.shape)]:
        low, high = values - tolerance * checked, values + tolerance * checked
        for _ in range(_MAX_TIGHTENING_STEPS):
            new_low = np.where(checked, np.maximum(low, problem.back_up(low) - theta), low)
            new_high = np.where(checked, np.minimum(high, problem.back_up(high) + theta), high)
            is_stable = (new_low == low).all() and (new_high == high).all()
            low, high = new_low, new_high
            if is_stable or (low > high).any():
                break
        if (low <= high).all():
            return problem.gamma < 1 or _is_near_limit(problem, table, theta)
    return False


def compute_stopping_error(problem: Problem, theta: float) -> float:
    """The largest error of a right run that stops at Δ < `theta`."""
    previous = values = np.full(problem.mdp.states, np.inf)
    for values, _ in islice(problem.generate_sweeps(), _MAX_STOPPING_SWEEPS):
        if abs(values - previous).max() < theta:
            break
        previous = values
    return float(abs(values - problem.limit).max(where=np.isfinite(problem.limit), initial=0))


def fill_unchecked(problem: Problem, table: WrittenTable) -> Array:
    """The table, where each entry that is not checked has the value that `problem` gives it."""
    mdp, checked = problem.mdp, table.checked_mask
    values = np.where(checked & np.isfinite(table.values), table.values, 0)
    # An unchecked state is read only after a terminating move, so only where a mistake removed
    # termination. Its own value is then a geometric series, which these sweeps sum.
    for _ in range(1 if mdp.terminated.any() else MAX_SEARCHED_SWEEPS):
        previous, values = values, np.where(checked, values, problem.back_up(values))
        if np.allclose(previous, values, rtol=1e-9, atol=0):
            break
    return values


def compute_horizon(problem: Problem) -> float:
    """A bound on the error of a table, in units of its residual."""
    if problem.gamma < 1:
        return 1 / (1 - problem.gamma)
    mdp, policy = problem.mdp, problem.policies[-1]
    if policy is None:
        best = solve(mdp, 1).best
        policy = policy_of(best | (mdp.available_actions & ~best.any(axis=1, keepdims=True)))
    step_counts = evaluate(replace(mdp, reward=np.ones(mdp.reward.shape)), policy, 1)
    # Twice, since the table's own greedy policy can take longer than an optimal one.
    return 2 * float(step_counts.max(where=np.isfinite(step_counts), initial=1))


def convert_values(problem: Problem, table: WrittenTable, values: StateArray) -> Array:
    """V as the kind of table that the user gave."""
    return values if table.values.ndim == 1 else problem.compute_q(values)


def _is_near_limit(problem: Problem, table: WrittenTable, theta: float) -> bool:
    """At γ = 1 the Bellman equation has other solutions, such as a constant on a loop."""
    try:
        limit = convert_values(problem, table, problem.limit)
        return table.is_within((limit, limit), theta * compute_horizon(problem))
    except NoLimitError:
        return False


def _list_decimals(table: WrittenTable) -> list[int]:
    """A student may carry more or fewer decimals than the table shows."""
    if table.decimals is None or table.decimals > 6:
        return []
    return sorted({table.decimals, 2, 3} - {0})


def _list_tables(problem: Problem, table: WrittenTable, bounds: Bounds) -> list[Bounds]:
    if table.values.ndim == 1:
        return [bounds]
    read = [
        bounds,
        *(
            (round_bounds(bounds[0], d)[0], round_bounds(bounds[1], d)[1])
            for d in _list_decimals(table)
        ),
    ]
    return [(problem.compute_q(low), problem.compute_q(high)) for low, high in read]
