"""The common mistakes in dynamic programming, each as the problem that it solves instead."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ...markov.evaluation import uniform_policy
from ...model.mdp import MDP
from ...model.moves import TableIndex
from ..routes import get_intended_move
from .problem import Problem, compute_cell_rewards, mask_terminals

type Cause = Literal[
    "in_place",
    "synchronous",
    "missing_discount",
    "discounted_reward",
    "missing_termination",
    "ignored_slip",
    "mean_for_max",
    "first_outcome_only",
    "unweighted_reward",
    "reward_timing",
    "terminal_counted_twice",
    "sweep_offset",
    "stopped_early",
    "transposed",
    "unknown",
]


def generate_mistakes(problem: Problem) -> Iterator[tuple[Cause, Problem]]:
    """The most common first. A cause repeats if programs make it in several ways."""
    mdp, gamma = problem.mdp, problem.gamma
    cell_reward, is_terminal = compute_cell_rewards(mdp), mask_terminals(mdp)

    def change_mdp(base: MDP = mdp, **changes: Any) -> Problem:
        return replace(problem, mdp=replace(base, **changes))

    order: Cause = "synchronous" if problem.in_place else "in_place"
    yield order, replace(problem, in_place=not problem.in_place)
    yield "missing_discount", replace(problem, gamma=1.0)
    yield "discounted_reward", change_mdp(reward=gamma * mdp.reward)
    never = np.zeros(mdp.terminated.shape, bool)
    yield "missing_termination", change_mdp(terminated=never)
    if not mdp.is_deterministic:
        yield "ignored_slip", change_mdp(_keep_intended_moves(mdp))
    uniform = uniform_policy(mdp)
    policies = tuple(uniform if policy is None else policy for policy in problem.policies)
    yield "mean_for_max", replace(problem, policies=policies)

    origin, arrival = mdp.moves.origin, mdp.next_state
    from_terminal = np.broadcast_to(is_terminal[origin], never.shape)
    is_deciding = mdp.decision_mask[origin]
    timing_change = np.where(is_deciding, cell_reward[arrival] - cell_reward[origin], 0)
    if mdp.layout and mdp.layout.has_terminal_values:  # rewards are for leaving a cell
        on_entry = np.where(from_terminal, 0, mdp.reward + timing_change)
        yield "reward_timing", change_mdp(reward=on_entry)
        twice = mdp.reward + timing_change * is_terminal[arrival]
        repeated = mdp.reward + is_deciding * (is_terminal * cell_reward)[arrival]
        doubled = [change_mdp(reward=twice), change_mdp(reward=repeated)]
    else:
        twice = np.where(from_terminal, cell_reward[origin], mdp.reward)
        on_exit = mdp.terminated & ~(is_deciding & is_terminal[arrival])
        yield "missing_termination", change_mdp(reward=twice, terminated=never)
        yield "reward_timing", change_mdp(reward=twice - timing_change, terminated=on_exit)
        doubled = [change_mdp(reward=twice, terminated=on_exit)]
    for mistake in doubled:  # a terminal state may hold its reward from the start
        initial = np.where(is_terminal, cell_reward, problem.initial)
        yield "terminal_counted_twice", replace(mistake, initial=initial)
        yield "terminal_counted_twice", mistake

    if mdp.is_deterministic:
        return
    for table in _list_tables(mdp):
        assert table.table_index is not None
        is_first = np.isin(np.arange(len(table.reward)), table.table_index.row_starts)
        truncated = {"reward": table.reward * is_first, "terminated": table.terminated | ~is_first}
        yield "first_outcome_only", change_mdp(table, **truncated)
        yield "first_outcome_only", change_mdp(_select_one_move(table, np.flatnonzero(is_first)))
    yield "unweighted_reward", change_mdp(table, reward=table.reward / table.probability)


def _list_tables(mdp: MDP) -> list[MDP]:
    """A table as it is. A grid in two orders: FrozenLake's, and the most probable move first."""
    if mdp.table_index is not None:
        return [mdp]
    state, action, move, probability = mdp.moves.list_transitions()
    row = state * mdp.actions + action
    index = TableIndex(np.append(0, np.bincount(row).cumsum()), mdp.available_actions)
    keys = (move // mdp.states - action + 1) % mdp.actions, -probability
    orders = (np.lexsort((key, row)) for key in keys)
    return [mdp.select_moves(move[order], probability[order], index) for order in orders]


def _select_one_move(mdp: MDP, moves: Any) -> MDP:
    index = TableIndex(np.arange(len(moves) + 1), mdp.available_actions)
    return mdp.select_moves(np.asarray(moves), np.ones(len(moves)), index)


def _keep_intended_moves(mdp: MDP) -> MDP:
    if mdp.table_index is None:
        return replace(mdp, probability=np.eye(*mdp.probability.shape))
    pairs = np.argwhere(mdp.available_actions).tolist()
    return _select_one_move(mdp, [get_intended_move(mdp, *pair) for pair in pairs])
