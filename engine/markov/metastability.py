"""Advantages at γ = 1 for a policy whose episodes are astronomically long.

With values near 1e30, float64 loses one step's reward. But the time is spent in a few regions.
With an anchor state in each, v(s) = y(s) + Σ_j h_j(s) v(j), where y is the return until an
anchor or termination, and h_j the probability that j comes first. Both are well conditioned,
and the few differences between anchors' values are computed in decimals. The anchors form the
censored chain of stochastic complementation (Meyer, 1989).
"""

from decimal import Decimal, localcontext

import numpy as np

from ..model.arrays import ActionStateArray, Array, StateArray, pad_terminal
from ..model.backups import expect_next
from ..model.mdp import MDP
from .chain import factor_chain
from .linear import LinearSolver, invert_substochastic

_MAX_VISITS = 1e4  # expected visits to a state that is not an anchor
_GUARD_DIGITS = 20  # that remain in a difference of two anchors' values


def compute_anchored_advantage(
    mdp: MDP, policy: ActionStateArray, stop_mask: StateArray
) -> tuple[StateArray, ActionStateArray, ActionStateArray]:
    """v_π, q_π − v_π, and the scale of the latter's rounding error. v is 0 in `stop_mask`."""
    is_anchor, solver = _choose_anchors(mdp, policy, stop_mask)
    anchors, probability = np.flatnonzero(is_anchor), mdp.moves.weight_by_policy(policy)
    stops = mdp.terminated | stop_mask[mdp.next_state]
    targets = [*(mdp.successor == anchor for anchor in anchors), stops]
    hits = np.array([solver.solve(mdp.moves.sum_by_state(probability * t)) for t in targets])
    y = solver.solve((policy * mdp.expected_reward).sum(axis=0))
    differences = _solve_anchors(hits[:, anchors].T, y[anchors])

    # From here on, an anchor or a stop state has already been reached.
    y[is_anchor | stop_mask], hits[:, is_anchor | stop_mask] = 0, 0
    hits[np.arange(len(anchors)), anchors], hits[-1, stop_mask] = 1, 1
    advantage = mdp.expected_reward + expect_next(mdp, y) - y
    magnitude = abs(mdp.expected_reward) + expect_next(mdp, abs(y)) + abs(y)
    nearest = hits.argmax(axis=0)
    for index, hit in enumerate(hits):
        padded = pad_terminal(hit)
        padded[-1] = index == len(anchors)
        next_hit = mdp.moves.compute_expectation(padded[mdp.successor])
        difference = differences[index, nearest]  # 0 for the nearest, whose h is close to 1
        advantage += (next_hit - hit) * difference
        magnitude += (next_hit + hit) * abs(difference)
    return y + differences[:, -1] @ hits, advantage, magnitude


def _choose_anchors(
    mdp: MDP, policy: ActionStateArray, stop_mask: StateArray
) -> tuple[StateArray, LinearSolver]:
    """Local maxima of the visit counts, until no count is large; and the chain that stops there."""
    is_anchor, is_possible = np.zeros(mdp.states, bool), mdp.moves.weight_by_policy(policy) > 0
    while True:
        solver = factor_chain(mdp, policy, 1.0, stop_mask | is_anchor)
        visits = solver.solve_transposed(~stop_mask / mdp.states)
        if not visits.max() > _MAX_VISITS:
            return is_anchor, solver
        is_uphill = pad_terminal(visits)[mdp.successor] > visits[mdp.moves.origin]
        is_anchor |= (visits > _MAX_VISITS) & (mdp.moves.sum_by_state(is_uphill & is_possible) == 0)


def _solve_anchors(hits: Array, returns: Array) -> Array:
    """v(i) − v(j) for K anchors and termination, from `hits` (K, K + 1) and `returns` (K,)."""
    count = len(returns)
    visits = invert_substochastic(hits[None, :, :-1], hits[None, :, -1:]).sum()
    with localcontext(prec=_GUARD_DIGITS + int(np.log10(1 + visits))) as context:
        rows = np.frompyfunc(context.create_decimal_from_float, 1, 1)(
            np.column_stack((hits, returns))
        )
        for k, row in enumerate(rows):  # invariant: rows k, … are the chain without anchors < k
            row[k + 1 :] /= row[k + 1 : -1].sum()
            below = k + 1 + np.flatnonzero(rows[k + 1 :, k])
            rows[below, k + 1 :] += np.outer(rows[below, k], row[k + 1 :])
        values = np.array([Decimal(0)] * (count + 1) + [Decimal(1)])
        for k in reversed(range(count)):
            values[k] = rows[k, k + 1 :].dot(values[k + 1 :])
        return np.subtract.outer(values[:-1], values[:-1]).astype(float)
