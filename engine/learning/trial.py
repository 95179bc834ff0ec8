"""Statistics of the sampled episodes of one policy."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, stdev

import numpy as np

from ..validation import format_value

ENDINGS = ("goal", "hole", "never")
_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Trial:
    """The episodes of one policy. Each ends in a "goal", in a "hole", or "never" (truncated)."""

    endings: Counter[str]
    returns: list[float]  # discounted, one for each episode
    first_path: list[int]

    def share(self, ending: str) -> tuple[float, float, float]:
        """The fraction of episodes with this ending, and the bounds of its 95% Wilson interval."""
        if ending not in ENDINGS:
            raise ValueError(f"ending must be one of {ENDINGS}, not {format_value(ending)}.")
        n, z = self.endings.total(), _Z_95
        p, denominator = self.endings[ending] / n, 1 + z * z / n
        centre = (p + z * z / (2 * n)) / denominator
        radius = z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2) / denominator
        return p, max(0, min(p, centre - radius)), min(1, max(p, centre + radius))

    def estimate_return(self) -> tuple[float, float, float]:
        """The mean return, and the bounds of its 95% normal interval."""
        mean, n = fmean(self.returns), len(self.returns)
        radius = _Z_95 * stdev(self.returns) / sqrt(n) if n > 1 else np.inf
        return mean, mean - radius, mean + radius
