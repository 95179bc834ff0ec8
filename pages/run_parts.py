"""The picture, the inspector and the charts of runs, for every page that shows some."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..viewmodel.messages import N_, _
from ..viewmodel.payload import run_charts
from ..viewmodel.payload.backup_inspector import add_backups, build_idle_layout
from ..viewmodel.payload.figure import Figure, get_color
from ..viewmodel.payload.inspector import InspectorBuilder
from ..viewmodel.payload.picture import PanelData, PictureData
from ..viewmodel.payload.run_picture import build_runs_picture
from ..viewmodel.payload.types import Inspector
from ..viewmodel.payload.update_inspector import add_latest_updates
from ..viewmodel.registry import RunSetup
from ..viewmodel.results import create_run_task, get_runnable_setup
from ..viewmodel.results.learner_run import compute_more_runs, compute_soft_optimum
from ..viewmodel.results.reference import is_light_problem
from ..viewmodel.results.run_result import RunResult
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.tasks import Job, Task
from .content import Deferred


class Runs:
    """The jobs of the runs that share one timeline."""

    def __init__(self, state: SessionState, setups: Sequence[RunSetup]) -> None:
        self.setups = [get_runnable_setup(setup) for setup in setups]
        self.jobs: list[Job[RunResult]] = [
            state.jobs.request_job(create_run_task(setup, len(setups))) for setup in setups
        ]
        self.id = "+".join(str(job.id) for job in self.jobs)
        self.version = "+".join(job.version for job in self.jobs)

    @property
    def results(self) -> list[RunResult]:
        """Empty until every run is past its preview."""
        results = [job.result for job in self.jobs if job.result and job.result.reference]
        return results if len(results) == len(self.jobs) else []

    def defer_picture(
        self, titles: Sequence[str], view: str = "values", cell: int | None = None
    ) -> Deferred[PictureData]:
        """With a `cell`, a linear learner's board marks the cells that share its features."""
        state = None
        if cell is not None and "features" in self.setups[0].values:
            state = get_inspected_state(self.setups[0], cell)

        def build_picture() -> PictureData:
            results = [job.result for job in self.jobs]
            picture = build_runs_picture(self.id, self.setups, results, titles, view)
            if state is not None and self.results:
                panel, overlaps = picture.panels[0], self.results[0].last_frame.list_overlaps(state)
                panel.highlights = [overlaps] * len(panel.steps)
                picture.labels = {**picture.labels, "highlight": _("Shared features")}
            if view == "exact" and len(self.results) == 1:
                _add_exact_panels(picture, self.results[0])
            return picture

        return Deferred(f"{self.version} {view} {titles} {state}", build_picture)

    def defer_inspector(self, cell: int) -> Deferred[Inspector] | None:
        """Of the first run."""
        if not self.results:
            return None
        result = self.results[0]
        state = get_inspected_state(result.setup, cell)
        return Deferred(f"{self.jobs[0].version} {state}", lambda: build_inspector(result, state))


def get_inspected_state(setup: RunSetup, cell: int) -> int:
    mdp = setup.final_world.mdp
    return cell if 0 <= cell < mdp.states else int(mdp.start.argmax())


def build_inspector(result: RunResult, state: int) -> Inspector:
    builder, setup, frames = InspectorBuilder(), result.setup, result.track.frames
    if not result.algorithm.learns:
        add_backups(builder, setup, frames, state, result.track.steps)
    elif setup.changes or frames[0].mdp.active_mask[state]:
        add_latest_updates(builder, setup, frames, state)
    else:
        for _frame in frames:
            builder.add_frame(state, lambda: build_idle_layout(setup.world, state))
    return builder.build_inspector()


def _add_exact_panels(picture: PictureData, result: RunResult) -> None:
    reference, (estimate,) = result.reference, picture.panels
    if not reference or reference.values is None:
        return
    is_optimum = reference.optimum and not result.algorithm.evaluates
    mask = reference.optimum.best if reference.optimum and is_optimum else result.last_mask
    exact = PanelData([result.setup.final_world], reference.values[None], mask[None], _("Exact"))
    picture.panels = [replace(estimate, title=_("Estimate")), exact]
    if (fit := result.best_fit) is not None:
        mdp = result.last_frame.mdp
        values = np.where(mdp.decision_mask, fit.max(axis=1), reference.values)
        mask = mdp.select_greedy(fit.T).T if is_optimum else mask
        picture.panels.insert(1, PanelData(exact.worlds, values[None], mask[None], _("Best fit")))


def request_learner(
    state: SessionState, result: RunResult, run_count: int, name: str = "", color_index: int = 0
) -> run_charts.Learner:
    """The curves of a learner's run, and of as many further runs as have come in."""
    records = [result.record] if result.record else []
    if run_count > 1 and result.reason:
        task = Task(compute_more_runs, (result.setup, run_count - 1), N_("Averaging runs…"))
        records += state.jobs.request_job(task).result or []
    return run_charts.Learner(name, color_index, records)


def build_learning_figures(
    state: SessionState,
    results: Sequence[RunResult],
    learners: Sequence[run_charts.Learner],
    first: str = "",
) -> list[Figure]:
    """Every curve that one of the methods has, with the optimum beside the policy's value."""
    figures = []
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
                _add_soft_optimum(state, figure, results[0])
    return figures


def _add_soft_optimum(state: SessionState, figure: Figure, result: RunResult) -> None:
    setup = result.setup
    if result.algorithm.is_on_policy and "epsilon" in setup.values and not setup.values["decay"]:
        arguments = setup.final_world.mdp, setup.gamma, setup.values["epsilon"]
        task = Task(compute_soft_optimum, arguments, is_light=is_light_problem(*arguments[:2]))
        if (value := state.jobs.request_job(task).result) is not None:
            run_charts.add_level(
                figure, _("best ε-greedy"), value, setup.last_change, get_color(1), "dot"
            )
