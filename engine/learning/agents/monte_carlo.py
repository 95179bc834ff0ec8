"""Monte Carlo prediction and control (Sutton & Barto, sections 5.1, 5.3 and 5.4).

A truncated episode has no complete returns. G then starts from the estimate of the last state,
which stands for the rewards that were cut off.
"""

from dataclasses import dataclass, field

from ...validation import check_flag
from ..agent import ControlAgent, PredictionAgent
from ..backups import get_next_value
from ..updates import Experience, V


def learn_from_returns(agent: MonteCarloAgent, g: float) -> None:
    """The loop over an episode's returns, for V or for Q. `g` is the return after its last step."""
    table, episode = agent.table, agent.episode
    entries = [(step[0], step[1] if agent.learns_q else V) for step in episode]
    first_times = {entry: t for t, entry in reversed(list(enumerate(entries)))}
    for t in reversed(range(len(episode))):
        (state, column), reward = entries[t], episode[t][2]
        old, next_g, g = table[state][column], g, reward + agent.gamma * g
        if not agent.first_visit or first_times[state, column] == t:
            alpha = agent.count_update(state, column)
            table[state][column] = old + alpha * (g - old)
            agent.record_update(episode[t], column, old, alpha, next_g, next_state=None, time=t)
        elif agent.update_log is not None:  # a stepped episode shows a skipped visit's return too
            agent.log_update(episode[t], column, old, 0.0, next_g, next_state=None, time=t)
    episode.clear()


@dataclass(eq=False, repr=False)
class MonteCarloPrediction(PredictionAgent):
    """V(s) ← V(s) + α [G − V(s)]

    Args:
        first_visit: Whether only the first visit in an episode counts. Otherwise every visit does.

    Other arguments, and errors, are those of `Agent` and `PredictionAgent`.
    """

    alpha: float | None = None
    first_visit: bool = field(default=True, kw_only=True)

    def initialize_memory(self) -> None:
        check_flag("first_visit", self.first_visit)
        self.episode: list[Experience] = []

    def learn_from_step(self, experience: Experience) -> None:
        self.episode.append(experience)

    def end_episode(self) -> None:
        if self.episode:
            learn_from_returns(self, get_next_value(self, self.episode[-1]))


@dataclass(eq=False, repr=False)
class MonteCarloControl(ControlAgent):
    """Q(s, a) ← Q(s, a) + α [G − Q(s, a)]

    Args:
        first_visit: Whether only the first visit in an episode counts. Otherwise every visit does.
        bootstrap_truncated: If it is false, a truncated episode counts as if it had terminated.

    Other arguments, and errors, are those of `Agent` and `ControlAgent`.
    """

    alpha: float | None = None
    first_visit: bool = field(default=True, kw_only=True)
    bootstrap_truncated: bool = field(default=True, kw_only=True)

    def initialize_memory(self) -> None:
        check_flag("first_visit", self.first_visit)
        check_flag("bootstrap_truncated", self.bootstrap_truncated)
        self.episode: list[Experience] = []

    def learn_from_step(self, experience: Experience) -> None:
        self.episode.append(experience)

    def end_episode(self) -> None:
        if self.episode:
            _, _, _, last_state, terminated, _ = self.episode[-1]
            is_complete = terminated or not self.bootstrap_truncated
            learn_from_returns(self, 0.0 if is_complete else self.compute_expected_q(last_state))


MonteCarloAgent = MonteCarloPrediction | MonteCarloControl
