"""A world: a map of symbols, the tiles that they stand for, and the rules of motion."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from os import PathLike
from typing import Any, Literal

import numpy as np

from ..drawing.display import draw_layout
from ..model.arrays import Array
from ..model.layout import GridLayout, ThinWall, TileLabel
from ..model.mdp import MDP
from ..validation import format_value
from .checks import check_move_count, convert_fields
from .maps.symbols import Legend
from .motion import DIRECTIONS, Direction, Move, Slip, build_moves, convert_slip, get_action_names
from .reader import SCALAR_KEYS, MapReading, parse_fields
from .rules import build_mdp, list_landings
from .tiles import BUILT_IN_TILES, Tile, get_tile_role
from .toml_files import read_text
from .writer import format_world_file


@dataclass(frozen=True, repr=False)
class World:
    """An immutable, validated world. `dataclasses.replace` makes a changed copy.

    `rows` may be given as any sequence or as one string, `wind` as a list, and `slip` as a dict.

    Args:
        rows: The map: one string for each row, and one symbol for each cell.
        tiles: The `Tile` of each symbol, besides the built-in . F S # H G.
        name, about: A title and a description.
        gamma: The discount factor that the app starts with.
        step, bump: The reward of a move onto floor, and the reward added when a move is blocked.
        slip: The probability of a sideways move, or a `Slip`.
        stay: Whether there is an action that stays; "drift" if the wind still moves it.
        pay: "enter" or "leave": when a cell gives its reward.
        wind, wind_noise: Cells upwards for each column, and the probability that this varies by 1.
        moves: 4, or 8 for king's moves.
        walls: Thin walls, each (row, column, side). A side is "left", "down", "right" or "up".

    Raises:
        WorldError: A field is invalid.

    >>> world = engine.World.parse("S.#\\n..G")
    >>> world.shape, world.mdp.states, world.action_names
    ((2, 3), 6, ('left', 'down', 'right', 'up'))
    """

    rows: tuple[str, ...]
    tiles: Mapping[str, Tile] = field(default_factory=dict, hash=False)
    name: str = ""
    about: str = ""
    gamma: float = 0.9
    step: float = 0.0
    slip: float | Slip = 0.0
    bump: float = 0.0
    stay: bool | Literal["drift"] = False
    pay: str = "enter"
    wind: tuple[int, ...] = ()
    moves: int = 4
    wind_noise: float = 0.0
    walls: tuple[ThinWall, ...] = ()

    def __post_init__(self) -> None:
        vars(self).update(convert_fields(vars(self)))
        if any(tile.slip is not None or len(tile.targets) > 1 for tile in self.tiles.values()):
            move_count = len(self._build_moves()[1]) * len(list_landings(self.layout))
            check_move_count(move_count, self.cells.size)

    def __reduce__(self) -> tuple[type[World], tuple[Any, ...]]:
        """Pickle the fields alone, without the cached MDP."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return type(self), tuple((values | {"tiles": dict(self.tiles)}).values())

    def __repr__(self) -> str:
        name = f" {format_value(self.name)}" if self.name else ""
        return f"<World{name} of {self.shape[0]}×{self.shape[1]} cells>"

    def _repr_svg_(self) -> str | None:
        return draw_layout(self.layout)

    @staticmethod
    def parse(text: str, legend: Legend | None = None) -> World:
        """Read a world file's text, or a bare map.

        `legend` maps the text's own symbols to "floor", "wall", "hole", "goal", "start" or a Tile.

        Raises:
            WorldError: The text cannot be read. `UnknownSymbolsError` means that it needs a legend.
        """
        return read_world(text, legend)[0]

    @staticmethod
    def load(path: str | PathLike[str], legend: Legend | None = None) -> World:
        """Read a world file, or a file that holds a bare map.

        `legend` and the errors are those of `parse`. A file that cannot be opened raises OSError.
        """
        return World.parse(read_text(path), legend)

    def dumps(self) -> str:
        """The text of this world's file."""
        # gamma is always written, so that the file does not depend on the app's default.
        keys = [k for k in SCALAR_KEYS if k == "gamma" or getattr(self, k) != getattr(World, k)]
        return format_world_file({key: getattr(self, key) for key in keys}, self.rows, self.tiles)

    @cached_property
    def mdp(self) -> MDP:
        """This world's `MDP`. A cell's state is row · width + column."""
        slip_indices, moves, probability = self._build_moves()
        return build_mdp(
            self.layout,
            rewards=[float(self.get_reward(symbol)) for symbol in self.legend],
            slip_indices=slip_indices,
            moves=moves,
            probability=probability,
            step=self.step,
            bump=self.bump,
            pay=self.pay,
        )

    def _build_moves(self) -> tuple[list[int], list[Move], Array]:
        """The index of each tile's slip among those on the map, and the result of `build_moves`."""
        symbols = "".join(self.rows)
        slips = {
            s: self.get_slip(s)
            for s, t in self.legend.items()
            if t.kind == "floor" and s in symbols
        }
        distinct = list(dict.fromkeys(slips.values())) or [self.slip_probabilities]
        indices = [distinct.index(slips[s]) if s in slips else 0 for s in self.legend]
        wind_noise = self.wind_noise if any(self.wind) else 0.0
        return indices, *build_moves(self.moves, self.stay, distinct, wind_noise)

    @property
    def layout(self) -> GridLayout:
        """What a drawing needs to know of this world."""
        width, directions = self.shape[1], self.action_directions
        tiles = tuple(
            TileLabel(
                symbol,
                get_tile_role(symbol, tile),
                tile.reward,
                tuple(row * width + column for row, column in tile.targets),
                None if tile.slip is None else convert_slip(tile.slip).total,
            )
            for symbol, tile in self.legend.items()
        )
        cells = self.cells.reshape(self.shape)
        return GridLayout(
            cells, tiles, directions, self.wind, self.name, self.pay == "leave", self.walls
        )

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width)"""
        return len(self.rows), len(self.rows[0])

    @property
    def legend(self) -> dict[str, Tile]:
        """Every symbol that the map may use."""
        return {**BUILT_IN_TILES, **self.tiles}

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action, by index."""
        return get_action_names(self.moves, self.stay)

    @property
    def action_directions(self) -> tuple[Direction, ...]:
        """The (row, column) offset that each action intends."""
        return tuple(DIRECTIONS[name] for name in self.action_names)

    @property
    def slip_probabilities(self) -> Slip:
        """`slip` as a table. A number is split evenly between left and right."""
        return convert_slip(self.slip)

    @cached_property
    def cells(self) -> Array:
        """(S,), read-only: the index in `legend` of each cell's symbol."""
        code_points = np.frombuffer("".join(self.rows).encode("utf-32-le"), "<u4")
        known = [ord(symbol) for symbol in self.legend]
        indices = np.zeros(max(known) + 1, np.int8)
        indices[known] = range(len(known))
        cells = indices.take(code_points)
        cells.flags.writeable = False
        return cells

    def get_reward(self, symbol: str) -> float:
        """The reward of the tile `symbol`. Raises KeyError if it is not in `legend`."""
        tile = self.legend[symbol]
        if tile.reward is not None:
            return tile.reward
        return self.step if tile.kind == "floor" else 0.0

    def get_slip(self, symbol: str) -> Slip:
        """The slip of the moves that start on the tile `symbol`: its own, or else the world's."""
        own = self.legend[symbol].slip
        return convert_slip(self.slip if own is None else own)

    def get_role(self, symbol: str) -> str:
        """One of "floor", "start", "wall", "hole", "goal" and "jump"."""
        return get_tile_role(symbol, self.legend[symbol])


def read_world(text: str, legend: Legend | None = None) -> tuple[World, MapReading]:
    """As `World.parse`, and also how the text was read.

    Args:
        text, legend: As in `World.parse`.

    Returns:
        The `World`, and a `MapReading`.

    Raises:
        WorldError: The text cannot be read.
    """
    world_fields, reading = parse_fields(text, legend)
    return World(**world_fields), reading
