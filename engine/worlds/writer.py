"""The text of a world file."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .motion import Slip
from .reader import FORMAT_VERSION
from .tiles import Tile


def format_world_file(
    scalars: Mapping[str, Any], rows: Sequence[str], tiles: Mapping[str, Tile]
) -> str:
    lines = [f"format = {FORMAT_VERSION}"]
    lines += [f"{key} = {_format_value(value)}" for key, value in scalars.items()]
    lines += ['map = """', *rows, '"""']
    if tiles:
        lines += ["", "[tiles]"]
    for symbol, tile in tiles.items():
        key = symbol if symbol.isascii() and symbol.isalnum() else _format_value(symbol)
        lines.append(f"{key} = {_format_table(vars(tile))}")
    return "\n".join(lines) + "\n"


def _format_table(table: Mapping[str, Any]) -> str:
    pairs = (f"{key} = {_format_value(v)}" for key, v in table.items() if v is not None)
    return f"{{ {', '.join(pairs)} }}"


def _format_value(value: Any) -> str:
    return _format_table(value._asdict()) if isinstance(value, Slip) else format_scalar(value)


def format_scalar(value: Any) -> str:
    """JSON and TOML write these values alike, except that TOML requires DEL to be escaped."""
    text = json.dumps(value, ensure_ascii=False, default=lambda scalar: scalar.item())
    return text.replace("\x7f", "\\u007f")
