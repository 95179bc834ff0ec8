"""What all exercises share, whether they are on paper or on the board."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...errors import WorldError
from ...model.mdp import MDP
from ...worlds.world import World
from ..diagnosis.problem import mask_reachable, round_bounds

_MIN_REWARD, _MAX_REWARD = 1e-4, 1e4  # of the largest reward, so that values fit in a cell

type Answer = float | Collection[int]  # a number, or the actions that were chosen


class Mark(NamedTuple):
    is_correct: bool
    cause: str | None = None  # of a wrong answer: the likely mistake, or "unknown"


@dataclass(frozen=True, eq=False)
class Entry(ABC):
    """One answer that is asked for."""

    state: int
    # Each cause with the number, or an action, that it gives. The most likely is first.
    mistakes: Sequence[tuple[str, float]]

    @abstractmethod
    def list_causes(self, answer: Any, tolerance: float) -> list[str] | None:
        """The mistakes that give `answer`, or None if it is right."""


@dataclass(frozen=True, eq=False)
class NumberEntry(Entry):
    expected: float  # unrounded

    def list_causes(self, answer: float, tolerance: float) -> list[str] | None:
        if abs(answer - self.expected) <= tolerance:
            return None
        return [cause for cause, value in self.mistakes if abs(answer - value) <= tolerance]


@dataclass(frozen=True, eq=False)
class ExerciseSetup:
    """Given numbers are exact as printed, to `decimals`."""

    kind: str
    world: World
    gamma: float
    seed: int
    decimals: int

    def round_values(self, values: Any) -> Any:
        """To `decimals`, with ties away from zero."""
        return np.sign(values) * round_bounds(np.abs(values), self.decimals)[1] + 0.0

    def check_answer(self, entry: Entry, answer: Answer) -> Mark:
        causes = entry.list_causes(answer, 0.500001 * 10.0**-self.decimals)
        return Mark(True) if causes is None else Mark(False, [*causes, "unknown"][0])


def choose_decimals(mdp: MDP) -> int:
    """Two, or more where all rewards are small."""
    largest = float(abs(mdp.reward).max(where=mask_reachable(mdp), initial=0))
    if not _MIN_REWARD <= largest <= _MAX_REWARD:
        raise WorldError(
            "An exercise needs a reward that the agent can reach. The largest reward, "
            "ignoring its sign, must be from 0.0001 to 10,000."
        )
    return max(2, 2 - math.floor(math.log10(2 * largest)))
