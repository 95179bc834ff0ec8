"""An exercise, independent of whether it is on paper or on the board."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...errors import WorldError
from ...model.arrays import StateActionArray, StateArray
from ...model.mdp import MDP
from ...worlds.world import World
from ..diagnosis.problem import mask_reachable, round_bounds
from ..explanation import Explanation

_MIN_REWARD, _MAX_REWARD = 1e-4, 1e4  # of the largest reward, so that values fit in a cell


class Step(NamedTuple):
    """One step of a listed episode."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    next_action: int | None  # None after termination


@dataclass(frozen=True, eq=False)
class Entry:
    """One answer that is asked for: a number, or in the kind "policy" an action."""

    state: int
    expected: float = math.nan  # unrounded
    # The result if earlier updates are not rounded, which is right too.
    alternative: float = math.nan
    actions: tuple[int, ...] = ()  # the greedy actions, of which any is right
    # Each cause with the number, or an action, that it gives. The most likely is first.
    mistakes: tuple[tuple[str, float], ...] = ()
    backup: Explanation | None = None  # the terms, in the kinds with a sweep
    time: int | None = None  # the index in `Exercise.episode`, in the other kinds
    old_value: float = math.nan  # the two estimates that an update reads
    next_value: float = math.nan


class Mark(NamedTuple):
    is_correct: bool
    cause: str | None = None  # of a wrong answer: the likely mistake, or "unknown"


@dataclass(frozen=True, eq=False)
class Exercise:
    """The result of `create_exercise`. Given numbers are exact as printed, to `decimals`."""

    kind: str
    world: World
    gamma: float
    seed: int
    decimals: int
    entries: tuple[Entry, ...] = ()
    given_values: StateArray | None = None
    given_q: StateActionArray | None = None  # NaN in the states that the episode does not visit
    given_sweep: int | None = None  # the sweep of `given_values`, if they are from a real run
    new_values: StateArray | None = None  # of every state, after the sweep that is asked for
    episode: tuple[Step, ...] = ()
    alpha: float | None = None

    def round_values(self, values: Any) -> Any:
        """To `decimals`, with ties away from zero."""
        return np.sign(values) * round_bounds(np.abs(values), self.decimals)[1] + 0.0

    def check_answer(self, entry: Entry, answer: float | Collection[int]) -> Mark:
        """Mark a number, or for an entry with `actions` the actions that were chosen."""
        if isinstance(answer, Collection):
            wrong = set(answer) - set(entry.actions)
            is_correct = bool(answer) and not wrong
            causes = [cause for cause, action in entry.mistakes if action in wrong]
        else:
            tolerance = 0.500001 * 10.0**-self.decimals
            right = entry.expected, entry.alternative
            is_correct = any(abs(answer - value) <= tolerance for value in right)
            causes = [cause for cause, value in entry.mistakes if abs(answer - value) <= tolerance]
        return Mark(True) if is_correct else Mark(False, [*causes, "unknown"][0])


def choose_decimals(mdp: MDP) -> int:
    """Two, or more where all rewards are small."""
    largest = float(abs(mdp.reward).max(where=mask_reachable(mdp), initial=0))
    if not _MIN_REWARD <= largest <= _MAX_REWARD:
        raise WorldError(
            "An exercise needs a reward that the agent can reach. The largest reward, "
            "ignoring its sign, must be from 0.0001 to 10,000."
        )
    return max(2, 2 - math.floor(math.log10(2 * largest)))
