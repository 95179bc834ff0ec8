"""Exercises on a table of values: one more sweep, or the greedy actions."""

from dataclasses import replace

import numpy as np

from ...errors import WorldError
from ...markov.evaluation import uniform_policy
from ...model.arrays import Array, StateActionArray, StateArray
from ...planning.frames import Frame
from ..diagnosis.matching import get_last_sweeps
from ..diagnosis.mistakes import generate_mistakes
from ..diagnosis.problem import Problem, mask_reachable
from ..explanation import explain_backups
from .exercise import Entry, Exercise

_MAX_ENTRIES = 8


def create_sweep_exercise(blank: Exercise, sweep: int) -> Exercise:
    """It asks for cells that the sweep changes, so that no answer can be copied."""
    mdp = blank.world.mdp
    policy = uniform_policy(mdp) if blank.kind == "evaluation" else None
    problem = Problem(mdp, blank.gamma, (policy,))
    given = blank.round_values(get_last_sweeps(problem, sweep)[0][0])
    answers = blank.round_values(problem.back_up(given))
    is_changed = abs(answers - given) > 1.5 * 10.0**-blank.decimals  # by more than rounding can
    states = _select_states(blank, is_changed, answers)
    if not states:
        raise WorldError("Sweep {sweep} changes no value. Choose another sweep.", sweep=sweep)
    given = _vary_values(blank, given if given.any() or not blank.seed else answers)
    new_values = problem.back_up(given)
    frame = Frame(mdp, blank.gamma, new_values, given, "sweep", policy)
    mistaken = [
        (cause, mistake.apply_sweep(np.asarray(mistake.initial), 1)[0])
        for cause, mistake in generate_mistakes(replace(problem, initial=given))
    ]

    def create_entry(state: int) -> Entry:
        backup = explain_backups([frame], state)[0]
        # A value that was not updated says more than a mistake that happens to give it too.
        mistakes = [("not_updated", given.item(state))]
        mistakes += [(cause, values.item(state)) for cause, values in mistaken]
        mistakes += [("single_action" if backup.weights else "wrong_action", q) for q in backup.q]
        return Entry(state, backup.value, mistakes=tuple(mistakes), backup=backup)

    return replace(
        blank,
        entries=tuple(map(create_entry, states)),
        given_values=given,
        given_sweep=None if blank.seed else sweep - 1,
        new_values=new_values,
    )


def create_policy_exercise(blank: Exercise, sweep: int) -> Exercise:
    mdp, problem = blank.world.mdp, Problem(blank.world.mdp, blank.gamma)

    def mask_greedy(q: StateActionArray) -> StateActionArray:
        """Actions tie if their values are equal, either unrounded or rounded."""
        rounded = blank.round_values(q)
        return (rounded == rounded.max(axis=1, keepdims=True)) | mdp.select_greedy(q.T).T

    given = blank.round_values(get_last_sweeps(problem, sweep)[1][0])
    greedy = mask_greedy(problem.compute_q(given))
    states = _select_states(blank, ~greedy.all(axis=1), np.packbits(greedy, axis=1)[:, 0])
    if not states:
        raise WorldError("All actions tie after sweep {sweep}. Choose another sweep.", sweep=sweep)
    if blank.seed:  # values near the real ones would give every variant the same arrows
        peak = given[abs(given).argmax()] or 1.0
        given = _vary_values(blank, np.where(mdp.decision_mask, peak * 2 / 3, given))
    greedy = mask_greedy(problem.compute_q(given))
    frame = Frame(mdp, blank.gamma, problem.back_up(given), given, "sweep")
    mistaken: list[tuple[str, Array]] = [
        (cause, mask_greedy(mistake.compute_q(given)))
        for cause, mistake in generate_mistakes(problem)
        if cause in ("ignored_slip", "missing_discount")
    ]
    unrewarded = Problem(replace(mdp, reward=0 * mdp.reward), 1.0)
    mistaken.append(("ignored_reward", mask_greedy(unrewarded.compute_q(given))))
    entries = tuple(
        Entry(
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
    given_sweep = None if blank.seed else sweep
    return replace(blank, entries=entries, given_values=given, given_sweep=given_sweep)


def _select_states(blank: Exercise, is_candidate: StateArray, answers: StateArray) -> list[int]:
    """The same states for every seed, with as many distinct answers as possible."""
    mdp = blank.world.mdp
    candidates = np.flatnonzero(is_candidate & mdp.decision_mask & mask_reachable(mdp))
    states = np.random.default_rng(0).permutation(candidates)
    distinct = states[np.sort(np.unique(answers[states], return_index=True)[1])]
    return sorted(list(dict.fromkeys([*distinct.tolist(), *states.tolist()]))[:_MAX_ENTRIES])


def _vary_values(blank: Exercise, values: StateArray) -> StateArray:
    """Zeros stay zeros, so that every variant takes the same arithmetic."""
    if not blank.seed:
        return values
    factors = np.random.default_rng(blank.seed).uniform(0.5, 1.5, len(values))
    return np.where(blank.world.mdp.decision_mask, blank.round_values(values * factors), values)
