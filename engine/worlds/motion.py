"""The actions of a world, and the moves that slip and wind turn them into."""

from bisect import bisect
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain, pairwise
from math import fsum, isclose
from typing import Literal, NamedTuple

import numpy as np

from ..model.arrays import Array

type Direction = tuple[int, int]  # (row, column) offset

DIRECTIONS: dict[str, Direction] = {
    "left": (0, -1),
    "down": (1, 0),
    "right": (0, 1),
    "up": (-1, 0),
    "down-left": (1, -1),
    "down-right": (1, 1),
    "up-right": (-1, 1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
_COUNTER_CLOCKWISE = {4: (0, 1, 2, 3), 8: (0, 4, 1, 5, 2, 6, 3, 7)}  # actions, around the compass
ROUNDING_ERROR = 1e-15  # of a sum of slip probabilities


class Slip(NamedTuple):
    """The probabilities that a move turns left, turns right, reverses, or does not happen."""

    left: float = 0.0
    right: float = 0.0
    back: float = 0.0
    none: float = 0.0

    @property
    def total(self) -> float:
        """The probability that the intended move does not happen."""
        return fsum(self)


class Move(NamedTuple):
    """One outcome of an action, in all cells at once."""

    directions: tuple[Direction, ...]  # one for each of the world's slips
    gust: int | None  # added to a wind other than 0; None for a move that wind does not affect


def convert_slip(slip: float | Slip) -> Slip:
    """A number is split evenly between left and right."""
    return slip if isinstance(slip, Slip) else Slip(slip / 2, slip / 2)


def couple_outcomes[T](
    distributions: Sequence[Sequence[tuple[T, float]]],
) -> list[tuple[tuple[T, ...], float]]:
    """One distribution over tuples, whose i-th entries have the i-th of `distributions`.

    One uniform number selects from all of them, so the outcomes add up and do not multiply. This
    lets cells with different rules share their moves, which keeps a backup one matrix product.
    """
    if len(distributions) == 1:
        return [((outcome,), probability) for outcome, probability in distributions[0]]
    bounds = []
    for distribution in distributions:
        totals = list(accumulate(_convert_to_fraction(p) for _, p in distribution))
        bounds.append([total / totals[-1] for total in totals])
    return [
        (
            tuple(
                one[bisect(ends, low)][0] for one, ends in zip(distributions, bounds, strict=True)
            ),
            float(high - low),
        )
        for low, high in pairwise(sorted({Fraction(0), *chain(*bounds)}))
    ]


def _convert_to_fraction(probability: float) -> Fraction:
    """The simple fraction that a float stands for, so that equal bounds leave no sliver."""
    fraction = Fraction(probability).limit_denominator(10**6)
    return fraction if isclose(fraction, probability, rel_tol=1e-14) else Fraction(probability)


def get_action_names(moves: int, stay: bool | str) -> tuple[str, ...]:
    return tuple(DIRECTIONS)[:moves] + ("stay",) * bool(stay)


def build_moves(
    moves: int, stay: bool | Literal["drift"], slips: Sequence[Slip], wind_noise: float
) -> tuple[list[Move], Array]:
    """The M moves, and their (A, M) probabilities. Move a is the one that action a intends."""
    intended = [Move((DIRECTIONS[name],) * len(slips), 0) for name in get_action_names(moves, stay)]
    if stay is True:
        intended[-1] = intended[-1]._replace(gust=None)
    gusts = {0: 1 - wind_noise, 1: wind_noise / 2, -1: wind_noise / 2}

    columns = {move: np.zeros(len(intended)) for move in intended}
    for action, move in enumerate(intended):
        if move.gust is None:
            columns[move][action] = 1
            continue
        turns = [(move.directions, 1.0)]
        if action < moves:
            turns = couple_outcomes([_list_turns(action, moves, slip) for slip in slips])
        for directions, turn_probability in turns:
            for gust, gust_probability in gusts.items():
                if probability := turn_probability * gust_probability:
                    column = columns.setdefault(Move(directions, gust), np.zeros(len(intended)))
                    column[action] = probability
    return list(columns), np.stack(list(columns.values()), axis=1)


def _list_turns(action: int, moves: int, slip: Slip) -> list[tuple[Direction, float]]:
    """The directions that an action can take, with their probabilities."""
    compass, directions = _COUNTER_CLOCKWISE[moves], list(DIRECTIONS.values())
    straight = 1 - slip.total if 1 - slip.total > ROUNDING_ERROR else 0.0
    turns = {0: straight, 1: slip.left, -1: slip.right, moves // 2: slip.back}
    index = compass.index(action)
    turned = [(directions[compass[(index + turn) % moves]], p) for turn, p in turns.items()]
    return [*turned, ((0, 0), slip.none)]
