"""Value iteration (Sutton & Barto, section 4.4)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import StateArray, freeze_array
from ..model.mdp import MDP, validate_problem
from ..validation import check_flag
from .frames import Frame
from .sweeps import Sweeper, validate_initial


def sweep_greedily(sweeper: Sweeper, previous: StateArray) -> StateArray:
    """For each s:  V(s) ← max_a q(s, a)"""
    v = np.empty(len(previous))
    for states, q in sweeper.generate_backups(previous, v):
        v[states] = q.max(axis=0)
    return freeze_array(v)


def value_iteration(
    mdp: MDP, gamma: float, in_place: bool = False, initial: ArrayLike = 0.0
) -> Iterator[Frame]:
    """V_k+1(s) = max_a [ r(s, a) + γ Σ p(s′ | s, a) V_k(s′) ]

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        in_place: Whether a sweep reads the new values of earlier states.
        initial: V_0, as a number or an (S,) array.

    Returns:
        An endless iterator of `Frame`s, for `run`. Frame 0 holds V_0.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.

    >>> frames = engine.value_iteration(engine.World.parse("S.G").mdp, 0.9)
    >>> [next(frames).values.tolist() for _ in range(3)]
    [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.9, 1.0, 0.0]]
    """
    gamma = validate_problem(mdp, gamma)
    check_flag("in_place", in_place)

    def generate_frames(v: StateArray) -> Iterator[Frame]:
        sweeper = Sweeper(mdp, gamma, bool(in_place))
        yield Frame(mdp, gamma, v, v, "start")
        while True:
            previous, v = v, sweep_greedily(sweeper, v)
            yield Frame(mdp, gamma, v, previous, "sweep", None, 0, in_place)

    return generate_frames(validate_initial(mdp, initial))
