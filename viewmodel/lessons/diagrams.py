"""The drawings that a slide's key `diagram` names. lessons.css styles their classes."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...engine.drawing.numbers import format_cell
from ...engine.worlds.world import World
from ..formatting import format_setting, format_subscript
from ..messages import _
from ..payload.picture import ACTIONS
from ..payload.types import Drawing, Shape
from ..state.settings import Settings

_HEIGHT = 170  # one unit is a pixel at the smallest size, where text has 14
_BAR_COUNT = 10
_MAX_OUTCOMES = 3  # of an action


def build_shape(tag: str, style: str, text: str = "", **attributes: float | str) -> Shape:
    """An SVG element of the class `style`."""
    return Shape(tag=tag, attributes={"class": style, **attributes}, text=text)


class _Level(NamedTuple):
    """One row of a backup diagram."""

    node: str  # "state", "action" or "terminal"
    label: str = ""
    is_branching: bool = False  # it has every action, or every outcome, of each node above
    edge_label: str = ""  # "max" also draws the arc, and "⋮" dots the edge


def _draw_node(node: str, x: float, y: float) -> Shape:
    if node == "terminal":
        return build_shape("rect", node, x=x - 7, y=y - 7, width=14, height=14)
    return build_shape("circle", node, cx=x, cy=y, r=8 if node == "state" else 4.5)


def _draw_backup(levels: tuple[_Level, ...], world: World, _settings: Settings) -> Drawing:
    """A tree from the updated value to the values that it reads, with the world's branches."""
    mdp, start = world.mdp, int(world.mdp.start.argmax())
    outcome_count = max(len(mdp.moves.list_moves(start, a)) for a in range(mdp.actions))
    counts = {"action": mdp.actions, "state": min(outcome_count, _MAX_OUTCOMES)}
    branch_counts = [counts[level.node] if level.is_branching else 1 for level in levels]
    span = tree_width = max(24.0 * math.prod(branch_counts), 200 * (max(branch_counts) > 1), 60)
    edges, nodes, parents = [], [], [tree_width / 2 + 8]
    gap, left = (_HEIGHT - 32) / (len(levels) - 1), tree_width + 56
    for depth, (node, label, _is_branching, edge_label) in enumerate(levels):
        y, span = 16 + depth * gap, span / (branch_count := branch_counts[depth])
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
        if node == "action" and branch_count > 1 and len(parents) == branch_count:
            signs = (ACTIONS[name][1] for name in world.action_names)
            nodes += [
                build_shape("text", "centered", sign, x=x - 15, y=y)
                for sign, x in zip(signs, parents, strict=True)
            ]
        nodes.append(build_shape("text", "symbol", label, x=parents[-1] + 13, y=y))
        nodes.append(
            build_shape("text", "note", edge_label.strip("⋮"), x=middle + 16, y=y - gap / 2)
        )
    names = {"state": _("state"), "action": _("action"), "terminal": _("terminal state")}
    nodes.append(build_shape("text", "title", title := _("Backup diagram"), x=left, y=40))
    for row, node in enumerate(n for n in names if any(level.node == n for level in levels)):
        nodes.append(_draw_node(node, left + 8, 68 + 26 * row))
        nodes.append(build_shape("text", "note", names[node], x=left + 24, y=68 + 26 * row))
    shapes = [shape for shape in edges + nodes if shape["text"] or shape["tag"] != "text"]
    return Drawing(kind="drawing", label=title, width=left + 115, height=_HEIGHT, shapes=shapes)


def _draw_loop(_world: World, _settings: Settings) -> Drawing:
    """The agent sends an action, and the environment answers with a reward and a state."""
    shapes = [
        build_shape("path", "edge", d="M70 45V25H302V43m-5 -8l5 8l5 -8"),
        build_shape("path", "edge", d="M302 85V105H70V87m-5 8l5 -8l5 8"),
        build_shape("text", "centered", _("action a"), x=186, y=12),
        build_shape("text", "centered", _("reward r, and next state s′"), x=186, y=119),
    ]
    for x, name in ((70, _("Agent")), (302, _("Environment"))):
        shapes.append(build_shape("rect", "state", x=x - 60, y=45, width=120, height=40, rx=8))
        shapes.append(build_shape("text", "centered title", name, x=x, y=65))
    label = _("The loop of the agent and the environment")
    return Drawing(kind="drawing", label=label, width=372, height=132, shapes=shapes)


def _draw_weights(_world: World, settings: Settings) -> Drawing:
    """A bar of height γᵗ for the reward after t steps."""
    title = _("The weight of each reward at γ = {gamma}", gamma=format_setting(settings.gamma))
    shapes = [build_shape("text", "title", title, x=2, y=10)]
    for t in range(_BAR_COUNT):
        x, height = 2 + 37 * t, 100 * (weight := settings.gamma**t)
        name = format_subscript("R", t + 1)
        shapes.append(
            build_shape("rect", "weight", x=x, y=146 - height, width=33, height=height + 1)
        )
        shapes.append(
            build_shape("text", "centered", format_cell(weight, 2)[0], x=x + 16, y=136 - height)
        )
        shapes.append(build_shape("text", "centered note", name, x=x + 16, y=160))
    return Drawing(kind="drawing", label=title, width=372, height=_HEIGHT, shapes=shapes)


_STATE, _PAIR = _Level("state", "s"), _Level("action", "s, a")
_SAMPLED, _EXPECTED = _Level("state", "s′", False, "r"), _Level("state", "s′", True, "p, r")
_FIRST_STEP = _STATE, _Level("action", "a"), _SAMPLED
_BACKUPS = {
    "v_pi": (_STATE, _Level("action", "a", True, "π"), _EXPECTED),
    "v_star": (_STATE, _Level("action", "a", True, "max"), _EXPECTED),
    "q_pi": (_PAIR, _EXPECTED, _Level("action", "a′", True, "π")),
    "q_star": (_PAIR, _EXPECTED, _Level("action", "a′", True, "max")),
    "td": _FIRST_STEP,
    "n_step": (*_FIRST_STEP, _Level("action", "", False, "⋮"), _Level("state", "", False, "r")),
    "monte_carlo": (
        *_FIRST_STEP,
        _Level("action", "", False, "⋮"),
        _Level("terminal", "", False, "r"),
    ),
    "sarsa": (_PAIR, _SAMPLED, _Level("action", "a′")),
    "q_learning": (_PAIR, _SAMPLED, _Level("action", "a′", True, "max")),
}
# Each gets the world and the settings of the slide's first board, which follow the controls.
DIAGRAMS: dict[str, Callable[[World, Settings], Drawing]] = {
    **{name: partial(_draw_backup, levels) for name, levels in _BACKUPS.items()},
    "weights": _draw_weights,
    "loop": _draw_loop,
}
