"""Multi-step backups. Each serves prediction, on column V, and control, on the action's column."""

from collections import deque

from .agent import Agent
from .updates import Experience, V

MIN_TRACE = 1e-12  # smaller traces are dropped, which bounds the cost of a step


def get_column(agent: Agent, action: int | None) -> int:
    return V if action is None or not agent.learns_q else action


def get_next_value(agent: Agent, experience: Experience) -> float:
    """V(s′) or Q(s′, a′), and 0 after termination."""
    _, _, _, next_state, terminated, next_action = experience
    return 0.0 if terminated else agent.table[next_state][get_column(agent, next_action)]


class NStepBackup:
    """G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ estimate(sₙ);  estimate ← estimate + α [G − estimate]"""

    def __init__(self) -> None:
        self.steps: deque[Experience] = deque()  # those that still await their update
        self.time = 0  # t of the oldest of those steps

    def add_step(self, agent: Agent, experience: Experience, n_steps: int) -> None:
        self.steps.append(experience)
        _, _, _, _, terminated, _ = experience
        if terminated:
            self.flush_steps(agent)
        while len(self.steps) >= n_steps:
            self._update_oldest(agent)

    def flush_steps(self, agent: Agent) -> None:
        """At the end of an episode, the remaining steps have fewer than n rewards."""
        while self.steps:
            self._update_oldest(agent)
        self.time = 0

    def _update_oldest(self, agent: Agent) -> None:
        reward_sum, discount = 0.0, 1.0
        for _, _, reward, _, _, _ in self.steps:
            reward_sum += discount * reward
            discount *= agent.gamma
        last, (state, action, *_) = self.steps[-1], self.steps.popleft()
        experience = state, action, reward_sum, *last[3:]
        next_value, column = get_next_value(agent, last), get_column(agent, action)
        target = reward_sum + discount * next_value
        agent.apply_target(
            experience, column, target, next_value, discount=discount, time=self.time
        )
        self.time += 1


def backup_traces(agent: Agent, experience: Experience, trace_decay: float) -> None:
    """δ = r + γ estimate(s′) − estimate(s)

    z ← γλ z;  z(s) ← z(s) + 1;  estimate ← estimate + α δ z, for the entries that have a trace.
    """
    state, action, reward, next_state, terminated, next_action = experience
    table, gamma, pair = agent.table, agent.gamma, (state, get_column(agent, action))
    next_value = get_next_value(agent, experience)
    error = reward + gamma * next_value - table[pair[0]][pair[1]]
    agent.count_update(*pair)

    decay = gamma * trace_decay
    traces = {key: decay * z for key, z in agent.traces.items() if z > MIN_TRACE and decay}
    traces[pair] = traces.pop(pair, 0.0) + 1
    agent.traces = traces

    for (state, column), z in traces.items():
        old, alpha = table[state][column], agent.get_step_size(state, column)
        table[state][column] = old + alpha * error * z
        traced = state, action, reward, next_state, terminated, next_action
        agent.record_update(traced, column, old, alpha, next_value, None, z, error)
