"""The search for switches by sampling a dial, and root finding between the samples.

Values are linear in the step reward, so a policy that is optimal at two samples is optimal
between them, and the scan of that dial is complete. On other dials it can miss a switch that is
reversed between two samples.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import NoLimitError
from ...markov.chain import ActionEvaluator
from ...markov.linear import MAX_DENSE_STATES
from ...model.arrays import ActionStateArray, StateActionArray, StateArray
from ...model.backups import expect_next
from ...model.mdp import MDP
from ...model.precision import MAGNITUDE_FLOOR, MAX_SWEEP_GAMMA, ROUNDING_NOISE, TIE_TOLERANCE
from ...solvers.discounted import guess_actions, shift_rewards
from ...solvers.scaling import compute_scaled_q
from ...solvers.undiscounted import solve_undiscounted
from .dials import Dial

RESOLUTION = 2e-8  # of a switch, so that its first 7 decimals are right
_TOLERANCE = 10 * TIE_TOLERANCE  # above the error of a solve, so that every tie is seen as one
_MAX_SECANT_STEPS = 12  # then bisection, which cannot stall
_SAMPLES_PER_DECADE = 3  # of the horizon 1 / (1 − γ), in the last interval of a dial of γ

type StateFilter = Callable[[MDP, StateActionArray], Sequence[int]]


class SearchEvent(NamedTuple):
    """A switch at `value`; or, if `states` is empty, the search's progress up to `value`."""

    value: float
    states: list[int]
    mdp: MDP
    greedy_mask: ActionStateArray  # the optimal actions just below `value`
    is_certified: bool  # no switch since the previous event can have been missed


@dataclass(frozen=True)
class _Sample:
    value: float
    mdp: MDP
    action_gap: ActionStateArray  # (max q − q), relative to their magnitude
    has_limit: bool = True

    @property
    def greedy_mask(self) -> ActionStateArray:
        return self.action_gap <= _TOLERANCE

    def compute_margin(self, current_actions: ActionStateArray) -> StateArray:
        """By how much the best other action exceeds the best of `current_actions`."""
        gap = self.action_gap
        return np.where(current_actions, gap, 10).min(axis=0) - np.where(
            current_actions, 10, gap
        ).min(axis=0)


def list_samples(dial: Dial, count: int) -> list[float]:
    """`count` values along the dial, and for γ a few more in each decade of the horizon."""
    samples: list[float] = dial.sample_values(count).tolist()
    if dial.name == "gamma" and count > 2 and dial.high < 1:
        far, near = 1 - samples[-2], 1 - dial.high
        extra_count = int(_SAMPLES_PER_DECADE * np.log10(far / near)) + 2
        samples[-1:-1] = (1 - np.geomspace(far, near, extra_count)[1:-1]).tolist()
    return samples


def scan_dial(
    dial: Dial, samples: Sequence[float], select_states: StateFilter | None = None
) -> Iterator[SearchEvent]:
    """Events in ascending order. `select_states` restricts the switches to a policy's states."""
    first, *others = samples
    low = solve_sample(dial, first, None)
    for value in others:
        current_actions, end = low.greedy_mask, solve_sample(dial, value, low)
        is_certified = dial.name == "step" and not select_states and low.has_limit and end.has_limit
        while (overtaken := ~(current_actions & end.greedy_mask).any(axis=0)).any():
            watched = end.mdp.decision_mask & (select_states is None)
            if select_states:
                for mdp, greedy_mask in ((low.mdp, current_actions), (end.mdp, end.greedy_mask)):
                    watched[list(select_states(mdp, (greedy_mask & mdp.choice_mask).T))] = True
            if not (overtaken & watched).any():
                break
            for below, above, switched in _bracket_switch(dial, low, end, current_actions, watched):  # noqa: B007
                yield SearchEvent(low.value, [], low.mdp, low.greedy_mask, is_certified)
            states = np.flatnonzero(switched).tolist()
            greedy_mask = _intersect_masks(current_actions, below.greedy_mask, below.greedy_mask)
            # At γ = 1 the sign of the step reward decides, so a switch near 0 is at 0.
            at = 0.0 if below.value <= 0 <= above.value else (below.value + above.value) / 2
            yield SearchEvent(at, states, below.mdp, greedy_mask, is_certified)
            low = above
            current_actions = _intersect_masks(
                current_actions & ~switched, low.greedy_mask, low.greedy_mask & ~current_actions
            )
        low = end
        yield SearchEvent(value, [], end.mdp, end.greedy_mask, is_certified)


def _intersect_masks(
    first: ActionStateArray, second: ActionStateArray, default: ActionStateArray
) -> ActionStateArray:
    return np.where((first & second).any(axis=0), first & second, default)


def _bracket_switch(
    dial: Dial, low: _Sample, high: _Sample, current_actions: ActionStateArray, watched: StateArray
) -> Iterator[tuple[_Sample, _Sample, StateArray]]:
    """Ever narrower brackets of the first switch, and its states: by secants, or by bisection.

    Invariant: `current_actions` are optimal at `low`, and overtaken at `high`.
    """
    margins = [(sample.value, sample.compute_margin(current_actions)) for sample in (low, high)]
    switched = candidates = watched & ~(current_actions & high.greedy_mask).any(axis=0)
    resolution = max(RESOLUTION * min(1, dial.high - dial.low), ROUNDING_NOISE * abs(dial.low))
    yield low, high, switched
    while high.value - low.value > resolution:
        (x0, f0), (x1, f1) = margins[-2:]
        with np.errstate(all="ignore"):
            value = float((x1 - f1[switched] * (x1 - x0) / (f1[switched] - f0[switched])).min())
        is_inside = low.value - resolution < value < high.value + resolution
        if not is_inside or len(margins) > _MAX_SECANT_STEPS:
            value = (low.value + high.value) / 2
        inset = 0.45 * resolution
        sample = solve_sample(dial, min(max(value, low.value + inset), high.value - inset), low)
        margins.append((sample.value, margin := sample.compute_margin(current_actions)))
        candidates = candidates | (watched & (margin > _TOLERANCE))
        if (has_crossed := candidates & (margin > 0)).any():
            high, switched = sample, has_crossed
        else:
            low = sample
        yield low, high, switched


def solve_sample(dial: Dial, value: float, nearby: _Sample | None) -> _Sample:
    mdp, gamma = dial.build_problem(value)
    actions = nearby.action_gap.argmin(axis=0) if nearby else None
    try:
        return _Sample(value, mdp, compute_action_gap(mdp, gamma, actions))
    except NoLimitError:  # without values, no action overtakes another
        gap = nearby.action_gap if nearby else np.zeros((mdp.actions, mdp.states))
        return _Sample(value, mdp, gap, has_limit=False)


def compute_action_gap(mdp: MDP, gamma: float, actions: StateArray | None) -> ActionStateArray:
    """(max q* − q*) relative to their magnitude, from 0 to 2. `actions` is an initial policy."""
    if gamma == 1:
        values, greedy_mask = solve_undiscounted(
            mdp, guess_actions(mdp) if actions is None else actions
        )
        q = mdp.compute_q(values, gamma)
        is_finite = np.isfinite(q) & np.isfinite(values)
        q, values = np.where(is_finite, q, 0), np.where(np.isfinite(values), values, 0)
        magnitude = abs(mdp.expected_reward) + expect_next(mdp, abs(values))
        return np.where(is_finite, _divide_gap(q, values, magnitude), ~greedy_mask) * ~greedy_mask
    if mdp.states > MAX_DENSE_STATES and not mdp.is_deterministic and gamma <= MAX_SWEEP_GAMMA:
        actions = None  # sweeps from 0 cost less than two linear solves
    evaluator = ActionEvaluator(mdp, gamma, actions)
    _, q, magnitude = compute_scaled_q(evaluator, shift_rewards(mdp, gamma).expected)
    return _divide_gap(q, np.maximum.reduce(q), magnitude)


def _divide_gap(
    q: ActionStateArray, values: StateArray, magnitude: ActionStateArray
) -> ActionStateArray:
    return abs(values - q) / (np.maximum(abs(q), abs(values)) + magnitude + MAGNITUDE_FLOOR)
