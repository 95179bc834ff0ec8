"""The picture on screen as SVG: one frame, or a strip of chosen steps."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...engine.drawing.board import Board
from ...engine.drawing.document import MAX_CELLS, draw_document
from ..messages import _, current_language
from ..payload.figure import ROUTE_COLOR_COUNT
from ..payload.legend import MAX_SYMBOL_COUNT, build_legend
from ..payload.picture import PanelData, PictureData, choose_scale, get_terminal_text, list_rules
from .source import ExportSource

MAX_STRIP_STEPS = 12


class Drawing:
    """A picture, with the scale and the legend that the canvas gives it."""

    def __init__(self, picture: PictureData) -> None:
        self.picture, self.scale = picture, choose_scale(picture)
        self.steps = sorted({step for panel in picture.panels for step in panel.steps})

    def select_panels(self, step: int) -> list[PanelData]:
        """Each panel's last frame up to `step`. -1 is the end."""
        step = self.steps[-1] if step < 0 else step
        return [panel.select_step(step) for panel in self.picture.panels]

    def draw_panels(self, panels: Sequence[PanelData], column_count: int | None = None) -> str:
        """The legend lists only what these frames draw."""
        boards = [build_board(panel, self.picture.quantity) for panel in panels]
        if sum(board.layout.cells.size for board in boards) > MAX_CELLS:
            raise ValueError(_("A figure holds at most {limit} cells.", limit=f"{MAX_CELLS:,}"))
        symbols = build_legend(
            [replace(panel, card=None) for panel in panels], self.picture.labels
        )[0]
        legend = dict(list(symbols.items())[:MAX_SYMBOL_COUNT])
        legend["rules"] = "\n".join(list_rules(self.picture))
        caption, language = self.picture.caption, current_language.get()
        column_count = column_count or count_columns(boards)
        return draw_document(boards, self.scale, caption, legend, column_count, language)


def count_columns(boards: Sequence[Board]) -> int:
    """Wide boards are stacked."""
    if boards[0].size.real > 2 * boards[0].size.imag:
        return 1
    return 2 if len(boards) == 4 else min(len(boards), 3)


def write_board_svg(source: ExportSource) -> str:
    drawing = Drawing(source.build_picture())
    return drawing.draw_panels(drawing.select_panels(source.step))


def write_strip_svg(source: ExportSource) -> str:
    """A column for each step, and a row for each panel."""
    drawing = Drawing(source.build_picture())
    columns = [drawing.select_panels(k) for k in _parse_steps(source.argument, drawing.steps)]
    panels = [panel for row in zip(*columns, strict=True) for panel in row]
    is_wrapped = len(columns[0]) == 1 and len(columns) > 4
    return drawing.draw_panels(panels, 3 if is_wrapped else len(columns))


def _parse_steps(text: str, available: list[int]) -> list[int]:
    words = re.findall(r"[^\s,;，、]+", text)
    if not 0 < len(words) <= MAX_STRIP_STEPS or not all(
        word.isdecimal() and len(word) < 12 for word in words
    ):
        message = _("Type 1 to {limit} frame numbers, such as 0, 1, 2, 10.", limit=MAX_STRIP_STEPS)
        raise ValueError(message)
    for step in (steps := list(map(int, words))):
        if step not in available:
            nearest = min(available, key=lambda other: abs(other - step))
            raise ValueError(
                _("The timeline has no frame {step}. The nearest is {k}.", step=step, k=nearest)
            )
    return steps


def build_board(panel: PanelData, quantity: str) -> Board:
    """Of a panel with one frame."""
    world = panel.worlds[panel.world_indices[0] if panel.world_indices else 0]
    route, card = panel.routes[panel.route_indices[0] if panel.route_indices else 0], panel.card
    title = " · ".join(filter(None, [panel.title, card and card["subtitle"]]))
    caption = " · ".join(filter(None, [panel.captions[0], *panel.notes]))
    color = "muted" if world.walls else "ink"  # in ink, a route would look like one more thin wall
    return Board(
        world.layout,
        panel.values[0],
        panel.action_masks[0],
        [text for text in (title, caption) if text],
        q=None if panel.q is None else panel.q[0],
        probabilities=None if panel.probabilities is None else panel.probabilities[0],
        hints=panel.hints,
        marked=panel.marked,
        route=route.states,
        route_actions=route.actions,
        route_color=f"series{card['colorIndex'] % ROUTE_COLOR_COUNT}" if card else color,
        highlights=panel.highlights[0] if panel.highlights else (),
        agent=panel.trails[0][-1] if panel.trails and panel.trails[0] else None,
        terminal_text=get_terminal_text(panel, quantity),
    )
