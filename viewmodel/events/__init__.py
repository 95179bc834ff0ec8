"""`apply_event`: the one place where a session's state changes."""

from contextlib import nullcontext

from ..messages import _, translate_error
from ..payload.types import Event
from ..state.session_state import SessionState
from ..state.settings import POSITIONS
from ..state.world_library import autosave_world
from . import (
    code,
    draft,
    exercises,
    homework,
    lessons,
    manual_control,
    map_import,
    navigation,
    presentation,
    settings,
    world,
)
from .handlers import HANDLERS, LESSON_HANDLERS

__all__ = [
    "NAVIGATION_EVENTS",
    "apply_event",
    "code",
    "draft",
    "exercises",
    "homework",
    "lessons",
    "manual_control",
    "map_import",
    "navigation",
    "presentation",
    "settings",
    "world",
]

# Each adds an entry to the browser's history. Every other event replaces the current entry.
NAVIGATION_EVENTS = {
    "open_page",
    "open_world",
    "open_assignment",
    "open_checker_world",
    "open_lesson",
    "open_next_lesson",
    "open_slide",
    "open_figure",
    "open_in_playground",
    "press_next",
    *("import_file", "import_text", "confirm_legend", "make_random_map"),
}
_HISTORY_EVENTS = ("undo_edit", "redo_edit")
# The worlds that these give can be had again, so they are not saved among the recent ones at once.
_OPENING_EVENTS = (
    *("open_page", "open_assignment", "open_checker_world"),
    "open_url",
    "open_world",
    "open_in_playground",
    "make_random_map",
)


def apply_event(state: SessionState, event: Event) -> None:
    """Make the change, or else leave the state as it is and set `state.error`."""
    if event.get("name") not in tuple(POSITIONS):  # the pointer and playback set these
        state.error = state.notice = ""
        state.export = None
        state.jobs.drop_failed_jobs()
    try:
        handler = (HANDLERS | LESSON_HANDLERS if state.page == "lessons" else HANDLERS)[
            event["kind"]
        ]
        is_edit = event["kind"] not in _OPENING_EVENTS
        is_undoable = event["kind"] not in _HISTORY_EVENTS and state.is_open
        with state.record_change(bool(event.get("isDragging"))) if is_undoable else nullcontext():
            before = state.world, state.settings.gamma
            handler(state, event)
        if is_edit and before != (state.world, state.settings.gamma):
            autosave_world(state.storage, state.saved_world)
        if state.page == "lessons":
            lessons.record_progress(state)
        manual_control.refresh_manual_control(state)
    except ValueError as error:
        state.error = translate_error(error)
    except LookupError, TypeError, OverflowError:
        state.error = _("The page sent a request that this gridsweep cannot read. Reload it.")
