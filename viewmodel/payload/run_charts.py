"""Charts of how runs went: planners' errors, and learners' curves over several runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.model.arrays import Array
from ..messages import N_, _, translate_text
from ..results.learner_run import CURVE_HORIZON
from ..results.run_result import LearningRecord, RunResult
from .figure import GRAY, Figure, get_color

CURVES = {
    "policy_value": N_("Greedy policy's value"),
    "reward": N_("Reward per episode"),
    "steps": N_("Steps per episode"),
    "cumulative_reward": N_("Cumulative reward"),
    "error": N_("RMS error"),
    "estimate": N_("Estimate at the start"),
}


class Learner(NamedTuple):
    name: str
    color_index: int
    records: Sequence[LearningRecord]  # one for each run


def build_convergence_figure(result: RunResult) -> Figure:
    trace = result.trace
    x_title = _("sweep k") if result.counts_sweeps else _("step k")
    figure = Figure(_("Convergence"), x_title, is_logarithmic=True, has_cursor=True)
    k = np.arange(len(trace.deltas))
    figure.add_line(_("change Δ"), k[1:], trace.deltas[1:], get_color(0))
    if np.isfinite(trace.errors).any():
        figure.add_line(_("true error"), k, trace.errors, get_color(1))
        # Policy iteration's evaluation sweeps head for v_π, so only its rounds shrink the error.
        if result.last_frame.round in (0, result.step_count) and np.isfinite(trace.errors[0]):
            bound = trace.errors[0] * result.setup.gamma ** k.astype(float)
            smallest = min((error for error in trace.errors if error > 0), default=0)
            figure.add_line(
                _("γᵏ bound"), k, np.where(bound < smallest, np.nan, bound), GRAY, "dash"
            )
    return figure


def build_error_figure(results: Sequence[RunResult], names: Sequence[str]) -> Figure:
    figure = Figure(_("True error"), _("sweep k"), _("true error"), True, has_cursor=True)
    for index, (result, name) in enumerate(zip(results, names, strict=True)):
        if errors := result.trace.errors:
            figure.add_line(name, np.arange(len(errors)), errors, get_color(index))
    return figure


def build_curve_figure(curve: str, learners: Sequence[Learner], by_steps: bool = False) -> Figure:
    """Each learner's mean over its runs, in a band of one standard error."""
    x_title = _("steps of experience") if by_steps else _("episode")
    figure = Figure(translate_text(CURVES[curve]), x_title, has_cursor=not by_steps)
    for name, color_index, records in learners:
        episodes, rows = _stack_curves(records, curve)
        x = _stack_curves(records, "total_steps")[1].mean(axis=0) if by_steps else episodes
        with np.errstate(invalid="ignore", over="ignore"):  # a run at −∞ leaves a gap
            mean = rows.mean(axis=0)
            if len(rows) > 1:
                error = rows.std(axis=0, ddof=1) / np.sqrt(len(rows))
                figure.add_interval(x, mean - error, mean + error, get_color(color_index))
        figure.add_line(name or figure.name, x, mean, get_color(color_index))
    if curve in ("policy_value", "reward"):
        figure.fit_to_final_values()
    return figure


def add_level(
    figure: Figure, name: str, value: float, color: str = GRAY, dash: str = "dash"
) -> None:
    end = max((trace["x"].max(initial=1) for trace in figure.traces), default=1)
    figure.add_line(name, [0, end], [value, value], color, dash)
    figure.y_axis.pop("range", None)
    figure.fit_to_final_values()


def describe_runs(learners: Sequence[Learner], results: Sequence[RunResult]) -> str:
    """What the curves show, where that needs saying."""
    sentences = [describe_seeds(min(len(learner.records) for learner in learners))]
    if any(r.setup.gamma == 1 and "policy_value" in r.algorithm.charts for r in results):
        text = _("An endless policy's value is charted over {count} steps.", count=CURVE_HORIZON)
        sentences.append(text)
    return " ".join(sentences).strip()


def describe_seeds(count: int) -> str:
    text = _("Curves are means over {count} seeds; a band is ±1 standard error.", count=count)
    return text if count > 1 else ""


def _stack_curves(records: Sequence[LearningRecord], curve: str) -> tuple[Array, Array]:
    """The episodes that every run has reached, and a row of values for each run."""
    episodes = min((record.curves[curve][0] for record in records), key=len)
    return episodes, np.array([record.curves[curve][1][: len(episodes)] for record in records])
