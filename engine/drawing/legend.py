"""The colour bar and the key, wrapped into as many rows as they need."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from . import colors, svg
from .colors import INK, PINK, WHITE, Scale
from .numbers import format_significant

_SIZE = 16  # of the text and of a symbol
_ROW_HEIGHT = 24
_RAMP_SLICES = 32


class _Piece(NamedTuple):
    markup: str  # drawn from its left edge's midpoint
    width: float


def draw_legend(scale: Scale, labels: Mapping[str, str], width: float) -> tuple[str, float]:
    """The markup and its height. `labels` is keyed by symbol."""
    symbols = _draw_symbols()
    entries = [_build_color_bar(scale)] if scale.label else []
    entries += [
        _join_pieces(_Piece(svg.translate_markup(symbols[name], 8), 18), _build_label(label))
        for name, label in labels.items()
        if name in symbols
    ]
    rows: list[_Piece] = []
    for entry in entries:
        if rows and rows[-1].width + _SIZE + entry.width <= width:
            rows[-1] = _join_pieces(rows[-1], _Piece("", _SIZE), entry)
        else:
            rows.append(entry)
    markup = "".join(
        svg.translate_markup(row.markup, complex((width - row.width) / 2, (i + 0.7) * _ROW_HEIGHT))
        for i, row in enumerate(rows)
    )
    return markup, (len(rows) + 0.2) * _ROW_HEIGHT


def _join_pieces(*pieces: _Piece) -> _Piece:
    markup, width = "", 0.0
    for piece in pieces:
        markup += piece.markup and svg.translate_markup(piece.markup, width)
        width += piece.width
    return _Piece(markup, width)


def _build_label(text: str) -> _Piece:
    width = (svg.estimate_width(text) + 0.5) * _SIZE
    return _Piece(svg.draw_text(text, width / 2, _SIZE, weight=400), width)


def _build_color_bar(scale: Scale) -> _Piece:
    """Negative and positive values have a ramp each, so that both ends show their true values."""
    low, high, floor = scale.low, scale.high, scale.log_floor

    def build_ramp(end: float) -> _Piece:
        fractions = [i / (_RAMP_SLICES - 1) for i in range(_RAMP_SLICES)][:: 1 if end > 0 else -1]
        magnitudes = (floor ** (1 - t) * abs(end) ** t if floor else end * t for t in fractions)
        fills = (scale.compute_color(math.copysign(magnitude, end)) for magnitude in magnitudes)
        slices = (svg.draw_box(2 * i + 1, 2.6 + 13j, fill) for i, fill in enumerate(fills))
        return _Piece("".join(slices), 2 * _RAMP_SLICES)

    sign = "" if low >= 0 else "±" if high > 0 else "−"
    pieces = [_build_label(sign + format_significant(floor, 2) if floor else "0")]
    if low < 0:
        pieces[:0] = _build_label(format_significant(low)), build_ramp(low)
    if high > 0:
        pieces += build_ramp(high), _build_label(format_significant(high))
    return _join_pieces(_build_label(scale.label), *pieces)


def _draw_symbols() -> dict[str, str]:
    """Each is centred on the origin."""
    square = _SIZE * (1 + 1j)
    tiles = {role: svg.draw_box(0, square, fill) for role, fill in colors.TILE_COLORS.items()}
    return tiles | {
        "route": svg.draw_line([-6, 6], colors.ROUTE_COLOR, 4),
        "slipRoute": svg.draw_line([-7, 7], colors.ROUTE_COLOR, 4, is_dotted=True),
        "changed": svg.draw_outline(0, _SIZE, PINK, is_dashed=False),
        "marked": svg.draw_outline(0, _SIZE, PINK, is_dashed=True),
        "policy": svg.draw_arrowhead(6, 1, 9, INK),
        "hint": svg.draw_arrowhead(6, 1, 9, PINK),
        "stay": svg.draw_circle(0, 4, INK),
        "greedy": svg.draw_box(6j, _SIZE + 2j, INK),
        "agent": svg.draw_circle(0, 6.5, PINK),
        "highlight": svg.draw_circle(0, 5.5, colors.HIGHLIGHT_COLOR, INK),
        "goal": tiles["goal"] + svg.draw_text("★", 0, 14),
        "unknown": svg.draw_box(0, square, colors.UNKNOWN) + svg.draw_text("?", 0, 14),
        "wind": svg.draw_text("↑", 0, 14),
        "reward": svg.draw_box(0, 16 + 13j, WHITE, stroke=INK, rx=3) + svg.draw_text("r", -1j, 14),
        "start": svg.draw_circle(0, 7.5, WHITE, INK) + svg.draw_text("S", 0, 13),
    }
