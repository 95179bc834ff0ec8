"""The band at one value of a dial and its two neighbours, by a search outwards from that value."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...model.mdp import MDP
from .bands import Band, collect_bands, scan_route, solve_at
from .dials import Dial
from .scan import list_samples
from .switches import SAMPLE_COUNT, SearchProgress


@dataclass(frozen=True)
class _Ray(Dial):
    """Part of `dial`, with its values multiplied by `sign`, so that an ascending scan descends."""

    dial: Dial = field(kw_only=True)
    sign: int = field(kw_only=True)

    def build_problem(self, value: float) -> tuple[MDP, float]:
        return self.dial.build_problem(self.sign * value)


def search_nearby_bands(dial: Dial, value: float) -> Iterator[SearchProgress[Band] | None]:
    """None after each step of about one solve, and then the result, which is a sampled search's."""
    value, sides = min(max(value, dial.low), dial.high), []
    for sign in (-1, 1):
        samples = sorted(sign * sample for sample in list_samples(dial, SAMPLE_COUNT // 4))
        samples = [sign * value, *(sample for sample in samples if sample > sign * value)]
        ray = _Ray(dial.name, samples[0], samples[-1], dial.source, dial=dial, sign=sign)
        bands: tuple[Band, ...] = ()
        for progress in collect_bands(ray, scan_route(ray, samples)):
            if len(bands := progress.items) >= 2:
                break
            yield None
        sides.append(list(bands))
    below, above = [Band(-one.high, -one.low, one.route) for one in reversed(sides[0])], sides[1]
    if below and above and _is_continued(dial, below[-1], above[0]):
        above[0] = replace(above[0], low=below.pop().low)
    bands = (*below, *above)
    low, high = bands[0].low, bands[-1].high
    yield SearchProgress(bands, low, high, (low, high) == (dial.low, dial.high), False)


def _is_continued(dial: Dial, below: Band, above: Band) -> bool:
    """False only if the search started at a switch."""
    return below.route == above.route or above.route.is_allowed_by(
        *solve_at(dial, (below.low + below.high) / 2)
    )
