"""The optimum at γ = 1, where values may be infinite and tied actions may never terminate.

A value is infinite where the optimal gain is not 0. That gain comes from the end components,
which the transition graph determines: a numerical test cannot tell a loop that is never left
from one that is left after 1e15 steps.

The method is multichain policy iteration (Puterman, Markov Decision Processes, 1994, section 9.2),
with the end components of de Alfaro (Formal Verification of Probabilistic Systems, 1997).
Invariant: no improvement lowers a state's gain, nor its bias while the gains stay equal.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from ..errors import EpisodeLengthError
from ..markov.evaluation import check_limit_exists
from ..markov.gain_bias import (
    MIN_GAIN,
    GainBias,
    compute_gain_and_bias,
    find_zero_reward_actions,
    mask_greedy_by_bias,
    mask_greedy_by_gain,
    mask_improving_actions,
)
from ..markov.graph import Graph, find_closed_actions, find_end_components
from ..model.arrays import ActionStateArray, Array, StateArray, pad_terminal
from ..model.backups import can_enter, can_make, create_backup, expect_next
from ..model.mdp import MDP
from ..model.precision import MAGNITUDE_FLOOR, TIE_TOLERANCE, WIDE_TOLERANCE
from .iteration import find_stable_policy
from .lookahead import count_lookahead_sweeps, improve_actions
from .refinement import refine_undiscounted

_MAX_FLOAT_STEPS = 1e7  # the value, in rewards, above which float64 cannot decide ties
_MAX_FLAT_CHANGE = 1e-4  # of a value in one step, relative to its magnitude
_MIN_COMPARABLE_GAIN = 1e40 * MIN_GAIN  # a smaller gain may include a MIN_GAIN, so it ranks nothing


def solve_undiscounted(mdp: MDP, actions: StateArray) -> tuple[StateArray, ActionStateArray]:
    """v* and the optimal actions, by policy iteration from the policy `actions`.

    A policy on the way may overflow although the optimum does not: one that drifts away from a
    distant exit, where a loop would never exit at all. The search then starts again from each
    policy that takes the same action everywhere.
    """
    for action in range(mdp.actions):
        with suppress(EpisodeLengthError):
            return _solve_from(mdp, actions)
        actions = np.full(mdp.states, action)
    return _solve_from(mdp, actions)


def _solve_from(mdp: MDP, actions: StateArray) -> tuple[StateArray, ActionStateArray]:
    components = _EndComponents(mdp, actions)
    actions, evaluation = _find_optimal_policy(mdp, actions, components)
    is_finite, all_actions = evaluation.gain == 0, np.ones(mdp.expected_reward.shape, bool)
    greedy_mask = mask_greedy_by_bias(
        mdp, evaluation, mdp.expected_reward, all_actions, tolerance=WIDE_TOLERANCE
    )
    is_settled = np.zeros(mdp.states, bool)  # in an end component that attains the optimal gain
    if not is_finite.all():
        greedy_mask = greedy_mask & ~can_enter(mdp, ~is_finite)
        check_limit_exists(mdp, is_finite & ~greedy_mask.any(axis=0))  # +∞ and −∞ cancel
        greedy_mask = np.where(
            is_finite, greedy_mask, mask_greedy_by_gain(mdp, evaluation, all_actions)
        )
        is_settled = ~is_finite & components.state_mask & (components.compare_gain(evaluation) == 0)
        greedy_mask = np.where(is_settled, components.greedy_mask, greedy_mask)
    values = evaluation.values
    is_long = _mask_long_episodes(evaluation, mdp.reward)[is_finite].any()
    if is_long:
        refined_values, refined = refine_undiscounted(mdp, actions, is_finite)
        values = np.where(is_finite, refined_values, values)
        greedy_mask = np.where(is_finite, refined, greedy_mask)
    can_cycle = _find_cycling_states(mdp, evaluation, greedy_mask & ~is_settled)
    if can_cycle.any():
        _check_no_deferred_cost(mdp, evaluation, greedy_mask, actions)
    if not (is_long or mdp.is_deterministic):
        can_cycle |= _find_metastable_states(mdp, evaluation, greedy_mask & is_finite)
    if can_cycle.any():
        fastest = _select_fastest(mdp, evaluation, greedy_mask, actions, is_settled)
        greedy_mask = np.where(can_cycle, fastest, greedy_mask)
    return values, greedy_mask


def _mask_long_episodes(evaluation: GainBias, reward: Array) -> StateArray:
    """The states whose bias sums so many rewards that float64 cannot decide their ties."""
    return evaluation.bias_magnitude > _MAX_FLOAT_STEPS * float(abs(reward).max())


def _find_cycling_states(mdp: MDP, evaluation: GainBias, allowed: ActionStateArray) -> StateArray:
    """The states from which `allowed` actions can continue indefinitely.

    With a step cost, each action raises the expected value, which a cycle cannot do. That test
    saves one pass for each step of the longest path.
    """
    allowed, is_finite = allowed & ~can_make(mdp, mdp.terminated), evaluation.gain == 0
    rise = expect_next(mdp, evaluation.bias) - evaluation.bias
    if (rise > TIE_TOLERANCE * evaluation.bias_magnitude)[allowed & is_finite].all():
        allowed &= ~is_finite
    return np.logical_or.reduce(find_closed_actions(mdp, allowed, allow_termination=False))


def _find_metastable_states(mdp: MDP, evaluation: GainBias, tied: ActionStateArray) -> StateArray:
    """The states with a tied action that could repeat until its rounding error adds up to a loss.

    Under tied actions the value is a martingale, so only a step that hardly changes it can repeat
    very often. That step must also be able to lead back to its state.
    """
    origin, bias = mdp.moves.origin, evaluation.bias
    change = abs(pad_terminal(bias)[mdp.successor] - bias[origin]) + abs(mdp.reward)
    is_flat = mdp.moves.compute_expectation(change) < _MAX_FLAT_CHANGE * evaluation.bias_magnitude
    is_flat &= tied & ((tied & mdp.choice_mask).sum(axis=0) > 1)
    if not is_flat.any():
        return is_flat.any(axis=0)
    labels = Graph.from_actions(mdp, tied).label_components(tied.any(axis=0))
    can_return = can_make(mdp, np.append(labels, -1)[mdp.successor] == labels[origin])
    return (is_flat & can_return).any(axis=0)


def _find_optimal_policy(
    mdp: MDP, actions: StateArray, components: _EndComponents
) -> tuple[StateArray, GainBias]:
    """Improve by gain and bias. When that changes nothing, enter any component with more gain."""

    def select_greedy(evaluation: GainBias, policy: ActionStateArray) -> ActionStateArray:
        gain, greedy_mask = evaluation.gain, mask_improving_actions(mdp, evaluation, policy)
        if gain.any():
            # Where the value is infinite, a better bias could trade a loop for a near copy.
            greedy_mask = np.where(
                gain == 0, greedy_mask, mask_greedy_by_gain(mdp, evaluation, policy | True)
            )
            greedy_mask = np.where((gain > 0) & (gain < _MIN_COMPARABLE_GAIN), policy, greedy_mask)
        if greedy_mask[policy].all() and (gain.any() or components.can_repeat_reward):
            components.exclude_finite_states(evaluation)
            return np.where(components.compare_gain(evaluation) > 0, components.greedy_mask, policy)
        return greedy_mask

    return _optimize_policy(mdp, actions, mdp.expected_reward, select_greedy)


class _EndComponents:
    """The best gain that a policy can attain without leaving each maximal end component."""

    def __init__(self, mdp: MDP, actions: StateArray) -> None:
        self._mdp, self._actions = mdp, actions
        self._non_terminating = ~can_make(mdp, mdp.terminated)
        self.can_repeat_reward = bool((mdp.expected_reward[self._non_terminating] > 0).any())

    def exclude_finite_states(self, evaluation: GainBias) -> None:
        """If every step has a cost, no component improves on a gain of 0. This saves the search."""
        if (self._mdp.expected_reward[self._non_terminating] < 0).all():
            self._non_terminating &= evaluation.gain != 0

    @cached_property
    def _action_mask(self) -> ActionStateArray:
        return find_end_components(self._mdp, self._non_terminating)

    @cached_property
    def state_mask(self) -> StateArray:
        return np.logical_or.reduce(self._action_mask)

    @cached_property
    def _optimum(self) -> tuple[StateArray, StateArray, ActionStateArray]:
        """The gain, its magnitude, and the optimal actions."""
        mdp, outside = self._mdp, ~self.state_mask
        rewards = mdp.expected_reward[self._action_mask]
        if (rewards == rewards[:1]).all():  # every policy has that gain, and a bias of 0
            gain = np.full(mdp.states, rewards[:1].sum())
            return gain, abs(gain), self._action_mask
        allowed = self._action_mask | (outside & mdp.encode_one_hot(self._actions))
        own, mask = _optimize_within(mdp, allowed, self._actions, mdp.expected_reward, outside)
        return own.gain, own.gain_magnitude, mask

    @property
    def greedy_mask(self) -> ActionStateArray:
        return self._optimum[2]

    def compare_gain(self, evaluation: GainBias) -> StateArray:
        """The sign of a component's own gain minus that of `evaluation`; 0 outside components."""
        gain, gain_magnitude, _ = self._optimum
        difference = (gain - evaluation.gain) * self.state_mask
        magnitude = gain_magnitude + evaluation.gain_magnitude
        return np.sign(difference) * (abs(difference) > WIDE_TOLERANCE * magnitude)


def _optimize_policy(
    mdp: MDP,
    actions: StateArray,
    reward: ActionStateArray,
    select_greedy: Callable[[GainBias, ActionStateArray], ActionStateArray],
    allowed: ActionStateArray | bool = True,
    stop_mask: StateArray | None = None,
) -> tuple[StateArray, GainBias]:
    """`select_greedy` returns only `allowed` actions. Entering `stop_mask` terminates."""
    sweep_count, successor = count_lookahead_sweeps(mdp), None
    if stop_mask is not None and sweep_count > 1:
        successor = np.where(stop_mask[mdp.next_state], mdp.states, mdp.successor)
    back_up = create_backup(mdp, 1.0, np.where(allowed, reward, -np.inf), successor)
    terminates = False  # whether the previous policy does so quickly, from every state

    def evaluate_policy(actions: StateArray) -> GainBias:
        nonlocal terminates
        policy = mdp.encode_one_hot(actions)
        evaluation = compute_gain_and_bias(mdp, policy, reward, stop_mask, terminates)
        terminates = not (
            evaluation.recurrent_mask | _mask_long_episodes(evaluation, mdp.reward)
        ).any()
        return evaluation

    def improve_policy(actions: StateArray, evaluation: GainBias) -> StateArray:
        improved = _restrict_actions(
            actions, select_greedy(evaluation, mdp.encode_one_hot(actions))
        )
        if sweep_count == 1 or evaluation.gain.any() or np.array_equal(improved, actions):
            return improved
        # Of any action that the sweeps may take, or its rounding error could favour a loop.
        terms = abs(reward) + expect_next(mdp, evaluation.bias_magnitude)
        magnitude = np.maximum.reduce(terms) + MAGNITUDE_FLOOR
        return improve_actions(
            back_up, improved, evaluation.bias, TIE_TOLERANCE, magnitude, sweep_count
        )

    return find_stable_policy(actions, evaluate_policy, improve_policy)


def _restrict_actions(actions: StateArray, allowed: ActionStateArray) -> StateArray:
    """Keep each action that is allowed, and replace the others."""
    return np.where(allowed[actions, np.arange(len(actions))], actions, allowed.argmax(axis=0))


def _optimize_within(
    mdp: MDP,
    allowed: ActionStateArray,
    actions: StateArray,
    reward: ActionStateArray,
    stop_mask: StateArray,
) -> tuple[GainBias, ActionStateArray]:
    """The optimal gain, bias and actions when only `allowed` actions may be taken."""

    def select_greedy(evaluation: GainBias, *_: object) -> ActionStateArray:
        return mask_greedy_by_bias(mdp, evaluation, reward, allowed, stop_mask)

    actions = _restrict_actions(actions, allowed)
    actions, evaluation = _optimize_policy(mdp, actions, reward, select_greedy, allowed, stop_mask)
    is_long = _mask_long_episodes(evaluation, reward)  # there, an action that only waits can tie
    return evaluation, np.where(is_long, mdp.encode_one_hot(actions), select_greedy(evaluation))


def _select_fastest(
    mdp: MDP,
    evaluation: GainBias,
    greedy_mask: ActionStateArray,
    actions: StateArray,
    is_settled: StateArray,
) -> ActionStateArray:
    """The tied actions with the fewest expected steps to termination or to an optimal loop."""
    zero_reward = find_zero_reward_actions(mdp, greedy_mask & (evaluation.values == 0))
    is_idle = zero_reward.any(axis=0)
    is_done = is_idle | is_settled
    duration, fastest = _optimize_within(
        mdp, greedy_mask, actions, np.full(greedy_mask.shape, -1.0), is_done
    )
    check_limit_exists(mdp, (duration.gain < 0) & ~is_done & (evaluation.gain == 0))
    return np.where(is_idle, zero_reward, fastest)


def _check_no_deferred_cost(
    mdp: MDP, evaluation: GainBias, greedy_mask: ActionStateArray, actions: StateArray
) -> None:
    """A tied loop that defers a cost indefinitely exceeds the value on average, with no limit."""
    is_infinite = evaluation.gain != 0
    if (evaluation.bias[~is_infinite] < 0).any() and mdp.reward.max() > 0:
        reward = np.broadcast_to(-evaluation.bias, greedy_mask.shape)
        deferred, _ = _optimize_within(mdp, greedy_mask, actions, reward, is_infinite)
        check_limit_exists(mdp, (deferred.gain > 0) & ~is_infinite)
