"""An exercise's task, its working and the response to an answer, as sentences."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...engine.analysis.exercises import Entry, Exercise
from ..messages import N_, _, translate_text
from .notation import format_actions, format_cells, format_given, format_probability, format_rounded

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
            "Compute the return Gₜ from each step to the end of the list. "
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
    "unknown": N_("None of the common mistakes gives {answer}."),
}


def describe_task(exercise: Exercise) -> str:
    task = _(KINDS[exercise.kind].task, decimals=exercise.decimals)
    if exercise.kind != "evaluation":
        return task
    probability = format_probability(1 / exercise.world.mdp.actions)
    policy = _("The policy takes each action with probability π(a | s) = {p}.", p=probability)
    return f"{policy} {task}"


def describe_mistake(cause: str, answer: str) -> str:
    return translate_text(_MISTAKES[cause]).format(answer=answer)


def describe_answer(exercise: Exercise, entry: Entry, answer: float | Collection[int]) -> str:
    """The likely mistake behind a wrong answer, without the right answer; "" for a right one."""
    if not (cause := exercise.check_answer(entry, answer).cause):
        return ""
    if not isinstance(answer, Collection):
        return describe_mistake(cause, format_given(answer))
    actions = [
        a for c, a in entry.mistakes if c == cause and a in answer and a not in entry.actions
    ]
    return describe_mistake(cause, format_actions(exercise.world, map(int, actions or answer)))


def format_label(exercise: Exercise, entry: Entry) -> str:
    """The symbol of the entry, such as V′(2, 4)."""
    cell = format_cells(exercise.world, entry.state)
    if entry.time is None:
        return f"π{cell}" if entry.actions else f"V′{cell}"
    if exercise.kind == "return":
        return f"G{_SUBSCRIPTS[entry.time]}"
    action = format_actions(exercise.world, [exercise.episode[entry.time].action])
    return f"V{cell}" if exercise.given_q is None else f"Q({cell}, {action})"


def format_answer(exercise: Exercise, entry: Entry) -> str:
    if entry.actions:
        return format_actions(exercise.world, entry.actions)
    return format_rounded(exercise, entry.expected)


def list_given_q(exercise: Exercise) -> list[list[str]]:
    """A header, and a row for each cell whose Q is given."""
    if (q := exercise.given_q) is None:
        return []
    world, states = exercise.world, np.flatnonzero(~np.isnan(q[:, 0])).tolist()
    return [
        [_("Given Q"), *(format_actions(world, [a]) for a in range(world.mdp.actions))],
        *([format_cells(world, s), *(format_rounded(exercise, v) for v in q[s])] for s in states),
    ]


def list_steps(exercise: Exercise) -> list[list[str]]:
    """A header, and a row for each step of the listed episode."""
    world = exercise.world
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
    return [row[: len(header) - (exercise.given_q is None)] for row in (header, *rows) if rows]


def list_working(exercise: Exercise, entry: Entry) -> list[str]:
    """The lines that lead from the given numbers to the answer."""
    gamma, label = format_given(exercise.gamma), format_label(exercise, entry)

    def format_factor(value: float) -> str:
        return f"({format_given(value)})" if value < 0 else format_given(value)

    def format_partial(value: float) -> str:
        return format_given(round(value, exercise.decimals + 4))

    lines = []
    if backup := entry.backup:
        for action, outcomes in enumerate(backup.outcomes):
            terms = []
            for outcome, value in zip(outcomes, backup.next_values[action], strict=True):
                term = f"{format_given(outcome.reward)} + {gamma} × {format_factor(value)}"
                weighted = f"{format_probability(outcome.probability)} × [{term}]"
                terms.append(weighted if len(outcomes) > 1 else term)
            sign = format_actions(exercise.world, [action])
            lines.append(f"{sign}  {' + '.join(terms)} = {format_partial(backup.q[action])}")
        if entry.actions:
            answer, q = format_answer(exercise, entry), format_rounded(exercise, max(backup.q))
            return [*lines, _("The largest q is {q}, for {actions}.", q=q, actions=answer)]
        results = list(map(format_partial, backup.q))
        expression = f"= max({'; '.join(results)})"
        if backup.weights:
            total = " + ".join(results).replace("+ −", "− ")
            expression = f"= {format_probability(backup.weights[0])} × ({total})"
    elif exercise.kind == "return":
        first, *later = (step.reward for step in exercise.episode[entry.time :])
        terms = [
            f" + {gamma}{_SUPERSCRIPTS[power] * (power > 1)} × {format_factor(reward)}"
            for power, reward in enumerate(later, 1)
        ]
        expression = f"= {format_given(first)}{''.join(terms)}"
    else:
        step, old = exercise.episode[entry.time or 0], entry.old_value
        target = f"{format_given(step.reward)} + {gamma} × {format_factor(entry.next_value)}"
        alpha = format_given(exercise.alpha or 0)
        expression = f"← {format_given(old)} + {alpha} × [{target} − {format_factor(old)}]"
    is_exact = np.isclose(exercise.round_values(entry.expected), entry.expected, 1e-12, 1e-12)
    rounding = "=" if is_exact else f"= {format_partial(entry.expected)} ≈"
    return [*lines, f"{label} {expression} {rounding} {format_answer(exercise, entry)}"]
