"""Where the Discount page's two boards stand on the dial, and which switch lies between them."""

from dataclasses import dataclass

from ...engine.analysis.switching.bands import Band
from ...engine.analysis.switching.dials import Dial
from ...viewmodel.formatting import format_number, format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.results.dial import DialSetup
from ...viewmodel.state.rules import get_rule
from ...viewmodel.state.session_state import SessionState

_SYMBOLS = {"gamma": "γ", "step": N_("step reward"), "slip": N_("slip")}


@dataclass(frozen=True)
class Selection:
    setup: DialSetup
    dial: Dial
    bands: tuple[Band, ...]
    values: tuple[float, float]

    @property
    def symbol(self) -> str:
        return translate_text(_SYMBOLS[self.dial.name])

    @property
    def switch_index(self) -> int | None:
        """The band that begins at the switch between the boards, or else nearest the first."""
        low, high = sorted(self.values)

        def measure_distance(index: int) -> tuple[bool, float]:
            switch = self.bands[index].low
            return not low <= switch <= high, abs(switch - self.values[0])

        return min(range(1, len(self.bands)), key=measure_distance, default=None)

    def choose_value(self, band: Band) -> float:
        """A board's value if it is in `band`. Off its route, a policy can change within a band."""
        return next((v for v in self.values if band.low < v < band.high), choose_inner_value(band))

    def describe_value(self, value: float) -> str:
        return f"{self.symbol} = {format_setting(value)}"


def select_values(state: SessionState, setup: DialSetup, bands: tuple[Band, ...]) -> Selection:
    """Until the user moves it, the second board shows the route next to the first board's."""
    dial, settings = setup.build_dial(), state.settings
    low, high = (dial.low, dial.high) if dial.name == "step" else (0, 1)
    first = settings.gamma if dial.name == "gamma" else settings.left
    first = min(max(get_rule(state.world, dial.name) if first is None else first, low), high)
    second = settings.right
    if second is None and len(bands) > 1:
        index = sum(band.low <= first for band in bands[1:])
        second = choose_inner_value(bands[index + 1 if index + 1 < len(bands) else index - 1])
    elif second is None:
        quarter = (high - low) / 4
        second = _choose_round_number(low if first > high - quarter else high - quarter, high)
    return Selection(setup, dial, bands, (float(first), min(max(second, low), high)))


def choose_inner_value(band: Band) -> float:
    return _choose_round_number(band.low, band.high)


def _choose_round_number(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of a range."""
    middle = (low + high) / 2
    candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in candidates if abs(value - middle) <= (high - low) / 4)


def format_switch(value: float) -> str:
    """Six decimals, as far as the search resolves a switch."""
    return (
        f"{value:.6f}".replace("-", "−")
        if 1e-3 <= abs(value) < 1e6
        else format_number(round(value, 9))
    )


def name_route(index: int) -> str:
    return _("Route {number}", number=index + 1)
