"""A student's own values, sweep by sweep, and their errors."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...engine.model.arrays import compute_max_difference
from ...engine.model.mdp import MDP
from ...engine.planning.custom import ValueFrame, attach_mdp
from ...engine.runner import Run, RunRecorder
from ...engine.worlds.world import World
from ..tasks import Report
from .reference import Reference, compute_reference
from .run_result import MAX_TIMELINE_CELLS, Track, build_track

MAX_STEPS = 2000
_STEP_SECONDS = 0.005

type OwnAlgorithm = Callable[[MDP, float], Iterable[Any]]


class OwnRun(NamedTuple):
    world: World
    gamma: float
    track: Track
    errors: list[float]  # max |V − v*| of each frame; empty if v* is undefined
    reference: Reference


def compute_own_run(
    source: OwnAlgorithm, world: World, gamma: float
) -> Iterator[Report[OwnRun | str]]:
    """If the student's code raises an exception, the result is its text."""
    try:
        max_frames = MAX_TIMELINE_CELLS // world.mdp.states
        recorder = RunRecorder[Any](source(world.mdp, gamma), cap=MAX_STEPS, max_frames=max_frames)
        while not recorder.record_frames(_STEP_SECONDS):
            yield Report(0.0)
        result: OwnRun | str = measure_own_run(recorder.get_run(), world, gamma)
    except Exception as error:
        result = f"{type(error).__name__}: {error}"
    yield Report(1.0, result)


def measure_own_run(run: Run[Any], world: World, gamma: float) -> OwnRun:
    """The arrows are greedy for the student's values."""
    mdp = world.mdp
    frames = [attach_mdp(ValueFrame(f.values, f.values, np.inf), mdp, gamma) for f in run.frames]
    reference = compute_reference(world, mdp, gamma, None)
    exact = reference.values
    errors = [] if exact is None else [compute_max_difference(f.values, exact) for f in frames]
    track = build_track(run.indices, frames, [frame.best for frame in frames])
    return OwnRun(world, gamma, track, errors, reference)
