"""The time that a sweep and a dense linear solve take on the running machine."""

import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ..markov.evaluation import uniform_policy
from ..model.mdp import MDP
from ..planning.value_iteration import value_iteration
from ..worlds.editing import random_world
from .linear_system import build_linear_system

MAX_SIDE = 50  # its dense matrix takes 50 MB
_MIN_SECONDS = 0.01  # of a measurement; a browser's clock ticks every 0.1 ms or 1 ms


class Timings(NamedTuple):
    state_count: int
    sweep_seconds: float
    dense_solve_seconds: float

    def extrapolate_to(self, state_count: int) -> Timings:
        """A sweep takes O(S) time, and Gaussian elimination O(S³)."""
        ratio = state_count / self.state_count
        return Timings(state_count, self.sweep_seconds * ratio, self.dense_solve_seconds * ratio**3)


@cache
def measure_timings(side: int) -> Timings:
    """Measured once for each `side`, on a random square map."""
    if side > MAX_SIDE:
        raise ValueError(f"side must be at most {MAX_SIDE}, not {side}.")
    mdp = random_world(side, max(side, 2)).mdp
    return Timings(mdp.states, _time_sweep(mdp), _time_dense_solve(mdp))


def _time_call(function: Callable[[], object]) -> float:
    """The mean seconds of a call, over enough calls to span several ticks of a coarse clock."""
    start_time, call_count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start_time) < _MIN_SECONDS or not call_count:
        function()
        call_count += 1
    return seconds / call_count


def _time_sweep(mdp: MDP) -> float:
    frames = value_iteration(mdp, 0.9)
    next(frames)
    return min(_time_call(lambda: next(frames)) for _repeat in range(2))


def _time_dense_solve(mdp: MDP) -> float:
    """v = (I − γP)⁻¹ r as the textbook writes it, with all S × S entries of P."""
    p, reward = build_linear_system(mdp, uniform_policy(mdp))
    matrix, repeat_count = np.eye(mdp.states) - 0.9 * p, 2 if mdp.states < 1000 else 1
    return min(_time_call(lambda: np.linalg.solve(matrix, reward)) for _ in range(repeat_count))
