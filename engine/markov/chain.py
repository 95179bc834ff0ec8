"""The Markov chain that a policy induces on an MDP."""

import numpy as np

from ..errors import UNKNOWN_STATE, EpisodeLengthError
from ..model.arrays import ActionStateArray, Array, StateArray, pad_terminal
from ..model.backups import select_dense_rows
from ..model.mdp import MDP
from ..model.precision import HUGE, MAX_SWEEP_GAMMA, ROUNDING_NOISE
from .linear import LinearSolver, create_solver


def factor_chain(
    mdp: MDP,
    policy: ActionStateArray,
    gamma: float,
    stop_mask: StateArray | None = None,
    max_steps: float = HUGE,
) -> LinearSolver:
    """A solver for I − γP_π, where entering a state in `stop_mask` terminates the episode.

    At γ = 1, `stop_mask` must hold a state of each recurrent class, and a chain whose solutions
    could overflow, or whose episodes exceed `max_steps`, raises `EpisodeLengthError`.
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
        steps = solver.solve(np.ones(mdp.states)).max()  # HUGE or NaN if a pivot underflows
    if not steps < min(max_steps, HUGE / 10 / max(abs(mdp.reward).max(), 1)):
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
            matrix, rows = select_dense_rows(mdp, actions)
            values = _solve_afterstates(matrix[:, :-1], rows, gamma, reward)
            residual = abs(reward + gamma * matrix.dot(pad_terminal(values))[rows] - values)
            if (residual <= ROUNDING_NOISE * (abs(values) + abs(reward))).all():
                return values
        self._solver = self._solver or factor_chain(mdp, mdp.encode_one_hot(actions), gamma)
        return self._solver.solve(reward)


def _solve_afterstates(
    matrix: Array, rows: StateArray, gamma: float, reward: StateArray
) -> StateArray:
    """v = reward + γ w[rows], where w = matrix @ v has one unknown for each distinct row."""
    representatives, states = np.empty(len(matrix), np.intp), np.arange(len(rows))
    representatives[rows] = states
    system = matrix[:, representatives]
    for state in states[representatives[rows] != states].tolist():
        system[:, rows[state]] += matrix[:, state]
    system *= -gamma
    system.flat[:: len(system) + 1] += 1
    return reward + gamma * np.linalg.solve(system, matrix @ reward)[rows]
