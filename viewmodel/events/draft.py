"""Events that edit the draft: the user's own lesson, whose file the browser keeps."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...engine.worlds.toml_files import decode_text
from ..formatting import parse_number
from ..lessons.catalog import DRAFT, TEXTBOOK, load_lesson
from ..lessons.lesson import Lesson
from ..lessons.reader import FORMAT, parse_lesson
from ..lessons.slide_reader import MEASURES
from ..lessons.texts import escape_placeholders
from ..lessons.writer import capture_screen, capture_walk, copy_slide, format_lesson
from ..messages import _, current_language, ngettext
from ..payload.types import Event
from ..state.session_state import SessionState
from ..state.undo import MAX_UNDO_STEPS
from .handlers import LESSON_HANDLERS, register_handler
from .lessons import load_slide, start_lesson

MAX_DRAFT_BYTES = 300_000  # so that its link is within `links.MAX_LENGTH` even uncompressed
type Table = dict[str, Any]


def _copy_lesson(lesson: Lesson) -> tuple[Table, list[Table]]:
    names = {key: value for key, value in lesson.cover.table.items() if key in ("title", "chapter")}
    return {"format": FORMAT} | names, [copy_slide(slide, {}) for slide in lesson.slides]


@contextmanager
def _edit_draft(state: SessionState) -> Iterator[tuple[Table, list[Table]]]:
    """Yields the file's keys and its slides. A change that makes them invalid is refused."""
    keys, slides = _copy_lesson(load_lesson(DRAFT, state.storage.read_text(DRAFT)))
    yield keys, slides
    _record_draft(state, format_lesson(keys, slides))


def _record_draft(state: SessionState, source: str) -> None:
    _check_length(source.encode("utf-8", "replace"))
    parse_lesson(source)
    if source != (previous := state.storage.read_text(DRAFT)):
        state.past_drafts, state.future_drafts = (
            [*state.past_drafts, previous][-MAX_UNDO_STEPS:],
            [],
        )
        _store_draft(state, source)


def _check_length(data: bytes) -> None:
    if len(data) > MAX_DRAFT_BYTES:
        raise ValueError(_("The editor holds a lesson of at most 300 kB."))


def _store_draft(state: SessionState, source: str) -> None:
    state.storage.changes[DRAFT] = source
    if state.lesson.name == DRAFT:
        number, guess = state.lesson.slide, state.lesson.guess
        start_lesson(state, DRAFT)
        state.lesson.slide, state.lesson.guess = number, guess


@register_handler
def capture_slide(state: SessionState, _event: Event) -> None:
    """Append the screen to the draft."""
    with _edit_draft(state) as (_keys, slides):
        if state.page != "lessons":
            slides.append(capture_screen(state))
        elif state.lesson.name == TEXTBOOK:
            slides.append({"title": _("Textbook figures"), "textbook": state.lesson.figure})
        else:
            slide = copy_slide(load_slide(state)[1], state.lesson.changes)
            slides.append(slide | capture_walk(state.lesson.manual_control))
    state.notice = ngettext(
        "This screen was added. Your lesson has {count} slide.",
        "This screen was added. Your lesson has {count} slides.",
        len(slides),
    )


@register_handler
def insert_slide(state: SessionState, _event: Event) -> None:
    """A slide with only text, after the one on screen."""
    with _edit_draft(state) as (_keys, slides):
        slides.insert(state.lesson.slide, {"title": _("New slide")})
    state.lesson.slide += 1


@register_handler
def edit_slide(state: SessionState, event: Event) -> None:
    """Set `key` of the slide at `index`, or of the file if there is no `index`."""
    key, text = event["key"], str(event["value"]).strip()
    with _edit_draft(state) as (keys, slides):
        table = slides[event["index"]] if "index" in event else keys
        value: Any = text
        if key == "frames":
            value = [parse_number(part) for part in re.split(r"[\s,，、;]+", text) if part]
        elif key != "title":  # braces that name no figure are text, so no typing is refused
            value = escape_placeholders(text, [*MEASURES, *table.get("figures", ())])
        if isinstance(table.get(key), dict):  # the other languages stay
            value = table[key] | {current_language.get(): value}
        table[key] = value


@register_handler
def move_slide(state: SessionState, event: Event) -> None:
    """The slide on screen, by `offset`."""
    index = state.lesson.slide - 1
    with _edit_draft(state) as (_keys, slides):
        target = min(max(index + event["offset"], 0), len(slides) - 1)
        slides.insert(target, slides.pop(index))
    state.lesson.slide = target + 1


@register_handler
def delete_slide(state: SessionState, event: Event) -> None:
    with _edit_draft(state) as (_keys, slides):
        del slides[event["index"]]
    state.lesson.guess = None


@register_handler
def replace_draft(state: SessionState, event: Event) -> None:
    """By the file in `value`, or else by the lesson's `source`, or else by an empty lesson."""
    source = state.lesson.source if event.get("copies") else ""
    if "value" in event:
        _check_length(data := base64.b64decode(event["value"]))
        source = decode_text(data) or "\n"  # an empty file is an error, not an empty lesson
    had_draft = bool(state.storage.read_text(DRAFT))
    _record_draft(state, format_lesson(*_copy_lesson(load_lesson(DRAFT, source))))
    start_lesson(state, DRAFT)
    state.expanded.add("editor")
    state.notice = _("Undo brings back the lesson that you had before.") * had_draft


def _restore_draft(state: SessionState, event: Event) -> None:
    """Undo and Redo. The user's own world is not on this page, so they never change it."""
    stacks = state.past_drafts, state.future_drafts
    source_stack, target_stack = stacks if event["kind"] == "undo_edit" else stacks[::-1]
    if source_stack and state.lesson.name == DRAFT:
        target_stack.append(state.storage.read_text(DRAFT))
        _store_draft(state, source_stack.pop())


LESSON_HANDLERS |= dict.fromkeys(("undo_edit", "redo_edit"), _restore_draft)
