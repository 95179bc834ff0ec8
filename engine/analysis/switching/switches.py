"""Switch points: the values of a dial at which an optimal action stops being optimal."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...model.mdp import MDP
from .continuation import follow_optimal_policy
from .dials import Dial, check_dial
from .scan import RESOLUTION, SearchEvent, list_samples, scan_dial

SAMPLE_COUNT = 200


@dataclass(frozen=True)
class Switch:
    """The dial's value `at` which, in each of `states`, every optimal action is overtaken."""

    at: float
    states: list[int]

    @property
    def gamma(self) -> float:
        """`at`, for a dial of γ."""
        return self.at


@dataclass(frozen=True)
class SearchProgress[Item]:
    """The state of a search that has covered the dial from `low` to `high`.

    Attributes:
        items: The switches or bands so far, in ascending order.
        is_finished: Whether this is the last step.
        is_complete: Whether the search can have missed nothing in that range.
    """

    items: tuple[Item, ...]
    low: float
    high: float
    is_finished: bool
    is_complete: bool


def switch_points(mdp: MDP | Dial) -> list[Switch]:
    """Every γ from 1e-6 to 1 − 1e-6, or value of a dial, at which the optimal policy changes.

    Args:
        mdp: An `MDP`, for a search over γ, or a `Dial`.

    Returns:
        A list of `Switch`es, in ascending order.

    Raises:
        ValueError: The argument is neither.
    """
    for progress in search_switches(mdp if isinstance(mdp, Dial) else Dial.gamma(mdp)):
        switches = progress.items
    return list(switches)


def search_switches(dial: Dial) -> Iterator[SearchProgress[Switch]]:
    """`switch_points` in steps of about one solve each.

    Yields a `SearchProgress` of `Switch`es. Raises ValueError if `dial` is not a `Dial`.
    """
    check_dial(dial)
    return collect_switches(dial, generate_events(dial))


def collect_switches(dial: Dial, events: Iterator[SearchEvent]) -> Iterator[SearchProgress[Switch]]:
    """One step for each event."""
    switches: tuple[Switch, ...] = ()
    high, is_complete = dial.low, True
    for event in events:
        if event.states and switches and are_simultaneous(dial, switches[-1].at, event.value):
            merged = Switch(switches[-1].at, sorted({*switches[-1].states, *event.states}))
            switches = (*switches[:-1], merged)
        elif event.states:
            switches = (*switches, Switch(event.value, event.states))
        high, is_complete = max(high, event.value), is_complete and event.is_certified
        yield SearchProgress(switches, dial.low, high, high == dial.high, is_complete)


def generate_events(dial: Dial) -> Iterator[SearchEvent]:
    """The switches in all states, by the most thorough method that the dial has."""
    if isinstance(dial.source, MDP):
        return follow_optimal_policy(dial.source, dial.low, dial.high)
    sample_count = SAMPLE_COUNT // 4 if dial.name == "step" else SAMPLE_COUNT
    return scan_dial(dial, list_samples(dial, sample_count))


def are_simultaneous(dial: Dial, earlier: float, later: float) -> bool:
    """Whether two switches are closer than the search resolves."""
    resolution = 1e-9 if dial.name == "gamma" else 10 * RESOLUTION
    return later - earlier < resolution * min(1, dial.high - dial.low)
