"""Cells, actions and numbers as an exercise writes them."""

from collections.abc import Iterable
from fractions import Fraction

from ...engine.analysis.exercises import Exercise
from ...engine.drawing.numbers import format_cell
from ...engine.worlds.world import World
from ..formatting import format_number
from ..payload.picture import ACTIONS


def format_cells(world: World, *states: int) -> str:
    return ", ".join(str(divmod(int(state), world.shape[1])) for state in states)


def format_actions(world: World, actions: Iterable[int]) -> str:
    return " ".join(ACTIONS[world.action_names[action]][1] for action in actions)


def format_given(value: float) -> str:
    """With every digit that an answer depends on."""
    return format_number(value + 0.0, 10)


def format_probability(probability: float) -> str:
    """1/3 is a fraction, since no decimal is exact."""
    fraction = Fraction(probability).limit_denominator(100)
    is_fraction = abs(fraction - probability) < 1e-12 and 10**6 % fraction.denominator
    return str(fraction) if is_fraction else format_given(probability)


def format_rounded(exercise: Exercise, value: float) -> str:
    return "".join(format_cell(float(exercise.round_values(value)), exercise.decimals))
