"""Events that open a page, a URL, a lesson or a drawer."""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from ...engine.validation import format_value
from ..lessons.catalog import TEXTBOOK, load_lesson, set_up_figure
from ..messages import LANGUAGES, _, match_language
from ..payload.types import Event
from ..state.links import decode_link
from ..state.session_state import PAGES, LessonState, SessionState
from ..state.settings import Settings
from ..state.world_library import remember_world
from .handlers import register_handler


@register_handler
def open_url(state: SessionState, event: Event) -> None:
    """A link, a reload or the Back button. Links of version 1 have their fields in the query."""
    query, _hash, fragment = str(event["value"]).removeprefix("?").partition("#")
    fields = dict(parse_qsl(query) + parse_qsl(fragment))
    is_first = not state.is_open
    state.is_open = True
    if is_first:  # Back does not take back a choice of language
        state.language = match_language([fields.get("lang", "")])
    _show_page(state, fields["page"] if fields.get("page") in PAGES else "playground")
    if state.page == "lessons":
        figure = fields.get("figure", "")[:3]
        state.lesson = LessonState(
            fields.get("lesson", "")[:100], figure=int(figure) if figure.isdecimal() else 1
        )
    if "w" not in fields:
        if is_first and state.page == "playground":
            state.request_playback()
        return
    link = decode_link(fields["w"])
    if link.world != state.world:
        remember_world(state.storage, state.world)
    state.replace_all(link.world, link.settings)
    if state.page == "lessons":
        state.lesson = _restore_lesson(state.lesson, dict(link.lesson))


def _restore_lesson(lesson: LessonState, saved: dict[str, Any]) -> LessonState:
    changes, guess = dict(saved.get("settings", {})), saved.get("guess")
    Settings().apply_changes(changes)
    return replace(lesson, changes=changes, guess=guess if isinstance(guess, int) else None)


def _show_page(state: SessionState, page: str) -> None:
    if page != state.page:
        state.page, state.drawer, state.steering = page, "", None


@register_handler
def open_page(state: SessionState, event: Event) -> None:
    if event["value"] in PAGES:
        _show_page(state, event["value"])


@register_handler
def open_lesson(state: SessionState, event: Event) -> None:
    state.lesson = LessonState(str(event["value"])[:100])


@register_handler
def open_figure(state: SessionState, event: Event) -> None:
    state.lesson = LessonState(TEXTBOOK, figure=int(event["value"]))


@register_handler
def guess_answer(state: SessionState, event: Event) -> None:
    changes = {**state.lesson.changes, "frame": -1}
    state.lesson = replace(state.lesson, guess=int(event["value"]), changes=changes)
    state.request_playback()


@register_handler
def open_in_playground(state: SessionState, _event: Event) -> None:
    if state.lesson.name == TEXTBOOK:
        world, settings = set_up_figure(state.lesson.figure)
    else:
        world, settings = load_lesson(state.lesson.name).set_up_board(0, state.lesson.changes)
        settings = replace(settings, frame=-1, scale=1.0, shift=0.0)
    remember_world(state.storage, state.world)
    state.replace_all(world, settings)
    _show_page(state, "playground")


@register_handler
def toggle_drawer(state: SessionState, event: Event) -> None:
    """A drawer's kind, such as "edit", closes any of its tabs."""
    is_open = event["drawer"] in (state.drawer, state.drawer.partition("-")[0])
    state.drawer, state.map_import = "" if is_open else str(event["drawer"]), None


@register_handler
def open_drawer(state: SessionState, event: Event) -> None:
    state.drawer = str(event["value"])


@register_handler
def toggle_section(state: SessionState, event: Event) -> None:
    state.expanded ^= {str(event["name"])[:100]}


@register_handler
def set_language(state: SessionState, event: Event) -> None:
    if event["value"] not in LANGUAGES:
        raise ValueError(
            _("There is no language called {name}.", name=format_value(event["value"]))
        )
    state.language = event["value"]
