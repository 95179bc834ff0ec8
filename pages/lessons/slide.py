"""One slide: its text and its question, beside its boards or its exercise."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...viewmodel.lessons import glossary
from ...viewmodel.lessons.catalog import DRAFT
from ...viewmodel.lessons.diagrams import DIAGRAMS
from ...viewmodel.lessons.glossary import GlossaryEntry
from ...viewmodel.lessons.lesson import Lesson, Slide
from ...viewmodel.lessons.texts import list_images
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_input,
    build_slider,
    build_text,
)
from ...viewmodel.payload.diagnostics import Diagnostic
from ...viewmodel.payload.picture import PictureData
from ...viewmodel.payload.pseudocode import build_pseudocode
from ...viewmodel.payload.types import Answer, Block, SlideLayout, Text
from ...viewmodel.registry import Values
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import POSITIONS
from ..content import Deferred, PageContent
from .boards import build_boards_page
from .challenge import build_challenge_page
from .example import build_example_page
from .exercise import build_exercise_page
from .graph import build_graph
from .measurements import MeasurementSet


def build_slide_page(state: SessionState, lesson: Lesson, slide: Slide) -> PageContent:
    work, boxes = state.lesson, list[Answer]()
    is_hidden = bool(slide.question) and work.guess is None
    if slide.exercise and not is_hidden:
        page, boxes = build_exercise_page(state, slide)
    elif slide.challenge and not is_hidden:
        page = build_challenge_page(state, slide, slide.challenge)
    elif slide.example and not is_hidden:
        page = build_example_page(state, slide, slide.example)
    else:
        page = build_boards_page(state, slide, is_hidden)
    _state_gamma(page, slide, work.changes)
    has_own_board = slide.is_exercise or slide.example or (slide.textbook and not is_hidden)
    has_board = slide.show != "none" or bool(has_own_board)
    if slide.graph and not slide.exercise:
        page.footer, has_board = [build_graph(state, slide, slide.graph, is_hidden)], True
    page.slide = SlideLayout(
        id=f"{work.name} {work.slide}",
        slideCount=len(lesson.slides),
        isDraft=work.name == DRAFT,
        hasBoard=has_board,
        boxes=boxes,
        editor=[],
    )

    fixed = MeasurementSet(state, slide, {}, page.results is not None)
    title = build_text(slide.translate_text(slide.title), "headline")
    entries = glossary.list_entries(work.name, lesson, work.slide)

    def build_prose(text: str, style: str = "prose") -> list[Block]:
        return _build_prose(slide, fixed.fill_text(text), style, entries)

    blocks = [title, *build_prose(slide.text), *build_prose(slide.question, "prose asked")]
    if is_hidden:
        page.controls, page.results = [*blocks, _build_choices(slide)], []
        return page
    blocks += _build_verdict(slide, work.guess)
    if slide.equation:
        blocks.append(Text(kind="math", text=slide.translate_text(slide.equation), style=""))
    blocks += build_prose(slide.explanation)
    if slide.pseudocode:
        blocks.append(build_pseudocode(slide.build_settings(0, work.changes), page.current_lines))
    for claim in fixed.list_false_claims():
        text = _("This lesson claims that {claim}, which does not hold.", claim=claim)
        blocks.append(build_text(text, "error"))
    page.controls = [*blocks, *page.controls, *_build_controls(state, slide)]
    if slide.diagram:
        drawing = DIAGRAMS[slide.diagram](*slide.set_up_board(0, work.changes))
        (page.footer if has_board else page.controls).append(drawing)
    _show_live_line(state, page, slide, fixed)
    return page


def _state_gamma(page: PageContent, slide: Slide, changes: Values) -> None:
    """Under boards whose numbers are computed with γ, unless a control shows it."""
    gammas = {slide.set_up_board(index, changes)[1].gamma for index in range(len(slide.boards))}
    controls = slide.challenge.controls if slide.challenge else slide.controls
    has_control = "gamma" in controls or slide.show == "discount"
    is_given = slide.exercise or slide.textbook or (slide.example and slide.example.q)
    if has_control or is_given or len(gammas) > 1:
        return
    picture, (gamma,) = page.picture, gammas

    def build_picture() -> PictureData:
        data = picture.build()
        has_values = any(np.isfinite(panel.values).any() for panel in data.panels)
        return replace(data, gamma=gamma) if has_values or slide.challenge else data

    page.picture = Deferred(f"{picture.version} {gamma}", build_picture)


def _build_prose(slide: Slide, text: str, style: str, entries: list[GlossaryEntry]) -> list[Block]:
    block = Text(kind="markdown", text=text, style=style, terms=glossary.take_terms(text, entries))
    if (images := slide.images) is not None:
        block["images"] = {name: images[name] for name in list_images(text) if name in images}
    return [block] if text else []


def _build_choices(slide: Slide) -> Block:
    reveal = _("Just show me") if slide.choices else _("Show the answer")
    buttons = [
        build_button(
            f"choice-{index}",
            label,
            {"kind": "guess_answer", "value": index},
            style="plain" * (index < 0 < len(slide.choices)),
        )
        for index, label in [*enumerate(map(slide.translate_text, slide.choices)), (-1, reveal)]
    ]
    return build_group("choices", "column menu choices", buttons)


def _build_verdict(slide: Slide, guess: int | None) -> list[Block]:
    if not (answer := slide.translate_text(slide.answer)):
        return []
    verdict = build_text(_("The answer: {answer}", answer=answer), "answer")
    if guess is None or guess not in range(len(slide.choices)):
        return [verdict]
    if slide.choices[guess] == slide.answer:
        return [build_text(_("✓ Right: {answer}", answer=answer), "answer right")]
    choice = slide.translate_text(slide.choices[guess])
    return [build_text(_("✗ You chose: {choice}", choice=choice), "error"), verdict]


def _build_controls(state: SessionState, slide: Slide) -> list[Block]:
    def get_settings(name: str) -> Any:
        """Of the first board that follows the control."""
        index = next((i for i, board in enumerate(slide.boards) if name not in board.changes), 0)
        return slide.set_up_board(index, state.lesson.changes)[1]

    blocks: list[Block] = []
    for parameter in map(slide.get_control, slide.controls):
        value = (settings := get_settings(parameter.name))[parameter.name]
        control = build_input(parameter, value, style="inline")
        if parameter.name == "view":
            views = slide.list_views(0, settings.algorithm.views)
            control["options"] = [one for one in control["options"] if one["value"] in views]
        blocks.append(build_slider(parameter, value) if parameter.stops else control)
    return blocks


def _show_live_line(
    state: SessionState, page: PageContent, slide: Slide, fixed: MeasurementSet
) -> None:
    """A run that was stopped early gives no answer, so the line that quotes it gives way."""
    is_changed = bool(state.lesson.changes.keys() - POSITIONS.keys())
    live = MeasurementSet(state, slide, state.lesson.changes, fixed.can_start)
    measured = live.measure_text(slide.live).values()
    if is_changed and not (fixed.can_start and all(measured)):
        page.results = None  # the last results stay while a control moves
        return
    stops = [Diagnostic(one.stop) for one in measured if one and one.stop]
    notes = [*stops, *live.list_notes(slide.live)]
    notes += fixed.list_notes(slide.text, slide.question, slide.explanation)
    line = [] if stops else _build_prose(slide, live.fill_text(slide.live), "live", [])
    blocks = [build_text(text, style) for text, style, _remedy in dict.fromkeys(notes)]
    results = page.results or []
    page.results = [*line, *(block for block in blocks if block not in results), *results]
