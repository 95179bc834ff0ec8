"""The current value of the varied parameter, and the routes that the page shows round it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...engine.analysis.switching.band_values import get_inner_bounds
from ...engine.analysis.switching.bands import Band
from ...engine.analysis.switching.dials import Dial
from ...engine.analysis.switching.switches import SearchProgress
from ...engine.model.arrays import Array
from ...engine.model.tables import MAX_REWARD
from ...viewmodel.formatting import format_number, format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.registry import Parameter
from ...viewmodel.results.dial import DialSetup, get_dial_range
from ...viewmodel.state.rules import get_dial_value
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import DIALS, SETTINGS

_SYMBOLS = {"gamma": "γ", "step": N_("step reward"), "slip": N_("slip")}
_BOARD_COUNT = 3
_STOP_COUNT = 200


class ShownRoute(NamedTuple):
    band_index: int | None  # None where the search has not come yet
    value: float  # at which its board is solved


@dataclass(frozen=True)
class Selection:
    setup: DialSetup
    dial: Dial
    search: SearchProgress[Band] | None
    value: float
    second_value: float | None  # at which the user has asked for one more board

    @property
    def bands(self) -> tuple[Band, ...]:
        return self.search.items if self.search else ()

    @property
    def symbol(self) -> str:
        return translate_text(_SYMBOLS[self.dial.name])

    @property
    def index(self) -> int | None:
        return self.find_band(self.value)

    @property
    def routes(self) -> list[ShownRoute]:
        """The current route, any second value's, and then the nearest others, in order."""
        values = dict.fromkeys(v for v in (self.value, self.second_value) if v is not None)
        routes = [ShownRoute(self.find_band(value), value) for value in values]
        if (current := self.index) is not None:
            others = set(range(len(self.bands))) - {route.band_index for route in routes}
            nearest = sorted(others, key=lambda index: (abs(index - current), -index))
            added = nearest[: _BOARD_COUNT - len(routes)]
            routes += [ShownRoute(index, choose_inner_value(self.bands[index])) for index in added]
        return sorted(routes, key=lambda route: route.value)

    @property
    def indices(self) -> list[int]:
        return sorted({route.band_index for route in self.routes if route.band_index is not None})

    @property
    def parameter(self) -> Parameter:
        """Its slider, which is also the chart's axis."""
        if self.dial.name == "gamma":
            return SETTINGS["gamma"]
        samples = self.dial.sample_values(_STOP_COUNT)
        low, high = get_dial_range(self.dial)
        stops = sorted({min(max(float(f"{value:.3g}"), low), high) for value in samples} | {0.0})
        labels = [stops[0], 0.0 if self.dial.name == "step" else min(0.5, stops[-1]), stops[-1]]
        return replace(
            SETTINGS["gamma"],
            name="left",
            label=DIALS[self.dial.name],
            symbol="",
            low=-MAX_REWARD if self.dial.name == "step" else low,
            high=MAX_REWARD if self.dial.name == "step" else high,
            stops=stops,
            stop_labels=sorted(set(labels)),
            locate_stop=None,
        )

    def locate_values(self, values: Array) -> Array:
        """Their positions along the slider, from 0 to 1."""
        if (parameter := self.parameter).locate_stop:
            return parameter.locate_stop(values)
        return np.interp(values, parameter.stops, np.linspace(0, 1, len(parameter.stops)))

    def find_band(self, value: float) -> int | None:
        """The lower band at a switch. The search stops just short of 0 and 1, so those clip."""
        value = min(max(value, math.nextafter(self.dial.low, math.inf)), self.dial.high)
        return next((i for i, band in enumerate(self.bands) if band.low < value <= band.high), None)

    def clamp_value(self, index: int) -> float:
        """A route's policy is the optimal one at the value in its band nearest the current one."""
        low, high = get_inner_bounds(self.bands[index])
        return min(max(self.value, low), high)

    def find_variant(self, index: int) -> tuple[int, list[int]] | None:
        """The last earlier route through the same cells, and the steps whose actions differ."""
        route = self.bands[index].route
        for other in reversed(range(index)):
            if (earlier := self.bands[other].route).states == route.states:
                pairs = enumerate(zip(route.actions, earlier.actions, strict=True))
                steps = [step for step, (own, old) in pairs if own != old]
                return (other, steps) if steps else None
        return None

    def describe_value(self, value: float) -> str:
        return f"{self.symbol} = {format_setting(value)}"


def create_selection(state: SessionState) -> Selection:
    """Without a search result yet. A value from a link is clamped to the dial's range."""
    world, settings = state.world, state.settings
    setup = DialSetup(world, settings.dial, 0.0 if settings.dial == "gamma" else settings.gamma)
    if settings.dial == "step":  # the range grows to hold any typed reward
        largest = max((abs(one) for one in (settings.left, settings.right) if one), default=0)
        if largest > setup.build_dial().high:
            setup = replace(setup, world=replace(world, step=min(largest, MAX_REWARD)))
    low, high = get_dial_range(dial := setup.build_dial())
    value = settings.gamma if dial.name == "gamma" else settings.left
    value = min(max(get_dial_value(world, dial.name) if value is None else value, low), high)
    second = None if settings.right is None else min(max(settings.right, low), high)
    return Selection(setup, dial, None, float(value), second)


def choose_inner_value(band: Band) -> float:
    """The number with the fewest digits in the middle half of the band."""
    middle = (band.low + band.high) / 2
    candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in candidates if abs(value - middle) <= (band.high - band.low) / 4)


def format_switch(value: float) -> str:
    """Six decimals, as far as the search resolves a switch."""
    if 1e-3 <= abs(value) < 1e6:
        return f"{value:.6f}".replace("-", "−")
    return format_number(round(value, 9))


def format_bound(value: float, bands: tuple[Band, ...]) -> str:
    """With three digits, or as many more as tell it from the other switches and from 1."""
    others = {band.low for band in bands[1:]} | {1.0}
    texts = (format_number(value, digits) for digits in range(3, 8))
    for digits, text in enumerate(texts, start=3):
        if all(format_number(other, digits) != text for other in others - {value}):
            return text
    return format_switch(value)


def name_route(index: int) -> str:
    return _("Route {number}", number=index + 1)
