"""TD(0) and n-step TD (Sutton & Barto, sections 6.1 and 7.1)."""

from dataclasses import dataclass

from ...validation import check_integer
from ..agent import PredictionAgent
from ..backups import NStepBackup
from ..updates import V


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
        self.backup = NStepBackup(self.n_steps)

    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        if self.n_steps > 1:
            self.backup.add_step(self, (state, V, reward), next_state, None if terminated else V)
            return
        self.next_value = 0.0 if terminated else self.table[next_state][V]
        self.update_estimate(state, V, target=reward + self.gamma * self.next_value)

    def end_episode(self) -> None:
        self.backup.flush_steps(self)
