"""What a notebook shows for a world, a solution, a frame or a run."""

from ..model.arrays import Array
from ..model.layout import GridLayout
from .board import Board
from .document import draw_document
from .scale import Scale, fit_scale

MAX_DISPLAYED_CELLS = 10_000


def draw_layout(layout: GridLayout) -> str | None:
    if layout.cells.size > MAX_DISPLAYED_CELLS:
        return None
    return draw_document([Board(layout)], Scale(), layout.name, {})


def draw_values(
    layout: GridLayout | None, gamma: float, values: Array, action_mask: Array, description: str
) -> str | None:
    """None, for which a notebook shows the `repr`, if the MDP is not a world's."""
    if layout is None or layout.cells.size > MAX_DISPLAYED_CELLS:
        return None
    terminal_text = "both" if layout.has_terminal_values else "reward"
    board = Board(layout, values, action_mask, terminal_text=terminal_text)
    caption = " · ".join(filter(None, [layout.name, description, f"γ = {gamma:.15g}"]))
    legend = {"policy": "Policy"} if action_mask.any() else {}
    return draw_document([board], fit_scale(values), caption, legend)
