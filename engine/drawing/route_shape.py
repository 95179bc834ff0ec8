"""The geometry of a route, for the canvas and for SVG. A point is x + yj, in cell widths."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .theme import CELL

MAX_OUTLINED_CELLS = 1100  # on a larger map, a route is a plain line
_SIDES = (1, 1j, -1, -1j)  # clockwise


class RouteShape(NamedTuple):
    outline: str  # an SVG path round the cells, open where the route crosses a border
    dotted: str  # an SVG path along the gaps, where wind or a jump skips cells
    discs: list[tuple[float, float, int, int]]  # x, y, and the state and action that each shows
    dots: list[tuple[float, float]]  # crossings that are not in the direction of their action


def build_route_shape(
    states: Sequence[int],
    actions: Sequence[int],
    width: int,
    directions: Sequence[Sequence[int]],
    has_q: bool = False,
) -> RouteShape:
    """With `has_q`, there are no discs or dots, since action values stand at the borders."""
    centers = [complex(state % width + 0.5, state // width + 0.5) for state in states]
    crossed, shape, dotted = set[tuple[complex, complex]](), RouteShape("", "", [], []), []
    for (start, end), state, action in zip(pairwise(centers), states, actions, strict=False):
        offset, (row, column) = end - start, directions[action]
        crossed |= {(start, offset), (end, -offset)}
        middle = start + offset / 2
        if offset and offset == complex(column, row):
            shape.discs.append((middle.real, middle.imag, state, action))
        elif 0 < abs(offset) < 2:
            shape.dots.append((middle.real, middle.imag))
        elif offset:
            first, last = _find_facing_corners(start, end)
            shape.dots.extend((point.real, point.imag) for point in (first, last))
            dotted.append(f"M{_format_point(first)}H{last.real:g}V{last.imag:g}")
    outline = "".join(_trace_cell(center, crossed) for center in dict.fromkeys(centers))
    shape = shape._replace(outline=outline if len(states) > 1 else "", dotted="".join(dotted))
    return shape._replace(discs=[], dots=[]) if has_q else shape


def _find_facing_corners(start: complex, end: complex) -> tuple[complex, complex]:
    """A line between corners runs in the gaps, and so crosses no number."""
    offset = end - start
    across, down = (0.5 if part >= 0 else -0.5 for part in (offset.real, offset.imag))
    facing = complex(-across if offset.real else across, -down if offset.imag else down)
    return start + complex(across, down), end + facing


def _trace_cell(center: complex, crossed: set[tuple[complex, complex]]) -> str:
    """Each side that the route does not cross, with a round corner between two such sides."""
    radius, parts = CELL["radius"] + CELL["gap"] / 2, []
    for side in _SIDES:
        if (center, side) in crossed:
            continue
        along = side * 1j
        has_first_corner, has_last_corner = ((center, s) not in crossed for s in (-along, along))
        corner = center + (side + along) / 2
        first = corner - along * (1 - radius * has_first_corner)
        last = corner - along * radius * has_last_corner
        parts.append(f"M{_format_point(first)}L{_format_point(last)}")
        if has_last_corner:
            parts.append(f"A{radius:g} {radius:g} 0 0 1 {_format_point(corner - side * radius)}")
    return "".join(parts)


def _format_point(point: complex) -> str:
    return f"{point.real:g} {point.imag:g}"
