"""A planner's run: first its last frame alone, and then every frame, measured."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ...engine.analysis.optimality import mask_tied_actions
from ...engine.analysis.trace import Trace, compute_policy_loss
from ...engine.errors import NoLimitError
from ...engine.markov.evaluation import policy_of
from ...engine.model.arrays import Array
from ...engine.planning.frames import Frame
from ...engine.runner import RunRecorder
from ...engine.solvers.solution import Solution
from ..registry import ALGORITHMS, RunSetup
from ..tasks import Report, compute_fraction
from .reference import (
    Reference,
    compute_reference,
    is_light_problem,
    mask_suboptimal_states,
)
from .run_result import MAX_TIMELINE_CELLS, RunResult, Track, build_track

_MAX_FRAMES = 1000
_MAX_PREVIEW_SECONDS = 0.1
_STEP_SECONDS = 0.005
_MAX_RELATIVE_ERROR = 1e-3  # the board shows three digits of the largest value


@dataclass(frozen=True, eq=False)
class PlannerRun(RunResult[Frame]):
    trace: Trace = field(default_factory=lambda: Trace(None, None))
    improvement_steps: list[int] = field(default_factory=list)
    loss: tuple[Array, Array] | None = None  # of a drawn policy: v* − v, and the better actions

    @property
    def final_error(self) -> float:
        return self.trace.errors[-1] if self.trace.errors else np.nan

    @property
    def has_limit_frame(self) -> bool:
        """Whether the last frame is the infinite limit, which no sweep reaches."""
        return self.last_index < len(self.track.frames) - 1

    @property
    def counts_sweeps(self) -> bool:
        """Whether every step is a sweep, and none a linear solve."""
        return all(frame.phase != "solve" for frame in self.track.frames[: self.last_index + 1])

    @property
    def has_converged(self) -> bool:
        """Whether Δ < θ ended the run, and its values are as near the exact ones as they look."""
        values = self.last_frame.values
        magnitude = abs(values[np.isfinite(values)]).max(initial=0)
        return self.reason == "converged" and self.final_error <= _MAX_RELATIVE_ERROR * magnitude

    def shows_policy(self, view: str) -> bool:
        return self.algorithm.evaluates and view != "greedy"


def generate_frames(setup: RunSetup) -> Iterator[Frame]:
    try:
        yield from ALGORITHMS[setup.method].factory(setup).value
    except NoLimitError:
        return  # the reference names the state


def compute_planner_run(setup: RunSetup, share: int) -> Iterator[Report[PlannerRun]]:
    algorithm, first = ALGORITHMS[setup.method], next(generate_frames(setup))
    theta, cap = setup.values.get("theta", 1.0), setup.values.get("cap", 1)
    # At γ = 1, deciding that a run has converged takes an exact solve, so a preview saves nothing.
    if setup.gamma < 1 or is_light_problem(first.mdp, 1):
        recorder: RunRecorder[Frame] = RunRecorder(generate_frames(setup), theta, cap, max_frames=2)
        deadline = time.monotonic() + _MAX_PREVIEW_SECONDS
        while not recorder.record_frames(_STEP_SECONDS) and time.monotonic() < deadline:
            yield Report(0.0)
        run = recorder.get_run()
        yield Report(0.0, PlannerRun(setup, _build_track(setup, run.indices[-1:], run.frames[-1:])))

    policy = first.policy if algorithm.evaluates else None
    reference = compute_reference(setup.world, first.mdp, setup.gamma, policy)
    optimum = reference.optimum
    trace = Trace(reference.values, mask_tied_actions(optimum) if optimum else None)
    improvement_steps: list[int] = []

    def record_improvement(frame: Frame) -> None:
        if frame.phase == "improve":
            improvement_steps.append(len(trace.deltas) - 1)

    recorder = RunRecorder(
        trace.record_frames(generate_frames(setup)),
        theta,
        cap,
        max_frames=min(_MAX_FRAMES, MAX_TIMELINE_CELLS // (first.mdp.states * share)),
        frame_callback=record_improvement,
    )
    while not recorder.record_frames(_STEP_SECONDS):
        yield Report(compute_fraction(len(trace.deltas), cap + 1))
    run = recorder.get_run()
    steps, frames = run.indices, run.frames
    if setup.gamma == 1 and optimum and trace.optimal_from is not None:
        trace.optimal_from = _find_optimal_step(steps, frames, optimum, trace.optimal_from)
    if algorithm.draws_policy:
        steps, frames = steps[-1:], frames[-1:]
    if limit := _build_limit_frame(frames[-1], reference, policy):
        steps, frames = [*steps, run.sweeps + 1], [*frames, limit]
    loss = None
    if algorithm.draws_policy and reference.optimum and reference.values is not None:
        loss = compute_policy_loss(
            first.mdp, np.asarray(policy), setup.gamma, reference.optimum.values
        )
    yield Report(
        1.0,
        PlannerRun(
            setup,
            _build_track(setup, steps, frames),
            run.reason,
            reference,
            run.sweeps,
            trace=trace,
            improvement_steps=improvement_steps,
            loss=loss,
        ),
    )


def compute_frame(setup: RunSetup, step: int) -> Iterator[Report[Frame]]:
    """One frame again, since the timeline may have dropped it."""
    for index, frame in enumerate(islice(generate_frames(setup), step + 1)):
        yield Report(1.0, frame) if index == step else Report(compute_fraction(index, step))


def _find_optimal_step(
    steps: list[int], frames: list[Frame], optimum: Solution, first: int
) -> int | None:
    """From step `first` every action ties with the optimum, but a policy of them may loop."""
    checked: set[bytes] = set()
    for index in reversed(range(bisect_left(steps, first), len(steps))):
        mask = frames[index].action_mask
        if mask.tobytes() not in checked:
            if mask_suboptimal_states(optimum, mask).any():
                return steps[index + 1] if index + 1 < len(steps) else None
            checked.add(mask.tobytes())
    return first


def _build_track(setup: RunSetup, steps: list[int], frames: list[Frame]) -> Track[Frame]:
    is_drawn = ALGORITHMS[setup.method].draws_policy
    masks = [(np.asarray(f.policy) > 0) & f.mdp.decision_mask[:, None] for f in frames if is_drawn]
    return build_track(steps, frames, masks=masks)


def _build_limit_frame(last: Frame, reference: Reference, policy: Array | None) -> Frame | None:
    """The exact values as one more frame, where some are infinite and no sweep gets there."""
    values = reference.values
    if values is None or np.array_equal(np.isfinite(values), np.isfinite(last.values)):
        return None
    if policy is not None or not reference.optimum:
        return Frame(last.mdp, 1.0, values, values, "solve", policy)
    optimal = policy_of(reference.optimum.best)
    return Frame(last.mdp, 1.0, values, values, "solve", optimal, shows_policy=True)
