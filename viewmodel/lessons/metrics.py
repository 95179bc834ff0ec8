"""The numbers that a lesson can quote about a run, each with its format."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...engine.analysis.switching.band_values import compute_horizon
from ...engine.analysis.timing import Timings, measure_timings
from ...engine.analysis.trace import Trace
from ...engine.errors import NoLimitError
from ...engine.markov.absorption import Prospects, prospects
from ...engine.markov.evaluation import (
    compute_start_value,
    evaluate,
    evaluate_from_start,
    policy_of,
)
from ...engine.model.arrays import Array
from ...engine.solvers.solution import solve
from ...engine.worlds.editing import rescale
from ...engine.worlds.world import World
from ..formatting import format_duration, format_number, format_percent, format_setting
from ..results.learner_run import LearnerRun
from ..results.planner_run import PlannerRun
from ..results.run_result import AnyResult
from ..state.settings import Settings
from ..tasks import Report, Task
from .averages import compute_exact_value

_MILLION = 10**6


class Metric(NamedTuple):
    measure: Callable[[AnyResult, Settings], float]
    format: Callable[[float], str] = format_number
    depends_on_run: bool = True  # if so, it is no answer when the run was stopped early


def _compute_prospects(result: AnyResult, within: int | None = None) -> Prospects:
    return prospects(result.last_frame.mdp, result.get_policy(result.last_index), within)


def _get_optimum(result: AnyResult) -> float:
    return result.reference.optimal_start_value if result.reference else math.nan


def _get_trace(result: AnyResult) -> Trace:
    return result.trace if isinstance(result, PlannerRun) else Trace(None, None)


def _compute_contraction(result: AnyResult) -> float:
    """The largest share of the error that survived a sweep, while rounding played no part."""
    ratios = (new / old for old, new in pairwise(_get_trace(result).errors) if old > 1e-6)
    return max(ratios, default=math.nan)


def _count_steps_to_learn(result: AnyResult) -> float:
    """Steps of experience until the greedy policy first came within a fifth of the optimum."""
    if not (isinstance(result, LearnerRun) and result.record):
        return math.inf
    curves, optimum = result.record.curves, _get_optimum(result)
    is_good = curves["policy_value"][1] >= optimum - 0.2 * abs(optimum)
    return curves["total_steps"][1][is_good].min(initial=math.inf)


def compute_changed_mask(world: World, settings: Settings) -> Iterator[Report[Array]]:
    yield Report(1.0, _mask_changed_states(world, settings))


def _mask_changed_states(world: World, settings: Settings) -> Array:
    """(S,): where changing the rewards to a·r + b has changed the optimal actions."""
    original = rescale(world, 1 / settings.scale, -settings.shift / settings.scale)
    try:
        before, after = (solve(one.mdp, settings.gamma).best for one in (original, world))
    except NoLimitError:
        return np.zeros(world.mdp.states, bool)
    return (before != after).any(axis=1)


def compute_metric(name: str, run: Task[AnyResult], settings: Settings) -> Iterator[Report[float]]:
    """It repeats the run, since a task's arguments hold no results."""
    for fraction, result in run.generate_reports():
        if fraction == 1 and result:
            yield Report(1.0, float(METRICS[name].measure(result, settings)))
            return
        yield Report(fraction)


def _measure_timings(result: AnyResult, state_count: int | None = None) -> Timings:
    timings = measure_timings(min(result.setup.world.shape[0], 50))
    return timings.extrapolate_to(state_count or result.setup.world.mdp.states)


def _get_values(result: AnyResult) -> Array:
    return np.nan_to_num(result.last_frame.values, nan=0, posinf=np.inf, neginf=-np.inf)


def _get_cell_value(result: AnyResult, settings: Settings) -> float:
    """In the frame and the cell that `settings` select."""
    frame = result.track.frames[result.track.find_index(settings.frame)]
    is_cell = 0 <= settings.cell < frame.mdp.states
    return frame.values.item(settings.cell if is_cell else frame.mdp.start.argmax())


def _count_optimal_policies(result: AnyResult) -> float:
    """The deterministic policies that take an optimal action in every state."""
    if not (optimum := result.reference and result.reference.optimum):
        return math.nan
    counts = optimum.best[result.last_frame.mdp.decision_mask].sum(axis=1)
    return math.prod(map(float, counts))


def _compute_optimal_goal_probability(result: AnyResult) -> float:
    if not (optimum := result.reference and result.reference.optimum):
        return math.nan
    return prospects(result.last_frame.mdp, policy_of(optimum.best)).goal


def _compute_highest_exact_value(result: AnyResult) -> float:
    values = result.reference.values if result.reference else None
    return math.nan if values is None else values.max()


def _count_improved_states(result: AnyResult, sign: int) -> float:
    """Where the last arrows' exact value is above (`sign` 1) or below (−1) the run's target."""
    if not result.reference or (before := result.reference.values) is None:
        return math.nan
    try:
        after = evaluate(result.last_frame.mdp, policy_of(result.last_mask), result.setup.gamma)
    except NoLimitError:
        return math.nan
    return int(((sign * after > sign * before) & ~np.isclose(after, before, 1e-9, 1e-12)).sum())


# These need no run, so a slide shows them at once.
SETTING_METRICS: dict[str, tuple[Callable[[Settings], float], Callable[[float], str]]] = {
    "gamma": (lambda s: s.gamma, format_setting),
    "theta": (lambda s: s["theta"], format_number),
    "horizon": (lambda s: compute_horizon(s.gamma), format_number),
    "epsilon": (lambda s: s["epsilon"], format_setting),
    "episodes": (lambda s: s["episodes"], format_number),
    "runs": (lambda s: s.runs, format_number),
}
METRICS = {
    "states": Metric(lambda r, s: r.setup.world.mdp.states, format_number, False),
    "sweeps": Metric(lambda r, s: r.step_count),
    "rounds": Metric(
        lambda r, s: (isinstance(r, PlannerRun) and r.last_frame.round) or r.step_count
    ),
    "optimal_from": Metric(
        lambda r, s: math.inf if (k := _get_trace(r).optimal_from) is None else k
    ),
    "wrong": Metric(lambda r, s: int(r.suboptimal_mask.sum())),
    "error": Metric(lambda r, s: r.final_error),
    "fit_error": Metric(
        lambda r, s: r.compute_fit_error() if isinstance(r, LearnerRun) else math.nan,
        format_number,
        False,
    ),
    "shrink": Metric(lambda r, s: _compute_contraction(r)),
    "value": Metric(lambda r, s: compute_start_value(r.last_frame.mdp, _get_values(r))),
    "cell_value": Metric(_get_cell_value),
    "highest": Metric(lambda r, s: _get_values(r).max()),
    "optimum": Metric(lambda r, s: _get_optimum(r), format_number, False),
    "exact_value": Metric(lambda r, s: compute_exact_value(r), format_number, False),
    "exact_highest": Metric(lambda r, s: _compute_highest_exact_value(r), format_number, False),
    "optimal_goal": Metric(
        lambda r, s: _compute_optimal_goal_probability(r), format_percent, False
    ),
    "optimal_policies": Metric(lambda r, s: _count_optimal_policies(r), format_number, False),
    "better": Metric(lambda r, s: _count_improved_states(r, 1)),
    "worse": Metric(lambda r, s: _count_improved_states(r, -1)),
    "worth": Metric(lambda r, s: evaluate_from_start(r.last_frame.mdp, r.last_mask, s.gamma)),
    "goal": Metric(lambda r, s: _compute_prospects(r).goal, format_percent),
    "hole": Metric(lambda r, s: _compute_prospects(r).hole, format_percent),
    "goal_in_100": Metric(lambda r, s: _compute_prospects(r, 100).goal, format_percent),
    "hole_in_100": Metric(lambda r, s: _compute_prospects(r, 100).hole, format_percent),
    "time_out_at_100": Metric(lambda r, s: _compute_prospects(r, 100).never, format_percent),
    "steps": Metric(lambda r, s: _compute_prospects(r).steps),
    "steps_to_learn": Metric(lambda r, s: _count_steps_to_learn(r)),
    "changed": Metric(
        lambda r, s: int(_mask_changed_states(r.setup.world, s).sum()), format_number, False
    ),
    "sweep_time": Metric(lambda r, s: _measure_timings(r).sweep_seconds, format_duration, False),
    "dense_time": Metric(
        lambda r, s: _measure_timings(r).dense_solve_seconds, format_duration, False
    ),
    "sweep_time_million": Metric(
        lambda r, s: _measure_timings(r, _MILLION).sweep_seconds, format_duration, False
    ),
    "dense_time_million": Metric(
        lambda r, s: _measure_timings(r, _MILLION).dense_solve_seconds, format_duration, False
    ),
}
# Each of these solves a problem of its own, which on a large world takes too long for a request.
SOLVING_METRICS = {
    *("fit_error", "optimal_goal", "better", "worse", "worth", "changed", "steps"),
    *("goal", "hole", "goal_in_100", "hole_in_100", "time_out_at_100"),
}
