"""Where each number of a factorization is stored: all fronts lie in one flat array.

A front is the square matrix of one box of the dissection. Its rows and columns are its pivots,
which it eliminates, and then its boundary: the later states that they connect to.
"""

from typing import NamedTuple

import numpy as np

from ..model.arrays import Array, MoveArray, StateArray
from ..model.mdp import MDP
from .dissection import dissect_grid

_BATCH_ENTRIES = 40_000  # so that a batch's arrays stay in the CPU cache


class Batch(NamedTuple):
    """B consecutive fronts of size n + m. State lists are padded with S, which is termination."""

    start: int  # the flat index of the first entry
    pivots: Array  # (B, n)
    boundary: Array  # (B, m), ending with S
    parent_rows: Array  # (B, m): the flat index of each boundary state's row in the parent front
    parent_columns: Array  # (B, m): and its column


class FrontLayout(NamedTuple):
    """Flat index −1 is a spare entry, which takes the numbers that belong to no front."""

    batches: list[Batch]  # from the leaves to the root
    entry_count: int
    move_entries: MoveArray  # flattened
    deficit_entries: StateArray

    @property
    def nbytes(self) -> int:
        """The memory of a factorization: fronts, products of pivot rows, and temporary arrays."""
        shapes = [(*batch.pivots.shape, batch.boundary.shape[1]) for batch in self.batches]
        products = sum(count * n * (n + m) for count, n, m in shapes)
        temporary = max(count * (4 * n * n + 3 * m * m) for count, n, m in shapes)
        return 8 * (self.entry_count + products + temporary)


def lay_out_fronts(mdp: MDP) -> FrontLayout:
    source = np.broadcast_to(mdp.moves.origin, mdp.successor.shape).ravel()
    target = mdp.successor.ravel()
    moves = np.flatnonzero((target != source) & (target < mdp.states))
    edges = np.array((source[moves], target[moves]))
    keys, shifts, level_of = dissect_grid(mdp.shape or (1, mdp.states), edges)
    edge_level = np.minimum(*level_of[edges])  # an edge enters the front of its earlier end

    levels: list[_Level] = []
    move_entries, deficit_entries = np.full(len(target), -1), np.zeros(mdp.states, np.intp)
    box_of = np.zeros(mdp.states, np.intp)  # at the state's own level
    box_keys = child_boxes = child_states = np.zeros(0, np.intp)
    for depth in np.flatnonzero(np.bincount(level_of)).tolist():
        own, own_edges = np.flatnonzero(level_of == depth), np.flatnonzero(edge_level == depth)
        box_keys = np.append(keys[own], box_keys) >> shifts[depth] << shifts[depth]
        box_keys, box_index = np.unique(box_keys, return_inverse=True)
        box_of[own], parents = box_index[: len(own)], box_index[len(own) :]
        ends = edges.take(own_edges, axis=1)
        edge_boxes = box_of[np.where(level_of[ends[0]] == depth, *ends)]
        level = _Level(
            np.concatenate((edge_boxes, edge_boxes, box_of[own], parents[child_boxes])),
            np.concatenate((*ends, own, child_states)),
            level_of > depth,
            len(box_keys),
            levels[-1].end if levels else 0,
        )
        rows, columns, own_rows, inherited = np.split(
            level.positions, [len(edge_boxes), ends.size, ends.size + len(own)]
        )
        move_entries[moves[own_edges]] = level.locate_rows(edge_boxes, rows) + columns
        deficit_entries[own] = level.locate_rows(box_of[own], own_rows + 1) - 1
        if levels:
            levels[-1].link_parents(level, parents, inherited)
        levels.append(level)
        child_boxes, child_states = level.boundary_boxes, level.boundary_states
    batches = [batch for level in levels for batch in level.batches]
    return FrontLayout(batches, levels[-1].end + 1, move_entries, deficit_entries)


class _Level:
    """The fronts of one level, from flat index `start`, for (box, state) pairs that may repeat.

    A slot is one row of one front, counted over the whole level.
    """

    def __init__(
        self, boxes: Array, states: Array, is_later: StateArray, box_count: int, start: int
    ) -> None:
        bits = len(is_later).bit_length()
        pairs = (2 * boxes + is_later[states]) << bits | states
        pairs, pair_index = np.unique(pairs, return_inverse=True)
        groups, states = pairs >> bits, pairs & (1 << bits) - 1
        boxes, in_boundary = groups >> 1, groups & 1 > 0
        counts = np.bincount(groups, minlength=2 * box_count)

        order, lengths = _sort_into_batches(counts[::2] + counts[1::2] + 1)
        firsts, rank = lengths.cumsum() - lengths, np.argsort(order)
        n, m = np.maximum.reduceat(counts.reshape(-1, 2)[order], firsts).repeat(lengths, axis=0).T
        size = n + m + 1
        starts, slots = start + np.cumsum(size**2) - size**2, size.cumsum() - size
        self._sizes, self._starts, self.end = size[rank], starts[rank], start + int(size @ size)

        positions = np.arange(len(pairs)) - (counts.cumsum() - counts)[groups]
        positions += n[rank][boxes] * in_boundary
        self.positions, pair_slots = positions[pair_index], slots[rank][boxes] + positions
        self.boundary_boxes, self.boundary_states = boxes[in_boundary], states[in_boundary]
        self._boundary_slots, self._slot_boxes = pair_slots[in_boundary], order.repeat(size)

        # Each slot's state, parent row and parent column. Batches hold views of the last two.
        self._table = np.repeat([[len(is_later)], [-1], [0]], size.sum(), axis=1)
        self._table[0, pair_slots] = states
        self.batches = []
        for first, table in zip(firsts, np.hsplit(self._table, slots[firsts[1:]]), strict=True):
            table = table.reshape(3, -1, size[first])
            pivots, (boundary, *parent) = table[0, :, : n[first]], table[:, :, n[first] :]
            self.batches.append(Batch(starts[first], pivots.copy(), boundary.copy(), *parent))

    def locate_rows(self, boxes: Array, positions: Array) -> Array:
        return self._starts[boxes] + self._sizes[boxes] * positions

    def link_parents(self, parent_level: _Level, parents: Array, positions: Array) -> None:
        """`parents` has one box for each box; `positions` one for each of `boundary_states`."""
        boxes, (_, rows, columns) = parents[self._slot_boxes], self._table
        columns[:] = parent_level._sizes[boxes] - 1
        columns[self._boundary_slots] = positions
        rows[:] = parent_level.locate_rows(boxes, columns)


def _sort_into_batches(sizes: Array) -> tuple[Array, Array]:
    """The fronts in descending order of size, so that padding is small; and the batch lengths."""
    order, bounds = np.argsort(-sizes, kind="stable"), [0]
    while bounds[-1] < len(order):
        bounds.append(bounds[-1] + 1 + _BATCH_ENTRIES // sizes[order[bounds[-1]]] ** 2)
    return order, np.diff(np.minimum(bounds, len(order)))
