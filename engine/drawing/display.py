"""What a notebook shows for a world, a solution, a frame or a run."""

from ..model.arrays import Array
from ..model.layout import GridLayout
from .board import Board
from .colors import Scale, fit_scale
from .document import draw_document

MAX_DISPLAYED_CELLS = 10_000


def draw_layout(layout: GridLayout) -> str | None:
    return _draw_board(Board(layout), Scale(), [], {})


def draw_values(
    layout: GridLayout | None, gamma: float, values: Array, action_mask: Array, description: str
) -> str | None:
    """None, for which a notebook shows the `repr`, if the MDP is not a world's."""
    if layout is None:
        return None
    terminal_text = "both" if layout.has_terminal_values else "reward"
    board = Board(layout, values, action_mask, terminal_text=terminal_text)
    details = [description, f"γ = {gamma:.15g}"]
    return _draw_board(board, fit_scale(values), details, {"policy": "policy"})


def _draw_board(
    board: Board, scale: Scale, details: list[str], legend: dict[str, str]
) -> str | None:
    layout = board.layout
    if layout.cells.size > MAX_DISPLAYED_CELLS:
        return None
    roles = sorted({tile.role for tile in layout.list_tiles()} - {"floor"})
    legend = legend | {name: name for name in roles + ["wind"] * any(layout.wind)}
    caption = " · ".join(filter(None, [layout.name, *details]))
    return draw_document([board], scale, caption, legend)
