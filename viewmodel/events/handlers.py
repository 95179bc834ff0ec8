"""The table from an event's kind to its handler."""

from collections.abc import Callable

from ..payload.types import Event
from ..state.session_state import SessionState

type Handler = Callable[[SessionState, Event], None]

HANDLERS: dict[str, Handler] = {}
LESSON_HANDLERS: dict[str, Handler] = {}  # on the Lessons page, these replace those of HANDLERS


def register_handler(handler: Handler) -> Handler:
    """The function's name is the kind of event that it handles."""
    HANDLERS[handler.__name__] = handler
    return handler
