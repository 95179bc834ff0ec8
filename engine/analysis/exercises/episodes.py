"""Exercises on a listed episode: its returns, or a learner's updates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...learning.agents.q_learning import QLearning
from ...learning.agents.sarsa import Sarsa
from ...learning.agents.td_prediction import TDPrediction
from ...learning.updates import Update
from ...model.arrays import Array
from ...model.mdp import MDP
from ..diagnosis.problem import compute_cell_rewards, mask_reachable
from .exercise import ExerciseSetup, NumberEntry

_STEP_COUNT = 4
_AGENT_TYPES = {"td": TDPrediction, "sarsa": Sarsa, "q_learning": QLearning}


class ListedStep(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    next_action: int | None  # None after termination


@dataclass(frozen=True, eq=False)
class ReturnEntry(NumberEntry):
    time: int
    rewards: Sequence[float]  # from that step on


@dataclass(frozen=True, eq=False)
class UpdateEntry(NumberEntry):
    update: Update
    alternative: float  # the result if earlier updates are not rounded, which is right too

    def list_causes(self, answer: float, tolerance: float) -> list[str] | None:
        is_alternative = abs(answer - self.alternative) <= tolerance
        return None if is_alternative else super().list_causes(answer, tolerance)


@dataclass(frozen=True, eq=False)
class EpisodeExercise(ExerciseSetup):
    episode: Sequence[ListedStep]  # with one entry for each step


@dataclass(frozen=True, eq=False)
class ReturnExercise(EpisodeExercise):
    entries: Sequence[ReturnEntry]


@dataclass(frozen=True, eq=False)
class UpdateExercise(EpisodeExercise):
    entries: Sequence[UpdateEntry]
    alpha: float
    given: Array  # V as (S,); or Q as (S, A), with NaN in states that the episode does not visit


def create_return_exercise(setup: ExerciseSetup) -> ReturnExercise:
    """Most episodes of a world have the same rewards, so each variant has its own γ."""
    gamma = (60 + 7 * setup.seed % 39) / 100 if setup.seed else setup.gamma  # 39 distinct values
    episode = _generate_episode(setup.world.mdp, np.random.default_rng(setup.seed))
    entries = []
    for time, step in enumerate(episode):
        rewards = np.array([later.reward for later in episode[time:]])
        weights = gamma ** np.arange(len(rewards))
        expected = float(rewards @ weights)
        next_return = float(rewards[1:] @ weights[:-1])
        mistakes = (
            ("missing_discount", float(rewards.sum())),
            ("discounted_first_reward", gamma * expected),
            ("constant_discount", float(rewards[0] + gamma * rewards[1:].sum())),
            ("missing_reward", gamma * next_return),
            ("early_rounding", float(rewards @ setup.round_values(weights))),
            ("early_rounding", float(setup.round_values(rewards * weights).sum())),
            ("early_rounding", float(rewards[0] + gamma * setup.round_values(next_return))),
        )
        entries.append(ReturnEntry(step.state, mistakes, expected, time, rewards.tolist()))
    return ReturnExercise(**vars(replace(setup, gamma=gamma)), episode=episode, entries=entries)


def create_update_exercise(setup: ExerciseSetup, alpha: float) -> UpdateExercise:
    mdp, rng = setup.world.mdp, np.random.default_rng(setup.seed)
    episode, is_q = _generate_episode(mdp, rng), setup.kind != "td"
    # Estimates have the sign and the size of the largest reward, and one digit fewer than answers.
    peak = float(mdp.reward.max() if mdp.reward.max() > 0 else 5 * mdp.reward[mdp.reward < 0].max())
    unit = 10.0 ** (1 - setup.decimals)
    sizes = rng.integers(
        1, max(round(abs(peak) / unit), 10), (mdp.states, mdp.actions if is_q else 1)
    )
    given = setup.round_values(np.sign(peak) * unit * sizes * mdp.active_mask[:, None])
    rounded, unrounded, entries = given.copy(), given.copy(), []
    for step in episode:
        index, update = (step.state, step.action * is_q), _run_update(setup, alpha, step, rounded)
        unrounded[index] = _run_update(setup, alpha, step, unrounded).new
        mistakes = _list_mistakes(setup, step, update, rounded)
        entries.append(UpdateEntry(step.state, mistakes, update.new, update, unrounded.item(index)))
        rounded[index] = setup.round_values(update.new)
    visited = [step.state for step in episode] + [s.next_state for s in episode if not s.terminated]
    is_visited = np.isin(np.arange(mdp.states), visited)
    given = np.where(is_visited[:, None], given, np.nan) if is_q else given[:, 0]
    return UpdateExercise(**vars(setup), episode=episode, entries=entries, alpha=alpha, given=given)


def _run_update(setup: ExerciseSetup, alpha: float, step: ListedStep, table: Array) -> Update:
    """The update that the agent of this kind makes in `table`, which is (S, A), or (S, 1) for V."""
    agent = _AGENT_TYPES[setup.kind](setup.world.mdp, setup.gamma, alpha, initial=table)
    agent.update_log = []
    agent.observe_transition(*step)
    return agent.update_log[0]


def _list_mistakes(
    setup: ExerciseSetup, step: ListedStep, update: Update, table: Array
) -> list[tuple[str, float]]:
    reward, gamma, old, next_value = step.reward, setup.gamma, update.old, update.next_value
    targets = []
    if step.next_action is not None and update.action is not None:
        targets = [
            ("max_for_sample", reward + gamma * table[step.next_state].max()),
            ("sample_for_max", reward + gamma * table[step.next_state, step.next_action]),
        ]
    targets += [
        ("missing_discount", reward + next_value),
        ("discounted_reward", gamma * (reward + next_value)),
        ("missing_old_value", update.target + old),
        ("missing_reward", gamma * next_value),
        ("early_rounding", setup.round_values(update.target)),
    ]
    if step.terminated:
        terminal_value = compute_cell_rewards(setup.world.mdp).item(step.next_state)
        targets.append(("terminal_counted_twice", reward + gamma * terminal_value))
    mistakes = [(cause, old + update.step_size * (target - old)) for cause, target in targets]
    return [*mistakes, ("missing_step_size", update.target), ("not_updated", old)]


def _generate_episode(mdp: MDP, rng: np.random.Generator) -> tuple[ListedStep, ...]:
    """Possible steps, drawn backwards from a reward, so that every variant has one."""
    state, action, move, probability = mdp.moves.list_transitions()
    reward, terminated = mdp.reward.take(move), mdp.terminated.take(move)
    next_state = mdp.next_state.take(move)
    is_candidate = is_possible = (mask_reachable(mdp) & mdp.active_mask)[state]
    preferences = [reward != 0, terminated]
    steps: list[ListedStep] = []
    next_action = int(rng.integers(mdp.actions))
    while len(steps) < _STEP_COUNT and is_candidate.any():
        for is_preferred in preferences:
            if (is_candidate & is_preferred).any():
                is_candidate = is_candidate & is_preferred
        weights = probability * is_candidate
        index = rng.choice(len(state), p=weights / weights.sum())
        fields = [array.item(index) for array in (state, action, reward, next_state, terminated)]
        steps.insert(
            0, step := ListedStep._make([*fields, None if terminated[index] else next_action])
        )
        next_action = step.action
        is_candidate = is_possible & (next_state == step.state) & ~terminated
        preferences = [~np.isin(state, [later.state for later in steps])]
    return tuple(steps)
