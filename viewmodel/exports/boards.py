"""The picture on screen as SVG: one frame, or a strip of chosen steps."""

import re
from bisect import bisect
from collections.abc import Sequence

import numpy as np

from ...engine.drawing.board import Board
from ...engine.drawing.document import MAX_CELLS, draw_document
from ...engine.drawing.scale import Scale
from ..messages import _, current_language
from ..payload.picture import PanelData, PictureData, encode_picture
from .source import ExportSource

MAX_STRIP_STEPS = 12


class Drawing:
    """A picture, with the scale and the legend that the canvas gives it."""

    def __init__(self, picture: PictureData) -> None:
        self.picture, self._encoded = picture, encode_picture(picture)
        scale = self._encoded["scale"]
        self.scale = Scale(
            scale["low"],
            scale["high"],
            scale["logFloor"],
            scale["decimals"],
            scale["label"],
            "count" if scale["palette"] == "count" else "positive",
        )
        self.legend = {entry["symbol"]: entry["label"] for entry in self._encoded["legend"]}
        self.steps = sorted({step for panel in picture.panels for step in panel.steps})

    def select_boards(self, step: int) -> list[Board]:
        """Each panel's last frame up to `step`. -1 is the end."""
        step = self.steps[-1] if step < 0 else step
        boards = [_select_board(panel, step) for panel in self.picture.panels]
        for board, encoded in zip(boards, self._encoded["panels"], strict=True):
            board.terminal_text = encoded["terminalText"]
        return boards

    def draw_boards(self, boards: Sequence[Board], column_count: int) -> str:
        if sum(board.layout.cells.size for board in boards) > MAX_CELLS:
            raise ValueError(_("A figure holds at most {limit} cells.", limit=f"{MAX_CELLS:,}"))
        legend = dict(self.legend)
        for outline in ("marked",):  # other frames may have one that these lack
            if not any(np.any(getattr(board, outline)) for board in boards):
                legend.pop(outline, None)
        caption, language = self.picture.caption, current_language.get()
        return draw_document(boards, self.scale, caption, legend, column_count, language)


def count_columns(boards: Sequence[Board]) -> int:
    """Wide boards are stacked."""
    if boards[0].size.real > 2 * boards[0].size.imag:
        return 1
    return 2 if len(boards) == 4 else min(len(boards), 3)


def write_board_svg(source: ExportSource) -> str:
    drawing = Drawing(source.build_picture())
    boards = drawing.select_boards(source.step)
    return drawing.draw_boards(boards, count_columns(boards))


def write_strip_svg(source: ExportSource) -> str:
    """A column for each step, and a row for each panel."""
    drawing = Drawing(source.build_picture())
    columns = [drawing.select_boards(k) for k in _parse_steps(source.argument, drawing.steps)]
    boards = [board for row in zip(*columns, strict=True) for board in row]
    is_wrapped = len(columns[0]) == 1 and len(columns) > 4
    return drawing.draw_boards(boards, 3 if is_wrapped else len(columns))


def _parse_steps(text: str, available: list[int]) -> list[int]:
    words = re.findall(r"[^\s,;，、]+", text)
    if not 0 < len(words) <= MAX_STRIP_STEPS or not all(
        word.isdecimal() and len(word) < 12 for word in words
    ):
        message = _("Type 1 to {limit} steps, such as 0, 1, 2, 10.", limit=MAX_STRIP_STEPS)
        raise ValueError(message)
    for step in (steps := list(map(int, words))):
        if step not in available:
            nearest = min(available, key=lambda other: abs(other - step))
            raise ValueError(
                _("The timeline has no step {step}. The nearest is {k}.", step=step, k=nearest)
            )
    return steps


def _select_board(panel: PanelData, step: int) -> Board:
    index = max(bisect(panel.steps, step) - 1, 0)
    world = panel.worlds[panel.world_indices[index] if panel.world_indices else 0]
    route = panel.routes[panel.route_indices[index] if panel.route_indices else 0]
    masks = panel.action_masks
    return Board(
        world.layout,
        panel.values[index],
        masks[index],
        [text for text in (panel.title, panel.captions[index]) if text],
        q=None if panel.q is None else panel.q[index],
        probabilities=None if panel.probabilities is None else panel.probabilities[index],
        hints=panel.hints,
        marked=panel.marked if index == len(masks) - 1 else None,
        route=route.states if len(route.states) > 1 else (),
        route_actions=route.actions,
        highlights=panel.highlights[index] if panel.highlights else (),
        agent=panel.trails[index][-1] if panel.trails and panel.trails[index] else None,
    )
