"""SARSA, n-step SARSA and SARSA(λ) (Sutton & Barto, sections 6.4, 7.2 and 12.7).

`next_action` is a′. In these methods it is None only if the episode has terminated.
"""

from dataclasses import dataclass

from ...validation import check_integer, check_unit_interval
from ..agent import ControlAgent
from ..backups import NStepBackup, backup_traces
from ..updates import Experience


@dataclass(eq=False, repr=False, kw_only=True)
class Sarsa(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)], or with `n_steps` rewards.

    Args:
        n_steps: The number of rewards before the bootstrap.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
    """

    n_steps: int = 1

    needs_next_action = True

    def initialize_memory(self) -> None:
        check_integer("n_steps", self.n_steps)
        self.n_step_backup = NStepBackup()

    def learn_from_step(self, experience: Experience) -> None:
        if self.n_steps > 1:
            self.n_step_backup.add_step(self, experience, self.n_steps)
            return
        state, action, reward, next_state, _, next_action = experience
        q, alpha = self.table, self.count_update(state, action)
        old = q[state][action]
        next_value = 0.0 if next_action is None else q[next_state][next_action]
        q[state][action] = old + alpha * (reward + self.gamma * next_value - old)
        self.record_update(experience, action, old, alpha, next_value)

    def end_episode(self) -> None:
        self.n_step_backup.flush_steps(self)


@dataclass(eq=False, repr=False, kw_only=True)
class SarsaLambda(ControlAgent):
    """δ = r + γ Q(s′, a′) − Q(s, a);  Q ← Q + α δ z, for traces z that decay by γλ.

    Args:
        trace_decay: λ, from 0 to 1.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
    """

    trace_decay: float = 0.8

    needs_next_action = has_traces = True

    def initialize_memory(self) -> None:
        check_unit_interval("trace_decay", self.trace_decay)

    def learn_from_step(self, experience: Experience) -> None:
        backup_traces(self, experience, self.trace_decay)
