"""The lessons on offer: the built-in ones, a course's own, and the textbooks' figures."""

import re
from functools import lru_cache
from pathlib import Path

from ...engine.analysis import textbook
from ...engine.worlds.presets import ASSETS
from ...engine.worlds.world import World
from ..state.settings import Settings
from .experiments import SETUPS, Experiment
from .lesson import Lesson
from .reader import read_lesson

TEXTBOOK = "textbook"
_DIRECTORIES = (ASSETS / "lessons", Path("lessons"))  # the second is where the app was started


def list_lesson_paths() -> dict[str, Path]:
    """Every lesson's file, by its name without the number that orders it."""
    paths = [path for directory in _DIRECTORIES for path in sorted(directory.glob("*.toml"))]
    return {re.sub(r"^\d+-", "", path.stem): path for path in paths}


def load_lesson(name: str) -> Lesson:
    """The first lesson, if there is none of that name."""
    paths = list_lesson_paths()
    return load_lesson_file(paths.get(name) or next(iter(paths.values())))


def load_lesson_file(path: Path) -> Lesson:
    """Saving the file takes effect at once."""
    return _read_cached(path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=256)
def _read_cached(path: Path, _modified_time: int) -> Lesson:
    return read_lesson(path)


def list_figures() -> dict[int, textbook.Figure | Experiment]:
    """The printed tables and then the experiments, by the number that links store."""
    return dict(enumerate([*textbook.load_figures(), *SETUPS], start=1))


def get_figure(number: int) -> textbook.Figure | Experiment:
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
