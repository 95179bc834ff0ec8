"""Events that open a lesson, and move through its slides."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...engine.worlds.presets import ASSETS
from ..lessons import catalog, progress
from ..lessons.lesson import PAGES_BY_SHOW, Lesson, Slide
from ..payload.types import Event
from ..state.session_state import LessonState, Request, SessionState
from ..state.settings import Settings
from .handlers import HANDLERS, LESSON_HANDLERS, register_handler
from .manual_control import refresh_manual_control, start_manual_control

_FORMER_FIRST_LESSON = "expectation"  # a released link to it may have no name
# Today's number of each slide of 0.3.0, in the lessons that have gained slides since.
_MOVED_SLIDES = {
    **dict.fromkeys(("return", "model"), (1, 3, 4, 5, 6)),
    **dict.fromkeys(("visits", "off-policy", "bias-variance", "generalisation"), (1, 2, 4, 5, 6)),
    **dict.fromkeys(("improvement", "cliff", "dqn"), (1, 2, 3, 4, 6)),
    "expectation": (3, 4, 6, 7, 8),
    "action-values": (1, 2, 5, 6, 7),
    "n-steps": (1, 3, 5, 6),
    "exploration": (1, 2, 4, 5, 6, 7),
    "maximisation-bias": (1, 2, 3, 5, 6),
}


def load_slide(state: SessionState) -> tuple[Lesson, Slide]:
    """The slide on screen. Its number is clamped, since a file may have been shortened."""
    lesson = catalog.load_lesson(state.lesson.name, state.lesson.source)
    state.lesson.slide = max(min(state.lesson.slide, len(lesson.slides)), 1)
    return lesson, lesson.slides[state.lesson.slide - 1] if lesson.slides else lesson.cover


def create_slide_state(state: SessionState, slide: Slide) -> SessionState:
    """The session as it would be with the slide's first board open on the slide's page."""
    world, settings = slide.set_up_board(0, state.lesson.changes)
    page = PAGES_BY_SHOW.get(slide.show, "playground")
    shown = replace(state, world=world, settings=settings, page=page, drawer="", own_values=None)
    shown.manual_control, shown.trial = state.lesson.manual_control, None
    if slide.show == "steering" and world.mdp.start.any():
        refresh_manual_control(shown)
        shown.manual_control = state.lesson.manual_control = (
            shown.manual_control or start_manual_control(shown, **slide.walk)
        )
    elif slide.show == "episodes":
        request_id = f"{state.lesson.name} {state.lesson.slide}"
        shown.trial = Request("trial", shown.setup, shown.position, request_id)
    return shown


def restore_lesson(
    state: SessionState, fields: Mapping[str, str], saved: Mapping[str, Any]
) -> None:
    """From a URL's `fields`, and from what its link has `saved` of a lesson."""
    changes, guess = dict(saved.get("settings", {})), saved.get("guess")
    guess = guess if isinstance(guess, int) else None
    Settings().apply_changes(changes)
    name = fields.get("lesson", _FORMER_FIRST_LESSON * (guess is not None))[:100]
    source = str(saved.get("source", ""))
    own_drafts = state.storage.read_text(catalog.DRAFT), *state.past_drafts, *state.future_drafts
    if source and (name != catalog.DRAFT or source not in own_drafts):
        name = catalog.SHARED
    if name != state.lesson.name or (name == catalog.SHARED and source != state.lesson.source):
        start_lesson(state, name, source)
    texts = fields.get("slide", "")[:3], fields.get("figure", "")[:3]
    number, figure = (int(text) if text.isdecimal() else 1 for text in texts)
    if guess is not None and "slide" not in fields:  # a link from before lessons had slides
        with suppress(ValueError):  # the page reports a faulty lesson
            slides = enumerate(load_slide(state)[0].slides, start=1)
            number = next((number for number, slide in slides if slide.question), 1)
    elif saved and "lines" not in saved and _is_built_in(name):  # a link from 0.3.0
        number = dict(enumerate(_MOVED_SLIDES.get(name, ()), start=1)).get(number, number)
    _select_slide(state, number)
    state.lesson = replace(state.lesson, changes=changes, guess=guess, figure=figure)
    if isinstance(line_count := saved.get("lines"), int):
        state.lesson.line_count = max(line_count, 1)
    if name == catalog.DRAFT and saved.get("editor"):
        state.expanded.add("editor")


def _is_built_in(name: str) -> bool:
    path = catalog.list_lesson_paths().get(name)
    return bool(path and path.is_relative_to(ASSETS))


def start_lesson(state: SessionState, name: str, source: str = "") -> None:
    source = state.storage.read_text(catalog.DRAFT) if name == catalog.DRAFT else source
    state.lesson = LessonState(name, source=source)


def _select_slide(state: SessionState, number: int) -> None:
    """Each slide keeps its guess, its controls and its answers while the lesson is open."""
    old = state.lesson
    old.visited_slides[old.slide] = old
    old.refused_texts = {}
    fresh = LessonState(old.name, number, source=old.source, visited_slides=old.visited_slides)
    state.lesson = old.visited_slides.get(number, fresh)


def record_progress(state: SessionState) -> None:
    """After each event on this page: keep the position and the answers in the browser."""
    work = state.lesson
    if work.name in ("", catalog.TEXTBOOK) or work.before_handout:
        return
    try:
        lesson, slide = load_slide(state)
    except ValueError:  # the page reports a faulty lesson
        return
    if not work.source:
        is_read = not slide.question or work.guess is not None
        progress.record_position(state.storage, work.name, work.slide, len(lesson.slides), is_read)
    if not slide.is_exercise or state.is_presenting:
        return
    if work.has_stored_attempt:
        progress.record_attempt(state.storage, slide, work.attempt)
    else:
        work.attempt, work.has_stored_attempt = progress.read_attempt(state.storage, slide), True


@register_handler
def open_lesson(state: SessionState, event: Event) -> None:
    """At `slide`, or else where it was left."""
    state.show_page("lessons")
    name = str(event["value"])[:100]
    if not ("slide" in event and name == state.lesson.name):
        start_lesson(state, name)
    _select_slide(state, int(event.get("slide") or progress.read_position(state.storage, name)[0]))
    state.drawer = ""
    state.expanded = state.expanded | {"editor"} if event.get("edits") else state.expanded


@register_handler
def open_next_lesson(state: SessionState, _event: Event) -> None:
    """After the last lesson comes the table of contents."""
    start_lesson(state, catalog.find_next_lesson(state.lesson.name))


@register_handler
def open_slide(state: SessionState, event: Event) -> None:
    """The slide `value`, or the one at `offset` from the slide on screen."""
    number = int(event["value"]) if "value" in event else state.lesson.slide + int(event["offset"])
    if 1 <= number <= len(load_slide(state)[0].slides):
        _select_slide(state, number)


@register_handler
def open_figure(state: SessionState, event: Event) -> None:
    state.lesson = LessonState(catalog.TEXTBOOK, figure=int(event["value"]))


@register_handler
def guess_answer(state: SessionState, event: Event) -> None:
    slide = load_slide(state)[1]
    state.lesson.guess = int(event["value"])
    if not (slide.frames or "frame" in slide.settings or slide.show in PAGES_BY_SHOW):
        state.lesson.changes = {**state.lesson.changes, "frame": -1}
        state.request_playback()


@register_handler
def open_in_playground(state: SessionState, _event: Event) -> None:
    """Or on the page that the slide shows."""
    slide = None if state.lesson.name == catalog.TEXTBOOK else load_slide(state)[1]
    if slide and not slide.textbook:
        world, settings = slide.set_up_board(0, state.lesson.changes)
        settings = replace(settings, scale=1.0, shift=0.0)
    else:
        world, settings = catalog.set_up_figure(slide.textbook if slide else state.lesson.figure)
    state.remember_world()
    state.replace_all(world, settings)
    state.show_page(PAGES_BY_SHOW.get(slide.show if slide else "", "playground"))


def _move_on_slide(state: SessionState, event: Event) -> None:
    HANDLERS[event["kind"]](create_slide_state(state, load_slide(state)[1]), event)


LESSON_HANDLERS |= dict.fromkeys(("move_agent", "move_towards"), _move_on_slide)
