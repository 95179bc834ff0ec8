"""The editor of the user's own lesson. The slide beside it is its preview."""

from dataclasses import replace

from ...viewmodel.lessons.catalog import DRAFT
from ...viewmodel.lessons.lesson import Lesson, Slide
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_icon_button,
    build_text,
)
from ...viewmodel.payload.types import Block, Control, ControlKind
from ...viewmodel.state.session_state import LessonState, SessionState
from ..drawers.share import build_export_control, build_link_control


def build_editor(state: SessionState, lesson: Lesson, slide: Slide) -> list[Block]:
    heading: list[Block] = [
        build_text(_("Your own lesson"), "title"),
        build_icon_button("undo", _("Undo"), {"kind": "undo_edit"}, not state.past_drafts),
        build_icon_button("redo", _("Redo"), {"kind": "redo_edit"}, not state.future_drafts),
        build_icon_button("close", _("Close"), {"kind": "toggle_section", "name": "editor"}),
    ]
    event, value = {"kind": "edit_slide", "key": "title"}, lesson.title
    rows = [_build_row(state, index, one) for index, one in enumerate(lesson.slides)]
    hint = _("To add a screen from any page, choose Share and then Add to lesson.")
    opening = replace(state, lesson=LessonState(DRAFT, source=state.lesson.source))
    return [
        build_group("title", "tight", heading),
        build_control("field", "lesson-title", _("Title of the lesson"), event, value=value),
        build_group("slides", "column tight slide-list", rows),
        build_button("insert", _("Add a text slide"), {"kind": "insert_slide"}, icon="plus"),
        build_text(hint, "quiet"),
        *(_build_fields(state.lesson.slide - 1, slide) if lesson.slides else ()),
        build_file_buttons(bool(lesson.slides)),
        *([build_link_control(opening)] if state.has_url and lesson.slides else ()),
        build_control("file", "lesson-file", _("Open a lesson's file"), {"kind": "replace_draft"}),
    ]


def build_file_buttons(can_save: bool) -> Block:
    new = build_button("new", _("Start a new lesson"), {"kind": "replace_draft"}, style="plain")
    return build_group("files", "row", [build_export_control("lesson")] * can_save + [new])


def _build_row(state: SessionState, index: int, slide: Slide) -> Block:
    """The slide on screen has the buttons, and its key follows it, so that they keep the focus."""
    label, is_current = (
        f"{index + 1}. {slide.translate_text(slide.title)}",
        index + 1 == state.lesson.slide,
    )
    event = {"kind": "open_slide", "value": index + 1}
    row = [build_button("select-slide", label, event, value=is_current, style="plain grow")]
    if is_current:
        row += [
            build_icon_button("up", _("Move up"), {"kind": "move_slide", "offset": -1}),
            build_icon_button("down", _("Move down"), {"kind": "move_slide", "offset": 1}),
            build_icon_button("trash", _("Delete"), {"kind": "delete_slide", "index": index}),
        ]
    return build_group("current" if is_current else f"row-{index}", "tight", row)


def _build_fields(index: int, slide: Slide) -> list[Block]:
    def build_field(kind: ControlKind, key: str, label: str, value: str) -> Control:
        event = {"kind": "edit_slide", "index": index, "key": key}
        value, style = slide.translate_text(value), "prose" * (key != "frames")
        return build_control(kind, f"{key}-{index}", label, event, value=value, style=style)

    fields: list[Block] = [
        build_field("field", "title", _("Title of the slide"), slide.title),
        build_field("textarea", "text", _("Text, in Markdown with $mathematics$"), slide.text),
        build_field("field", "question", _("A question, which hides the results"), slide.question),
    ]
    if slide.question or slide.explanation:
        fields.append(build_field("textarea", "explanation", _("Its answer"), slide.explanation))
    if slide.show in ("runs", "playground", "compare") and not slide.exercise:
        label = _("Frames for the clicker, such as 0, 1, 2, -1 (the last)")
        fields.append(build_field("field", "frames", label, ", ".join(map(str, slide.frames))))
    return fields
