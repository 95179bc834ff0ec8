"""Dynamic programming: a program's sweeps, against the right backup and against mistaken ones.

The last values decide, by their Bellman residual, so any order of updates and any V₀ is right.
The sweeps before them show where a wrong program first went wrong, and why.
"""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from ...model.arrays import Array
from ...planning.policy_evaluation import policy_evaluation
from ...planning.value_iteration import value_iteration
from .backups import RIGHT_BACKUP, Backup, OutcomeTable, list_mistaken_backups
from .causes import CAUSES
from .recordings import SweepRecording
from .setups import ProgramSetup
from .verdicts import (
    Check,
    Notation,
    ProgramDiagnosis,
    Sentence,
    Status,
    WrongNumber,
    compare_calculations,
    get_status,
)

_ORDERS = (0, 1, -1)  # synchronous; in place from the first state; in place from the last
_MAX_COMPARED_SWEEPS = 30
_ROUNDING = 2e-5  # relative to the largest value: float32, and np.allclose as a stopping test


class _Planner:
    def __init__(self, setup: ProgramSetup, recording: SweepRecording) -> None:
        self.setup, self.recording, self.mdp = setup, recording, setup.world.mdp
        self.table = OutcomeTable(setup)
        self.notation = Notation(setup.world.shape, setup.world.action_directions)

    def mask_different(self, actual: Array, expected: Array, margin: float = 0) -> Array:
        scale = abs(expected).max(where=np.isfinite(expected), initial=0)
        return ~(abs(actual - expected) <= margin + _ROUNDING * scale) & self.mdp.active_mask

    def mask_residual(self, backup: Backup, values: Array, policy: Array | None) -> Array:
        """The states that one more sweep would change by more than θ."""
        result = self.table.back_up(backup, values, values, 0, policy)
        return self.mask_different(values, result, self.setup.theta)

    def find_fixed_backup(self, values: Array, policy: Array | None) -> Backup | None:
        """The mistaken backup of which `values` are a fixed point."""
        backups = list_mistaken_backups(policy is not None)
        return next((b for b in backups if not self.mask_residual(b, values, policy).any()), None)

    def describe_value(
        self,
        cause: str,
        index: int,
        backup: Backup | None,
        previous: Array,
        order: int,
        policy: Array | None,
        is_wrong: Array,
        checks: list[Check],
    ) -> ProgramDiagnosis:
        """Entry `is_wrong.argmax()` of result `index`, as a backup of `previous`."""
        values, state = self.recording.values[index], int(is_wrong.argmax())
        arguments = previous, values, order, policy
        expected = self.table.back_up(RIGHT_BACKUP, *arguments).item(state)
        action, *terms = self.table.list_terms(backup, state, *arguments)
        context = f"s = {self.notation.format_state(state)}"
        context += "" if action is None else f", a = {self.notation.format_action(action)}"
        calculations = compare_calculations(terms[0], values[state], terms[1], expected)
        sweep = self.recording.sweeps[index]
        wrong = WrongNumber(
            state, None, values.item(state), expected, context, *calculations, sweep=sweep
        )
        line = None if cause == "stopped_early" else self.recording.line
        if cause == "stopped_early":
            headline = Sentence("Your program stops before its values have converged.")
        elif not self.recording.is_generator or previous is values:
            headline = Sentence("Your values do not satisfy the Bellman equation.")
        elif line:
            headline = Sentence(
                "Line {line} writes a wrong value in sweep {sweep}.", line=line, sweep=sweep
            )
        else:
            headline = Sentence("The first wrong value is in sweep {sweep}.", sweep=sweep)
        return ProgramDiagnosis(False, headline, [CAUSES[cause]], cause, line, wrong, checks)


def diagnose_sweeps(setup: ProgramSetup, recording: SweepRecording) -> ProgramDiagnosis:
    """Value iteration, or policy evaluation."""
    planner, policy, values = _Planner(setup, recording), setup.build_policy(), recording.values
    is_unconverged = planner.mask_residual(RIGHT_BACKUP, last := values[-1], policy)
    count = min(len(values) - (recording.count > len(values)), _MAX_COMPARED_SWEEPS)
    previous = np.vstack((np.zeros_like(last), values))
    is_bounded = (abs(previous) < 1e30).all(axis=1)
    indices = [
        i for i in range(recording.start_count, count * recording.is_generator) if is_bounded[i]
    ]

    def generate_errors(backup: Backup, order: int, start: int = 0) -> Iterator[tuple[int, Array]]:
        for index in indices[start:]:
            expected = planner.table.back_up(backup, previous[index], values[index], order, policy)
            if (is_wrong := planner.mask_different(values[index], expected)).any():
                yield index, is_wrong

    def find_backup(backups: list[Backup]) -> tuple[Backup, int, int] | None:
        """With its order, and 1 if it explains all sweeps but the first, whose V₀ is unknown."""
        for start in range(min(2, len(indices) if len(indices) > 2 else len(indices[:1]))):
            for backup in backups:
                for order in _ORDERS:
                    if not next(generate_errors(backup, order, start), None):
                        return backup, order, start
        return None

    def list_checks(backups: Status, stop: Status) -> list[Check]:
        return [
            Check(Sentence("Each value is one Bellman backup"), backups),
            Check(Sentence("The program stops when Δ < θ, and no earlier"), stop),
        ]

    failed = list_checks("failed", "not_reached")
    right = find_backup([RIGHT_BACKUP])
    # A mistake can act in the first sweep alone, so V₀ = 0 with a mistake beats an unknown V₀.
    mistaken = (
        None if right and not right[2] else find_backup(list_mistaken_backups(policy is not None))
    )
    if mistaken and (not right or not mistaken[2]):
        backup, order, start = mistaken
        if error := next(generate_errors(RIGHT_BACKUP, order, start), None):
            index, is_wrong = error
            arguments = backup, previous[index], order, policy, is_wrong, failed
            return planner.describe_value(str(backup.cause), index, *arguments)
    if not is_unconverged.any() or (recording.failure and (right or not indices)):
        checks = list_checks(
            get_status(False, right or not recording.failure),
            get_status(False, not recording.failure),
        )
        return ProgramDiagnosis(True, Sentence("The values are right."), checks=checks)

    final = len(values) - 1
    if right or _is_right_sweep(planner, last, policy):
        checks = list_checks("passed", "failed")
        return planner.describe_value(
            "stopped_early", final, None, last, 0, policy, is_unconverged, checks
        )
    if backup_found := planner.find_fixed_backup(last, policy):
        cause = str(backup_found.cause)
        return planner.describe_value(
            cause, final, backup_found, last, 0, policy, is_unconverged, failed
        )
    if errors := [
        (*error, order)
        for order in _ORDERS
        for error in islice(generate_errors(RIGHT_BACKUP, order), 1)
    ]:
        index, is_wrong, order = max(errors, key=lambda error: (error[0], -error[1].sum()))
        return planner.describe_value(
            "unknown", index, None, previous[index], order, policy, is_wrong, failed
        )
    return planner.describe_value("unknown", final, None, last, 0, policy, is_unconverged, failed)


def _is_right_sweep(planner: _Planner, values: Array, policy: Array | None) -> bool:
    """Whether a right run from zeros passes through `values`."""
    mdp, gamma = planner.mdp, planner.setup.gamma
    for in_place in (False, True):
        frames = value_iteration(mdp, gamma, in_place)
        if policy is not None:
            frames = policy_evaluation(mdp, policy, gamma, in_place)
        if any(not planner.mask_different(values, f.values).any() for f in islice(frames, 1, 200)):
            return True
    return False


def diagnose_policy_iteration(setup: ProgramSetup, recording: SweepRecording) -> ProgramDiagnosis:
    """A result's V may be that of its policy, or of the policy before the improvement."""
    planner, values, policies = _Planner(setup, recording), recording.values, recording.policies
    table, final, margin = planner.table, len(values) - 1, 10 * setup.theta

    def list_checks(*statuses: Status) -> list[Check]:
        labels = (
            Sentence("Each evaluation gives the values of its policy"),
            Sentence("Each improvement takes greedy actions"),
            Sentence("The program stops when the policy is stable, and no earlier"),
        )
        return list(map(Check, labels, (*statuses, "not_reached", "not_reached"), strict=False))

    def mask_not_greedy(backup: Backup, v: Array, policy: Array) -> Array:
        """(S, A). The maximum is taken as `backup` takes it."""
        q = table.compute_q(backup, v, v, 0)
        tolerance = margin + _ROUNDING * abs(v).max()
        is_greedy = abs(q - backup.reduce_actions(q, None, v)[:, None]) <= tolerance
        if backup.cause == "max_from_zero":  # where no action exceeds 0, the first one stays
            is_greedy[q.max(axis=1) <= 0, 0] = True
        return (policy > 0) & ~is_greedy & planner.mdp.decision_mask[:, None]

    def list_evaluated(index: int) -> list[Array]:
        """The first policy is not seen: it may be uniform, or take any one action in a state."""
        if index:
            return [policies[index - 1], policies[index]]
        q = table.compute_q(RIGHT_BACKUP, values[0], values[0], 0)
        nearest = np.eye(q.shape[1])[abs(q - values[0][:, None]).argmin(axis=1)]
        return [
            policies[0],
            np.full(q.shape, 1 / q.shape[1]),
            np.eye(q.shape[1])[[0] * len(q)],
            nearest,
        ]

    def name_improvement_mistake(first: int) -> str:
        """Actions say less than numbers, so a mistake is named only if no other gives them too."""
        results = [*zip(values, policies, strict=True)][first:][:_MAX_COMPARED_SWEEPS]
        uniform = np.ones_like(policies[0])
        is_varied = policies[-1][planner.mdp.decision_mask].any(axis=0).sum() > 1
        causes = {
            str(backup.cause)
            for backup in list_mistaken_backups(False)
            if not any(mask_not_greedy(backup, *result).any() for result in results)
            # A backup under which most actions tie would fit any policy.
            and mask_not_greedy(backup, values[first], uniform).sum()
            > planner.mdp.decision_mask.sum() * 2
        }
        return causes.pop() if len(causes) == 1 and is_varied else "wrong_improvement"

    is_suboptimal = planner.mask_residual(RIGHT_BACKUP, values[-1], None)
    if not (is_suboptimal.any() or mask_not_greedy(RIGHT_BACKUP, values[-1], policies[-1]).any()):
        checks = list_checks("passed", "passed", get_status(False, not recording.failure))
        return ProgramDiagnosis(
            True, Sentence("The policy and its values are right."), checks=checks
        )

    for index in sorted({*range(min(final, _MAX_COMPARED_SWEEPS)), final}):
        v, evaluated = values[index], list_evaluated(index)
        residuals = [planner.mask_residual(RIGHT_BACKUP, v, policy) for policy in evaluated]
        if all(residual.any() for residual in residuals):
            found = ((planner.find_fixed_backup(v, policy), policy) for policy in evaluated[:3])
            backup, policy = next((pair for pair in found if pair[0]), (None, evaluated[0]))
            cause = str(backup.cause) if backup else "unknown"
            previous = values[index - 1] if index else np.zeros_like(v)
            starts = product((previous, np.zeros_like(v)), _ORDERS, evaluated[:3])
            sweeps = (
                table.back_up(RIGHT_BACKUP, start, v, order, pi) for start, order, pi in starts
            )
            if not backup and any(not planner.mask_different(v, one).any() for one in sweeps):
                cause = "stopped_early"
            is_wrong = planner.mask_residual(RIGHT_BACKUP, v, policy)
            return planner.describe_value(
                cause, index, backup, v, 0, policy, is_wrong, list_checks("failed")
            )
        read = [v, values[index - 1]] if index else [v]
        masks = [mask_not_greedy(RIGHT_BACKUP, one, policies[index]) for one in read]
        is_first_evaluation = not index and final and not residuals[0].any()
        if all(mask.any() for mask in masks) and not is_first_evaluation:
            cause = name_improvement_mistake(index)
            return _describe_action(
                planner, cause, index, masks[0], list_checks("passed", "failed")
            )
    if recording.failure:
        return ProgramDiagnosis(
            True, Sentence("The values are right."), checks=list_checks("passed", "passed")
        )
    checks = list_checks("passed", "passed", "failed")
    return planner.describe_value(
        "stopped_early", final, None, values[-1], 0, None, is_suboptimal, checks
    )


def _describe_action(
    planner: _Planner, cause: str, index: int, is_wrong: Array, checks: list[Check]
) -> ProgramDiagnosis:
    values, notation = planner.recording.values[index], planner.notation
    state, action = np.argwhere(is_wrong)[0].tolist()
    q = planner.table.compute_q(RIGHT_BACKUP, values, values, 0)[state]
    actual, expected = ([f"q(s, {notation.format_action(a)})"] for a in (action, q.argmax()))
    calculations = compare_calculations(actual, q[action], expected, q.max())
    context, sweep = f"s = {notation.format_state(state)}", planner.recording.sweeps[index]
    wrong = WrongNumber(
        state, action, q.item(action), float(q.max()), context, *calculations, sweep=sweep
    )
    headline = Sentence("Your policy improvement chooses a wrong action.")
    return ProgramDiagnosis(False, headline, [CAUSES[cause]], cause, None, wrong, checks)
