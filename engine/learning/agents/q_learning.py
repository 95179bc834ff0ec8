"""Q-learning (Sutton & Barto, section 6.5), with an optional target table."""

from dataclasses import dataclass

from ...validation import check_integer
from ..agent import ControlAgent
from ..target_table import TargetTable
from ..updates import Experience, Row, Update


@dataclass(eq=False, repr=False, kw_only=True)
class QLearning(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ max_a′ Q(s′, a′) − Q(s, a)]

    Args:
        target_interval: The maximum is read from a copy of Q that is refreshed after this many
            updates. 1 is the book's Q-learning, which reads Q itself.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.

    >>> agent = engine.QLearning(engine.World.parse("S.G").mdp, gamma=0.9, alpha=0.5)
    >>> agent.observe_transition(1, 2, reward=1.0, next_state=2, terminated=True)
    >>> agent.q[1].tolist()
    [0.0, 0.0, 0.5, 0.0]
    """

    target_interval: int = 1

    def initialize_memory(self) -> None:
        check_integer("target_interval", self.target_interval)
        self.target_table = TargetTable()

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        q, alpha = self.table, self.count_update(state, action)
        old, next_q = q[state][action], q[next_state]
        if self.target_interval > 1:
            next_q = self.target_table.read_row(q, self.target_interval, state, next_state)
        next_value = 0.0 if terminated else max(next_q)
        q[state][action] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(experience, action, old, alpha, next_value)

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        row, next_row = super().get_rows(update)
        return row, self.target_table.get_stored_row(update.next_state) or next_row
