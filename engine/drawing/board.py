"""One frame of one grid, in layers: fills, then lines, then arrows and text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Array
from ..model.layout import GridLayout, ThinWall, TileLabel
from . import svg
from .numbers import format_cell, format_percent, format_signed
from .route_shape import MAX_OUTLINED_CELLS, RouteShape, build_route_shape
from .scale import Scale
from .theme import CELL, COLORS, SHAPES, get_tile_color

SIDE = 80  # of a cell
MAX_LABELLED_CELLS = 1100  # a larger board has tints and arrows, and no numbers
_AXIS = 0.3 * SIDE  # the room for the numbers of rows and columns
_INNER = SIDE * (1 - CELL["gap"]) * (1 + 1j)
_RADIUS = SIDE * CELL["radius"]


@dataclass
class Board:
    layout: GridLayout
    values: Array | None = None  # (S,); None or NaN leaves a cell blank
    action_mask: Array | None = None  # (S, A)
    titles: Sequence[str] = ()
    q: Array | None = None  # (S, A)
    probabilities: Array | None = None  # (S, A): the size of each arrow
    hints: Array | None = None  # (S, A): better actions
    marked: Array | None = None  # (S,): a dashed outline
    answer_box_mask: Array | None = None  # (S,): a box for an answer
    route: Sequence[int] = ()
    route_actions: Sequence[int] = ()
    route_color: str = "ink"  # a name in the theme
    highlights: Sequence[tuple[int, float]] = ()  # states, and weights from 0 to 1
    agent: int | None = None
    terminal_text: str = "reward"  # or "value", "both" or "probability"

    @property
    def size(self) -> complex:
        height, width = self.layout.cells.shape
        return SIDE * complex(width, height + 0.4 * any(self.layout.wind)) + _AXIS * (1 + 1j)


def trace_walls(walls: Sequence[ThinWall]) -> str:
    """An SVG path along the thin walls, in cell widths."""
    return "".join(
        f"M{column + 1} {row + 1}{'v' if side == 'right' else 'h'}-1" for row, column, side in walls
    )


class BoardPainter:
    def __init__(self, board: Board, scale: Scale) -> None:
        layout = board.layout
        self.board, self.scale, self.tiles = board, scale, layout.list_tiles()
        self.directions = [complex(column, row) for row, column in layout.directions]
        self.has_text = len(self.tiles) <= MAX_LABELLED_CELLS
        self.font_size = self._choose_font_size()
        self.route = RouteShape("", "", [], [])
        if len(self.tiles) <= MAX_OUTLINED_CELLS:
            steps, width = (board.route, board.route_actions), layout.cells.shape[1]
            self.route = build_route_shape(*steps, width, layout.directions, board.q is not None)

    def draw_board(self) -> str:
        board, inspected = self.board, COLORS["inspected"]
        parts = [*self._draw_axes()]
        for state, tile in enumerate(self.tiles):
            fill = get_tile_color(tile.role, tile.reward)
            parts += self._draw_tile(state, tile, fill) if fill else self._draw_floor(state, tile)
        parts += self._draw_route()
        if walls := trace_walls(board.layout.walls):
            parts.append(svg.stroke_path(walls, 0, SIDE, COLORS["ink"], CELL["wallWidth"]))
        for state in () if board.marked is None else np.flatnonzero(board.marked).tolist():
            parts.append(svg.draw_dashed_box(self._get_point(state), _INNER, COLORS["error"]))
        for state, weight in board.highlights:
            center, side = self._get_point(state, -1 + 1j), 0.16 * SIDE * weight**0.5
            parts.append(svg.draw_box(center, side * (1 + 1j), inspected))
        if board.agent is not None:
            center = self._get_point(board.agent, 1 + 1j)
            parts.append(svg.draw_circle(center, CELL["agentRadius"] * SIDE, inspected))
        return svg.translate_markup("".join(parts), _AXIS * (1 + 1j))

    def _get_point(self, state: int, corner: complex = 0) -> complex:
        """A cell's centre, or the position of a badge towards one of its corners."""
        row, column = divmod(state, self.board.layout.cells.shape[1])
        return SIDE * (complex(column + 0.5, row + 0.5) + CELL["badgeOffset"] * corner)

    def _choose_font_size(self) -> float:
        """One size for the board: the largest at which every number fits."""
        board, decimals = self.board, self.scale.decimals
        table = board.values if board.q is None else board.q
        numbers = [0, *(() if table is None else np.unique(table))]
        width = max(svg.estimate_width(t) for x in numbers for t in format_cell(x, decimals))
        name = "digits" if board.q is None else "qDigits"
        max_size = CELL[name] / (1.35 if decimals is None else 1)
        return SIDE * min(max_size, CELL[f"{name}Width"] / width)

    def _draw_axes(self) -> Iterator[str]:
        layout, muted = self.board.layout, COLORS["muted"]
        height, width = layout.cells.shape
        for count, axis in ((width, 1), (height, 1j)):
            for index in range(count):
                center = SIDE * (index + 0.5) * axis - _AXIS / 2 * (1 + 1j - axis)
                yield svg.draw_text(str(index), center, 0.17 * SIDE, muted, 400)
        for column, strength in enumerate(layout.wind):
            text = f"{'↑' if strength > 0 else '↓'}{abs(strength)}" if strength else ""
            yield svg.draw_text(
                text, SIDE * complex(column + 0.5, height + 0.2), 0.24 * SIDE, muted
            )

    def _draw_route(self) -> Iterator[str]:
        board, route, color = self.board, self.route, COLORS[self.board.route_color]
        if len(self.tiles) > MAX_OUTLINED_CELLS and len(board.route) > 1:
            points = (self._get_point(state) / SIDE for state in board.route)
            line = "M" + "L".join(f"{point.real:g} {point.imag:g}" for point in points)
            yield svg.stroke_path(line, 0, SIDE, color, 0.3)
        yield svg.stroke_path(route.outline, 0, SIDE, color, CELL["routeWidth"])
        yield svg.stroke_path(route.dotted, 0, SIDE, color, CELL["routeWidth"], is_dotted=True)
        for x, y in route.dots:
            yield svg.draw_circle(SIDE * complex(x, y), SIDE * CELL["dotRadius"], color)
        for x, y, _state, action in route.discs:
            center, background = SIDE * complex(x, y), COLORS["background"]
            yield svg.draw_circle(center, SIDE * CELL["discRadius"], color, background)
            length = 0.9 * SIDE * CELL["arrowLength"]
            yield svg.draw_arrow(center, self.directions[action], length, background)

    def _draw_number(self, value: float, center: complex, color: str, weight: int = 600) -> str:
        is_shown = self.has_text and not np.isnan(value)
        lines = format_cell(value, self.scale.decimals) if is_shown else []
        top = center - 0.5j * (len(lines) - 1) * self.font_size
        return "".join(
            svg.draw_text(line, top + 1j * index * self.font_size, self.font_size, color, weight)
            for index, line in enumerate(lines)
        )

    def _draw_floor(self, state: int, tile: TileLabel) -> Iterator[str]:
        board, center, ink = self.board, self._get_point(state), COLORS["ink"]
        value = np.nan if board.values is None else board.values[state]
        border = COLORS["border"] if np.isnan(value) else None
        yield svg.draw_box(
            center, _INNER, self.scale.compute_color(value), rx=_RADIUS, stroke=border
        )
        if board.q is not None:
            yield from self._draw_action_values(state, board.q[state])
        elif board.answer_box_mask is not None and board.answer_box_mask[state]:
            yield self._draw_answer_box(center)
        else:
            yield self._draw_number(value, center, ink)
        if tile.slip is not None:
            yield svg.stroke_path(
                SHAPES["ice" if tile.slip else "dry"],
                center,
                SIDE,
                COLORS["ice" if tile.slip else "muted"],
                CELL["iceWidth"],
            )
        on_discs = {action for _x, _y, source, action in self.route.discs if source == state}
        for mask, color in ((board.action_mask, ink), (board.hints, COLORS["inspected"])):
            actions = set() if mask is None else set(np.flatnonzero(mask[state]).tolist())
            yield from (self._draw_arrow(state, a, color) for a in sorted(actions - on_discs))
        size = SIDE * CELL["badgeDigits"]
        yield svg.draw_text("S" * (tile.role == "start"), self._get_point(state, -1 - 1j), size)
        if tile.reward is not None:
            center, fill = self._get_point(state, 0.9 - 1j), "goal" if tile.reward > 0 else "hole"
            yield svg.draw_box(center, SIDE * (0.3 + 0.2j), COLORS[fill], rx=_RADIUS / 2)
            text = format_signed(tile.reward)
            yield svg.draw_text(text, center, size, COLORS["tileInk"], max_width=0.27 * SIDE)

    def _draw_answer_box(self, center: complex) -> str:
        size, fill = SIDE * (0.6 + 0.36j), COLORS["background"]
        return svg.draw_box(center, size, fill, rx=_RADIUS, stroke=COLORS["muted"])

    def _draw_arrow(self, state: int, action: int, color: str) -> str:
        """Its area is proportional to its probability."""
        board, center, direction = self.board, self._get_point(state), self.directions[action]
        probability = 2 / 3 if board.probabilities is None else board.probabilities[state, action]
        length = SIDE * CELL["arrowLength"] * (1.5 * probability) ** 0.5
        if not direction:
            return svg.draw_circle(self._get_point(state, 0.8 + 0.8j), 0.4 * length, color)
        if not self.has_text:
            return svg.draw_arrow(center + 0.2 * SIDE * direction, direction, 2.5 * length, color)
        if board.q is None:
            center += SIDE * CELL["arrowReach"] * direction
            return svg.draw_arrow(center, direction, length, color)
        if len(self.directions) > 4:  # the greedy action is in bold
            return ""
        center += SIDE * CELL["qArrowReach"] * direction
        return svg.draw_arrow(center, direction, 0.6 * length, color)

    def _draw_action_values(self, state: int, q: Array) -> Iterator[str]:
        """Four actions divide a cell into triangles, and eight into a 3×3 table."""
        center, mask, gap = self._get_point(state), self.board.action_mask, COLORS["background"]
        for action, direction in enumerate(self.directions):
            fill = self.scale.compute_color(q[action])
            point = center + SIDE * CELL["qReach"] * direction
            if len(q) > 5:
                yield svg.draw_box(point, SIDE * CELL["qReach"] * (1 + 1j), fill, stroke=gap)
            elif direction:
                corners = (center + direction * _INNER * turn / 2 for turn in (1, -1j))
                yield svg.draw_polygon([center, *corners], fill, gap)
            else:
                yield svg.draw_circle(center, SIDE * CELL["agentRadius"], fill, gap)
            is_greedy = mask is not None and mask[state, action]
            yield self._draw_number(q[action], point, COLORS["ink"], 700 if is_greedy else 400)

    def _draw_tile(self, state: int, tile: TileLabel, fill: str) -> Iterator[str]:
        board, center, ink = self.board, self._get_point(state), COLORS["tileInk"]
        yield svg.draw_box(center, _INNER, fill, rx=_RADIUS)
        if tile.role == "wall":
            yield svg.stroke_path(
                SHAPES["hatch"] * self.has_text, center, SIDE, COLORS["hatch"], 0.03
            )
            return
        upper, lower = (center + 1j * SIDE * CELL[name] for name in ("iconOffset", "rewardOffset"))
        value = np.nan if board.values is None else board.values[state]
        mode, reward = board.terminal_text, format_signed(tile.reward or 0)
        has_answer_box = board.answer_box_mask is not None and board.answer_box_mask[state]
        if mode == "value" and not np.isnan(value):
            yield self._draw_number(value, center, ink)
            return
        if has_answer_box or (mode == "both" and not np.isnan(value)):
            yield svg.draw_text(f"r = {reward}", upper, 0.19 * SIDE, ink, 400, 0.8 * SIDE)
            yield (
                self._draw_answer_box(lower)
                if has_answer_box
                else self._draw_number(value, lower, ink)
            )
            return
        if tile.role == "goal":
            yield svg.fill_path(SHAPES["flag"], upper, SIDE, ink)
        elif tile.role == "hole":
            yield svg.fill_path(SHAPES["pit"], upper, SIDE, COLORS["pit"])
        if tile.role != "goal":
            shape = SHAPES["pit" if tile.role == "hole" else "jump"]
            yield svg.stroke_path(shape, upper, SIDE, COLORS["tileLine"], 0.025)
        is_ending = mode == "probability" and tile.role != "jump"
        text = format_percent(value) if is_ending else reward
        yield svg.draw_text(text, lower, SIDE * CELL["rewardDigits"], ink, max_width=0.8 * SIDE)
