"""Prioritized sweeping (Sutton & Barto, section 8.4), with expected updates."""

from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

from ...validation import check_integer, check_minimum
from ..agent import ControlAgent
from ..checks import Fixed
from ..learned_model import DEFAULT_WINDOW, LearnedModel
from ..updates import Experience, Pair


@dataclass(eq=False, repr=False, kw_only=True)
class PrioritizedSweeping(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [Σ p̂(s′, r | s, a) (r + γ max_a′ Q(s′, a′)) − Q(s, a)]

    After each real step, up to `planning_steps` pairs are updated, largest error first. An update
    that changes max_a Q(s, a) queues the predecessors of s whose error exceeds `theta`. An expected
    update has no sampling noise to average out, so α is 1 by default.

    Args:
        model_window: The number of outcomes that the model keeps for each state and action.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
    """

    alpha: float | None = field(default=1.0, kw_only=False)
    planning_steps: int = 10
    theta: float = 1e-4
    model_window: Fixed[int] = Fixed(DEFAULT_WINDOW)

    def initialize_memory(self) -> None:
        check_integer("planning_steps", self.planning_steps)
        check_minimum("theta", self.theta, is_finite=True)
        self.planning_steps = int(self.planning_steps)
        self.model = LearnedModel(self.model_window)
        self.queue = PriorityQueue()

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        self.count_update(state, action)
        self.model.add_outcome(state, action, (next_state, reward, terminated))
        self._queue_pair((state, action))
        for _ in range(self.planning_steps):
            if (pair := self.queue.pop_pair()) is None:
                break
            self._update_pair(pair)

    def _update_pair(self, pair: Pair) -> None:
        state, action = pair
        row, alpha = self.table[state], self.get_step_size(state, action)
        old, old_maximum = row[action], max(row)
        reward, next_value = self._compute_expectations(pair)
        row[action] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(
            (state, action, reward, state, False, None), action, old, alpha, next_value,
            next_state=self.model.get_only_next_state(pair), is_planning=True,
        )  # fmt: skip
        if max(row) != old_maximum:
            for predecessor in self.model.predecessors.get(state, ()):
                self._queue_pair(predecessor)

    def _queue_pair(self, pair: Pair) -> None:
        reward, next_q = self._compute_expectations(pair)
        priority = abs(reward + self.gamma * next_q - self.table[pair[0]][pair[1]])
        if priority > self.theta:
            self.queue.push_pair(pair, priority)

    def _compute_expectations(self, pair: Pair) -> tuple[float, float]:
        """The means of r and of max_a′ Q(s′, a′) under the model."""
        entry, reward_sum, q_sum = self.model.entries[pair], 0.0, 0.0
        for (next_state, reward, terminated), count in entry.counts.items():
            reward_sum += count * reward
            if not terminated:
                q_sum += count * max(self.table[next_state])
        return reward_sum / len(entry.outcomes), q_sum / len(entry.outcomes)


class PriorityQueue:
    """Holds each pair once, at the highest priority that it was given."""

    def __init__(self) -> None:
        self.priorities: dict[Pair, float] = {}
        self.heap: list[tuple[float, Pair]] = []  # also holds superseded priorities

    def push_pair(self, pair: Pair, priority: float) -> None:
        if priority > self.priorities.get(pair, 0.0):
            self.priorities[pair] = priority
            heappush(self.heap, (-priority, pair))
            if len(self.heap) > 2 * len(self.priorities) + 16:
                self.heap = [(-value, key) for key, value in self.priorities.items()]
                heapify(self.heap)

    def pop_pair(self) -> Pair | None:
        while self.heap:
            negated, pair = heappop(self.heap)
            if self.priorities.get(pair) == -negated:
                del self.priorities[pair]
                return pair
        return None
