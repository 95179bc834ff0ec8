"""The captions of worlds and runs, and the panel of a track of frames."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ...engine import AnyFrame
from ...engine.worlds.world import World
from ..formatting import format_setting
from ..messages import _, translate_text
from ..registry import ALGORITHMS, RunSetup
from ..results.run_result import Track
from .picture import PanelData


def describe_world(world: World) -> str:
    return translate_world_name(world.name)


def translate_world_name(name: str) -> str:
    if match := re.fullmatch(r"Random (\d+×\d+), seed (\d+)", name):  # from random_world
        return _("Random {size}, seed {seed}", size=match[1], seed=match[2])
    return translate_text(name) or _("Your world")


def describe_setup(setup: RunSetup, with_method: bool = True) -> str:
    """The caption of a saved picture."""
    method = translate_text(ALGORITHMS[setup.method].label) * with_method
    parts = describe_world(setup.final_world), method, f"γ = {format_setting(setup.gamma)}"
    return " · ".join(filter(None, parts))


def build_track_panel(
    setup: RunSetup, track: Track[AnyFrame], view: str, episodes: Sequence[int]
) -> PanelData:
    """`episodes` holds each frame's episode, which selects its world."""
    frames, change_episodes = track.frames, [episode for episode, _world in setup.changes]
    panel = PanelData(
        [setup.world, *(world for _episode, world in setup.changes)],
        np.array([frame.values for frame in frames], float),
        track.action_masks,
        steps=track.steps,
        world_indices=[bisect_left(change_episodes, episode) for episode in episodes],
        routes=track.routes,
        route_indices=track.route_indices,
    )
    if view == "q" and frames[0].q is not None:
        panel.q = np.array([frame.q for frame in frames])
    return panel
