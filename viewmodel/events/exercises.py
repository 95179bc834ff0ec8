"""Events of the exercise on a slide."""

from ..lessons.challenges import CONTROLS, change_world
from ..payload.types import Event
from ..state.session_state import Attempt, SessionState
from .handlers import LESSON_HANDLERS, register_handler
from .lessons import load_slide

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


def _change_challenge(state: SessionState, rules: dict[str, float], cells: set[int]) -> None:
    slide = load_slide(state)[1]
    if slide.challenge:
        change_world(slide.challenge, slide.set_up_challenge(), rules, cells)
        state.lesson.attempt = Attempt(rules=rules, painted_cells=cells)


@register_handler
def set_challenge_rule(state: SessionState, event: Event) -> None:
    attempt, value = state.lesson.attempt, CONTROLS[event["name"]].read_typed_value(event["value"])
    _change_challenge(state, attempt.rules | {event["name"]: value}, attempt.painted_cells)


@register_handler
def reset_challenge(state: SessionState, _event: Event) -> None:
    _change_challenge(state, {}, set())


def _paint_challenge(state: SessionState, event: Event) -> None:
    attempt, width = state.lesson.attempt, load_slide(state)[1].set_up_challenge().shape[1]
    states, painted = (
        {row * width + column for row, column in event["cells"]},
        attempt.painted_cells,
    )
    is_erasing = event["brush"]["role"] == "floor"
    _change_challenge(state, attempt.rules, painted - states if is_erasing else painted | states)


LESSON_HANDLERS["paint_cells"] = _paint_challenge
