"""`diagnose_values`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...model.arrays import StateArray
from ...model.mdp import MDP, validate_problem
from ...validation import check_integer
from ..explanation import Explanation, explain_backups
from .mistakes import DESCRIPTIONS, Cause, compute_frame, generate_mistakes
from .rounding import WrittenValues, read_values

MAX_SWEEP = 100_000
# Relative to the largest value. A program that stops at Δ < θ does not reach v* exactly.
_OPTIMUM_TOLERANCE, _SWEEP_TOLERANCE = 1e-4, 1e-6
_MAX_PRINTED_TERMS = 8


@dataclass(frozen=True, eq=False)
class Diagnosis:
    state: int | None  # the first wrong state
    cause: Cause | None  # None if the values are correct
    message: str
    wrong_states: StateArray  # bool
    values: StateArray  # as given; NaN where blank
    expected: StateArray
    backup: Explanation | None  # the correct backup of `state`

    @property
    def is_correct(self) -> bool:
        return self.cause is None

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.message}>"


def diagnose_values(mdp: MDP, gamma: float, values: Any, sweep: int | None = None) -> Diagnosis:
    """Compare `values` with v*, or with synchronous sweep number `sweep` from zeros.

    `values` holds numbers or strings, flat or shaped like the grid. Rounded values are correct
    to their last digit. A wall or terminal state may be blank.
    """
    gamma = validate_problem(mdp, gamma)
    if sweep is not None:
        check_integer("sweep", sweep, minimum=0)
        if (sweep := int(sweep)) > MAX_SWEEP:
            raise ValueError(f"sweep must be at most {MAX_SWEEP:,}, not {sweep}.")
    given, frame = read_values(mdp, values), compute_frame(mdp, gamma, sweep)

    def mask_wrong(expected: StateArray, allow_rounding: bool) -> StateArray:
        relative = _OPTIMUM_TOLERANCE if sweep is None else _SWEEP_TOLERANCE
        return _mask_mismatches(mdp, given, expected, allow_rounding, relative)

    def find_cause(allow_rounding: bool) -> Cause | None:
        mistakes = generate_mistakes(frame, sweep, given.shape)
        return next(
            (cause for cause, v in mistakes if not mask_wrong(v, allow_rounding).any()), None
        )

    # Values such as 1.0 that equal a mistake's exactly are that mistake, not rounded values.
    wrong = mask_wrong(frame.values, allow_rounding=False)
    cause = find_cause(allow_rounding=False) if given.may_be_exact and wrong.any() else None
    if cause is None:
        wrong = mask_wrong(frame.values, allow_rounding=True)
        cause = (find_cause(allow_rounding=True) or "unknown") if wrong.any() else None
    if cause is None:
        message = f"All {mdp.states} values are correct."
        return Diagnosis(None, None, message, wrong, given.values, frame.values, None)
    state = int(wrong.argmax())
    backup = explain_backups([frame], state)[0]
    derivation = _format_backup(backup, gamma) if sweep != 0 else "Sweep 0 is all zeros."
    if not mdp.active_mask[state]:
        derivation = "A wall or a terminal state has value 0."
    message = (
        f"Wrong values: {wrong.sum()} of {mdp.states}. The first, at {mdp.describe_state(state)}, "
        f"is {given.values[state]:.6g}; expected {backup.value:.6g}. {derivation} "
        f"{DESCRIPTIONS[cause]}"
    )
    return Diagnosis(state, cause, message, wrong, given.values, frame.values, backup)


def _mask_mismatches(
    mdp: MDP, given: WrittenValues, expected: StateArray, allow_rounding: bool, relative: float
) -> StateArray:
    scale = abs(expected).max(where=np.isfinite(expected), initial=0)
    values = np.where(np.isnan(given.values) & ~mdp.active_mask, expected, given.values)
    error = abs(np.subtract(values, expected, out=np.zeros(mdp.states), where=values != expected))
    if not (allow_rounding and given.tolerances):
        return ~(error <= relative * scale)
    masks = (~(error <= tolerance + 1e-9 * scale) for tolerance in given.tolerances)
    return min(masks, key=lambda mask: int(mask.sum()))


def _format_backup(backup: Explanation, gamma: float) -> str:
    action = int(np.argmax(backup.q))
    terms = [
        f"{outcome.probability:.4g} × ({outcome.reward:.6g} + {gamma:.6g} × {value:.6g})"
        for outcome, value in zip(backup.outcomes[action], backup.next_values[action], strict=True)
    ]
    if len(terms) > _MAX_PRINTED_TERMS:
        terms[_MAX_PRINTED_TERMS:] = ["…"]
    return f"The best action, {action}, has q = {' + '.join(terms)} = {backup.q[action]:.6g}."
