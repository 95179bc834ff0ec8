"""What a drawing needs to know of a grid, and no algorithm reads."""

from typing import NamedTuple

from .arrays import Array

type ThinWall = tuple[int, int, str]  # a row, a column, and "right" or "down"


class TileLabel(NamedTuple):
    symbol: str
    role: str  # "floor", "start", "wall", "hole", "goal" or "jump"
    reward: float | None = None
    targets: tuple[int, ...] = ()  # of a jump
    slip: float | None = None  # the total probability, if the tile has its own


class GridLayout(NamedTuple):
    cells: Array  # (height, width): indices in `tiles`
    tiles: tuple[TileLabel, ...]
    directions: tuple[tuple[int, int], ...]  # the (row, column) offset of each action
    wind: tuple[int, ...] = ()
    name: str = ""
    has_terminal_values: bool = False
    walls: tuple[ThinWall, ...] = ()

    def list_tiles(self) -> list[TileLabel]:
        """The tile of each state."""
        return [self.tiles[index] for index in self.cells.flat]
