"""Policy iteration (Sutton & Barto, section 4.3)."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from ..markov.evaluation import policy_of
from ..model.arrays import StateActionArray, StateArray, compute_max_difference, freeze_array
from ..model.mdp import MDP, validate_problem
from ..validation import check_integer, check_minimum
from .frames import Frame
from .improvement import PolicyImprover, evaluate_exactly, make_greedy, mask_greedy
from .policy_evaluation import sweep_policy
from .sweeps import Sweeper, validate_initial
from .value_iteration import sweep_greedily

MAX_EVALUATION_SWEEPS = 500  # at γ = 1, a policy that never terminates may never reach Δ < θ


def policy_iteration(
    mdp: MDP,
    gamma: float,
    sweeps: int | None = None,
    initial: ArrayLike = 0.0,
    policy: ArrayLike | None = None,
    theta: float | None = None,
) -> Iterator[Frame]:
    """Evaluate π, make π greedy, and repeat.

    With neither `sweeps` nor `theta`, each evaluation is exact: one linear solve.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        sweeps: The number of sweeps in each evaluation.
        initial: V_0, as a number or an (S,) array.
        policy: The first π, as (S, A) probabilities or (S,) action numbers. By default it is
            greedy for V_0.
        theta: An evaluation ends when Δ < `theta`. If that takes more than 500 sweeps and
            `sweeps` is None, linear solves take over, and their frames have `.is_fallback`.

    Returns:
        An endless iterator of `Frame`s, for `run`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.

    >>> frames = engine.policy_iteration(engine.World.parse("S.G").mdp, 0.9)
    >>> engine.run(frames).frames[-1].values.tolist()
    [0.9, 1.0, 0.0]
    """
    gamma = validate_problem(mdp, gamma)
    if sweeps is not None:
        check_integer("sweeps", sweeps)
    if theta is not None:
        check_minimum("theta", theta)
    v = validate_initial(mdp, initial)
    pi = policy_of(mask_greedy(mdp, v, gamma)) if policy is None else policy
    pi = mdp.validate_policy(pi).T

    def generate_frames() -> Iterator[Frame]:
        yield Frame(mdp, gamma, v, v, "start", pi, 1, shows_policy=True)
        if sweeps is None and theta is None:
            yield from _iterate_exactly(mdp, gamma, pi, v)
        else:
            frames = _iterate_by_sweeps(mdp, gamma, pi, v, sweeps, theta or 0, policy is None)
            yield from frames if sweeps else _limit_evaluations(frames, theta or 0)

    return generate_frames()


def _iterate_exactly(
    mdp: MDP, gamma: float, pi: StateActionArray, v: StateArray, first_round: int = 1
) -> Iterator[Frame]:
    """Each evaluation is a linear solve."""
    create_frame = partial(Frame, mdp, gamma, shows_policy=True)
    improver = PolicyImprover(mdp, gamma)
    for n in count(first_round):
        # Evaluate.
        previous, (v, greedy_mask) = v, evaluate_exactly(mdp, gamma, pi)
        yield create_frame(freeze_array(v), previous, "solve", pi, n)
        # Improve.
        old_pi, pi = pi, improver.improve_policy(pi, greedy_mask)
        # Compare.
        if np.array_equal(pi, old_pi):
            break
        yield create_frame(v, v, "improve", pi, n + 1, stable=False)
    while True:
        yield create_frame(v, v, "improve", pi, n, stable=True)
        yield create_frame(v, v, "solve", pi, n)


def _iterate_by_sweeps(
    mdp: MDP,
    gamma: float,
    pi: StateActionArray,
    v: StateArray,
    sweeps: int | None,
    theta: float,
    is_greedy: bool,
) -> Iterator[Frame]:
    """Each evaluation is `sweeps` sweeps, or ends at Δ < θ. `is_greedy`: π is greedy for v."""
    # With one sweep a round this is value iteration, whose policy is greedy for the new values.
    create_frame = partial(Frame, mdp, gamma, shows_policy=sweeps != 1)
    sweeper = Sweeper(mdp, gamma)
    for n in count(1):
        # Evaluate.
        for k in count(1):
            previous = v
            if k == 1 and is_greedy:  # a greedy policy's first sweep is one of value iteration
                v = sweep_greedily(sweeper, v)
                yield create_frame(v, previous, "improve", pi, n)
            else:
                v = sweep_policy(sweeper, pi, v)
                yield create_frame(v, previous, "evaluate", pi, n)
            if k == sweeps or (theta and compute_max_difference(v, previous) < theta):
                break
        # Improve.
        pi, is_greedy = make_greedy(pi, mask_greedy(mdp, v, gamma)), True
        # Compare: `run` stops when the next sweep, the first of the new policy, has Δ < θ.


def _limit_evaluations(frames: Iterator[Frame], theta: float) -> Iterator[Frame]:
    """Change to linear solves when an evaluation exceeds `MAX_EVALUATION_SWEEPS` sweeps."""
    sweep_count = 0
    for last in frames:
        yield last
        sweep_count = 0 if last.delta < theta else sweep_count + 1
        if sweep_count == MAX_EVALUATION_SWEEPS:
            pi = np.asarray(last.policy)
            for frame in _iterate_exactly(last.mdp, last.gamma, pi, last.values, last.round):
                yield frame._replace(is_fallback=True)
