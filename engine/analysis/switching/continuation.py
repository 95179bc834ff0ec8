"""The complete search for switches in γ: follow the optimal policy from `low` to `high`.

Each step expands the policy's advantages as polynomials in γ. A polynomial lies below its
largest Bernstein coefficient, which proves an interval free of roots, or locates the first one
(Lane and Riesenfeld, 1981). Invariant: the current policy is optimal at the current γ, and every
switch below that γ has been reported.
"""

from collections.abc import Iterator
from functools import cache
from math import comb

import numpy as np
from numpy.polynomial import polynomial

from ...model.arrays import ActionStateArray, Array
from ...model.mdp import MDP
from ...model.precision import ROUNDING_NOISE, TIE_TOLERANCE
from .scan import SearchEvent, compute_action_gap
from .series import AdvantageSeries, Expansion

TOLERANCE = 10 * TIE_TOLERANCE  # the relative advantage above which an action is better
_HYSTERESIS = 30  # an action is worse only below this multiple of −TOLERANCE
_MIN_SEPARATION = 1e-9  # closer switches are simultaneous
_MAX_SHIFTED_GAMMA = 0.99
_LOW_ORDER, _HIGH_ORDER = 7, 16  # where switches are dense, a short series is enough
_PARTS, _DEPTH = 16, 6  # of the subdivision that locates a root


def follow_optimal_policy(mdp: MDP, low: float, high: float) -> Iterator[SearchEvent]:
    """Events in ascending order of γ. A tie that resolves is not a switch."""
    pending = None
    for event in _generate_steps(mdp, low, high):
        if pending and event.value < min(pending.value + _MIN_SEPARATION, high):
            pending = pending._replace(states=sorted({*pending.states, *event.states}))
            continue
        if pending:
            # A simultaneous switch downstream can make an overtaken action optimal again.
            is_kept = (pending.greedy_mask & event.greedy_mask).any(axis=0)
            yield pending._replace(states=[s for s in pending.states if not is_kept[s]])
        pending = event if event.states and event.value < high else None
        if not pending:
            yield event


def _generate_steps(mdp: MDP, low: float, high: float) -> Iterator[SearchEvent]:
    shifted, unshifted = AdvantageSeries(mdp, mdp.step_reward), AdvantageSeries(mdp, 0.0)
    gap = compute_action_gap(mdp, low, None)
    actions = np.where(mdp.available_actions.T, gap, np.inf).argmin(axis=0)
    gamma, switch_gamma, order, optimal, seen = low, low, _LOW_ORDER, mdp.choice_mask, set()
    while gamma < high:
        series = shifted if gamma < _MAX_SHIFTED_GAMMA else unshifted
        expansion = series.expand_policy(actions, gamma, high, order)
        excess = (expansion.advantage - TOLERANCE * expansion.magnitude) * mdp.choice_mask.ravel()
        is_cycling = (key := hash((gamma, actions.tobytes()))) in seen  # only by rounding errors
        seen.add(key)
        crossing = None if is_cycling else find_first_positive(excess)
        t = 1.0 if crossing is None else crossing
        optimal, advantage = _update_optimal(mdp, expansion, optimal, t)
        improving = (advantage > TOLERANCE / 2) & mdp.choice_mask & (crossing is not None)
        changes, was_tied = improving.any(axis=0), (improving & optimal).any(axis=0)
        switched = changes & ~was_tied & (gamma + t * expansion.step > low)
        if switched.any():
            column = (advantage * (improving & switched)).argmax()
            root = _find_root(expansion.advantage[:, column], t)
            switch_gamma = max(switch_gamma, gamma + root * expansion.step)
        gamma += t * expansion.step
        gamma = high if high - gamma < ROUNDING_NOISE else gamma
        value = switch_gamma if switched.any() and gamma < high else gamma
        if t > 0 or switched.any():
            states = np.flatnonzero(switched).tolist()
            yield SearchEvent(float(value), states, mdp, optimal, not is_cycling)
        if gamma > low:
            optimal = np.where(changes, improving & (optimal | ~was_tied), optimal)
        actions = np.where(changes, (advantage * improving).argmax(axis=0), actions)
        order = _HIGH_ORDER if crossing is None else _LOW_ORDER


def _update_optimal(
    mdp: MDP, expansion: Expansion, optimal: ActionStateArray, t: float
) -> tuple[ActionStateArray, ActionStateArray]:
    """The actions that are optimal up to `t`, and the relative advantages at `t`."""
    powers = polynomial.polyvander(t * np.linspace(0.25, 1, 4), len(expansion.advantage) - 1)
    relative = powers @ expansion.advantage / (powers @ expansion.magnitude)
    relative = relative.reshape(len(powers), *optimal.shape)
    if t > 0:
        is_zero = abs(expansion.advantage).sum(axis=0) < TOLERANCE / 100 * expansion.magnitude[0]
        optimal = optimal & (relative > -_HYSTERESIS * TOLERANCE).all(axis=0)
        optimal |= is_zero.reshape(optimal.shape) & mdp.choice_mask
    return optimal, relative[-1]


def _find_root(coefficients: Array, t: float) -> float:
    """The root just below `t`, where the polynomial reaches the tolerance, by Newton's method."""
    root, terms = t, coefficients.tolist()[::-1]
    for _ in range(4):
        value = slope = 0.0
        for term in terms:
            value, slope = value * root + term, slope * root + value
        if not (slope > 0 and -1 < root - value / slope <= t):
            break
        root -= value / slope
    return root


def find_first_positive(coefficients: Array) -> float | None:
    """The smallest t in [0, 1] at which a column's polynomial is positive, rounded up."""
    if (coefficients[0] > 0).any():
        return 0.0
    to_bernstein, subdivide = _build_bernstein_matrices(len(coefficients) - 1)
    stack = [(0.0, 0, to_bernstein @ coefficients)]
    while stack:
        start, depth, bernstein = stack.pop()
        if depth == _DEPTH:
            if (bernstein[-1] > 0).any():
                return start + float(_PARTS) ** -depth
            continue
        parts = subdivide @ bernstein[:, bernstein.max(axis=0) > 0]
        width = float(_PARTS) ** -(depth + 1)
        for index in np.flatnonzero((parts > 0).any(axis=(1, 2))).tolist()[::-1]:
            stack.append((start + index * width, depth + 1, parts[index]))
    return None


@cache
def _build_bernstein_matrices(order: int) -> tuple[Array, Array]:
    """The map from power to Bernstein coefficients; and from those to each subinterval's."""
    indices = range(order + 1)
    to_bernstein = np.array([[comb(i, k) / comb(order, k) for k in indices] for i in indices])
    subdivide = np.empty((_PARTS, order + 1, order + 1))
    for part, i in np.ndindex(_PARTS, order + 1):
        # De Casteljau's algorithm: i steps at the subinterval's end, and the others at its start.
        row = np.ones(1)
        for t in [(part + 1) / _PARTS] * i + [part / _PARTS] * (order - i):
            row = np.convolve(row, [1 - t, t])
        subdivide[part, i] = row
    return to_bernstein, subdivide
