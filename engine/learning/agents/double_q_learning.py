"""Double Q-learning (Sutton & Barto, section 6.7)."""

from ...model.mdp import MDP
from ..agent import ControlAgent
from ..updates import Experience, Row, Update, copy_row


class DoubleQLearning(ControlAgent):
    """Q₁(s, a) ← Q₁(s, a) + α [r + γ Q₂(s′, argmax_a′ Q₁(s′, a′)) − Q₁(s, a)]

    With probability ½, Q₁ and Q₂ exchange roles. `q` is their mean, and selects the actions.

    Arguments and errors are those of `Agent` and `ControlAgent`.
    """

    def initialize_memory(self) -> None:
        self.q1 = [row.copy() for row in self.table]
        self.q2 = [row.copy() for row in self.table]

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        name, alpha = "q1" if self.random() < 0.5 else "q2", self.count_update(state, action)
        q1, q2 = self._get_tables(name)
        greedy = None if terminated else self.select_greedy_action(q1[next_state])
        old, next_value = q1[state][action], 0.0 if greedy is None else q2[next_state][greedy]
        q1[state][action] = new = old + alpha * (reward + self.gamma * next_value - old)
        self.table[state][action] = (q1[state][action] + q2[state][action]) / 2
        self.record_update(
            experience, action, old, alpha, next_value, new, next_action=greedy, table=name
        )

    def _get_tables(self, name: str | None) -> tuple[list[list[float]], list[list[float]]]:
        """The table `name`, and the other."""
        return (self.q1, self.q2) if name == "q1" else (self.q2, self.q1)

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        q1, q2 = self._get_tables(update.table)
        next_row = None if update.next_state is None else tuple(q2[update.next_state])
        return copy_row(q1, update.state, update), next_row

    def change_mdp(self, mdp: MDP) -> None:
        super().change_mdp(mdp)
        for state, update in enumerate(self.latest_updates):
            if update is None:
                self.q1[state], self.q2[state] = self.table[state].copy(), self.table[state].copy()
