"""An exercise's task, its working and the response to an answer, as sentences."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.analysis.exercises import Exercise
from ...engine.analysis.exercises.episodes import (
    EpisodeExercise,
    ReturnEntry,
    UpdateEntry,
    UpdateExercise,
)
from ...engine.analysis.exercises.exercise import Answer
from ...engine.analysis.exercises.sweeps import ActionEntry, BackupEntry
from ...engine.analysis.explanation import Explanation
from ...engine.model.arrays import Array
from ..messages import N_, _, translate_text
from .notation import format_actions, format_cells, format_given, format_probability, format_rounded

type Entry = BackupEntry | ActionEntry | ReturnEntry | UpdateEntry

_LOOKAHEAD = "Σ p(s′ | s, a) [r + γ V(s′)]"
_SUBSCRIPTS, _SUPERSCRIPTS = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SWEEP_TASK = N_(
    "Compute the new value V′ of each cell that has a box. Use only the given values V, and none "
    "of your new ones. Round only the final answers, to {decimals} decimals."
)
_UPDATE_TASK = N_(
    "Apply the update to each step, in order. Round each result to {decimals} decimals, and use "
    "it in any later update that needs it."
)


class Kind(NamedTuple):
    title: str
    formula: str
    task: str


KINDS = {
    "values": Kind(N_("A sweep of value iteration"), f"V′(s) = maxₐ {_LOOKAHEAD}", _SWEEP_TASK),
    "evaluation": Kind(
        N_("A sweep of policy evaluation"), f"V′(s) = Σₐ π(a | s) {_LOOKAHEAD}", _SWEEP_TASK
    ),
    "policy": Kind(
        N_("A greedy policy"),
        f"q(s, a) = {_LOOKAHEAD}",
        N_(
            "In each cell that has a box, give an action that is greedy for the given values V: "
            "one with the largest q(s, a). If several tie at {decimals} decimals, any is right."
        ),
    ),
    "return": Kind(
        N_("Discounted returns"),
        "Gₜ = Rₜ₊₁ + γ Rₜ₊₂ + γ² Rₜ₊₃ + …",
        N_(
            "Compute the return Gₜ from each step onwards. "
            "Round only the final answers, to {decimals} decimals."
        ),
    ),
    "td": Kind(N_("TD(0) updates"), "V(s) ← V(s) + α [r + γ V(s′) − V(s)]", _UPDATE_TASK),
    "sarsa": Kind(
        N_("SARSA updates"), "Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)]", _UPDATE_TASK
    ),
    "q_learning": Kind(
        N_("Q-learning updates"),
        "Q(s, a) ← Q(s, a) + α [r + γ maxₓ Q(s′, x) − Q(s, a)]",
        _UPDATE_TASK,
    ),
}
_MISTAKES = {
    "in_place": N_("You get {answer} if you use a new value in the same sweep."),
    "synchronous": N_("You get {answer} if you use only old values, and do not update in place."),
    "missing_discount": N_("You get {answer} if you leave out the discount factor γ."),
    "discounted_reward": N_("You get {answer} if you compute γ(r + V) instead of r + γV."),
    "missing_termination": N_("You get {answer} if rewards go on after the episode has ended."),
    "ignored_slip": N_("You get {answer} if you treat the intended move as certain."),
    "mean_for_max": N_("You get {answer} if you take the mean instead of the maximum."),
    "first_outcome_only": N_("You get {answer} if you use only one outcome of each action."),
    "unweighted_reward": N_("You get {answer} if you do not multiply r by its probability."),
    "reward_timing": N_(
        "You get {answer} if you confuse the reward for entering a cell with that for leaving it."
    ),
    "terminal_counted_twice": N_(
        "You get {answer} if you count a terminal cell's reward twice: as r, and as its value."
    ),
    "transposed": N_("You get {answer} if you swap the rows and the columns."),
    "not_updated": N_("You get {answer} if you keep the old value."),
    "wrong_action": N_("You get {answer} if you use an action that is not the best."),
    "single_action": N_("You get {answer} if you use one action, and not the mean of all."),
    "ignored_reward": N_("You get {answer} if you compare next values and leave out the reward."),
    "discounted_first_reward": N_("You get {answer} if you discount the first reward too."),
    "constant_discount": N_("You get {answer} if you multiply each later reward by γ only once."),
    "max_for_sample": N_("You get {answer} if you use the best next action, as Q-learning does."),
    "sample_for_max": N_("You get {answer} if you use the next action taken, as SARSA does."),
    "missing_old_value": N_("You get {answer} if you do not subtract the old value."),
    "missing_step_size": N_("You get {answer} if you leave out the step size α."),
    "missing_reward": N_("You get {answer} if you leave out the reward."),
    "early_rounding": N_("You get {answer} if you round too early. Round only the final answer."),
    "unknown": N_("None of the common mistakes gives {answer}."),
}


def list_entries(exercise: Exercise) -> Sequence[Entry]:
    return exercise.entries


def describe_task(exercise: Exercise) -> str:
    task = _(KINDS[exercise.kind].task, decimals=exercise.decimals)
    if exercise.kind != "evaluation":
        return task
    probability = format_probability(1 / exercise.world.mdp.actions)
    policy = _("The policy takes each action with probability π(a | s) = {p}.", p=probability)
    return f"{policy} {task}"


def describe_mistake(cause: str, answer: str) -> str:
    return translate_text(_MISTAKES[cause]).format(answer=answer)


def describe_answer(exercise: Exercise, entry: Entry, answer: Answer) -> str:
    """The likely mistake behind a wrong answer, without the right answer; "" for a right one."""
    if not (cause := exercise.check_answer(entry, answer).cause):
        return ""
    if not isinstance(answer, Collection):
        return describe_mistake(cause, format_given(answer))
    assert isinstance(entry, ActionEntry)
    wrong = [action for action in answer if action not in entry.actions]
    if not wrong:
        return _("Choose an action.")
    action = next((a for a in wrong if (cause, a) in entry.mistakes), wrong[0])
    sign, q = format_actions(exercise.world, [action]), entry.backup.q
    comparison = _(
        "The action {action} has q = {q}, and another action has q = {maximum}.",
        action=sign,
        q=format_rounded(exercise, q[action]),
        maximum=format_rounded(exercise, max(q)),
    )
    return comparison if cause == "unknown" else f"{comparison} {describe_mistake(cause, sign)}"


def format_label(exercise: Exercise, entry: Entry) -> str:
    """The symbol of the entry, such as V′(2, 4)."""
    cell = format_cells(exercise.world, entry.state)
    match entry:
        case BackupEntry():
            return f"V′{cell}"
        case ActionEntry():
            return f"π{cell}"
        case ReturnEntry():
            return f"G{_SUBSCRIPTS[entry.time]}"
        case UpdateEntry():
            if entry.update.action is None:
                return f"V{cell}"
            return f"Q({cell}, {format_actions(exercise.world, [entry.update.action])})"


def format_answer(exercise: Exercise, entry: Entry) -> str:
    if isinstance(entry, ActionEntry):
        return format_actions(exercise.world, entry.actions)
    return format_rounded(exercise, entry.expected)


def get_given_values(exercise: Exercise) -> tuple[str, Array | None]:
    """The title of the board, and its (S,) values, if V is given."""
    title = _("Given values V")
    if isinstance(exercise, EpisodeExercise):
        if isinstance(exercise, UpdateExercise) and exercise.given.ndim == 1:
            return title, exercise.given
        return title, None
    if exercise.given_sweep is not None:
        title = _("Given values V, after sweep {sweep}", sweep=exercise.given_sweep)
    return title, exercise.given_values


def list_given_q(exercise: Exercise) -> list[list[str]]:
    """A header, and a row for each cell whose Q is given."""
    if not isinstance(exercise, UpdateExercise) or (q := exercise.given).ndim == 1:
        return []
    world, states = exercise.world, np.flatnonzero(~np.isnan(q[:, 0])).tolist()
    return [
        [_("Given Q"), *(format_actions(world, [a]) for a in range(world.mdp.actions))],
        *([format_cells(world, s), *(format_rounded(exercise, v) for v in q[s])] for s in states),
    ]


def list_steps(exercise: Exercise) -> list[list[str]]:
    """A header, and a row for each step of the listed episode."""
    if not isinstance(exercise, EpisodeExercise):
        return []
    world, has_next_action = exercise.world, exercise.kind in ("sarsa", "q_learning")
    header = ["t", "s", "a", "Rₜ₊₁" if exercise.kind == "return" else "r", "s′", "a′"]
    rows = [
        [
            str(time),
            format_cells(world, step.state),
            format_actions(world, [step.action]),
            format_given(step.reward),
            _("the episode ends") if step.terminated else format_cells(world, step.next_state),
            "–" if step.next_action is None else format_actions(world, [step.next_action]),
        ]
        for time, step in enumerate(exercise.episode)
    ]
    return [row if has_next_action else row[:-1] for row in (header, *rows)]


def list_working(exercise: Exercise, entry: Entry) -> list[str]:
    """The lines that lead from the given numbers to the answer."""
    gamma, answer, lines = format_given(exercise.gamma), format_answer(exercise, entry), []
    match entry:
        case ActionEntry():
            q = format_rounded(exercise, max(entry.backup.q))
            conclusion = _("The largest q is {q}, for {actions}.", q=q, actions=answer)
            return [*_list_action_values(exercise, entry.backup), conclusion]
        case BackupEntry():
            lines = _list_action_values(exercise, entry.backup)
            results = [_format_partial(exercise, q) for q in entry.backup.q]
            expression = f"= max({'; '.join(results)})"
            if weights := entry.backup.weights:
                total = " + ".join(results).replace("+ −", "− ")
                expression = f"= {format_probability(weights[0])} × ({total})"
        case ReturnEntry():
            terms = [
                f" + {gamma}{_SUPERSCRIPTS[power] * (power > 1)} × {_format_factor(reward)}"
                for power, reward in enumerate(entry.rewards[1:], 1)
            ]
            expression = f"= {format_given(entry.rewards[0])}{''.join(terms)}"
        case UpdateEntry(update=update):
            target = (
                f"{format_given(update.reward)} + {gamma} × {_format_factor(update.next_value)}"
            )
            change = f"{format_given(update.step_size)} × [{target} − {_format_factor(update.old)}]"
            expression = f"← {format_given(update.old)} + {change}"
    is_exact = np.isclose(exercise.round_values(entry.expected), entry.expected, 1e-12, 1e-12)
    rounding = "=" if is_exact else f"= {_format_partial(exercise, entry.expected)} ≈"
    return [*lines, f"{format_label(exercise, entry)} {expression} {rounding} {answer}"]


def _list_action_values(exercise: Exercise, backup: Explanation) -> list[str]:
    gamma, lines = format_given(exercise.gamma), []
    for action, outcomes in enumerate(backup.outcomes):
        terms = []
        for outcome, value in zip(outcomes, backup.next_values[action], strict=True):
            term = f"{format_given(outcome.reward)} + {gamma} × {_format_factor(value)}"
            weighted = f"{format_probability(outcome.probability)} × [{term}]"
            terms.append(weighted if len(outcomes) > 1 else term)
        sign = format_actions(exercise.world, [action])
        lines.append(f"{sign}  {' + '.join(terms)} = {_format_partial(exercise, backup.q[action])}")
    return lines


def _format_factor(value: float) -> str:
    return f"({format_given(value)})" if value < 0 else format_given(value)


def _format_partial(exercise: Exercise, value: float) -> str:
    return format_given(round(value, exercise.decimals + 4))
