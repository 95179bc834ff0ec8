"""The editor of the user's own lesson. The slide beside it is its preview."""

from dataclasses import replace

from ...viewmodel.lessons.catalog import DRAFT
from ...viewmodel.lessons.challenges import CELL_LIMIT, CONTROLS
from ...viewmodel.lessons.drafts import list_recent_drafts
from ...viewmodel.lessons.effects import find_unused_names, generate_reachable_settings
from ...viewmodel.lessons.lesson import Lesson, Slide
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_icon_button,
    build_input,
    build_options,
    build_text,
)
from ...viewmodel.payload.types import Block, Control, ControlKind
from ...viewmodel.registry import Parameter
from ...viewmodel.state.session_state import LessonState, SessionState
from ...viewmodel.state.settings import SETTINGS
from ..drawers.share import build_export_control, build_link_control


def build_editor(state: SessionState, lesson: Lesson, slide: Slide) -> list[Block]:
    heading: list[Block] = [
        build_text(_("Your own lesson"), "title"),
        build_icon_button("undo", _("Undo"), {"kind": "undo_edit"}, not state.past_drafts),
        build_icon_button("redo", _("Redo"), {"kind": "redo_edit"}, not state.future_drafts),
        build_icon_button("close", _("Close"), {"kind": "toggle_section", "name": "editor"}),
    ]
    event, value = {"kind": "rename_draft"}, lesson.title
    rows = [_build_row(state, index, one) for index, one in enumerate(lesson.slides)]
    hint = _("To add a screen from any page, choose Share and then Add to lesson.")
    opening = replace(state, lesson=LessonState(DRAFT, source=state.lesson.source), expanded=set())
    return [
        build_group("title", "tight", heading),
        build_control("field", "lesson-title", _("Title of the lesson"), event, value=value),
        build_group("slides", "column tight slide-list", rows),
        build_button("insert", _("Add a text slide"), {"kind": "insert_slide"}, icon="plus"),
        build_text(hint, "quiet"),
        *(_build_fields(state.lesson, slide) if lesson.slides else ()),
        build_file_buttons(bool(lesson.slides)),
        *([build_link_control(opening)] if state.has_url and lesson.slides else ()),
        build_control("file", "lesson-file", _("Open a lesson's file"), {"kind": "replace_draft"}),
        *_build_recent_menu(state),
    ]


def _build_recent_menu(state: SessionState) -> list[Block]:
    labels = {str(i): label for i, (label, _source) in enumerate(list_recent_drafts(state.storage))}
    title, event = _("Your earlier lessons"), {"kind": "open_recent_draft"}
    options = build_options({"": _("Choose one to open it"), **labels})
    menu = build_control("select", "recent", title, event, value="", options=options, style="wide")
    return [menu] if labels else []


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
            build_icon_button("trash", _("Delete"), {"kind": "delete_slide"}),
        ]
    return build_group("current" if is_current else f"row-{index}", "tight", row)


def _build_fields(work: LessonState, slide: Slide) -> list[Block]:
    def build_field(kind: ControlKind, key: str, label: str, value: str) -> Control:
        event, value = {"kind": "edit_slide", "key": key}, work.refused_texts.get(key, value)
        style = "prose" * (key != "frames")
        return build_control(kind, f"{key}-{work.slide}", label, event, value=value, style=style)

    def build_text_field(kind: ControlKind, key: str, label: str) -> Control:
        return build_field(kind, key, label, slide.translate_text(getattr(slide, key)))

    fields: list[Block] = [
        build_text_field("field", "title", _("Title of the slide")),
        build_text_field("textarea", "text", _("Text, in Markdown with $mathematics$")),
        build_text_field("field", "question", _("A question, which hides the results")),
    ]
    choices = list(map(slide.translate_text, slide.choices))
    if slide.question:
        fields.append(
            build_field("textarea", "choices", _("Choices, one a line"), "\n".join(choices))
        )
    if choices:
        fields.append(
            build_control(
                "select",
                "answer",
                _("The right choice"),
                {"kind": "edit_slide", "key": "answer"},
                value=str(slide.choices.index(slide.answer)),
                options=build_options({str(index): text for index, text in enumerate(choices)}),
                style="wide",
            )
        )
    if slide.question or slide.explanation:
        fields.append(build_text_field("textarea", "explanation", _("Its answer")))
    if slide.show in ("runs", "playground", "compare") and not (slide.is_exercise or slide.example):
        label = _("Frames for the clicker, such as 0, 1, 2, -1 (the last)")
        fields.append(build_field("field", "frames", label, ", ".join(map(str, slide.frames))))
    if toggles := _build_slider_toggles(slide):
        fields += [build_text(_("Sliders on the slide"), "subheading"), *toggles]
    return fields


def _build_slider_toggles(slide: Slide) -> list[Block]:
    def build_toggle(parameter: Parameter, kind: str, is_on: bool) -> Block:
        key, event = f"slider-{parameter.name}", {"kind": kind, "name": parameter.name}
        return build_control("toggle", key, parameter.get_title(), event, value=is_on)

    if challenge := slide.challenge:
        toggles = [
            build_toggle(one, "edit_challenge", name in challenge.controls)
            for name, one in CONTROLS.items()
        ]
        return [
            *toggles,
            build_input(CELL_LIMIT, challenge.cells, {"kind": "edit_challenge"}, "inline"),
        ]
    if not (slide.has_world or slide.graph) or slide.textbook or slide.show == "discount":
        return []
    settings = slide.build_settings(0, {})
    boards = settings.list_compared_methods() if slide.show == "compare" else [settings]
    names = ["gamma", *(one.name for board in boards for one in board.list_primary_parameters())]
    names = ["gamma"] if slide.graph or slide.exercise else [*names, *slide.controls]
    unused = find_unused_names(names, generate_reachable_settings(slide))
    return [
        build_toggle(SETTINGS[name], "toggle_slider", name in slide.controls)
        for name in dict.fromkeys(names)
        if name not in unused
    ]
