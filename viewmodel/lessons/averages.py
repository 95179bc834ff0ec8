"""The numbers that a lesson can quote about a learner, each over all of its runs."""

from collections.abc import Callable, Sequence

import numpy as np

from ...engine.markov.evaluation import compute_start_value
from ...engine.model.arrays import Array
from ..results.run_result import LearningRecord, RunResult

type Records = Sequence[LearningRecord]


def compute_exact_value(result: RunResult) -> float:
    """The start value that the run estimates: its policy's, or else the optimum."""
    if not result.reference or result.reference.values is None:
        return np.nan
    return compute_start_value(result.last_frame.mdp, result.reference.values)


def _list_final_values(records: Records, curve: str) -> Array:
    return np.array([record.curves[curve][1][-1] for record in records])


def _compute_late_mean(records: Records, curve: str, result: RunResult) -> float:
    """Over the second half of the episodes in the final world."""
    start = result.setup.episode_count - result.setup.values["episodes"] / 2
    curves = (record.curves[curve] for record in records)
    return float(np.mean([y[x > min(start, x[-1] - 1)] for x, y in curves]))


def _compute_spread(records: Records) -> float:
    estimates = _list_final_values(records, "estimate")
    return float(estimates.std(ddof=1)) if len(records) > 1 else np.nan


AVERAGES: dict[str, Callable[[Records, RunResult], float]] = {
    "estimate": lambda records, r: _list_final_values(records, "estimate").mean(),
    "bias": lambda records, r: AVERAGES["estimate"](records, r) - compute_exact_value(r),
    "spread": lambda records, r: _compute_spread(records),
    "rms_error": lambda records, r: _list_final_values(records, "error").mean(),
    "policy_value": lambda records, r: _list_final_values(records, "policy_value").mean(),
    "late_reward": lambda records, r: _compute_late_mean(records, "reward", r),
    "late_steps": lambda records, r: _compute_late_mean(records, "steps", r),
}
