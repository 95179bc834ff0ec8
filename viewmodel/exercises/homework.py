"""A pasted table, checked against the run and the frame on screen."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...engine import exploring, solve
from ...engine.analysis.diagnosis.checker import DEFAULT_THETA, Diagnosis, diagnose_table
from ...engine.analysis.diagnosis.learned import Assessment, assess_table
from ...engine.analysis.diagnosis.matching import get_last_sweeps
from ...engine.analysis.diagnosis.policies import (
    PolicyDiagnosis,
    describe_wrong_actions,
    diagnose_policy,
)
from ...engine.analysis.diagnosis.problem import Problem
from ...engine.markov.evaluation import policy_of, uniform_policy
from ...engine.model.arrays import Array
from ..registry import ALGORITHMS, RunSetup, start_session
from ..results.planner_run import generate_frames
from ..tasks import Report
from .pasted_table import PastedTable
from .readings import Reading, generate_readings, read_action_mask, read_numbers

_CLOSE_SHARE = 0.05
_LATER_SWEEPS = 200  # of policy iteration, among which a table is also looked for


class Target(NamedTuple):
    """What the homework should equal."""

    setup: RunSetup
    step: int | None  # None for the exact values that the run approaches


class CheckedPolicy(NamedTuple):
    diagnosis: PolicyDiagnosis
    action_mask: Array  # (S, A): as pasted
    is_greedy_check: bool  # against given values, and not against the optimum


class CheckedTable(NamedTuple):
    """V or Q. A learner's table that is not exactly right has an assessment."""

    diagnosis: Diagnosis
    assessment: Assessment | None = None
    epsilon: float = 0.0  # of the ε-greedy limit that it was compared with


class Verdict(NamedTuple):
    reading: Reading
    result: CheckedTable | CheckedPolicy | ValueError
    is_other_convention: bool = False


def check_table(
    target: Target, table: PastedTable, choices: tuple[tuple[str, str], ...]
) -> Iterator[Report[Verdict]]:
    """The first reading under which the table is right; or else the plainest that makes sense."""
    world, verdicts = target.setup.final_world, list[Verdict]()
    readings = list(generate_readings(table, world, dict(choices)))
    problem, sweep = _build_problem(target)
    for index, reading in enumerate(readings):
        is_plain = reading.quantity not in [verdict.reading.quantity for verdict in verdicts]
        if verdicts and reading.quantity == "policy" and not is_plain and _has_cause(verdicts[0]):
            break
        result: CheckedTable | CheckedPolicy | ValueError | None
        try:
            if reading.quantity == "policy":
                result = _check_policy(
                    target, problem, sweep, read_action_mask(table, world, reading)
                )
            else:
                entries = read_numbers(table, world, reading)
                result = _check_numbers(target, problem, sweep, entries, is_plain)
        except ValueError as error:
            result = error
        if result and _is_accepted(result):
            yield Report(1.0, Verdict(reading, result, not is_plain))
            return
        if result and is_plain:
            verdicts.append(Verdict(reading, result))
        yield Report(index / len(readings))
    # Action numbers look like values. They are a policy unless, as values, they make sense.
    last, is_senseless = verdicts[-1], not _has_cause(verdicts[0])
    has_choices = len({cell for row in table.entries for cell in row if cell}) > 1
    is_policy = last.reading.quantity == "policy" and is_senseless and has_choices
    yield Report(1.0, last if is_policy else verdicts[0])


def _has_cause(verdict: Verdict) -> bool:
    """Whether the table is a known mistake's values."""
    result = verdict.result
    return isinstance(result, CheckedTable) and result.diagnosis.cause != "unknown"


def _is_accepted(result: CheckedTable | CheckedPolicy | ValueError) -> bool:
    if isinstance(result, CheckedTable) and result.assessment:
        return result.assessment.is_plausible
    return not isinstance(result, ValueError) and result.diagnosis.is_correct


def _check_numbers(
    target: Target, problem: Problem, sweep: int | None, entries: Array, is_plain: bool
) -> CheckedTable | None:
    """None for another convention under which the table is far from right."""
    algorithm, mdp = ALGORITHMS[target.setup.method], problem.mdp
    if algorithm.learns:  # it never updates a terminal state's entries
        entries[~mdp.active_mask] = ""
    numbers = np.char.replace(entries.astype(str), "∞", "inf")
    numbers = np.where(entries == "", "nan", numbers).astype(float)
    limits = _list_limits(target, problem)
    assessments = [
        assess_table(one, numbers, not algorithm.evaluates)
        for one in limits.values()
        if algorithm.learns
    ]
    if not (
        is_plain
        or any(one.is_plausible for one in assessments)
        or _is_roughly_right(problem, sweep, numbers)
    ):
        return None

    theta = max(target.setup.values.get("theta", 0), DEFAULT_THETA)
    # A worksheet is filled in partly, and many programs have no entry for a blocked move.
    is_blocked = (mdp.next_state[: mdp.actions] == np.arange(mdp.states)).T
    may_be_blank = sweep is not None or (
        entries.ndim == 2 and mdp.table_index is None and is_blocked
    )
    results = [
        CheckedTable(diagnose_table(limit, entries, sweep, theta, may_be_blank), None, epsilon)
        for epsilon, limit in limits.items()
    ]
    if right := [result for result in results if result.diagnosis.is_correct]:
        return right[0]
    if not assessments:
        return results[0]
    nearest = int(np.argmin([assessment.error for assessment in assessments]))
    return results[nearest]._replace(assessment=assessments[nearest])


def _is_roughly_right(problem: Problem, sweep: int | None, numbers: Array) -> bool:
    """A quick test that spares most conventions their diagnosis."""
    values = problem.limit if sweep is None else get_last_sweeps(problem, sweep)[1][0]
    expected = values if numbers.ndim == 1 else problem.compute_q(values)
    is_counted = (np.isfinite(numbers).T & np.isfinite(expected).T & problem.mdp.decision_mask).T
    errors = abs(numbers[is_counted] - expected[is_counted])
    return bool(errors.sum() <= 0.25 * abs(expected[is_counted]).sum())


def _list_limits(target: Target, problem: Problem) -> dict[float, Problem]:
    """By ε. With a constant ε, an on-policy method approaches the best ε-greedy policy."""
    limits, mdp = {0.0: problem}, problem.mdp
    if ALGORITHMS[target.setup.method].is_on_policy and (
        epsilon := target.setup.values.get("epsilon")
    ):
        greedy = policy_of(solve(exploring(mdp, epsilon), problem.gamma).best)
        policy = (1 - epsilon) * greedy + epsilon * uniform_policy(mdp)
        limits[epsilon] = Problem(mdp, problem.gamma, (policy,))
    return limits


def _build_problem(target: Target) -> tuple[Problem, int | None]:
    """The problem that the run solves, and the sweep of it that is on screen."""
    (setup, step), algorithm = target, ALGORITHMS[target.setup.method]
    if algorithm.learns:
        policy = start_session(setup).get_frame().target_policy
        return Problem(setup.final_world.mdp, setup.gamma, (policy,)), None
    frames = generate_frames(setup)
    first = next(frames)
    policies = [first.policy if algorithm.evaluates else None]
    if step and (first.round or setup.values.get("exact")):  # the kind of step varies
        policies, solved = [], None
        for frame in islice(frames, step + _LATER_SWEEPS):
            is_sweep = frame.phase != "solve" and frame.stable is None
            if len(policies) >= step and not is_sweep:
                break
            solved = frame.policy if frame.phase == "solve" and len(policies) < step else solved
            policies.append(None if frame.phase == "improve" else frame.policy)
        if solved is not None:
            return Problem(first.mdp, setup.gamma, (solved,)), None
    in_place = bool(setup.values.get("in_place"))
    return Problem(first.mdp, setup.gamma, tuple(policies), in_place, first.values), step


def _check_policy(
    target: Target, problem: Problem, sweep: int | None, mask: Array
) -> CheckedPolicy:
    mdp, evaluates = problem.mdp, ALGORITHMS[target.setup.method].evaluates
    if target.step is None and not evaluates:
        return CheckedPolicy(diagnose_policy(mdp, problem.gamma, policy_of(mask)), mask, False)
    values = problem.limit if sweep is None else get_last_sweeps(problem, sweep)[1][0]
    q = problem.compute_q(values)
    allowed = greedy_mask = mdp.select_greedy(q.T).T
    if sweep is not None:  # by hand the values are rounded, which can swap two close actions
        maximum = q.max(axis=1, keepdims=True)
        is_close = maximum - q <= _CLOSE_SHARE * abs(maximum)
        allowed = allowed | (is_close & mdp.select_greedy(problem.compute_q(values.round(2)).T).T)
    if target.step is not None and not evaluates:  # policy iteration shows its current policy
        allowed = (
            allowed | next(islice(generate_frames(target.setup), target.step, None)).action_mask
        )
    return CheckedPolicy(describe_wrong_actions(mdp, mask & ~allowed, greedy_mask, q), mask, True)
