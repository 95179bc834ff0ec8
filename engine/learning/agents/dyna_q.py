"""Dyna-Q and Dyna-Q+ (Sutton & Barto, sections 8.2 and 8.3)."""

from dataclasses import dataclass
from math import sqrt

from ...validation import check_integer, check_minimum
from ..agent import ControlAgent
from ..checks import Fixed
from ..learned_model import DEFAULT_WINDOW, LearnedModel
from ..updates import Experience


@dataclass(eq=False, repr=False, kw_only=True)
class DynaQ(ControlAgent):
    """Q-learning on each real step, and then on `planning_steps` steps sampled from a model.

    The model holds the latest `model_window` outcomes of each pair; the book's holds 1. With an
    `exploration_bonus` κ > 0, a pair that was last tried τ steps ago is planned with r + κ √τ.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
    """

    planning_steps: int = 10
    exploration_bonus: float = 0.0
    model_window: Fixed[int] = Fixed(DEFAULT_WINDOW)

    def initialize_memory(self) -> None:
        check_integer("planning_steps", self.planning_steps, minimum=0)
        check_minimum("exploration_bonus", self.exploration_bonus, is_finite=True)
        self.planning_steps = int(self.planning_steps)
        self.model = LearnedModel(self.model_window)

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        self._update_q(experience, self.count_update(state, action))
        if self.exploration_bonus:
            self.model.add_untried_actions(state, self.actions[state])
        self.model.add_outcome(state, action, (next_state, reward, terminated))
        for _ in range(self.planning_steps):
            entry, (next_state, reward, terminated) = self.model.sample_outcome(self.random)
            if self.exploration_bonus:
                reward += self.exploration_bonus * sqrt(self.model.time - entry.time)
            simulated = entry.state, entry.action, reward, next_state, terminated, None
            self._update_q(simulated, self.get_step_size(entry.state, entry.action), True)

    def _update_q(self, step: Experience, alpha: float, is_planning: bool = False) -> None:
        (state, action, reward, next_state, terminated, _), q = step, self.table
        old, next_value = q[state][action], 0.0 if terminated else max(q[next_state])
        q[state][action] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(step, action, old, alpha, next_value, is_planning=is_planning)
