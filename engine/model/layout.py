"""What a drawing needs to know of a grid, and no algorithm reads."""

from typing import NamedTuple

from .arrays import Array


class TileLabel(NamedTuple):
    symbol: str
    role: str  # "floor", "start", "wall", "hole", "goal" or "jump"
    reward: float | None = None
    target: int | None = None  # of a jump


class GridLayout(NamedTuple):
    cells: Array  # (height, width): indices in `tiles`
    tiles: tuple[TileLabel, ...]
    directions: tuple[tuple[int, int], ...]  # the (row, column) offset of each action
    wind: tuple[int, ...] = ()
    name: str = ""
    has_terminal_values: bool = False

    def list_tiles(self) -> list[TileLabel]:
        """The tile of each state."""
        return [self.tiles[index] for index in self.cells.flat]
