"""A learner's frames. They share a log of changed rows, so none copies the table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..drawing.display import Display
from ..model.arrays import Array
from ..model.displayable import Displayable
from ..model.mdp import MDP
from ..planning.frames import describe_frame
from .agent import Agent, PredictionAgent
from .agents.actor_critic import ActorCritic
from .features import LinearTable
from .updates import Update, UpdateFields, V, build_update

_MAX_COMPARED_STATES = 256  # comparing such a table takes as long as a few steps

# A state, its estimates followed by their update counts, its visit count and its latest update.
type LogRow = tuple[int, list[Any], int, UpdateFields | None]


@dataclass(frozen=True, eq=False)
class FrameContext:
    """What the frames of one agent in one MDP have in common."""

    mdp: MDP
    agent_type: type[Agent]
    table: Array  # (S, columns): the estimates of states that are not in the log
    policy: Array | None
    max_steps: int

    @cached_property
    def max_log_length(self) -> int:
        return 2 * self.mdp.states + 64


class _EpisodeFields(NamedTuple):
    context: FrameContext
    log: list[LogRow]  # append-only; a state's last row counts
    log_length: int
    gamma: float
    episode: int  # 0 before the first episode
    path: tuple[int, ...]  # the states of this episode
    rewards: tuple[float, ...]
    total_reward: float
    discounted_return: float
    terminated: bool  # False if `max_steps` truncated it
    total_step_count: int  # of all episodes so far
    epsilon: float | None  # in this episode; None if the agent is not ε-greedy
    has_diverged: bool
    linear_table: LinearTable | None  # a linear agent's estimates, in place of those in the log


class Episode(_EpisodeFields, Displayable):
    """A learner's frame: one episode, and the agent's estimates after it.

    Attributes:
        episode: Its number; 0 in the frame before the first episode.
        path, rewards: Its states, from the start, and the reward of each step.
        total_reward, discounted_return: Its sum of rewards, plain and discounted.
        terminated: False if `max_steps` truncated it.
        total_step_count: The steps of all episodes so far.
        epsilon: ε in this episode, or None if the agent is not ε-greedy.
        has_diverged: Whether a linear agent's estimates diverged, which makes this the last frame.
    """

    residual = np.inf  # a learner has no test of convergence

    @property
    def mdp(self) -> MDP:
        """The MDP of this episode."""
        return self.context.mdp

    @property
    def step_count(self) -> int:
        """The length of this episode."""
        return len(self.path) - 1

    @property
    def policy(self) -> Array | None:
        """(S, A): the policy that a prediction agent evaluates; None for other agents."""
        return self.context.policy

    target_policy = policy

    @property
    def values(self) -> Array:
        """(S,): V(s), or max_a Q(s, a)."""
        return self.context.agent_type.extract_values(self._tables[0], self.mdp.active_mask)

    @property
    def q(self) -> Array | None:
        """(S, A): Q(s, a), or the preferences of an actor-critic. None in prediction."""
        if self.policy is not None:
            return None
        return self.context.agent_type.extract_q(self._tables[0], self.mdp.active_mask)

    @property
    def probabilities(self) -> Array | None:
        """(S, A): π(a | s) of an actor-critic or a prediction agent; None for other agents."""
        if issubclass(self.context.agent_type, ActorCritic):
            return ActorCritic.extract_probabilities(self._tables[0])
        return self.policy

    @property
    def best(self) -> Array:
        """(S, A): the greedy actions, ties included, or the actions of the evaluated policy."""
        if (q := self.q) is None:
            return (np.asarray(self.policy) > 0) & self.mdp.decision_mask[:, None]
        return (q == q.max(axis=1, keepdims=True)) & self.mdp.decision_mask[:, None]

    action_mask = best

    @property
    def counts(self) -> Array:
        """The number of updates from real experience: N(s, a) as (S, A), or N(s) for V, as (S,)."""
        counts = self._tables[1]
        return counts if self.context.agent_type.learns_q else counts[:, V]

    @property
    def visits(self) -> Array:
        """(S,): the number of steps taken from each state. They sum to `total_step_count`."""
        return self._tables[2]

    def get_latest_update(self, state: int) -> Update | None:
        """The last `Update` of an estimate of `state`, or None if there has been none."""
        rows = reversed(self.log[: self.log_length])
        fields = next((row[3] for row in rows if row[0] == state), None)
        return build_update(fields) if fields else None

    @property
    def nbytes(self) -> int:
        """An upper bound on the memory of any frame of this run, if it shares no log."""
        context = self.context
        row_bytes = 650 + 72 * context.table.shape[1]
        array_bytes = 2 * context.table.nbytes + 8 * self.mdp.states
        array_bytes += self.linear_table.weights.nbytes if self.linear_table else 0
        return 1500 + row_bytes * context.max_log_length + array_bytes + 16 * context.max_steps

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array]:
        table = self.context.table.copy()
        counts, visits = np.zeros(table.shape, int), np.zeros(len(table), int)
        if rows := compact_log(self.log[: self.log_length]):
            states, entries, visit_counts, _ = map(list, zip(*rows, strict=True))
            table[states], counts[states] = np.hsplit(np.array(entries), 2)
            visits[states] = visit_counts
        table = np.array(self.linear_table) if self.linear_table else table
        table.flags.writeable = counts.flags.writeable = visits.flags.writeable = False
        return table, counts, visits

    def __repr__(self) -> str:
        outcome = "diverged" if self.has_diverged else f"reward {self.total_reward:g}"
        return f"<Episode {self.episode}: {self.step_count} steps, {outcome}>"

    def _get_display(self) -> Display | None:
        return describe_frame(self, f"episode {self.episode:,}" + ", diverged" * self.has_diverged)


class TableLog:
    """The rows of an agent's table that have changed since `context` was created, in order."""

    def __init__(self, agent: Agent, mdp: MDP, max_steps: int, visits: list[int]) -> None:
        policy = agent.probabilities if isinstance(agent, PredictionAgent) else None
        self.context = FrameContext(mdp, type(agent), np.array(agent.table), policy, max_steps)
        self.rows: list[LogRow] = []
        self._logged_table: list[list[float]] = self.context.table.tolist()
        # A built-in agent records each of its writes, so on a large map it saves the comparison.
        is_built_in = type(agent).__module__.startswith(f"{__package__}.")
        self.is_comparison_needed = not is_built_in or mdp.states <= _MAX_COMPARED_STATES
        histories = zip(visits, agent.counts, agent.latest_updates, strict=True)
        agent.changed_states = {
            state
            for state, (visit_count, counts, update) in enumerate(histories)
            if visit_count or update or any(counts)
        }

    def add_changes(self, agent: Agent, visits: list[int], compare_table: bool) -> None:
        """Log `agent.changed_states`, and with `compare_table` also any row that was written to."""
        table, logged, states = agent.table, self._logged_table, agent.changed_states
        is_tabular = not isinstance(table, LinearTable)
        for state in states if is_tabular else ():
            logged[state] = table[state].copy()
        if compare_table and is_tabular and table != logged:
            states.update(state for state, row in enumerate(table) if row != logged[state])
            self._logged_table = logged = [row.copy() for row in table]
        if len(self.rows) + len(states) > self.context.max_log_length:
            self.rows = compact_log(self.rows)
        counts, updates = agent.counts, agent.latest_updates
        self.rows += [(s, logged[s] + counts[s], visits[s], updates[s]) for s in states]
        states.clear()


def compact_log(log: list[LogRow]) -> list[LogRow]:
    """The last row of each state."""
    return list({row[0]: row for row in log}.values())
