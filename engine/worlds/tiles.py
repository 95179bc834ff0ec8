"""Tiles, the built-in legend, and the size limit of a map."""

import string
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from ..errors import WorldError
from .motion import Slip

type Cell = tuple[int, int]  # a row and a column

MAX_CELLS = 1_000_000
TILE_KINDS = ("floor", "wall", "terminal", "jump")
RESERVED_CHARACTERS = ",;\"'\\=[]"  # these separate or quote the cells of a pasted map


@dataclass(frozen=True)
class Tile:
    """What a symbol stands for.

    Args:
        kind: "floor", "wall", "terminal" or "jump".
        reward: By default the world's `step` for a floor, and otherwise 0.
        to: A jump's (row, column), or several such cells, which are equally likely.
        goal: Whether a terminal is a goal or a hole. By default it is a goal if its symbol is G
            or its reward is positive.
        slip: A floor's own slip, which replaces the world's for the moves that start there.

    A `World` checks its tiles, and raises `WorldError` for an invalid one.
    """

    kind: str
    reward: float | None = None
    to: Cell | tuple[Cell, ...] | None = None
    goal: bool | None = None
    slip: float | Slip | None = None

    def __post_init__(self) -> None:
        given: object = self.to
        if isinstance(given, list | tuple):
            cells = tuple(tuple(one) if isinstance(one, list) else one for one in given)
            object.__setattr__(self, "to", cells)

    @property
    def targets(self) -> tuple[Cell, ...]:
        """The cells on which a jump may land; none for another tile."""
        to: Any = self.to or ()
        return to if all(isinstance(one, tuple) for one in to) else (to,)


BUILT_IN_TILES: Mapping[str, Tile] = MappingProxyType(
    {
        ".": Tile("floor"),
        "F": Tile("floor"),
        "S": Tile("floor"),
        "#": Tile("wall"),
        "H": Tile("terminal", 0.0),
        "G": Tile("terminal", 1.0),
    }
)
ROLE_SYMBOLS: Mapping[str, str] = MappingProxyType(
    {"floor": ".", "wall": "#", "hole": "H", "goal": "G", "start": "S"}
)
# Without s, f, g and h, which a typed map reads as the built-in capitals.
SPARE_SYMBOLS = tuple(
    symbol
    for symbol in string.ascii_letters + string.digits
    if symbol.upper() not in BUILT_IN_TILES
)


def get_tile_role(symbol: str, tile: Tile) -> str:
    """A key of `ROLE_SYMBOLS`, or "jump"."""
    if tile.kind == "terminal":
        is_goal = symbol == "G" or (tile.reward or 0) > 0 if tile.goal is None else tile.goal
        return "goal" if is_goal else "hole"
    return "start" if (symbol, tile.kind) == ("S", "floor") else tile.kind


def is_valid_symbol(symbol: object) -> bool:
    return (
        isinstance(symbol, str)
        and len(symbol) == 1
        and symbol.isprintable()
        and not (symbol.isspace() or symbol in RESERVED_CHARACTERS)
    )


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise WorldError(
            "The map is {height}×{width}; the limit is {limit:,} cells.",
            height=height,
            width=width,
            limit=MAX_CELLS,
        )
