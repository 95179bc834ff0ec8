"""The searches and evaluations along a dial, for the Discount page and the γ slider's marks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import tee
from typing import NamedTuple

import numpy as np

from ...engine.analysis.returns import PolicySummary, summarize_policy
from ...engine.analysis.routes import Route
from ...engine.analysis.switching.band_values import (
    compute_optimal_policy,
    evaluate_band,
)
from ...engine.analysis.switching.bands import Band, collect_bands, estimate_bands, search_bands
from ...engine.analysis.switching.dials import Dial
from ...engine.analysis.switching.nearby import search_nearby_bands
from ...engine.analysis.switching.switches import (
    SearchProgress,
    Switch,
    collect_switches,
    generate_events,
)
from ...engine.errors import NoLimitError
from ...engine.markov.absorption import Prospects, prospects
from ...engine.markov.evaluation import policy_of
from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP
from ...engine.solvers.solution import solve
from ...engine.worlds.world import World
from ..messages import N_
from ..state.settings import SETTINGS
from ..tasks import Report, Task, Throttle, compute_fraction
from .reference import is_light_problem
from .run_result import NO_ROUTE, find_route

_MAX_QUICK_STATES = 150
_MAX_COMPLETE_SLIDER_STATES = 40
_HIGH_GAMMA = 0.999


class SingleStartDial(Dial):
    """Routes begin at the first start, so every figure beside them must describe that start too."""

    def build_problem(self, value: float) -> tuple[MDP, float]:
        mdp, gamma = super().build_problem(value)
        return _keep_first_start(mdp), gamma


@dataclass(frozen=True)
class DialSetup:
    world: World
    name: str
    gamma: float = 0.0  # fixed, where the dial is not γ

    def build_dial(self) -> Dial:
        if self.name == "gamma":
            return Dial.gamma(_keep_first_start(self.world.mdp))
        return SingleStartDial(**vars(Dial.of(self.world, self.name, self.gamma)))


class ExhaustiveSearch(NamedTuple):
    switches: tuple[Switch, ...]
    bands: SearchProgress[Band]


class DialBoard(NamedTuple):
    values: Array  # or expected visits, and in a terminal the probability of ending there
    action_mask: Array
    route: Route
    no_limit_state: int | None = None


def get_dial_range(dial: Dial) -> tuple[float, float]:
    """The values that a user may choose. A search stops short of the ends of γ and the slip."""
    return (dial.low, dial.high) if dial.name == "step" else (0, round(dial.low + dial.high, 9))


def _keep_first_start(mdp: MDP) -> MDP:
    if np.count_nonzero(mdp.start) <= 1:
        return mdp
    return replace(mdp, start=(np.arange(mdp.states) == mdp.start.argmax()).astype(float))


def _publish_search[Result](
    dial: Dial, steps: Iterator[tuple[float, Result]]
) -> Iterator[Report[Result]]:
    """Each step is the dial value that the search has reached, and its result so far."""
    throttle = Throttle(0.5)
    for high, result in steps:
        fraction = compute_fraction(high - dial.low, dial.high - dial.low)
        if throttle.is_due():
            yield Report(fraction, result)
            throttle.restart_interval()
        else:
            yield Report(fraction)
    yield Report(1.0, result)


def create_bands_task(setup: DialSetup, gamma: float) -> Task[SearchProgress[Band]]:
    """Discount's search. A sampled one takes long above `_HIGH_GAMMA`, so it waits for such a γ."""
    mdp = setup.world.mdp
    is_quick, is_light = has_quick_search(mdp), is_light_problem(mdp, gamma=1)
    is_cut = not is_quick and setup.name == "gamma" and gamma <= _HIGH_GAMMA
    label = N_("Searching for the routes…") * is_quick
    return Task(compute_bands, (setup, is_cut), label, is_light, is_background=not is_quick)


def create_slider_task(world: World, gamma: float) -> Task[SearchProgress[Band]]:
    """The γ slider's colours follow every stroke, so the complete search is only for small maps."""
    setup = DialSetup(world, "gamma")
    if world.mdp.states <= _MAX_COMPLETE_SLIDER_STATES or world.mdp.is_deterministic:
        return replace(create_bands_task(setup, gamma), label="", is_background=True)
    return Task(compute_slider_bands, (setup, gamma <= _HIGH_GAMMA), is_background=True)


def compute_slider_bands(setup: DialSetup, is_cut: bool) -> Iterator[Report[SearchProgress[Band]]]:
    dial = setup.build_dial()
    high = _HIGH_GAMMA if is_cut else dial.high
    values = sorted({min(stop, high) for stop in SETTINGS["gamma"].stops if stop})
    yield from _publish_search(dial, ((step.high, step) for step in estimate_bands(dial, values)))


def has_quick_search(mdp: MDP) -> bool:
    return mdp.states <= _MAX_QUICK_STATES or mdp.is_deterministic


def compute_bands(setup: DialSetup, is_cut: bool) -> Iterator[Report[SearchProgress[Band]]]:
    """The first search, which is sampled where the complete one would take seconds."""
    dial = replace(setup.build_dial(), high=_HIGH_GAMMA) if is_cut else setup.build_dial()
    search = search_bands(dial, exhaustive=None if has_quick_search(setup.world.mdp) else False)
    yield from _publish_search(dial, ((step.high, step) for step in search))


def compute_nearby_bands(setup: DialSetup, value: float) -> Iterator[Report[SearchProgress[Band]]]:
    for result in search_nearby_bands(setup.build_dial(), value):
        yield Report(1.0, result) if result else Report(0.0)


def compute_switches(setup: DialSetup) -> Iterator[Report[ExhaustiveSearch]]:
    """The second search, which follows every state and so finds any band that sampling missed."""
    dial = setup.build_dial()
    first, second = tee(generate_events(dial))
    steps = zip(collect_switches(dial, first), collect_bands(dial, second), strict=True)
    yield from _publish_search(
        dial, ((bands.high, ExhaustiveSearch(found.items, bands)) for found, bands in steps)
    )


def compute_board(
    setup: DialSetup, value: float, shows_visits: bool
) -> Iterator[Report[DialBoard]]:
    mdp, gamma = setup.build_dial().build_problem(value)
    try:
        solution = solve(mdp, gamma)
        outcome = prospects(mdp, policy_of(solution.best)) if shows_visits else None
    except NoLimitError as error:
        no_arrows = np.zeros((mdp.states, mdp.actions), bool)
        yield Report(1.0, DialBoard(np.full(mdp.states, np.nan), no_arrows, NO_ROUTE, error.state))
        return
    values = solution.values
    if outcome:
        values = np.where(outcome.ending > 0, outcome.ending, outcome.visits)
    yield Report(1.0, DialBoard(values, solution.best, find_route(mdp, solution.best)))


def compute_prospects(
    setup: DialSetup, values: tuple[float, ...]
) -> Iterator[Report[dict[float, Prospects]]]:
    """Of the optimal policy at each of the dial's `values` where they can be computed."""
    dial, found = setup.build_dial(), {}
    for value in values:
        with suppress(NoLimitError):
            found[value] = prospects(*compute_optimal_policy(dial, value))
        yield Report(compute_fraction(len(found), len(values)))
    yield Report(1.0, found)


def compute_summary(
    setup: DialSetup, route: Route, policy_value: float, value: float
) -> Iterator[Report[PolicySummary]]:
    """The policy that takes `route` and is optimal at `policy_value`, evaluated at `value`."""
    mdp, gamma = setup.build_dial().build_problem(value)
    policy = _compute_cached_policy(setup, policy_value).copy()
    for state, action in zip(route.states, route.actions, strict=False):
        if policy[state, action]:  # a tied action may lead along another route
            policy[state] = np.arange(mdp.actions) == action
    try:
        yield Report(1.0, summarize_policy(mdp, policy, gamma))
    except NoLimitError:
        yield Report(1.0)


@lru_cache(maxsize=4)
def _compute_cached_policy(setup: DialSetup, value: float) -> Array:
    """A neighbouring route's policy stays the same while the slider moves."""
    return compute_optimal_policy(setup.build_dial(), value)[1]


def compute_band_values(
    setup: DialSetup, band: Band, values: tuple[float, ...]
) -> Iterator[Report[list[float]]]:
    row = []
    for start_value in evaluate_band(setup.build_dial(), band, values):
        row.append(start_value)
        yield Report(compute_fraction(len(row), len(values)))
    yield Report(1.0, row)
