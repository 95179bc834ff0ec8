"""Assembles an inspector. Frames that differ only in their numbers share one layout."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..formatting import format_number
from .types import Inspector, InspectorLayout, InspectorLine, Token

_DIGITS = 4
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

    def add_layout(self, state: int, rule: str, lines: list[InspectorLine]) -> None:
        """A frame whose numbers are written out in its own lines."""
        self.add_frame(object(), lambda: InspectorLayout(state=state, rule=rule, lines=lines))

    def build_inspector(self) -> Inspector:
        numbers = np.zeros((len(self._frames), max(len(row) for _index, row in self._frames)))
        for target, (_index, row) in zip(numbers, self._frames, strict=True):
            target[: len(row)] = row
        indices = [index for index, _row in self._frames]
        return Inspector(layouts=self._layouts, layoutIndices=indices, numbers=numbers)


def build_line(
    style: Any,
    *terms: str | Iterable[str | Token],
    label: str = "",
    result: Iterable[str | Token] = (),
    selector: int | None = None,
    next_states: Iterable[int] = (),
) -> InspectorLine:
    """A plain string is a token with no colour."""

    def convert_tokens(tokens: Iterable[str | Token]) -> list[Token]:
        return [(token, "") if isinstance(token, str) else token for token in tokens]

    return InspectorLine(
        style=style,
        label=label,
        terms=[convert_tokens([term] if isinstance(term, str) else term) for term in terms],
        result=convert_tokens(result),
        selector=selector,
        nextStates=list(next_states),
    )


def build_token(value: float, role: str) -> Token:
    """A number in the colour of its symbol in the rule."""
    if role == "probability":
        matches = (text for exact, text in _FRACTIONS.items() if abs(value - exact) < 1e-12)
        return next(matches, format_number(value, _DIGITS)), role
    return format_number(value, 7 if role == "discount" and value > 0.999 else _DIGITS), role
