"""The Markov chain that a policy induces on an MDP."""

import numpy as np

from ..errors import UNKNOWN_STATE, EpisodeLengthError
from ..model.arrays import ActionStateArray, StateArray, pad_terminal
from ..model.backups import select_dense_rows
from ..model.mdp import MDP
from ..model.precision import HUGE, MAX_SWEEP_GAMMA, ROUNDING_NOISE
from .linear import LinearSolver, create_solver


def factor_chain(
    mdp: MDP, policy: ActionStateArray, gamma: float, stop_mask: StateArray | None = None
) -> LinearSolver:
    """A solver for I − γP_π, where entering a state in `stop_mask` terminates the episode.

    At γ = 1, `stop_mask` must hold a state of each recurrent class, and a chain whose solutions
    could overflow raises `EpisodeLengthError`.
    """
    probability, stops = mdp.moves.weight_by_policy(policy), mdp.terminated
    if stop_mask is not None:
        stops = stops | pad_terminal(stop_mask)[mdp.successor]
    stopping = probability * stops
    deficit = gamma * mdp.moves.sum_by_state(stopping) + (1 - gamma)
    if gamma < 1:
        return create_solver(mdp, gamma * (probability - stopping), deficit)
    with np.errstate(all="ignore"):
        solver = create_solver(mdp, probability - stopping, deficit)
        bound = solver.solve(np.ones(mdp.states)).max() * max(abs(mdp.reward).max(), 1)
    if not bound < HUGE / 10:  # a pivot that underflows gives HUGE steps, or NaN
        raise EpisodeLengthError(UNKNOWN_STATE, "")
    return solver


class ActionEvaluator:
    """Evaluates deterministic policies at one γ < 1, and keeps the latest factorization."""

    def __init__(self, mdp: MDP, gamma: float, actions: StateArray | None = None) -> None:
        self.mdp, self.gamma = mdp, gamma
        self.actions = actions  # the latest policy, or an initial one
        self._solver: LinearSolver | None = None

    def evaluate_actions(self, actions: StateArray, reward: StateArray) -> StateArray:
        """(I − γP_π)⁻¹ reward"""
        mdp, gamma = self.mdp, self.gamma
        if self.actions is None or not np.array_equal(actions, self.actions):
            self.actions, self._solver = actions, None
        if mdp.dense_rows is not None and gamma <= MAX_SWEEP_GAMMA:
            # One LU solve costs a quarter of an inverse. Accept it if every residual is tiny.
            matrix = select_dense_rows(mdp, actions)[:, :-1]
            matrix *= -gamma
            matrix.flat[:: mdp.states + 1] += 1
            values = np.linalg.solve(matrix, reward)
            residual = abs(matrix.dot(values) - reward)
            if (residual <= ROUNDING_NOISE * (abs(values) + abs(reward))).all():
                return values
        self._solver = self._solver or factor_chain(mdp, mdp.encode_one_hot(actions), gamma)
        return self._solver.solve(reward)
