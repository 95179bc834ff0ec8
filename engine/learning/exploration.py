"""Action probabilities from a row of estimates, in which an unavailable action is −inf."""

from bisect import bisect
from itertools import accumulate
from math import exp

from ..validation import check_integer, check_unit_interval


def compute_softmax(row: list[float], temperature: float = 1.0) -> list[float]:
    """π(a) = exp(row[a] / τ) / Σ_b exp(row[b] / τ)"""
    maximum = max(row)
    weights = [exp((entry - maximum) / temperature) for entry in row]
    total = sum(weights)
    return [weight / total for weight in weights]


def sample_index(probabilities: list[float], uniform: float) -> int:
    """The index that `uniform`, in [0, 1), selects. Never one of probability 0."""
    cumulative = list(accumulate(probabilities))
    return bisect(cumulative, uniform * cumulative[-1], hi=len(cumulative) - 1)


def compute_decay(epsilon: float, final_epsilon: float, episodes: int) -> float:
    """The `decay` that takes ε geometrically from `epsilon` to `final_epsilon` in `episodes`.

    Raises ValueError unless 0 ≤ `final_epsilon` ≤ `epsilon` ≤ 1 and `episodes` ≥ 1.
    """
    check_unit_interval("epsilon", epsilon)
    check_unit_interval("final_epsilon", final_epsilon)
    check_integer("episodes", episodes)
    if final_epsilon > epsilon:
        raise ValueError(f"final_epsilon is {final_epsilon}; expected at most epsilon, {epsilon}.")
    return (final_epsilon / epsilon) ** (1 / episodes) if epsilon else 1.0
