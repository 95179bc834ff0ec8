"""Conversion of a world's fields to their immutable forms, and their validation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any

import numpy as np

from ..errors import WorldError
from ..model.tables import MAX_REWARD
from ..validation import format_value
from .maps.symbols import check_rectangular, check_symbols
from .motion import ROUNDING_ERROR, Slip
from .thin_walls import convert_walls
from .tiles import (
    BUILT_IN_TILES,
    MAX_CELLS,
    RESERVED_CHARACTERS,
    TILE_KINDS,
    Tile,
    is_valid_symbol,
)
from .toml_files import normalize_keys

MAX_TILES = 100
MAX_MOVES, MAX_CELL_MOVES = 500, 30_000_000  # for one cell, and for all cells
MAX_TEXT_LENGTHS = {"name": 200, "about": 2000}


def convert_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a valid world. Raises `WorldError` for any other."""
    fields = {key: _convert_numpy(value) for key, value in fields.items()}
    _check_scalars(fields)
    tiles, rows = _convert_tiles(fields["tiles"]), _convert_rows(fields["rows"])
    legend = {**BUILT_IN_TILES, **tiles}
    check_rectangular(rows)
    check_symbols(rows, legend)
    for symbol, tile in tiles.items():
        _check_tile(symbol, tile)
        if tile.kind == "jump":
            _check_jump(symbol, tile, rows, legend)
    wind = _convert_wind(fields["wind"], len(rows[0]))
    return fields | {
        "rows": rows,
        "tiles": tiles,
        "wind": wind,
        "slip": _convert_slip(fields["slip"]),
        "walls": convert_walls(fields["walls"], len(rows), len(rows[0])),
    }


def check_number(key: str, value: Any, low: float = -MAX_REWARD, high: float = MAX_REWARD) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        raise WorldError(
            "{key} must be a finite number from {low:g} to {high:g}, not {value}.",
            key=key,
            low=low,
            high=high,
            value=format_value(value),
        )


def check_move_count(move_count: int, cell_count: int) -> None:
    if move_count > (limit := min(MAX_MOVES, MAX_CELL_MOVES // cell_count)):
        raise WorldError(
            "The tiles' slips and jump targets combine into {count:,} outcomes of a move; "
            "the limit on this map is {limit:,}. Use fewer different slips, or fewer targets.",
            count=move_count,
            limit=limit,
        )


def is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _convert_numpy(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return (value.astype(str) if value.dtype.kind == "S" else value).tolist()
    return value


def _check_scalars(fields: Mapping[str, Any]) -> None:
    for key, limit in MAX_TEXT_LENGTHS.items():
        if not isinstance(fields[key], str) or len(fields[key]) > limit:
            raise WorldError(
                "{key} must be text in quotes, of at most {limit:,} characters.",
                key=key,
                limit=limit,
            )
    for key in ("gamma", "wind_noise"):
        check_number(key, fields[key], 0, 1)
    for key in ("step", "bump"):
        check_number(key, fields[key])
    moves, stay, pay = fields["moves"], fields["stay"], fields["pay"]
    if not is_integer(moves) or moves not in (4, 8):
        raise WorldError("moves must be 4 or 8, not {value}.", value=format_value(moves))
    if not isinstance(stay, bool) and stay != "drift":
        raise WorldError(
            'stay must be true, false or "drift", not {value}.', value=format_value(stay)
        )
    if pay not in ("enter", "leave"):
        raise WorldError('pay must be "enter" or "leave", not {value}.', value=format_value(pay))


def _convert_slip(slip: Any, name: str = "slip") -> float | Slip:
    if isinstance(slip, Mapping):
        slip = Slip(**normalize_keys(slip, Slip._fields, name))
    if not isinstance(slip, Slip):
        check_number(name, slip, 0, 1)
        return slip
    for key, probability in slip._asdict().items():
        check_number(f"{name}.{key}", probability, 0, 1)
    if slip.total > 1 + ROUNDING_ERROR:
        raise WorldError(
            "The probabilities in {key} sum to {total}; expected at most 1.",
            key=name,
            total=f"{slip.total:.15g}",
        )
    return Slip(*map(float, slip))


def _convert_rows(rows: Any) -> tuple[str, ...]:
    """From one string with a row on each line, or from a sequence of rows of symbols."""
    if isinstance(rows, str):
        return tuple(rows.split())
    if isinstance(rows, Sequence) and all(map(_is_row, rows)):
        return tuple(str(row) if isinstance(row, str) else "".join(row) for row in rows)
    raise WorldError("rows must be a list of strings, not {value}.", value=format_value(rows))


def _is_row(row: object) -> bool:
    if isinstance(row, list | tuple):
        return all(isinstance(cell, str) and len(cell) == 1 for cell in row)
    return isinstance(row, str)


def _convert_wind(wind: Any, width: int) -> tuple[int, ...]:
    if not isinstance(wind, list | tuple | range):
        raise WorldError("wind must be a list with one integer per column, such as [0, 1, 0].")
    if wind and len(wind) != width:
        raise WorldError(
            "wind has length {length}, but the map has width {width}.",
            length=len(wind),
            width=width,
        )
    for column, strength in enumerate(wind):
        if not is_integer(strength) or abs(strength) > MAX_CELLS:
            raise WorldError(
                "wind in column {column} must be an integer number of cells, not {value}.",
                column=column,
                value=format_value(strength),
            )
    return tuple(map(int, wind))


def _convert_tiles(tiles: Any) -> Mapping[str, Tile]:
    if not isinstance(tiles, Mapping) or not all(isinstance(t, Tile) for t in tiles.values()):
        raise WorldError("tiles must map each symbol to a Tile.")
    if (count := len({**BUILT_IN_TILES, **tiles})) > MAX_TILES:
        raise WorldError(
            "The world has {count} kinds of tile; the limit is {limit}.",
            count=count,
            limit=MAX_TILES,
        )
    for symbol in tiles:
        if not is_valid_symbol(symbol):
            raise WorldError(
                "[tiles] defines {symbol}, but a symbol is one visible character, "
                "and none of {reserved}",
                symbol=format_value(symbol),
                reserved=" ".join(RESERVED_CHARACTERS),
            )
    slips = {
        s: _convert_slip(t.slip, f"tiles.{s}.slip") for s, t in tiles.items() if t.slip is not None
    }
    return MappingProxyType({**tiles, **{s: replace(tiles[s], slip=slips[s]) for s in slips}})


def _check_tile(symbol: str, tile: Tile) -> None:
    if tile.kind not in TILE_KINDS:
        raise WorldError(
            "Tile {symbol}: kind must be one of {kinds}, not {value}.",
            symbol=symbol,
            kinds=", ".join(TILE_KINDS),
            value=format_value(tile.kind),
        )
    if tile.reward is not None:
        check_number(f"tiles.{symbol}.reward", tile.reward)
    if tile.to is not None and tile.kind != "jump":
        raise WorldError("Tile {symbol}: only a jump has the key `to`.", symbol=symbol)
    if tile.slip is not None and tile.kind != "floor":
        raise WorldError("Tile {symbol}: only a floor has the key `slip`.", symbol=symbol)
    if tile.goal is not None and (tile.kind != "terminal" or not isinstance(tile.goal, bool)):
        raise WorldError(
            "Tile {symbol}: only a terminal has the key `goal`, which is true or false.",
            symbol=symbol,
        )


def _check_jump(symbol: str, tile: Tile, rows: Sequence[str], legend: Mapping[str, Tile]) -> None:
    if tile.to == ():
        raise WorldError("Tile {symbol}: the list of targets in `to` is empty.", symbol=symbol)
    cells = tile.targets if isinstance(tile.to, tuple) else ()
    if not cells or not all(len(cell) == 2 and all(map(is_integer, cell)) for cell in cells):
        raise WorldError(
            "Tile {symbol}: a jump needs to = [row, column] in integers, or a list of such cells.",
            symbol=symbol,
        )
    check_move_count(len(cells), 1)
    for row, column in cells:
        _check_target(symbol, int(row), int(column), rows, legend)


def _check_target(
    symbol: str, row: int, column: int, rows: Sequence[str], legend: Mapping[str, Tile]
) -> None:
    target = {"symbol": symbol, "row": format_value(row), "column": format_value(column)}
    if not (0 <= row < len(rows) and 0 <= column < len(rows[0])):
        raise WorldError(
            "Tile {symbol} jumps to row {row}, column {column}, "
            "which is outside the {height}×{width} map.",
            **target,
            height=len(rows),
            width=len(rows[0]),
        )
    if legend[rows[row][column]].kind != "floor":
        raise WorldError(
            "Tile {symbol} jumps to row {row}, column {column}, which is not a floor cell.",
            **target,
        )
