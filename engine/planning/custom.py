"""Frames from a user's own generator of value arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import StateActionArray, StateArray, compute_max_difference, freeze_array
from ..model.mdp import MDP, validate_problem
from ..validation import convert_to_floats
from .frames import Frame


@dataclass(frozen=True, eq=False)
class ValueFrame:
    """V_k without an MDP, and so without actions."""

    values: StateArray  # read-only and flat
    previous: StateArray
    residual: float  # Δ_k; inf for frame 0

    mdp = q = probabilities = target_policy = None
    gamma = np.nan
    has_diverged = False

    @property
    def action_mask(self) -> StateActionArray:
        return np.zeros((len(self.values), 0), bool)

    @property
    def nbytes(self) -> int:
        return 500 + 2 * self.values.nbytes

    def __repr__(self) -> str:
        return f"<ValueFrame of {len(self.values)} values, Δ = {self.residual:.3g}>"


def wrap_values(arrays: Iterable[ArrayLike]) -> Iterator[ValueFrame]:
    """Copy each array, so that the generator may update one array in place."""
    previous = None
    for index, array in enumerate(arrays):
        name = f"frames[{index}]"
        given = convert_to_floats(name, array)
        if not (given.ndim and given.size) or np.isnan(given).any():
            raise ValueError(f"{name} must be a frame, or an array of values without NaN.")
        values = freeze_array(given.flatten())
        if previous is None:
            yield ValueFrame(values, values, np.inf)
        elif len(values) != len(previous):
            raise ValueError(f"{name} has {len(values)} values; expected {len(previous)}.")
        else:
            yield ValueFrame(values, previous, compute_max_difference(values, previous))
        previous = values


def attach_mdp(frame: ValueFrame, mdp: MDP, gamma: float) -> Frame:
    """The same values as a planner's frame, which has action values and greedy actions."""
    gamma = validate_problem(mdp, gamma)
    if len(frame.values) != mdp.states:
        raise ValueError(f"frame has {len(frame.values)} values; expected {mdp.states}.")
    phase_is_start = frame.values is frame.previous
    return Frame(mdp, gamma, frame.values, frame.previous, "start" if phase_is_start else "sweep")
