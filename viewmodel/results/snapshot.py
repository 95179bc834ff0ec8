"""A learner's estimates at one moment, as plain arrays that are quick to pickle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine import Features, TrainingSession, Update
from ...engine.analysis.programs.playback import RecordedFrame
from ...engine.learning.agent import ControlAgent
from ...engine.learning.updates import UpdateFields, build_update
from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP

_MAX_PATH_LENGTH = 400


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An `AnyFrame` in which NaN marks an estimate that no experience has touched."""

    residual = np.inf
    has_diverged = False  # the run's `reason` says so

    mdp: MDP
    gamma: float
    values: Array  # (S,)
    q: Array | None  # (S, A)
    action_mask: Array  # (S, A): no arrows in a cell that was never visited
    probabilities: Array | None  # (S, A): of a policy that is not simply greedy
    target_policy: Array | None
    visits: Array  # (S,)
    counts: Array  # (S, A) or (S,): N
    updates: Sequence[UpdateFields | None]  # the latest of each state
    path: Sequence[int]  # the start of this episode
    total_step_count: int
    initial_value: float
    features: Features | None  # of a linear agent

    @property
    def nbytes(self) -> int:
        return 5 * self.counts.nbytes + 8 * (len(self.updates) + len(self.path))

    def get_latest_update(self, state: int) -> Update | None:
        fields = self.updates[state]
        return build_update(fields) if fields else None

    def list_overlaps(self, state: int) -> list[tuple[int, float]]:
        """The states that an update in `state` moves, and by what fraction of the largest move."""
        if not (self.features and self.mdp.active_mask[state]):
            return []
        overlap = abs(self.features.compute_overlap(state)) * self.mdp.active_mask
        fractions = (overlap / overlap.max()).round(2)
        return [(other, fractions.item(other)) for other in np.flatnonzero(fractions).tolist()]


def take_snapshot(session: TrainingSession) -> Snapshot:
    frame, agent = session.get_frame(), session.agent
    # A linear agent also changes the estimates of states that it has not visited.
    is_known = (frame.visits > 0) | ~frame.mdp.active_mask | (frame.values != agent.initial)
    q = None
    if isinstance(agent, ControlAgent) and frame.q is not None:
        is_touched = (frame.counts > 0) | (frame.q != agent.initial)
        is_known |= is_touched.any(axis=1)
        q = np.where(is_touched | ~frame.mdp.active_mask[:, None], frame.q, np.nan)
    return Snapshot(
        frame.mdp,
        frame.gamma,
        np.where(is_known, frame.values, np.nan),
        q,
        frame.best & (is_known[:, None] | (frame.policy is not None)),
        frame.probabilities,
        frame.target_policy,
        frame.visits,
        frame.counts,
        agent.latest_updates.copy(),
        frame.path[:_MAX_PATH_LENGTH],
        frame.total_step_count,
        float(np.asarray(agent.initial).mean()),
        frame.linear_table.features if frame.linear_table else None,
    )


def convert_frame(frame: RecordedFrame) -> Snapshot:
    """A program's table as it is: every entry counts as known."""
    zeros = np.zeros(len(frame.table), int)
    return Snapshot(
        frame.mdp,
        frame.gamma,
        frame.values,
        frame.q,
        frame.action_mask,
        frame.probabilities,
        frame.target_policy,
        visits=zeros,
        counts=zeros,
        updates=(),
        path=frame.path[:_MAX_PATH_LENGTH],
        total_step_count=frame.total_step_count,
        initial_value=0.0,
        features=None,
    )
