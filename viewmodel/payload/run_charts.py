"""Charts of how runs went: planners' errors, and learners' curves over several runs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.model.arrays import Array
from ..messages import N_, _, translate_text
from ..results.learner_run import CURVE_HORIZON, LearningRecord
from ..results.planner_run import PlannerRun
from ..results.run_result import AnyResult
from .figure import INK, MUTED, Figure, get_color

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


def _name_steps(results: Sequence[PlannerRun]) -> str:
    return _("sweep") if all(result.counts_sweeps for result in results) else _("iteration")


def build_delta_figure(result: PlannerRun) -> Figure:
    """Δ, falling to the line at which the run stops."""
    deltas, theta = result.trace.deltas, result.setup.values["theta"]
    name = _("Largest change in a sweep") if result.counts_sweeps else _("Largest change")
    figure = Figure(name, _name_steps([result]), is_logarithmic=True, has_cursor=True)
    figure.add_line(_("change Δ"), np.arange(1, len(deltas)), deltas[1:], INK)
    if not result.setup.values.get("exact"):
        figure.add_line(
            "ε", [0, max(len(deltas) - 1, 1)], [theta] * 2, MUTED, "dash", showlegend=False
        )
        figure.add_label(_("ε: stop here"), 0, theta)
    return figure


def build_convergence_figure(result: PlannerRun) -> Figure:
    trace, x_title = result.trace, _name_steps([result])
    figure = Figure(_("Change and true error"), x_title, is_logarithmic=True, has_cursor=True)
    k = np.arange(len(trace.deltas))
    figure.add_line(_("change Δ"), k[1:], trace.deltas[1:], INK)
    if np.isfinite(trace.errors).any():
        figure.add_line(_("true error"), k, trace.errors, get_color(0))
        # Policy iteration's evaluation sweeps head for v_π, so only its rounds shrink the error.
        if result.last_frame.round in (0, result.step_count) and np.isfinite(trace.errors[0]):
            bound = trace.errors[0] * result.setup.gamma ** k.astype(float)
            smallest = min((error for error in trace.errors if error > 0), default=0)
            figure.add_line(
                _("γᵏ bound"), k, np.where(bound < smallest, np.nan, bound), MUTED, "dash"
            )
    return figure


def build_error_figure(planners: Mapping[int, PlannerRun], names: Sequence[str]) -> Figure:
    """A key of `planners` selects a name and a colour."""
    x_title = _name_steps(list(planners.values()))
    figure = Figure(_("True error"), x_title, is_logarithmic=True, has_cursor=True)
    for index, result in planners.items():
        if errors := result.trace.errors:
            figure.add_line(names[index], np.arange(len(errors)), errors, get_color(index))
    return figure


def build_curve_figure(curve: str, learners: Sequence[Learner], by_steps: bool = False) -> Figure:
    """Each learner's mean over its runs, in a band of one standard error."""
    x_title = _("steps") if by_steps else _("episode")
    figure = Figure(translate_text(CURVES[curve]), x_title, has_cursor=not by_steps)
    for name, color_index, records in learners:
        color = get_color(color_index) if name else INK
        episodes, rows = _stack_curves(records, curve)
        x = _stack_curves(records, "total_steps")[1].mean(axis=0) if by_steps else episodes
        with np.errstate(invalid="ignore", over="ignore"):  # a run at −∞ leaves a gap
            mean = rows.mean(axis=0)
            if len(rows) > 1:
                error = rows.std(axis=0, ddof=1) / np.sqrt(len(rows))
                figure.add_interval(x, mean - error, mean + error, color)
        figure.add_line(name or figure.name, x, mean, color)
    if curve in ("policy_value", "reward"):
        figure.fit_to_final_values()
    elif curve == "error":  # else a constant error gets an axis with negative numbers
        figure.y_axis["rangemode"] = "tozero"
    return figure


def add_level(
    figure: Figure,
    name: str,
    value: float,
    start: float = 0,
    color: str = MUTED,
    dash: str = "dash",
) -> None:
    """A horizontal line from `start`, which is the last change of the world."""
    end = max((trace["x"].max(initial=start + 1) for trace in figure.traces), default=1)
    figure.add_line(name, [start, end], [value, value], color, dash)
    figure.y_axis.pop("range", None)
    figure.fit_to_final_values()


def add_optimum(figure: Figure, record: LearningRecord, by_steps: bool = False) -> None:
    """The optimal value of the start, in the world that the agent is in at each point."""
    episodes, optima = record.curves["optimum"]
    x = record.curves["total_steps"][1] if by_steps else episodes
    line = {"color": MUTED, "width": 1.5, "dash": "dash", "shape": "vh"}
    figure.add_line(_("optimum"), x, optima, MUTED, line=line)
    figure.y_axis.pop("range", None)
    figure.fit_to_final_values()


def describe_runs(learners: Sequence[Learner], results: Sequence[AnyResult]) -> str:
    """What the curves show, where that needs saying."""
    sentences = [
        describe_seeds(min(len(learner.records) for learner in learners)),
        describe_stops(learners),
    ]
    if any(r.setup.gamma == 1 and "policy_value" in r.algorithm.charts for r in results):
        text = _(
            "If a greedy policy never ends, its curve shows the return of its first {count} steps.",
            count=CURVE_HORIZON,
        )
        sentences.append(text)
    return " ".join(filter(None, sentences))


def describe_seeds(count: int) -> str:
    text = _(
        "Each curve is the mean of {count} runs, and its band is one standard error: the typical "
        "distance from such a mean to the mean of very many runs.",
        count=count,
    )
    return text if count > 1 else ""


def describe_stops(learners: Sequence[Learner]) -> str:
    is_cut = any(record.has_diverged for one in learners for record in one.records[1:])
    return _("Some runs diverged, and a curve ends where the first of its runs stopped.") * is_cut


def _stack_curves(records: Sequence[LearningRecord], curve: str) -> tuple[Array, Array]:
    """The episodes that every run has reached, and a row of values for each run."""
    episodes = min((record.curves[curve][0] for record in records), key=len)
    return episodes, np.array([record.curves[curve][1][: len(episodes)] for record in records])
