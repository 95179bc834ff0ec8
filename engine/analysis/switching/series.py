"""The advantages q_π(s, a) − v_π(s) of a fixed policy, as polynomials in γ on an interval.

v_π(s) = γ^d(s) · w(s), where d(s) is the distance from s to a reward. Unlike v, w does not
underflow, and varies slowly for small γ. It solves w = r + P̃w, where P̃ has the entries
p · γ^(1 + d(s′) − d(s)), so one factorization gives all of its Taylor coefficients.

The same series for |r|, the magnitude, has no negative coefficient. Its truncation error
therefore grows with the step, bounds that of the signed series, and needs one check: at the end.
"""

from typing import NamedTuple

import numpy as np

from ...markov.graph import Graph
from ...markov.linear import LinearSolver, create_solver
from ...model.arrays import Array, StateArray, flush_to_zero
from ...model.mdp import MDP
from ...model.precision import MAGNITUDE_FLOOR

_MAX_TRUNCATION_ERROR = 2e-13  # relative to the magnitude
_MIN_STEP = 1e-9  # in z; closer switches count as simultaneous
_MIN_COEFFICIENT = 1e10 * MAGNITUDE_FLOOR  # leaves room to multiply by a step and by a tolerance
_STEP_REDUCTION = 0.7  # after a failed check; the error falls with its (order + 1)-th power


class Expansion(NamedTuple):
    """Coefficients of t^k, for γ = γ₀ + t · `step` and 0 ≤ t ≤ 1, as (K + 1, A · S).

    Each column is divided by its own power of γ, which changes no sign.
    """

    step: float
    advantage: Array
    magnitude: Array


class _Terms(NamedTuple):
    """Term i adds weight[i] · γ^exponent[i] · w(node[i]) to the sum with index row[i]."""

    row: Array
    node: Array
    weight: Array
    exponent: Array

    def select_terms(self, mask: Array) -> _Terms:
        return _Terms(*(array[mask] for array in self))


class AdvantageSeries:
    """`shift` is subtracted from every reward, also after termination, which keeps advantages.

    Nodes are the S states, then termination, then the constants +1 and −1.
    """

    def __init__(self, mdp: MDP, shift: float) -> None:
        size, scale = mdp.states, abs(mdp.reward).max() or 1.0
        self._mdp, self._shift = mdp, shift / scale
        self._reward = flush_to_zero(mdp.expected_reward - shift, abs(shift)) / scale
        state, action, move, probability = mdp.moves.list_transitions()
        rewarded = np.flatnonzero(self._reward)
        rewards = self._reward.take(rewarded)
        self._terms = _Terms(
            np.append(action * size + state, rewarded),
            np.append(mdp.successor.take(move), size + 1 + (rewards < 0)),
            np.append(probability, abs(rewards)),
            np.repeat([1, 0], [len(move), len(rewarded)]),
        )

    def expand_policy(
        self, actions: StateArray, gamma: float, max_gamma: float, order: int
    ) -> Expansion:
        """The series of the policy `actions` about `gamma`, in z = (γ − gamma) / (1 − gamma)."""
        size, policy = self._mdp.states, self._mdp.encode_one_hot(actions)
        distance, solver = self._factor_policy(policy, gamma)
        terms, own_terms = self._scale_terms(distance)
        powers = _expand_powers(gamma, int(distance.max()) + 1, order)
        policy_terms = terms.select_terms(policy.take(terms.row))
        w = self._solve_series(
            solver, policy_terms._replace(row=policy_terms.row % size), powers, gamma
        )
        q, v = (_sum_series(part, powers, w, policy.size) for part in (terms, own_terms))
        magnitude = q[1] + v[1]
        magnitude[0] += _MIN_COEFFICIENT

        z = (max_gamma - gamma) / (1 - gamma)
        growth = (magnitude[-1] / magnitude[0]).max()
        if growth > _MIN_COEFFICIENT:
            z = min(z, (_MAX_TRUNCATION_ERROR / growth) ** (1 / (order + 1)))
        while True:
            scales = z ** np.arange(order + 1)
            at_end = scales @ w[1]
            at_end[size] = w[1, 0, size] / (1 - z)
            exact = sum(
                _sum_at(part, gamma + z * (1 - gamma), at_end, policy.size)
                for part in (terms, own_terms)
            )
            if z < _MIN_STEP or (exact <= (1 + _MAX_TRUNCATION_ERROR) * (scales @ magnitude)).all():
                column = scales[:, None]
                return Expansion(z * (1 - gamma), column * (q[0] - v[0]), column * magnitude)
            z *= _STEP_REDUCTION

    def _factor_policy(self, policy: Array, gamma: float) -> tuple[Array, LinearSolver]:
        """d for each node, −1 where the value is always 0; and the solver for I − P̃."""
        mdp = self._mdp
        probability, has_reward = mdp.moves.weight_by_policy(policy), self._reward * policy != 0
        graph = Graph(mdp, probability > 0)
        distance = graph.compute_distances(has_reward.any(axis=0), to_terminal=self._shift != 0)
        distance = np.append(distance, [0 if self._shift else -1, 0, 0])
        next_distance = distance[mdp.successor]
        continues = (probability > 0) & ~mdp.terminated & (next_distance >= 0)
        exponent = (1 + next_distance - distance[mdp.moves.origin]) * continues
        log_factor = np.where(continues, exponent * np.log(gamma), -np.inf)
        deficit = mdp.moves.sum_by_state(probability * -np.expm1(log_factor))
        return distance, create_solver(mdp, probability * np.exp(log_factor), deficit)

    def _scale_terms(self, distance: Array) -> tuple[_Terms, _Terms]:
        """The terms of q(s, a) and of v(s), divided by the lowest power of γ in either."""
        rows = np.arange(self._reward.size)
        own = _Terms(rows, rows % self._mdp.states, np.ones(len(rows)), np.zeros_like(rows))
        parts = [part.select_terms(distance[part.node] >= 0) for part in (self._terms, own)]
        lowest = np.full(len(rows), len(distance))
        for part in parts:
            part.exponent[:] += distance[part.node]
            np.minimum.at(lowest, part.row, part.exponent)
        for part in parts:
            part.exponent[:] -= lowest[part.row]
        return parts[0], parts[1]

    def _solve_series(
        self, solver: LinearSolver, terms: _Terms, powers: Array, gamma: float
    ) -> Array:
        """(2, K + 1, nodes), signed and magnitude: w_k = (I − P̃₀)⁻¹ Σ_j≥1 P̃_j w_k−j."""
        size = self._mdp.states
        w = np.zeros((2, len(powers), size + 3))
        w[0, :, size], w[0, 0, size + 1 :] = -self._shift / (1 - gamma), (1, -1)
        w[1] = abs(w[0])
        signs = np.sign(w[0, 0, terms.node])
        is_mixed = signs.min(initial=0) < 0 < signs.max(initial=0)
        factors = terms.weight * powers[:, terms.exponent]
        for series in w if is_mixed else w[1:]:
            inputs = series[:, terms.node]
            for k, coefficients in enumerate(series):
                known = np.einsum("jt,jt->t", factors[k::-1], inputs[: k + 1])
                coefficients[:size] = solver.solve(np.bincount(terms.row, known, size))
                inputs[k] = coefficients[terms.node]
        if not is_mixed:
            w[0, :, :size] = w[1, :, :size] * np.sign(signs.sum())
        return w


def _expand_powers(gamma: float, max_exponent: int, order: int) -> Array:
    """(K + 1, max_exponent + 1): the coefficients of z^k in (γ + (1 − γ) z)^e."""
    exponents, k = np.arange(max_exponent + 1), np.arange(order)[:, None]
    ratios = np.maximum(exponents - k, 0) / (k + 1) * ((1 - gamma) / gamma)
    return np.vstack((gamma**exponents, ratios)).cumprod(axis=0)


def _sum_series(terms: _Terms, powers: Array, w: Array, row_count: int) -> Array:
    """(2, K + 1, row_count). The product γ^e · w(node) is expanded once for each distinct pair."""
    pairs, pair_of_term = np.unique(terms.exponent * w.shape[2] + terms.node, return_inverse=True)
    exponent, node = np.divmod(pairs, w.shape[2])
    factors, inputs = powers.take(exponent, axis=1), w.take(node, axis=2)
    sums = np.empty((2, len(powers), row_count))
    for k in range(len(powers)):
        products = np.einsum("jp,cjp->cp", factors[k::-1], inputs[:, : k + 1])
        for channel, product in enumerate(products):
            weights = terms.weight * product.take(pair_of_term)
            sums[channel, k] = np.bincount(terms.row, weights, row_count)
    return sums


def _sum_at(terms: _Terms, gamma: float, w: Array, row_count: int) -> Array:
    powers = gamma ** np.arange(terms.exponent.max(initial=0) + 1)
    return np.bincount(terms.row, terms.weight * powers[terms.exponent] * w[terms.node], row_count)
