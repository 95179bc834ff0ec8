"""The one training loop."""

import pickle
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple, TypedDict, Unpack

from ..model.mdp import MDP
from ..validation import check_flag, check_integer, check_type, check_unit_interval, format_value
from .agent import Agent, ControlAgent
from .checks import check_action, check_index
from .episodes import Episode, TableLog
from .features import LinearTable
from .sampler import Sampler
from .updates import Experience, Transition, Update

_MUTABLE_ATTRIBUTES = ("agent", "_visits", "_path", "_rewards", "_choices")


class TrainingOptions(TypedDict, total=False):
    decay: float
    max_steps: int | None
    exploring_starts: bool
    changes: Mapping[int, MDP] | None


def train_agent(
    agent: Agent, mdp: MDP, seed: int = 0, **options: Unpack[TrainingOptions]
) -> Iterator[Episode]:
    """Train an agent in place, one episode for each frame.

    Args:
        agent, mdp: The `Agent`, and an MDP of the agent's shape.
        seed: One seed gives one run.
        **options: `decay`, `max_steps`, `exploring_starts` and `changes`, as in `TrainingSession`.

    Returns:
        An iterator of `Episode`s: frame 0, and then one for each episode. It ends only if a
        linear agent's estimates diverge.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.

    >>> mdp = engine.World.parse("S.G").mdp
    >>> frames = engine.train_agent(engine.QLearning(mdp, 0.9, alpha=1), mdp, seed=0)
    >>> engine.run(frames, cap=50).frames[-1].values.tolist()
    [0.9, 1.0, 0.0]
    """
    return iter(TrainingSession(agent, mdp, seed, **options))


def get_default_max_steps(mdp: MDP) -> int:
    return min(max(100, 4 * mdp.states), 10_000)


class Choice(NamedTuple):
    state: int
    action: int
    is_exploratory: bool | None  # when it was chosen


class Checkpoint(NamedTuple):
    episode: int
    total_step_count: int
    pickled: bytes  # the mutable state of a session
    attributes: dict[str, Any]  # the rest, which is shared


class TrainingSession:
    """An agent in an MDP, advanced by episodes or by steps. Both give the same run.

    A session can be copied or pickled at any step.

    Args:
        agent, mdp: The `Agent`, which is trained in place, and an MDP of the agent's shape.
        seed: One seed gives one run.
        decay: Multiplies ε between episodes.
        max_steps: Truncates an episode. By default 4 for each state, from 100 to 10,000.
        exploring_starts: Begin in a random state, and with a random action if the agent has a Q.
        changes: `changes[k]` replaces the MDP after k episodes.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.

    >>> mdp = engine.World.parse("SG").mdp
    >>> step = engine.TrainingSession(engine.QLearning(mdp, 0.9), mdp).run_step(2)
    >>> step.terminated, step.updates[0].target, step.updates[0].new
    (True, 1.0, 0.1)
    """

    _path: list[int]
    _action: int | None  # the next action, if it is already chosen
    _rewards: list[float]
    _terminated: bool
    _choices: dict[int, Choice]  # by t, for the steps of `run_step`
    _waiting_step: Experience | None  # a step whose update needs the user's next action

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
        self._visits = [0] * mdp.states
        self._set_sampler(Sampler(mdp))
        agent.random = Random(int(seed)).random  # one random stream serves the agent and the MDP
        self.episode = self.total_step_count = 0
        self.is_episode_open = False
        self._reset_episode(self._sampler.sample_start(agent.random()), None)

    def __iter__(self) -> Iterator[Episode]:
        yield self.get_frame()
        while not self.agent.has_diverged:
            yield self.run_episode()

    @property
    def mdp(self) -> MDP:
        """The MDP of the current episode."""
        return self._sampler.mdp

    @property
    def state(self) -> int:
        """The state that the agent is in."""
        return self._path[-1]

    def run_episode(self) -> Episode:
        """Finish the open episode, or else run the next, and return its frame."""
        if not self.is_episode_open:
            self.begin_episode()  # reset
        agent, sampler = self.agent, self._sampler
        path, rewards, visits = self._path, self._rewards, self._visits
        state, next_action, start_time = path[-1], self._action, len(rewards)
        if self._waiting_step:
            next_action = agent.select_action(state)
            self._observe_step((*self._waiting_step[:5], next_action))

        for _ in range(start_time, self.max_steps):
            # Select. SARSA has already chosen its action, as the a′ of its last update.
            action = agent.select_action(state) if next_action is None else next_action
            # Step.
            next_state, reward, terminated = sampler.sample_step(state, action, agent.random())
            # Observe.
            next_action = None
            if agent.needs_next_action and not terminated:
                next_action = agent.select_action(next_state)
            agent.latest_step = state, action, reward, next_state, terminated, next_action
            agent.observe_transition(state, action, reward, next_state, terminated, next_action)

            visits[state] += 1
            rewards.append(reward)
            path.append(state := next_state)
            if terminated:
                break

        self.total_step_count += len(rewards) - start_time
        agent.changed_states.update(path)
        self._end_episode(terminated)
        return self._build_frame(self._log.is_comparison_needed)

    def run_step(self, action: int | None = None) -> Transition:
        """Take one step of `run_episode` and record it, beginning an episode if none is open.

        `action` replaces the agent's choice. The a′ of SARSA is then the action of the next call,
        so the step `.is_waiting`, and its updates come with the next step. Only at `max_steps`,
        where there is no next call, does the agent choose a′ itself.

        Raises ValueError if `action` is not available.
        """
        if not self.is_episode_open:
            self.begin_episode()
        agent, state, t = self.agent, self.state, len(self._rewards)
        is_user_action, is_last = action is not None, t + 1 == self.max_steps
        if action is not None:
            check_action("action", action, state, self.mdp.available_actions)
            self._record_choice(t, state, int(action))
        elif t not in self._choices:
            self._record_choice(t, state, self._action)
        action, updates = self._choices[t].action, []
        if self._waiting_step:
            agent.update_log = []
            self._observe_step((*self._waiting_step[:5], action))
            updates = self._collect_updates(t - 1)

        next_state, reward, terminated = self._sampler.sample_step(state, action, agent.random())
        step = state, action, reward, next_state, terminated
        self._visits[state] += 1
        agent.changed_states.add(state)
        self._rewards.append(reward)
        self._path.append(next_state)
        self.total_step_count += 1

        needs_next_action = agent.needs_next_action and not terminated
        is_waiting = needs_next_action and is_user_action and not is_last
        self._waiting_step, self._action = (*step, None) if is_waiting else None, None
        if not is_waiting:
            if needs_next_action:
                self._action = self._record_choice(t + 1, next_state)
            agent.update_log = []
            self._observe_step((*step, self._action))
            if terminated or is_last:
                self._end_episode(terminated)
            updates += self._collect_updates(t)

        traces = {(u.state, u.action): u.weight for u in updates} if agent.has_traces else {}
        truncated, is_exploratory = is_last and not terminated, self._choices[t].is_exploratory
        return Transition(
            *step, truncated, self._action, updates, traces, is_exploratory, is_waiting
        )

    def begin_episode(self, state: int | None = None) -> None:
        """Begin the next episode, in `state` if it is given.

        An open episode is truncated, and a step that still waits for its a′ makes no update.
        """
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
            action = (agent.sample_uniform_action if agent.learns_q else agent.select_action)(state)
        else:
            state = self._sampler.sample_start(agent.random())
        self.episode += 1
        self.is_episode_open = True
        self._reset_episode(state, action)

    def get_frame(self) -> Episode:
        """The current estimates, and the current episode so far."""
        return self._build_frame(compare_table=True)

    def _build_frame(self, compare_table: bool) -> Episode:
        agent, log = self.agent, self._log
        log.add_changes(agent, self._visits, compare_table)
        total_reward = discounted_return = 0.0
        if any(self._rewards):
            for t, reward in enumerate(self._rewards):
                total_reward += reward
                discounted_return += agent.gamma**t * reward
        fields = (
            log.context, log.rows, len(log.rows), agent.gamma, self.episode, tuple(self._path),
            tuple(self._rewards), total_reward, discounted_return, self._terminated,
            self.total_step_count,
            agent.epsilon if isinstance(agent, ControlAgent) and not agent.temperature else None,
            agent.has_diverged,
            agent.table.copy_table() if isinstance(agent.table, LinearTable) else None,
        )  # fmt: skip
        return tuple.__new__(Episode, fields)

    def copy_session(self) -> TrainingSession:
        """An independent session with the same future. It shares the immutable MDP."""
        return self.restore_checkpoint(self.save_checkpoint())

    def save_checkpoint(self) -> Checkpoint:
        """A copy of this session's state, for `restore_checkpoint`."""
        mutable = pickle.dumps({name: getattr(self, name) for name in _MUTABLE_ATTRIBUTES})
        immutable = {
            name: value
            for name, value in vars(self).items()
            if name not in (*_MUTABLE_ATTRIBUTES, "_log")
        }
        return Checkpoint(self.episode, self.total_step_count, mutable, immutable)

    @classmethod
    def restore_checkpoint(cls, checkpoint: Checkpoint) -> TrainingSession:
        """A new session with the future of the one that was saved."""
        session = cls.__new__(cls)
        vars(session).update(checkpoint.attributes | pickle.loads(checkpoint.pickled))
        session._log = TableLog(session.agent, session.mdp, session.max_steps, session._visits)
        return session

    def change_mdp(self, mdp: MDP) -> None:
        """Continue in `mdp`, of the same shape, from the next episode."""
        self.agent.check_compatible(mdp)
        self._changes = {**self._changes, self.episode: Sampler(mdp)}

    def _end_episode(self, terminated: bool) -> None:
        """Truncation is not termination: the last step has bootstrapped like any other."""
        self.agent.end_episode()
        self._terminated, self._waiting_step, self.is_episode_open = terminated, None, False

    def _observe_step(self, step: Experience) -> None:
        self.agent.latest_step = step
        self.agent.observe_transition(*step)

    def _record_choice(self, t: int, state: int, action: int | None = None) -> int:
        """Store the action of step t, which is by default the agent's choice, and return it."""
        action = self.agent.select_action(state) if action is None else action
        self._choices[t] = Choice(state, action, self.agent.is_exploratory(state, action))
        return action

    def _collect_updates(self, t: int) -> list[Update]:
        """Close the agent's log of step t, and mark the actions that were exploratory."""
        agent, choices = self.agent, self._choices
        updates, agent.update_log = agent.update_log or [], None
        for index, update in enumerate(updates):
            if update.is_planning or update.action is None:
                continue
            times = range(t, -1, -1) if update.time is None else [update.time]
            pair = update.state, update.action
            own = next((choices[k] for k in times if k in choices and choices[k][:2] == pair), None)
            has_next = agent.needs_next_action and update.next_action is not None
            updates[index] = update._replace(
                is_exploratory=own.is_exploratory if own else None,
                is_next_exploratory=choices[t + 1].is_exploratory if has_next else None,
            )
        return updates

    def _reset_episode(self, state: int, action: int | None) -> None:
        self._path, self._action, self._terminated = [state], action, False
        self._rewards, self._choices, self._waiting_step = [], {}, None

    def _set_sampler(self, sampler: Sampler) -> None:
        agent = self.agent
        agent.change_mdp(sampler.mdp)
        self._sampler = sampler
        self._log = TableLog(agent, sampler.mdp, self.max_steps, self._visits)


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
