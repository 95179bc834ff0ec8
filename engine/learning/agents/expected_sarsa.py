"""Expected SARSA (Sutton & Barto, section 6.6)."""

from ..agent import ControlAgent
from ..checks import check_arguments


class ExpectedSarsa(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ Σ_a′ π(a′ | s′) Q(s′, a′) − Q(s, a)]"""

    @check_arguments
    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        next_q = 0.0 if terminated else self.compute_expected_q(next_state)
        self.update_estimate(state, action, reward, self.gamma, next_state, None, next_q)
