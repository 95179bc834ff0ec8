"""Q-learning (Sutton & Barto, section 6.5), with an optional target table."""

from dataclasses import dataclass

from ...validation import check_integer
from ..agent import ControlAgent
from ..updates import Row, Update


@dataclass(eq=False, repr=False, kw_only=True)
class QLearning(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ max_a′ Q(s′, a′) − Q(s, a)]

    The maximum is read from a copy of Q that is refreshed after `target_interval` updates.

    Args:
        target_interval: 1 is the book's Q-learning, which reads Q itself.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.

    >>> agent = engine.QLearning(engine.World.parse("S.G").mdp, gamma=0.9, alpha=0.5)
    >>> agent.observe_transition(1, 2, reward=1.0, next_state=2, terminated=True)
    >>> agent.q[1].tolist()
    [0.0, 0.0, 0.5, 0.0]
    """

    target_interval: int = 1

    def initialize_memory(self) -> None:
        check_integer("target_interval", self.target_interval)
        self.target_rows: dict[int, list[float]] = {}  # the rows in which the copy differs from Q
        self.update_count = 0

    def observe_transition(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        next_action: int | None = None,
    ) -> None:
        next_q = self.table[next_state]
        if self.target_interval > 1:
            next_q = self._read_target_row(state, next_state)
        self.next_value = 0.0 if terminated else max(next_q)
        self.update_estimate(state, action, target=reward + self.gamma * self.next_value)

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        row, next_row = super().get_rows(update)
        if update.next_state in self.target_rows:
            next_row = tuple(self.target_rows[update.next_state])
        return row, next_row

    def _read_target_row(self, state: int, next_state: int) -> list[float]:
        """The copy's row for `next_state`, in an update that is about to change `state`."""
        if self.update_count % self.target_interval == 0:
            self.target_rows.clear()
        self.update_count += 1
        self.target_rows.setdefault(state, self.table[state].copy())
        return self.target_rows.get(next_state, self.table[next_state])
