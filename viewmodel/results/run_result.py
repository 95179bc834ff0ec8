"""What every run has: the frames on its timeline, and the exact answer that it is measured by."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...engine import AnyFrame
from ...engine.analysis.routes import Route, route
from ...engine.markov.evaluation import policy_of
from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP
from ...engine.runner import Reason
from ..registry import ALGORITHMS, Algorithm, RunSetup
from .reference import Reference, mask_suboptimal_states

MAX_TIMELINE_CELLS = 650_000  # over all frames: 4 MB in the browser
_MAX_SLIP_SEARCH_STATES = 150  # on larger maps, only the last route may rely on slips
NO_ROUTE = Route((0,), (), False)
# Declared, since mypy infers an invariant parameter for a record that has `__replace__`.
F_co = TypeVar("F_co", bound=AnyFrame, covariant=True)


class Track(NamedTuple, Generic[F_co]):  # noqa: UP046
    """Frames for the timeline."""

    steps: list[int]
    frames: Sequence[F_co]
    action_masks: Array  # (frames, S, A): the arrows on the board
    routes: list[Route]
    route_indices: list[int]

    def find_index(self, step: int) -> int:
        """The last frame up to `step`. -1 is the end."""
        return len(self.steps) - 1 if step < 0 else max(bisect(self.steps, step) - 1, 0)


def build_track[F: AnyFrame](
    steps: Sequence[int], frames: Sequence[F], has_route: bool = True, masks: Sequence[Array] = ()
) -> Track[F]:
    """`masks` replace the frames' own arrows."""
    masks = masks or [frame.action_mask for frame in frames]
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


@dataclass(frozen=True, eq=False)
class RunResult(ABC, Generic[F_co]):  # noqa: UP046
    """Each family of runs adds its own measurements, and `viewmodel.views` puts them in words."""

    setup: RunSetup
    track: Track[F_co]
    reason: Reason | None = None  # None while it is still running
    reference: Reference | None = None  # None in a preview, which has only its latest frame
    step_count: int = 0  # sweeps, or episodes

    @property
    @abstractmethod
    def final_error(self) -> float:
        """The distance of the last frame from the exact values, or NaN."""

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.setup.method]

    @property
    def last_index(self) -> int:
        """Of the last frame that the method computed."""
        return self.track.find_index(self.step_count if self.reference else -1)

    @property
    def last_frame(self) -> F_co:
        return self.track.frames[self.last_index]

    @property
    def last_mask(self) -> Array:
        return self.track.action_masks[self.last_index]

    @cached_property
    def suboptimal_mask(self) -> Array:
        """(S,): where a method that seeks the optimum ended with an action that is not optimal."""
        optimum = self.reference and self.reference.optimum
        if not optimum or self.algorithm.evaluates:
            return np.zeros(len(self.last_mask), bool)
        return mask_suboptimal_states(optimum, self.last_mask)

    def shows_policy(self, view: str) -> bool:
        """Whether the arrows are a planner's fixed policy, in place of the greedy actions."""
        return False

    def get_policy(self, index: int, view: str = "values") -> Array:
        """(S, A): the policy that a frame evaluates, or else an even choice among its arrows."""
        frame = self.track.frames[index]
        policy = frame.target_policy if self.shows_policy(view) else frame.probabilities
        return policy_of(self.track.action_masks[index]) if policy is None else policy


type AnyResult = RunResult[AnyFrame]
