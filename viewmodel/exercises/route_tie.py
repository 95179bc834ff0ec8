"""The worksheet's exercise on γ: at which value do two routes have the same return?"""

import re
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from ...engine import Dial, Route, route_bands
from ...engine.analysis.routes import get_intended_move
from ...engine.worlds.editing import set_reward
from ...engine.worlds.world import World
from ..formatting import format_number, format_superscript
from ..messages import _
from .notation import format_given

_MAX_DRAWS = 20  # of a version's rewards


class RouteTie(NamedTuple):
    world: World  # without slips
    routes: tuple[Route, Route]  # the optimal one just below `gamma`, and the one just above
    gamma: float
    seed: int

    def list_rewards(self, route: Route) -> list[float]:
        mdp, steps = self.world.mdp, list(zip(route.states, route.actions, strict=False))
        if route.terminated and mdp.active_mask[route.states[-1]]:  # its reward is for leaving it
            steps.append((route.states[-1], 0))
        return [mdp.reward.item(get_intended_move(mdp, state, action)) for state, action in steps]


def create_route_tie(world: World, seed: int) -> RouteTie:
    """On `world` without its slips. A `seed` other than 0 varies the goals' rewards."""
    tiles = {symbol: replace(tile, slip=None) for symbol, tile in world.tiles.items()}
    world, generator = replace(world, tiles=tiles, slip=0.0, wind_noise=0.0), Random(seed)
    goals = [symbol for symbol in world.legend if world.get_role(symbol) == "goal"]
    for _draw in range(_MAX_DRAWS if seed else 1):
        varied = world
        for symbol in goals if seed else ():
            varied = set_reward(varied, symbol, world.get_reward(symbol) * generator.randint(1, 6))
        for lower, upper in pairwise(route_bands(Dial.gamma(varied.mdp))):
            if 0.01 <= lower.high <= 0.995:  # so that two decimals can tell it from 0 and from 1
                return RouteTie(varied, (lower.route, upper.route), lower.high, seed)
    raise ValueError(
        _(
            "Without slips, the optimal route in this world does not change with γ. "
            "Paint a small goal near the start, and a large one far from it."
        )
    )


def _format_power(exponent: int) -> str:
    return format_superscript("γ", exponent) if exponent > 1 else "γ" * exponent


def _format_terms(rewards: list[float], first: int = 0) -> str:
    terms = (format_given(r) + _format_power(t) for t, r in enumerate(rewards, first) if r)
    return re.sub(r"(?<![\d.,])1γ", "γ", " + ".join(terms).replace("+ −", "− ")) or "0"


def format_return(tie: RouteTie, route: Route) -> str:
    """A polynomial in γ. A loop that repeats for ever adds a geometric series."""
    rewards = tie.list_rewards(route)
    first = len(rewards) if route.terminated else route.states.index(route.states[-1])
    if not any(rewards[first:]):
        return _format_terms(rewards)
    loop = (
        f"({_format_terms(rewards[first:], first)}) / (1 − {_format_power(len(rewards) - first)})"
    )
    return f"{_format_terms(rewards[:first])} + {loop}".removeprefix("0 + ")


def list_tie_working(tie: RouteTie) -> list[str]:
    first, second = (format_return(tie, route) for route in tie.routes)
    lines = [_("Route A has the return {formula}.", formula=first)]
    lines += [_("Route B has the return {formula}.", formula=second), f"{first} = {second}"]
    terms = [(t, r) for route in tie.routes for t, r in enumerate(tie.list_rewards(route)) if r]
    if len(terms) == 2 and all(route.terminated for route in tie.routes):
        (early, early_reward), (late, late_reward) = sorted(terms)
        quotient = f"{format_given(abs(early_reward))} / {format_given(abs(late_reward))}"
        lines.append(f"{_format_power(late - early)} = {quotient}")
    conclusion = _(
        "The routes tie at γ = {gamma}. Just below that A is optimal, and just above it B is.",
        gamma=format_number(tie.gamma, 4),
    )
    return [*lines, conclusion]
