"""Events of the exercise on a slide."""

from ..payload.types import Event
from ..state.session_state import Attempt, SessionState
from .handlers import register_handler

_MAX_ENTRIES = _MAX_ANSWER_LENGTH = 40


@register_handler
def set_answer(state: SessionState, event: Event) -> None:
    """`value` is a typed number, or one digit for each chosen action."""
    if event["index"] in range(_MAX_ENTRIES):
        state.lesson.attempt.answers[event["index"]] = str(event["value"])[:_MAX_ANSWER_LENGTH]


@register_handler
def check_answers(state: SessionState, _event: Event) -> None:
    attempt = state.lesson.attempt
    attempt.checked_answers, attempt.worked_entry = dict(attempt.answers), None


@register_handler
def show_working(state: SessionState, event: Event) -> None:
    """Of the entry `value`. None hides the working and the answers."""
    state.lesson.attempt.worked_entry = None if event["value"] is None else int(event["value"])


@register_handler
def vary_exercise(state: SessionState, _event: Event) -> None:
    state.lesson.attempt = Attempt(state.lesson.attempt.variant + 1)
