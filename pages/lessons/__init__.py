"""Lessons: the table of contents, a slide, or the textbooks' figures."""

from ...viewmodel.code.assignments import load_assignments
from ...viewmodel.events.lessons import load_slide
from ...viewmodel.lessons.catalog import DRAFT, SHARED, TEXTBOOK, find_next_lesson
from ...viewmodel.lessons.lesson import Lesson, Slide
from ...viewmodel.messages import _, translate_error, translate_text
from ...viewmodel.payload.blocks import build_button, build_group, build_text
from ...viewmodel.payload.types import Block
from ...viewmodel.registry import ALGORITHMS
from ...viewmodel.state.session_state import PAGES, SessionState
from ..content import PageContent
from .contents import build_contents_page
from .editor import build_editor, build_file_buttons
from .slide import build_slide_page
from .textbook import build_textbook_page


def build_lessons_page(state: SessionState) -> PageContent:
    if not state.lesson.name:
        return build_contents_page(state)
    if state.lesson.name == TEXTBOOK:
        page = build_textbook_page(state)
        page.controls.insert(0, _build_contents_button())
        page.actions, page.subject = [_build_page_button("playground")], _("Textbook figures")
        return page
    try:
        lesson, slide = load_slide(state)
    except ValueError as error:
        page = build_contents_page(state)
        page.controls = [build_text(translate_error(error), "error")]
        page.controls += [build_file_buttons(True)] * (state.lesson.name == DRAFT)
        return page
    page = build_slide_page(state, lesson, slide)
    page.controls[:0] = _build_position(state, lesson)
    if state.has_url and state.lesson.slide == len(lesson.slides) and page.results is not None:
        page.results += _build_assignment_buttons(state.lesson.name)
    page.actions, page.subject = _build_actions(state, lesson, slide), lesson.title
    if (
        page.slide
        and state.lesson.name == DRAFT
        and ("editor" in state.expanded or not lesson.slides)
    ):
        page.slide["editor"] = build_editor(state, lesson, slide)
    return page


def _build_contents_button() -> Block:
    event = {"kind": "open_lesson", "value": ""}
    return build_button("contents", _("All lessons"), event, style="plain contents-link")


def _build_assignment_buttons(lesson_name: str) -> list[Block]:
    buttons = [
        build_button(
            f"assignment-{name}",
            _("Program it yourself: {method}", method=translate_text(ALGORITHMS[name].label)),
            {"kind": "open_assignment", "value": name},
            icon="forward",
        )
        for name, assignment in load_assignments().items()
        if lesson_name in assignment.lesson_names
    ]
    return [build_group("assignments", "row", buttons)] if buttons else []


def _build_page_button(page: str) -> Block:
    label = _("Open in {page}", page=translate_text(PAGES[page]))
    label = _("Open in the Playground") if page == "playground" else label
    return build_button("playground", label, {"kind": "open_in_playground"}, style="plain")


def _build_position(state: SessionState, lesson: Lesson) -> list[Block]:
    """The lesson's title, and a bar with one segment for each slide."""
    current, count = state.lesson.slide, len(lesson.slides)
    position = _("{number} of {count}", number=current, count=count) * (count > 1)
    row = [_build_contents_button(), build_text(lesson.title, "name"), build_text(position, "")]
    segments = [
        build_button(
            f"slide-{number}",
            f"{number}. {slide.translate_text(slide.title)}",
            {"kind": "open_slide", "value": number},
            style="unlabelled" + " reached" * (number <= current),
        )
        for number, slide in enumerate(lesson.slides, start=1)
    ]
    return [build_group("position", "position", row), build_group("slides", "slide-bar", segments)]


def _build_actions(state: SessionState, lesson: Lesson, slide: Slide) -> list[Block]:
    work, is_last = state.lesson, state.lesson.slide >= len(lesson.slides)
    event, style = {"kind": "open_slide", "offset": -1}, "spacer" * (work.slide == 1)
    buttons: list[Block] = [build_button("back", _("Back"), event, style=style)]
    if work.name == DRAFT:
        event, is_open = {"kind": "toggle_section", "name": "editor"}, "editor" in state.expanded
        buttons.append(build_button("edit", _("Edit"), event, value=is_open, style="plain"))
    elif work.name == SHARED:
        event = {"kind": "replace_draft", "copies": True}
        buttons.append(build_button("edit", _("Edit a copy"), event, style="plain"))
    if slide.show != "none" or slide.textbook:
        buttons.append(_build_page_button(slide.show if slide.show in PAGES else "playground"))
    is_hidden = slide.question and work.guess is None
    is_waiting = is_hidden or slide.is_exercise
    is_last &= bool(is_hidden) or work.line_count >= slide.count_lines(work.changes)
    label, event = _("Next"), {"kind": "press_next"}
    if is_last and work.name not in (DRAFT, SHARED):
        label = _("Next lesson") if find_next_lesson(work.name) else _("All lessons")
        event = {"kind": "open_next_lesson"}
    style = (
        "spacer" if is_last and work.name in (DRAFT, SHARED) else "" if is_waiting else "primary"
    )
    return [*buttons, build_button("next", label, event, style=style)]
