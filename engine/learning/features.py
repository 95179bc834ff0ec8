"""Features of states, and estimates that are linear in them (Sutton & Barto, 9.4, 9.5).

Nothing here calls `dot` or `@`. BLAS rounds them differently on each processor, and a linear agent
can amplify the last digit into another run.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..model.arrays import Array
from ..model.matrices import read_entries
from ..model.mdp import MDP, check_mdp
from ..validation import check_integer, format_value

FEATURE_KINDS = ("cells", "blocks", "tilings", "coordinates")
MAX_TILINGS = 4
_FIT_TOLERANCE = 1e-11  # of the gradient's norm, relative to the first: above its rounding error


class Features:
    """An (S, d) matrix X, stored as its nonzero entries. `build_features` returns one.

    Attributes:
        shape: (S, d).
        states, indices, entries: X[states[i], indices[i]] = entries[i], in the order of states.
    """

    def __init__(self, shape: tuple[int, ...], states: Array, indices: Array, entries: Array):
        self.shape, self.states, self.indices, self.entries = shape, states, indices, entries
        self._starts: list[int] = np.searchsorted(states, np.arange(shape[0] + 1)).tolist()

    def get_active(self, state: int) -> tuple[Array, Array]:
        """The indices and the values of the nonzero entries of x(s)."""
        start, stop = self._starts[state], self._starts[state + 1]
        return self.indices[start:stop], self.entries[start:stop]

    def compute_values(self, weights: Array) -> Array:
        """(S,): X w, for (d,) `weights`."""
        return np.bincount(self.states, self.entries * weights[self.indices], self.shape[0])

    def compute_overlap(self, state: int) -> Array:
        """(S,): x(s′) · x(s), to which an update in s moves each V(s′) in proportion."""
        return self.compute_values(np.bincount(*self.get_active(state), self.shape[1]))

    def fit_weights(self, values: Array, mask: Array) -> Array:
        """(d,): the w that minimizes Σ (X w − values)² over the states in the (S,) `mask`.

        By conjugate gradients on the normal equations, which never forms a d × d matrix.
        """
        scale = abs(values[mask]).max(initial=0) or 1.0  # keeps the squares in range
        residual, previous_norm, first_norm = np.where(mask, values / scale, 0.0), np.inf, 0.0
        weights, direction = np.zeros((2, self.shape[1]))
        for _ in range(20 * self.shape[1]):  # d iterations suffice in exact arithmetic
            gradient = np.bincount(self.indices, self.entries * residual[self.states], len(weights))
            norm = (gradient * gradient).sum()
            first_norm = first_norm or norm
            if norm <= _FIT_TOLERANCE**2 * first_norm:
                break
            direction, previous_norm = gradient + norm / previous_norm * direction, norm
            change = self.compute_values(direction) * mask
            step = norm / (change * change).sum()
            weights, residual = weights + step * direction, residual - step * change
        return weights * scale


def build_features(mdp: MDP, kind: str = "cells", size: int = 3) -> Features:
    """The features of a grid's cells, for `SemiGradientTD` and `SemiGradientQLearning`.

    Args:
        mdp: An MDP with a `shape`, unless `kind` is "cells".
        kind: "cells" is one feature for each state, and "blocks" one for each square of cells.
            "tilings" is k = min(`size`, 4) layers of such squares, shifted diagonally, with the
            value 1/√k. "coordinates" is (1, row, column), with the last two scaled to −1 … 1.
        size: The side of a square, in cells.

    Raises:
        ValueError: An argument is out of range, or `mdp` is not a grid.
    """
    check_mdp(mdp)
    check_integer("size", size)
    if kind not in FEATURE_KINDS:
        raise ValueError(f"kind must be one of {FEATURE_KINDS}, not {format_value(kind)}.")
    states = np.arange(mdp.states)
    if kind == "cells":
        return Features((mdp.states, mdp.states), states, states, np.ones(mdp.states))
    if mdp.shape is None:
        raise ValueError(f"kind = {kind!r} needs a grid, but mdp.shape is None.")
    positions = np.array(np.divmod(states, mdp.shape[1]))
    if kind == "coordinates":
        last = positions[:, -1:]
        scaled = (2 * positions - last) / np.maximum(last, 1)
        return convert_features(np.column_stack((np.ones(mdp.states), *scaled)), mdp)
    layers = np.arange(count := min(size, MAX_TILINGS) if kind == "tilings" else 1)
    rows, columns = (positions[:, :, None] + layers * size // count) // size
    squares = (rows * (columns.max() + 1) + columns) * count + layers
    distinct, indices = np.unique(squares.ravel(), return_inverse=True)
    entries = np.full(len(indices), count**-0.5)
    return Features((mdp.states, len(distinct)), states.repeat(count), indices, entries)


def convert_features(features: Any, mdp: MDP) -> Features:
    """From an (S, d) array or sparse matrix. None is one feature for each state."""
    if features is None:
        return build_features(mdp)
    is_converted = isinstance(features, Features)
    matrix = features if is_converted else read_entries("features", features)
    if len(matrix.shape) != 2 or matrix.shape[0] != mdp.states or not matrix.shape[1]:
        raise ValueError(f"features must have shape ({mdp.states}, d ≥ 1), not {matrix.shape}.")
    if is_converted:
        return features
    states, indices = np.divmod(matrix.flat_indices, matrix.shape[1])
    if not (is_finite := np.isfinite(matrix.values)).all():
        raise ValueError(f"features[{states[is_finite.argmin()]}] has an entry that is not finite.")
    return Features(matrix.shape, states, indices, matrix.values)


@dataclass(frozen=True, eq=False)
class LinearTable:
    """Reads like an agent's table, but computes each row as x(s) W. A row is read-only."""

    features: Features
    weights: Array  # (d, columns)
    offsets: Array  # (S, columns): −inf for an unavailable action, or else 0

    def __getitem__(self, state: int) -> tuple[float, ...]:
        indices, x = self.features.get_active(state)
        terms = self.weights.take(indices, axis=0) * x[:, None]
        return tuple((np.add.reduce(terms) + self.offsets[state]).tolist())

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        return np.column_stack([*map(self.features.compute_values, self.weights.T)]) + self.offsets

    def copy_table(self) -> Self:
        return replace(self, weights=self.weights.copy())


def fit_table(features: Features, table: Array, mask: Array) -> LinearTable:
    """The least-squares fit to each column of an (S, columns) `table`, in the states of `mask`."""
    columns = [features.fit_weights(column, mask & (column > -np.inf)) for column in table.T]
    return LinearTable(features, np.column_stack(columns), np.where(table > -np.inf, 0.0, table))
