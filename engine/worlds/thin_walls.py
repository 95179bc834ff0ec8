"""Thin walls, which stand between two cells."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from ..errors import WorldError
from ..model.layout import ThinWall
from ..validation import format_value
from .motion import DIRECTIONS

SIDES = ("left", "down", "right", "up")


def convert_walls(walls: Any, height: int, width: int) -> tuple[ThinWall, ...]:
    """Sorted, and each named once, from the cell to its left or above it.

    A wall on the edge of the map is dropped, since the edge already blocks.
    """
    if not isinstance(walls, Sequence | set) or isinstance(walls, str):
        raise WorldError('walls must be a list, such as [[0, 1, "right"], [2, 0, "down"]].')
    converted = set()
    for wall in walls:
        row, column, side = _read_wall(wall, height, width)
        down, right = DIRECTIONS[side]
        if 0 <= row + down < height and 0 <= column + right < width:
            converted.add((row + min(down, 0), column + min(right, 0), "down" if down else "right"))
    return tuple(sorted(converted))


def _read_wall(wall: Any, height: int, width: int) -> ThinWall:
    is_list = isinstance(wall, list | tuple)
    text = f"[{', '.join(map(format_value, wall[:4]))}]" if is_list else format_value(wall)
    match wall:
        case [Integral() as row, Integral() as column, str(side)] if bool not in map(type, wall):
            if side.strip().lower() not in SIDES:
                raise WorldError(
                    "The wall {wall} has an unknown side. The sides are {sides}.",
                    wall=text,
                    sides=", ".join(SIDES),
                )
            if not (0 <= int(row) < height and 0 <= int(column) < width):
                raise WorldError(
                    "The wall {wall} is outside the {height}×{width} map.",
                    wall=text,
                    height=height,
                    width=width,
                )
            return int(row), int(column), side.strip().lower()
    raise WorldError(
        'walls has {wall}, but a wall is [row, column, side], such as [0, 1, "right"].', wall=text
    )
