"""A learner's run on the page."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np

from ..formatting import format_number, format_percent
from ..messages import N_, _, ngettext
from ..payload import run_charts
from ..payload.backup_inspector import build_idle_layout
from ..payload.diagnostics import Diagnostic
from ..payload.figure import Figure, get_color
from ..payload.inspector import InspectorBuilder
from ..payload.learner_diagnostics import (
    describe_divergence,
    diagnose_learner,
    has_exploring_starts,
)
from ..payload.picture import PanelData, PictureData
from ..payload.types import Inspector
from ..payload.update_inspector import add_latest_updates
from ..results.learner_run import (
    LearnerRun,
    LearningRecord,
    compute_more_runs,
    compute_soft_optimum,
)
from ..results.reference import is_light_problem
from ..results.replay import EpisodeReplay, compute_replay, find_window
from ..results.shortfall import search_cause
from ..results.walk import FallFinder
from ..tasks import Job, JobQueue, Task
from .episode import build_snapshot_panel, describe_estimates, list_estimate_labels, open_episode
from .run_view import OpenedStep, RunView


class LearnerView[Result: LearnerRun = LearnerRun](RunView[Result]):
    max_recorded_cells = 5000  # an update's text takes more time and space than a backup's numbers

    @property
    def step_caption(self) -> str:
        return _("Episode {k}", k="{step}")

    @property
    def last_step(self) -> int:
        return self.result.step_count if self.result.reason else self.result.setup.episode_count

    def build_panel(self, view: str) -> PanelData:
        result, track, reference = self.result, self.result.track, self.result.reference
        panel = build_snapshot_panel(result.setup, track, view, track.steps)
        panel.captions = [_("Episode {k}", k=f"{step:,}") for step in track.steps]
        # A run rests on its last frame, where the note would be noise.
        panel.notes = [*map(_describe_skip, self.count_skipped_steps()[:-1]), ""]
        panel.episodes = [list(frame.path) for frame in track.frames]
        if view == "error":
            exact = np.nan if not reference or reference.values is None else reference.values
            is_current = [frame.mdp is result.last_frame.mdp for frame in track.frames]
            panel.values = np.where(np.array(is_current)[:, None], panel.values - exact, np.nan)
        return panel

    def describe_values(self) -> str:
        return describe_estimates()

    def list_labels(self, view: str) -> dict[str, str]:
        return list_estimate_labels(self.result.setup, self.result.last_frame, view)

    def add_to_picture(self, picture: PictureData, view: str, state: int | None) -> None:
        super().add_to_picture(picture, view, state)
        result, snapshot, (estimate, *exact) = self.result, self.result.last_frame, picture.panels
        picture.marks += [self.create_stop_mark()] * (result.reason == "diverged")
        if snapshot.features and state is not None:
            estimate.highlights = [snapshot.list_overlaps(state)] * len(estimate.steps)
            picture.labels["highlight"] = _("Shared features")
        if exact and (fit := result.best_fit) is not None:
            mdp, masks = snapshot.mdp, exact[0].action_masks
            values = np.where(mdp.decision_mask, fit.max(axis=1), exact[0].values)
            masks = masks if result.algorithm.evaluates else mdp.select_greedy(fit.T).T[None]
            picture.panels.insert(1, PanelData(exact[0].worlds, values, masks, _("Best fit")))

    def diagnose_run(self, jobs: JobQueue) -> list[Diagnostic]:
        shortfall = self.result.shortfall
        if shortfall and not shortfall.cause:
            label = N_("Looking for the cause…")
            task = Task(search_cause, (self.result.setup,), label, is_background=True)
            shortfall = jobs.request_job(task).result or shortfall
        return diagnose_learner(self.result, shortfall)

    def describe_stop(self) -> str:
        return describe_divergence(self.result.step_count) * (self.result.reason == "diverged")

    def list_metrics(self, jobs: JobQueue, run_count: int) -> dict[str, str]:
        result, records = self.result, self.request_records(jobs, run_count)
        if result.algorithm.evaluates:
            return {_("RMS error"): format_number(result.final_error)}
        route = result.track.routes[result.track.route_indices[-1]]
        metrics = {_("Greedy policy's value"): format_number(result.policy_value)}
        if result.last_frame.mdp.is_deterministic:
            step_count = f"{len(route.actions):,}" if route.terminated else _("never ends")
            metrics[_("Steps on the greedy route")] = step_count
        if not np.isnan(reward := np.mean([record.late_reward for record in records])):
            if FallFinder(result.setup.world).is_possible:
                share = float(np.mean([record.late_fall_share for record in records]))
                metrics[_("Episodes with a fall*")] = format_percent(round(share, 2) or share)
            metrics[_("Reward per episode*")] = format_number(float(reward))
        return metrics

    def build_inspector(self, state: int) -> Inspector:
        builder, setup, frames = InspectorBuilder(), self.result.setup, self.result.track.frames
        if setup.changes or frames[0].mdp.active_mask[state]:
            add_latest_updates(builder, setup, frames, state)
        else:
            for _frame in frames:
                builder.add_frame(state, partial(build_idle_layout, setup.world, state))
        return builder.build_inspector()

    def request_records(self, jobs: JobQueue, run_count: int) -> list[LearningRecord]:
        """The curves of this run, and of as many further runs as have come in."""
        result = self.result
        records = [result.record] if result.record else []
        if run_count > 1 and result.reason:
            task = Task(compute_more_runs, (result.setup, run_count - 1), N_("Averaging runs…"))
            records += jobs.request_job(task).result or []
        return records

    def build_charts(self, jobs: JobQueue, run_count: int) -> tuple[list[Figure], str]:
        return self.compare_runs({0: self}, [""], jobs, run_count)

    @classmethod
    def compare_runs(
        cls, views: dict[int, Self], names: Sequence[str], jobs: JobQueue, run_count: int
    ) -> tuple[list[Figure], str]:
        """Every curve that one of the methods has, with the optimum beside the policy's value."""
        results = [view.result for view in views.values()]
        learners = [
            run_charts.Learner(names[index], index, view.request_records(jobs, run_count))
            for index, view in views.items()
        ]
        first, figures = _choose_first_curve(results), []
        curves = dict.fromkeys(name for result in results for name in result.algorithm.charts)
        for curve in sorted(curves, key=lambda name: name != first):
            pairs = zip(results, learners, strict=True)
            shown = [learner for result, learner in pairs if curve in result.algorithm.charts]
            figures.append(figure := run_charts.build_curve_figure(curve, shown))
            for episode, _world in results[0].setup.changes:
                figure.add_vertical_rule(episode)
            if curve == "policy_value" and results[0].record:
                run_charts.add_optimum(figure, results[0].record)
                if len(results) == 1:
                    _add_soft_optimum(jobs, figure, results[0])
        return figures, run_charts.describe_runs(learners, results)

    def request_replay(
        self, jobs: JobQueue, episode: int, substep: int, is_compared: bool = False
    ) -> Job[EpisodeReplay]:
        setup, window = self.result.setup, find_window(substep, self.result.last_frame.mdp.states)
        arguments = setup, self.result.replay, episode, window, is_compared
        return jobs.request_job(Task(compute_replay, arguments, N_("Replaying…")))

    def open_step(self, jobs: JobQueue, step: int, substep: int, view: str) -> OpenedStep | None:
        job, setup = self.request_replay(jobs, step, substep), self.result.setup
        return job.result and open_episode(setup, job.result, job.version, step, substep, view)


def _describe_skip(count: int) -> str:
    text = ngettext(
        "The timeline skips {count} episode here.",
        "The timeline skips {count} episodes here.",
        count,
    )
    return text * bool(count)


def _choose_first_curve(results: Sequence[LearnerRun]) -> str:
    """The reward, unless it says little: in prediction, after random starts, or if constant."""
    result = results[0]
    is_alone = len(results) == 1
    if result.algorithm.evaluates or (is_alone and has_exploring_starts(result.setup.values)):
        return ""
    rewards = [one.record.curves["reward"][1] for one in results if one.record]
    return "steps" if len(set(np.concatenate([[], *rewards]).tolist())) == 1 else "reward"


def _add_soft_optimum(jobs: JobQueue, figure: Figure, result: LearnerRun) -> None:
    setup = result.setup
    if result.algorithm.is_on_policy and "epsilon" in setup.values and not setup.values["decay"]:
        arguments = setup.final_world.mdp, setup.gamma, setup.values["epsilon"]
        task = Task(compute_soft_optimum, arguments, is_light=is_light_problem(*arguments[:2]))
        if (value := jobs.request_job(task).result) is not None:
            run_charts.add_level(
                figure, _("best ε-greedy"), value, setup.last_change, get_color(1), "dot"
            )
