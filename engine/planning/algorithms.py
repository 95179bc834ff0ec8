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
from ..solvers.iteration import iterate_policies
from ..solvers.solution import solve
from ..validation import check_flag, check_integer, check_minimum, convert_to_floats
from .frames import Frame
from .sweeps import Sweeper

MAX_EVALUATION_SWEEPS = 500  # at γ = 1, a policy that never terminates may never reach Δ < θ

type Evaluation = tuple[StateArray, StateActionArray]  # v_π, and the mask of its greedy actions


def value_iteration(
    mdp: MDP, gamma: float, in_place: bool = False, initial: ArrayLike = 0.0
) -> Iterator[Frame]:
    """V_k+1(s) = max_a [ r(s, a) + γ Σ p(s′ | s, a) V_k(s′) ]"""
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
    """V_k+1(s) = Σ_a π(a | s) [ r(s, a) + γ Σ p(s′ | s, a) V_k(s′) ]"""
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
    """V = (I − γ P_π)⁻¹ r_π, in one step."""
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
    """Evaluate π, make π greedy, and repeat. The first π is `policy`, or greedy for V_0.

    An evaluation is `sweeps` sweeps; or sweeps until Δ < `theta`; or, with neither, exact.
    """
    gamma = validate_problem(mdp, gamma)
    if sweeps is not None:
        check_integer("sweeps", sweeps)
    if theta is not None:
        check_minimum("theta", theta)
    v = _validate_initial(mdp, initial)
    pi = policy_of(_mask_greedy(mdp, v, gamma)) if policy is None else policy
    pi = mdp.validate_policy(pi).T
    # With one sweep a round this is value iteration, whose policy is greedy for the new values.
    create_frame = partial(Frame, mdp, gamma, shows_policy=sweeps != 1)

    def generate_frames(v: StateArray, pi: StateActionArray) -> Iterator[Frame]:
        yield Frame(mdp, gamma, v, v, "start", pi, 1, shows_policy=True)
        if sweeps is None and theta is None:
            yield from _iterate_exactly(mdp, gamma, pi, v, first_round=1)
        sweeper = Sweeper(mdp, gamma)
        for n in count(1):
            if n > 1 or policy is None:  # a greedy policy's first sweep is one of value iteration
                pi = _improve_policy(pi, _mask_greedy(mdp, v, gamma))
                previous, v = v, sweeper.apply_optimality(v)
                yield create_frame(v, previous, "improve", pi, n)
            else:
                previous, v = v, sweeper.apply_policy(pi, v)
                yield create_frame(v, previous, "evaluate", pi, n)
            for _ in range(int(sweeps or MAX_EVALUATION_SWEEPS) - 1):
                if theta is not None and compute_max_difference(v, previous) < theta:
                    break
                previous, v = v, sweeper.apply_policy(pi, v)
                yield create_frame(v, previous, "evaluate", pi, n)
            else:
                if sweeps is None:
                    yield from _iterate_exactly(mdp, gamma, pi, v, first_round=n)

    return generate_frames(v, pi)


def _iterate_exactly(
    mdp: MDP, gamma: float, first_policy: StateActionArray, v: StateArray, first_round: int
) -> Iterator[Frame]:
    create_frame = partial(Frame, mdp, gamma, shows_policy=True)
    for n, (pi, values) in enumerate(_generate_policies(mdp, gamma, first_policy), first_round):
        if n > first_round:
            yield create_frame(v, v, "improve", pi, n, stable=False)
        previous, v = v, freeze_array(values)
        yield create_frame(v, previous, "solve", pi, n)
    while True:
        yield create_frame(v, v, "improve", pi, n, stable=True)
        yield create_frame(v, v, "solve", pi, n)


def _generate_policies(
    mdp: MDP, gamma: float, first_policy: StateActionArray
) -> Iterator[tuple[StateActionArray, StateArray]]:
    """Each policy of exact policy iteration, with its values."""
    evaluate_policy = partial(_evaluate_exactly, mdp, gamma)
    for pi, (values, _) in iterate_policies(
        first_policy, evaluate_policy, lambda pi, evaluation: _improve_policy(pi, evaluation[1])
    ):
        yield pi, values
    if gamma == 1:
        # A stable policy can still hold tied actions that make no progress. Drop them.
        with suppress(NoLimitError):
            final_policy = _improve_policy(pi, solve(mdp, gamma).best)
            if not np.array_equal(final_policy, pi):
                yield final_policy, evaluate_policy(final_policy)[0]


def improve(mdp: MDP, policy: ArrayLike, gamma: float) -> StateActionArray:
    """π′(s) = argmax_a q_π(s, a), as (S, A). A state keeps its actions on a tie."""
    gamma, pi = validate_problem(mdp, gamma), mdp.validate_policy(policy).T
    return _improve_policy(pi, _evaluate_exactly(mdp, gamma, pi)[1])


def _evaluate_exactly(mdp: MDP, gamma: float, pi: StateActionArray) -> Evaluation:
    if gamma == 1:  # infinite values are compared by gain and bias
        evaluation = compute_gain_and_bias(mdp, pi.T, mdp.expected_reward)
        best = mask_improving_actions(mdp, evaluation, pi.T) & mdp.choice_mask
        return evaluation.values, best.T
    v = evaluate(mdp, pi, gamma)
    return v, _mask_greedy(mdp, v, gamma)


def _mask_greedy(mdp: MDP, v: StateArray, gamma: float) -> StateActionArray:
    return mdp.select_greedy(mdp.compute_q(v, gamma)).T


def _improve_policy(pi: StateActionArray, best: StateActionArray) -> StateActionArray:
    """Uniform over `best` where π has another action. Keeping ties prevents cycles."""
    must_change = ((pi > 0) & ~best).any(axis=1) & best.any(axis=1)
    return np.where(np.expand_dims(must_change, 1), policy_of(best), pi)


def _validate_initial(mdp: MDP, initial: ArrayLike) -> StateArray:
    values = convert_to_floats("initial", initial)
    if values.shape not in ((), (mdp.states,), mdp.shape) or not np.isfinite(values).all():
        raise ValueError(f"initial must be a finite number, or {mdp.states} finite numbers.")
    return freeze_array(np.where(mdp.active_mask, values.ravel(), 0.0))
