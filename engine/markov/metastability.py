"""Advantages at γ = 1 for a policy whose episodes are astronomically long.

With values near 1e30, float64 loses one step's reward. But the time is spent in a few regions.
With an anchor state in each, v(s) = y(s) + Σ_j h_j(s) v(j), where y is the return until an
anchor or termination, and h_j the probability that j comes first. Both are well conditioned,
and the differences between anchors' values are computed directly. The anchors form the
censored chain of stochastic complementation (Meyer, 1989).
"""

import numpy as np

from ..errors import UNKNOWN_STATE, EpisodeLengthError
from ..model.arrays import ActionStateArray, Array, StateArray, pad_terminal
from ..model.backups import expect_next
from ..model.mdp import MDP
from ..model.precision import HUGE, ROUNDING_NOISE
from .chain import factor_chain
from .linear import LinearSolver

_MAX_VISITS = 1e4  # expected visits to a state that is not an anchor
_MAX_PASSES = 20  # each corrects about 15 digits of the estimates, and float64 spans 300
_MIN_RETURN = 0.9  # the h of an anchor to itself, from which a similar policy is likely to need it


def compute_anchored_advantage(
    mdp: MDP, policy: ActionStateArray, stop_mask: StateArray, is_anchor: StateArray
) -> tuple[StateArray, ActionStateArray, ActionStateArray, StateArray]:
    """v_π, q_π − v_π, the scale of its rounding error, and the anchors for a similar policy.

    v is 0 in `stop_mask`. Anchors are added to those of `is_anchor` as needed.
    """
    is_anchor, solver = _choose_anchors(mdp, policy, stop_mask, is_anchor & ~stop_mask)
    anchors, probability = np.flatnonzero(is_anchor), mdp.moves.weight_by_policy(policy)
    stops, count = mdp.terminated | stop_mask[mdp.next_state], len(anchors)
    column = np.where(stops, count, (is_anchor.cumsum() - 1)[mdp.next_state])
    first_hits, origin = np.zeros((mdp.states, count + 1)), mdp.moves.origin
    np.add.at(first_hits, (origin, column), probability * (stops | is_anchor[mdp.next_state]))
    hits = solver.solve_columns(first_hits)
    y = solver.solve((policy * mdp.expected_reward).sum(axis=0))
    differences = _compute_anchor_differences(np.column_stack((hits[anchors], y[anchors])))
    is_kept = np.bincount(anchors, hits[anchors, np.arange(count)], mdp.states) > _MIN_RETURN

    # From here on, an anchor or a stop state has already been reached.
    y[is_anchor | stop_mask], hits[is_anchor | stop_mask] = 0, 0
    hits[anchors, np.arange(count)], hits[stop_mask, -1] = 1, 1
    nearest = hits.argmax(axis=1)  # values are measured from this anchor, whose h is close to 1

    def compute_terms(y: StateArray, differences: Array) -> tuple[ActionStateArray, StateArray]:
        """E[v(s′)] and v(s), each minus the value of the anchor that is nearest to s."""
        offsets = np.vstack((hits @ differences, differences[-1]))
        following = mdp.moves.compute_expectation(offsets[mdp.successor, nearest[origin]])
        return expect_next(mdp, y) + following, y + offsets[np.arange(mdp.states), nearest]

    advantage = mdp.expected_reward + np.subtract(*compute_terms(y, differences))
    magnitude = abs(mdp.expected_reward) + np.add(*compute_terms(abs(y), abs(differences)))
    return y + hits @ differences[:, -1], advantage, magnitude, is_kept


def _choose_anchors(
    mdp: MDP, policy: ActionStateArray, stop_mask: StateArray, is_anchor: StateArray
) -> tuple[StateArray, LinearSolver]:
    """Local maxima of the visit counts, until no count is large; and the chain that stops there."""
    is_possible = mdp.moves.weight_by_policy(policy) > 0
    while True:
        solver = factor_chain(mdp, policy, 1.0, stop_mask | is_anchor)
        visits = solver.solve_transposed(~stop_mask / mdp.states)
        if not visits.max() > _MAX_VISITS:
            return is_anchor, solver
        is_uphill = pad_terminal(visits)[mdp.successor] > visits[mdp.moves.origin]
        is_anchor |= (visits > _MAX_VISITS) & (mdp.moves.sum_by_state(is_uphill & is_possible) == 0)


def _compute_anchor_differences(rows: Array) -> Array:
    """v(i) − v(j) for K anchors and termination. `rows` is (K, K + 2): each anchor's h, then y.

    Each pass takes its pivot order from the differences of the previous pass. It ends when every
    anchor's Bellman equation, y(i) + Σ_j h_j(i) (v(j) − v(i)) = 0, holds to rounding error.
    """
    differences = np.zeros((len(rows) + 1,) * 2)
    for _ in range(_MAX_PASSES):
        with np.errstate(all="ignore"):
            differences = _eliminate_anchors(rows.copy(), abs(differences))
        if not abs(differences).max() < HUGE:
            raise EpisodeLengthError(UNKNOWN_STATE, "")
        terms = np.column_stack((rows[:, :-1] * differences[:-1], -rows[:, -1]))
        if (abs(terms.sum(axis=1)) <= ROUNDING_NOISE * abs(terms).sum(axis=1)).all():
            break
    return differences


def _eliminate_anchors(rows: Array, distances: Array) -> Array:
    """Gaussian elimination without subtraction, and back substitution of the differences.

    An anchor passes its rounding error on to the anchors that lead to it. So the next pivot is
    the one with the smallest terms, as `distances`, an estimate of |v(i) − v(j)|, predicts them.
    """
    count, pivots, is_remaining = len(rows), [], np.ones(len(rows), bool)
    for _ in range(count):  # invariant: the remaining rows are the chain without `pivots`
        np.fill_diagonal(rows, 0)
        leaving = rows[:, :-1].sum(axis=1)
        magnitude = np.vecdot(rows[:, :-1], distances[:-1]) + abs(rows[:, -1])
        anchor = np.where(is_remaining, magnitude / leaving, np.inf).argmin()
        pivots.append((anchor, row := rows[anchor] / leaving[anchor]))
        rows += np.outer(rows[:, anchor] * is_remaining, row)
        rows[:, anchor] *= ~is_remaining
        is_remaining[anchor] = False
    differences = np.zeros((count + 1, count + 1))
    for anchor, row in reversed(pivots):  # invariant: final for each pair of later pivots
        differences[anchor] = row[-1] + row[:-1] @ differences
        differences[:, anchor] = -differences[anchor]
        differences[anchor, anchor] = 0
    return differences
