"""Mean curves over independent runs, reported as the runs come in."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...learning.training import TrainingSession
from ...model.arrays import Array
from ...model.mdp import MDP
from ...validation import check_integer

MAX_STEPS = 10_000  # of an episode; the book has no limit

type Measurement = Callable[[int], ArrayLike]  # from a seed, one run's y for each x


class Curve(NamedTuple):
    x: Array
    y: Array  # the mean over the runs
    standard_error: Array  # of that mean; NaN after a single run
    run_count: int


class Progress(NamedTuple):
    fraction: float  # 1 at the end
    series: dict[str, Curve]  # those that have at least one run
    references: Mapping[str, float]  # exact values to show beside the curves


def average_runs(
    measurements: Mapping[str, Measurement],
    x: ArrayLike,
    runs: int,
    seed: int,
    references: Mapping[str, float] | None = None,
) -> Iterator[Progress]:
    """Take each measurement with the seeds `seed`, …, `seed + runs − 1`, and yield after each."""
    check_integer("runs", runs)
    check_integer("seed", seed, minimum=0)

    def generate_progress() -> Iterator[Progress]:
        samples: dict[str, list[ArrayLike]] = {name: [] for name in measurements}
        series: dict[str, Curve] = {}
        for count, (run, name) in enumerate(product(range(int(runs)), measurements), 1):
            samples[name].append(measurements[name](int(seed) + run))
            series[name] = _build_curve(np.asarray(x), np.array(samples[name], float))
            yield Progress(count / (runs * len(measurements)), dict(series), references or {})

    return generate_progress()


def count_episodes(
    session: TrainingSession, times: Array, change: tuple[int, MDP] | None = None
) -> Array:
    """The number of episodes that have terminated by each of `times`, which are in steps.

    `change` replaces the MDP from the first episode that begins at or after its time.
    """
    end_times = []
    while session.total_step_count < times[-1]:
        if change and session.total_step_count >= change[0]:
            session.change_mdp(change[1])
            change = None
        if session.run_episode().terminated:
            end_times.append(session.total_step_count)
    return np.searchsorted(end_times, times, side="right")


def _build_curve(x: Array, samples: Array) -> Curve:
    count = len(samples)
    deviation = samples.std(axis=0, ddof=1) if count > 1 else np.full(len(x), np.nan)
    return Curve(x, samples.mean(axis=0), deviation / count**0.5, count)
