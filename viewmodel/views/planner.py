"""A planner's run on the page."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...engine.planning.frames import Frame
from ..formatting import format_duration, format_number
from ..messages import N_, _, ngettext
from ..payload import run_charts
from ..payload.backup_inspector import add_backups
from ..payload.diagnostics import Diagnostic, describe_cap, diagnose_planner
from ..payload.figure import Figure
from ..payload.inspector import InspectorBuilder
from ..payload.picture import PanelData, PictureData
from ..payload.run_picture import build_track_panel
from ..payload.types import Inspector, TimelineMark
from ..results.planner_run import PlannerRun
from ..results.run_result import find_route
from ..tasks import JobQueue
from .run_view import OpenedStep, RunView
from .sweep import open_sweep

_PHASES = {
    "improve": N_("Round {round}: policy improvement."),
    "evaluate": N_("Round {round}: policy evaluation."),
    "solve": N_("Round {round}: policy evaluation by a linear solve."),
}


class PlannerView[Result: PlannerRun = PlannerRun](RunView[Result]):
    @property
    def step_caption(self) -> str:
        return "" if self._is_one_solve else self._caption_step("{step}")

    @property
    def _is_one_solve(self) -> bool:
        return not (self.result.counts_sweeps or self.result.last_frame.round)

    def build_panel(self, view: str) -> PanelData:
        result, track = self.result, self.result.track
        panel = build_track_panel(result.setup, track, view, track.steps)
        caption = self._caption_step("{step}")
        panel.captions = [
            _("Exact values")
            if frame.phase == "solve" and not frame.round
            else caption.format(step=f"{step:,}")
            for step, frame in zip(track.steps, track.frames, strict=True)
        ]
        panel.notes = list(
            map(_describe_frame, track.frames, self.count_skipped_steps(), strict=True)
        )
        if result.has_limit_frame:
            panel.captions = [*panel.captions[:-1], _("The limit")]
            panel.notes = [*panel.notes[:-1], _("No sweep reaches these values.")]
        if result.shows_policy(view):
            _show_evaluated_policy(panel, track.frames[0])
        else:
            panel.marked = None if result.has_limit_frame else result.suboptimal_mask
            panel.shows_changes = True
        return panel

    def describe_values(self) -> str:
        if self._is_one_solve:
            return _(
                "Each number is the value V(s): the discounted reward to expect from that cell."
            )
        return _(
            "Each number estimates the value V(s): the discounted reward to expect from there."
        )

    def list_labels(self, view: str) -> dict[str, str]:
        if self.result.shows_policy(view):
            return {"policy": _("The evaluated policy")}
        # Policy iteration's own policy is not always the greedy one.
        return {"policy": _("Policy")} if self.result.track.frames[-1].round else {}

    def add_to_picture(self, picture: PictureData, view: str, state: int | None) -> None:
        result, first = self.result, self.result.trace.optimal_from
        picture.improvement_steps = result.improvement_steps
        if first is not None and not result.shows_policy(view):
            label = _("policy optimal: {k}", k=f"{first:,}")
            picture.marks.append(TimelineMark(step=first, label=label, kind="optimal"))
        if result.has_converged:
            label = _("converged: {k}", k=f"{result.step_count:,}")
            picture.marks.append(
                TimelineMark(step=result.step_count, label=label, kind="converged")
            )
        elif not result.has_limit_frame:
            picture.marks.append(self.create_stop_mark())

    def diagnose_run(self, jobs: JobQueue) -> list[Diagnostic]:
        return diagnose_planner(self.result)

    def describe_stop(self) -> str:
        return describe_cap(self.result)

    def list_metrics(self, jobs: JobQueue, run_count: int) -> dict[str, str]:
        result, trace = self.result, self.result.trace
        first = _("never") if trace.optimal_from is None else f"{trace.optimal_from:,}"
        if self.describe_stop():  # later sweeps could change the actions either way
            first = _("not yet") if trace.optimal_from is None else _("{k}, so far", k=first)
        label = _("Sweeps") if result.counts_sweeps else _("Sweeps and linear solves")
        return {
            _("Rounds"): f"{result.last_frame.round or result.step_count:,}",
            label: f"{result.step_count:,}",
            _("Time"): format_duration(trace.seconds) if trace.seconds else "–",
            **({} if result.algorithm.evaluates else {_("Optimal from"): first}),
            _("Final error"): format_number(result.final_error, 2)
            if trace.errors
            else _("undefined"),
        }

    def build_inspector(self, state: int) -> Inspector:
        builder, track = InspectorBuilder(), self.result.track
        add_backups(
            builder, self.result.setup, track.frames, state, track.steps, track.action_masks
        )
        return builder.build_inspector()

    def build_charts(self, jobs: JobQueue, run_count: int) -> tuple[list[Figure], str]:
        builders = run_charts.build_delta_figure, run_charts.build_convergence_figure
        return [build_figure(self.result) for build_figure in builders], ""

    @classmethod
    def compare_runs(
        cls, views: dict[int, Self], names: Sequence[str], jobs: JobQueue, run_count: int
    ) -> tuple[list[Figure], str]:
        results = {index: view.result for index, view in views.items()}
        return [run_charts.build_error_figure(results, names)], ""

    def open_step(
        self, jobs: JobQueue, step: int, substep: int, view: str
    ) -> OpenedStep | Diagnostic | None:
        return open_sweep(self.result, jobs, step, substep, view)

    def _caption_step(self, k: str) -> str:
        return _("Sweep {k}", k=k) if self.result.counts_sweeps else _("Iteration {k}", k=k)


class DrawnPolicyView(PlannerView):
    """The user's own policy. Only its exact values are shown, so it has no steps."""

    def build_panel(self, view: str) -> PanelData:
        result, track, reference = self.result, self.result.track, self.result.reference
        panel = build_track_panel(result.setup, track, view, track.steps)
        panel.captions = [_("Your policy")] * len(track.steps)
        if result.setup.policy.mixtures:
            panel.probabilities = np.array([frame.policy for frame in track.frames])
        if result.loss:
            panel.values = result.loss[0][None] if view == "loss" else panel.values
            panel.hints = result.loss[1]
        elif view == "loss" or (reference and reference.values is None):
            panel.values = np.full_like(panel.values, np.nan)
        return panel

    def describe_values(self) -> str:
        return _("Each number is the value V(s): the discounted reward to expect from that cell.")

    def add_to_picture(self, picture: PictureData, view: str, state: int | None) -> None:
        pass

    def build_charts(self, jobs: JobQueue, run_count: int) -> tuple[list[Figure], str]:
        return [], ""


def _describe_frame(frame: Frame, skipped_count: int) -> str:
    phase = _(_PHASES.get(frame.phase, ""), round=f"{frame.round:,}") if frame.round else ""
    skipped = ngettext(
        "The timeline skips {count} sweep here.",
        "The timeline skips {count} sweeps here.",
        skipped_count,
    )
    return f"{phase} {skipped * bool(skipped_count)}".strip()


def _show_evaluated_policy(panel: PanelData, frame: Frame) -> None:
    shape, policy = panel.action_masks.shape, np.asarray(frame.policy)
    mask = (policy > 0) & frame.mdp.decision_mask[:, None]
    panel.action_masks = np.broadcast_to(mask, shape)
    panel.routes, panel.route_indices = [find_route(frame.mdp, mask)], ()
    if not np.allclose(policy * (policy - policy.max(axis=1, keepdims=True)), 0):
        panel.probabilities = np.broadcast_to(policy, shape)
