"""Array types, and the numerical conventions that the whole engine shares.

There are S states and A actions. Public arrays are state-major, (S, A). Internal arrays are
action-major, (A, S), so that a maximum over actions reads contiguous memory.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .precision import TIE_TOLERANCE

type Array = NDArray[Any]
type StateArray = NDArray[Any]  # (S,)
type StateActionArray = NDArray[Any]  # (S, A)
type ActionStateArray = NDArray[Any]  # (A, S)
type MoveArray = NDArray[Any]  # one entry for each move of each state: see moves.py
type StateIndex = NDArray[Any] | slice

_CHUNK_SIZE = 8192  # states per backup, so that its temporary arrays stay in the CPU cache


def pad_terminal(values: StateArray) -> Array:
    """(S + 1,): `values`, then 0 for index S, which stands for termination."""
    return np.concatenate((values, np.zeros(1, values.dtype)))


def flush_to_zero(total: Array, magnitude: Array | float) -> Array:
    """0 where `total` is only the rounding error of terms whose absolute sum is `magnitude`."""
    return np.where(abs(total) <= TIE_TOLERANCE * magnitude, 0.0, total)


def mask_maxima(q: Array, magnitude: Array | float, tolerance: float = TIE_TOLERANCE) -> Array:
    """The tie test: q ≥ max q − tolerance · (|max q| + magnitude), along the first axis."""
    maximum = np.maximum.reduce(q)
    return q + tolerance * magnitude >= maximum * (1 - tolerance * np.sign(maximum))


def compute_max_difference(first: StateArray, second: StateArray) -> float:
    """max_s |first(s) − second(s)|. Equal infinities differ by 0."""
    if np.count_nonzero(np.isinf(second)):
        differs = first != second
        first, second = first[differs], second[differs]
    return float(np.maximum.reduce(abs(first - second), initial=0))


def freeze_array(array: Array) -> Array:
    array.setflags(write=False)
    return array


def split_range(start: int, stop: int, count: int = 0) -> list[slice]:
    """`count` slices of equal length; by default, as many as make each fit in the CPU cache."""
    count = count or -((start - stop) // _CHUNK_SIZE)
    bounds = [start + (stop - start) * index // count for index in range(count + 1)]
    return [slice(*pair) for pair in pairwise(bounds)]


def concatenate_ranges(starts: Array, lengths: Array) -> Array:
    """range(start, start + length) for each pair, in one array."""
    return np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
