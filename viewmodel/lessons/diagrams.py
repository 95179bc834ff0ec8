"""The drawings that a slide's key `diagram` names. lessons.css styles their classes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...engine.drawing.numbers import format_cell
from ...engine.worlds.world import World
from ..formatting import format_setting
from ..messages import _
from ..payload.types import Drawing, Shape
from ..state.settings import Settings

_HEIGHT = 170  # one unit is a pixel at the smallest size, where text has 14
_BAR_COUNT = 10


def build_shape(tag: str, style: str, text: str = "", **attributes: float | str) -> Shape:
    """An SVG element of the class `style`."""
    return Shape(tag=tag, attributes={"class": style, **attributes}, text=text)


class _Level(NamedTuple):
    """One row of a backup diagram."""

    node: str  # "state", "action" or "terminal"
    label: str = ""
    branch_count: int = 1  # from each node of the row above
    edge_label: str = ""  # "max" also draws the arc, and "⋮" dots the edge


def _draw_node(node: str, x: float, y: float) -> Shape:
    if node == "terminal":
        return build_shape("rect", node, x=x - 7, y=y - 7, width=14, height=14)
    return build_shape("circle", node, cx=x, cy=y, r=8 if node == "state" else 4.5)


def _draw_backup(levels: tuple[_Level, ...], _world: World, _settings: Settings) -> Drawing:
    """A tree from the updated value to the values that it reads, as in Sutton & Barto."""
    edges, nodes, parents, span = [], [], [120.0], 204.0
    gap = (_HEIGHT - 32) / (len(levels) - 1)
    for depth, (node, label, branch_count, edge_label) in enumerate(levels):
        y, span = 16 + depth * gap, span / branch_count
        offsets = [span * (index - (branch_count - 1) / 2) for index in range(branch_count)]
        style, reach = "edge dotted" if edge_label == "⋮" else "edge", 0.4 * offsets[-1]
        for x in parents if depth else ():
            edges += [build_shape("path", style, d=f"M{x} {y - gap}l{dx} {gap}") for dx in offsets]
            if edge_label == "max":
                arc = f"M{x - reach} {y - 0.6 * gap}q{reach} 12 {2 * reach} 0"
                edges.append(build_shape("path", "edge", d=arc))
        middle = parents[-1] + offsets[-1] / 2
        parents = [x + dx for x in parents for dx in offsets]
        nodes += [_draw_node(node, x, y) for x in parents]
        nodes.append(build_shape("text", "symbol", label, x=parents[-1] + 13, y=y))
        nodes.append(
            build_shape("text", "note", edge_label.strip("⋮"), x=middle + 16, y=y - gap / 2)
        )
    names = {"state": _("state"), "action": _("action"), "terminal": _("terminal state")}
    nodes.append(build_shape("text", "title", title := _("Backup diagram"), x=262, y=40))
    for row, node in enumerate(n for n in names if any(level.node == n for level in levels)):
        nodes.append(_draw_node(node, 270, 68 + 26 * row))
        nodes.append(build_shape("text", "note", names[node], x=286, y=68 + 26 * row))
    shapes = [shape for shape in edges + nodes if shape["text"] or shape["tag"] != "text"]
    return Drawing(kind="drawing", label=title, width=372, height=_HEIGHT, shapes=shapes)


def _draw_weights(_world: World, settings: Settings) -> Drawing:
    """A bar of height γᵗ for the reward after t steps."""
    title = _("The weight of each reward at γ = {gamma}", gamma=format_setting(settings.gamma))
    shapes = [build_shape("text", "title", title, x=2, y=10)]
    for t in range(_BAR_COUNT):
        x, height = 2 + 37 * t, 100 * (weight := settings.gamma**t)
        name = "R" + str(t + 1).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
        shapes.append(
            build_shape("rect", "weight", x=x, y=146 - height, width=33, height=height + 1)
        )
        shapes.append(
            build_shape("text", "centered", format_cell(weight, 2)[0], x=x + 16, y=136 - height)
        )
        shapes.append(build_shape("text", "centered note", name, x=x + 16, y=160))
    return Drawing(kind="drawing", label=title, width=372, height=_HEIGHT, shapes=shapes)


_STATE, _PAIR = _Level("state", "s"), _Level("action", "s, a")
_SAMPLED, _EXPECTED = _Level("state", "s′", 1, "r"), _Level("state", "s′", 2, "p, r")
_FIRST_STEP = _STATE, _Level("action", "a"), _SAMPLED
_BACKUPS = {
    "v_pi": (_STATE, _Level("action", "a", 3, "π"), _EXPECTED),
    "v_star": (_STATE, _Level("action", "a", 3, "max"), _EXPECTED),
    "q_pi": (_PAIR, _EXPECTED, _Level("action", "a′", 2, "π")),
    "q_star": (_PAIR, _EXPECTED, _Level("action", "a′", 2, "max")),
    "td": _FIRST_STEP,
    "n_step": (*_FIRST_STEP, _Level("action", "", 1, "⋮"), _Level("state", "", 1, "r")),
    "monte_carlo": (*_FIRST_STEP, _Level("action", "", 1, "⋮"), _Level("terminal", "", 1, "r")),
    "sarsa": (_PAIR, _SAMPLED, _Level("action", "a′")),
    "q_learning": (_PAIR, _SAMPLED, _Level("action", "a′", 3, "max")),
}
# Each gets the world and the settings of the slide's first board, which follow the controls.
DIAGRAMS: dict[str, Callable[[World, Settings], Drawing]] = {
    **{name: partial(_draw_backup, levels) for name, levels in _BACKUPS.items()},
    "weights": _draw_weights,
}
