"""A student's table as an array, whatever holds it."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

from ..model.arrays import Array
from ..validation import convert_to_floats, format_value

MAX_ENTRIES = 1_000_000


class TableReader:
    """Reads an array, a list of lists, or a dict by state or by (state, action)."""

    def __init__(self, table: Any, observation_space: Any, action_space: Any) -> None:
        if not isinstance(action_space, spaces.Discrete):
            raise ValueError(f"env must have Discrete actions, not {action_space}.")
        self.table, self.action_count = table, int(action_space.n)
        self.first_action = int(action_space.start)
        self.state_shape, self._first_state = _read_space(observation_space)
        self.state_count = prod(self.state_shape)
        if self.state_count * self.action_count > MAX_ENTRIES:
            raise ValueError(
                f"env has {self.state_count:,} states and {self.action_count:,} actions; "
                f"the limit for their product is {MAX_ENTRIES:,}."
            )
        self.table_type = "float"
        self._note_type(table)
        self._indices: dict[Any, int] = {}

    def get_index(self, observation: Any) -> int:
        """The state's number, in row-major order."""
        key = tuple(observation.flat) if isinstance(observation, np.ndarray) else observation
        if key not in self._indices:
            try:
                index = np.array(key, int).reshape(len(self.state_shape)) - self._first_state
                self._indices[key] = int(np.ravel_multi_index(tuple(index), self.state_shape))
            except TypeError, ValueError:
                raise ValueError(
                    f"table has the key {key!r}; expected an observation of env, or a pair of an "
                    "observation and an action."
                ) from None
        return self._indices[key]

    def read_table(self) -> Array:
        """(S, A) or (S, 1), as a copy. NaN is an entry that a dict lacks."""
        if isinstance(self.table, Mapping):
            return self._read_mapping()
        array, shape = convert_to_floats("table", self.table), (self.state_count, self.action_count)
        if array.shape == shape[::-1] != shape:
            return array.T.copy()
        if array.size != shape[0] and (array.size != prod(shape) or array.shape[-1] != shape[1]):
            raise ValueError(
                f"table must have shape {shape} for Q, or {shape[:1]} for V, not "
                f"{array.shape if array.ndim else format_value(self.table)}."
            )
        return array.reshape(shape[0], -1).copy()

    def _read_mapping(self) -> Array:
        array = np.full((self.state_count, self.action_count), np.nan)
        key, row = next(iter(self.table.items()), (None, 0.0))
        if isinstance(row, Mapping):
            for key, row in self.table.items():
                for action, value in row.items():
                    array[self.get_index(key), action - self.first_action] = value
        elif np.ndim(row):
            self._note_type(row)
            array[list(map(self.get_index, self.table))] = list(self.table.values())
        elif self._is_pair(key):
            for (state, action), value in self.table.items():
                array[self.get_index(state), action - self.first_action] = value
        else:
            array = array[:, :1]
            array[list(map(self.get_index, self.table)), 0] = list(self.table.values())
        return array

    def _is_pair(self, key: Any) -> bool:
        is_tuple = isinstance(key, tuple) and len(key) == 2
        return is_tuple and (len(self.state_shape) == 1 or isinstance(key[0], tuple))

    def _note_type(self, array: Any) -> None:
        if isinstance(array, np.ndarray) and array.dtype.kind in "iu":
            self.table_type = "integer"
        elif isinstance(array, np.ndarray) and array.dtype == np.float16:
            self.table_type = "float16"


def _read_space(space: Any) -> tuple[tuple[int, ...], Array]:
    """The number of values of each part of an observation, and the first of each."""
    if isinstance(space, spaces.MultiDiscrete):
        return tuple(space.nvec.ravel().tolist()), space.start.ravel()
    parts = space.spaces if isinstance(space, spaces.Tuple) else [space]
    if not all(isinstance(part, spaces.Discrete) for part in parts):
        raise ValueError(f"env must have discrete observations, not {space}.")
    return tuple(int(part.n) for part in parts), np.array([part.start for part in parts])
