"""Each step of a recording, with the rows that its update could read and the entry it wrote."""

from dataclasses import dataclass, replace
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from ...model.arrays import Array
from .recordings import UpdateRecording


class StrayWrite(NamedTuple):
    """A change of another entry than that of `steps[index]`."""

    step_index: int
    state: int
    column: int
    line: int
    old: float
    new: float


@dataclass(frozen=True, eq=False)
class Transitions:
    """Every array has one entry, or one row, for each of the N steps. NaN is an unknown entry."""

    state: Array
    action: Array
    column: Array  # the action in Q, and 0 in V
    reward: Array
    next_state: Array
    next_action: Array  # of no meaning where `is_last`
    terminated: Array
    truncated: Array
    is_last: Array  # of its episode
    row: Array  # of `state`, before the update
    next_row: Array
    next_mask: Array  # the available entries of `next_row`
    old: Array
    new: Array
    line: Array
    is_excused: Array  # the update cannot be seen, or need not be made
    stray_write: StrayWrite | None  # the first
    is_batched: bool  # all updates of an episode come at its end

    def select_range(self, start: int, stop: int) -> Transitions:
        arrays = {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        parts: dict[str, Any] = {name: array[start:stop] for name, array in arrays.items()}
        return replace(self, **parts)


def read_transitions(recording: UpdateRecording) -> Transitions:
    steps, writes, count = recording.steps, recording.writes, len(recording.steps)
    state, column = steps["state"], steps["action"] * (recording.initial.shape[1] > 1)
    is_last = np.diff(steps["episode"], append=-1) != 0
    owner, is_merged = _assign_writes(recording, column, is_last)
    order = owner.argsort(kind="stable")
    bounds = np.searchsorted(owner[order], np.arange(count + 1)).tolist()
    changes = writes[["state", "column", "line", "value"]][order].tolist()

    table, is_acted_in = recording.initial.tolist(), np.isin(range(len(recording.initial)), state)
    rows, next_rows, new, lines, strays = [], [], [], [0] * count, []
    for index, (s, c, next_state) in enumerate(
        zip(state.tolist(), column.tolist(), steps["next_state"].tolist(), strict=True)
    ):
        own_value = table[s][c]
        for other, other_column, line, value in changes[bounds[index] : bounds[index + 1]]:
            old = table[other][other_column]
            if (other, other_column) == (s, c):
                own_value, lines[index] = value, line
                continue
            # A dict may create an entry, and a program may set a terminal state's row to 0.
            if not isnan(old) and (value or is_acted_in[other]):
                strays.append(StrayWrite(index, other, other_column, line, old, value))
            table[other][other_column] = value
        rows.append(table[s].copy())
        next_rows.append(table[next_state].copy())
        table[s][c] = own_value
        new.append(own_value)

    row, next_row = (
        np.reshape(one, (count, recording.initial.shape[1])) for one in (rows, next_rows)
    )
    old_values, new_values = row[np.arange(count), column], np.array(new)
    # Leaving out the update of a step that was cut off biases nothing.
    may_skip = (
        (is_last & ~steps["terminated"]) | steps["truncated"] | (np.arange(count) >= count - 2)
    )
    is_excused = is_merged | (may_skip & (old_values == new_values))
    is_batched = bool(strays) and is_last[writes["time"] - 1].all() and not is_last.all()
    masks = recording.action_masks if row.shape[1] > 1 else None
    next_mask = np.ones(row.shape, bool) if masks is None else masks[steps["next_state"]]
    return Transitions(
        state, steps["action"], column, steps["reward"], steps["next_state"],
        np.roll(column, -1), steps["terminated"], steps["truncated"], is_last, row, next_row,
        next_mask, old_values, new_values, np.array(lines), is_excused,
        strays[0] if strays else None, bool(is_batched) and _has_many_writes(writes),
    )  # fmt: skip


def _has_many_writes(writes: Array) -> bool:
    return bool((np.diff(writes["time"]) == 0).any())


def _assign_writes(
    recording: UpdateRecording, column: Array, is_last: Array
) -> tuple[Array, Array]:
    """The index of the step that each write belongs to, and the steps whose updates are merged.

    Some programs update for a step only after the next one, when they know a′. The last two
    updates of an episode then come together.
    """
    writes, width = recording.writes, recording.initial.shape[1]
    entry = recording.steps["state"] * width + column
    written, latest = writes["state"] * width + writes["column"], writes["time"] - 1
    is_first = np.roll(is_last, 1)
    is_own = written == entry[latest]
    is_previous = (written == entry[latest - 1]) & ~is_first[latest]
    is_stray = ~is_own & ~is_previous
    if (is_previous & ~is_own).sum() <= (
        is_own & ~is_previous & ~is_last[latest]
    ).sum() + is_stray.sum():
        return latest, np.zeros(len(entry), bool)
    is_merged = is_last & ~is_first & (entry == np.roll(entry, 1))
    return latest - is_previous, is_merged | np.roll(is_merged, -1)
