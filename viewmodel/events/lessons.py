"""Events that open a lesson, and move through its slides."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..lessons import catalog
from ..lessons.lesson import PAGES_BY_SHOW, Lesson, Slide
from ..payload.types import Event
from ..state.session_state import LessonState, Request, SessionState
from ..state.settings import Settings
from ..state.world_library import remember_world
from .handlers import HANDLERS, LESSON_HANDLERS, register_handler
from .manual_control import refresh_manual_control, start_manual_control

FINISHED_LESSONS = "finished-lessons"  # a list of names in the browser's storage
_FORMER_FIRST_LESSON = "expectation"  # a released link to it may have no name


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
    _select_slide(state, number)
    state.lesson = replace(state.lesson, changes=changes, guess=guess, figure=figure)


def start_lesson(state: SessionState, name: str, source: str = "") -> None:
    source = state.storage.read_text(catalog.DRAFT) if name == catalog.DRAFT else source
    state.lesson = LessonState(name, source=source)


def _select_slide(state: SessionState, number: int) -> None:
    """Each slide keeps its guess, its controls and its answers while the lesson is open."""
    old = state.lesson
    old.visited_slides[old.slide] = old
    fresh = LessonState(old.name, number, source=old.source, visited_slides=old.visited_slides)
    state.lesson = old.visited_slides.get(number, fresh)


def _mark_if_finished(state: SessionState) -> None:
    (lesson, slide), work = load_slide(state), state.lesson
    is_open = slide.question and work.guess is None
    if work.slide == len(lesson.slides) and not (is_open or work.source):
        names = [name for name in state.storage.read_list(FINISHED_LESSONS) if name != work.name]
        state.storage.write_list(FINISHED_LESSONS, [*names, work.name])


@register_handler
def open_lesson(state: SessionState, event: Event) -> None:
    state.show_page("lessons")
    start_lesson(state, str(event["value"])[:100])
    state.drawer = ""
    state.expanded = state.expanded | {"editor"} if event.get("edits") else state.expanded


@register_handler
def open_next_lesson(state: SessionState, _event: Event) -> None:
    """After the last one, the table of contents."""
    names = [name for _title, lessons in catalog.list_chapters() for name in lessons]
    start_lesson(state, [*names, ""][names.index(state.lesson.name) + 1])


@register_handler
def open_slide(state: SessionState, event: Event) -> None:
    """The slide `value`, or the one at `offset` from the slide on screen."""
    number = int(event["value"]) if "value" in event else state.lesson.slide + int(event["offset"])
    if 1 <= number <= len(load_slide(state)[0].slides):
        _select_slide(state, number)
        _mark_if_finished(state)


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
    _mark_if_finished(state)


@register_handler
def step_lecture(state: SessionState, event: Event) -> None:
    """A presenter's clicker: the answer, then each of the slide's frames, then the next slide."""
    (lesson, slide), work, is_forward = load_slide(state), state.lesson, event["offset"] > 0
    is_hidden = bool(slide.question) and work.guess is None
    current = slide.set_up_board(0, work.changes)[1][slide.frame_setting]
    earlier = [k for k in slide.frames if k >= 0 and (k < current or current < 0)]
    later = [k for k in slide.frames if current >= 0 and (k > current or k < 0)]
    if is_forward and is_hidden:
        guess_answer(state, {"value": -1})
    elif slide.exercise and not is_hidden and is_forward == (work.attempt.worked_entry is None):
        work.attempt.worked_entry = 0 if is_forward else None
    elif not is_hidden and (frames := later[:1] if is_forward else earlier[-1:]):
        work.changes = {**work.changes, slide.frame_setting: frames[0]}
    elif not is_forward and work.guess is not None:
        work.guess = None
    elif 1 <= (number := work.slide + (1 if is_forward else -1)) <= len(lesson.slides):
        open_slide(state, {"value": number})


@register_handler
def open_in_playground(state: SessionState, _event: Event) -> None:
    """Or on the page that the slide shows."""
    slide = None if state.lesson.name == catalog.TEXTBOOK else load_slide(state)[1]
    if slide and not slide.textbook:
        world, settings = slide.set_up_board(0, state.lesson.changes)
        settings = replace(settings, scale=1.0, shift=0.0)
    else:
        world, settings = catalog.set_up_figure(slide.textbook if slide else state.lesson.figure)
    remember_world(state.storage, state.world)
    state.replace_all(world, settings)
    state.show_page(PAGES_BY_SHOW.get(slide.show if slide else "", "playground"))


def _move_on_slide(state: SessionState, event: Event) -> None:
    HANDLERS[event["kind"]](create_slide_state(state, load_slide(state)[1]), event)


LESSON_HANDLERS |= dict.fromkeys(("move_agent", "move_towards"), _move_on_slide)
