"""A lesson's slides, and the worlds and settings that they set up. See docs/lessons.md."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...engine.model.mdp import MDP
from ...engine.worlds.editing import random_world, rescale
from ...engine.worlds.world import World
from ..messages import current_language, translate_text
from ..registry import Parameter
from ..state.settings import SETTINGS, Settings
from .calculations import Calculation
from .challenges import Challenge
from .examples import Example
from .texts import list_placeholders

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": lambda a, b: math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12),
}
# The values of the key `show` that one of the app's pages draws, and that page.
PAGES_BY_SHOW = {
    **dict.fromkeys(("playground", "steering", "episodes"), "playground"),
    "discount": "discount",
    "compare": "compare",
}


class LessonBoard(NamedTuple):
    title: str
    world: World | None  # None is a random map, whose side is the setting `size`
    changes: Mapping[str, Any]


GRAPH_METRICS = ("cell_value", "gamma", "horizon")


class MetricReference(NamedTuple):
    """A metric of one board, perhaps under other settings."""

    metric: str
    board: int = 0
    changes: Mapping[str, Any] = {}


class Claim(NamedTuple):
    """Each side is a number, or the name of a metric."""

    text: str
    left: str | float
    comparison: str
    right: str | float


@dataclass(frozen=True, eq=False)
class Slide:
    """Each field up to `table` is a key of the lesson's file."""

    title: str
    boards: list[LessonBoard]
    show: str
    detail: str
    chapter: str = ""
    text: str = ""
    question: str = ""
    choices: list[str] = field(default_factory=list)
    answer: str = ""
    equation: str = ""
    explanation: str = ""
    live: str = ""  # its metrics follow the controls; the others are for the slide's own settings
    arrows: str = "default"
    diagram: str = ""
    graph: MDP | None = None
    textbook: int = 0
    frames: list[int] = field(default_factory=list)  # at which the clicker stops
    curves: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    settings: Mapping[str, Any] = field(default_factory=dict)
    figures: Mapping[str, MetricReference] = field(default_factory=dict)
    stops: Mapping[str, Sequence[float]] = field(default_factory=dict)  # of controls' sliders
    exercise: Mapping[str, Any] = field(default_factory=dict)  # arguments of `create_exercise`
    walk: Mapping[str, Any] = field(default_factory=dict)  # arguments of `start_manual_control`
    example: Example | None = None
    challenge: Challenge | None = None
    marks: list[int] = field(default_factory=list)  # outlined cells, and their rows of the matrices
    pseudocode: bool = False
    terms: list[tuple[str, str]] = field(default_factory=list)  # and their definitions
    optional: bool = False  # of a whole lesson

    table: Mapping[str, Any] = field(default_factory=dict)  # its keys, with the file's defaults
    translations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # text → language
    images: Mapping[str, str] | None = None  # data URLs by file name; None before format 3
    is_built_in: bool = False  # its translations are in the app's catalogues
    has_world: bool = True  # otherwise its board is a placeholder

    @property
    def is_exercise(self) -> bool:
        return bool(self.exercise or self.challenge)

    @property
    def frame_setting(self) -> str:
        """The setting that the timeline moves."""
        return "substep" if self.settings.get("opened") and self.show == "playground" else "frame"

    def translate_text(self, text: str) -> str:
        if self.is_built_in:
            return translate_text(text)
        return self.translations.get(text, {}).get(current_language.get(), text)

    def list_markdown_texts(self) -> list[str]:
        """In every language."""
        texts = [self.text, self.question, self.explanation, self.live]
        return texts + [one for text in texts for one in self.translations.get(text, {}).values()]

    def list_quoted_metrics(self) -> list[str]:
        names = [name for text in self.list_markdown_texts() for name in list_placeholders(text)]
        sides = [side for claim in self.claims for side in (claim.left, claim.right)]
        return list(dict.fromkeys(names + [side for side in sides if isinstance(side, str)]))

    def list_views(self, index: int, views: Sequence[str]) -> list[str]:
        """Those of a method's `views` that a board can show."""
        excluded = {"exact", "successor"} if len(self.boards) > 1 else set()
        return [
            view for view in views if view not in excluded and not (index and view == "matrices")
        ]

    def get_control(self, name: str) -> Parameter:
        if not (stops := self.stops.get(name)):
            return SETTINGS[name]
        labels = stops[:: -(-len(stops) // 7)]
        return replace(SETTINGS[name], stops=stops, stop_labels=labels, locate_stop=None)

    def get_metric_reference(self, name: str) -> MetricReference:
        """A metric's own name is that metric of the first board."""
        return self.figures.get(name, MetricReference(name))

    def count_lines(self, controls: Mapping[str, Any]) -> int:
        """Those of its worked example that Next reveals."""
        if not self.example or self.example.revealed:
            return 0
        return len(Calculation(self.example, *self.set_up_board(0, controls)).list_lines())

    def set_up_challenge(self) -> World:
        """The world in which the challenge starts, with its γ."""
        world, settings = self.set_up_board(0, {})
        return replace(world, gamma=settings.gamma)

    def build_settings(
        self, index: int, controls: Mapping[str, Any], changes: Mapping[str, Any] | None = None
    ) -> Settings:
        """Later layers win: the world's γ, the slide, `controls`, the board, and `changes`."""
        board = self.boards[index]
        first = {"gamma": board.world.gamma} if board.world else {}
        frame = {self.frame_setting: self.frames[0]} if self.frames else {}
        layers = {**first, **self.settings, **frame, **controls, **board.changes, **(changes or {})}
        return Settings(tuned=False).apply_changes(layers)

    def set_up_board(
        self, index: int, controls: Mapping[str, Any], changes: Mapping[str, Any] | None = None
    ) -> tuple[World, Settings]:
        settings = self.build_settings(index, controls, changes)
        world = self.boards[index].world or random_world(settings.size, settings.size, 0.1)
        if (settings.scale, settings.shift) != (1, 0):
            world = rescale(world, settings.scale, settings.shift)
        return world, settings


class Lesson(NamedTuple):
    cover: Slide  # the file's own keys, of which `title` and `chapter` name the lesson
    slides: list[Slide]

    @property
    def title(self) -> str:
        return self.cover.translate_text(self.cover.title)

    @property
    def chapter(self) -> str:
        return translate_text(self.cover.translate_text(self.cover.chapter))
