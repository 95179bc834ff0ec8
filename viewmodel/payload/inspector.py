"""Assembles an inspector. Frames that differ only in their numbers share one layout."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..formatting import format_number
from ..messages import translate_text
from .types import Inspector, InspectorLayout, InspectorLine, Token

type Tokens = Iterable[str | Token]

_FRACTIONS = {1 / 3: "⅓", 2 / 3: "⅔", 1 / 6: "⅙", 1 / 9: "⅑"}


class InspectorBuilder:
    def __init__(self) -> None:
        self._layout_indices: dict[Hashable, int] = {}
        self._layouts: list[InspectorLayout] = []
        self._frames: list[tuple[int, Sequence[float]]] = []

    def add_frame(
        self,
        key: Hashable,
        build_layout: Callable[[], InspectorLayout],
        numbers: Sequence[float] = (),
    ) -> None:
        """`build_layout` is called only for the first frame with this `key`."""
        if key not in self._layout_indices:
            self._layout_indices[key] = len(self._layouts)
            self._layouts.append(build_layout())
        self._frames.append((self._layout_indices[key], numbers))

    def build_inspector(self) -> Inspector:
        numbers = np.zeros((len(self._frames), max(len(row) for _index, row in self._frames)))
        for target, (_index, row) in zip(numbers, self._frames, strict=True):
            target[: len(row)] = row
        indices = [index for index, _row in self._frames]
        return Inspector(layouts=self._layouts, layoutIndices=indices, numbers=numbers)


def build_layout(
    state: int, title: list[Token], rule: str, lines: list[InspectorLine]
) -> InspectorLayout:
    return InspectorLayout(
        state=state,
        nextState=None,
        title=title,
        rule=rule,
        neighborCaption=[],
        neighbors=[],
        actions=[],
        largeCells=[],
        connector="",
        lines=lines,
    )


def build_line(style: Any, *terms: str | Tokens, label: str = "", note: str = "") -> InspectorLine:
    """A plain string is a token with no role."""
    converted = [
        [(token, "") if isinstance(token, str) else token for token in tokens]
        for tokens in ([term] if isinstance(term, str) else term for term in terms)
    ]
    return InspectorLine(style=style, label=label, terms=converted, note=note)


def fill_message(message: str, **fields: Token) -> list[Token]:
    """The translated message, with a token in place of each {named} placeholder."""
    parts = re.split(r"\{(\w+)\}", translate_text(message))
    return [fields[part] if index % 2 else (part, "") for index, part in enumerate(parts) if part]


def format_probability(probability: float) -> str:
    matches = (text for exact, text in _FRACTIONS.items() if abs(probability - exact) < 1e-12)
    return next(matches, format_number(probability, 4))
