"""A frame's numbers, and the charts' data, as CSV."""

import csv
import io

from ..payload.figure import Figure
from ..screen import Screen


def write_values_csv(screen: Screen) -> str:
    """A row for each cell, with a blank for an estimate that was never made.

    It holds none of the user's text, so no spreadsheet can take any for a formula.
    """
    world, frame, mask = screen.world, screen.frame, screen.action_mask
    q, names = frame.q, world.action_names
    text = io.StringIO()
    writer = csv.writer(text)
    q_names = [] if q is None else [f"Q_{name}" for name in names]
    writer.writerow(["row", "column", "tile", "V", *q_names, "policy"])
    for state, symbol in enumerate("".join(world.rows)):
        numbers = [frame.values.item(state), *([] if q is None else q[state].tolist())]
        policy = " ".join(
            name for name, is_taken in zip(names, mask[state], strict=True) if is_taken
        )
        cells = ("" if number != number else number for number in numbers)
        writer.writerow([*divmod(state, world.shape[1]), world.get_role(symbol), *cells, policy])
    return text.getvalue()


def write_charts_csv(figures: list[Figure]) -> str:
    """A row for each point. `low` and `high` are the edges of its line's band, if it has one."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["chart", "line", "x_axis", "x", "y", "low", "high"])
    for figure in figures:
        band = []
        for name, x, y in figure.lines:
            if not name:  # an edge of the next line's band
                band.append(y.tolist())
                continue
            labels = [_quote_formula(label) for label in (figure.name, name, figure.x_title)]
            for point in zip(x.tolist(), y.tolist(), *band or [[""] * len(x)] * 2, strict=True):
                writer.writerow(
                    [*labels, *("" if number != number else number for number in point)]
                )
            band = []
    return text.getvalue()


def _quote_formula(text: str) -> str:
    """A spreadsheet reads a cell that starts with an apostrophe as text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
