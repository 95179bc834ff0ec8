"""Monte Carlo prediction: the table after each episode, against right and mistaken averages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, product
from math import isnan, trunc
from typing import NamedTuple

import numpy as np

from .causes import CAUSES
from .recordings import UpdateRecording
from .step_sizes import (
    MIN_DECAY_EVIDENCE,
    MIN_EVIDENCE,
    bound_step_sizes,
    compute_tolerance,
    find_increase,
)
from .temporal_difference import ALL_UPDATES_RIGHT, describe_thin_evidence
from .verdicts import (
    Check,
    Notation,
    ProgramDiagnosis,
    Sentence,
    WrongNumber,
    compare_calculations,
    fill_terms,
    format_number,
)

_MAX_SHOWN_TERMS = 8
_LABEL = Sentence("Each value is the average of the returns from its state")

type Returns = Callable[[list[float], float, float], list[float]]  # from rewards, γ and the last G


def _sum_backwards(rewards: list[float], gamma: float, last: float) -> list[float]:
    return list(accumulate(reversed(rewards), lambda g, r: r + gamma * g, initial=last))[:0:-1]


_RETURNS: dict[str | None, Returns] = {
    None: _sum_backwards,
    "missing_discount": lambda rs, g, last: _sum_backwards(rs, 1, last),
    "discounted_reward": lambda rs, g, last: _sum_backwards([g * r for r in rs], g, last),
    "forward_return": lambda rs, g, last: _sum_backwards(rs[::-1], g, 0)[::-1],
    "episode_return": lambda rs, g, last: _sum_backwards(rs, g, last)[:1] * len(rs),
    "discount_from_start": lambda rs, g, last: [
        g**t * value for t, value in enumerate(_sum_backwards(rs, g, last))
    ],
    "reward_for_return": lambda rs, g, last: rs,
    "wrong_sign": lambda rs, g, last: _sum_backwards(rs, -g, last),
    "accumulated_returns": _sum_backwards,
}
# From the times of a state's visits, those whose returns count, in the order of their updates.
_VISITS: list[tuple[str | None, slice]] = [
    (None, slice(1)),
    ("last_visit", slice(-1, None)),
    (None, slice(None, None, -1)),
    (None, slice(None)),
]
# From the old estimate, a return and the step size.
_AVERAGES: dict[str | None, Callable[[float, float, float], float]] = {
    None: lambda old, g, alpha: old + alpha * (g - old),
    "wrong_step_size": lambda old, g, alpha: g,
    "missing_subtraction": lambda old, g, alpha: old + alpha * g,
    "integer_table": lambda old, g, alpha: trunc(old + alpha * (g - old)),
}


class Method(NamedTuple):
    returns: str | None
    visits: tuple[str | None, slice]
    average: str | None
    truncated: str  # such an episode is used as it "is", or is "skipped" or "bootstrapped"

    @property
    def causes(self) -> list[str]:
        return [cause for cause in (self.returns, self.visits[0], self.average) if cause]


class RecordedEpisode(NamedTuple):
    rewards: list[float]
    visits: dict[int, list[int]]  # the times of each state
    last_state: int
    terminated: bool
    writes: dict[int, tuple[float, int]]  # the new value and the line, by state


class Average(NamedTuple):
    """One state's update after one episode."""

    episode: int  # counted from 0
    state: int
    old: float
    earlier_count: int  # of returns
    returns: list[float]
    expected: float
    actual: float


@dataclass(frozen=True, eq=False)
class _Episodes:
    recording: UpdateRecording
    episodes: list[RecordedEpisode]
    gamma: float
    alpha: float | None

    def generate_averages(self, method: Method) -> Iterator[Average]:
        """A program may write its averages late, so they are compared when it next writes."""
        actual = self.recording.initial[:, 0].tolist()
        expected, counts, g = actual.copy(), [0] * len(actual), 0.0
        pending: dict[int, Average] = {}
        for index, (rewards, visits, last_state, terminated, writes) in enumerate(self.episodes):
            last = g if method.returns == "accumulated_returns" else 0.0
            if not terminated and method.truncated == "bootstrapped":
                last = 0.0 if isnan(actual[last_state]) else actual[last_state]
            returns = _RETURNS[method.returns](rewards, self.gamma, last)
            g, is_used = returns[0], terminated or method.truncated != "skipped"
            for state, times in visits.items():
                old = new = expected[state]
                used = [returns[t] for t in times[method.visits[1]]] if is_used else []
                if isnan(old) and self.alpha is None:
                    new = 0.0
                for count, value in enumerate(used, counts[state] + 1):
                    new = (
                        _AVERAGES[method.average](new, value, self.alpha or 1 / count)
                        if abs(new) < 1e300
                        else new
                    )
                if used or state not in pending:
                    pending[state] = Average(index, state, old, counts[state], used, new, 0.0)
                expected[state], counts[state] = new, counts[state] + len(used)
            has_written = any(value or not isnan(actual[s]) for s, (value, _) in writes.items())
            for state, (value, _) in writes.items():
                if state not in pending and counts[state]:
                    pending[state] = Average(
                        index, state, actual[state], counts[state], [], expected[state], 0.0
                    )
                actual[state] = value
                expected[state] = value if isnan(expected[state]) else expected[state]
            is_overdue = index == len(self.episodes) - 1 and self._has_stopped_writing
            if has_written or is_overdue:
                for state, average in pending.items():
                    if counts[state] and not isnan(average.expected):
                        yield average._replace(
                            actual=0.0
                            if isnan(actual[state]) and not average.expected
                            else actual[state]
                        )
                pending.clear()

    @property
    def _has_stopped_writing(self) -> bool:
        later = self.episodes[len(self.episodes) // 2 :]
        return self.recording.is_complete and len(later) > 2 and not any(e.writes for e in later)

    def find_mismatch(self, method: Method, is_final: bool = False) -> Average | None:
        """With `is_final`, among the last average of each state."""
        scale = float(abs(self.recording.steps["reward"]).max())
        precision = 10 * float(compute_tolerance(self.recording.table_type, np.ones(())))
        averages = self.generate_averages(method)
        for one in {one.state: one for one in averages}.values() if is_final else averages:
            magnitude = abs(one.expected) + scale * 0.1 + sum(map(abs, one.returns))
            if not abs(one.actual - one.expected) <= precision * magnitude:
                return one
        return None

    def count_decay_evidence(self, method: Method) -> int:
        """The updates that use one return, if a step size that never rises explains them; or −1."""
        table, rows = self.recording.initial[:, 0].tolist(), []
        for rewards, visits, _, terminated, writes in self.episodes:
            returns = _RETURNS[method.returns](rewards, self.gamma, 0.0)
            for state, times in visits.items():
                used, old = times[method.visits[1]], table[state]
                if terminated and len(used) == 1 and not isnan(old):
                    rows.append((state, old, writes.get(state, (old,))[0], returns[used[0]]))
            for state, (value, _) in writes.items():
                table[state] = value
        states, old, new, g = np.reshape(rows, (-1, 4)).T
        tolerance = compute_tolerance(self.recording.table_type, old, new, 10 * g)
        low, high = bound_step_sizes(new - old, g - old, tolerance)
        is_explained = find_increase(states.astype(int), low, high) is None
        return int(np.count_nonzero(new != old)) if is_explained else -1

    def list_terms(self, average: Average, method: Method) -> list[str]:
        returns = average.returns[:_MAX_SHOWN_TERMS]
        numbers = {f"g{i}": value for i, value in enumerate(returns)}
        names, old = [f"{{{name}}}" for name in numbers], 0 if isnan(average.old) else average.old
        names += ["…"] * (len(average.returns) > len(returns))
        if method.average or not names:
            template = ""
        elif self.alpha is None:
            template = "({n} × {old} + " + " + ".join(names) + ") / {total}"
        else:
            template = "{old} + {alpha} × (" + names[0] + " − {old})" + " + …" * (len(names) > 1)
        total = average.earlier_count + len(average.returns)
        numbers |= {
            "n": average.earlier_count,
            "total": total,
            "old": old,
            "alpha": self.alpha or 0,
        }
        return fill_terms(template, numbers)


def diagnose_monte_carlo(
    recording: UpdateRecording, gamma: float, alpha: float | None, notation: Notation
) -> ProgramDiagnosis:
    run = _Episodes(recording, _split_episodes(recording), gamma, alpha)
    is_truncated = not all(episode.terminated for episode in run.episodes)
    treatments = ("is", "skipped", "bootstrapped") if is_truncated else ("is",)
    methods = list(map(Method._make, product(_RETURNS, _VISITS, _AVERAGES, treatments)))
    # The last table decides, since a program may keep its sums in V, and divide them at the end.
    right = [
        (run.find_mismatch(method, is_final=True) and run.find_mismatch(method), method)
        for method in methods
        if not method.causes
    ]
    mismatches = [(average, method) for average, method in right if average]
    passed = [Check(_LABEL, "passed")]

    if stray := _find_stray_write(run.episodes, recording):
        return _describe_mistake(run, "wrong_entry", (stray, methods[0]), None, notation)
    if len(mismatches) < len(right):
        method = next(method for average, method in right if not average)
        informative = (
            a for a in run.generate_averages(method) if a.earlier_count and any(a.returns)
        )
        if len(list(islice(informative, MIN_EVIDENCE))) < MIN_EVIDENCE:
            reason = Sentence("Too few returns are other than 0. Run more episodes.")
            return describe_thin_evidence(reason, (_LABEL,))
        note = Sentence("Some episodes were cut off, so their returns lack later rewards.")
        notes = [note] * (is_truncated and method.truncated == "is")
        return ProgramDiagnosis(True, ALL_UPDATES_RIGHT, notes, checks=passed)

    first = max(mismatches, key=lambda pair: pair[0].episode)
    if recording.table_type == "integer":
        return _describe_mistake(run, "integer_table", first, None, notation)
    for method in sorted(methods, key=lambda method: len(method.causes)):
        if 0 < len(method.causes) < 3 and not run.find_mismatch(method):
            return _describe_mistake(run, method.causes[0], first, method, notation)
    # Every-visit comes after last-visit here, since only its single visits can be checked.
    plain = [one for one in methods if not one.average and one.truncated == "is"]
    decaying = next((m for m in plain if run.count_decay_evidence(m) >= MIN_DECAY_EVIDENCE), None)
    may_be_right = any(run.count_decay_evidence(m) >= 0 for m in plain if not m.causes)
    if decaying and not decaying.causes and alpha is None:
        note = Sentence(
            "The step size is not 1 / N(s), so V(s) is not the plain mean of the returns. "
            "If it should be, check the count N(s)."
        )
        return ProgramDiagnosis(True, ALL_UPDATES_RIGHT, [note], checks=passed)
    if not decaying and alpha is None and len(recording.writes) and may_be_right:
        reason = Sentence("There are too few updates to infer the step size. Run more episodes.")
        return describe_thin_evidence(reason, (_LABEL,))
    cause = [*decaying.causes, "wrong_step_size"][0] if decaying else "unknown"
    return _describe_mistake(run, cause, first, None, notation)


def _describe_mistake(
    run: _Episodes,
    cause: str,
    mismatch: tuple[Average, Method],
    own_method: Method | None,
    notation: Notation,
) -> ProgramDiagnosis:
    (wrong, right), terms = mismatch, []
    if own_method:
        own = (one for one in run.generate_averages(own_method) if one[:2] == wrong[:2])
        terms = next((run.list_terms(average, own_method) for average in own), [])
    episode = run.episodes[wrong.episode]
    rewards = episode.rewards[episode.visits.get(wrong.state, [0])[0] :]
    shown = [
        *map(format_number, rewards[:_MAX_SHOWN_TERMS]),
        *["…"] * (len(rewards) > _MAX_SHOWN_TERMS),
    ]
    context = f"s = {notation.format_state(wrong.state)}, r = {', '.join(shown)}"
    number = WrongNumber(
        wrong.state, None, wrong.actual, wrong.expected, context,
        *compare_calculations(terms, wrong.actual, run.list_terms(wrong, right), wrong.expected),
        wrong.episode + 1, len(episode.rewards),
    )  # fmt: skip
    line = episode.writes.get(wrong.state, (0, 0))[1] or None
    headline = Sentence(
        "The first wrong value comes after episode {episode}.", episode=number.episode
    )
    if line:
        headline = Sentence(
            "Line {line} writes a wrong value after episode {episode}.",
            line=line,
            episode=number.episode,
        )
    checks = [Check(_LABEL, "failed")]
    return ProgramDiagnosis(False, headline, [CAUSES[cause]], cause, line, number, checks)


def _split_episodes(recording: UpdateRecording) -> list[RecordedEpisode]:
    episodes, ends = [], recording.episode_ends.tolist()
    write_ends = np.searchsorted(recording.writes["time"], ends, "right").tolist()
    for (start, end), (first, last) in zip(pairwise(ends), pairwise(write_ends), strict=True):
        steps, visits = recording.steps[start:end], dict[int, list[int]]()
        for time, state in enumerate(steps["state"].tolist()):
            visits.setdefault(state, []).append(time)
        changes = recording.writes[first:last][["state", "value", "line"]].tolist()
        writes = {state: (value, line) for state, value, line in changes}
        last_state, terminated = steps[["next_state", "terminated"]][-1].tolist()
        episodes.append(
            RecordedEpisode(steps["reward"].tolist(), visits, last_state, terminated, writes)
        )
    return episodes


def _find_stray_write(
    episodes: list[RecordedEpisode], recording: UpdateRecording
) -> Average | None:
    """A value other than 0 for a state that has had no visit, and so no return."""
    visited: set[int] = set()
    for index, episode in enumerate(episodes):
        visited.update(episode.visits)
        for state, (value, _) in episode.writes.items():
            old = recording.initial.item(state)
            if state not in visited and value and not isnan(value + old):
                return Average(index, state, old, 0, [], old, value)
    return None
