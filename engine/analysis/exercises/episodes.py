"""Exercises on a listed episode: its returns, or a learner's updates."""

from dataclasses import replace

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP
from ..diagnosis.problem import compute_cell_rewards, mask_reachable
from .exercise import Entry, Exercise, Step

_STEP_COUNT = 4


def create_return_exercise(blank: Exercise) -> Exercise:
    """Most episodes of a world have the same rewards, so each variant has its own γ."""
    gamma = (60 + 7 * blank.seed % 39) / 100 if blank.seed else blank.gamma  # 39 distinct values
    episode = _generate_episode(blank.world.mdp, np.random.default_rng(blank.seed))
    entries = []
    for time, step in enumerate(episode):
        rewards = np.array([later.reward for later in episode[time:]])
        weights = gamma ** np.arange(len(rewards))
        expected = float(rewards @ weights)
        mistakes = (
            ("missing_discount", float(rewards.sum())),
            ("discounted_first_reward", gamma * expected),
            ("constant_discount", float(rewards[0] + gamma * rewards[1:].sum())),
        )
        entries.append(Entry(step.state, expected, mistakes=mistakes, time=time))
    return replace(blank, gamma=gamma, entries=tuple(entries), episode=episode)


def create_update_exercise(blank: Exercise, alpha: float) -> Exercise:
    mdp, rng = blank.world.mdp, np.random.default_rng(blank.seed)
    episode, is_q = _generate_episode(mdp, rng), blank.kind != "td"
    # Estimates have the sign and the size of the best reward, and one digit fewer than answers.
    peak = float(mdp.reward.max() if mdp.reward.max() > 0 else 5 * mdp.reward[mdp.reward < 0].max())
    unit = 10.0 ** (1 - blank.decimals)
    sizes = rng.integers(
        1, max(round(abs(peak) / unit), 10), (mdp.states, mdp.actions if is_q else 1)
    )
    given = blank.round_values(np.sign(peak) * unit * sizes * mdp.active_mask[:, None])
    rounded, unrounded, entries = given.copy(), given.copy(), []
    for time, step in enumerate(episode):
        index = step.state, step.action * is_q
        entry = _compute_update(blank, alpha, step, rounded)
        unrounded[index] = _compute_update(blank, alpha, step, unrounded).expected
        rounded[index] = blank.round_values(entry.expected)
        entries.append(replace(entry, time=time, alternative=unrounded.item(index)))
    exercise = replace(blank, entries=tuple(entries), episode=episode, alpha=alpha)
    if not is_q:
        return replace(exercise, given_values=given[:, 0])
    visited = [step.state for step in episode] + [s.next_state for s in episode if not s.terminated]
    is_visited = np.isin(np.arange(mdp.states), visited)
    return replace(exercise, given_q=np.where(is_visited[:, None], given, np.nan))


def _compute_update(blank: Exercise, alpha: float, step: Step, table: Array) -> Entry:
    """`table` is (S, A), or (S, 1) for V."""
    is_q, reward, gamma = blank.kind != "td", step.reward, blank.gamma
    old, greedy, sampled = table.item(step.state, step.action * is_q), 0.0, 0.0
    if step.next_action is not None:
        greedy = float(table[step.next_state].max())
        sampled = table.item(step.next_state, step.next_action * is_q)
    next_value = sampled if blank.kind == "sarsa" else greedy
    target = reward + gamma * next_value
    targets = {
        "max_for_sample": reward + gamma * greedy,
        "sample_for_max": reward + gamma * sampled,
        "missing_discount": reward + next_value,
        "discounted_reward": gamma * (reward + next_value),
        "missing_old_value": target + old,
    }
    if step.terminated:
        terminal_value = compute_cell_rewards(blank.world.mdp).item(step.next_state)
        targets["terminal_counted_twice"] = reward + gamma * terminal_value
    mistakes = [(cause, old + alpha * (other - old)) for cause, other in targets.items()]
    return Entry(
        step.state,
        old + alpha * (target - old),
        mistakes=(*mistakes, ("missing_step_size", target), ("not_updated", old)),
        old_value=old,
        next_value=next_value,
    )


def _generate_episode(mdp: MDP, rng: np.random.Generator) -> tuple[Step, ...]:
    """Possible steps, drawn backwards from a reward, so that every variant has one."""
    state, action, move, probability = mdp.moves.list_transitions()
    reward, terminated = mdp.reward.take(move), mdp.terminated.take(move)
    next_state = mdp.next_state.take(move)
    is_candidate = is_possible = (mask_reachable(mdp) & mdp.active_mask)[state]
    preferences = [reward != 0, terminated]
    steps: list[Step] = []
    next_action = int(rng.integers(mdp.actions))
    while len(steps) < _STEP_COUNT and is_candidate.any():
        for is_preferred in preferences:
            if (is_candidate & is_preferred).any():
                is_candidate = is_candidate & is_preferred
        weights = probability * is_candidate
        index = rng.choice(len(state), p=weights / weights.sum())
        fields = [array.item(index) for array in (state, action, reward, next_state, terminated)]
        steps.insert(0, step := Step._make([*fields, None if terminated[index] else next_action]))
        next_action = step.action
        is_candidate = is_possible & (next_state == step.state) & ~terminated
        preferences = [~np.isin(state, [later.state for later in steps])]
    return tuple(steps)
