"""The lessons on offer: the built-in ones, a course's own, and the textbooks' figures."""

import re
from functools import lru_cache
from pathlib import Path

from ...engine.analysis import textbook
from ...engine.validation import format_value
from ...engine.worlds.presets import ASSETS
from ...engine.worlds.world import World
from ..messages import _
from ..state.settings import Settings
from .experiments import SETUPS, Experiment
from .lesson import Lesson
from .reader import FORMAT, parse_lesson, read_lesson

# Names that no file has: the textbooks' figures, the user's own lesson, and one from a link.
TEXTBOOK, DRAFT, SHARED = "textbook", "draft", "shared"
_DIRECTORIES = (ASSETS / "lessons", Path("lessons"))  # the second is where the app was started


def list_lesson_paths() -> dict[str, Path]:
    """Every lesson's file, by its name without the number that orders it."""
    paths = [path for directory in _DIRECTORIES for path in sorted(directory.glob("*.toml"))]
    return {re.sub(r"^\d+-", "", path.stem): path for path in paths}


def list_chapters() -> list[tuple[str, dict[str, Lesson | ValueError]]]:
    """Each chapter's title and its lessons by name. A course's own chapters come first."""
    chapters: dict[tuple[bool, str], dict[str, Lesson | ValueError]] = {}
    for name, path in sorted(list_lesson_paths().items(), key=lambda item: item[1].name):
        try:
            lesson = load_lesson_file(path)
            chapters.setdefault((lesson.cover.is_built_in, lesson.chapter), {})[name] = lesson
        except ValueError as error:
            chapters.setdefault((False, ""), {})[name] = error
    return [(key[1], chapters[key]) for key in sorted(chapters, key=lambda key: key[0])]


def find_next_lesson(name: str) -> str:
    """The name of the next lesson that is not optional, or "" if there is none."""
    lessons = [pair for _title, chapter in list_chapters() for pair in chapter.items()]
    later = lessons[[key for key, _lesson in lessons].index(name) + 1 :]
    names = (key for key, one in later if not (isinstance(one, Lesson) and one.cover.optional))
    return next(names, "")


def load_lesson(name: str, source: str = "") -> Lesson:
    """From `source`, which is the text of a file, or else from the file called `name`."""
    if source or name == DRAFT:  # a new draft has a title and no slide
        # The editor checked its settings' effects. That is too slow to repeat for every link.
        return parse_lesson(source or f'format = {FORMAT}\ntitle = "{_("My lesson")}"', False)
    if not (path := list_lesson_paths().get(name)):
        raise ValueError(_("There is no lesson called {name}.", name=format_value(name)))
    return load_lesson_file(path)


def read_title(source: str) -> str:
    """Empty if `source` is not a valid lesson."""
    try:
        return load_lesson(DRAFT, source).title
    except ValueError:
        return ""


def load_lesson_file(path: Path) -> Lesson:
    """Saving the file takes effect at once."""
    return _read_cached(path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=256)
def _read_cached(path: Path, _modified_time: int) -> Lesson:
    return read_lesson(path)


def list_figures() -> dict[int, textbook.PrintedTable | Experiment]:
    """The printed tables and then the experiments, by the number that links store."""
    return dict(enumerate([*textbook.load_printed_tables(), *SETUPS], start=1))


def get_figure(number: int) -> textbook.PrintedTable | Experiment:
    """The first, if there is none of that number."""
    figures = list_figures()
    return figures.get(number, figures[1])


def set_up_figure(number: int) -> tuple[World, Settings]:
    """The Playground's world and settings that compute a table, or one curve of an experiment."""
    if isinstance(figure := get_figure(number), Experiment):
        return figure.set_up_playground()
    method = "value_iteration" if figure.policy == "optimal" else "policy_evaluation"
    frame = -1 if figure.sweeps is None else figure.sweeps
    return figure.world, Settings(gamma=figure.world.gamma, method=method, frame=frame)
