"""Monte Carlo prediction and control (Sutton & Barto, sections 5.1, 5.3 and 5.4)."""

from dataclasses import dataclass, field

from ...validation import check_flag
from ..agent import Agent, ControlAgent, PredictionAgent
from ..backups import Step, backup_returns
from ..updates import V


@dataclass(eq=False, repr=False)
class MonteCarloAgent(Agent):
    """Stores an episode, and learns from its returns when it ends."""

    alpha: float | None = None
    first_visit: bool = field(default=True, kw_only=True)

    def initialize_memory(self) -> None:
        check_flag("first_visit", self.first_visit)
        self.episode: list[Step] = []

    def end_episode(self) -> None:
        backup_returns(self, self.episode, self.first_visit)
        self.episode.clear()


@dataclass(eq=False, repr=False)
class MonteCarloPrediction(MonteCarloAgent, PredictionAgent):
    """V(s) ← V(s) + α [G − V(s)]

    Args:
        first_visit: Whether only the first visit in an episode counts. Otherwise every visit does.

    Other arguments, and errors, are those of `Agent` and `PredictionAgent`.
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
        self.episode.append((state, V, reward))


@dataclass(eq=False, repr=False)
class MonteCarloControl(MonteCarloAgent, ControlAgent):
    """Q(s, a) ← Q(s, a) + α [G − Q(s, a)]

    Args:
        first_visit: Whether only the first visit in an episode counts. Otherwise every visit does.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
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
        self.episode.append((state, action, reward))
