"""Boards in rows, between a caption and a legend, as one SVG document."""

from collections.abc import Mapping, Sequence

from . import svg
from .board import Board, BoardPainter
from .legend import draw_legend
from .scale import Scale
from .theme import COLORS

MAX_CELLS = 200_000  # over all boards: about 30 MB of SVG
_MARGIN, _GAP, _LINE_HEIGHT = 12, 28, 26
_MIN_WIDTH, _MAX_DISPLAY_WIDTH = 520, 960


def draw_document(
    boards: Sequence[Board],
    scale: Scale,
    caption: str,
    legend: Mapping[str, str],
    column_count: int = 1,
    language: str | None = None,
) -> str:
    board_width, board_height = (max(getattr(b.size, a) for b in boards) for a in ("real", "imag"))
    row_width = column_count * (board_width + _GAP) - _GAP
    width = max(row_width, _MIN_WIDTH)
    zoom = max(width / 1400, 1)  # the text around large boards stays legible
    line_height = _LINE_HEIGHT * zoom
    title_height = line_height * max(len(board.titles) for board in boards)
    row_height = title_height + board_height + _GAP / 2
    parts = [svg.draw_text(caption, complex(width / 2, 12 * zoom), 21 * zoom, max_width=width)]
    for index, board in enumerate(boards):
        row, column = divmod(index, column_count)
        left = (width - row_width) / 2 + column * (board_width + _GAP)
        corner = complex(left, 1.2 * line_height + row * row_height)
        max_width = width if column_count == 1 else board_width
        for line, title in enumerate(board.titles):
            center = corner + complex(board_width / 2, (line + 0.4) * line_height)
            parts.append(svg.draw_text(title, center, 18 * zoom, weight=400, max_width=max_width))
        markup = BoardPainter(board, scale).draw_board()
        parts.append(svg.translate_markup(markup, corner + 1j * title_height))
    bottom = corner.imag + title_height + board_height
    markup, legend_height = draw_legend(scale, legend, width / zoom)
    transform = f"translate(0,{bottom:.1f}) scale({zoom:.3f})"
    parts.append(svg.build_element("g", markup, transform=transform))
    size = complex(width, bottom + legend_height * zoom)
    return wrap_markup("".join(parts), caption, size, language)


def wrap_markup(markup: str, title: str, content_size: complex, language: str | None) -> str:
    size = content_size + 2 * _MARGIN * (1 + 1j)
    displayed = size * min(_MAX_DISPLAY_WIDTH / max(size.real, size.imag), 1)
    return svg.build_element(
        "svg",
        svg.build_element("title", svg.escape_text(title))
        + svg.draw_box(size / 2, size, COLORS["background"])
        + svg.translate_markup(markup, _MARGIN * (1 + 1j)),
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        lang=language,  # selects the regional forms of Chinese characters
        viewBox=f"0 0 {size.real:.1f} {size.imag:.1f}",
        width=displayed.real,
        height=displayed.imag,
        font_family="'Source Sans 3', 'Source Sans Pro', Helvetica, Arial, sans-serif",
        text_anchor="middle",
    )
