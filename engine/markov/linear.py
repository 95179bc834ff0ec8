"""Solvers for (I − P) x = b, where P is substochastic, and the choice among them.

P is given as `weights`, one for each move, and `deficit`, which is 1 minus each row's sum.
Every diagonal entry is computed as the sum of what leaves a state, never as 1 − p (the rule of
Grassmann, Taksar and Heyman, 1985). Without subtraction, tiny values keep their relative accuracy.
Invariant of every elimination: the remaining weights and deficits are those of the chain watched
only in the remaining states, so they are non-negative and each row sums to 1.
"""

from collections.abc import Callable
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import UNKNOWN_STATE, EpisodeLengthError
from ..model.arrays import Array, MoveArray, StateArray, pad_terminal
from ..model.mdp import MDP
from ..model.precision import TINY
from .fronts import FrontLayout, lay_out_fronts

MAX_DENSE_STATES = 128  # up to here, one dense inverse is the fastest exact method
MAX_FACTOR_BYTES = 400_000_000
_MAX_ITERATIONS = 200_000  # terms of the series: enough up to γ = 0.9998
_SERIES_TOLERANCE = 1e-15  # a smaller term, relative to the sum, changes only its last digit
_MAX_LAPACK_VISITS = 1e4  # the largest entry of an inverse at which LAPACK's subtraction is safe
_layouts: WeakKeyDictionary[MDP, FrontLayout] = WeakKeyDictionary()


class LinearSolver(Protocol):
    def solve(self, b: StateArray) -> StateArray:
        """(I − P)⁻¹ b"""

    def solve_columns(self, b: Array) -> Array:
        """(I − P)⁻¹ b, for the K columns of an (S, K) array."""
        return np.column_stack([self.solve(column) for column in b.T])

    def solve_transposed(self, b: StateArray) -> StateArray:
        """bᵀ (I − P)⁻¹"""


def choose_solver(mdp: MDP, is_deterministic: bool) -> SolverType:
    """The solver for a chain on `mdp`. In a deterministic chain, each state has one move."""
    if mdp.states <= MAX_DENSE_STATES or mdp.dense_rows is not None:
        return DenseSolver
    if is_deterministic:
        return DoublingSolver
    return FrontalSolver if _get_layout(mdp).nbytes <= MAX_FACTOR_BYTES else IterativeSolver


def _get_layout(mdp: MDP) -> FrontLayout:
    if mdp not in _layouts:
        _layouts[mdp] = lay_out_fronts(mdp)
    return _layouts[mdp]


def build_matrix(mdp: MDP, weights: MoveArray) -> Array:
    """P as (S, S)."""
    size = mdp.states
    entries = mdp.successor + mdp.moves.origin * (size + 1)
    matrix = np.bincount(entries.ravel(), weights.ravel(), size * (size + 1))
    return matrix.reshape(size, size + 1)[:, :size]


def propagate_forward(mdp: MDP, weights: MoveArray, distribution: StateArray) -> StateArray:
    """distributionᵀ P"""
    flow = weights * distribution[mdp.moves.origin]
    return np.bincount(mdp.successor.ravel(), flow.ravel(), mdp.states + 1)[:-1]


def propagate_backward(mdp: MDP, weights: MoveArray, values: StateArray) -> StateArray:
    """P values"""
    return mdp.moves.sum_by_state(weights * pad_terminal(values)[mdp.successor])


def _sum_rows(matrices: Array) -> Array:
    """(B, n, 1). For short rows, a product is several times faster than `sum`."""
    return matrices @ np.ones((matrices.shape[-1], 1))


def invert_substochastic(p: Array, deficit: Array) -> Array:
    """(I − P)⁻¹ for a (B, n, n) stack with (B, n, 1) deficits. P's diagonal is not read."""
    size = p.shape[-1]
    matrix = np.negative(p, order="C")
    diagonal = matrix.reshape(len(p), size * size)[:, :: size + 1]
    diagonal[:] = 0
    diagonal[:] = (deficit - _sum_rows(matrix))[..., 0]
    if size <= 1:
        return 1 / np.maximum(matrix, TINY)
    try:
        # The transpose is diagonally dominant by columns, so no rows swap and no signs mix.
        inverse = np.linalg.inv(matrix.mT).mT
    except np.linalg.LinAlgError:
        return _invert_by_halves(p, deficit)
    if not (inverse.min() >= 0 and inverse.max() < _MAX_LAPACK_VISITS):
        is_inexact = ~((inverse >= 0) & (inverse < _MAX_LAPACK_VISITS)).all(axis=(1, 2))
        inverse[is_inexact] = _invert_by_halves(p[is_inexact], deficit[is_inexact])
    # Every state leads to a deficit, so inverse @ deficit is 1. Dividing by it removes each row's
    # common error. It is far below 1 only after an underflow, which must not be magnified.
    return inverse / np.maximum(inverse @ deficit, 0.5)


def _invert_by_halves(p: Array, deficit: Array) -> Array:
    """Block elimination, with the Schur complement's deficit computed by addition."""
    half = p.shape[-1] // 2
    upper, lower = p[:, :half, half:], p[:, half:, :half]
    first_deficit = deficit[:, :half] + _sum_rows(upper)
    first = invert_substochastic(p[:, :half, :half], first_deficit)
    first_upper, lower_first = first @ upper, lower @ first
    second = invert_substochastic(
        p[:, half:, half:] + lower @ first_upper,
        deficit[:, half:] + lower_first @ deficit[:, :half],
    )
    corner = second @ lower_first
    return np.block([[first + first_upper @ corner, first_upper @ second], [corner, second]])


class DenseSolver(LinearSolver):
    """One explicit inverse."""

    def __init__(self, mdp: MDP, weights: MoveArray, deficit: StateArray) -> None:
        matrix = build_matrix(mdp, weights)
        self._inverse = invert_substochastic(matrix[None], deficit[None, :, None])[0]

    def solve(self, b: StateArray) -> StateArray:
        return self._inverse.dot(b)

    def solve_transposed(self, b: StateArray) -> StateArray:
        return b.dot(self._inverse)


class DoublingSolver(LinearSolver):
    """(I − P)⁻¹ = (I + P)(I + P²)(I + P⁴)…, where each power has one entry in a row."""

    def __init__(self, mdp: MDP, weights: MoveArray, deficit: StateArray) -> None:
        successor = mdp.moves.sum_by_state(mdp.successor * (weights > 0)).astype(np.intp)
        weight = mdp.moves.sum_by_state(weights)
        self._powers: list[tuple[StateArray, StateArray]] = []
        while weight.any():  # invariant: after k passes, these describe P^(2^k)
            if len(self._powers) == mdp.states.bit_length() and not deficit.all():
                raise EpisodeLengthError(UNKNOWN_STATE, "")  # a cycle with no deficit
            self._powers.append((successor, weight))
            # Near 1, a product of weights loses digits that the sum of deficits keeps.
            deficit = deficit + weight * deficit[successor]
            weight = np.where(deficit < 0.5, 1 - deficit, weight * weight[successor])
            successor = successor[successor]

    def solve(self, b: StateArray) -> StateArray:
        x = b.astype(float)
        for successor, weight in self._powers:
            x += weight * x[successor]
        return x

    def solve_transposed(self, b: StateArray) -> StateArray:
        x = b.astype(float)
        for successor, weight in self._powers:
            x += np.bincount(successor, weight * x, len(x))
        return x


class FrontalSolver(LinearSolver):
    """Block LU in nested dissection order, with fronts of similar size in one batch.

    The order is George's (1973), and the multifrontal method is Duff and Reid's (1983).
    A front is [[P₁₁, P₁₂], [P₂₁, P₂₂]], pivots first. With N = (I − P₁₁)⁻¹, its parent
    receives the Schur complement P₂₂ + P₂₁ N P₁₂. The last column holds the deficits.
    """

    def __init__(self, mdp: MDP, weights: MoveArray, deficit: StateArray) -> None:
        self._factors: list[tuple[Array, Array, Array, Array, Array]] = []
        layout = _get_layout(mdp)
        fronts = np.zeros(layout.entry_count)
        np.add.at(fronts, layout.move_entries, weights.ravel())
        fronts[layout.deficit_entries] = deficit
        for start, pivots, boundary, rows, columns in layout.batches:
            (count, n), size = pivots.shape, pivots.shape[1] + boundary.shape[1]
            front = fronts[start : start + count * size * size].reshape(count, size, size)
            front[:, :n, -1] += pivots == mdp.states  # a padding row terminates at once
            upper, lower = front[:, :n, n:], front[:, n:, :n]
            inverse = invert_substochastic(front[:, :n, :n], _sum_rows(upper))
            upper = inverse @ upper
            complement = lower @ upper
            complement += front[:, n:, n:]
            np.add.at(fronts, (rows[:, :, None] + columns[:, None]).ravel(), complement.ravel())
            self._factors.append((pivots, boundary, inverse, upper, lower))

    def solve(self, b: StateArray) -> StateArray:
        x = np.append(b, 0.0)
        for pivots, boundary, inverse, _, lower in self._factors:
            x[pivots] = partial_solution = np.matvec(inverse, x[pivots])
            np.add.at(x, boundary.ravel(), np.matvec(lower, partial_solution).ravel())
        for pivots, boundary, _, upper, _ in reversed(self._factors):
            x[-1] = 0
            x[pivots] += np.matvec(upper, x[boundary])
        return x[:-1]

    def solve_columns(self, b: Array) -> Array:
        """Skips the fronts whose rows are 0, which are most of them if `b` is sparse."""
        width = b.shape[1]
        x = np.vstack((b, np.zeros(width)))
        for pivots, boundary, inverse, _, lower in self._factors:
            x[-1] = 0
            used = np.flatnonzero(x[pivots].any(axis=(1, 2)))
            x[pivots[used]] = partial_solution = inverse[used] @ x[pivots[used]]
            entries = boundary[used, :, None] * width + np.arange(width)  # flat `add.at` is faster
            np.add.at(x.ravel(), entries.ravel(), (lower[used] @ partial_solution).ravel())
        for pivots, boundary, _, upper, _ in reversed(self._factors):
            x[-1] = 0
            x[pivots] += upper @ x.take(boundary, axis=0)
        return x[:-1]

    def solve_transposed(self, b: StateArray) -> StateArray:
        x = np.append(b, 0.0)
        for pivots, boundary, _, upper, _ in self._factors:
            np.add.at(x, boundary.ravel(), np.vecmat(x[pivots], upper).ravel())
            x[-1] = 0
        for pivots, boundary, inverse, _, lower in reversed(self._factors):
            x[pivots] = np.vecmat(x[pivots] + np.vecmat(x[boundary], lower), inverse)
        return x[:-1]


class IterativeSolver(LinearSolver):
    """The series b + Pb + P²b + …, for chains whose factorization does not fit in memory."""

    def __init__(self, mdp: MDP, weights: MoveArray, deficit: StateArray) -> None:
        self._mdp, self._weights = mdp, weights

    def solve(self, b: StateArray) -> StateArray:
        return self._sum_series(b, propagate_backward)

    def solve_transposed(self, b: StateArray) -> StateArray:
        return self._sum_series(b, propagate_forward)

    def _sum_series(
        self, b: StateArray, propagate: Callable[[MDP, MoveArray, StateArray], StateArray]
    ) -> StateArray:
        total, term = b.astype(float), b.astype(float)
        for _ in range(_MAX_ITERATIONS):
            term = propagate(self._mdp, self._weights, term)
            total += term
            if (abs(term) <= _SERIES_TOLERANCE * abs(total) + TINY).all():
                return total
        raise ValueError(
            f"Policy evaluation did not converge in {_MAX_ITERATIONS:,} iterations, and a direct "
            f"solve needs more than {MAX_FACTOR_BYTES // 10**6} MB. Lower gamma."
        )


type SolverType = Callable[[MDP, MoveArray, StateArray], LinearSolver]


def create_solver(mdp: MDP, weights: MoveArray, deficit: StateArray) -> LinearSolver:
    """`weights` must be 0 for terminating moves, and every state must lead to a deficit."""
    is_deterministic = mdp.states > MAX_DENSE_STATES and (
        mdp.moves.sum_by_state(weights > 0).max() <= 1
    )
    return choose_solver(mdp, bool(is_deterministic))(mdp, weights, deficit)
