"""From the symbols of an imported map to those of a world."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ...errors import UnknownSymbolsError, WorldError
from ...validation import format_value
from ..tiles import (
    BUILT_IN_TILES,
    ROLE_SYMBOLS,
    SPARE_SYMBOLS,
    Tile,
    check_size,
    is_valid_symbol,
)

type Row = Sequence[str]  # a string of one-character cells, or a list of cells
type Legend = Mapping[Any, str | Tile]  # a symbol or a number → a key of ROLE_SYMBOLS, or a Tile

BLANKS = frozenset(("", " "))
CS188_FLOOR = "_"
_NUMBER = re.compile(r"[-+−]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,3})?", re.A)


class ResolvedMap(NamedTuple):
    rows: tuple[str, ...]
    tiles: dict[str, Tile]
    has_blanks: bool
    is_cs188: bool


class Alphabet:
    """The symbols that a map may use: built-in ones, a file's `tiles`, and a caller's `legend`.

    `has_bare_numbers`: the map is a Python list that mixes quoted symbols with unquoted numbers.
    """

    def __init__(
        self, tiles: Mapping[str, Tile], legend: Legend | None, has_bare_numbers: bool = False
    ) -> None:
        self._has_bare_numbers = has_bare_numbers
        self.tiles, self.legend = tiles, _convert_legend(legend)
        self._defined = {**BUILT_IN_TILES, **tiles}
        self._numbers = {parse_number(key): entry for key, entry in self.legend.items()}
        self._numbers.pop(None, None)

    def look_up(self, symbol: str) -> str | Tile | None:
        """A defined symbol, or a Tile that needs one. Lower case falls back on upper case."""
        entry = self.legend.get(symbol) or self._numbers.get(parse_number(symbol))
        if entry:
            return entry
        return next((key for key in (symbol, symbol.upper()) if key in self._defined), None)

    def has_floor(self, words: Iterable[str]) -> bool:
        """Whether any word is, or contains, a symbol for plain floor, so that blanks are no cells.

        If the legend defines the blank, blanks are cells in any case.
        """
        distinct = set(words)
        # The point in a reward such as -2.5 is no floor.
        rows = (word for word in distinct if not re.fullmatch(r"[-+−]?\d+\.\d+", word))
        return " " not in self.legend and any(map(self._is_floor, distinct.union(*rows)))

    def is_symbol(self, symbol: str) -> bool:
        return symbol == CS188_FLOOR or self.look_up(symbol) is not None

    def is_cell(self, word: str) -> bool:
        return len(word) == 1 or word in self.legend or parse_number(word) is not None

    def is_readable(self, word: str) -> bool:
        """Whether a word could be a cell, or a row of cells, with no further legend."""
        if word in self.legend or parse_number(word) is not None:
            return True
        return all(map(self.is_symbol, set(word)))

    def resolve_cells(self, rows: Sequence[Row]) -> ResolvedMap:
        """Rows of the world's own symbols, and the tiles that those need."""
        check_rectangular(rows)
        entries = {
            symbol: self.look_up(symbol) for symbol in dict.fromkeys(chain.from_iterable(rows))
        }
        blanks = BLANKS & entries.keys()
        if blanks and self.has_floor(entries):
            row, column = _find_cell(rows, blanks)
            raise WorldError(
                "The cell at row {row}, column {column} (counted from 0) is empty. "
                "Give each cell a symbol, and write floor as a dot.",
                row=row,
                column=column,
            )
        entries |= dict.fromkeys(blanks, self.legend.get(" ", "."))
        tiles = dict(self.tiles)
        is_cs188 = entries.get(CS188_FLOOR, "") is None or self._has_numeric_exits(entries)
        if is_cs188:
            _resolve_cs188(entries, tiles)
        check_symbols(rows, {symbol for symbol, entry in entries.items() if entry})
        symbols = _assign_symbols(entries, tiles)
        resolved = tuple("".join(map(symbols.__getitem__, row)) for row in rows)
        return ResolvedMap(resolved, tiles, any(symbols[b] == "." for b in blanks), is_cs188)

    def _has_numeric_exits(self, entries: Mapping[str, str | Tile | None]) -> bool:
        """Where there is no other floor, a 0 probably is floor, so the numbers need a legend."""
        numbers = {parse_number(symbol) for symbol, entry in entries.items() if not entry} - {None}
        has_floor = any(symbol in BLANKS or self._is_floor(symbol) for symbol in entries)
        return self._has_bare_numbers and bool(numbers) and (has_floor or 0 not in numbers)

    def _is_floor(self, symbol: str) -> bool:
        entry = self.look_up(symbol)
        if entry is None:
            return symbol == CS188_FLOOR
        return entry != "S" and self._defined.get(entry, entry) == Tile("floor")  # type: ignore[arg-type]


def parse_number(text: str) -> float | None:
    return float(text.replace("−", "-")) if _NUMBER.fullmatch(text) else None


def check_rectangular(rows: Sequence[Row]) -> None:
    if not any(rows):
        raise WorldError("The map is empty: it needs at least one row of symbols.")
    check_size(len(rows), len(rows[0]))
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise WorldError(
                "The map is ragged: row {row} has length {length}, but row 0 has length "
                "{expected} (rows count from 0).",
                row=index,
                length=len(row),
                expected=len(rows[0]),
            )


def check_symbols(rows: Sequence[Row], known: Collection[str]) -> None:
    if unknown := set().union(*rows).difference(known):
        symbols = tuple(
            symbol for symbol in dict.fromkeys(chain.from_iterable(rows)) if symbol in unknown
        )
        row, column = _find_cell(rows, unknown)
        error = UnknownSymbolsError(
            "Unknown symbol {first} at row {row}, column {column} (counted from 0). "
            "Give a legend, or an entry under [tiles], for {symbols}.",
            first=format_value(symbols[0]),
            symbols=", ".join([*map(format_value, symbols[:10]), *"…"[: len(symbols) > 10]]),
            row=row,
            column=column,
        )
        error.symbols, error.cells = symbols, tuple(map(tuple, rows))
        raise error


def _find_cell(rows: Sequence[Row], symbols: Collection[str]) -> tuple[int, int]:
    index = next(index for index, cell in enumerate(chain.from_iterable(rows)) if cell in symbols)
    return divmod(index, len(rows[0]))


def _convert_legend(legend: Legend | None) -> dict[str, str | Tile]:
    """With strings for keys, and a built-in symbol for each role."""
    if not isinstance(legend, Mapping | None):
        raise WorldError("legend must be a dict, not {value}.", value=format_value(legend))
    converted: dict[str, str | Tile] = {}
    for symbol, entry in (legend or {}).items():
        if not isinstance(entry, Tile) and not (isinstance(entry, str) and entry in ROLE_SYMBOLS):
            raise WorldError(
                "legend maps {symbol} to {value}; expected a Tile or one of {roles}.",
                symbol=format_value(symbol),
                value=format_value(entry),
                roles=", ".join(ROLE_SYMBOLS),
            )
        converted[str(symbol) or " "] = entry if isinstance(entry, Tile) else ROLE_SYMBOLS[entry]
    return converted


def _resolve_cs188(entries: dict[str, str | Tile | None], tiles: dict[str, Tile]) -> None:
    """`_` is floor, and a number is a terminal. The extreme rewards take G and H, if free."""
    entries[CS188_FLOOR] = entries.get(CS188_FLOOR) or "."
    numbers = {symbol: parse_number(symbol) for symbol, entry in entries.items() if not entry}
    rewards = {symbol: number for symbol, number in numbers.items() if number is not None}
    extremes = {max(rewards.values(), default=0): "G", min(rewards.values(), default=0): "H"}
    if len(extremes) == 1 and (only := next(iter(extremes))) > 0:
        extremes = {only: "G"}
    taken = {*tiles, *(entry for entry in entries.values() if isinstance(entry, str))}
    for symbol, reward in rewards.items():
        entries[symbol] = tile = Tile("terminal", reward)
        built_in = "G" if reward > 0 else "H"
        if extremes.get(reward) == built_in and built_in not in taken:
            entries[symbol] = built_in
            if tile != BUILT_IN_TILES[built_in]:
                tiles[built_in] = tile


def _assign_symbols(entries: Mapping[str, Any], tiles: dict[str, Tile]) -> dict[str, str]:
    """The world's symbol for each of the map's. New Tiles are added to `tiles`."""
    symbols: dict[str, str] = {}
    spare = (symbol for symbol in SPARE_SYMBOLS if symbol not in entries and symbol not in tiles)
    for symbol, entry in entries.items():
        if isinstance(entry, str):
            symbols[symbol] = entry
            continue
        # A built-in symbol may also stand for a role of the legend, or for a blank cell.
        is_taken = symbol in {*BUILT_IN_TILES, *tiles} and (
            symbol in entries.values() or (symbol == "S" and entry.kind != "floor")
        )
        assigned = symbol if is_valid_symbol(symbol) and not is_taken else next(spare, None)
        if assigned is None:
            raise WorldError("The map has too many kinds of tile.")
        symbols[symbol], tiles[assigned] = assigned, entry
    return symbols
