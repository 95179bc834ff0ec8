"""Expected SARSA (Sutton & Barto, section 6.6)."""

from ..agent import ControlAgent


class ExpectedSarsa(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ Σ_a′ π(a′ | s′) Q(s′, a′) − Q(s, a)]

    Arguments and errors are those of `Agent` and `ControlAgent`.
    """

    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        self.next_value = 0.0 if terminated else self.compute_expected_q(next_state)
        self.update_estimate(state, action, target=reward + self.gamma * self.next_value)
