"""The values that each common mistake in value iteration produces."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from ...errors import NoLimitError
from ...markov.evaluation import evaluate, uniform_policy
from ...model.arrays import StateArray
from ...model.mdp import MDP
from ...model.moves import TableIndex
from ...planning.algorithms import policy_evaluation, value_iteration
from ...planning.frames import Frame
from ...solvers.solution import solve
from ..routes import get_intended_move

type Cause = Literal[
    "in_place",
    "missing_discount",
    "discounted_reward",
    "missing_termination",
    "ignored_slip",
    "mean_for_max",
    "sweep_offset",
    "transposed",
    "unknown",
]

DESCRIPTIONS: dict[Cause, str] = {
    "in_place": "The values match in-place updates; a synchronous sweep reads only old values.",
    "missing_discount": "The values match a backup without γ.",
    "discounted_reward": "The values match γ(r + V); the backup is r + γV.",
    "missing_termination": "The values match a backup that bootstraps past `terminated`.",
    "ignored_slip": "The values match a model in which the intended move is certain.",
    "mean_for_max": "The values match the mean over actions; the backup takes the maximum.",
    "sweep_offset": "The values match one sweep too few or too many.",
    "transposed": "The values match the grid read by columns; states are numbered by rows.",
    "unknown": "The values match none of the common mistakes.",
}


def compute_frame(mdp: MDP, gamma: float, sweep: int | None, in_place: bool = False) -> Frame:
    """Sweep number `sweep` of value iteration from zeros; for None, its fixed point v*."""
    if sweep is None:
        values = solve(mdp, gamma).values
        return Frame(mdp, gamma, values, values, "sweep")
    return next(islice(value_iteration(mdp, gamma, in_place), sweep, None))


def generate_mistakes(
    correct: Frame, sweep: int | None, given_shape: tuple[int, ...]
) -> Iterator[tuple[Cause, StateArray]]:
    mdp, gamma = correct.mdp, correct.gamma

    def recompute_values(
        cause: Cause, mdp: MDP, gamma: float
    ) -> Iterator[tuple[Cause, StateArray]]:
        with suppress(NoLimitError):
            yield cause, compute_frame(mdp, gamma, sweep).values

    if sweep is not None:
        yield "in_place", compute_frame(mdp, gamma, sweep, in_place=True).values
    yield from recompute_values("missing_discount", mdp, 1.0)
    yield "discounted_reward", gamma * correct.values
    never_terminates = replace(mdp, terminated=np.zeros_like(mdp.terminated))
    yield from recompute_values("missing_termination", never_terminates, gamma)
    yield from recompute_values("ignored_slip", _keep_intended_moves(mdp), gamma)
    if sweep is None:
        with suppress(NoLimitError):
            yield "mean_for_max", evaluate(mdp, uniform_policy(mdp), gamma)
    else:
        frames = policy_evaluation(mdp, uniform_policy(mdp), gamma)
        yield "mean_for_max", next(islice(frames, sweep, None)).values
        yield "sweep_offset", correct.previous
        yield "sweep_offset", correct.q.max(axis=1)
    # A table has no shape of its own, so use that of the user's grid, or a square.
    shape = mdp.shape or (
        given_shape[::-1] if len(given_shape) == 2 else (math.isqrt(mdp.states),) * 2
    )
    if math.prod(shape) == mdp.states:
        yield "transposed", correct.values.reshape(shape).T.ravel()


def _keep_intended_moves(mdp: MDP) -> MDP:
    if mdp.table_index is None:
        return replace(mdp, probability=np.eye(*mdp.probability.shape))
    moves = [get_intended_move(mdp, *pair) for pair in np.argwhere(mdp.available_actions).tolist()]
    index = TableIndex(np.arange(len(moves) + 1), mdp.available_actions)
    return mdp.select_moves(np.array(moves), np.ones(len(moves)), index)
