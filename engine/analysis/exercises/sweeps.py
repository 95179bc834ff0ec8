"""Exercises on a table of values: one more sweep, or the greedy actions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import WorldError
from ...markov.evaluation import uniform_policy
from ...model.arrays import Array, StateActionArray, StateArray
from ...planning.frames import Frame
from ..diagnosis.matching import get_last_sweeps
from ..diagnosis.mistakes import generate_mistakes
from ..diagnosis.problem import Problem, mask_reachable
from ..explanation import Explanation, explain_backups
from .exercise import Entry, ExerciseSetup, NumberEntry

_MAX_ENTRIES = 8


@dataclass(frozen=True, eq=False)
class BackupEntry(NumberEntry):
    backup: Explanation


@dataclass(frozen=True, eq=False)
class ActionEntry(Entry):
    actions: tuple[int, ...]  # the greedy actions, of which any is right
    backup: Explanation

    def list_causes(self, answer: Collection[int], tolerance: float) -> list[str] | None:
        if answer and not (set(answer) - set(self.actions)):
            return None
        return [cause for cause, a in self.mistakes if a in answer and a not in self.actions]


@dataclass(frozen=True, eq=False)
class TableExercise(ExerciseSetup):
    given_values: StateArray
    given_sweep: int | None  # the sweep of `given_values`, if they are from a real run


@dataclass(frozen=True, eq=False)
class SweepExercise(TableExercise):
    entries: Sequence[BackupEntry]
    new_values: StateArray  # of every state


@dataclass(frozen=True, eq=False)
class PolicyExercise(TableExercise):
    entries: Sequence[ActionEntry]


def create_sweep_exercise(setup: ExerciseSetup, sweep: int) -> SweepExercise:
    """It asks for cells that the sweep changes, so that no answer can be copied."""
    mdp = setup.world.mdp
    policy = uniform_policy(mdp) if setup.kind == "evaluation" else None
    problem = Problem(mdp, setup.gamma, (policy,))
    given = setup.round_values(get_last_sweeps(problem, sweep)[0][0])
    answers = setup.round_values(problem.back_up(given))
    is_changed = abs(answers - given) > 1.5 * 10.0**-setup.decimals  # by more than rounding can
    states = _select_states(setup, is_changed, answers)
    if not states:
        raise WorldError("Sweep {sweep} changes no value. Choose another sweep.", sweep=sweep)
    given = _vary_values(setup, given if given.any() or not setup.seed else answers)
    new_values = problem.back_up(given)
    frame = Frame(mdp, setup.gamma, new_values, given, "sweep", policy)
    mistaken = [
        (cause, mistake.apply_sweep(np.asarray(mistake.initial), 1)[0])
        for cause, mistake in generate_mistakes(replace(problem, initial=given))
    ]
    unrewarded_values = replace(problem, mdp=replace(mdp, reward=0 * mdp.reward)).back_up(given)

    def create_entry(state: int) -> BackupEntry:
        backup = explain_backups([frame], state)[0]
        # A value that was not updated says more than a mistake that happens to give it too.
        mistakes = [("not_updated", given.item(state))]
        mistakes += [(cause, values.item(state)) for cause, values in mistaken]
        mistakes += [("single_action" if backup.weights else "wrong_action", q) for q in backup.q]
        mistakes.append(("missing_reward", unrewarded_values.item(state)))
        mistakes += [("early_rounding", v) for v in _list_rounded_backups(setup, backup)]
        return BackupEntry(state, mistakes, backup.value, backup)

    return SweepExercise(
        **vars(setup),
        entries=tuple(map(create_entry, states)),
        given_values=given,
        given_sweep=None if setup.seed else sweep - 1,
        new_values=new_values,
    )


def create_policy_exercise(setup: ExerciseSetup, sweep: int) -> PolicyExercise:
    mdp, problem = setup.world.mdp, Problem(setup.world.mdp, setup.gamma)

    def mask_greedy(q: StateActionArray) -> StateActionArray:
        """Actions tie if their values are equal, either unrounded or rounded."""
        rounded = setup.round_values(q)
        return (rounded == rounded.max(axis=1, keepdims=True)) | mdp.select_greedy(q.T).T

    given = setup.round_values(get_last_sweeps(problem, sweep)[1][0])
    greedy = mask_greedy(problem.compute_q(given))
    states = _select_states(setup, ~greedy.all(axis=1), np.packbits(greedy, axis=1)[:, 0])
    if not states:
        raise WorldError("All actions tie after sweep {sweep}. Choose another sweep.", sweep=sweep)
    if setup.seed:  # values near the real ones would give every variant the same greedy actions
        peak = given[abs(given).argmax()] or 1.0
        given = _vary_values(setup, np.where(mdp.decision_mask, peak * 2 / 3, given))
    greedy = mask_greedy(problem.compute_q(given))
    frame = Frame(mdp, setup.gamma, problem.back_up(given), given, "sweep")
    mistaken: list[tuple[str, Array]] = [
        (cause, mask_greedy(mistake.compute_q(given)))
        for cause, mistake in generate_mistakes(problem)
        if cause in ("ignored_slip", "missing_discount")
    ]
    unrewarded = Problem(replace(mdp, reward=0 * mdp.reward), 1.0)
    mistaken.append(("ignored_reward", mask_greedy(unrewarded.compute_q(given))))
    entries = tuple(
        ActionEntry(
            state,
            actions=tuple(np.flatnonzero(greedy[state]).tolist()),
            mistakes=tuple(
                (cause, action)
                for cause, mask in mistaken
                for action in np.flatnonzero(mask[state]).tolist()
            ),
            backup=explain_backups([frame], state)[0],
        )
        for state in states
    )
    given_sweep = None if setup.seed else sweep
    return PolicyExercise(
        **vars(setup), entries=entries, given_values=given, given_sweep=given_sweep
    )


def _list_rounded_backups(setup: ExerciseSetup, backup: Explanation) -> list[float]:
    """The results if p, γV(s′), each outcome's term or each q is rounded on the way."""
    results = []
    for rounded_part in ("p", "discounted", "term", "q"):

        def round_part(part: str, value: float, rounded_part: str = rounded_part) -> float:
            return float(setup.round_values(value)) if part == rounded_part else value

        q = []
        for outcomes, values in zip(backup.outcomes, backup.next_values, strict=True):
            terms = (
                round_part("p", p) * (reward + round_part("discounted", setup.gamma * value))
                for (p, _, reward, _), value in zip(outcomes, values, strict=True)
            )
            q.append(round_part("q", sum(round_part("term", term) for term in terms)))
        results.append(float(np.dot(backup.weights, q)) if backup.weights else max(q))
    return results


def _select_states(
    setup: ExerciseSetup, is_candidate: StateArray, answers: StateArray
) -> list[int]:
    """The same states for every seed, with as many distinct answers as possible."""
    mdp = setup.world.mdp
    candidates = np.flatnonzero(is_candidate & mdp.decision_mask & mask_reachable(mdp))
    states = np.random.default_rng(0).permutation(candidates)
    distinct = states[np.sort(np.unique(answers[states], return_index=True)[1])]
    return sorted(list(dict.fromkeys([*distinct.tolist(), *states.tolist()]))[:_MAX_ENTRIES])


def _vary_values(setup: ExerciseSetup, values: StateArray) -> StateArray:
    """Zeros stay zeros, so that every variant takes the same arithmetic."""
    if not setup.seed:
        return values
    factors = np.random.default_rng(setup.seed).uniform(0.5, 1.5, len(values))
    return np.where(setup.world.mdp.decision_mask, setup.round_values(values * factors), values)
