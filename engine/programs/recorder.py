"""The Gymnasium wrapper that records a training loop."""

import sys
from typing import Any

import gymnasium
import numpy as np

from ..analysis.programs.recordings import (
    MAX_STEPS,
    MAX_WRITES,
    STEP,
    WRITE,
    Failure,
    UpdateRecording,
)
from .tables import TableReader
from .tracing import find_assignment_line, find_program_frame


class RecordUpdates(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Records each transition, and each change of `table`, for `diagnose_updates`.

    It changes nothing that the program sees. Only the first 100,000 steps are recorded.

    Args:
        env: An environment with discrete observations and actions.
        table: The Q or V that the program updates in place: an array, a list of lists, or a dict.

    Raises:
        ValueError: A space is not discrete, or `table` does not fit the spaces.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], table: Any) -> None:
        super().__init__(env)
        self._reader = TableReader(table, env.observation_space, env.action_space)
        self._initial = self._table = self._reader.read_table()
        self._steps: list[tuple[int, int, int, int, float, bool, bool]] = []
        self._writes: list[tuple[int, int, int, int, float]] = []
        self._episode, self._state = 0, 0
        self._is_new_episode = self._is_running = False
        self._is_complete, self._max_steps = True, MAX_STEPS
        self._failure: Failure | None = None
        self._action_masks: dict[int, Any] = {}
        self._line: int | None = None  # of the next writes

    @property
    def recording(self) -> UpdateRecording:
        """What has happened so far."""
        self._record_writes()
        steps, writes = np.array(self._steps, STEP), np.array(self._writes, WRITE)
        shape, table_type = self._reader.state_shape, self._reader.table_type
        masks = np.ones((self._reader.state_count, self._reader.action_count), bool)
        for state, mask in self._action_masks.items():
            masks[state] = mask if np.shape(mask) == masks.shape[1:] and np.any(mask) else True
        outcome = self._is_complete, self._failure, None if masks.all() else masks
        return UpdateRecording(self._initial, steps, writes, shape, table_type, *outcome)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """As the environment's own."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._state = self._reader.get_index(observation)
        self._is_new_episode = self._is_running = True
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """As the environment's own."""
        self._record_writes()
        self._is_complete &= len(self._steps) < self._max_steps
        result = observation, reward, terminated, truncated, info = self.env.step(action)
        if self._failure or not self._is_complete:
            return result
        if not self._is_running:
            if self._steps:  # otherwise the episode began before this wrapper was added
                frame = find_program_frame(sys._getframe())
                self._failure = Failure("step_after_end", frame.f_lineno if frame else None)
            return result
        if not self._steps:
            frame = find_program_frame(sys._getframe())
            self._line = frame and find_assignment_line(
                frame, lambda one: one is self._reader.table
            )
        self._episode += self._is_new_episode
        state, self._state = self._state, self._reader.get_index(observation)
        if "action_mask" in info:  # as in Taxi
            self._action_masks[self._state] = np.array(info["action_mask"])
        column = int(action) - self._reader.first_action
        self._steps.append(
            (self._episode, state, column, self._state, float(reward), terminated, truncated)
        )
        self._is_new_episode, self._is_running = False, not terminated
        return result

    def _record_writes(self) -> None:
        if self._failure or not self._is_complete:
            return
        table, previous = self._reader.read_table(), self._table
        if table.shape != previous.shape:  # an empty dict did not show whether it holds V or Q
            self._initial = previous = np.full(table.shape, np.nan)
        self._table = table
        if not self._steps:
            self._initial = table
            return
        # By bits, so that NaN equals NaN.
        entries = (table.view(np.int64) != previous.view(np.int64)).ravel().nonzero()[0].tolist()
        if len(self._writes) + len(entries) > MAX_WRITES:
            self._is_complete = False
            return
        time, line, width = len(self._steps), self._line or 0, table.shape[1]
        self._writes += [
            (time, entry // width, entry % width, line, table.item(entry)) for entry in entries
        ]
