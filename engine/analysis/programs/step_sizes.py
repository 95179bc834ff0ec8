"""Whether changes of a table are α times their errors, for a known α or for one that decays."""

import numpy as np

from ...model.arrays import Array

MIN_EVIDENCE = 5  # updates that bootstrap from a value other than 0
MIN_DECAY_EVIDENCE = 30  # an unknown α fits any one update, so it takes more of them
_TINY = 1e-36  # float32 underflows below it


def compute_tolerance(table_type: str, *terms: Array) -> Array:
    """A few rounding errors of float32, in which a program may compute whatever its table holds."""
    precision = 4e-3 if table_type == "float16" else 1e-6
    return np.asarray(precision * sum(map(abs, terms)) + _TINY)


def bound_step_sizes(change: Array, error: Array, tolerance: Array) -> tuple[Array, Array]:
    """The least and the greatest α from 0 to 1 with change = α · error; low > high if none."""
    size, along = abs(error), change * np.where(error < 0, -1, 1)
    is_decisive = size > tolerance
    low = (np.where(is_decisive, along, abs(change)) - tolerance) / (size + tolerance)
    high = np.where(is_decisive, (along + tolerance) / (size - tolerance), 1)
    is_possible = np.isfinite(change) & np.isfinite(error)
    return np.where(is_possible, low.clip(0), np.inf), np.where(is_possible, high.clip(max=1), -1)


def find_increase(entries: Array, low: Array, high: Array) -> int | None:
    """The first update that no decay explains, or None.

    Whether α follows time, episodes or visits, it never rises for one entry. Nor is it 0
    throughout, or while it is still large for another entry.
    """
    is_large_later = np.maximum.accumulate(low[::-1])[::-1] > 1e-2
    is_skipped = (high < 1e-5) & (is_large_later | (not low.any()))
    limits: dict[int, float] = {}
    for index, entry in enumerate(entries.data):
        limits[entry] = limit = min(limits.get(entry, 1.0), high[index])
        if low[index] > limit or is_skipped[index]:
            return index
    return None
