"""A dial divided into bands, one for each optimal route from the start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...errors import NoLimitError
from ...model.arrays import StateActionArray
from ...model.mdp import MDP
from ...solvers.solution import solve
from ..routes import Route, route
from .dials import Dial, check_dial
from .scan import SearchEvent, list_samples, scan_dial, solve_sample
from .switches import SAMPLE_COUNT, SearchProgress, are_simultaneous, generate_events

# A complete search visits every switch of every state. These sizes keep that to seconds.
_MAX_EXHAUSTIVE_STATES = {"gamma": 1024, "step": 144, "slip": 0}
_MAX_FINE_SCAN_STATES = 400
_COARSE_STRIDE = 12


@dataclass(frozen=True)
class Band:
    """An interval of a dial, from `low` to `high`, in which `route` is the optimal `Route`."""

    low: float
    high: float
    route: Route


def route_bands(dial: Dial, exhaustive: bool | None = None) -> list[Band]:
    """Divide a dial into intervals, one for each optimal route from the start.

    Args:
        dial: A `Dial`.
        exhaustive: Whether to follow every state's switches, as in `search_bands`.

    Returns:
        A list of `Band`s, in ascending order, that covers the whole dial.

    Raises:
        ValueError: `dial` is not a `Dial`.

    >>> dial = engine.Dial.gamma(engine.preset("three-routes").mdp)
    >>> [round(band.high, 3) for band in engine.route_bands(dial)]
    [0.641, 0.924, 1.0]
    """
    for progress in search_bands(dial, exhaustive):
        bands = progress.items
    return list(bands)


def search_bands(dial: Dial, exhaustive: bool | None = None) -> Iterator[SearchProgress[Band]]:
    """The bands closed so far, in steps of about one solve each.

    An `exhaustive` search follows every state's switches. Otherwise it samples the dial, and
    follows only the route's. By default it is exhaustive unless the MDP is large and stochastic.
    Both kinds cover the whole dial.

    Yields a `SearchProgress` of `Band`s. Raises ValueError if `dial` is not a `Dial`.
    """
    check_dial(dial)
    mdp, _ = dial.build_problem(dial.low)
    if exhaustive is None:
        exhaustive = mdp.states <= _MAX_EXHAUSTIVE_STATES[dial.name] or mdp.is_deterministic
    if exhaustive:
        return collect_bands(dial, generate_events(dial))
    sample_count = SAMPLE_COUNT if mdp.states <= _MAX_FINE_SCAN_STATES else SAMPLE_COUNT // 4
    return collect_bands(dial, scan_route(dial, list_samples(dial, sample_count)))


def scan_route(dial: Dial, samples: list[float]) -> Iterator[SearchEvent]:
    """A sampled search that follows only the states of the optimal route."""
    return scan_dial(dial, samples, lambda mdp, greedy_mask: route(mdp, greedy_mask).states)


def collect_bands(dial: Dial, events: Iterator[SearchEvent]) -> Iterator[SearchProgress[Band]]:
    """One step for each event."""
    bands: tuple[Band, ...] = ()
    high, is_complete, previous_route = dial.low, True, None
    for event in events:
        high, is_complete = max(high, event.value), is_complete and event.is_certified
        if event.states or event.value == dial.high:
            # The event's ties are approximate, so they only decide whether to solve exactly.
            new_route = route(event.mdp, (event.greedy_mask & event.mdp.choice_mask).T)
            is_unchanged = event.is_certified and new_route == previous_route
            if bands and (is_unchanged or are_simultaneous(dial, bands[-1].high, event.value)):
                bands = (*bands[:-1], replace(bands[-1], high=event.value))
            else:
                bands, previous_route = _append_band(dial, bands, event.value), new_route
        yield SearchProgress(bands, dial.low, high, high == dial.high, is_complete)


def _append_band(dial: Dial, bands: tuple[Band, ...], high: float) -> tuple[Band, ...]:
    low = bands[-1].high if bands else dial.low
    mdp, greedy_mask = solve_at(dial, (low + high) / 2)
    new_route = route(mdp, greedy_mask)
    if bands and _is_route_kept(bands[-1].route, new_route, mdp, greedy_mask):
        return (*bands[:-1], replace(bands[-1], high=high))
    return (*bands, Band(low, high, new_route))


def _is_route_kept(old: Route, new: Route, mdp: MDP, greedy_mask: StateActionArray) -> bool:
    """Of several tied routes, a band keeps its own."""
    are_direct = all(path.terminated and not path.slips for path in (old, new))
    return old == new or (are_direct and old.is_allowed_by(mdp, greedy_mask))


def estimate_bands(dial: Dial, values: Sequence[float]) -> Iterator[SearchProgress[Band]]:
    """The bands as far as `values` resolve them, for a slider, in steps of one solve each.

    Every `_COARSE_STRIDE`-th value is solved, and then those between two whose routes differ.
    """
    nearby, solved = None, dict[int, tuple[MDP, StateActionArray, Route]]()
    bands: tuple[Band, ...] = ()
    last, index = len(values) - 1, -1
    stack = [last, *reversed(range(0, last, _COARSE_STRIDE))]
    while stack:
        if (end := stack[-1]) not in solved:
            nearby = solve_sample(dial, values[end], nearby)
            mask = (nearby.greedy_mask & nearby.mdp.choice_mask).T
            solved[end] = nearby.mdp, mask, route(nearby.mdp, mask)
        mdp, mask, new_route = solved[end]
        if bands and _is_route_kept(bands[-1].route, new_route, mdp, mask):
            bands, index = (*bands[:-1], replace(bands[-1], high=values[end])), stack.pop()
        elif end == index + 1:
            low = bands[-1].high if bands else dial.low
            bands, index = (*bands, Band(low, values[end], new_route)), stack.pop()
        else:
            stack.append((index + end) // 2)
        yield SearchProgress(bands, dial.low, values[index], not stack, False)


def solve_at(dial: Dial, value: float) -> tuple[MDP, StateActionArray]:
    """The MDP at `value`, and its optimal actions: all actions if its values have no limit."""
    mdp, gamma = dial.build_problem(value)
    try:
        return mdp, solve(mdp, gamma).best
    except NoLimitError:
        return mdp, mdp.choice_mask.T
