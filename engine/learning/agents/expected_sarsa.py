"""Expected SARSA (Sutton & Barto, section 6.6)."""

from ..agent import ControlAgent
from ..updates import Experience


class ExpectedSarsa(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ Σ_a′ π(a′ | s′) Q(s′, a′) − Q(s, a)]

    Arguments and errors are those of `Agent` and `ControlAgent`.
    """

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        q, alpha = self.table, self.count_update(state, action)
        old = q[state][action]
        next_value = 0.0 if terminated else self.compute_expected_q(next_state)
        q[state][action] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(experience, action, old, alpha, next_value)
