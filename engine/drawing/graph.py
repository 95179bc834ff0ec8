"""A small MDP as a transition graph, in the style of Sutton & Barto's Example 3.3.

States lie on a circle. Each action is a dot beside its state, and an arrow leads from the dot to
each outcome. A point is the complex number x + yj.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from ..model.arrays import Array
from ..model.mdp import MDP
from . import svg
from .document import wrap_markup
from .numbers import format_signed, format_significant
from .theme import COLORS

MAX_GRAPH_STATES = 12
MAX_GRAPH_MOVES = 1000  # bounds the time of the layout
_RADIUS, _ACTION_DISTANCE, _FONT_SIZE = 36, 105, 15
_DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
_CURVE_POSITIONS = np.linspace(0, 1, 41)


class Shape(NamedTuple):
    """An SVG element. Its colours are the names of the theme's."""

    tag: str
    attributes: dict[str, Any]
    text: str = ""


def can_draw_graph(mdp: MDP) -> bool:
    return mdp.states <= MAX_GRAPH_STATES and mdp.reward.size <= MAX_GRAPH_MOVES


class GraphPainter:
    """Lays out one graph. The layout depends only on the MDP, so sweeps do not move it."""

    def __init__(
        self,
        mdp: MDP,
        values: Array | None,
        action_mask: Array | None,
        format_name: Callable[[Hashable], str] = str,
    ) -> None:
        self.shapes: list[Shape] = []
        self.occupied = np.zeros(0, complex)  # points that a label should avoid
        self.traffic: Counter[complex] = (
            Counter()
        )  # the points of curves, in cells of a coarse grid
        # A termination in a state that has actions of its own leads to one more node, at index S.
        outcomes = {
            (s, a): [
                (p, mdp.states if end and mdp.active_mask[n] else n, r)
                for p, n, r, end in mdp.get_outcomes(s, a)
            ]
            for s, a in np.argwhere(mdp.available_actions & mdp.active_mask[:, None]).tolist()
        }
        count = max([mdp.states, *(n + 1 for row in outcomes.values() for _, n, _ in row)])
        radius = (150 if count > 4 else 175) / np.sin(np.pi / max(count, 2))
        self.centers = -radius * np.exp(2j * np.pi * np.arange(count) / count)
        self.dots: list[complex] = []
        labels = []
        for (state, action), row in outcomes.items():
            is_chosen = action_mask is not None and action_mask[state, action]
            color = "inspected" if is_chosen else "muted"
            dot = self.add_action(state, [n for _, n, _ in row], color)
            labels.append((format_name(mdp.action_names[action]), dot, np.array([dot]), color))
        for (_, dot, _, color), row in zip(labels.copy(), outcomes.values(), strict=True):
            for p, next_state, reward in row:
                curve = self.add_arrow(dot, self.centers[next_state], color)
                text = f"{format_significant(p)}, {format_signed(reward)}"
                labels.append((text, curve[len(curve) // 2], curve[4:-4:2], color))
        for state, center in enumerate(self.centers):
            is_terminal = state == mdp.states or not mdp.active_mask[state]
            lines = [format_name(mdp.state_names[state] if state < mdp.states else "end")]
            lines += [] if values is None or is_terminal else [format_significant(values[state])]
            self.add_state(center, lines, is_terminal)
        for label in labels:
            self.add_label(*label)
        real, imaginary = self.occupied.real, self.occupied.imag
        self.corner = complex(real.min(), imaginary.min()) - 12 * (1 + 1j)
        self.size = complex(real.max(), imaginary.max()) + 12 * (1 + 1j) - self.corner

    def add_action(self, state: int, next_states: list[int], color: str) -> complex:
        """Towards the other states that it reaches, or else outwards; and away from other dots."""
        center = self.centers[state]
        aim = sum(self.centers[next_states] - center) or center
        candidates = _ACTION_DISTANCE * _DIRECTIONS + center
        gaps = abs(candidates[:, None] - self.dots).min(axis=1, initial=130)
        alignment = (_DIRECTIONS / (aim / abs(aim) * np.exp(-0.6j))).real
        self.dots.append(dot := candidates[(gaps + 30 * alignment).argmax()])
        self.add_curve(np.linspace(center, dot, 12), color)
        self.shapes.append(Shape("circle", {"cx": dot.real, "cy": dot.imag, "r": 6, "fill": color}))
        return dot

    def add_arrow(self, dot: complex, end: complex, color: str) -> Array:
        """The parabola that best avoids other curves and states."""

        def compute_cost(curve: Array) -> float:
            crossings = sum(map(self.traffic.__getitem__, _list_cells(curve[5:])))
            return crossings + 50 * (abs(curve[:, None] - self.centers) < _RADIUS + 2).sum()

        t, is_loop = _CURVE_POSITIONS, abs(end - dot) < _ACTION_DISTANCE + 1
        bends = (-0.8, 0.8, -1.2, 1.2) if is_loop else (0.1, -0.1, 0.25, -0.25, 0.4, -0.4)
        curves = (dot + (end - dot) * (t + 2j * bend * t * (1 - t)) for bend in bends)
        curve = min((one[abs(one - end) > _RADIUS + 2] for one in curves), key=compute_cost)
        self.add_curve(curve[:-1], color)
        direction = (curve[-1] - curve[-3]) / abs(curve[-1] - curve[-3])
        head = curve[-1] + direction * np.array([1, -11 + 5j, -11 - 5j])
        self.shapes.append(Shape("path", {"d": _format_path(head), "fill": color}))
        return curve

    def add_curve(self, points: Array, color: str) -> None:
        style = {"fill": "none", "stroke": color, "stroke-width": 1 if color == "muted" else 2.5}
        self.shapes.append(Shape("path", {"d": _format_path(points), **style}))
        self.occupied = np.append(self.occupied, points)
        self.traffic.update(_list_cells(points))

    def add_state(self, center: complex, lines: list[str], is_terminal: bool) -> None:
        box = {"x": center.real - _RADIUS, "y": center.imag - _RADIUS, "width": 2 * _RADIUS}
        style = {"rx": 12 if is_terminal else _RADIUS, "fill": "zero", "stroke": "ink"}
        self.shapes.append(Shape("rect", {**box, "height": 2 * _RADIUS, **style}))
        self.occupied = np.append(self.occupied, center + _RADIUS * np.append(_DIRECTIONS, 0))
        for index, line in enumerate(lines):
            size = min(_FONT_SIZE + 6, 1.7 * _RADIUS / svg.estimate_width(line or " "))
            self.add_text(line, center + 23j * (index - (len(lines) - 1) / 2), "ink", size)

    def add_label(self, text: str, preferred: complex, anchors: Array, color: str) -> None:
        """Beside one of `anchors`, where it covers the fewest points."""
        half = complex(_FONT_SIZE * svg.estimate_width(text) / 2 + 7, 14)
        around = half * np.array([1, -1]), half.conjugate() * np.array([1, -1])
        offsets = np.concatenate([[half.real + 3, -half.real - 3, 17j, -17j], *around])
        candidates = (anchors[:, None] + offsets).ravel()
        nearby = self.occupied[abs(self.occupied - preferred) < 150]
        gaps = nearby[:: len(nearby) // 500 + 1] - candidates[:, None]  # a sample, in a dense graph
        covered = ((abs(gaps.real) < half.real) & (abs(gaps.imag) < half.imag)).sum(axis=1)
        center = candidates[(covered + abs(candidates - preferred) / 100).argmin()]
        row = center + np.linspace(-1, 1, 9) * (half.real - 5)
        self.occupied = np.concatenate([self.occupied, row - 6j, row, row + 6j])
        self.add_text(text, center, color, _FONT_SIZE)
        self.shapes[-1].attributes["class"] = "edge-label"

    def add_text(self, text: str, center: complex, color: str, size: float) -> None:
        position = {"x": center.real, "y": center.imag + 0.35 * size, "text-anchor": "middle"}
        self.shapes.append(Shape("text", {**position, "font-size": size, "fill": color}, text))


def _list_cells(points: Array) -> list[complex]:
    """On two grids, half a cell apart, so that near points share a cell in at least one."""
    return [*(points / 24).round().tolist(), *((points / 24 + 0.5 + 0.5j).round() + 0.5).tolist()]


def _format_path(points: Array) -> str:
    return "M" + " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def draw_graph(mdp: MDP, caption: str, values: Array | None, action_mask: Array | None) -> str:
    graph, parts = GraphPainter(mdp, values, action_mask), []
    for tag, attributes, text in graph.shapes:
        colors = {key: COLORS[value] for key, value in attributes.items() if value in COLORS}
        parts.append(svg.build_element(tag, svg.escape_text(text), **attributes | colors))
    legend = "A dot is an action. An arrow is an outcome: probability, reward."
    legend += " The policy is in bold." * (action_mask is not None)
    width, height = max(graph.size.real, 520), graph.size.imag + 60
    offset = complex((width - graph.size.real) / 2, 32) - graph.corner
    markup = (
        svg.draw_text(caption, complex(width / 2, 12), 19, max_width=width)
        + svg.translate_markup("".join(parts), offset)
        + svg.draw_text(legend, complex(width / 2, height - 10), 14, weight=400, max_width=width)
    )
    return wrap_markup(markup, caption or repr(mdp), complex(width, height), None)
