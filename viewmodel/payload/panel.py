"""One board's frames, before they are encoded."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine.analysis.routes import Route
from ...engine.model.arrays import Array
from ...engine.worlds.world import World
from ..results.run_result import NO_ROUTE
from .types import Annotations, PanelCard, TerminalText, Walk

_PER_FRAME_FIELDS = (
    *("values", "action_masks", "steps", "captions", "notes", "world_indices", "route_indices"),
    *("q", "probabilities", "episodes", "trails", "highlights"),
)


@dataclass
class PanelData:
    worlds: Sequence[World]
    values: Array  # (frames, S); NaN is unknown
    action_masks: Array  # (frames, S, A)
    title: str = ""
    steps: Sequence[int] = (0,)
    captions: Sequence[str] = ("",)
    notes: Sequence[str] = ()
    world_indices: Sequence[int] = ()
    routes: Sequence[Route] = (NO_ROUTE,)
    route_indices: Sequence[int] = ()
    q: Array | None = None  # (frames, S, A)
    probabilities: Array | None = None  # (frames, S, A)
    marked: Array | None = None  # (S,): outlined in the last frame
    hints: Array | None = None  # (S, A): better actions
    episodes: list[list[int]] | None = None
    trails: list[list[int]] | None = None
    highlights: list[list[tuple[int, float]]] | None = None
    walk: Walk | None = None
    color_index: int | None = None
    shows_changes: bool = False
    terminal_text: TerminalText | None = None
    card: PanelCard | None = None
    annotations: Annotations | None = None

    def select_step(self, step: int) -> PanelData:
        """Only the last frame up to `step`."""
        index = max(bisect(self.steps, step) - 1, 0)
        per_frame = {name: getattr(self, name) for name in _PER_FRAME_FIELDS}
        return replace(
            self,
            marked=self.marked if index == len(self.steps) - 1 else None,
            shows_changes=False,
            walk=self.walk and {**self.walk, "lengths": self.walk["lengths"][index : index + 1]},
            **{
                name: rows[index : index + 1]
                for name, rows in per_frame.items()
                if rows is not None
            },
        )


def create_empty_panel(world: World, title: str = "") -> PanelData:
    mdp = world.mdp
    no_actions = np.zeros((1, mdp.states, mdp.actions), bool)
    return PanelData([world], np.full((1, mdp.states), np.nan), no_actions, title)
