"""Events that step through a lesson: Next, a presenter's clicker, and the slides of a handout."""

from ..lessons.lesson import Slide
from ..payload.types import Event
from ..state.session_state import LessonState, SessionState
from ..state.settings import POSITIONS
from .handlers import register_handler
from .lessons import guess_answer, load_slide, open_slide

_ALL_LINES = 10**6


@register_handler
def set_presenting(state: SessionState, event: Event) -> None:
    """A presentation starts with every answer hidden. The controls on screen stay as they are."""
    state.is_presenting, old = bool(event["value"]), state.lesson
    if state.is_presenting:
        changes = {name: value for name, value in old.changes.items() if name not in POSITIONS}
        state.lesson = LessonState(old.name, old.slide, changes, None, old.figure, old.source)
        state.drawer = ""
    else:  # the student's own answers return
        old.visited_slides, old.has_stored_attempt = {}, False


def _reveal_slide(work: LessonState, slide: Slide) -> None:
    """Go to where the clicker leaves the slide."""
    work.guess = -1 if slide.question and work.guess is None else work.guess
    work.line_count = _ALL_LINES
    work.attempt.worked_entry = 0 if slide.is_exercise else None
    if slide.frames:
        work.changes = {**work.changes, slide.frame_setting: slide.frames[-1]}


@register_handler
def step_lecture(state: SessionState, event: Event) -> None:
    """The answer, then each line of a calculation, then each frame, then the next slide."""
    (lesson, slide), work, is_forward = load_slide(state), state.lesson, event["offset"] > 0
    is_hidden = bool(slide.question) and work.guess is None
    current = slide.build_settings(0, work.changes)[slide.frame_setting]
    earlier = [k for k in slide.frames if k >= 0 and (k < current or current < 0)]
    later = [k for k in slide.frames if current >= 0 and (k > current or k < 0)]
    last_line = slide.count_lines(work.changes)
    line_count = min(work.line_count, last_line) + (1 if is_forward else -1)
    if is_forward and is_hidden:
        guess_answer(state, {"value": -1})
    elif slide.is_exercise and not is_hidden and is_forward == (work.attempt.worked_entry is None):
        work.attempt.worked_entry = 0 if is_forward else None
    elif not is_hidden and 1 <= line_count <= last_line:
        work.line_count = line_count
    elif not is_hidden and (frames := later[:1] if is_forward else earlier[-1:]):
        work.changes = {**work.changes, slide.frame_setting: frames[0]}
    elif not is_forward and work.guess is not None:
        work.guess = None
    elif 1 <= (number := work.slide + (1 if is_forward else -1)) <= len(lesson.slides):
        open_slide(state, {"value": number})
        if not is_forward:  # so that the clicker goes back through all of its stops
            _reveal_slide(state.lesson, lesson.slides[number - 1])


@register_handler
def press_next(state: SessionState, _event: Event) -> None:
    """The next line of a calculation, or else the next slide. A question may stay unanswered."""
    slide, work = load_slide(state)[1], state.lesson
    is_hidden = bool(slide.question) and work.guess is None
    if not is_hidden and work.line_count < slide.count_lines(work.changes):
        work.line_count += 1
    else:
        open_slide(state, {"offset": 1})


@register_handler
def show_handout_slide(state: SessionState, event: Event) -> None:
    """The slide `value` as it is printed: complete, and with its answers if `hasAnswers`."""
    own = state.lesson.before_handout or state.lesson
    state.lesson = LessonState(own.name, int(event["value"]), source=own.source, before_handout=own)
    slide, state.drawer = load_slide(state)[1], ""
    if event["hasAnswers"] or not (slide.question or slide.is_exercise):
        _reveal_slide(state.lesson, slide)


@register_handler
def close_handout(state: SessionState, _event: Event) -> None:
    state.lesson = state.lesson.before_handout or state.lesson
