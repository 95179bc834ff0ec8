"""A lesson, and the worlds and settings that it sets up. docs/lessons.md describes its file."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...engine.worlds.editing import random_world, rescale
from ...engine.worlds.world import World
from ..messages import current_language, translate_text
from ..registry import Parameter
from ..state.settings import SETTINGS, Settings
from .texts import list_placeholders

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": lambda a, b: math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12),
}


class LessonBoard(NamedTuple):
    title: str
    world: World | None  # None is a random map, whose side is the setting `size`
    changes: Mapping[str, Any]


class Figure(NamedTuple):
    """A metric of one board, perhaps under other settings."""

    metric: str
    board: int = 0
    changes: Mapping[str, Any] = {}


class Claim(NamedTuple):
    """Each side is a number, or the name of a figure."""

    text: str
    left: str | float
    comparison: str
    right: str | float


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    choices: list[str]
    answer: str
    equation: str
    text: str  # its figures are for the lesson's own settings
    boards: list[LessonBoard]
    live: str = ""  # its figures follow the controls
    detail: str = "convergence"
    controls: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    settings: Mapping[str, Any] = field(default_factory=dict)
    figures: Mapping[str, Figure] = field(default_factory=dict)

    format: int = 1
    chapter: str = ""
    curves: list[str] = field(default_factory=list)
    stops: Mapping[str, Sequence[float]] = field(default_factory=dict)  # of controls' sliders
    translations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # text → language
    is_built_in: bool = False  # its translations are in the app's catalogues

    @property
    def is_markdown(self) -> bool:
        return self.format > 1

    def translate_text(self, text: str) -> str:
        if self.is_built_in:
            return translate_text(text)
        return self.translations.get(text, {}).get(current_language.get(), text)

    def list_quoted_figures(self) -> list[str]:
        """The names in its claims, and in its texts in every language."""
        texts = [self.question, self.text, self.live]
        texts += [one for text in texts for one in self.translations.get(text, {}).values()]
        names = [name for text in texts for name in list_placeholders(text, self.is_markdown)]
        sides = [side for claim in self.claims for side in (claim.left, claim.right)]
        return names + [side for side in sides if isinstance(side, str)]

    def list_views(self, index: int, views: Sequence[str]) -> list[str]:
        """Those of a method's `views` that a board can show."""
        excluded = {"exact", "successor"} if len(self.boards) > 1 else set()
        return [
            view for view in views if view not in excluded and not (index and view == "matrices")
        ]

    def get_control(self, name: str) -> Parameter:
        if not (stops := self.stops.get(name)):
            return SETTINGS[name]
        return replace(SETTINGS[name], stops=stops, stop_labels=stops[:: -(-len(stops) // 7)])

    def get_figure(self, name: str) -> Figure:
        """A metric's own name is that metric of the first board."""
        return self.figures.get(name, Figure(name))

    def set_up_board(
        self, index: int, controls: Mapping[str, Any], changes: Mapping[str, Any] | None = None
    ) -> tuple[World, Settings]:
        """Later layers win: the world's γ, the lesson, `controls`, the board, and `changes`."""
        board = self.boards[index]
        first = {"gamma": board.world.gamma} if board.world else {}
        layers = {**first, **self.settings, **controls, **board.changes, **(changes or {})}
        settings = Settings(tuned=False).apply_changes(layers)
        world = board.world or random_world(settings.size, settings.size, 0.1)
        if (settings.scale, settings.shift) != (1, 0):
            world = rescale(world, settings.scale, settings.shift)
        return world, settings
