"""The numbers and the arrows on screen as a LaTeX document, with one table for each board."""

import math
import re
import unicodedata
from itertools import batched, compress
from string import Template

from ...engine.drawing.board import MAX_LABELLED_CELLS, Board
from ...engine.drawing.numbers import format_cell
from ...engine.model.layout import GridLayout
from ..messages import _, current_language, translate_text
from ..payload.legend import QUANTITIES
from .boards import Drawing, build_board
from .source import ExportSource

_ARROWS = {
    (0, -1): r"\leftarrow",
    (1, 0): r"\downarrow",
    (0, 1): r"\rightarrow",
    (-1, 0): r"\uparrow",
    (1, -1): r"\swarrow",
    (1, 1): r"\searrow",
    (-1, 1): r"\nearrow",
    (-1, -1): r"\nwarrow",
    (0, 0): r"\bullet",
}
_MATH = {"γ": r"\gamma", "α": r"\alpha", "ε": r"\varepsilon", "λ": r"\lambda", "θ": r"\theta"}
_MATH |= {"π": r"\pi", "κ": r"\kappa", "β": r"\beta", "·": r"\cdot", "×": r"\times", "−": "-"}
_MATH |= {"∞": r"\infty", "<": "<", ">": ">", "|": "|", "\\": r"\backslash", "′": "'"}
_MATH |= {"Δ": r"\Delta", "δ": r"\delta", "≤": r"\leq", "≥": r"\geq", "★": r"\star"}
_MATH |= {chr(0x2080 + digit): f"_{digit}" for digit in range(10)}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {'"': r"\texttt{\symbol{34}}", "`": r"\textasciigrave{}"}
    | {character: f"${command}$" for character, command in _MATH.items()}
)
_WALL = r"\rule{1.5ex}{1.5ex}"
_ICE = r"$^{\ast}$"
_RIGHT_WALL = r"\hspace{\tabcolsep}\vrule width 2pt"
_LOWER_WALL = r"\omit\leaders\hrule height 1.6pt\hfill\kern0pt"
_MAX_INLINE_ARROWS = 4
_CJK_CHARACTER = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
# TeX measures the grids, so a table also fits the document that it is pasted into.
_TABLE = Template(r"""\begin{table}[htbp]
\centering
% Scale down to fit the page (graphicx).
\resizebox*{!}{\ifdim\totalheight>0.8\textheight 0.8\textheight\else\totalheight\fi}{%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
\begin{tabular}{@{}c@{}}
$numbers \\ \noalign{\medskip}
$arrows
\end{tabular}}}
\caption{$caption}
\end{table}
""")


def escape_latex(text: str) -> str:
    def format_exponent(match: re.Match[str]) -> str:
        return f"$^{{{unicodedata.normalize('NFKC', match[0]).replace('−', '-')}}}$"

    printable = "".join(character if character.isprintable() else " " for character in text)
    escaped = re.sub("-(?=-)", "-{}", printable.translate(_ESCAPES))  # TeX sets -- as a dash
    return re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", format_exponent, escaped)


def write_latex(source: ExportSource) -> str:
    drawing = Drawing(source.build_picture())
    quantity, tables = drawing.picture.quantity, []
    names = (
        translate_text(QUANTITIES[quantity][0]),
        drawing.picture.labels.get("policy", _("Action that is greedy for these values")),
    )
    for panel in drawing.select_panels(source.step):
        board = build_board(panel, quantity)
        if board.layout.cells.size > MAX_LABELLED_CELLS:  # illegible, and can exhaust TeX's memory
            limit = f"{MAX_LABELLED_CELLS:,}"
            raise ValueError(_("A figure holds at most {limit} cells.", limit=limit))
        caption = " · ".join([drawing.picture.caption, *board.titles, *names])
        if any(tile.slip for tile in board.layout.list_tiles()):
            caption += f" · {_('A star marks ice')}"
        numbers, arrows = _list_cells(board, drawing.scale.decimals)
        tables.append(
            _TABLE.substitute(
                numbers=_format_tabular(numbers, board.layout),
                arrows=_format_tabular(arrows, board.layout),
                caption=escape_latex(caption).replace(" = ", "~=~"),
            )
        )
    return _build_document("\n".join(tables))


def _build_document(body: str) -> str:
    lines = [r"\documentclass{article}", r"\usepackage{graphicx}"]
    if not body.isascii():  # pdfLaTeX stops at a character that it has no definition for
        lines.insert(0, "% !TeX program = xelatex")
    if _CJK_CHARACTER.search(body):
        lines.append(r"\usepackage[scheme=plain]{ctex}")
        # ctex's default font on Linux lacks common traditional characters.
        font = f"Noto Serif CJK {'SC' if current_language.get() == 'zh-Hans' else 'TC'}"
        lines.append(rf"\IfFontExistsTF{{{font}}}{{\setCJKmainfont{{{font}}}}}{{}}")
    return "\n".join([*lines, r"\begin{document}", "", body, r"\end{document}", ""])


def _list_cells(board: Board, decimals: int | None) -> tuple[list[str], list[str]]:
    assert board.values is not None and board.action_mask is not None
    numbers, arrows = [], []
    signs = [f"{{{_ARROWS[offset]}}}" for offset in board.layout.directions]

    def format_value(value: float) -> str:
        return "" if math.isnan(value) else escape_latex("".join(format_cell(value, decimals)))

    for state, tile in enumerate(board.layout.list_tiles()):
        commands = list(compress(signs, board.action_mask[state]))
        number = format_value(board.values[state])
        if board.q is not None and tile.role in ("floor", "start"):
            rows = (
                f"${sign}$ & {format_value(q)}"
                for sign, q in zip(signs, board.q[state], strict=True)
            )
            number = rf"\begin{{tabular}}{{@{{}}c@{{~}}r@{{}}}}{r' \\ '.join(rows)}\end{{tabular}}"
        numbers.append(_WALL if tile.role == "wall" else number)
        if tile.role in ("floor", "start"):
            arrows.append(_format_arrows(commands) + _ICE * bool(tile.slip))
        else:
            arrows.append(_WALL if tile.role == "wall" else escape_latex(tile.symbol))
    return numbers, arrows


def _format_arrows(commands: list[str]) -> str:
    """More than `_MAX_INLINE_ARROWS` tied actions are stacked, to keep the column narrow."""
    if len(commands) <= _MAX_INLINE_ARROWS:
        return f"${''.join(commands)}$" if commands else ""
    rows = r" \\ ".join(map("".join, batched(commands, 3, strict=False)))
    return rf"$\begin{{array}}{{@{{}}c@{{}}}}{rows}\end{{array}}$"


def _format_tabular(cells: list[str], layout: GridLayout) -> str:
    """A thin wall is a thick rule: after its cell, or in a row of rules under it."""
    width, walls, rows = layout.cells.shape[1], set(layout.walls), []
    for row, texts in enumerate(batched(cells, width, strict=True)):
        entries = (
            rf"\multicolumn{{1}}{{{'|' * (not column)}c@{{{_RIGHT_WALL}}}}}{{{text}}}"
            if (row, column, "right") in walls
            else text
            for column, text in enumerate(texts)
        )
        rows.append(" & ".join(entries) + r" \\")
        if any(below := [(row, column, "down") in walls for column in range(width)]):
            rules = (_LOWER_WALL if has_wall else r"\omit" for has_wall in below)
            rows[-1] += rf" {' & '.join(rules)} \cr"
    lines = "".join(f"{row} \\hline\n" for row in rows)
    return f"\\begin{{tabular}}{{|{'c|' * width}}}\n\\hline\n{lines}\\end{{tabular}}"
