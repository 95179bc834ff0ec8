"""What the page shows of a run: the frames on its timeline, and how it went."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...engine.analysis.routes import Route, route
from ...engine.analysis.trace import Trace
from ...engine.learning.replay import ReplayableRun
from ...engine.markov.evaluation import policy_of
from ...engine.model.arrays import Array, flush_to_zero
from ...engine.model.mdp import MDP
from ...engine.runner import Reason
from ..registry import ALGORITHMS, Algorithm, RunSetup
from .reference import Reference, mask_suboptimal_states

MAX_TIMELINE_CELLS = 650_000  # over all frames: 4 MB in the browser
_MAX_SLIP_SEARCH_STATES = 150  # on larger maps, only the last route may rely on slips
_MAX_RELATIVE_ERROR = 1e-3  # the board shows three digits of the largest value
NO_ROUTE = Route((0,), (), False)


class Track(NamedTuple):
    """Frames for the timeline. Each has `mdp`, `values` and `q`."""

    steps: list[int]
    frames: list[Any]
    action_masks: Array  # (frames, S, A): the arrows on the board
    routes: list[Route]
    route_indices: list[int]

    def find_index(self, step: int) -> int:
        """The last frame up to `step`. -1 is the end."""
        return len(self.steps) - 1 if step < 0 else max(bisect(self.steps, step) - 1, 0)


def build_track(
    steps: Sequence[int], frames: Sequence[Any], masks: Sequence[Array], has_route: bool = True
) -> Track:
    action_masks = np.array(masks)
    has_changed = np.append(True, (action_masks[1:] != action_masks[:-1]).any(axis=(1, 2)))
    has_changed[1:] |= np.array([a.mdp is not b.mdp for a, b in pairwise(frames)], bool)
    changes = np.flatnonzero(has_changed).tolist()
    is_small = action_masks.shape[1] <= _MAX_SLIP_SEARCH_STATES
    routes = [
        find_route(frames[i].mdp, masks[i], is_small or i == changes[-1]) if has_route else NO_ROUTE
        for i in changes
    ]
    indices = (has_changed.cumsum() - 1).tolist()
    return Track(list(steps), list(frames), action_masks, routes, indices)


def find_route(mdp: MDP, action_mask: Array, allow_slips: bool = True) -> Route:
    """The route, as far as it passes through cells that have arrows."""
    if not mdp.start.any():
        return NO_ROUTE
    found = route(mdp, action_mask, allow_slips=bool(allow_slips))
    states = list(found.states[:-1])
    is_undecided = mdp.decision_mask[states] & ~action_mask[states].any(axis=1)
    if not is_undecided.any():
        return found
    length = 0 if found.slips else int(is_undecided.argmax())
    return Route(found.states[: length + 1], found.actions[:length], False)


class LearningRecord(NamedTuple):
    """One run's curves. Each is a pair of arrays: episodes, and a measure at those."""

    curves: dict[str, tuple[Array, Array]]
    seconds: float  # spent in the agent itself
    has_diverged: bool = False  # the run stopped early


@dataclass(frozen=True, eq=False)
class RunResult:
    setup: RunSetup
    track: Track
    reason: Reason | None = None  # None while it is still running
    reference: Reference | None = None  # None in a preview, which has only its latest frame
    step_count: int = 0  # sweeps, or episodes
    policy_value: float = np.nan  # a learner's: the exact start value of its last arrows

    trace: Trace = field(default_factory=lambda: Trace(None, None))
    improvement_steps: list[int] = field(default_factory=list)
    has_limit_frame: bool = False  # the last frame is the infinite limit, which no sweep reaches
    loss: tuple[Array, Array] | None = None  # of a drawn policy: v* − v, and the better actions

    record: LearningRecord | None = None
    replay: ReplayableRun | None = None
    best_fit: Array | None = None  # (S, columns): the exact V or Q, as near as the features allow

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.setup.method]

    @property
    def last_index(self) -> int:
        return len(self.track.frames) - 1 - self.has_limit_frame

    @property
    def last_frame(self) -> Any:
        """The last that the method computed."""
        return self.track.frames[self.last_index]

    @property
    def last_mask(self) -> Array:
        return self.track.action_masks[self.last_index]

    @property
    def counts_sweeps(self) -> bool:
        """Whether every step is a sweep, and none a linear solve."""
        frames = self.track.frames[: self.last_index + 1]
        return not any(frame.phase == "solve" for frame in frames)

    @property
    def has_converged(self) -> bool:
        """Whether Δ < θ ended the run, and its values are as near the exact ones as they look."""
        if self.reason != "converged" or not self.trace.errors:
            return False
        values = self.last_frame.values
        return self.trace.errors[-1] <= _MAX_RELATIVE_ERROR * abs(values[np.isfinite(values)]).max(
            initial=0
        )

    def compute_fit_error(self) -> float:
        """The RMS error of `best_fit`, or NaN. The fit itself is accurate to about 8 digits."""
        if self.best_fit is None or not self.reference or (exact := self.reference.values) is None:
            return np.nan
        errors = (self.best_fit.max(axis=1) - exact)[self.last_frame.mdp.decision_mask]
        return float(flush_to_zero(np.sqrt(np.mean(errors**2)), 1e4 * abs(exact).max()))

    @cached_property
    def suboptimal_mask(self) -> Array:
        """(S,): where a method that seeks the optimum ended with an action that is not optimal."""
        optimum = self.reference and self.reference.optimum
        if not optimum or self.algorithm.evaluates:
            return np.zeros(len(self.last_mask), bool)
        return mask_suboptimal_states(optimum, self.last_mask)

    def shows_policy(self, view: str) -> bool:
        """Whether the arrows are a planner's fixed policy, in place of the greedy actions."""
        return self.algorithm.evaluates and not self.algorithm.learns and view != "greedy"

    def get_policy(self, index: int, view: str = "values") -> Array:
        """(S, A): the policy that a frame evaluates, or else an even choice among its arrows."""
        frame, mask = self.track.frames[index], self.track.action_masks[index]
        if (probabilities := getattr(frame, "probabilities", None)) is not None:
            return probabilities
        return frame.policy if self.shows_policy(view) else policy_of(mask)
