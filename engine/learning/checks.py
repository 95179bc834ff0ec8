"""Argument checks that the agents share."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from math import inf, isfinite
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array
from ..model.mdp import MDP
from ..validation import convert_to_floats, format_value


def check_number(name: str, value: float, is_positive: bool = False) -> None:
    if not isinstance(value, Real) or not 0 <= value < inf or (is_positive and not value):
        bound = "above 0" if is_positive else "of at least 0"
        raise ValueError(f"{name} must be a finite number {bound}, not {format_value(value)}.")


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


def check_arguments[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    """Check the states, actions and reward that a caller passes to an agent's method.

    The training loop, whose arguments come from the MDP, calls `get_unchecked(method)` instead.
    """
    parameter_names = list(signature(method).parameters)

    @wraps(method)
    def call_checked(*args: P.args, **kwargs: P.kwargs) -> R:
        given: dict[str, Any] = dict(zip(parameter_names, args, strict=False)) | kwargs
        available = given["self"].available_actions
        for state, action in (("state", "action"), ("next_state", "next_action")):
            if state in given:
                check_index(state, given[state], len(available))
                if action in given and (given[action] is not None or action == "action"):
                    check_action(action, given[action], given[state], available)
        reward = given.get("reward", 0.0)
        if not isinstance(reward, Real) or not isfinite(reward):
            raise ValueError(f"reward must be a finite number, not {format_value(reward)}.")
        return method(*args, **kwargs)

    vars(call_checked)["unchecked"] = method
    return call_checked


def get_unchecked[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    return getattr(method, "unchecked", method)
