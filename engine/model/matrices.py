"""Conversion between an MDP's fields and the dense arrays P and R of other libraries."""

from typing import Any

import numpy as np

from ..validation import convert_to_floats, format_value
from .arrays import Array, MoveArray, StateActionArray, freeze_array
from .moves import TableIndex, Transitions
from .tables import build_fields

MAX_DENSE_BYTES = 1_000_000_000


def read_arrays(p: Any, r: Any, action_axis: int | None, start: Any) -> dict[str, Any]:
    """The keyword arguments of `MDP`. An absorbing state with reward 0 becomes terminal."""
    p, r = convert_to_floats("P", p), convert_to_floats("R", r)
    action_axis = _find_action_axis(p.shape, action_axis)
    r = _expand_rewards(r, p.shape, action_axis)
    p = p if action_axis else p.swapaxes(0, 1)
    state_count, states = len(p), np.arange(len(p))

    # −inf beside a probability of 0 marks an impossible transition, not an unavailable action.
    is_marked, is_listed = np.isneginf(r), p != 0
    available = ~((is_marked & is_listed).any(axis=2) | is_marked.all(axis=2))
    if not (has_action := available.any(axis=1)).all():
        raise ValueError(
            f"R is -inf for every action of state {has_action.argmin()}; expected at least one "
            "available action."
        )
    is_listed &= available[:, :, None]
    lengths = is_listed.sum(axis=2)
    only_stays = (lengths == 1) & is_listed[states, :, states] & (r[states, :, states] == 0)
    is_absorbing = (only_stays | ~available).all(axis=1)

    index = TableIndex(np.append(0, lengths[available].cumsum()), freeze_array(available))
    next_state = np.flatnonzero(is_listed) % state_count
    terminated = is_absorbing[next_state]
    return build_fields(
        index, p[is_listed], next_state, r[is_listed], terminated, start, None, action_axis
    )


def _find_action_axis(shape: tuple[int, ...], action_axis: int | None) -> int:
    is_valid = len(shape) == 3 and 0 not in shape
    candidates = [axis for axis in (0, 1) if is_valid and shape[1 - axis] == shape[2]]
    if not candidates:
        raise ValueError(f"P must have shape (S, A, S) or (A, S, S), not {shape}.")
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


def _expand_rewards(r: Array, p_shape: tuple[int, ...], action_axis: int) -> Array:
    """R as an (S, A, S) view."""
    state_count, action_count = p_shape[2], p_shape[action_axis]
    if r.shape == p_shape:
        return r if action_axis else r.swapaxes(0, 1)
    if r.shape not in ((state_count,), (state_count, action_count)):
        raise ValueError(
            f"R must have shape ({state_count},), ({state_count}, {action_count}) or {p_shape}, "
            f"not {r.shape}."
        )
    return np.broadcast_to(r.reshape(state_count, -1, 1), (state_count, action_count, state_count))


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
