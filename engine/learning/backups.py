"""Multi-step backups. Each serves prediction, on column V, and control, on the action's column."""

from collections import deque

from .agent import Agent
from .updates import Pair, V

type Step = tuple[int, int, float]  # a state, a column, and the reward that followed

MIN_TRACE = 1e-12  # smaller traces are dropped, which bounds the cost of a step


def backup_returns(agent: Agent, episode: list[Step], first_visit: bool) -> None:
    """For t = T − 1, …, 0:  G ← r + γ G;  estimate ← estimate + α [G − estimate]"""
    first_times: dict[Pair, int] = {}
    if first_visit:
        for t, (state, column, _) in enumerate(episode):
            first_times.setdefault((state, column), t)
    g = 0.0
    for t in reversed(range(len(episode))):
        state, column, reward = episode[t]
        agent.next_value, g = g, reward + agent.gamma * g
        if not first_visit or first_times[state, column] == t:
            agent.set_source(reward, agent.gamma, None, time=t)
            agent.update_estimate(state, column, target=g)
        elif agent.update_log is not None:  # a stepped episode shows a skipped visit's return too
            estimate = agent.table[state][column]
            agent.set_source(reward, agent.gamma, None, time=t)
            agent.log_update(state, column, estimate, estimate, step_size=0.0)


class NStepBackup:
    """G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ estimate(sₙ);  estimate ← estimate + α [G − estimate]"""

    def __init__(self, n_steps: int) -> None:
        self.n_steps = n_steps
        self.steps: deque[Step] = deque()  # those that still await their update
        self.time = 0  # t of the oldest of those steps
        self.next_state = 0
        self.next_column: int | None = None  # None if `next_state` is terminal

    def add_step(self, agent: Agent, step: Step, next_state: int, next_column: int | None) -> None:
        self.steps.append(step)
        self.next_state, self.next_column = next_state, next_column
        if next_column is None:
            self.flush_steps(agent)
        elif len(self.steps) == self.n_steps:
            self._update_oldest(agent)

    def flush_steps(self, agent: Agent) -> None:
        """At the end of an episode, the remaining steps have fewer than n rewards."""
        while self.steps:
            self._update_oldest(agent)
        self.time = 0

    def _update_oldest(self, agent: Agent) -> None:
        reward_sum, discount = 0.0, 1.0
        for _, _, reward in self.steps:
            reward_sum += discount * reward
            discount *= agent.gamma
        state, column, _ = self.steps.popleft()
        next_state, next_column = self.next_state, self.next_column
        next_action = None if next_column == V else next_column
        agent.set_source(reward_sum, discount, next_state, next_action, time=self.time)
        self.time += 1

        agent.next_value = 0.0 if next_column is None else agent.table[next_state][next_column]
        agent.update_estimate(state, column, target=reward_sum + discount * agent.next_value)


def backup_traces(
    agent: Agent, trace_decay: float, step: Step, next_state: int, next_column: int | None
) -> None:
    """δ = r + γ estimate(s′) − estimate(s)

    z ← γλ z;  z(s) ← z(s) + 1;  estimate ← estimate + α δ z, for the entries that have a trace.
    `next_column` is None if s′ is terminal.
    """
    (state, column, reward), table, gamma = step, agent.table, agent.gamma
    agent.next_value = 0.0 if next_column is None else table[next_state][next_column]
    error = reward + gamma * agent.next_value - table[state][column]
    agent.counts[state][column] += 1

    decay = gamma * trace_decay
    traces = {pair: decay * z for pair, z in agent.traces.items() if z > MIN_TRACE and decay}
    traces[state, column] = traces.pop((state, column), 0.0) + 1
    agent.traces = traces
    agent.update_traced_estimates(error)
