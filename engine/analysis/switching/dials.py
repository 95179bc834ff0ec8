"""A family of problems with one real parameter."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP, check_mdp
from ...model.tables import MAX_REWARD
from ...validation import check_type, check_unit_interval, format_value
from ...worlds.editing import get_varied_slip, vary_slip
from ...worlds.world import World

type DialName = Literal["gamma", "step", "slip"]

MIN_GAMMA, MAX_GAMMA = 1e-6, 1 - 1e-6


@dataclass(frozen=True)
class Dial:
    """A family of problems whose parameter `name` runs from `low` to `high`.

    Build one with `Dial.gamma` or `Dial.of`.
    """

    name: DialName
    low: float
    high: float
    source: MDP | World  # an MDP for "gamma"; otherwise the world whose field `name` varies
    fixed_gamma: float = 0.0

    @staticmethod
    def of(world: World, name: str, gamma: float) -> Dial:
        """The dial for "gamma", or for "step" or "slip" at a fixed γ.

        "slip" is the sideways slip of the map's ice, or of the world if it has none. It keeps its
        `back` and `none`, and its ratio of `left` to `right`. Raises ValueError for any other
        `name`, or for an invalid `world` or `gamma`.
        """
        check_type("world", world, World, " For an MDP, use Dial.gamma(mdp).")
        check_unit_interval("gamma", gamma)
        match name:
            case "gamma":
                return Dial.gamma(world.mdp)
            case "slip":
                slip = get_varied_slip(world)
                limit = max(1 - slip.back - slip.none, 0)
                return Dial("slip", 0.001 * limit, 0.999 * limit, world, float(gamma))
            case "step":
                rewards = map(world.get_reward, set("".join(world.rows)))
                bound = min(2.0 * max(map(abs, (*rewards, world.step))) or 2.0, MAX_REWARD)
                return Dial("step", -bound, bound, world, float(gamma))
        raise ValueError(f'name must be "gamma", "step" or "slip", not {format_value(name)}.')

    @staticmethod
    def gamma(mdp: MDP) -> Dial:
        """The dial of γ, from 1e-6 to 1 − 1e-6. Raises ValueError if `mdp` is not an MDP."""
        check_mdp(mdp)
        return Dial("gamma", MIN_GAMMA, MAX_GAMMA, mdp)

    def build_problem(self, value: float) -> tuple[MDP, float]:
        """The MDP and γ where the parameter is `value`."""
        if isinstance(self.source, MDP):
            return self.source, value
        if self.name == "slip":
            return vary_slip(self.source, value).mdp, self.fixed_gamma
        return replace(self.source, step=value).mdp, self.fixed_gamma

    def sample_values(self, count: int) -> Array:
        """Values from `low` to `high`, denser near γ = 1 and near a step reward of 0.

        Interior values are not round numbers, at which exact ties are common.
        """
        fraction = np.linspace(1, 0, count)
        fraction[1:-1] *= 1 - np.pi * 1e-5
        if self.name == "step":
            centred = 2 * fraction - 1
            fraction = (1 + centred * abs(centred)) / 2
        values = self.high - fraction ** (1.5 if self.name == "gamma" else 1) * (
            self.high - self.low
        )
        values[0] = self.low
        return values


def check_dial(dial: Dial) -> None:
    check_type("dial", dial, Dial, " Use Dial.gamma(mdp) or Dial.of(world, name, gamma).")
