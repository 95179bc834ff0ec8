"""The scale of a picture: how values become tints, and how many decimals they show."""

import math
from typing import NamedTuple

import numpy as np

from ..model.arrays import Array
from .theme import COLORS, TINT_EXPONENT, split_channels

_ROUND_MANTISSAS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
_MAX_LINEAR_RATIO = 30  # of the largest magnitude to the median; beyond it most tints look like 0


class Scale(NamedTuple):
    """With `low` and `high` at 0 it draws no tints."""

    low: float = 0.0
    high: float = 0.0
    log_floor: float | None = None  # the smallest magnitude of a logarithmic scale
    decimals: int | None = 0  # None selects scientific notation
    label: str = ""  # a scale without one has no colour bar
    palette: str = "positive"  # the theme's colour for the largest value
    end_labels: tuple[str, str] = ("", "")  # in place of `low` and `high`, where values go beyond

    def compute_color(self, value: float) -> str:
        if math.isnan(value):
            return COLORS["unknown"]
        magnitude, limit = abs(value), max(-self.low, self.high)
        if not (magnitude and limit):
            return COLORS["zero"]
        if floor := self.log_floor:
            magnitude, limit = (math.log(x) - math.log(floor) for x in (magnitude, limit))
        weight = min(max(magnitude / limit, 0), 1) ** TINT_EXPONENT
        ends = COLORS["zero"], COLORS["negative" if value < 0 else self.palette]
        pairs = zip(*map(split_channels, ends), strict=True)
        return "#" + bytes(round(a + (b - a) * weight) for a, b in pairs).hex()


def fit_scale(values: Array, can_be_logarithmic: bool = False) -> Scale:
    """The scale of one table. Its ends are round numbers, so that small edits keep the tints."""
    finite = np.append(values[np.isfinite(values)], 0)
    magnitudes = abs(finite[finite != 0])
    if not len(magnitudes):
        return Scale(label="Value")
    typical, largest = float(np.median(magnitudes)), float(magnitudes.max())
    is_whole = largest < 1e6 and not (finite % 1).any()
    is_logarithmic = can_be_logarithmic and typical < largest / _MAX_LINEAR_RATIO
    return Scale(
        round_outwards(finite.min()),
        round_outwards(finite.max()),
        float(magnitudes.min()) if is_logarithmic else None,
        0 if is_whole else choose_decimals(typical, largest),
        "Value",
    )


def round_outwards(value: float) -> float:
    """The nearest number of the form 1, 1.5, 2, 3, … × 10ⁿ that is at least as far from 0."""
    if not 1e-300 < abs(value) < 1e300:
        return float(value)
    exponent = math.floor(math.log10(abs(value)))
    candidates = (float(f"{mantissa}e{exponent}") for mantissa in _ROUND_MANTISSAS)
    return math.copysign(next(x for x in candidates if x >= abs(value) * (1 - 1e-9)), value)


def choose_decimals(typical: float, largest: float) -> int | None:
    """Three digits of the largest value, and two of a typical one; None if that does not fit."""
    decimals = max(2 - max(int(np.log10(largest)), 0), 1 - int(np.floor(np.log10(typical))), 0)
    return None if largest >= 1e6 or typical < 0.003 else min(decimals, 3)
