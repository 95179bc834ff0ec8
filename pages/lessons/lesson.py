"""One lesson: guess first, then read and play."""

from typing import Any

from ...viewmodel.lessons.lesson import Lesson
from ...viewmodel.lessons.metrics import mask_changed_states
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_input,
    build_slider,
    build_text,
)
from ...viewmodel.payload.diagnostics import (
    Diagnostic,
    describe_cap,
    describe_gamma,
    list_obstacles,
)
from ...viewmodel.payload.picture import PictureData
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block, Text
from ...viewmodel.results.run_result import NO_ROUTE, RunResult
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import Settings
from ..content import Deferred, PageContent, build_timeline
from ..run_parts import Runs
from .detail import show_detail
from .figures import FigureSet


def build_lesson_page(state: SessionState, lesson: Lesson) -> PageContent:
    changes, is_guessed = state.lesson.changes, state.lesson.guess is not None
    boards = [lesson.set_up_board(index, changes) for index in range(len(lesson.boards))]
    runs = Runs(state, [settings.build_setup(world) for world, settings in boards])
    settings, titles = boards[0][1], [lesson.translate_text(board.title) for board in lesson.boards]
    is_inspected = is_guessed and lesson.detail == "backup"
    views = {one.shown_view for _world, one in boards}
    view = views.pop() if len(views) == 1 and is_guessed else "values"
    picture = runs.defer_picture(titles, view)

    def build_picture() -> PictureData:
        data = picture.build()
        if not is_guessed:
            return _hide_answer(data)
        if {"scale", "shift"} & {*lesson.controls, *lesson.settings}:
            data.labels = {**data.labels, "marked": _("Policy changed")}
            for panel, result, (_world, own) in zip(
                data.panels, runs.results, boards, strict=False
            ):
                panel.marked = mask_changed_states(result, own)
        return data

    page = PageContent(
        Deferred(f"{picture.version} {is_guessed}", build_picture),
        describe_setup(
            runs.setups[0], with_method=len({setup.method for setup in runs.setups}) == 1
        ),
    )
    fixed = FigureSet(state, lesson, {})
    question = fixed.fill_text(lesson.question) or "…"
    heading = _build_prose(lesson, question, "question")
    if not is_guessed:
        choices = _build_choices(lesson)
        page.results = [heading, build_group("choices", "column", choices)]
        page.banner = [heading, build_group("choices", "row", choices)]
        return page

    page.timeline, page.is_inspectable = build_timeline(settings.frame, state.play_id), is_inspected
    page.inspector = runs.defer_inspector(settings.cell) if is_inspected else None
    page.banner = [heading, _build_verdict(lesson, state.lesson.guess)]
    page.controls = _build_explanation(state, lesson, fixed, question) + _build_controls(
        lesson, [one for _world, one in boards]
    )
    live = FigureSet(state, lesson, changes)
    live_text = live.fill_text(lesson.live)
    if runs.results and live_text is not None:
        line = _build_prose(lesson, live_text, "live")
        _show_live_line(page, runs.results, line, live.find_stop(lesson.live))
        show_detail(state, page, lesson, runs.results, [one for _world, one in boards])
    else:
        page.results = None
    return page


def _hide_answer(picture: PictureData) -> PictureData:
    """Only the first frame: the others, greedy arrows and timeline marks give answers away."""
    for panel in picture.panels:
        is_result = picture.status != "full" or bool(panel.steps[0])  # a preview, or a drawn policy
        is_given = bool(panel.steps[0]) or panel.probabilities is not None  # the policy to evaluate
        panel.values = panel.values[:1] * (float("nan") if is_result else 1)
        panel.action_masks = panel.action_masks[:1] & (is_given and picture.status == "full")
        panel.steps, panel.captions = [0], [""] if is_result else panel.captions[:1]
        panel.notes = ()
        panel.world_indices, panel.routes, panel.route_indices = [0], [NO_ROUTE], [0]
        panel.q = panel.marked = panel.hints = panel.probabilities = panel.episodes = None
        panel.shows_changes = False
    picture.marks, picture.improvement_steps, picture.step_caption = [], [], ""
    picture.quantity = "values"
    return picture


def _build_prose(lesson: Lesson, text: str, style: str) -> Text:
    return Text(kind="markdown" if lesson.is_markdown else "text", text=text, style=style)


def _build_choices(lesson: Lesson) -> list[Block]:
    choices = [*enumerate(map(lesson.translate_text, lesson.choices)), (-1, _("Just show me"))]
    return [
        build_button(
            f"choice-{i}", label, {"kind": "guess_answer", "value": i}, style="plain" * (i < 0)
        )
        for i, label in choices
    ]


def _build_verdict(lesson: Lesson, guess: int | None) -> Block:
    answer = lesson.translate_text(lesson.answer)
    if guess is None or guess not in range(len(lesson.choices)):
        return build_text(_("{answer}.", answer=answer), "answer")
    if lesson.choices[guess] == lesson.answer:
        return build_text(_("Right. {answer}.", answer=answer), "answer")
    return build_text(_("Not quite. {answer}.", answer=answer), "answer")


def _build_explanation(
    state: SessionState, lesson: Lesson, fixed: FigureSet, question: str
) -> list[Block]:
    blocks: list[Block] = [
        _build_prose(lesson, question, "asked"),
        _build_verdict(lesson, state.lesson.guess),
        Text(kind="math", text=lesson.translate_text(lesson.equation), style=""),
        _build_prose(lesson, fixed.fill_text(lesson.text) or "…", "lesson"),
    ]
    for claim in fixed.list_false_claims():
        text = _("This lesson claims that {claim}, which does not hold.", claim=claim)
        blocks.append(build_text(text, "error"))
    return blocks


def _build_controls(lesson: Lesson, boards: list[Settings]) -> list[Block]:
    def get_value(name: str) -> Any:
        """From the first board that follows the control."""
        pairs = zip(boards, lesson.boards, strict=True)
        return next((one for one, board in pairs if name not in board.changes), boards[0])[name]

    parameters = [lesson.get_control(name) for name in lesson.controls]
    sliders = [build_slider(one, get_value(one.name)) for one in parameters if one.stops]
    for slider in sliders:
        slider["help"] = ""
    inputs = [
        build_input(one, get_value(one.name), style="inline") for one in parameters if not one.stops
    ]
    for menu in (one for one in inputs if one["key"] == "view"):
        views = lesson.list_views(0, boards[0].algorithm.views)
        menu["options"] = [option for option in menu["options"] if option["value"] in views]
    return [*sliders, build_group("inputs", "row spaced", inputs)]


def _show_live_line(page: PageContent, results: list[RunResult], line: Text, stop: str) -> None:
    """A run that was stopped early gives no answer, so the line that quotes it gives way."""
    page.results, diagnostics = [line] if line["text"] and not stop else [], []
    obstacles = [
        one for result in results for one in list_obstacles(result) if result.setup.gamma == 1
    ]
    if stop := stop or next(filter(None, map(describe_cap, results)), ""):
        diagnostics.append(Diagnostic(stop))
    page.add_diagnostics([*diagnostics, *obstacles[:1], *describe_gamma(results[0].setup.gamma)])
