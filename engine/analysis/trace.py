"""An algorithm's progress, measured at each step against the exact solution."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..learning.episodes import Episode
from ..markov.evaluation import evaluate
from ..model.arrays import StateActionArray, StateArray, compute_max_difference
from ..model.mdp import MDP
from ..planning.frames import AnyFrame, Frame


@dataclass
class Trace:
    """`run(trace.record_frames(frames))` measures every frame, also those that the run drops."""

    reference_values: StateArray | None  # None where there is nothing to compare with
    optimal_actions: StateActionArray | None
    deltas: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    optimal_from: int | None = None  # the step since which every action has been optimal
    seconds: float = 0.0  # spent in the algorithm itself

    def record_frames[F: AnyFrame](self, frames: Iterable[F]) -> Iterator[F]:
        start_time = time.perf_counter()
        for index, frame in enumerate(frames):
            self.seconds += time.perf_counter() - start_time
            if isinstance(frame, Episode):
                self.returns.append(frame.discounted_return)
            elif isinstance(frame, Frame):
                self._measure_frame(index, frame)
            yield frame
            start_time = time.perf_counter()

    def _measure_frame(self, index: int, frame: Frame) -> None:
        self.deltas.append(frame.delta)
        if self.reference_values is not None:
            self.errors.append(compute_max_difference(frame.values, self.reference_values))
        optimal = self.optimal_actions
        if optimal is None or np.count_nonzero(frame.action_mask > optimal):
            self.optimal_from = None
        elif self.optimal_from is None:
            self.optimal_from = index


def compute_policy_loss(
    mdp: MDP, policy: StateActionArray, gamma: float, optimal_values: StateArray
) -> tuple[StateArray, StateActionArray]:
    """v* − v_π; and the mask of the actions with q_π(s, a) > v_π(s)."""
    values = evaluate(mdp, policy, gamma)
    q = mdp.compute_q(values, gamma)
    is_tied_or_worse = mdp.select_greedy(np.stack([q, np.broadcast_to(values, q.shape)]))[1]
    is_optimal = np.isclose(optimal_values, values, rtol=1e-10, atol=0)
    loss = np.subtract(optimal_values, values, out=np.zeros(mdp.states), where=~is_optimal)
    return loss, (~is_tied_or_worse & mdp.choice_mask).T
