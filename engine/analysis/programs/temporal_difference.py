"""TD(0), SARSA and Q-learning: each recorded update, against the rule and against mistaken rules.

An update is judged on the table that the program itself had, so one mistake does not spread.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ...model.arrays import Array
from .causes import CAUSES
from .recordings import UpdateRecording
from .step_sizes import (
    MIN_DECAY_EVIDENCE,
    MIN_EVIDENCE,
    bound_step_sizes,
    compute_tolerance,
    find_increase,
)
from .transitions import Transitions, read_transitions
from .verdicts import (
    Check,
    Notation,
    ProgramDiagnosis,
    Sentence,
    WrongNumber,
    compare_calculations,
    fill_terms,
    format_number,
    get_status,
)

ALL_UPDATES_RIGHT = Sentence("Every update follows the rule.")

type ErrorFunction = Callable[[Array, float, Array, Array], Array]  # of r, γ, v and q


class Formula(NamedTuple):
    """q ← q + α · error, where v is the next value. `keeps_old` false omits the first q."""

    cause: str | None
    template: str
    compute_error: ErrorFunction
    keeps_old: bool = True


_RIGHT_ERROR = "{r} + {g} × {v} − {q}"
_ERRORS: list[tuple[str | None, str, ErrorFunction]] = [
    (None, _RIGHT_ERROR, lambda r, g, v, q: r + g * v - q),
    ("missing_discount", "{r} + {v} − {q}", lambda r, g, v, q: r + v - q),
    ("discounted_reward", "{g} × ({r} + {v}) − {q}", lambda r, g, v, q: g * (r + v) - q),
    ("missing_subtraction", "{r} + {g} × {v}", lambda r, g, v, q: r + g * v),
    ("missing_reward", "{g} × {v} − {q}", lambda r, g, v, q: g * v - q),
    ("discounted_estimate", "{r} + {g} × ({v} − {q})", lambda r, g, v, q: r + g * (v - q)),
    ("double_subtraction", _RIGHT_ERROR + " − {q}", lambda r, g, v, q: r + g * v - 2 * q),
    ("wrong_sign", "{q} − ({r} + {g} × {v})", lambda r, g, v, q: q - r - g * v),
    ("wrong_sign", "{r} + {g} × {v} + {q}", lambda r, g, v, q: r + g * v + q),
    ("wrong_sign", "{r} − {g} × {v} − {q}", lambda r, g, v, q: r - g * v - q),
]
_MIN_TRAINING_EPISODES = 10
_FORMULAS = [
    *(Formula(cause, "{q} + {alpha} × (" + text + ")", error) for cause, text, error in _ERRORS),
    Formula("overwritten_estimate", "{alpha} × (" + _RIGHT_ERROR + ")", _ERRORS[0][2], False),
]

# Each gives (N, K): the K values that a step may read from the table. The right one is first.
type Reader = Callable[[Transitions], Array]


def _read_maximum(t: Transitions) -> Array:
    """Over all actions, or over those that the environment's action mask allows."""
    allowed = np.where(t.next_mask, t.next_row, -np.inf)
    return np.stack((t.next_row.max(axis=1), allowed.max(axis=1)), axis=1)


def _read_same_action(t: Transitions) -> Array:
    return np.take_along_axis(t.next_row, t.column[:, None], axis=1)


def _read_next_action(t: Transitions) -> Array:
    """After an episode's last step, a′ is not seen, and may have been any action."""
    taken = np.take_along_axis(t.next_row, t.next_action[:, None], axis=1)
    return np.where(t.is_last[:, None], t.next_row, taken)


_READERS: dict[str, list[tuple[str | None, Reader]]] = {
    "td_prediction": [(None, lambda t: t.next_row), ("current_state_target", lambda t: t.row)],
    "q_learning": [
        (None, _read_maximum),
        ("same_action_target", _read_same_action),
        ("argmax_for_max", lambda t: t.next_row.argmax(axis=1, keepdims=True) * 1.0),
        ("current_state_target", lambda t: t.row.max(axis=1, keepdims=True)),
        ("mean_for_max", lambda t: t.next_row.mean(axis=1, keepdims=True)),
        ("min_for_max", lambda t: t.next_row.min(axis=1, keepdims=True)),
        ("next_action_for_max", lambda t: t.next_row),
    ],
    "sarsa": [
        (None, _read_next_action),
        ("max_for_next_action", _read_maximum),
        ("same_action_target", _read_same_action),
        ("resampled_action", lambda t: t.next_row),
        ("current_state_target", lambda t: t.row),
    ],
}
_TARGETS = {
    "q_learning": [Sentence("Q-learning uses the largest entry of Q(s′, ·).")],
    "sarsa": [Sentence("SARSA uses Q(s′, a′), for the action that is taken next.")],
}
# The steps whose next value is taken as 0.
_MASKS: list[tuple[str | None, Reader]] = [
    (None, lambda t: t.terminated),
    ("truncation_as_termination", lambda t: t.terminated | t.truncated),
    ("truncation_as_termination", lambda t: t.terminated | t.is_last),
    ("missing_termination", lambda t: np.zeros_like(t.terminated)),
    ("missing_next_value", lambda t: ~t.terminated),
]


class Rule(NamedTuple):
    formula: Formula
    reader: tuple[str | None, Reader]
    mask: tuple[str | None, Reader]


class Fit(NamedTuple):
    """How a rule explains each update."""

    is_wrong: Array
    next_value: Array
    alpha: Array  # the given α, or the one that the update implies
    new: Array  # with that α


@dataclass(frozen=True, eq=False)
class _Updates:
    transitions: Transitions
    gamma: float
    alpha: float | None
    table_type: str

    def fit_rule(self, rule: Rule, is_integer: bool = False) -> Fit:
        t, formula = self.transitions, rule.formula
        reward, old, new = t.reward[:, None], t.old[:, None], t.new[:, None]
        next_values = np.where(rule.mask[1](t)[:, None], 0, rule.reader[1](t))
        error = formula.compute_error(reward, self.gamma, next_values, old)
        start = old * formula.keeps_old
        tolerance = compute_tolerance(
            self.table_type, reward, next_values, old, new.clip(-1e300, 1e300)
        )
        is_unknown = t.is_excused | ~np.isfinite(error).all(axis=1) | (abs(t.old) > 1e30)
        if self.alpha is None:
            low, high = bound_step_sizes(new - start, error, tolerance)
            is_possible = low <= high
            alpha, distance = np.where(is_possible, (low + high) / 2, np.nan), 1.0 * ~is_possible
            is_wrong = ~is_possible.any(axis=1) & ~is_unknown
            if not is_wrong.any():
                low = np.where(is_possible, low, 1).min(axis=1) * ~is_unknown
                high = np.where(is_unknown, 1, np.where(is_possible, high, 0).max(axis=1))
                index = find_increase(t.state * t.row.shape[1] + t.column, low, high)
                is_wrong = np.arange(len(low)) == index
        else:
            alpha, result = np.full(error.shape, self.alpha), start + self.alpha * error
            distance = abs(new - (np.trunc(result) if is_integer else result))
            is_wrong = ~(distance <= tolerance).any(axis=1) & ~is_unknown
        nearest = np.arange(len(error)), distance.argmin(axis=1)
        return Fit(is_wrong, next_values[nearest], alpha[nearest], (start + alpha * error)[nearest])

    def find_rule(self, algorithm: str, first_wrong: int) -> Rule | None:
        """The rule with the fewest mistakes that explains every update."""
        rules = map(Rule._make, product(_FORMULAS, _READERS[algorithm], _MASKS))
        nearby = self.transitions.select_range(first_wrong, first_wrong + 200)
        sample = _Updates(nearby, self.gamma, self.alpha, self.table_type)
        for rule in sorted(rules, key=lambda rule: sum(part[0] is not None for part in rule))[1:]:
            fit = sample.fit_rule(rule)
            is_explained = not (np.isnan(fit.next_value[0]) or fit.is_wrong.any())
            if is_explained and not self.fit_rule(rule).is_wrong.any():
                return rule
        return None

    def list_terms(self, rule: Rule, fit: Fit, index: int, alpha: float) -> list[str]:
        t = self.transitions
        numbers = {"r": t.reward[index], "v": fit.next_value[index], "q": t.old[index]}
        return fill_terms(rule.formula.template, numbers | {"g": self.gamma, "alpha": alpha})


class _Mistake(NamedTuple):
    cause: str
    step_index: int  # of the first wrong update
    alpha: float  # there
    terms: list[str]  # the program's calculation, if it is known


def diagnose_td(
    recording: UpdateRecording,
    algorithm: str,
    gamma: float,
    alpha: float | None,
    notation: Notation,
) -> ProgramDiagnosis:
    t = read_transitions(recording)
    updates, right = _Updates(t, gamma, alpha, recording.table_type), _get_right_rule(algorithm)
    entry_label = Sentence("Each step updates only the entry of its state and action")
    if algorithm == "td_prediction":
        entry_label = Sentence("Each step updates only the entry of its state")
    labels = (
        entry_label,
        Sentence("A step that terminates the episode uses the reward alone"),
        Sentence("The other steps follow the update rule"),
    )
    if t.is_batched:
        reason = Sentence(
            "The table changes only between episodes, so single updates are not seen."
        )
        return describe_thin_evidence(reason, labels)
    if t.stray_write:
        checks = [Check(one, get_status(one is entry_label, False)) for one in labels]
        return _describe_stray_write(recording, t, notation, checks)

    fit, notes = updates.fit_rule(right), []
    if (fit.is_wrong & (is_evaluation := _mask_evaluation_steps(recording))).any():
        notes.append(Sentence("Episodes with no update were taken as evaluation, and not checked."))
        t = replace(t, is_excused=t.is_excused | is_evaluation)
        updates = replace(updates, transitions=t)
        fit = updates.fit_rule(right)
    mistake = _find_mistake(updates, algorithm, fit)
    if mistake and mistake.cause == "decaying_step_size":
        notes.append(Sentence("The step size decays, so it was inferred from the updates."))
        mistake, alpha, fit = None, None, fit._replace(is_wrong=np.zeros_like(fit.is_wrong))
    elif mistake and mistake.cause == "irregular_step_size":
        reason = Sentence("The updates fit only a step size that rises at times. Pass alpha.")
        return describe_thin_evidence(reason, labels)
    is_changed = (t.new != t.old) & ~np.isnan(t.old) & ~t.is_excused
    is_bootstrapped = is_changed & (fit.next_value != 0) & ~np.isnan(fit.next_value)
    has_evidence = is_bootstrapped.sum() >= (MIN_DECAY_EVIDENCE if alpha is None else MIN_EVIDENCE)
    is_wrong = fit.is_wrong | (np.arange(len(t.old)) == (mistake and mistake.step_index))
    statuses = (
        get_status(False, is_changed.any()),
        get_status((is_wrong & t.terminated).any(), (is_changed & t.terminated).any()),
        get_status((is_wrong & ~t.terminated).any(), has_evidence),
    )
    checks = list(map(Check, labels, statuses, strict=False))
    if mistake:
        return _describe_mistake(recording, updates, algorithm, mistake, notation, checks)
    if not has_evidence:
        reason = Sentence("Too few updates read a next value other than 0. Run more episodes.")
        return describe_thin_evidence(reason, labels)
    return ProgramDiagnosis(True, ALL_UPDATES_RIGHT, notes, checks=checks)


def _mask_evaluation_steps(recording: UpdateRecording) -> Array:
    """The steps of episodes with no update, if enough other episodes show that the loop learns."""
    episode = recording.steps["episode"]
    trained = np.unique(episode[recording.writes["time"] - 1])
    return ~np.isin(episode, trained) & (len(trained) >= _MIN_TRAINING_EPISODES)


def describe_thin_evidence(reason: Sentence, labels: tuple[Sentence, ...]) -> ProgramDiagnosis:
    headline = Sentence("No mistake was found, but this run shows too little to decide.")
    checks = [Check(label, "not_reached") for label in labels]
    return ProgramDiagnosis(None, headline, [reason], checks=checks)


def write_headline(line: int | None, episode: int, step: int) -> Sentence:
    if line:
        return Sentence(
            "Line {line} writes a wrong value in episode {episode}, step {step}.",
            line=line,
            episode=episode,
            step=step,
        )
    return Sentence(
        "The first wrong value is in episode {episode}, step {step}.", episode=episode, step=step
    )


def _get_right_rule(algorithm: str) -> Rule:
    return Rule(_FORMULAS[0], _READERS[algorithm][0], _MASKS[0])


def _find_mistake(updates: _Updates, algorithm: str, fit: Fit) -> _Mistake | None:
    if not fit.is_wrong.any():
        return None
    t, right, first = updates.transitions, _get_right_rule(algorithm), int(fit.is_wrong.argmax())
    alpha = updates.alpha
    if alpha is None:  # the step size of the update before is the best guess
        known = fit.alpha[:first][(t.new != t.old)[:first] & ~np.isnan(fit.alpha[:first])]
        alpha = float(known[-1]) if len(known) else 1.0
    if updates.table_type == "integer" or not updates.fit_rule(right, True).is_wrong.any():
        terms = ["int(", *updates.list_terms(right, fit, first, alpha), ")"]
        return _Mistake("integer_table", first, alpha, terms)
    if rule := updates.find_rule(algorithm, first):
        return _blame_part(updates, rule, right, fit)
    if (t.new == t.old)[fit.is_wrong].all():
        return _Mistake("missing_update", first, alpha, [])
    if updates.alpha and fit.next_value[first]:
        target = t.old[first] + (t.new[first] - t.old[first]) / alpha
        other = replace(updates, gamma=round((target - t.reward[first]) / fit.next_value[first], 4))
        if 0 <= other.gamma <= 1 and not other.fit_rule(right).is_wrong.any():
            return _Mistake(
                "wrong_discount", first, alpha, other.list_terms(right, fit, first, alpha)
            )
    free = _Updates(t, updates.gamma, None, updates.table_type).fit_rule(right)
    if not free.is_wrong.any():
        implied = free.alpha[fit.is_wrong & (abs(t.new - t.old) > 1e-3 * abs(t.old))]
        if len(implied) and np.median(implied[-10:]) < 0.95 * implied.max():
            return _Mistake("decaying_step_size", first, alpha, [])
        terms = updates.list_terms(right, free, first, round(free.alpha[first], 4))
        return _Mistake("wrong_step_size", first, alpha, terms)
    is_irregular = updates.alpha is None and not np.isnan(fit.alpha[fit.is_wrong]).any()
    return _Mistake("irregular_step_size" if is_irregular else "unknown", first, alpha, [])


def _blame_part(updates: _Updates, rule: Rule, right: Rule, right_fit: Fit) -> _Mistake:
    """The first update in which `rule` differs, and the part of it that acts there."""
    t, fit = updates.transitions, updates.fit_rule(rule)
    index = int(right_fit.is_wrong.argmax())
    if updates.alpha is None:  # the right rule may have fitted earlier updates with a false α
        differs = abs(fit.alpha - right_fit.alpha) > 1e-3 * fit.alpha
        is_decisive = abs(t.new - t.old) > 1e-2 * abs(t.old)
        index = int((right_fit.is_wrong | (differs & is_decisive & ~t.is_excused)).argmax())
    alpha = updates.alpha or float(f"{fit.alpha[index]:.4g}")
    one = _Updates(t.select_range(index, index + 1), updates.gamma, alpha, updates.table_type)

    def generate_causes() -> Iterator[tuple[bool, str]]:
        for name, part in rule._asdict().items():
            if part[0]:
                repaired = one.fit_rule(rule._replace(**{name: getattr(right, name)}))
                yield bool(repaired.new[0] == one.fit_rule(rule).new[0]), part[0]

    cause = min(generate_causes(), key=lambda pair: pair[0])[1]
    return _Mistake(cause, index, alpha, updates.list_terms(rule, fit, index, alpha))


def _describe_step(t: Transitions, index: int, notation: Notation) -> str:
    return (
        f"s = {notation.format_state(t.state[index])}, "
        f"a = {notation.format_action(t.action[index])}, r = {format_number(t.reward[index])}, "
        f"s′ = {notation.format_state(t.next_state[index])}"
    )


def _describe_mistake(
    recording: UpdateRecording,
    updates: _Updates,
    algorithm: str,
    mistake: _Mistake,
    notation: Notation,
    checks: list[Check],
) -> ProgramDiagnosis:
    t, (cause, index, alpha, terms) = updates.transitions, mistake
    one = _Updates(t.select_range(index, index + 1), updates.gamma, alpha, updates.table_type)
    fit = one.fit_rule(right := _get_right_rule(algorithm))
    actual, expected = t.new.item(index), fit.new.item()
    context = _describe_step(t, index, notation)
    if algorithm == "sarsa" and not t.is_last[index]:
        context += f", a′ = {notation.format_action(t.next_action[index])}"
    context += ", terminated" if t.terminated[index] else ", truncated" * bool(t.truncated[index])
    wrong = WrongNumber(
        t.state.item(index),
        None if algorithm == "td_prediction" else t.column.item(index),
        actual,
        expected,
        context,
        *compare_calculations(terms, actual, one.list_terms(right, fit, 0, alpha), expected),
        *recording.locate_step(index),
    )
    details = [CAUSES[cause], *(_TARGETS[algorithm] if cause == "same_action_target" else ())]
    line = t.line.item(index) or None
    headline = write_headline(line, *recording.locate_step(index))
    return ProgramDiagnosis(False, headline, details, cause, line, wrong, checks)


def _describe_stray_write(
    recording: UpdateRecording, t: Transitions, notation: Notation, checks: list[Check]
) -> ProgramDiagnosis:
    assert t.stray_write
    index, state, column, line, old, new = t.stray_write
    action = column if t.row.shape[1] > 1 else None
    entry = f"V({notation.format_state(state)})"
    if action is not None:
        entry = f"Q({notation.format_state(state)}, {notation.format_action(action)})"
    calculations = compare_calculations([entry], new, [entry], old)
    context, position = _describe_step(t, index, notation), recording.locate_step(index)
    wrong = WrongNumber(state, action, new, old, context, *calculations, *position)
    headline, details = write_headline(line, *position), [CAUSES["wrong_entry"]]
    return ProgramDiagnosis(False, headline, details, "wrong_entry", line or None, wrong, checks)
