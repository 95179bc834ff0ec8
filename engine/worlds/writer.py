"""The text of a world file."""

import json
from collections.abc import Mapping, Sequence
from itertools import batched
from typing import Any

from .motion import Slip
from .reader import FORMAT_VERSION
from .tiles import Tile

_WALLS_PER_LINE = 4


def format_world_file(
    scalars: Mapping[str, Any], rows: Sequence[str], tiles: Mapping[str, Tile]
) -> str:
    lines = [f"format = {FORMAT_VERSION}"]
    for key, value in scalars.items():
        lines.append(f"{key} = {(_format_walls if key == 'walls' else _format_value)(value)}")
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


def _format_walls(walls: Sequence[Any]) -> str:
    lines = [format_scalar(some)[1:-1] for some in batched(walls, _WALLS_PER_LINE, strict=False)]
    return f"[{lines[0]}]" if len(lines) == 1 else f"[\n  {',\n  '.join(lines)},\n]"


def format_scalar(value: Any) -> str:
    """JSON and TOML write these values alike, except that TOML requires DEL to be escaped."""
    text = json.dumps(value, ensure_ascii=False, default=lambda scalar: scalar.item())
    return text.replace("\x7f", "\\u007f")
