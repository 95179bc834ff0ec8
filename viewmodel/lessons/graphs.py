"""A slide's key `graph`: a small MDP under value iteration, as a drawing and as values."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ...engine import MDP, NoLimitError, solve, value_iteration
from ...engine.drawing.graph import MAX_GRAPH_STATES, GraphPainter
from ...engine.drawing.theme import COLORS
from ...engine.model.arrays import Array
from ..messages import N_, _
from ..payload.types import Drawing, Shape
from ..state.settings import Settings
from ..tasks import JobQueue, Report, Task

MAX_OUTCOMES = 100  # the graph is laid out for each request, and a lesson may come in a link

type GraphValues = tuple[Array, Array]  # the values, and the mask of the greedy actions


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


def compute_sweep(mdp: MDP, gamma: float, sweep: int) -> Iterator[Report[GraphValues]]:
    """The sweep −1 is the optimum."""
    if sweep >= 0:
        for k, frame in enumerate(value_iteration(mdp, gamma)):
            if k == sweep or (k and not frame.delta):  # no later sweep changes a fixed point
                yield Report(1.0, (frame.values, frame.best))
                return
            yield Report(k / sweep)
    try:
        solution = solve(mdp, gamma)
        yield Report(1.0, (solution.values, solution.best))
    except NoLimitError:
        yield Report(1.0, (np.full(mdp.states, np.nan), np.zeros((mdp.states, mdp.actions), bool)))


def request_sweep(jobs: JobQueue, mdp: MDP, settings: Settings) -> GraphValues | None:
    """In the sweep `settings.frame`. None until it is computed."""
    task = Task(compute_sweep, (mdp, settings.gamma, settings.frame), N_("Solving…"), is_light=True)
    return jobs.request_job(task).result


def build_graph_drawing(
    mdp: MDP, sweep: GraphValues | None, translate_name: Callable[[str], str]
) -> Drawing:
    """Without `sweep`, it has no values and no policy."""
    values, action_mask = sweep or (None, None)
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
