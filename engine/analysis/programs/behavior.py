"""Whether a learner's actions are ε-greedy, or follow the policy that it evaluates."""

import numpy as np

from ...model.arrays import Array
from .recordings import UpdateRecording
from .verdicts import Check, ProgramDiagnosis, Sentence, get_status

_MIN_SURPRISE = 21  # a right program exceeds it with a probability below e^−21, about 1e-9
_MIN_REPEAT_SHARE = 0.6  # chance gives at most 0.5, with three actions or more


def compute_surprise(count: Array | float, expected: Array | float) -> Array:
    """−ln of Chernoff's bound on the probability that a count is this far from its expectation."""
    ratio = np.maximum(count, 1e-300) / np.maximum(expected, 1e-300)
    return count * np.log(ratio) - count + expected


def diagnose_policy_following(recording: UpdateRecording, policy: Array) -> ProgramDiagnosis:
    counts = np.zeros(policy.shape)
    np.add.at(counts, (recording.steps["state"], recording.steps["action"]), 1)
    surprise = compute_surprise(counts, counts.sum(axis=1, keepdims=True) * policy)
    is_wrong = bool(surprise.max() > _MIN_SURPRISE + np.log(policy.size))
    checks = [Check(Sentence("Actions follow the policy"), get_status(is_wrong, counts.any()))]
    headline = Sentence("Your program does not follow the policy that it evaluates.")
    advice = Sentence("Draw each action with the probabilities policy[s].")
    if is_wrong:
        return ProgramDiagnosis(False, headline, [advice], "wrong_policy", checks=checks)
    return ProgramDiagnosis(True, headline, checks=checks)


def diagnose_exploration(recording: UpdateRecording, epsilon: float | None) -> ProgramDiagnosis:
    """By the number of actions that are not greedy. Its details may also be remarks."""
    rows, is_stable = _read_rows_at_choice(recording)
    actions, action_count = recording.steps["action"][is_stable], rows.shape[1]
    is_greedy = rows[is_stable] == rows[is_stable].max(axis=1, keepdims=True)
    shares = 1 - is_greedy.mean(axis=1)  # of random actions that are not greedy
    is_exploring = ~is_greedy[np.arange(len(actions)), actions]
    count = int(is_exploring.sum())
    # Some programs draw the random action from the non-greedy ones only.
    least, most = float(shares.sum()), int(np.count_nonzero(shares))

    cause, remarks = None, []
    headline = Sentence("Your program's actions are not ε-greedy.")
    if epsilon is not None:
        fields = {"count": count, "total": most, "expected": round(epsilon * least)}
        counts = Sentence(
            "In {total} steps where the actions differed, it took {count} that were not greedy; "
            "ε gives about {expected}.",
            **fields,
        )
        is_high = _is_excessive(count, epsilon * most)
        if is_high and _is_excessive(_count_unmasked(recording, rows, is_stable), epsilon * most):
            cause, remarks = "wrong_exploration", [counts]
        is_low = (
            count < epsilon * least and compute_surprise(count, epsilon * least) > _MIN_SURPRISE
        )
        if is_low and not count:
            cause, remarks = "no_exploration", [counts, Sentence("It never takes a random action.")]
        elif is_low:
            remarks = [counts]  # no mistake, if ε decays
        is_reversible = cause == "wrong_exploration" or (is_low and epsilon > 0.5)
        if is_reversible and compute_surprise(count, (1 - epsilon) * least) < 6:
            advice = Sentence("That fits a reversed test: explore when random() is below ε.")
            cause, remarks = "reversed_epsilon", [counts, advice]
        # Of the actions that are not greedy, a random choice gives each an equal share.
        others = ~is_greedy[is_exploring]
        expected = (others / others.sum(axis=1, keepdims=True)).sum(axis=0)
        is_unused = np.bincount(actions[is_exploring], minlength=action_count) == 0
        is_due = expected > _MIN_SURPRISE + np.log(action_count)
        previous_greedy = np.roll(rows.argmax(axis=1), 1)[is_stable]
        repeat_count = (actions == previous_greedy)[is_exploring].sum()
        if cause and action_count > 2 and repeat_count > _MIN_REPEAT_SHARE * count:
            advice = Sentence(
                "It chooses by the previous state's entries: choose a′ from Q(s′, ·)."
            )
            cause, remarks = "wrong_exploration", [counts, advice]
        elif not (cause or is_high) and (is_unused & is_due).any():
            advice = Sentence(
                "Its random choice never gives the action {action}. Check its range.",
                action=int((is_unused * expected).argmax()),
            )
            cause, remarks = "wrong_exploration", [advice]

    is_tied = is_greedy.all(axis=1)
    first_count, tie_count = (actions[is_tied] == 0).sum(), is_tied.sum()
    prefers_first = first_count > tie_count / action_count and (
        compute_surprise(first_count, tie_count / action_count) > _MIN_SURPRISE
    )
    rewards = recording.steps["reward"]
    if prefers_first and 2 * tie_count > len(actions) and rewards.max() == np.median(rewards) == 0:
        remarks.append(
            Sentence(
                "The agent never got a positive reward. Where actions tie, it takes the first, as "
                "argmax does, so it keeps going the same way. Break ties at random."
            )
        )
    is_reached = epsilon is not None and most > 2 * _MIN_SURPRISE
    checks = [Check(Sentence("Actions are ε-greedy"), get_status(cause, is_reached))]
    return ProgramDiagnosis(not cause, headline, remarks, cause, checks=checks)


def _is_excessive(count: int, expected: float) -> bool:
    return bool(count > expected and compute_surprise(count, expected) > _MIN_SURPRISE)


def _count_unmasked(recording: UpdateRecording, rows: Array, is_stable: Array) -> int:
    """The actions that are not greedy among those ever taken in their state, as under a mask."""
    states, actions = recording.steps["state"], recording.steps["action"]
    is_taken = np.zeros(recording.initial.shape, bool)
    is_taken[states, actions] = True
    largest = rows.max(axis=1, where=is_taken[states], initial=-np.inf)
    return int((is_stable & (rows[np.arange(len(rows)), actions] < largest)).sum())


def _read_rows_at_choice(recording: UpdateRecording) -> tuple[Array, Array]:
    """Q(s, ·) before each step, and whether it is known and did not change after the step before.

    SARSA chooses an action before the previous update, and Q-learning after it.
    """
    table, writes, states = recording.initial.copy(), recording.writes, recording.steps["state"]
    bounds = np.searchsorted(writes["time"], np.arange(len(states) + 1)).tolist()
    changes = writes[["state", "column", "value"]].tolist()
    rows, is_stable = np.empty((len(states), table.shape[1])), np.ones(len(states), bool)
    for time, state in enumerate(states.tolist()):
        for other, column, value in changes[bounds[time] : bounds[time + 1]]:
            is_stable[time] &= other != state or np.isnan(table[other, column])
            table[other, column] = value
        rows[time] = table[state]
    return rows, is_stable & np.isfinite(rows).all(axis=1)
