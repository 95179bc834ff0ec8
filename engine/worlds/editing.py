"""Changes to a world. Each function returns a new one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import WorldError
from ..model.layout import ThinWall
from ..validation import check_integer, check_type, check_unit_interval, format_value
from .checks import check_number
from .motion import Slip
from .thin_walls import convert_walls
from .tiles import BUILT_IN_TILES, ROLE_SYMBOLS, SPARE_SYMBOLS, Tile, check_size, get_tile_role
from .world import World

_ICE = Tile("floor", slip=0.5)


def paint(world: World, states: ArrayLike | Iterable[int], brush: str | Tile) -> World:
    """Paint cells with "floor", "wall", "hole", "goal", "start", "ice" or a Tile.

    `states` is a state, several states, or a boolean mask of shape (S,) or (height, width).
    Painting starts removes the previous ones. The target of a jump stays floor.

    Returns a new `World`. Raises `WorldError` if `states` or `brush` is invalid.
    """
    check_type("world", world, World)
    selected = _convert_states(states, world.shape)
    world, symbol = resolve_brush(world, brush)
    cells, width = list("".join(world.rows)), world.shape[1]
    if brush == "start" and selected:
        world, floor = resolve_brush(world, "floor")
        cells = [floor if cell == "S" else cell for cell in cells]
    if world.legend[symbol].kind != "floor" and any(tile.to for tile in world.tiles.values()):
        remaining = {cell for state, cell in enumerate(cells) if state not in selected} | {symbol}
        jumps = [tile for key, tile in world.tiles.items() if key in remaining]
        selected -= {row * width + column for tile in jumps for row, column in tile.targets}
    for state in selected:
        cells[state] = symbol
    rows = ["".join(cells[start : start + width]) for start in range(0, len(cells), width)]
    return _replace_rows(world, rows, world.wind)


def paint_walls(world: World, walls: Sequence[ThinWall], is_erased: bool = False) -> World:
    """Add thin walls, each (row, column, side), or erase them."""
    given = convert_walls(walls, *world.shape)
    return replace(
        world, walls=tuple({*world.walls} - {*given}) if is_erased else world.walls + given
    )


def list_ice_symbols(world: World) -> list[str]:
    """The tiles that have a slip of their own, except dry ones. I is ice even at a slip of 0."""
    own = (symbol for symbol, tile in world.tiles.items() if tile.slip is not None)
    return [symbol for symbol in own if symbol == "I" or world.get_slip(symbol).total]


def get_varied_slip(world: World) -> Slip:
    """The slip that `vary_slip` changes: that of the ice on the map, or else the world's."""
    symbols = list_painted_ice(world)
    return world.get_slip(symbols[0]) if symbols else world.slip_probabilities


def vary_slip(world: World, sideways: float) -> World:
    """Set the sideways probability of `get_varied_slip`, in its ratio of left to right."""
    slip = get_varied_slip(world)
    share = slip.left / (slip.left + slip.right) if slip.left or slip.right else 0.5
    slip = slip._replace(left=sideways * share, right=sideways * (1 - share))
    if symbols := list_painted_ice(world):
        return set_tile_slip(world, symbols, slip)
    return replace(world, slip=slip)


def set_tile_slip(world: World, symbols: Iterable[str], slip: float | Slip) -> World:
    tiles = {symbol: replace(world.tiles[symbol], slip=slip) for symbol in symbols}
    return replace(world, tiles={**world.tiles, **tiles})


def list_painted_ice(world: World) -> list[str]:
    return [symbol for symbol in list_ice_symbols(world) if symbol in "".join(world.rows)]


def clear_world(world: World) -> World:
    """All floor, under the same rules. The name and description no longer apply.

    Returns a new `World`. Raises ValueError if `world` is not one.
    """
    check_type("world", world, World)
    return replace(paint(world, np.ones(world.shape, bool), "floor"), name="", about="", walls=())


def resize(world: World, height: int, width: int) -> World:
    """Add floor, or remove cells, at the bottom and the right.

    Returns a new `World` of `height` rows and `width` columns. Raises ValueError for a size below
    1, or above 1,000,000 cells.
    """
    check_type("world", world, World)
    height, width = _convert_shape(height, width)
    world, floor = resolve_brush(world, "floor")
    rows = [row[:width].ljust(width, floor) for row in (world.rows + ("",) * height)[:height]]
    world = replace(world, walls=tuple(w for w in world.walls if w[0] < height and w[1] < width))
    return _replace_rows(world, rows, (world.wind + (0,) * width)[:width] if world.wind else ())


def random_world(height: int, width: int, holes: float = 0.15, seed: int = 0) -> World:
    """Each cell is a hole with probability `holes`, except on one random path from S to G.

    Returns a `World` of `height` rows and `width` columns, the same for the same `seed`. Raises
    ValueError if an argument is out of range.
    """
    height, width = _convert_shape(height, width)
    check_integer("height × width", height * width, minimum=2)
    check_unit_interval("holes", holes)
    check_integer("seed", seed, minimum=0)
    rng = np.random.default_rng(int(seed))
    cells = np.where(rng.random(height * width) < holes, "H", ".")
    cells[rng.permutation([1] * (width - 1) + [width] * (height - 1)).cumsum()] = "."
    cells[0], cells[-1] = "S", "G"
    rows = tuple("".join(row) for row in cells.reshape(height, width).tolist())
    return World(rows, name=f"Random {height}×{width}, seed {seed}")


def set_reward(world: World, symbol: str, reward: float) -> World:
    """Change the reward of one tile. A hole stays a hole, and a goal a goal.

    Returns a new `World`. Raises `WorldError` if `symbol` or `reward` is invalid.
    """
    check_type("world", world, World)
    if symbol not in list(world.legend):
        raise WorldError("symbol {value} is not in the legend.", value=format_value(symbol))
    check_number("reward", reward)
    return replace(world, tiles={**world.tiles, symbol: _replace_reward(world, symbol, reward)})


def rescale(world: World, scale: float, shift: float = 0.0) -> World:
    """Change every reward r to scale · r + shift. A hole stays a hole, and a goal a goal.

    Returns a new `World`. Raises `WorldError` if a number or a new reward is beyond ±1e100.
    """
    check_type("world", world, World)
    check_number("scale", scale)
    check_number("shift", shift)
    tiles = {
        symbol: _replace_reward(world, symbol, scale * world.get_reward(symbol) + shift)
        for symbol, tile in world.legend.items()
        if tile.reward is not None or tile.kind in ("terminal", "jump")
    }
    step, bump = scale * world.step + shift, scale * world.bump
    return replace(world, tiles={**world.tiles, **tiles}, step=step, bump=bump)


def resolve_brush(world: World, brush: str | Tile) -> tuple[World, str]:
    """The symbol that `brush` paints, and the world with a new tile if that symbol needs one."""
    if isinstance(brush, Tile):
        matches = [key for key, tile in world.legend.items() if tile == brush and key not in "SG"]
        return (world, matches[0]) if matches else _add_tile(world, brush)
    if brush == "ice":
        if symbols := [
            key for key in list_ice_symbols(world) if key != "S" and world.tiles[key].reward is None
        ]:
            return world, symbols[0]
        if "I" in world.tiles:
            return _add_tile(world, _ICE)
        return replace(world, tiles={**world.tiles, "I": _ICE}), "I"
    if not isinstance(brush, str) or brush not in ROLE_SYMBOLS:
        raise WorldError(
            "brush must be a Tile or one of {roles}, not {value}.",
            roles=", ".join([*ROLE_SYMBOLS, "ice"]),
            value=format_value(brush),
        )
    symbol = ROLE_SYMBOLS[brush]
    if brush == "floor" and "." not in world.rows[0] and "F" in world.rows[0]:
        symbol = "F"
    if world.get_role(symbol) == brush:
        return world, symbol
    if brush == "start":
        raise WorldError("This world's [tiles] redefines S, so it cannot have a start.")
    if brush in ("hole", "goal"):
        for key in world.legend:
            if world.get_role(key) == brush:
                return world, key
    return resolve_brush(world, BUILT_IN_TILES[symbol])


def _add_tile(world: World, tile: Tile) -> tuple[World, str]:
    """Give `tile` a symbol that is not on the map, and preferably not in the legend either."""
    used = set("".join(world.rows))
    spare = sorted((key for key in SPARE_SYMBOLS if key not in used), key=world.tiles.__contains__)
    if not spare:
        raise WorldError(
            "The map already uses {count} kinds of tile. Paint over one first.", count=len(used)
        )
    return replace(world, tiles={**world.tiles, spare[0]: tile}), spare[0]


def _replace_reward(world: World, symbol: str, reward: float) -> Tile:
    role, tile = world.get_role(symbol), replace(world.legend[symbol], reward=reward, goal=None)
    return tile if get_tile_role(symbol, tile) == role else replace(tile, goal=role == "goal")


def _replace_rows(world: World, rows: list[str], wind: tuple[int, ...]) -> World:
    """A jump that is no longer on the map is dropped, since its target may be gone."""
    used = set("".join(rows))
    tiles = {key: tile for key, tile in world.tiles.items() if key in used or tile.kind != "jump"}
    return replace(world, rows=tuple(rows), tiles=tiles, wind=wind)


def _convert_shape(height: int, width: int) -> tuple[int, int]:
    check_integer("height", height)
    check_integer("width", width)
    check_size(int(height), int(width))
    return int(height), int(width)


def _convert_states(states: ArrayLike | Iterable[int], shape: tuple[int, int]) -> set[int]:
    is_iterator = isinstance(states, Iterable) and not isinstance(states, np.ndarray)
    array = np.asarray(list(states) if is_iterator else states)  # type: ignore[arg-type]
    state_count = shape[0] * shape[1]
    if array.dtype == bool and array.shape in (shape, (state_count,)):
        return set(np.flatnonzero(array).tolist())
    is_integer = array.dtype.kind in "iu" and array.ndim <= 1
    if array.size and not (is_integer and array.min() >= 0 and array.max() < state_count):
        raise WorldError(
            "states must be integers from 0 to {last}, or a boolean mask of shape {shape}.",
            last=state_count - 1,
            shape=shape,
        )
    return set(array.ravel().tolist())
