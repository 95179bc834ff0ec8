"""Conversion between an MDP's fields and the arrays P and R of other libraries."""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..validation import convert_to_floats, format_value
from .arrays import Array, MoveArray, StateActionArray, freeze_array
from .moves import TableIndex, Transitions
from .tables import build_fields

MAX_DENSE_BYTES = 1_000_000_000


class Entries(NamedTuple):
    """An array, as its nonzero entries in row-major order."""

    shape: tuple[int, ...]
    flat_indices: Array
    values: Array


def read_entries(name: str, matrix: Any) -> Entries:
    """From an array, a sparse matrix with SciPy's `tocoo`, or a list of such matrices."""
    if not _is_sparse(matrix):
        dense = convert_to_floats(name, matrix)
        return Entries(dense.shape, np.flatnonzero(dense), dense[dense != 0])
    if hasattr(matrix, "tocoo"):
        coo = matrix.tocoo()
        coordinates = (coo.row, coo.col) if len(coo.shape) == 2 else coo.coords
        flat, inverse = np.unique(np.ravel_multi_index(coordinates, coo.shape), return_inverse=True)
        values = np.bincount(inverse, convert_to_floats(name, coo.data))  # sums repeated entries
        return Entries(tuple(coo.shape), flat[values != 0], values[values != 0])
    shapes, indices, parts = zip(*(read_entries(name, one) for one in matrix), strict=True)
    if len(set(shapes)) > 1:
        raise ValueError(f"The matrices in {name} must have one shape, not {sorted(set(shapes))}.")
    shifted = [flat + number * prod(shapes[0]) for number, flat in enumerate(indices)]
    return Entries((len(shapes), *shapes[0]), np.concatenate(shifted), np.concatenate(parts))


def _is_sparse(matrix: Any) -> bool:
    is_list = isinstance(matrix, list | tuple) or getattr(matrix, "dtype", None) == np.dtype("O")
    return any(
        hasattr(one, "tocoo") for one in (matrix if is_list and np.iterable(matrix) else [matrix])
    )


def read_arrays(p: Any, r: Any, action_axis: int | None, start: Any) -> dict[str, Any]:
    """The keyword arguments of `MDP`. An absorbing state with reward 0 becomes terminal."""
    is_listed = _is_sparse(p) and not hasattr(p, "tocoo")  # by action
    shape, flat, probability = read_entries("P", p)
    is_process = len(shape) == 2 and shape[0] == shape[1]
    full_shape = (1, *shape) if is_process else shape
    axis = _find_action_axis(
        full_shape, action_axis or 0 if is_process or is_listed else action_axis
    )
    state_count, action_count = full_shape[2], full_shape[axis]

    rows, next_state = np.divmod(flat, state_count)
    if not axis:  # renumber the rows as state · A + action
        rows = rows % state_count * action_count + rows // state_count
        order = rows.argsort(kind="stable")
        rows, next_state, flat, probability = (
            a[order] for a in (rows, next_state, flat, probability)
        )
    reward, available = _read_rewards(r, shape, flat, rows, (state_count, action_count), axis)
    del flat
    # −inf beside a probability of 0 marks an impossible transition, not an unavailable action.
    available.flat[rows[np.isneginf(reward)]] = False
    if not (has_action := available.any(axis=1)).all():
        raise ValueError(
            f"R is -inf for every action of state {has_action.argmin()}; expected at least one "
            "available action."
        )
    is_kept = available.take(rows)
    rows, next_state, reward, probability = (
        a[is_kept] for a in (rows, next_state, reward, probability)
    )
    lengths = np.bincount(rows, minlength=available.size)[available.ravel()]
    rows //= action_count
    is_absorbing = np.bincount(rows, (next_state != rows) | (reward != 0), state_count) == 0
    del rows

    def describe_row(state: int, action: int) -> str:
        first, second = (state, action) if axis else (action, state)
        return f"P[{state}]" if is_process else f"P[{first}][{second}]"

    index = TableIndex(np.append(0, lengths.cumsum()), freeze_array(available))
    moves = probability, next_state, reward, is_absorbing[next_state]
    return build_fields(index, *moves, start, None, describe_row)


def _find_action_axis(shape: tuple[int, ...], action_axis: int | None) -> int:
    is_valid = len(shape) == 3 and 0 not in shape
    candidates = [axis for axis in (0, 1) if is_valid and shape[1 - axis] == shape[2]]
    if not candidates:
        raise ValueError(f"P must have shape (S, A, S), (A, S, S) or (S, S), not {shape}.")
    if action_axis is None:
        if len(candidates) > 1 and shape[2] > 1:
            raise ValueError(
                f"P has shape {shape}, which is ambiguous. Pass action_axis=1 for (S, A, S), "
                "or action_axis=0 for (A, S, S)."
            )
        return candidates[0]
    if np.ndim(action_axis) or action_axis not in candidates:
        raise ValueError(
            f"action_axis must be {' or '.join(map(str, candidates))} for P of shape {shape}, "
            f"not {format_value(action_axis)}."
        )
    return int(action_axis)


def _read_rewards(
    r: Any, p_shape: tuple[int, ...], flat: Array, rows: Array, shape: tuple[int, int], axis: int
) -> tuple[MoveArray, StateActionArray]:
    """The rewards at P's indices `flat`, in its `rows`; and where R is not −inf throughout."""
    if _is_sparse(r):
        r_shape, indices, values = read_entries("R", r)
        if r_shape == p_shape:
            found = np.searchsorted(indices, flat)
            is_stored = np.append(indices, -1)[found] == flat
            return np.where(is_stored, np.append(values, 0.0)[found], 0.0), np.ones(shape, bool)
        check_dense_size(r_shape)
        r = np.bincount(indices, values, prod(r_shape)).reshape(r_shape)
    r = convert_to_floats("R", r)
    if r.shape == p_shape:
        available = ~np.isneginf(r).all(axis=-1)
        return r.take(flat), (available if axis else available.T).reshape(shape).copy()
    if r.shape not in (shape[:1], shape):
        raise ValueError(f"R must have shape {shape[:1]}, {shape} or {p_shape}, not {r.shape}.")
    r = np.broadcast_to(r.reshape(shape[0], -1), shape)
    return r.take(rows), ~np.isneginf(r)


def write_arrays(
    transitions: Transitions, successor: MoveArray, reward: StateActionArray
) -> tuple[Array, Array]:
    """P (S + 1, A, S + 1) and R (S + 1, A). Unavailable actions lead to the absorbing state S."""
    size, action_count = len(reward) + 1, reward.shape[1]
    check_dense_size((size, action_count, size))
    state, action, move, probability = transitions
    entry = (state * action_count + action) * size + successor.take(move)
    p = np.bincount(entry, probability, size * action_count * size).reshape(size, -1, size)
    p[~p.any(axis=2), -1] = 1
    return p, np.vstack((reward, np.zeros(action_count)))


def check_dense_size(shape: tuple[int, ...]) -> None:
    if (byte_count := 8 * np.prod(shape, dtype=float)) > MAX_DENSE_BYTES:
        raise ValueError(
            f"A dense array of shape {shape} needs {byte_count / 1e9:,.1f} GB; the limit is "
            f"{MAX_DENSE_BYTES / 1e9:g} GB."
        )
