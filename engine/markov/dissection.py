"""The elimination order of nested dissection, which depends only on an MDP's transition graph.

The grid is cut recursively into boxes. A box's separator is a set of states without which no
move connects its parts. Eliminating the parts first confines all fill-in to one small dense
matrix for each box, its front. A grid of S states then needs O(S^1.5) time.
"""

from typing import NamedTuple

import numpy as np

from ..model.arrays import Array, StateArray

# Level 0 is single states. Small fronts cost more to assemble than to factor, so the next levels
# merge many parts each, and the later ones two.
_FIRST_SHIFTS = (0, 6, 8, 10)


class Dissection(NamedTuple):
    """At level l, the states whose keys agree above bit `shifts[l]` share a box."""

    keys: StateArray
    shifts: Array
    level_of: StateArray  # the level at which each state is eliminated


def dissect_grid(shape: tuple[int, int], edges: Array) -> Dissection:
    """`edges` is (2, E): the source and the target of each move between two states."""
    keys, cut_bits = _compute_keys(shape, edges)
    key_bits = int(keys.max()).bit_length()
    shifts = np.array([*_FIRST_SHIFTS, *range(_FIRST_SHIFTS[-1] + 1, key_bits + 1)])
    level_of_bit = shifts.searchsorted(np.arange(shifts[-1] + 1))
    has_edge = np.bincount(edges.ravel(), minlength=len(keys)) > 0
    level_of = level_of_bit[cut_bits] * has_edge

    # Wind, jumps and a table's moves can cross a cut without touching it.
    crossing_level = level_of_bit[np.frexp(np.bitwise_xor(*keys[edges]))[1]]
    crossing = np.flatnonzero(crossing_level > np.maximum(*level_of[edges]))
    for level in np.unique(crossing_level[crossing])[::-1]:
        ends = edges[:, crossing[crossing_level[crossing] == level]]
        ends = ends[:, (level_of[ends] < level).all(axis=0)]
        low, high = np.where(np.less(*keys[ends]), ends, ends[::-1])
        # Cut along one side, except at a state with many crossing edges, such as a jump's target.
        degree = np.bincount(ends.ravel())
        level_of[np.where(degree[low] > 3 * degree[high], low, high)] = level
    return Dissection(keys, shifts, level_of)


def _compute_keys(shape: tuple[int, int], edges: Array) -> tuple[StateArray, StateArray]:
    """Each state's Z-order key; and the shift of the smallest box that it does not border.

    Where moves are single steps along a row or a column, one diagonal separates, with fewer states
    for the area that it encloses than a row has. So the cuts are then diagonal.
    """
    row, column = np.indices(shape).reshape(2, -1)
    is_step = abs(np.subtract(*row[edges])) + abs(np.subtract(*column[edges])) == 1
    is_diagonal = min(shape) > 1 and is_step.sum() > 0.9 * len(is_step)
    row, column = row - shape[0] // 2, column - shape[1] // 2
    keys, cuts = np.zeros((2, len(row)), np.intp)
    for axis, offset in enumerate((row + column, row - column) if is_diagonal else (row, column)):
        coordinate = offset + (1 << int(abs(offset).max()).bit_length())
        spread = np.zeros(1, np.intp)  # maps a coordinate's bits to every other bit of the key
        while len(spread) <= coordinate.max():
            spread = np.append(spread, spread + (len(spread) ** 2 << axis))
        keys |= spread[coordinate]
        cuts |= spread[coordinate & ~1] ^ spread[coordinate - 1]
    return keys, np.frexp(cuts)[1]
