"""The policy of a band, and its value along the dial."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...markov.evaluation import evaluate_from_start, policy_of
from ...model.arrays import StateActionArray
from ...model.mdp import MDP
from .bands import Band, solve_at
from .dials import Dial

_INSET = 2e-7  # above the error of a switch point


def get_inner_bounds(band: Band) -> tuple[float, float]:
    """The dial values just inside the band's two ends."""
    inset = min(_INSET * max(1, abs(band.low)), (band.high - band.low) / 2)
    return band.low + inset, band.high - inset


def compute_optimal_policy(dial: Dial, value: float) -> tuple[MDP, StateActionArray]:
    """The MDP at `value`, and the policy that is uniform over its optimal actions."""
    mdp, greedy_mask = solve_at(dial, value)
    return mdp, policy_of(greedy_mask)


def evaluate_band(dial: Dial, band: Band, dial_values: Iterable[float]) -> Iterator[float]:
    """The start value of the band's policy, at each of `dial_values`.

    Outside the band the policy is that of its nearer end, so two bands cross at their switch.
    """
    low, high = get_inner_bounds(band)
    below, above = solve_at(dial, low)[1], solve_at(dial, high)[1]
    for value in dial_values:
        mdp, gamma = dial.build_problem(value)
        greedy_mask = (
            below if value <= low else above if value >= high else solve_at(dial, value)[1]
        )
        yield evaluate_from_start(mdp, greedy_mask, gamma)


def compute_horizon(gamma: float) -> float:
    """The effective horizon 1 / (1 − γ), which is the sum of all discount weights."""
    return 1 / (1 - gamma) if gamma < 1 else np.inf
