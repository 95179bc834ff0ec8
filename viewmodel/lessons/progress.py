"""What the browser keeps of a student's work: the position in each lesson, and the answers."""

import zlib
from contextlib import suppress
from typing import Any

from ..state.session_state import Attempt
from ..state.storage import BrowserStorage
from .challenges import change_world
from .lesson import Slide

# Lists in the browser's storage.
_FINISHED_LESSONS = "finished-lessons"  # of names
_POSITIONS = "lesson-positions"  # of [name, slide number, numbers of the slides that were read]
_ATTEMPTS = "exercise-attempts"  # of [the slide's checksum, the fields of an `Attempt`...]
_MAX_ENTRIES = 200


def _find_entry(storage: BrowserStorage, list_name: str, key: object) -> list[Any]:
    entries = (one for one in storage.read_list(list_name) if isinstance(one, list))
    return next((entry[1:] for entry in entries if entry[:1] == [key]), [])


def _write_entry(storage: BrowserStorage, list_name: str, key: object, *fields: Any) -> None:
    if _find_entry(storage, list_name, key) != list(fields):
        entries = (one for one in storage.read_list(list_name) if isinstance(one, list))
        others = [entry for entry in entries if entry[:1] != [key]]
        storage.write_list(list_name, [*others, [key, *fields]][-_MAX_ENTRIES:])


def is_finished(storage: BrowserStorage, name: str) -> bool:
    return name in storage.read_list(_FINISHED_LESSONS)


def read_position(storage: BrowserStorage, name: str) -> tuple[int, set[int]]:
    """The number of the slide at which the lesson reopens, and those of the slides read."""
    match _find_entry(storage, _POSITIONS, name):
        case [int(number), list(read_numbers)]:
            return number, {one for one in read_numbers if isinstance(one, int)}
    return 1, set()


def record_position(
    storage: BrowserStorage, name: str, number: int, slide_count: int, is_read: bool
) -> None:
    """A lesson is finished once every slide has been read. From its end it reopens at slide 1."""
    read_numbers = read_position(storage, name)[1] | ({number} if is_read else set())
    if read_numbers >= set(range(1, slide_count + 1)):
        if not is_finished(storage, name):
            storage.write_list(_FINISHED_LESSONS, [*storage.read_list(_FINISHED_LESSONS), name])
        number = 1 if number == slide_count else number
    _write_entry(storage, _POSITIONS, name, number, sorted(read_numbers))


def _compute_checksum(slide: Slide) -> int:
    """Answers follow a slide that moves, and do not outlive a change of its problem."""
    keys = ("world", "settings", "boards", "exercise", "challenge")
    return zlib.crc32(ascii([slide.table.get(key) for key in keys]).encode())


def read_attempt(storage: BrowserStorage, slide: Slide) -> Attempt:
    """An empty one if there is none, or if it is damaged."""
    with suppress(ValueError, TypeError, OverflowError):
        variant, cells, *tables, rules = _find_entry(storage, _ATTEMPTS, _compute_checksum(slide))
        answers, checked = ({int(index): str(text) for index, text in one} for one in tables)
        attempt = Attempt(abs(int(variant)), answers, checked or None)
        attempt.rules, attempt.painted_cells = dict(rules), set(map(int, cells))
        if slide.challenge:
            change_world(
                slide.challenge, slide.set_up_challenge(), attempt.rules, attempt.painted_cells
            )
        return attempt
    return Attempt()


def record_attempt(storage: BrowserStorage, slide: Slide, attempt: Attempt) -> None:
    tables = attempt.answers, attempt.checked_answers or {}, attempt.rules
    fields = sorted(attempt.painted_cells), *(list(map(list, one.items())) for one in tables)
    _write_entry(storage, _ATTEMPTS, _compute_checksum(slide), attempt.variant, *fields)
