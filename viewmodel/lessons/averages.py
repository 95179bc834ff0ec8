"""The numbers that a lesson can quote about a learner, each over all of its runs."""

from collections.abc import Callable, Sequence

import numpy as np

from ...engine.markov.evaluation import compute_start_value
from ...engine.model.arrays import Array
from ..results.learner_run import LearningRecord
from ..results.run_result import AnyResult

type Records = Sequence[LearningRecord]

_DIVERGENCE_FACTOR = 100  # sampling noise stays well below it


def compute_exact_value(result: AnyResult) -> float:
    """The start value that the run estimates: its policy's, or else the optimum."""
    if not result.reference or result.reference.values is None:
        return np.nan
    return compute_start_value(result.last_frame.mdp, result.reference.values)


def _list_final_values(records: Records, curve: str) -> Array:
    return np.array([record.curves[curve][1][-1] for record in records])


def _list_late_values(records: Records, curve: str, result: AnyResult) -> Array:
    """Of the second half of the episodes in the final world."""
    start = result.setup.episode_count - result.setup.values["episodes"] / 2
    curves = (record.curves[curve] for record in records)
    return np.array([y[x > min(start, x[-1] - 1)] for x, y in curves])


def count_truncated_episodes(metric: str, records: Records, result: AnyResult) -> tuple[int, int]:
    """Among the episodes behind an average: those that reached the step limit, and all."""
    ends = records[0].curves["truncated"][0]
    fractions = np.array([record.curves["truncated"][1] for record in records])
    if metric.startswith("late_"):
        fractions = _list_late_values(records, "truncated", result)
    return round(fractions.sum() * ends[0]), int(fractions.size * ends[0])


def has_diverged(record: LearningRecord, result: AnyResult) -> bool:
    """Whether the error ends far above both the error that it began with and every reward."""
    errors = record.curves["error"][1]
    limit = _DIVERGENCE_FACTOR * max(errors[0], abs(result.last_frame.mdp.reward).max())
    return record.has_diverged or bool(np.isfinite(errors[0]) and not errors[-1] <= limit)


def _compute_spread(records: Records) -> float:
    estimates = _list_final_values(records, "estimate")
    return float(estimates.std(ddof=1)) if len(records) > 1 else np.nan


AVERAGES: dict[str, Callable[[Records, AnyResult], float]] = {
    "estimate": lambda records, r: _list_final_values(records, "estimate").mean(),
    "bias": lambda records, r: AVERAGES["estimate"](records, r) - compute_exact_value(r),
    "spread": lambda records, r: _compute_spread(records),
    "rms_error": lambda records, r: _list_final_values(records, "error").mean(),
    "policy_value": lambda records, r: _list_final_values(records, "policy_value").mean(),
    "late_reward": lambda records, r: _list_late_values(records, "reward", r).mean(),
    "late_steps": lambda records, r: _list_late_values(records, "steps", r).mean(),
}
