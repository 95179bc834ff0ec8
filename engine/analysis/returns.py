"""Where a policy's return comes from: its rewards, and at γ = 1 its unbounded loops."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..markov.absorption import Prospects, compute_prospects, count_discounted_visits
from ..markov.gain_bias import compute_gain_and_bias
from ..model.mdp import MDP, check_mdp, validate_problem
from ..worlds.world import World


class RewardTerm(NamedTuple):
    reward: float
    discounted_count: float  # E[Σ γ^t] over the steps t that receive this reward
    discounted_return: float  # reward · discounted_count


@dataclass(frozen=True, eq=False)
class PolicySummary:
    """The exact outcome of a policy, as `summarize_policy` returns it.

    Attributes:
        prospects: The probability of each ending, and the expected steps.
        terms: A `RewardTerm` for each nonzero reward that can occur, in ascending order.
        discounted_return: The sum of `terms`; at γ = 1, `undiscounted_return`.
        undiscounted_return: The expected sum of rewards, which is ±inf where `gain` is not 0.
        gain: The long-run mean reward per step.
    """

    prospects: Prospects
    terms: tuple[RewardTerm, ...]
    discounted_return: float
    undiscounted_return: float
    gain: float


def summarize_policy(
    mdp: MDP, policy: ArrayLike, gamma: float, start: int | None = None
) -> PolicySummary:
    """The exact outcome of a policy, with its return split by reward.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: (S, A) probabilities, or (S,) action numbers.
        start: The first state. By default it follows `mdp.start`.

    Returns:
        A `PolicySummary`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
        NoLimitError: The expected length of an episode is too large for a float.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy)
    distribution = mdp.start
    if start is not None:
        distribution = (np.arange(mdp.states) == mdp.validate_state("start", start)) * 1.0
    visits = count_discounted_visits(mdp, pi, gamma, distribution)[mdp.moves.origin]
    probability = mdp.moves.weight_by_policy(pi)
    occurs = (probability > 0) & (visits > 0) & (mdp.reward != 0)
    rewards, index = np.unique(mdp.reward[occurs], return_inverse=True)
    counts = np.bincount(index, probability[occurs] * np.broadcast_to(visits, occurs.shape)[occurs])
    terms = tuple(
        RewardTerm(reward, count, reward * count)
        for reward, count in zip(rewards.tolist(), counts.tolist(), strict=True)
    )
    evaluation = compute_gain_and_bias(mdp, pi, mdp.expected_reward)
    gain = float(distribution @ evaluation.gain)
    total = gain * np.inf if gain else float(distribution @ evaluation.bias)
    discounted = total if gamma == 1 else sum((term.discounted_return for term in terms), 0.0)
    return PolicySummary(compute_prospects(mdp, pi, distribution), terms, discounted, total, gain)


class Loop(NamedTuple):
    """A recurrent class with nonzero gain, and the move that contributes most to that gain.

    Attributes:
        gain: The mean reward per step.
        state, reward: The state that gives that move's reward, and the reward.
        states: All states of the class.
    """

    gain: float
    state: int
    reward: float
    states: tuple[int, ...]


def find_unbounded_loops(problem: MDP | World, policy: ArrayLike) -> list[Loop]:
    """The loop with the largest positive gain, then that with the most negative, where they exist.

    These make values infinite at γ = 1. In a `World`, `state` is the cell whose tile gives the
    reward, which may be a jump. In an `MDP`, it is the state that the move leaves.

    Args:
        problem: A `World` or an `MDP`.
        policy: (S, A) probabilities, or (S,) action numbers.

    Returns:
        A list of at most two `Loop`s.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    mdp = problem.mdp if isinstance(problem, World) else problem
    check_mdp(mdp)
    pi = mdp.validate_policy(policy)
    evaluation = compute_gain_and_bias(mdp, pi, mdp.expected_reward)
    loops = []
    for sign in (1, -1):
        member = int((sign * evaluation.gain * evaluation.recurrent_mask).argmax())
        if not (evaluation.recurrent_mask[member] and sign * evaluation.gain[member] > 0):
            continue
        in_loop = evaluation.class_labels == evaluation.class_labels[member]
        visits = count_discounted_visits(mdp, pi, 1 - 1e-9, in_loop * 1.0)[mdp.moves.origin]
        move = int((sign * visits * mdp.moves.weight_by_policy(pi) * mdp.reward).argmax())
        state = _find_rewarding_state(problem, mdp, move)
        states = tuple(np.flatnonzero(in_loop).tolist())
        loops.append(Loop(evaluation.gain.item(member), state, mdp.reward.item(move), states))
    return loops


def _find_rewarding_state(problem: MDP | World, mdp: MDP, move: int) -> int:
    source = int(np.broadcast_to(mdp.moves.origin, mdp.reward.shape).item(move))
    if not isinstance(problem, World) or problem.pay == "leave":
        return source
    # Entering a jump tile gives its reward and moves on, so the move does not name that cell.
    width, legend, target = problem.shape[1], problem.legend, mdp.next_state.item(move)
    jump_cells = [
        cell
        for cell, symbol in enumerate("".join(problem.rows))
        if divmod(target, width) in legend[symbol].targets
        and legend[symbol].reward == mdp.reward.item(move)
    ]
    return min(
        jump_cells,
        key=lambda cell: abs(cell // width - source // width) + abs(cell % width - source % width),
        default=target,
    )
