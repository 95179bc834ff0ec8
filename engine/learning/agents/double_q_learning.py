"""Double Q-learning (Sutton & Barto, section 6.7)."""

from ...model.mdp import MDP
from ..agent import ControlAgent
from ..updates import Row, Update


class DoubleQLearning(ControlAgent):
    """Q₁(s, a) ← Q₁(s, a) + α [r + γ Q₂(s′, argmax_a′ Q₁(s′, a′)) − Q₁(s, a)]

    With probability ½, Q₁ and Q₂ exchange roles. `q` is their mean, and selects the actions.

    Arguments and errors are those of `Agent` and `ControlAgent`.
    """

    def initialize_memory(self) -> None:
        self.q1 = [row.copy() for row in self.table]
        self.q2 = [row.copy() for row in self.table]

    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        is_first = self.random() < 0.5
        q1, q2 = (self.q1, self.q2) if is_first else (self.q2, self.q1)
        greedy = None if terminated else self.select_greedy_action(q1[next_state])
        self.set_source(reward, self.gamma, next_state, greedy, table="q1" if is_first else "q2")

        self.next_value = 0.0 if greedy is None else q2[next_state][greedy]
        self.update_estimate(state, action, target=reward + self.gamma * self.next_value, table=q1)
        self.table[state][action] = (q1[state][action] + q2[state][action]) / 2

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        q1, q2 = (self.q1, self.q2) if update.table == "q1" else (self.q2, self.q1)
        next_row = None if update.next_state is None else tuple(q2[update.next_state])
        return tuple(q1[update.state]), next_row

    def change_mdp(self, mdp: MDP) -> None:
        super().change_mdp(mdp)
        for state, update in enumerate(self.latest_updates):
            if update is None:
                self.q1[state], self.q2[state] = self.table[state].copy(), self.table[state].copy()
