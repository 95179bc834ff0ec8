"""Argument checks that the agents share."""

from math import isfinite
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Array
from ..model.mdp import MDP
from ..validation import convert_to_floats, format_value
from .updates import Experience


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


def check_transition(available_actions: Array, experience: Experience) -> None:
    state, action, reward, next_state, _, next_action = experience
    check_index("state", state, len(available_actions))
    check_action("action", action, state, available_actions)
    check_index("next_state", next_state, len(available_actions))
    if next_action is not None:
        check_action("next_action", next_action, next_state, available_actions)
    if not isinstance(reward, Real) or not isfinite(reward):
        raise ValueError(f"reward must be a finite number, not {format_value(reward)}.")


class Fixed[T]:
    """A parameter that only the constructor reads, so that a later assignment would be ignored."""

    def __init__(self, default: T) -> None:
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, agent: object, owner: type) -> T:
        return getattr(agent, f"_{self.name}", self.default)

    def __set__(self, agent: object, value: T) -> None:
        if hasattr(agent, "table"):
            raise AttributeError(
                f"{self.name} cannot change after construction. Create a new agent."
            )
        setattr(agent, f"_{self.name}", value)
