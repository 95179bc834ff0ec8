"""Argument checks that the agents share."""

from collections.abc import Callable
from functools import wraps
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array
from ..model.mdp import MDP
from ..validation import convert_to_floats, format_value


def convert_initial(initial: ArrayLike, mdp: MDP, column_count: int) -> Array:
    """(S, column_count), from a number, an (S,) array or an (S, A) array. 0 in terminal states."""
    shape = mdp.states, column_count
    given = convert_to_floats("initial", initial)
    if given.shape in ((), shape[:1], shape):
        table = np.broadcast_to(given.reshape(-1, 1) if given.ndim < 2 else given, shape)
        is_read = mdp.active_mask[:, None] & (mdp.available_actions if column_count > 1 else True)
        if np.isfinite(table := np.where(is_read, table, 0.0)).all():
            return table
    shapes = f"{shape[:1]} or {shape}" if column_count > 1 else shape[:1]
    raise ValueError(f"initial must be a finite number, or a finite array of shape {shapes}.")


def check_index(name: str, value: object, count: int) -> None:
    if not isinstance(value, int | np.integer) or not 0 <= value < count:
        raise ValueError(
            f"{name} must be an integer from 0 to {count - 1}, not {format_value(value)}."
        )


def check_action(name: str, action: int, state: int, available_actions: Array) -> None:
    check_index(name, action, available_actions.shape[1])
    if not available_actions[state, int(action)]:
        raise ValueError(f"{name} {action} is not available in state {state}.")


def check_transition(
    available_actions: Array,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    next_action: int | None,
) -> None:
    check_index("state", state, len(available_actions))
    check_action("action", action, state, available_actions)
    check_index("next_state", next_state, len(available_actions))
    if next_action is not None:
        check_action("next_action", next_action, next_state, available_actions)
    if not isinstance(reward, Real) or not isfinite(reward):
        raise ValueError(f"reward must be a finite number, not {format_value(reward)}.")


def guard_select_action(method: Callable[..., int]) -> Callable[..., int]:
    """Check the state that a caller passes to `select_action`."""

    @wraps(method)
    def select_action(self: Any, state: int) -> int:
        check_index("state", state, len(self.available_actions))
        return method(self, state)

    vars(select_action)["unguarded"] = method
    return select_action


def guard_observe_transition(method: Callable[..., None]) -> Callable[..., None]:
    """Do for a direct call what the training loop does: supply a′, and describe the source."""

    @wraps(method)
    def observe_transition(
        self: Any,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        check_transition(self.available_actions, state, action, reward, next_state, next_action)
        if terminated or not self.needs_next_action:
            next_action = None
        elif next_action is None:
            next_action = self.select_action(next_state)
        self.set_source(reward, self.gamma, next_state, next_action)
        method(self, state, action, reward, next_state, terminated, next_action)

    vars(observe_transition)["unguarded"] = method
    return observe_transition


def get_unguarded[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    """The method as its class wrote it, for arguments that come from the MDP and need no check."""
    return getattr(method, "unguarded", method)
