"""One frame of one grid, in layers: fills, then lines, then arrows and text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Array
from ..model.layout import GridLayout, TileLabel
from . import svg
from .colors import (
    HIGHLIGHT_COLOR,
    INK,
    JUMP_COLOR,
    PINK,
    ROUTE_COLOR,
    TILE_COLORS,
    WHITE,
    Scale,
    choose_ink,
)
from .numbers import format_cell, format_probability, format_reward

CELL = 72  # the side of a cell
MAX_LABELLED_CELLS = 1100  # a larger board has colours and arrows, and no numbers


@dataclass
class Board:
    layout: GridLayout
    values: Array | None = None  # (S,); None leaves the cells blank
    action_mask: Array | None = None  # (S, A)
    titles: Sequence[str] = ()
    q: Array | None = None  # (S, A)
    probabilities: Array | None = None  # (S, A): the size of each arrow
    hints: Array | None = None  # (S, A): better actions
    marked: Array | None = None  # (S,): a dashed outline
    changed: Array | None = None  # (S,): a solid outline
    route: Sequence[int] = ()
    route_slips: bool = False
    highlights: Sequence[tuple[int, float]] = ()  # states, and weights from 0 to 1
    agent: int | None = None
    terminal_text: str = "reward"  # or "value", "both" or "probability"

    @property
    def size(self) -> complex:
        height, width = self.layout.cells.shape
        return CELL * complex(width, height + 0.4 * any(self.layout.wind))


class BoardPainter:
    def __init__(self, board: Board, scale: Scale) -> None:
        self.board, self.scale, self.tiles = board, scale, board.layout.list_tiles()
        self.directions = [complex(column, row) for row, column in board.layout.directions]
        self.has_text = len(self.tiles) <= MAX_LABELLED_CELLS
        self.font_size = self._choose_font_size()

    def draw_board(self) -> str:
        board, states = self.board, range(len(self.tiles))
        parts = [self._fill_cell(state) for state in states]
        parts += [*self._draw_wind(), *self._draw_jumps(), *self._draw_route()]
        for state, tile in enumerate(self.tiles):
            label_cell = self._label_tile if tile.role in TILE_COLORS else self._label_floor
            parts += label_cell(state, tile)
        for mask, is_dashed in ((board.changed, False), (board.marked, True)):
            outlined = np.flatnonzero(mask).tolist() if mask is not None else []
            parts += [svg.draw_outline(self._get_point(s), CELL, PINK, is_dashed) for s in outlined]
        for state, weight in board.highlights:
            center, radius = self._get_point(state, 0.22, 0.78), 0.13 * CELL * weight**0.5
            parts.append(svg.draw_circle(center, radius, HIGHLIGHT_COLOR, INK))
        if board.agent is not None:
            center = self._get_point(board.agent, 0.78, 0.78)
            parts.append(svg.draw_circle(center, 0.14 * CELL, PINK, WHITE))
        return "".join(parts)

    def _get_point(self, state: int, across: float = 0.5, down: float = 0.5) -> complex:
        row, column = divmod(state, self.board.layout.cells.shape[1])
        return CELL * complex(column + across, row + down)

    def _choose_font_size(self) -> float:
        """One size for the board: the largest at which every number fits."""
        board, decimals = self.board, self.scale.decimals
        table = board.values if board.q is None else board.q
        numbers = [self.scale.low, self.scale.high, *(() if table is None else np.unique(table))]
        width = max(svg.estimate_width(t) for x in numbers for t in format_cell(x, decimals))
        max_size, max_width = (0.32, 0.62) if board.q is None else (0.17, 0.29)
        return CELL * min(max_size / (1.35 if decimals is None else 1), max_width / width)

    def _get_fill(self, state: int) -> str:
        values = self.board.values
        fill = WHITE if values is None else self.scale.compute_color(values[state])
        return TILE_COLORS.get(self.tiles[state].role, fill)

    def _fill_cell(self, state: int) -> str:
        center, fill = self._get_point(state), self._get_fill(state)
        border = "#8a8f98" if self.board.values is None else None
        box = svg.draw_box(center, (CELL - 2) * (1 + 1j), fill, stroke=border)
        is_hole = self.tiles[state].role == "hole"
        return box + svg.draw_circle(center, 0.42 * CELL, fill, "#3d4452") * is_hole

    def _draw_wind(self) -> Iterator[str]:
        for column, strength in enumerate(self.board.layout.wind):
            center = CELL * complex(column + 0.5, len(self.board.layout.cells) + 0.22)
            text = f"{'↑' if strength > 0 else '↓'}{abs(strength)}" if strength else ""
            yield svg.draw_text(text, center, 0.28 * CELL)

    def _draw_jumps(self) -> Iterator[str]:
        """One arrow for each kind of jump, from its furthest cell."""
        for tile in self.board.layout.tiles:
            if tile.target is not None and tile in self.tiles:
                end = self._get_point(tile.target, 0.08, 0.9)
                starts = (
                    self._get_point(s, 0.08, 0.9) for s, t in enumerate(self.tiles) if t is tile
                )
                if offset := max((end - start for start in starts), key=abs):
                    yield svg.draw_line([end - offset, end], JUMP_COLOR, 0.03 * CELL)
                    yield svg.draw_arrowhead(end, offset, 0.14 * CELL, TILE_COLORS["jump"])

    def _draw_route(self) -> Iterator[str]:
        """The line stops at the edge of a terminal or a jump."""
        segments: list[list[complex]] = [[]]
        for state in self.board.route if self.board.q is None else ():
            points, point = segments[-1], self._get_point(state, 0.5, 0.77)
            if self.tiles[state].role not in TILE_COLORS:
                points.append(point)
            elif points:
                back = points[-1] - point
                inset = 0.17 if back.imag > 0 else 0.72 if back.imag < 0 else 0.47
                points.append(point + back / abs(back) * inset * CELL)
                segments.append([])
        for points in filter(None, segments):
            yield svg.draw_line(points, ROUTE_COLOR, 0.09 * CELL, self.board.route_slips)

    def _draw_number(self, value: float, center: complex, ink: str, weight: int = 600) -> str:
        lines = format_cell(value, self.scale.decimals) if self.has_text else []
        top = center - 0.5j * (len(lines) - 1) * self.font_size
        return "".join(
            svg.draw_text(line, top + 1j * index * self.font_size, self.font_size, ink, weight)
            for index, line in enumerate(lines)
        )

    def _label_floor(self, state: int, tile: TileLabel) -> Iterator[str]:
        board, center, fill = self.board, self._get_point(state), self._get_fill(state)
        if board.q is not None:
            yield from self._draw_action_values(state, board.q[state])
        elif board.values is not None:
            if self.has_text and state in board.route:
                line_count = len(format_cell(board.values[state], self.scale.decimals))
                yield svg.draw_box(center, complex(0.62 * CELL, line_count * self.font_size), fill)
            yield self._draw_number(board.values[state], center, choose_ink(fill))
            for mask, color in ((board.action_mask, choose_ink(fill)), (board.hints, PINK)):
                actions = () if mask is None else np.flatnonzero(mask[state]).tolist()
                yield from (self._draw_arrow(state, action, color) for action in actions)
        yield from self._draw_badges(state, tile)

    def _draw_arrow(self, state: int, action: int, color: str) -> str:
        """Its area is proportional to its probability."""
        center, direction = self._get_point(state), self.directions[action]
        probabilities = self.board.probabilities
        size = CELL if probabilities is None else CELL * (1.5 * probabilities[state, action]) ** 0.5
        if not direction:
            return svg.draw_circle(center + 0.26 * CELL * (1 + 1j), 0.06 * size, color)
        length = size * (0.125 if self.has_text else 0.3)
        return svg.draw_arrowhead(center + 0.465 * CELL * direction, direction, length, color)

    def _draw_action_values(self, state: int, q: Array) -> Iterator[str]:
        """Four actions divide a cell into triangles, and eight into a 3×3 table."""
        center, mask = self._get_point(state), self.board.action_mask
        for action, direction in enumerate(self.directions):
            fill, point = self.scale.compute_color(q[action]), center + 0.315 * CELL * direction
            if len(q) > 5:
                yield svg.draw_box(point, 0.31 * CELL * (1 + 1j), fill, stroke=WHITE)
            elif direction:
                corners = (center + direction * (1 + side) * (CELL / 2 - 1) for side in (1j, -1j))
                yield svg.draw_polygon([center, *corners], fill, WHITE)
            else:
                yield svg.draw_circle(center, 0.14 * CELL, fill, WHITE)
            is_greedy, ink = mask is not None and mask[state, action], choose_ink(fill)
            yield self._draw_number(q[action], point, ink, 700 if is_greedy else 400)
            if is_greedy:
                drop = 0.6j * self.font_size * len(format_cell(q[action], self.scale.decimals))
                yield svg.draw_box(point + drop, CELL * (0.22 + 0.022j), ink)

    def _draw_badges(self, state: int, tile: TileLabel) -> Iterator[str]:
        is_crowded = self.board.q is not None
        if tile.role == "start":
            center = (
                self._get_point(state, 0.1, 0.1)
                if is_crowded
                else self._get_point(state, 0.25, 0.2)
            )
            yield svg.draw_circle(center, radius := CELL * (0.1 - 0.025 * is_crowded), WHITE, INK)
            yield svg.draw_text("S", center, 1.7 * radius, weight=700)
        if tile.reward is not None:
            fill = TILE_COLORS["goal" if tile.reward > 0 else "hole"]
            center, ink = self._get_point(state, 0.78, 0.1 if is_crowded else 0.2), choose_ink(fill)
            yield svg.draw_box(center, CELL * (0.3 + 0.2j), fill, stroke=ink, rx=4)
            yield svg.draw_text(format_reward(tile.reward), center, 13, ink, max_width=0.27 * CELL)

    def _label_tile(self, state: int, tile: TileLabel) -> Iterator[str]:
        """A reward is a bordered tag, so that it does not read as a value."""
        if tile.role == "wall":
            return
        values, fill = self.board.values, TILE_COLORS[tile.role]
        ink, mode = choose_ink(fill), self.board.terminal_text
        icon = {"goal": "★", "jump": tile.symbol}.get(tile.role, "")
        center = self._get_point(state, 0.5, 0.31)
        if values is not None and mode == "value":
            yield self._draw_number(values[state], self._get_point(state), ink)
            return
        if mode == "both" and values is not None:
            yield self._draw_number(values[state], center + 0.33j * CELL, ink)
        elif mode == "probability" and values is not None and tile.role != "jump":
            text = format_probability(values[state])
            yield svg.draw_text(text, center + 0.33j * CELL, 0.2 * CELL, ink)
        else:
            yield svg.draw_text(icon, center, 0.32 * CELL, ink)
            center = self._get_point(state, 0.5, 0.66 if icon else 0.5)
        text = f"r = {format_reward(tile.reward or 0)}"
        width = min(0.2 * svg.estimate_width(text), 0.66) * CELL
        yield svg.draw_box(center, width + CELL * (0.1 + 0.25j), fill, stroke=ink, rx=4)
        yield svg.draw_text(text, center, 0.2 * CELL, ink, max_width=width)
