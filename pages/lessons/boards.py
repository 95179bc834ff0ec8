"""What a slide shows beside its text: its runs, a map, or the screen of one of the pages."""

from dataclasses import replace

import numpy as np

from ...viewmodel.events.lessons import create_slide_state
from ...viewmodel.lessons.lesson import PAGES_BY_SHOW, Slide
from ...viewmodel.lessons.metrics import mask_changed_states
from ...viewmodel.messages import _
from ...viewmodel.payload.diagnostics import (
    Diagnostic,
    describe_cap,
    describe_gamma,
    list_obstacles,
)
from ...viewmodel.payload.learner_diagnostics import describe_divergence
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_picture import build_run_panel
from ...viewmodel.payload.types import Block
from ...viewmodel.results.run_result import NO_ROUTE, RunResult
from ...viewmodel.state.session_state import LessonState, SessionState
from ...viewmodel.state.settings import Settings
from ..compare import build_compare_page
from ..content import Deferred, PageContent, build_timeline
from ..discount import build_discount_page
from ..playground import build_playground
from ..run_parts import Runs
from .contents import defer_map
from .detail import show_detail
from .textbook import build_textbook_page

_PAGE_BUILDERS = {
    "playground": build_playground,
    "discount": build_discount_page,
    "compare": build_compare_page,
}
# Such controls act on the user's own session, or edit what the slide has fixed.
_REMOVED_KINDS = ("button", "toggle", "number", "select")


def build_boards_page(state: SessionState, slide: Slide, is_hidden: bool) -> PageContent:
    """Its `results` are None until the boards are complete."""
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
    shown = create_slide_state(state, slide)
    page = _PAGE_BUILDERS[shown.page](shown)
    if page.timeline:
        page.timeline |= {"playId": "", "blocks": []}
    if page.results is not None:
        page.results = [block for block in page.results if block["kind"] not in _REMOVED_KINDS]
    if slide.show == "episodes":
        page.timeline = None
    if shown.page == "playground" and slide.detail != "backup":
        page.inspector, page.is_inspectable = None, False
        page.results = page.results and [b for b in page.results if b["kind"] != "inspector"]
    if slide.show == "steering" and page.results:  # the buttons, the latest move, and the return
        page.results = page.results[: 5 if slide.detail == "backup" else 2]
    if page.results is not None and shown.page != "discount":
        _move_charts(page, slide.show != "playground" or slide.detail == "convergence")
    options: list[Block] = [
        one for one in page.options if one["kind"] == "button" and slide.detail == "backup"
    ]
    return replace(
        page, toolbar=[], brushes=[], tools=[], options=options, controls=[], banner=[], drawer=[]
    )


def _move_charts(page: PageContent, is_shown: bool) -> None:
    """From the results to the space under the board, or else off the slide."""
    charts: list[Block] = [
        b for b in (*page.footer, *(page.results or ())) if b["kind"] == "charts"
    ]
    page.results = [block for block in page.results or () if block["kind"] != "charts"]
    page.footer = [block for block in page.footer if block["kind"] == "group"]
    page.footer += charts * is_shown


def _build_runs_page(state: SessionState, slide: Slide, is_hidden: bool) -> PageContent:
    boards = [slide.set_up_board(index, state.lesson.changes) for index in range(len(slide.boards))]
    runs = Runs(state, [settings.build_setup(world) for world, settings in boards])
    settings, titles = boards[0][1], [slide.translate_text(board.title) for board in slide.boards]
    views = {one.shown_view for _world, one in boards}
    view = views.pop() if len(views) == 1 and not is_hidden else "values"
    picture = runs.defer_picture(titles, view, settings.cell if slide.detail == "backup" else None)

    def build_picture() -> PictureData:
        data = picture.build()
        if is_hidden:
            return _hide_answer(data)
        for panel in data.panels if slide.arrows == "none" else ():
            _remove_arrows(panel)
        for panel, job, (_world, own) in zip(data.panels, runs.jobs, boards, strict=False):
            if slide.arrows == "greedy" and job.result and job.result.shows_policy(view):
                _show_greedy_arrows(panel, job.result)
                data.labels = {}
            if (
                runs.results
                and job.result
                and {"scale", "shift"} & {*slide.controls, *slide.settings}
            ):
                panel.marked = mask_changed_states(job.result, own)
                data.labels = {**data.labels, "marked": _("Policy changed")}
        return data

    version = f"{picture.version} {is_hidden} {slide.arrows}"
    page = PageContent(Deferred(version, build_picture), results=[] if runs.results else None)
    if is_hidden:
        return page
    page.is_inspectable = slide.detail == "backup"
    page.inspector = runs.defer_inspector(settings.cell) if page.is_inspectable else None
    if not all(_is_one_solve(one) for _world, one in boards):
        page.timeline = build_timeline(settings.frame, state.play_id * bool(slide.question))
    if results := runs.results:
        stop = next(filter(None, map(describe_cap, results)), "")
        obstacles = [one for r in results if r.setup.gamma == 1 for one in list_obstacles(r)]
        stops = [Diagnostic(stop)] if stop else []
        stops += [
            Diagnostic(
                f"{title}: " * bool(title) + describe_divergence(result.step_count), "status"
            )
            for result, title in zip(results, titles, strict=True)
            if result.reason == "diverged"
        ]
        page.add_diagnostics([*stops, *obstacles[:1], *describe_gamma(settings.gamma)])
        show_detail(state, page, slide, results, [one for _world, one in boards])
    return replace(page, banner=[])


def _is_one_solve(settings: Settings) -> bool:
    """Whether the run is one linear solve, which has nothing to play."""
    algorithm = settings.algorithm
    return algorithm.draws_policy or (
        algorithm.evaluates and bool(settings.parameter_values.get("exact"))
    )


def _show_greedy_arrows(panel: PanelData, result: RunResult) -> None:
    greedy = build_run_panel(result, "greedy")
    panel.action_masks, panel.probabilities = greedy.action_masks, None
    panel.routes, panel.route_indices = greedy.routes, greedy.route_indices


def _remove_arrows(panel: PanelData) -> None:
    panel.action_masks = np.zeros_like(panel.action_masks)
    panel.routes, panel.route_indices = [NO_ROUTE], ()
    panel.marked = panel.hints = panel.probabilities = None


def _hide_answer(picture: PictureData) -> PictureData:
    """Only the first frame: the others, greedy arrows and timeline marks give answers away."""
    is_full = picture.status == "full"
    for index, whole in enumerate(picture.panels):
        picture.panels[index] = panel = whole.select_step(0)
        if not (is_full and (panel.steps[0] or panel.probabilities is not None)):
            _remove_arrows(panel)  # unless they are the policy to evaluate
        if not is_full or panel.steps[0]:  # a preview, or a drawn policy, has only its result
            panel.values, panel.captions = panel.values * np.nan, [""]
        panel.steps, panel.notes, panel.hints, panel.marked = [0], (), None, None
    picture.marks, picture.improvement_steps, picture.step_caption = [], [], ""
    picture.description = ""
    return picture
