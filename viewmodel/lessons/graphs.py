"""A slide's key `graph`: a small MDP under value iteration, as a drawing and as figures."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ...engine import MDP, NoLimitError, solve, value_iteration
from ...engine.drawing.graph import MAX_GRAPH_STATES, GraphPainter
from ...engine.drawing.theme import COLORS
from ...engine.model.arrays import Array
from ..messages import _
from ..payload.types import Drawing, Shape
from ..state.settings import Settings

MAX_SWEEPS = 2000
MAX_OUTCOMES = 100  # the graph is laid out for each request, and a lesson may come in a link


def read_graph(table: Mapping[str, Any]) -> MDP:
    try:
        mdp = MDP.from_table(table)
    except ValueError as error:
        raise ValueError(_("The key graph is not a valid table: {error}", error=error)) from None
    if mdp.states > MAX_GRAPH_STATES or mdp.reward.size > MAX_OUTCOMES:
        limits = {"states": MAX_GRAPH_STATES, "outcomes": MAX_OUTCOMES}
        raise ValueError(
            _("A graph has at most {states} states and {outcomes} outcomes.", **limits)
        )
    return mdp


def compute_sweep(mdp: MDP, settings: Settings) -> tuple[Array, Array]:
    """The values and the greedy actions in sweep `settings.frame`, where −1 is the optimum."""
    if settings.frame >= 0:
        frames = value_iteration(mdp, settings.gamma)
        frame = next(islice(frames, min(settings.frame, MAX_SWEEPS), None))
        return frame.values, frame.best
    try:
        solution = solve(mdp, settings.gamma)
    except NoLimitError:
        return np.full(mdp.states, np.nan), np.zeros((mdp.states, mdp.actions), bool)
    return solution.values, solution.best


def build_graph_drawing(
    mdp: MDP, settings: Settings | None, translate_name: Callable[[str], str]
) -> Drawing:
    """Without `settings`, it has no values and no policy."""
    values, action_mask = compute_sweep(mdp, settings) if settings else (None, None)
    graph = GraphPainter(mdp, values, action_mask, lambda name: translate_name(str(name)))
    shift, shapes = f"translate({-graph.corner.real:.1f} {-graph.corner.imag:.1f})", []
    for tag, attributes, text in graph.shapes:
        colors = {key: f"var(--{value})" for key, value in attributes.items() if value in COLORS}
        shapes.append(
            Shape(tag=tag, attributes=attributes | colors | {"transform": shift}, text=text)
        )
    width, height = graph.size.real, graph.size.imag
    return Drawing(
        kind="drawing", label=_("Transition graph"), width=width, height=height, shapes=shapes
    )
