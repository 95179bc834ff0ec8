"""The one training loop."""

import pickle
from bisect import bisect
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple, TypedDict, Unpack

from ..model.mdp import MDP
from ..validation import check_flag, check_integer, check_type, check_unit_interval, format_value
from .agent import Agent, ControlAgent
from .checks import check_action, check_index, get_unchecked
from .episodes import Episode, Row, build_context, compact_log
from .sampler import Sampler
from .updates import Transition, UpdateFields, build_update


class TrainingOptions(TypedDict, total=False):
    decay: float
    max_steps: int | None
    exploring_starts: bool
    changes: Mapping[int, MDP] | None


def train_agent(
    agent: Agent, mdp: MDP, seed: int = 0, **options: Unpack[TrainingOptions]
) -> Iterator[Episode]:
    """Frame 0, then one frame an episode, without end. `TrainingSession` describes the options."""
    return iter(TrainingSession(agent, mdp, seed, **options))


def get_default_max_steps(mdp: MDP) -> int:
    return min(max(100, 4 * mdp.states), 10_000)


class Checkpoint(NamedTuple):
    episode: int
    total_step_count: int
    pickled: bytes  # the mutable state of a session
    attributes: dict[str, Any]  # the rest, which is shared


class TrainingSession:
    """An agent in an MDP, advanced by episodes or by steps. Both give the same run.

    `decay` multiplies ε between episodes. `max_steps` truncates an episode. `exploring_starts`
    begins each episode in a random state, and a control agent's with a random action.
    `changes[k]` replaces the MDP after k episodes. A session can be copied or pickled at any step.
    """

    _log: list[Row]
    _path: list[int]
    _action: int | None  # the next action, if it is already chosen
    _terminated: bool
    _total_reward: float
    _discounted_return: float

    def __init__(
        self,
        agent: Agent,
        mdp: MDP,
        seed: int = 0,
        *,
        decay: float = 1.0,
        max_steps: int | None = None,
        exploring_starts: bool = False,
        changes: Mapping[int, MDP] | None = None,
    ) -> None:
        _check_arguments(agent, mdp, seed, decay, exploring_starts, changes)
        max_steps = get_default_max_steps(mdp) if max_steps is None else max_steps
        check_integer("max_steps", max_steps)
        self.agent, self.decay, self.max_steps = agent, decay, int(max_steps)
        self.exploring_starts = exploring_starts
        self._changes = {episode: Sampler(changed) for episode, changed in (changes or {}).items()}
        self._set_sampler(Sampler(mdp))
        agent.random = Random(int(seed)).random  # one random stream serves the agent and the MDP
        self._visits = [0] * mdp.states
        self._reset_log()
        self.episode = self.total_step_count = 0
        self.is_episode_open = False
        self._reset_episode(self._sampler.sample_start(agent.random()), None)

    def __iter__(self) -> Iterator[Episode]:
        yield self.get_frame()
        while True:
            yield self.run_episode()

    @property
    def mdp(self) -> MDP:
        return self._sampler.mdp

    @property
    def state(self) -> int:
        return self._path[-1]

    def run_episode(self) -> Episode:
        """Finish the open episode, or else run the next."""
        if not self.is_episode_open:
            self.begin_episode()
        self._run_steps(self.max_steps)
        return self.get_frame()

    def run_step(self, action: int | None = None) -> Transition:
        """Take and record one step, beginning an episode if none is open.

        `action` replaces the agent's choice.
        """
        if not self.is_episode_open:
            self.begin_episode()
        if action is not None:
            check_action("action", action, self.state, self.mdp.available_actions)
            self._action = int(action)
        state, agent = self.state, self.agent
        log: list[UpdateFields] = []
        agent.update_log = log
        action, reward = self._run_steps(len(self._path))
        agent.update_log = None
        agent.changed_states.add(state)  # its visit count, even if its update comes later
        updates = [build_update(fields) for fields in log]
        traces = {(u.state, u.action): u.weight for u in updates} if agent.has_traces else {}
        terminated = self._terminated
        truncated = not (terminated or self.is_episode_open)
        return Transition(
            state, action, reward, self.state, terminated, truncated, self._action, updates, traces
        )

    def begin_episode(self, state: int | None = None) -> None:
        """Begin the next episode, in `state` if it is given. An open episode is truncated."""
        agent, action = self.agent, None
        if state is not None:
            check_index("state", state, self.mdp.states)
        if self.is_episode_open:
            agent.end_episode()
        if self.episode in self._changes:
            self._set_sampler(self._changes[self.episode])
        if self.decay != 1 and self.episode and isinstance(agent, ControlAgent):
            agent.epsilon *= self.decay
        if state is not None:
            state = int(state)
        elif self.exploring_starts:
            state = self._sampler.sample_decision_state(agent.random())
            action = agent.select_exploring_action(state)
        else:
            state = self._sampler.sample_start(agent.random())
        self.episode += 1
        self.is_episode_open = True
        self._reset_episode(state, action)

    def get_frame(self) -> Episode:
        """The current estimates, and the current episode so far."""
        agent, log = self.agent, self._log
        table, counts, updates = agent.table, agent.counts, agent.latest_updates
        visits, context = self._visits, self._context
        if len(log) + len(agent.changed_states) > context.max_log_length:
            self._log = log = compact_log(log)
        for s in agent.changed_states:
            log.append((s, table[s] + counts[s], visits[s], updates[s]))
        agent.changed_states.clear()
        fields = (
            context, log, len(log), self.episode, tuple(self._path), self._total_reward,
            self._discounted_return, self._terminated, self.total_step_count,
            agent.epsilon if self._is_epsilon_greedy else None,  # type: ignore[attr-defined]
        )  # fmt: skip
        return tuple.__new__(Episode, fields)

    def copy_session(self) -> TrainingSession:
        """An independent session with the same future. It shares the immutable MDP."""
        return self.restore_checkpoint(self.save_checkpoint())

    def save_checkpoint(self) -> Checkpoint:
        mutable = pickle.dumps((self.agent, self._visits, self._path))
        immutable = {
            name: value
            for name, value in vars(self).items()
            if name not in ("agent", "_visits", "_path", "_log")
        }
        return Checkpoint(self.episode, self.total_step_count, mutable, immutable)

    @classmethod
    def restore_checkpoint(cls, checkpoint: Checkpoint) -> TrainingSession:
        session = cls.__new__(cls)
        vars(session).update(checkpoint.attributes)
        session.agent, session._visits, session._path = pickle.loads(checkpoint.pickled)
        session._reset_log()
        return session

    def change_mdp(self, mdp: MDP) -> None:
        """Continue in `mdp`, of the same shape, from the next episode."""
        self.agent.check_compatible(mdp)
        self._changes = {**self._changes, self.episode: Sampler(mdp)}

    def _run_steps(self, end_time: int) -> tuple[int, float]:
        """Advance the episode until t = `end_time` at most. Returns the last action and reward."""
        agent, sampler, path, visits = self.agent, self._sampler, self._path, self._visits
        select_action = get_unchecked(type(agent).select_action)
        observe_transition = get_unchecked(type(agent).observe_transition)
        random, gamma, needs_next_action = agent.random, agent.gamma, agent.needs_next_action
        total, discounted = self._total_reward, self._discounted_return
        distributions = sampler.distributions
        state, next_action, start_time = path[-1], self._action, len(path) - 1

        for t in range(start_time, end_time):
            action = select_action(agent, state) if next_action is None else next_action
            # `sampler.sample_step`, inlined: the call would cost 5% of the training time.
            bounds, samples = (distributions[state] or sampler.load_state(state))[action]
            next_state, reward, terminated = samples[bisect(bounds, random())]
            next_action = None
            if needs_next_action and not terminated:
                next_action = select_action(agent, next_state)
            observe_transition(agent, state, action, reward, next_state, terminated, next_action)
            visits[state] += 1
            path.append(state := next_state)
            if reward != 0.0:
                total += reward
                discounted += gamma**t * reward
            if terminated:
                break

        self._total_reward, self._discounted_return = total, discounted
        self._action, self._terminated = next_action, terminated
        self.total_step_count += t + 1 - start_time
        # Truncation is not termination: the last step has bootstrapped like any other.
        if terminated or t + 1 == self.max_steps:
            agent.end_episode()
            self.is_episode_open = False
        return action, reward

    def _reset_log(self) -> None:
        """Start an empty log. The next frame adds every state that has a history."""
        self._log = []
        histories = zip(self._visits, self.agent.counts, self.agent.latest_updates, strict=True)
        self.agent.changed_states = {
            state
            for state, (visit_count, counts, update) in enumerate(histories)
            if visit_count or update or any(counts)
        }

    def _reset_episode(self, state: int, action: int | None) -> None:
        self._path, self._action, self._terminated = [state], action, False
        self._total_reward, self._discounted_return = 0.0, 0.0

    def _set_sampler(self, sampler: Sampler) -> None:
        agent = self.agent
        agent.change_mdp(sampler.mdp)
        self._sampler, self._context = sampler, build_context(agent, sampler.mdp, self.max_steps)
        self._is_epsilon_greedy = isinstance(agent, ControlAgent) and agent.temperature is None


def _check_arguments(
    agent: Agent,
    mdp: MDP,
    seed: int,
    decay: float,
    exploring_starts: bool,
    changes: Mapping[int, MDP] | None,
) -> None:
    check_type("agent", agent, Agent)
    agent.check_compatible(mdp)
    check_integer("seed", seed, minimum=0)
    check_unit_interval("decay", decay)
    check_flag("exploring_starts", exploring_starts)
    if not isinstance(changes, Mapping | None):
        raise ValueError(f"changes must be a dict of episode → MDP, not {format_value(changes)}.")
    for episode, changed in (changes or {}).items():
        check_integer("An episode in changes", episode, minimum=0)
        agent.check_compatible(changed)
