"""What a slide shows beside its text: its runs, a map, or the screen of one of the pages."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from ...viewmodel.events.lessons import create_slide_state
from ...viewmodel.lessons.lesson import PAGES_BY_SHOW, Slide
from ...viewmodel.lessons.metrics import compute_changed_mask
from ...viewmodel.messages import _
from ...viewmodel.payload.diagnostics import (
    Diagnostic,
    describe_gamma,
    list_obstacles,
)
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.types import Annotations
from ...viewmodel.results.planner_run import PlannerRun
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.results.run_result import NO_ROUTE
from ...viewmodel.state.session_state import LessonState, SessionState
from ...viewmodel.state.settings import Settings
from ...viewmodel.tasks import Task
from ...viewmodel.views.run_view import AnyView
from ..compare.screen import build_compare_screen
from ..content import Deferred, PageContent, PartName, build_timeline
from ..discount import build_discount_screen
from ..playground.run_screen import build_run_screen
from ..runs import Runs
from .contents import defer_map
from .detail import show_detail
from .textbook import build_textbook_page

# For each value of `show`: its screen, its parts, and those that `detail = "backup"` adds.
_SCREENS: dict[
    str, tuple[Callable[[SessionState], PageContent], list[PartName], list[PartName]]
] = {
    "playground": (build_run_screen, ["diagnostics", "summary", "note"], ["inspector"]),
    "steering": (build_run_screen, ["moves", "summary"], ["inspector", "return"]),
    "episodes": (build_run_screen, ["diagnostics", "summary", "charts"], []),
    "discount": (build_discount_screen, ["diagnostics", "summary"], []),
    "compare": (build_compare_screen, ["diagnostics", "summary", "charts", "note"], []),
}


def build_boards_page(state: SessionState, slide: Slide, is_hidden: bool) -> PageContent:
    """Its `results` are None until the boards are complete."""
    page = _build_unmarked_page(state, slide, is_hidden)
    picture = page.picture

    def build_picture() -> PictureData:
        data = picture.build()
        data.panels[0].annotations = Annotations(
            arrows=[], labels=[], outlinedStates=slide.marks, outlinedActions=[]
        )
        return data

    if slide.marks:
        page.picture = Deferred(f"{picture.version} {slide.marks}", build_picture)
    return page


def _build_unmarked_page(state: SessionState, slide: Slide, is_hidden: bool) -> PageContent:
    if slide.show == "runs" and not slide.textbook:
        return _build_runs_page(state, slide, is_hidden)
    if slide.textbook and not is_hidden:
        page = build_textbook_page(replace(state, lesson=LessonState(figure=slide.textbook)))
        return replace(page, controls=[], banner=[])
    if slide.show in PAGES_BY_SHOW and not is_hidden:
        return _build_screen_page(state, slide)
    world, settings = slide.set_up_board(0, state.lesson.changes)
    return PageContent(defer_map(world, settings.build_setup(world).policy, settings.cell))


def _build_screen_page(state: SessionState, slide: Slide) -> PageContent:
    build_screen, names, backup_names = _SCREENS[slide.show]
    page = build_screen(create_slide_state(state, slide))
    if slide.detail == "backup":
        names = names + backup_names
    else:
        page.inspector, page.is_inspectable, page.options = None, False, []
    if slide.detail == "convergence" and "charts" not in names:
        names = [*names, "charts"]
    page.timeline, page.banner = None if slide.show == "episodes" else page.timeline, []
    page.show_parts(names, under_board=["charts"])
    return page


def _build_runs_page(state: SessionState, slide: Slide, is_hidden: bool) -> PageContent:
    boards = [slide.set_up_board(index, state.lesson.changes) for index in range(len(slide.boards))]
    runs = Runs(state, [settings.build_setup(world) for world, settings in boards])
    settings, titles = boards[0][1], [slide.translate_text(board.title) for board in slide.boards]
    views = {one.shown_view for _world, one in boards}
    view = views.pop() if len(views) == 1 and not is_hidden else "values"
    picture = runs.defer_picture(titles, view, settings.cell if slide.detail == "backup" else None)

    changed_masks = []
    if runs.views and not is_hidden and {"scale", "shift"} & {*slide.controls, *slide.settings}:
        for world, own in boards:
            is_light = is_light_problem(world.mdp, own.gamma)
            task = Task(compute_changed_mask, (world, replace(own, frame=-1)), is_light=is_light)
            changed_masks.append(state.jobs.request_job(task).result)

    def build_picture() -> PictureData:
        data = picture.build()
        is_solved = [_is_one_solve(one) for _world, one in boards]
        if is_hidden:
            return _hide_answer(data, is_solved)
        for panel in compress(data.panels, is_solved):
            panel.captions = [_("Exact values")] * len(panel.steps)
        for panel in data.panels if slide.arrows == "none" else ():
            _remove_arrows(panel)
        for panel, run in zip(data.panels, runs.started, strict=False):
            if slide.arrows == "greedy" and run and run.result.shows_policy(view):
                _show_greedy_arrows(panel, run)
                data.labels = {}
        for panel, mask in zip(data.panels, changed_masks, strict=False):
            panel.marked, data.labels["marked"] = mask, _("Policy changed")
        return data

    version = (
        f"{picture.version} {is_hidden} {slide.arrows} {[mask is None for mask in changed_masks]}"
    )
    page = PageContent(Deferred(version, build_picture), results=[] if runs.views else None)
    if is_hidden:
        return page
    page.is_inspectable = slide.detail == "backup"
    page.inspector = runs.defer_inspector(settings.cell) if page.is_inspectable else None
    if not all(_is_one_solve(one) for _world, one in boards):
        page.timeline = build_timeline(settings.frame, state.play_id * bool(slide.question))
    if runs.views:
        results = [run.result for run in runs.views]
        obstacles = [one for r in results if r.setup.gamma == 1 for one in list_obstacles(r)]
        stops = [
            Diagnostic(f"{title}: " * bool(title) + text, "status" if diverged else "warning")
            for run, title in zip(runs.views, titles, strict=True)
            for text, diverged in [(run.describe_stop(), run.result.reason == "diverged")]
            if text
        ]
        if isinstance(first := results[0], PlannerRun) and first.last_frame.round:
            names = {"start": "initialize", "improve": "improve"}  # in policy iteration
            page.current_lines = [names.get(one.phase, "update") for one in first.track.frames]
        page.add_diagnostics([*stops, *obstacles[:1], *describe_gamma(settings.gamma)])
        page.show_parts(["diagnostics"])
        show_detail(state, page, slide, results, [one for _world, one in boards])
    return replace(page, banner=[])


def _is_one_solve(settings: Settings) -> bool:
    """Whether the run is one linear solve, which has nothing to play."""
    algorithm = settings.algorithm
    return algorithm.draws_policy or (
        algorithm.evaluates and bool(settings.parameter_values.get("exact"))
    )


def _show_greedy_arrows(panel: PanelData, run: AnyView) -> None:
    greedy = run.build_panel("greedy")
    panel.action_masks, panel.probabilities = greedy.action_masks, None
    panel.routes, panel.route_indices = greedy.routes, greedy.route_indices


def _remove_arrows(panel: PanelData) -> None:
    panel.action_masks = np.zeros_like(panel.action_masks)
    panel.routes, panel.route_indices = [NO_ROUTE], ()
    panel.marked = panel.hints = panel.probabilities = None


def _hide_answer(picture: PictureData, is_solved: list[bool]) -> PictureData:
    """Only the first frame: the others, greedy arrows and timeline marks give answers away."""
    is_full = picture.status == "full"
    for index, whole in enumerate(picture.panels):
        picture.panels[index] = panel = whole.select_step(0)
        if not (is_full and (panel.steps[0] or panel.probabilities is not None)):
            _remove_arrows(panel)  # unless they are the policy to evaluate
        if not is_full or is_solved[index]:  # a preview, or a linear solve, has only its result
            panel.values, panel.captions = panel.values * np.nan, [""]
        panel.steps, panel.notes, panel.hints, panel.marked = [0], (), None, None
    picture.marks, picture.improvement_steps, picture.step_caption = [], [], ""
    picture.description = ""
    return picture
