"""Gain and bias of a policy at γ = 1: after n steps, the expected return is n · gain + bias.

Comparing policies by gain first and bias second is Howard's multichain policy iteration, in
which every number is finite (Puterman, Markov Decision Processes, 1994, section 9.2).
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..errors import EpisodeLengthError
from ..model.arrays import (
    ActionStateArray,
    StateArray,
    flush_to_zero,
    mask_maxima,
)
from ..model.backups import expect_next
from ..model.mdp import MDP
from ..model.precision import MAGNITUDE_FLOOR, TIE_TOLERANCE, TINY
from .chain import factor_chain
from .graph import Graph, find_closed_actions
from .linear import IterativeSolver, LinearSolver, choose_solver, propagate_backward

MIN_GAIN = MAGNITUDE_FLOOR  # replaces a gain that the graph proves nonzero, but that underflows
_MAX_CERTAIN_STEPS = 1e10  # rounding errors could end an endless episode after 1e15 steps
_ANCHOR_GAMMA = 1 - 1e-9  # visits at this γ are finite, and nearly proportional to long-run shares


@dataclass(frozen=True)
class GainBias:
    gain: StateArray
    gain_magnitude: StateArray  # the same sum over |reward|: the scale of its rounding error
    bias: StateArray
    bias_magnitude: StateArray
    class_labels: StateArray  # of each state's recurrent class, or −1 if it is transient

    @property
    def values(self) -> StateArray:
        return np.where(self.gain == 0, self.bias, np.copysign(np.inf, self.gain))

    @property
    def recurrent_mask(self) -> StateArray:
        return self.class_labels >= 0


def compute_gain_and_bias(
    mdp: MDP,
    policy: ActionStateArray,
    reward: ActionStateArray,
    stop_mask: StateArray | None = None,
    expects_termination: bool = False,
) -> GainBias:
    """Entering a state in `stop_mask` terminates the episode.

    `expects_termination` affects only the time. If the expected steps are few, there is no
    recurrent class, and the search for one is saved.
    """
    mean, magnitude = (policy * reward).sum(axis=0), (policy * abs(reward)).sum(axis=0)
    stop_mask = np.zeros(mdp.states, bool) if stop_mask is None else stop_mask
    gain = gain_magnitude = np.zeros(mdp.states)
    if expects_termination and choose_solver(mdp, mdp.is_deterministic) is not IterativeSolver:
        with suppress(EpisodeLengthError):
            chain = factor_chain(mdp, policy, 1.0, stop_mask, _MAX_CERTAIN_STEPS)
            return GainBias(
                gain, gain, *_compute_bias(chain, mean, magnitude), np.full(mdp.states, -1)
            )
    probability = mdp.moves.weight_by_policy(policy)
    successor = np.where(stop_mask[mdp.next_state], mdp.states, mdp.successor)
    graph = Graph(mdp, probability > 0, successor)
    labels = graph.label_recurrent_classes()
    if not magnitude[labels >= 0].any():
        chain = factor_chain(mdp, policy, 1.0, stop_mask | (labels >= 0))
    else:
        # Cut each class at its anchor: its gain is a cycle's reward over a cycle's length.
        anchors = labels == np.arange(mdp.states)
        if not graph.is_deterministic:  # a deterministic cycle visits its states equally often
            anchors = _choose_anchors(mdp, policy, labels)
        chain = factor_chain(mdp, policy, 1.0, stop_mask | anchors)
        share = anchors / chain.solve(np.ones(mdp.states))
        class_magnitude = share * chain.solve(magnitude)
        class_gain = flush_to_zero(share * chain.solve(mean), class_magnitude)
        gain, gain_magnitude = (
            chain.solve(propagate_backward(mdp, probability, at_anchors))
            for at_anchors in (class_gain, class_magnitude)
        )
        gain = flush_to_zero(gain, gain_magnitude)
        underflows = gain_magnitude < MIN_GAIN
        leads_to_gain = (class_gain != 0) | (propagate_backward(mdp, probability, ~underflows) > 0)
        if class_gain.any() and (underflows & leads_to_gain).any():
            sign = graph.can_reach(class_gain > 0) * 1.0 - graph.can_reach(class_gain < 0)
            gain = np.where(underflows, sign * MIN_GAIN, gain)
    bias = _compute_bias(chain, mean - gain, magnitude + abs(gain))
    return GainBias(gain, gain_magnitude, *bias, labels)


def _compute_bias(
    chain: LinearSolver, reward: StateArray, magnitude: StateArray
) -> tuple[StateArray, StateArray]:
    """The sums of `reward` and of `magnitude`. Rewards of one sign need only one solve."""
    bias = chain.solve(reward)
    if (reward == magnitude).all() or (reward == -magnitude).all():
        return bias + 0.0, abs(bias)  # no negative zeros
    bias_magnitude = chain.solve(magnitude)
    return flush_to_zero(bias, bias_magnitude), bias_magnitude


def _choose_anchors(mdp: MDP, policy: ActionStateArray, labels: StateArray) -> StateArray:
    """The mask of each recurrent class's most visited state, which makes cycles short."""
    is_representative = labels == np.arange(mdp.states)
    visits = factor_chain(mdp, policy, _ANCHOR_GAMMA).solve_transposed(is_representative * 1.0)
    order = np.lexsort((-visits, labels))
    anchors = np.zeros(mdp.states, bool)
    anchors[order[np.searchsorted(labels[order], labels[is_representative])]] = True
    return anchors


def mask_greedy_by_gain(
    mdp: MDP, evaluation: GainBias, allowed: ActionStateArray, stop_mask: StateArray | bool = False
) -> ActionStateArray:
    """The allowed actions that maximize E[gain(s′)]."""
    if not evaluation.gain.any():
        return allowed
    terms = evaluation.gain, evaluation.gain_magnitude
    q, magnitude = (expect_next(mdp, np.where(stop_mask, 0, term)) for term in terms)
    return _mask_allowed_maxima(q, magnitude, allowed, TIE_TOLERANCE)


def mask_greedy_by_bias(
    mdp: MDP,
    evaluation: GainBias,
    reward: ActionStateArray,
    allowed: ActionStateArray,
    stop_mask: StateArray | bool = False,
    tolerance: float = TIE_TOLERANCE,
) -> ActionStateArray:
    """Among the allowed actions that are best by gain, those that maximize r + E[bias(s′)]."""
    allowed = mask_greedy_by_gain(mdp, evaluation, allowed, stop_mask)
    terms = evaluation.bias, evaluation.bias_magnitude
    q, magnitude = (expect_next(mdp, np.where(stop_mask, 0, term)) for term in terms)
    return _mask_allowed_maxima(reward + q, abs(reward) + magnitude, allowed, tolerance)


def _mask_allowed_maxima(
    q: ActionStateArray, magnitude: ActionStateArray, allowed: ActionStateArray, tolerance: float
) -> ActionStateArray:
    q = np.where(allowed, q, -np.inf)
    greedy_magnitude = np.maximum.reduce(magnitude * (q == np.maximum.reduce(q)))
    return mask_maxima(q, np.maximum(magnitude, greedy_magnitude) + TINY, tolerance) & allowed


def find_zero_reward_actions(mdp: MDP, allowed: ActionStateArray) -> ActionStateArray:
    """The allowed actions from which every later reward can be 0."""
    return find_closed_actions(mdp, allowed & (mdp.reward_magnitude == 0), allow_termination=True)


def mask_improving_actions(
    mdp: MDP, evaluation: GainBias, policy: ActionStateArray
) -> ActionStateArray:
    """The greedy actions for the gain and bias of `policy`.

    A zero-reward loop ties with any policy, yet is better than a negative return. So when no
    other action improves, the states that have a negative return and such a loop enter it.
    """
    all_actions = np.ones(policy.shape, bool)
    greedy_mask = mask_greedy_by_bias(mdp, evaluation, mdp.expected_reward, all_actions)
    is_negative = (evaluation.gain == 0) & (evaluation.bias < 0)
    if is_negative.any() and (greedy_mask | (policy == 0))[:, evaluation.gain == 0].all():
        zero_reward = find_zero_reward_actions(mdp, all_actions & (evaluation.gain == 0))
        greedy_mask = np.where(is_negative & zero_reward.any(axis=0), zero_reward, greedy_mask)
    return greedy_mask
