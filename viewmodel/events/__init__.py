"""`apply_event`: the one place where a session's state changes."""

from contextlib import nullcontext

from ..messages import _, translate_error
from ..payload.types import Event
from ..state.session_state import SessionState
from ..state.settings import POSITIONS
from . import (
    draft,
    exercises,
    homework,
    lessons,
    manual_control,
    map_import,
    navigation,
    settings,
    world,
)
from .handlers import HANDLERS, LESSON_HANDLERS

__all__ = [
    "NAVIGATION_EVENTS",
    "apply_event",
    "draft",
    "exercises",
    "homework",
    "lessons",
    "manual_control",
    "map_import",
    "navigation",
    "settings",
    "world",
]

# Each adds an entry to the browser's history. Every other event replaces the current entry.
NAVIGATION_EVENTS = {
    "open_page",
    "open_world",
    "open_lesson",
    "open_next_lesson",
    "open_slide",
    "open_figure",
    "open_in_playground",
}
_HISTORY_EVENTS = ("undo_edit", "redo_edit")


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
        is_undoable = event["kind"] not in _HISTORY_EVENTS and state.is_open
        with state.record_change(bool(event.get("isDragging"))) if is_undoable else nullcontext():
            handler(state, event)
        manual_control.refresh_manual_control(state)
    except ValueError as error:
        state.error = translate_error(error)
    except LookupError, TypeError, OverflowError:
        state.error = _("The page sent a request that this gridsweep cannot read. Reload it.")
