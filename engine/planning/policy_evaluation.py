"""Policy evaluation, by sweeps (Sutton & Barto, section 4.1) or by a linear solve."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..markov.evaluation import evaluate
from ..model.arrays import StateActionArray, StateArray, freeze_array
from ..model.mdp import MDP, validate_problem
from ..validation import check_flag
from .frames import Frame
from .sweeps import Sweeper, validate_initial


def sweep_policy(sweeper: Sweeper, pi: StateActionArray, previous: StateArray) -> StateArray:
    """For each s:  V(s) ← Σ_a π(a | s) q(s, a)"""
    v = np.empty(len(previous))
    for states, q in sweeper.generate_backups(previous, v):
        v[states] = (pi.T[:, states] * q).sum(axis=0)
    return freeze_array(v)


def policy_evaluation(
    mdp: MDP, policy: ArrayLike, gamma: float, in_place: bool = False, initial: ArrayLike = 0.0
) -> Iterator[Frame]:
    """V_k+1(s) = Σ_a π(a | s) [ r(s, a) + γ Σ p(s′ | s, a) V_k(s′) ]

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: (S, A) probabilities, or (S,) action numbers.
        in_place: Whether a sweep reads the new values of earlier states.
        initial: V_0, as a number or an (S,) array.

    Returns:
        An endless iterator of `Frame`s, for `run`. Frame 0 holds V_0.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy).T
    check_flag("in_place", in_place)

    def generate_frames(v: StateArray) -> Iterator[Frame]:
        sweeper = Sweeper(mdp, gamma, bool(in_place))
        yield Frame(mdp, gamma, v, v, "start", pi)
        while True:
            previous, v = v, sweep_policy(sweeper, pi, v)
            yield Frame(mdp, gamma, v, previous, "sweep", pi, in_place=in_place)

    return generate_frames(validate_initial(mdp, initial))


def exact_evaluation(
    mdp: MDP, policy: ArrayLike, gamma: float, initial: ArrayLike = 0.0
) -> Iterator[Frame]:
    """V = (I − γ P_π)⁻¹ r_π, in one step.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: (S, A) probabilities, or (S,) action numbers.
        initial: V_0, as a number or an (S,) array.

    Returns:
        An endless iterator of `Frame`s, for `run`. Frame 0 holds V_0.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
        NoLimitError: From the iterator, as in `evaluate`.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy).T

    def generate_frames(v: StateArray) -> Iterator[Frame]:
        yield Frame(mdp, gamma, v, v, "start", pi)
        exact = freeze_array(evaluate(mdp, pi, gamma))
        while True:
            previous, v = v, exact
            yield Frame(mdp, gamma, v, previous, "solve", pi, stable=True)

    return generate_frames(validate_initial(mdp, initial))
