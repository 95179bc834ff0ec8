"""What a notebook shows for a world, an MDP, a solution, a frame or a run."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..model.arrays import Array
from ..model.displayable import create_display
from ..model.layout import GridLayout
from ..model.mdp import MDP
from .board import Board
from .document import draw_document
from .graph import can_draw_graph, draw_graph
from .numbers import format_significant
from .scale import Scale, fit_scale
from .svg import build_element, escape_text

MAX_DISPLAYED_CELLS = 10_000
MAX_TABLE_ROWS = 200


def draw_layout(layout: GridLayout) -> str | None:
    if layout.cells.size > MAX_DISPLAYED_CELLS:
        return None
    return draw_document([Board(layout)], Scale(), layout.name, {})


class Display(NamedTuple):
    """A world's MDP is a board, another small MDP is a graph, and a large one is a table."""

    mdp: MDP
    caption: str = ""
    values: Array | None = None
    action_mask: Array | None = None

    def draw_svg(self) -> str | None:
        mdp, caption, values, action_mask = self
        if not (layout := mdp.layout):
            return draw_graph(*self) if can_draw_graph(mdp) else None
        if values is None or action_mask is None or mdp.states > MAX_DISPLAYED_CELLS:
            return draw_layout(layout)
        terminal_text = "both" if layout.has_terminal_values else "reward"
        board = Board(layout, values, action_mask, terminal_text=terminal_text)
        caption = " · ".join(filter(None, [layout.name, caption]))
        legend = {"policy": "Policy"} if action_mask.any() else {}
        return draw_document([board], fit_scale(values), caption, legend)

    def write_html(self) -> str | None:
        mdp, caption, values, action_mask = self
        if mdp.layout or can_draw_graph(mdp):
            return None
        states, actions = mdp.state_names, mdp.action_names
        rows: Iterable[tuple[object, ...]]
        if values is None or action_mask is None:
            header = "State", "Action", "Probability", "Next state", "Reward", "Terminated"
            rows = (
                (
                    states[s],
                    actions[a],
                    format_significant(p),
                    states[n],
                    format_significant(r),
                    end,
                )
                for s, a in np.argwhere(mdp.available_actions & mdp.active_mask[:, None]).tolist()
                for p, n, r, end in mdp.get_outcomes(s, a)
            )
        else:
            header = "State", "Value", "Policy"  # type: ignore[assignment]
            rows = (
                (
                    name,
                    format_significant(value, 4),
                    ", ".join(str(actions[a]) for a in np.flatnonzero(mask)),
                )
                for name, value, mask in zip(states, values, action_mask, strict=True)
            )
        lines = [_write_row("td", row) for row in islice(rows, MAX_TABLE_ROWS + 1)]
        caption = caption or repr(mdp).strip("<>")
        caption += f" · the first {MAX_TABLE_ROWS} rows" * (len(lines) > MAX_TABLE_ROWS)
        title = build_element("caption", escape_text(caption)) + _write_row("th", header)
        return build_element("table", title + "".join(lines[:MAX_TABLE_ROWS]))


def _write_row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape_text(str(cell))}</{tag}>' for cell in cells)}</tr>"


create_display.register(MDP, Display)
