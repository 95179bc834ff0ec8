"""The colour bar and the key, wrapped into as many rows as they need."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from . import svg
from .numbers import format_significant
from .scale import Scale
from .theme import COLORS

_SIZE = 15  # of the text and of a symbol
_ROW_HEIGHT = 24
_RAMP_SLICES = 32


class _Piece(NamedTuple):
    markup: str  # drawn from its left edge's midpoint
    width: float


def draw_legend(scale: Scale, labels: Mapping[str, str], width: float) -> tuple[str, float]:
    """The markup and its height. `labels` is keyed by symbol, and "rules" has a sentence a line."""
    symbols = _draw_symbols()
    entries = [_build_color_bar(scale)] if scale.label and scale.low < scale.high else []
    entries += [
        _join_pieces(_Piece(svg.translate_markup(symbols[name], 11), 22), _build_label(label))
        for name, label in labels.items()
        if name in symbols
    ]
    entries += [_build_label(rule, width) for rule in labels.get("rules", "").splitlines()]
    rows: list[_Piece] = []
    for entry in entries:
        if rows and rows[-1].width + _SIZE + entry.width <= width:
            rows[-1] = _join_pieces(rows[-1], _Piece("", _SIZE), entry)
        else:
            rows.append(entry)
    markup = "".join(
        svg.translate_markup(row.markup, complex((width - row.width) / 2, (i + 0.8) * _ROW_HEIGHT))
        for i, row in enumerate(rows)
    )
    return markup, (len(rows) + 0.3) * _ROW_HEIGHT


def _join_pieces(*pieces: _Piece) -> _Piece:
    markup, width = "", 0.0
    for piece in pieces:
        markup += piece.markup and svg.translate_markup(piece.markup, width)
        width += piece.width
    return _Piece(markup, width)


def _build_label(text: str, max_width: float = math.inf) -> _Piece:
    width = min((svg.estimate_width(text) + 0.5) * _SIZE, max_width)
    return _Piece(svg.draw_text(text, width / 2, _SIZE, COLORS["muted"], 400, width), width)


def _build_color_bar(scale: Scale) -> _Piece:
    """Negative and positive values have a ramp each, so that both ends show their true values."""
    low, high, floor = scale.low, scale.high, scale.log_floor

    def build_ramp(end: float) -> _Piece:
        fractions = [i / (_RAMP_SLICES - 1) for i in range(_RAMP_SLICES)][:: 1 if end > 0 else -1]
        magnitudes = (floor ** (1 - t) * abs(end) ** t if floor else end * t for t in fractions)
        fills = (scale.compute_color(math.copysign(magnitude, end)) for magnitude in magnitudes)
        slices = (svg.draw_box(2 * i + 1, 2.6 + 10j, fill) for i, fill in enumerate(fills))
        return _Piece("".join(slices), 2 * _RAMP_SLICES)

    low_label, zero_label, high_label = map(_build_label, list_scale_labels(scale))
    pieces = [*(low_label, build_ramp(low))] if low < 0 else []
    pieces += [zero_label, *((build_ramp(high), high_label) if high > 0 else ())]
    return _join_pieces(_build_label(scale.label), *pieces)


def list_scale_labels(scale: Scale) -> list[str]:
    """For the negative end, the middle and the positive end of a colour bar."""
    sign = "" if scale.low >= 0 else "±" if scale.high > 0 else "−"
    return [
        scale.end_labels[0] or format_significant(scale.low),
        sign + format_significant(scale.log_floor, 2) if scale.log_floor else "0",
        scale.end_labels[1] or format_significant(scale.high),
    ]


def _draw_symbols() -> dict[str, str]:
    """Each is centred on the origin."""
    ink, inspected, square = COLORS["ink"], COLORS["inspected"], _SIZE * (1 + 1j)
    return {
        "policy": svg.draw_arrow(0, 1, 12, ink),
        "route": svg.draw_box(0, 20 + 12j, "none", stroke=ink, stroke_width=2, rx=3),
        "marked": svg.draw_dashed_box(0, square, COLORS["error"]),
        "hint": svg.draw_arrow(0, 1, 12, inspected),
        "agent": svg.draw_circle(0, 6.5, inspected),
        "highlight": svg.draw_box(0, 0.6 * square, inspected),
        "unknown": svg.draw_box(0, square, COLORS["unknown"], stroke=COLORS["border"], rx=3),
    }
