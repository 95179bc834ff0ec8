"""A pasted table, checked against the run and the frame on screen."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...engine.analysis.diagnosis.checker import DEFAULT_THETA, Diagnosis, diagnose_table
from ...engine.analysis.diagnosis.matching import get_last_sweeps
from ...engine.analysis.diagnosis.policies import (
    PolicyDiagnosis,
    describe_wrong_actions,
    diagnose_policy,
)
from ...engine.analysis.diagnosis.problem import Problem, mask_reachable
from ...engine.errors import NoLimitError
from ...engine.markov.evaluation import policy_of
from ...engine.model.arrays import Array
from ...engine.worlds.world import World
from ..registry import ALGORITHMS, RunSetup, start_session
from ..results.planner_run import generate_frames
from ..tasks import Report
from .pasted_table import Table, parse_actions

_LATER_SWEEPS = 200  # of policy iteration, among which a table is also looked for


class Target(NamedTuple):
    """What the homework should equal."""

    setup: RunSetup
    step: int | None  # None for the exact values that the run approaches


class CheckedPolicy(NamedTuple):
    diagnosis: PolicyDiagnosis
    action_mask: Array  # (S, A): as pasted
    is_greedy_check: bool  # against given values, and not against the optimum


def read_action_mask(table: Table, world: World, from_numbers: bool = False) -> Array | None:
    """(S, A), or None unless every cell that is checked holds an action."""
    mdp, entries = world.mdp, [entry for row in table for entry in row]
    if len(entries) != mdp.states:
        return None
    mask, is_checked = (
        np.zeros((mdp.states, mdp.actions), bool),
        mask_reachable(mdp) & mdp.decision_mask,
    )
    for state in np.flatnonzero(is_checked):
        if from_numbers:
            mask[state] = [entries[state].removesuffix(".") == str(a) for a in range(mdp.actions)]
        else:
            mask[state, parse_actions(entries[state], world)] = True
    return mask if mask[is_checked].any(axis=1).all() else None


def check_table(
    target: Target, table: Table
) -> Iterator[Report[Diagnosis | CheckedPolicy | NoLimitError]]:
    """Action numbers look like values. They are a policy unless, as values, they make sense."""
    world, theta = target.setup.final_world, target.setup.values.get("theta", 0)
    try:
        if (mask := read_action_mask(table, world)) is not None:
            yield Report(1.0, _check_policy(target, mask))
            return
        problem, sweep = _build_problem(target)
        diagnosis = diagnose_table(
            problem, table, sweep, max(theta, DEFAULT_THETA), allows_blanks=True
        )
        if diagnosis.cause and (mask := read_action_mask(table, world, True)) is not None:
            policy = _check_policy(target, mask)
            if policy.diagnosis.is_correct or diagnosis.cause == "unknown":
                yield Report(1.0, policy)
                return
        yield Report(1.0, diagnosis)
    except NoLimitError as error:
        yield Report(1.0, error)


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


def _check_policy(target: Target, mask: Array) -> CheckedPolicy:
    problem, sweep = _build_problem(target)
    mdp, evaluates = problem.mdp, ALGORITHMS[target.setup.method].evaluates
    if target.step is None and not evaluates:
        return CheckedPolicy(diagnose_policy(mdp, problem.gamma, policy_of(mask)), mask, False)
    values = problem.limit if sweep is None else get_last_sweeps(problem, sweep)[1][0]
    q = problem.compute_q(values)
    allowed = best = mdp.select_greedy(q.T).T
    if sweep is not None:  # by hand, the values are rounded
        allowed = allowed | mdp.select_greedy(problem.compute_q(values.round(2)).T).T
    if target.step is not None and not evaluates:  # policy iteration shows its current policy
        allowed = (
            allowed | next(islice(generate_frames(target.setup), target.step, None)).action_mask
        )
    return CheckedPolicy(describe_wrong_actions(mdp, mask & ~allowed, best, q), mask, True)
