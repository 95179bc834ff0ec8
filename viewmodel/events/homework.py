"""Events of the homework checker and of the worksheets."""

from ..exercises.options import WORKSHEET_OPTIONS
from ..exercises.readings import READING_OPTIONS
from ..messages import _
from ..payload.types import Event
from ..state.session_state import SessionState
from .handlers import register_handler

_MAX_HOMEWORK_LENGTH = 1_000_000


@register_handler
def check_homework(state: SessionState, event: Event) -> None:
    if len(text := str(event["value"])) > _MAX_HOMEWORK_LENGTH:
        raise ValueError(_("The app reads at most 1 MB of text. The Python engine takes more."))
    state.homework, state.homework_reading = text, {}


@register_handler
def set_homework_reading(state: SessionState, event: Event) -> None:
    option = READING_OPTIONS[event["name"]]
    state.homework_reading[option.name] = option.validate_value(event["value"])


@register_handler
def set_worksheet_option(state: SessionState, event: Event) -> None:
    state.worksheet[event["name"]] = WORKSHEET_OPTIONS[event["name"]].read_typed_value(
        event["value"]
    )
