"""Colours and cell geometry from assets/theme.json, which the canvas reads too."""

import json
from pathlib import Path

_THEME = json.loads((Path(__file__).parents[2] / "assets" / "theme.json").read_text("utf-8"))

COLORS: dict[str, str] = _THEME["light"]
CELL: dict[str, float] = _THEME["cell"]  # in cell widths
SHAPES: dict[str, str] = _THEME["shapes"]  # SVG paths around the origin
TINT_EXPONENT: float = _THEME["tintExponent"]


def get_tile_color(role: str, reward: float | None) -> str | None:
    """None for a floor cell, whose value gives its tint. A costly jump is a cliff."""
    return COLORS.get("hole" if role == "jump" and (reward or 0) < 0 else role)


def split_channels(color: str) -> list[int]:
    return list(bytes.fromhex(color[1:]))
