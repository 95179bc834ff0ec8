"""The fields of a world, from the text of a world file or of a bare map."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import WorldError
from ..validation import format_value
from .maps.cells import Grid, split_list, split_text, split_titled_text
from .maps.code import Code, find_list_start, parse_code, parse_named_lake
from .maps.delimited import clean_text
from .maps.symbols import Alphabet, Legend
from .tiles import BUILT_IN_TILES, Tile
from .toml_files import CURLY_QUOTES, build_quote_error, check_length, normalize_keys, parse_toml

FORMAT_VERSION = 1
SCALAR_KEYS = (
    *("name", "about", "gamma", "step", "moves", "slip"),
    *("bump", "stay", "pay", "wind", "wind_noise", "walls"),
)
_KEYS = ("format", *SCALAR_KEYS, "map", "tiles")
_CURLY_LIST = re.compile(rf"\[\s*+[{CURLY_QUOTES}]")
_MAP_KEY_LINE = re.compile(r"""^[ \t]*+(["']?map["']?[ \t]*+=|\[tiles)""", re.I | re.M)
_SLIDE_LINE = re.compile(r"^[ \t]*+\[\[ *+slides? *+\]\]", re.I | re.M)
_KEY_LINE = re.compile(r"""^[ \t]*+["']?[a-z_][\w.-]++["']?[ \t]*+=""", re.I | re.M)


@dataclass(frozen=True)
class MapReading:
    """How a text was read.

    Attributes:
        format: "toml" for a world file, "list" for Python code, or "text" for lines of symbols.
        separator: Between cells: ",", ";", "|", a tab, a space, or None.
        title: A first line that became the name, or None.
        has_blank_floor: Whether blank cells were read as floor.
        is_cs188: Whether numbers were read as terminals whose reward comes on leaving.
        is_slippery: As Gymnasium code says or implies; None for any other text.
    """

    format: Literal["toml", "list", "text"]
    separator: str | None
    title: str | None
    has_blank_floor: bool
    is_cs188: bool
    is_slippery: bool | None


def parse_fields(text: str, legend: Legend | None = None) -> tuple[dict[str, Any], MapReading]:
    """The keyword arguments of `World`, and how the text was read."""
    if not isinstance(text, str):
        raise WorldError("text must be a string, not {value}.", value=format_value(text))
    check_length(text)
    text = clean_text(text)
    if _SLIDE_LINE.search(text):
        raise WorldError("This file is a lesson, not a world. Open it on the Lessons page.")
    if code := None if _MAP_KEY_LINE.search(text) else _find_code(text):
        alphabet = Alphabet(code.fields.get("tiles", {}), legend, code.has_bare_numbers)
        grid = split_list(code.rows, alphabet)
        return _build_fields(code.fields, grid, alphabet, "list", code.is_slippery)
    if _MAP_KEY_LINE.search(text) or _KEY_LINE.search(text):
        return read_table(parse_toml(text), legend)
    if curly_list := _CURLY_LIST.search(text):
        raise build_quote_error(text, curly_list.end())
    alphabet = Alphabet({}, legend)
    return _build_fields({}, split_titled_text(text, alphabet), alphabet, "text")


def read_table(
    table: dict[str, Any], legend: Legend | None = None
) -> tuple[dict[str, Any], MapReading]:
    """As `parse_fields`, from the keys of a world file."""
    fields = _lower_values(normalize_keys(table, _KEYS), "pay", "stay")
    _check_version(fields.pop("format", FORMAT_VERSION))
    entries = fields.pop("tiles", {})
    if not isinstance(entries, dict):
        raise WorldError(
            "tiles must be a table: a line [tiles], and then one line for each symbol."
        )
    alphabet = Alphabet({key: _read_tile(key, entry) for key, entry in entries.items()}, legend)
    source = fields.pop("map", None)
    if not isinstance(source, str | list):
        raise WorldError('The file needs a map: map = """, then rows of symbols, then """.')
    grid = split_text(source, alphabet) if isinstance(source, str) else split_list(source, alphabet)
    return _build_fields(fields, grid, alphabet, "toml")


def _build_fields(
    fields: dict[str, Any],
    grid: Grid,
    alphabet: Alphabet,
    text_format: Literal["toml", "list", "text"],
    is_slippery: bool | None = None,
) -> tuple[dict[str, Any], MapReading]:
    resolved = alphabet.resolve_cells(grid.rows)
    implied = {"pay": "leave" if resolved.is_cs188 else "enter", "name": grid.title or ""}
    reading = MapReading(
        text_format, grid.separator, grid.title, resolved.has_blanks, resolved.is_cs188, is_slippery
    )
    return implied | fields | {"rows": resolved.rows, "tiles": resolved.tiles}, reading


def _find_code(text: str) -> Code | None:
    start = find_list_start(text)
    if start is None or text[:start].rstrip(" \t=").endswith("reward_schedule"):
        return parse_named_lake(text)
    return None if _is_key(text, start) else parse_code(text, start)


def _is_key(text: str, list_start: int) -> bool:
    """Whether the list is a key of a world file that lacks its map."""
    return text[:list_start].rstrip(" \t=").lower().endswith(("wind", "walls"))


def _check_version(version: object) -> None:
    if not isinstance(version, int | float):
        raise WorldError(
            "format is {value}. Write a number, with no quotes.", value=format_value(version)
        )
    if version != FORMAT_VERSION:
        raise WorldError(
            "format is {value}, but this gridsweep reads format {expected}. Upgrade it.",
            value=format_value(version),
            expected=FORMAT_VERSION,
        )


def _read_tile(symbol: str, entry: object) -> Tile:
    if symbol in _KEYS:
        raise WorldError("The key {key} is below [tiles]. Move it above that line.", key=symbol)
    if not isinstance(entry, dict):
        raise WorldError(
            "Tile {symbol} must be a table, such as {example}.",
            symbol=format_value(symbol),
            example='{ kind = "floor", reward = -1 }',
        )
    keys = normalize_keys(entry, ("kind", "reward", "to", "goal", "slip"), f"tiles.{symbol}")
    keys = _lower_values(keys, "kind")
    built_in = BUILT_IN_TILES.get(symbol)
    if built_in and keys.setdefault("kind", built_in.kind) == built_in.kind:
        keys.setdefault("reward", built_in.reward)
    if "kind" not in keys:
        raise WorldError(
            "Tile {symbol} needs a kind: floor, wall, terminal or jump.",
            symbol=format_value(symbol),
        )
    return Tile(**keys)


def _lower_values(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return table | {k: table[k].strip().lower() for k in keys if isinstance(table.get(k), str)}
