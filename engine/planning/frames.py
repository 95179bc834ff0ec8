"""Frames: the immutable snapshots that an algorithm yields."""

from functools import cached_property
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..drawing.display import Display
from ..model.arrays import StateActionArray, StateArray, compute_max_difference, freeze_array
from ..model.displayable import Displayable
from ..model.mdp import MDP

type Phase = Literal["start", "sweep", "improve", "evaluate", "solve"]


@runtime_checkable
class AnyFrame[M: MDP | None = MDP](Protocol):
    """An algorithm's estimates at one step: all that `run`, a drawing or a chart may read.

    Only a `ValueFrame`, which is a user's bare array, is an `AnyFrame[None]`.

    Attributes:
        mdp, gamma: The problem.
        values: (S,) state values.
        q: (S, A) action values, or None if the algorithm has none.
        action_mask: (S, A) mask of the actions of the algorithm's current policy.
        probabilities: (S, A) π(a | s), or None if π is uniform over `action_mask`.
        target_policy: The fixed (S, A) policy that `values` estimate, or None for the optimum.
        residual: The number that `run` compares with θ; inf if there is no test of convergence.
        has_diverged: Whether the estimates diverged, which makes this the last frame.
        nbytes: An upper bound on the memory that the frame retains.
    """

    @property
    def mdp(self) -> M: ...
    @property
    def gamma(self) -> float: ...
    @property
    def values(self) -> StateArray: ...
    @property
    def q(self) -> StateActionArray | None: ...
    @property
    def action_mask(self) -> StateActionArray: ...
    @property
    def probabilities(self) -> StateActionArray | None: ...
    @property
    def target_policy(self) -> StateActionArray | None: ...
    @property
    def residual(self) -> float: ...
    @property
    def has_diverged(self) -> bool: ...
    @property
    def nbytes(self) -> int: ...


class _FrameFields(NamedTuple):  # a tuple is created three times as fast as a frozen dataclass
    mdp: MDP
    gamma: float
    values: StateArray  # read-only
    previous: StateArray  # the values that this step read
    phase: Phase
    policy: StateActionArray | None = None  # the policy being evaluated
    round: int = 0  # of policy iteration; 0 in other algorithms
    in_place: bool = False
    stable: bool | None = None  # in exact policy iteration: whether improvement changed nothing
    shows_policy: bool = False  # whether `action_mask` is `policy`'s, not the greedy one
    is_fallback: bool = False


class Frame(_FrameFields, Displayable):
    """A planner's frame: V_k, and the step that produced it.

    Attributes:
        values, previous: V_k and V_k−1, as read-only (S,) arrays.
        phase: "start" in frame 0, and "sweep" in an algorithm with one kind of step. In policy
            iteration it is "improve" (make the policy greedy), "evaluate" (one sweep under it) or
            "solve" (its exact values).
        policy: The (S, A) policy that is being evaluated, or None.
        round: The round of policy iteration, counted from 1; 0 in other algorithms.
        stable: In exact policy iteration, whether an improvement changed nothing.
        is_fallback: Whether policy iteration has changed from sweeps to linear solves, because an
            evaluation did not reach Δ < θ within `MAX_EVALUATION_SWEEPS` sweeps.
    """

    probabilities = None
    has_diverged = False

    @property
    def target_policy(self) -> StateActionArray | None:
        """`policy`, except in policy iteration, which approaches the optimum."""
        return None if self.round else self.policy

    @property
    def q(self) -> StateActionArray:
        """(S, A): one backup of `values`."""
        return self.mdp.compute_q(self.values, self.gamma).T

    @cached_property
    def best(self) -> StateActionArray:
        """(S, A): the mask of the actions that are greedy for `values`, ties included.

        In value iteration from zeros, V_k is the value with k steps left. An action that is greedy
        for V_k takes one more step first, so it is the best action with k + 1 steps left.
        """
        return freeze_array(self.mdp.select_greedy(self.q.T).T)

    @property
    def action_mask(self) -> StateActionArray:
        """The actions of the algorithm's current policy: `best`, except in policy iteration."""
        if self.shows_policy and self.policy is not None:
            return (self.policy > 0) & self.mdp.choice_mask.T
        return self.best

    @cached_property
    def delta(self) -> float:
        """Δ_k = max_s |V_k(s) − V_k−1(s)|."""
        return compute_max_difference(self.values, self.previous)

    @property
    def residual(self) -> float:
        """The number that is compared with θ; inf where a small Δ does not imply convergence.

        The evaluation of any policy converges, so policy iteration stops only on improvement.
        """
        if self.stable is not None:
            return 0.0 if self.stable else np.inf
        return self.delta if self.phase in ("sweep", "improve") else np.inf

    @property
    def nbytes(self) -> int:
        """An upper bound on the memory that this frame retains."""
        bytes_per_state = 16 + self.mdp.actions * (9 if self.round else 1)
        return 1000 + self.mdp.states * bytes_per_state

    def __repr__(self) -> str:
        return f"<Frame of {len(self.values)} values, phase {self.phase!r}, Δ = {self.delta:.3g}>"

    def _get_display(self) -> Display | None:
        return describe_frame(self, f"phase {self.phase!r}, Δ = {self.delta:.3g}")


def describe_frame(frame: AnyFrame[MDP | None], description: str) -> Display | None:
    if frame.mdp is None:
        return None
    if isinstance(frame, Frame) and frame.policy is None:
        description += ", arrows for one more step"
    caption = f"{description} · γ = {frame.gamma:.15g}"
    return Display(frame.mdp, caption, frame.values, frame.action_mask)
