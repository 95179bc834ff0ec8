"""The textbook's planning algorithms.

Each checks its arguments, and returns an infinite generator of frames, which `run` stops.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from ..errors import NoLimitError
from ..markov.evaluation import evaluate, policy_of
from ..markov.gain_bias import compute_gain_and_bias, mask_improving_actions
from ..model.arrays import StateActionArray, StateArray, compute_max_difference, freeze_array
from ..model.mdp import MDP, validate_problem
from ..model.precision import ILL_CONDITIONED_GAMMA
from ..solvers.solution import solve
from ..validation import check_flag, check_integer, check_minimum, convert_to_floats
from .frames import Frame
from .sweeps import Sweeper

MAX_EVALUATION_SWEEPS = 500  # at γ = 1, a policy that never terminates may never reach Δ < θ

type Evaluation = tuple[StateArray, StateActionArray]  # v_π, and the mask of its greedy actions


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
            previous, v = v, sweeper.apply_optimality(v)
            yield Frame(mdp, gamma, v, previous, "sweep", None, 0, in_place)

    return generate_frames(_validate_initial(mdp, initial))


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
            previous, v = v, sweeper.apply_policy(pi, v)
            yield Frame(mdp, gamma, v, previous, "sweep", pi, in_place=in_place)

    return generate_frames(_validate_initial(mdp, initial))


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

    return generate_frames(_validate_initial(mdp, initial))


def policy_iteration(
    mdp: MDP,
    gamma: float,
    sweeps: int | None = None,
    initial: ArrayLike = 0.0,
    policy: ArrayLike | None = None,
    theta: float | None = None,
) -> Iterator[Frame]:
    """Evaluate π, make π greedy, and repeat (Sutton & Barto, section 4.3).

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
    v = _validate_initial(mdp, initial)
    pi = policy_of(_mask_greedy(mdp, v, gamma)) if policy is None else policy
    pi = mdp.validate_policy(pi).T

    def generate_frames() -> Iterator[Frame]:
        yield Frame(mdp, gamma, v, v, "start", pi, 1, shows_policy=True)
        if sweeps is None and theta is None:
            yield from _iterate_exactly(mdp, gamma, pi, v)
        else:
            yield from _iterate_truncated(mdp, gamma, pi, v, sweeps, theta, policy is None)

    return generate_frames()


def _iterate_exactly(
    mdp: MDP, gamma: float, pi: StateActionArray, v: StateArray, first_round: int = 1
) -> Iterator[Frame]:
    """Policy iteration in which each evaluation is a linear solve."""
    create_frame = partial(Frame, mdp, gamma, shows_policy=True)
    earlier_policies: set[int] = set()
    is_last_round = False
    for n in count(first_round):
        # Evaluate.
        previous = v
        v, greedy_mask = _evaluate_exactly(mdp, gamma, pi)
        yield create_frame(freeze_array(v), previous, "solve", pi, n)
        if is_last_round:
            break
        # Improve.
        new_pi = _improve_policy(pi, greedy_mask)
        # Compare: with every earlier policy, since rounding errors could cause a cycle.
        earlier_policies.add(hash(pi.tobytes()))
        if hash(new_pi.tobytes()) in earlier_policies:
            new_pi, is_last_round = _resolve_ties(mdp, gamma, pi), True
            if np.array_equal(new_pi, pi):
                break
        pi = new_pi
        yield create_frame(v, v, "improve", pi, n + 1, stable=False)
    while True:
        yield create_frame(v, v, "improve", pi, n, stable=True)
        yield create_frame(v, v, "solve", pi, n)


def _iterate_truncated(
    mdp: MDP,
    gamma: float,
    pi: StateActionArray,
    v: StateArray,
    sweeps: int | None,
    theta: float | None,
    is_greedy: bool,
) -> Iterator[Frame]:
    """Policy iteration in which each evaluation is some sweeps. `is_greedy`: π is greedy for v."""
    # With one sweep a round this is value iteration, whose policy is greedy for the new values.
    create_frame = partial(Frame, mdp, gamma, shows_policy=sweeps != 1)
    sweeper = Sweeper(mdp, gamma)
    for n in count(1):
        # Evaluate.
        for k in range(int(sweeps or MAX_EVALUATION_SWEEPS)):
            previous = v
            if k == 0 and is_greedy:  # a greedy policy's first sweep is one of value iteration
                v = sweeper.apply_optimality(v)
                yield create_frame(v, previous, "improve", pi, n)
            else:
                v = sweeper.apply_policy(pi, v)
                yield create_frame(v, previous, "evaluate", pi, n)
            if theta is not None and compute_max_difference(v, previous) < theta:
                break
        else:
            if sweeps is None:
                for frame in _iterate_exactly(mdp, gamma, pi, v, first_round=n):
                    yield frame._replace(is_fallback=True)
        # Improve.
        pi, is_greedy = _improve_policy(pi, _mask_greedy(mdp, v, gamma)), True
        # Compare: `run` stops when the next sweep, the first of the new policy, has Δ < θ.


def improve(mdp: MDP, policy: ArrayLike, gamma: float) -> StateActionArray:
    """One improvement: π′(s) = argmax_a q_π(s, a). A state keeps its actions on a tie.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        policy: π, as (S, A) probabilities or (S,) action numbers.

    Returns:
        π′, as (S, A) probabilities.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy).T
    new_pi = _improve_policy(pi, _evaluate_exactly(mdp, gamma, pi)[1])
    return _resolve_ties(mdp, gamma, pi) if gamma < 1 and np.array_equal(new_pi, pi) else new_pi


def _resolve_ties(mdp: MDP, gamma: float, pi: StateActionArray) -> StateActionArray:
    """A stable policy without the actions that only seem to tie with the optimal ones.

    Near γ = 1, values are so large that a better reward is lost in their rounding. At γ = 1, an
    action can tie and yet make no progress. `solve` decides both.
    """
    if gamma >= ILL_CONDITIONED_GAMMA:
        with suppress(NoLimitError):
            return _improve_policy(pi, solve(mdp, gamma).best)
    return pi


def _evaluate_exactly(mdp: MDP, gamma: float, pi: StateActionArray) -> Evaluation:
    if gamma == 1:  # infinite values are compared by gain and bias
        evaluation = compute_gain_and_bias(mdp, pi.T, mdp.expected_reward)
        greedy_mask = mask_improving_actions(mdp, evaluation, pi.T) & mdp.choice_mask
        return evaluation.values, greedy_mask.T
    v = evaluate(mdp, pi, gamma)
    return v, _mask_greedy(mdp, v, gamma)


def _mask_greedy(mdp: MDP, v: StateArray, gamma: float) -> StateActionArray:
    return mdp.select_greedy(mdp.compute_q(v, gamma)).T


def _improve_policy(pi: StateActionArray, greedy_mask: StateActionArray) -> StateActionArray:
    """Uniform over `greedy_mask` where π has another action. Keeping ties prevents cycles."""
    must_change = ((pi > 0) & ~greedy_mask).any(axis=1) & greedy_mask.any(axis=1)
    return np.where(np.expand_dims(must_change, 1), policy_of(greedy_mask), pi)


def _validate_initial(mdp: MDP, initial: ArrayLike) -> StateArray:
    values = convert_to_floats("initial", initial)
    if values.shape not in ((), (mdp.states,), mdp.shape) or not np.isfinite(values).all():
        raise ValueError(f"initial must be a finite number, or {mdp.states} finite numbers.")
    return freeze_array(np.where(mdp.active_mask, values.ravel(), 0.0))
