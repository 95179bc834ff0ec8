"""TD(0) and n-step TD (Sutton & Barto, sections 6.1 and 7.1)."""

from dataclasses import dataclass

from ...validation import check_integer
from ..agent import PredictionAgent
from ..backups import NStepBackup
from ..updates import Experience, V


@dataclass(eq=False, repr=False, kw_only=True)
class TDPrediction(PredictionAgent):
    """V(s) ← V(s) + α [r + γ V(s′) − V(s)], or with `n_steps` rewards before the bootstrap.

    Args:
        n_steps: The number of rewards before the bootstrap.

    Other arguments, and errors, are those of `Agent` and `PredictionAgent`.
    """

    n_steps: int = 1

    def initialize_memory(self) -> None:
        check_integer("n_steps", self.n_steps)
        self.n_step_backup = NStepBackup()

    def learn_from_step(self, experience: Experience) -> None:
        if self.n_steps > 1:
            self.n_step_backup.add_step(self, experience, self.n_steps)
            return
        state, _, reward, next_state, terminated, _ = experience
        table, alpha = self.table, self.count_update(state, V)
        old, next_value = table[state][V], 0.0 if terminated else table[next_state][V]
        table[state][V] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(experience, V, old, alpha, next_value)

    def end_episode(self) -> None:
        self.n_step_backup.flush_steps(self)
