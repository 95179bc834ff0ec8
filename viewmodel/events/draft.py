"""Events that edit the draft: the user's own lesson, whose file the browser keeps."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...engine.worlds.toml_files import decode_text
from ..formatting import parse_number
from ..lessons import drafts
from ..lessons.catalog import DRAFT, TEXTBOOK, load_lesson
from ..lessons.challenges import CELL_LIMIT
from ..lessons.effects import list_available_metrics
from ..lessons.lesson import Lesson, Slide
from ..lessons.reader import COVER_KEYS, FORMAT, parse_lesson
from ..lessons.texts import escape_placeholders
from ..lessons.writer import (
    capture_challenge,
    capture_screen,
    copy_shown_slide,
    copy_slide,
    format_lesson,
)
from ..messages import _, current_language, ngettext
from ..payload.types import Event
from ..state.session_state import SessionState
from ..state.undo import MAX_UNDO_STEPS
from .handlers import LESSON_HANDLERS, register_handler
from .lessons import load_slide, start_lesson

type Table = dict[str, Any]


def _copy_cover(lesson: Lesson) -> Table:
    names = {key: value for key, value in lesson.cover.table.items() if key in COVER_KEYS}
    return {"format": FORMAT} | names


def _list_tables(lesson: Lesson) -> list[Table]:
    """Of a draft, whose slides inherit nothing but the title."""
    tables = (slide.table.items() for slide in lesson.slides)
    return [{key: value for key, value in table if key not in COVER_KEYS[1:]} for table in tables]


@contextmanager
def _edit_draft(state: SessionState) -> Iterator[tuple[Table, list[Table]]]:
    """Yields the file's keys and its slides. A change that makes them invalid is refused."""
    lesson = load_lesson(DRAFT, state.storage.read_text(DRAFT))
    keys, slides = _copy_cover(lesson), _list_tables(lesson)
    yield keys, slides
    _record_draft(state, format_lesson(keys, slides))


@contextmanager
def _edit_shown_slide(state: SessionState) -> Iterator[tuple[list[Table], int]]:
    """Yields the slides, and the index of the one on screen, which another tab may have moved."""
    shown, index = _list_tables(load_slide(state)[0]), state.lesson.slide - 1
    with _edit_draft(state) as (_keys, slides):
        if (found := drafts.find_slide(shown, index, slides)) is None:
            slides.insert(found := min(index, len(slides)), shown[index])
        yield slides, found
    state.lesson.slide = found + 1


def _record_draft(state: SessionState, source: str) -> None:
    _check_length(source.encode("utf-8", "replace"))
    load_lesson(DRAFT, source)
    if source != (previous := state.storage.read_text(DRAFT)):
        state.past_drafts = [*state.past_drafts, previous][-MAX_UNDO_STEPS:]
        state.future_drafts, state.storage.changes[DRAFT] = [], source
    _show_draft(state)


def _check_length(data: bytes) -> None:
    if len(data) > drafts.MAX_DRAFT_BYTES:
        raise ValueError(_("The editor holds a lesson of at most 300 kB."))


def _show_draft(state: SessionState) -> None:
    if (old := state.lesson).name == DRAFT:
        start_lesson(state, DRAFT)
        state.lesson.slide, state.lesson.guess = old.slide, old.guess
        state.lesson.refused_texts = old.refused_texts


@register_handler
def refresh_draft(state: SessionState, _event: Event) -> None:
    """After another tab has changed the draft. The same slide stays on screen."""
    if state.lesson.name == DRAFT and state.lesson.source != state.storage.read_text(DRAFT):
        shown, index = _list_tables(load_slide(state)[0]), state.lesson.slide - 1
        _show_draft(state)
        stored = _list_tables(load_slide(state)[0])
        if shown and (found := drafts.find_slide(shown, index, stored)) is not None:
            state.lesson.slide = found + 1


@register_handler
def capture_slide(state: SessionState, event: Event) -> None:
    """Append the screen to the draft, or with `asChallenge` the route on it."""
    with _edit_draft(state) as (_keys, slides):
        if event.get("asChallenge"):
            slides.append(capture_challenge(state))
        elif state.page != "lessons":
            slides.append(capture_screen(state))
        elif state.lesson.name == TEXTBOOK:
            slides.append({"title": _("Textbook figures"), "textbook": state.lesson.figure})
        else:
            slides.append(copy_shown_slide(load_slide(state)[1], state.lesson))
    state.notice = ngettext(
        "This screen was added. Your lesson has {count} slide.",
        "This screen was added. Your lesson has {count} slides.",
        len(slides),
    )


@register_handler
def insert_slide(state: SessionState, event: Event) -> None:
    """A slide with only text, after the one on screen."""
    refresh_draft(state, event)
    with _edit_draft(state) as (_keys, slides):
        slides.insert(state.lesson.slide, {"title": _("New slide")})
    state.lesson.slide, state.lesson.refused_texts = min(state.lesson.slide + 1, len(slides)), {}
    state.expanded.add("editor")  # an empty draft shows it without being asked


@register_handler
def rename_draft(state: SessionState, event: Event) -> None:
    refresh_draft(state, event)
    with _edit_draft(state) as (keys, _slides):
        keys["title"] = _replace_text(keys.get("title"), str(event["value"]).strip())


def _replace_text(old: object, text: str) -> Any:
    """The versions in other languages stay."""
    return old | {current_language.get(): text} if isinstance(old, dict) else text


@register_handler
def edit_slide(state: SessionState, event: Event) -> None:
    """Set `key` of the slide on screen. The field keeps a text that is refused."""
    slide, key, text = load_slide(state)[1], event["key"], str(event["value"]).strip()
    state.lesson.refused_texts[key] = str(event["value"])
    with _edit_shown_slide(state) as (slides, index):
        table = slides[index] | _convert_field(slide, slides[index], key, text)
        slides[index] = {key: value for key, value in table.items() if value or key == "title"}
    del state.lesson.refused_texts[key]


def _convert_field(slide: Slide, table: Table, key: str, text: str) -> Table:
    """The keys that change when the editor's field `key` gets `text`."""
    choices = list(table.get("choices", ()))
    right_index = slide.choices.index(slide.answer) if slide.choices else 0
    match key:
        case "frames":
            return {key: [parse_number(part) for part in re.split(r"[\s,，、;]+", text) if part]}
        case "choices":
            known = dict(zip(map(slide.translate_text, slide.choices), choices, strict=True))
            lines = dict.fromkeys(filter(None, map(str.strip, text.splitlines())))
            edited = [known.get(line, line) for line in lines]
            if choices and choices[right_index] in edited:
                right_index = edited.index(choices[right_index])
            return {key: edited, "answer": edited and edited[min(right_index, len(edited) - 1)]}
        case "answer":
            return {key: choices[int(text)]}
        case "question" if not text:
            return dict.fromkeys((key, "choices", "answer"))
        case "text" | "question" | "explanation":  # braces that name no metric here are text
            text = escape_placeholders(text, list_available_metrics(slide))
    return {key: _replace_text(table.get(key), text)}


@register_handler
def toggle_slider(state: SessionState, event: Event) -> None:
    """Add the control `name` to the slide on screen, or remove it."""
    name = event["name"]
    with _edit_shown_slide(state) as (slides, index):
        table = slides[index]
        others = [other for other in table.get("controls", ()) if other != name]
        table["controls"] = others + [name] * bool(event["value"])
        if stops := table.get("stops"):
            table["stops"] = {other: one for other, one in stops.items() if other != name}


@register_handler
def edit_challenge(state: SessionState, event: Event) -> None:
    """Allow or forbid the control `name`, or set the number of cells that may be painted."""
    name, value = event["name"], event["value"]
    with _edit_shown_slide(state) as (slides, index):
        table = slides[index]["challenge"] = dict(slides[index]["challenge"])
        solution = table.get("solution", {})
        if name == CELL_LIMIT.name:
            table[name] = CELL_LIMIT.read_typed_value(value)
            is_needed = len(solution.get(name, ())) > table[name]
        else:
            others = [other for other in table.get("controls", ()) if other != name]
            table["controls"], is_needed = others + [name] * bool(value), name in solution
        if is_needed:  # the stored solution is no longer allowed
            del table["solution"]


@register_handler
def move_slide(state: SessionState, event: Event) -> None:
    """The slide on screen, by `offset`."""
    with _edit_shown_slide(state) as (slides, index):
        target = min(max(index + event["offset"], 0), len(slides) - 1)
        slides.insert(target, slides.pop(index))
    state.lesson.slide = target + 1


@register_handler
def delete_slide(state: SessionState, _event: Event) -> None:
    with _edit_shown_slide(state) as (slides, index):
        del slides[index]
    state.lesson.guess, state.lesson.refused_texts = None, {}


@register_handler
def replace_draft(state: SessionState, event: Event) -> None:
    """By the file in `value`, or else by the lesson's `source`, or else by an empty lesson."""
    lesson = load_lesson(DRAFT, state.lesson.source if event.get("copies") else "")
    if "value" in event:
        _check_length(data := base64.b64decode(event["value"]))
        lesson = parse_lesson(decode_text(data))
    slides = [copy_slide(slide, {}) for slide in lesson.slides]
    _switch_draft(state, format_lesson(_copy_cover(lesson), slides))


@register_handler
def open_recent_draft(state: SessionState, event: Event) -> None:
    _switch_draft(state, drafts.list_recent_drafts(state.storage)[int(event["value"])][1])


def _switch_draft(state: SessionState, source: str) -> None:
    previous = state.storage.read_text(DRAFT)
    _record_draft(state, source)
    start_lesson(state, DRAFT)
    state.expanded.add("editor")
    try:
        lesson = load_lesson(DRAFT, previous)
        count = len(lesson.slides)
        label = count and f"{lesson.title} · {ngettext('{count} slide', '{count} slides', count)}"
    except ValueError:  # it may name a course's world that is missing today
        label = _("My lesson")
    if label and previous != source:
        drafts.remember_draft(state.storage, label, previous, source)
        state.notice = _("The lesson that you had before is under Your earlier lessons.")


def _restore_draft(state: SessionState, event: Event) -> None:
    """Undo and Redo. The user's own world is not on this page, so they never change it."""
    stacks = state.past_drafts, state.future_drafts
    source_stack, target_stack = stacks if event["kind"] == "undo_edit" else stacks[::-1]
    if source_stack and state.lesson.name == DRAFT:
        target_stack.append(state.storage.read_text(DRAFT))
        state.storage.changes[DRAFT], state.lesson.refused_texts = source_stack.pop(), {}
        _show_draft(state)


LESSON_HANDLERS |= dict.fromkeys(("undo_edit", "redo_edit"), _restore_draft)
