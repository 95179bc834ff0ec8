"""A policy's Bellman equation as the linear system v = r_π + γ P_π v."""

import numpy as np
from numpy.typing import ArrayLike

from ..markov.absorption import count_discounted_visits
from ..markov.linear import build_matrix
from ..model.arrays import Array, StateArray
from ..model.matrices import check_dense_size
from ..model.mdp import MDP, check_mdp, validate_problem


def build_linear_system(mdp: MDP, policy: ArrayLike) -> tuple[Array, StateArray]:
    """P_π as (S, S), and r_π. A row of P_π sums to 1 minus the probability of termination.

    Args:
        mdp: The MDP.
        policy: (S, A) probabilities, or (S,) action numbers.

    Returns:
        P_π as (S, S), and r_π as (S,).

    Raises:
        ValueError: `policy` is invalid, or the matrix would exceed 1 GB.
    """
    check_mdp(mdp)
    check_dense_size((mdp.states, mdp.states))
    pi = mdp.validate_policy(policy)
    return build_matrix(mdp, mdp.moves.weight_by_policy(pi)), (pi * mdp.expected_reward).sum(axis=0)


def compute_successor_row(mdp: MDP, policy: ArrayLike, gamma: float, state: int) -> StateArray:
    """Row `state` of (I − γP_π)⁻¹, the successor representation: expected discounted visits.

    At γ = 1, a recurrent state that can be reached has inf.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: (S, A) probabilities, or (S,) action numbers.
        state: The state from which the visits are counted.

    Returns:
        An (S,) array.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy)
    start = np.arange(mdp.states) == mdp.validate_state("state", state)
    return count_discounted_visits(mdp, pi, gamma, start * 1.0)
