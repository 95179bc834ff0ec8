"""The optimum for γ < 1, to the precision of float64: sweeps first, then policy iteration.

Sweeps stop only at a fixed point, and policy iteration only at a policy that no action improves
(Puterman, Markov Decision Processes, 1994, sections 6.3 to 6.5). The choice between them, and
every constant under "Costs", affects only the time.
"""

from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..markov.chain import ActionEvaluator
from ..markov.graph import Graph
from ..markov.linear import MAX_DENSE_STATES, IterativeSolver, choose_solver
from ..model.arrays import (
    ActionStateArray,
    MoveArray,
    StateArray,
    flush_to_zero,
    mask_maxima,
    pad_terminal,
)
from ..model.backups import can_make, create_backup, expect_next, select_dense_rows
from ..model.mdp import MDP
from ..model.precision import (
    ILL_CONDITIONED_GAMMA,
    MAGNITUDE_FLOOR,
    MAX_SWEEP_GAMMA,
    ROUNDING_NOISE,
)
from .iteration import find_stable_policy, iterate_policies
from .lookahead import count_lookahead_sweeps, estimate_solve_cost, improve_actions
from .relaxation import Relaxation

_MIN_IMPROVEMENT = 2 * ROUNDING_NOISE  # far below TIE_TOLERANCE, so that no near tie is missed
_MAX_RELAXATION_NOISE = 10 * ROUNDING_NOISE  # the change at which over-relaxation stalls
_DIVERGENCE_FACTOR = 1e6  # times max |r| / (1 − γ), which bounds every true value

# Costs, fitted to `benchmarks.solving` and `benchmarks.tables`. A round is 16 sweeps.
_MAX_GUESS_GAMMA = ILL_CONDITIONED_GAMMA  # its greedy policy is close to that of any larger γ
_ROUNDS_PER_SOLVE = 16  # rounds of sweeps that cost as much as a first linear solve
_DENSE_ROUND_LIMIT, _DETERMINISTIC_ROUND_LIMIT = 2, 4  # their linear solves are cheap
_BASE_ROUND_LIMIT = 12  # for the fixed cost of a sparse factorization
_MAX_STEADY_CHANGE = 0.01  # above this, changes do not yet decay at a steady rate
_DENSE_GUESS_ROUNDS, _DENSE_GUESS_SWEEPS = 8, 10
_MIN_MAZE_STATES = 400  # a smaller maze is swept in the time of a search and a linear solve
_MIN_BLOCKED_ACTIONS = 0.4  # walls block half of the actions in a maze, and few in an open map


class ShiftedRewards(NamedTuple):
    """The same problem, with values measured from `baseline` = step_reward / (1 − γ).

    With a step cost, every distant state's value is close to `baseline`, and the goal's
    contribution would be lost to rounding. After the shift, an ordinary step has reward 0.
    """

    baseline: float
    per_move: MoveArray
    expected: ActionStateArray
    magnitude: ActionStateArray


def shift_rewards(mdp: MDP, gamma: float, max_gamma: float = MAX_SWEEP_GAMMA) -> ShiftedRewards:
    """Above `max_gamma` there is no shift, since a large baseline would cost digits."""
    if mdp.step_reward == 0 or gamma > max_gamma:
        return ShiftedRewards(0.0, mdp.reward, mdp.expected_reward, mdp.reward_magnitude)
    baseline = mdp.step_reward / (1 - gamma)
    is_last = mdp.terminated | ~mdp.active_mask[mdp.next_state]
    shifted = mdp.reward - np.where(is_last, baseline, mdp.step_reward)
    shifted = flush_to_zero(shifted, abs(mdp.reward)) * mdp.active_mask[mdp.moves.origin]
    magnitude = mdp.moves.compute_expectation(abs(shifted))
    return ShiftedRewards(baseline, shifted, mdp.compute_expected_reward(shifted), magnitude)


def compute_optimal_q(
    evaluator: ActionEvaluator, reward: ActionStateArray, floor: float = 0.0
) -> ActionStateArray:
    """q* for `reward`, accurate relative to |v*| + `floor`, from the evaluator's policy if any."""
    mdp, gamma, actions = evaluator.mdp, evaluator.gamma, evaluator.actions
    back_up, states = create_backup(mdp, gamma, reward), np.arange(mdp.states)
    if actions is None and mdp.dense_rows is not None:
        actions = _guess_dense_actions(mdp, gamma, reward)
    elif actions is None and gamma > MAX_SWEEP_GAMMA:
        actions = guess_actions(mdp, gamma)
    elif actions is None:
        values, has_converged = run_sweeps(mdp, gamma, reward, floor)
        q = back_up(pad_terminal(values))
        if has_converged:
            return q
        actions = q.argmax(axis=0)

    def evaluate_policy(actions: StateArray) -> StateArray:
        return evaluator.evaluate_actions(actions, reward[actions, states])

    def improve_policy(actions: StateArray, values: StateArray) -> StateArray:
        magnitude = abs(reward[actions, states]) + floor + MAGNITUDE_FLOOR
        look_ahead = partial(improve_actions, back_up, actions, values, _MIN_IMPROVEMENT, magnitude)
        is_stable = np.array_equal(look_ahead(1), actions)
        return actions if is_stable else look_ahead(count_lookahead_sweeps(mdp))

    return back_up(pad_terminal(find_stable_policy(actions, evaluate_policy, improve_policy)[1]))


def _guess_dense_actions(mdp: MDP, gamma: float, reward: ActionStateArray) -> StateArray:
    """Modified policy iteration, whose sweeps read 1/A of the table."""
    back_up, values = create_backup(mdp, gamma, reward), pad_terminal(np.maximum.reduce(reward))

    def evaluate_policy(actions: StateArray) -> ActionStateArray:
        matrix, rows = select_dense_rows(mdp, actions)
        own_reward = reward[actions, np.arange(mdp.states)]
        for _ in range(_DENSE_GUESS_SWEEPS):
            values[:-1] = own_reward + gamma * matrix.dot(values)[rows]
        return back_up(values)

    rounds = iterate_policies(
        back_up(values).argmax(axis=0), evaluate_policy, lambda _, q: q.argmax(0)
    )
    *_, (actions, _) = islice(rounds, _DENSE_GUESS_ROUNDS)
    return actions


def find_maze_actions(mdp: MDP, reward: ActionStateArray) -> StateArray | None:
    """The shortest paths of a deterministic maze with one kind of goal; None for another MDP.

    Sweeps would back up every state once for each step of the longest path.
    """
    if not mdp.is_deterministic or mdp.states < _MIN_MAZE_STATES:
        return None
    is_blocked, is_goal = can_make(mdp, mdp.successor == mdp.moves.origin), reward > 0
    if np.count_nonzero(is_blocked) < _MIN_BLOCKED_ACTIONS * np.count_nonzero(mdp.choice_mask):
        return None
    is_ordinary = ~(is_blocked | can_make(mdp, mdp.terminated))
    if reward[is_ordinary].any() or (is_goal != (reward == reward.max()) & ~is_blocked).any():
        return None
    distance = Graph.from_actions(mdp, is_ordinary).compute_distances(is_goal.any(axis=0))
    closeness = expect_next(mdp, np.where(distance < 0, 0, mdp.states - distance))
    return (closeness + np.sign(reward) * (mdp.states + 1)).argmax(axis=0)


def guess_actions(mdp: MDP, gamma: float = 1.0) -> StateArray:
    """An initial policy for γ near 1: greedy for the values at which sweeps become slow."""
    gamma = min(gamma, _MAX_GUESS_GAMMA)
    reward = shift_rewards(mdp, gamma, gamma).expected
    if (actions := find_maze_actions(mdp, reward)) is not None:
        return actions
    values, _ = run_sweeps(mdp, gamma, reward, is_guess=True)
    return create_backup(mdp, gamma, reward)(pad_terminal(values)).argmax(axis=0)


def run_sweeps(
    mdp: MDP,
    gamma: float,
    reward: ActionStateArray,
    floor: float = 0.0,
    tolerance: float = 0.0,
    is_guess: bool = False,
) -> tuple[StateArray, bool]:
    """Sweep while that is cheaper than linear solves. Also returns whether values converged."""
    sweeps = Relaxation(mdp, gamma, reward, floor, tolerance)
    stopping = _StoppingRule(mdp, gamma, reward, limit := _choose_round_limit(mdp, is_guess))
    # Near γ = 1 an overshoot lasts, and makes the greedy policy of a guess stay where it is.
    if sweeps.max_omega > 1 and not is_guess:
        bound = _DIVERGENCE_FACTOR * abs(reward).max() / (1 - gamma)
        for index, change in enumerate(sweeps.iterate_rounds(is_relaxed=True)):
            has_diverged = abs(sweeps.values).max() > bound
            if has_diverged or change < _MAX_RELAXATION_NOISE or index > limit:
                break
            if stopping.prefers_linear_solves(sweeps, change):
                return sweeps.get_values(), False
        else:
            return sweeps.get_values(), True
        # Over-relaxation can amplify its own rounding errors. Plain sweeps always converge.
        if has_diverged:
            sweeps.values[:] = 0

    for change in sweeps.iterate_rounds(is_relaxed=False):
        if stopping.prefers_linear_solves(sweeps, change):
            return sweeps.get_values(), False
    return sweeps.get_values(), True


class _StoppingRule:
    """Sweeps end at a limit, or once they are slow and the policy is stable."""

    def __init__(self, mdp: MDP, gamma: float, reward: ActionStateArray, round_limit: int) -> None:
        self._mdp, self._gamma, self._reward, self._round_limit = mdp, gamma, reward, round_limit
        self._changes: list[float] = []
        self._nonzero_count, self._actions = 0, np.zeros(mdp.states, np.intp)

    def prefers_linear_solves(self, sweeps: Relaxation, change: float) -> bool:
        mdp, previous_count = self._mdp, self._nonzero_count
        self._nonzero_count = int(np.count_nonzero(sweeps.values))
        if self._nonzero_count > previous_count:
            # Policy iteration would propagate a reward by few states an iteration. And an estimate
            # of a reward's smallest contribution must reach the most distant state.
            return False
        self._changes.append(change)
        is_due = len(self._changes) >= self._round_limit or (
            self._is_slow() and self._is_stable(sweeps)
        )
        return is_due and choose_solver(mdp, mdp.is_deterministic) is not IterativeSolver

    def _is_slow(self) -> bool:
        """Whether the changes, at their rate of decay, outlast the cost of a linear solve."""
        if len(self._changes) < 3:
            return False
        earlier, _, latest = self._changes[-3:]
        predicted = latest * min(latest / earlier, 1) ** (_ROUNDS_PER_SOLVE / 2)
        return latest < _MAX_STEADY_CHANGE and predicted > ROUNDING_NOISE

    def _is_stable(self, sweeps: Relaxation) -> bool:
        """Whether the actions that were greedy at the previous call still are."""
        q = create_backup(self._mdp, self._gamma, self._reward)(pad_terminal(sweeps.get_values()))
        actions, self._actions = self._actions, q.argmax(axis=0)
        return bool(mask_maxima(q, abs(self._reward))[actions, np.arange(len(actions))].all())


def _choose_round_limit(mdp: MDP, is_guess: bool) -> int:
    """The rounds of sweeps, after rewards have reached every state, before linear solves."""
    if mdp.states <= MAX_DENSE_STATES or mdp.dense_rows is not None:
        return _DENSE_ROUND_LIMIT
    if mdp.is_deterministic:
        return _DETERMINISTIC_ROUND_LIMIT
    return _BASE_ROUND_LIMIT + (0 if is_guess else estimate_solve_cost(mdp))
