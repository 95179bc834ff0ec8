"""Tables as the textbooks print them, and the same tables computed."""

import json
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np

from ..markov.evaluation import evaluate, uniform_policy
from ..model.arrays import Array
from ..planning.policy_evaluation import policy_evaluation
from ..solvers.solution import solve
from ..worlds.presets import ASSETS, preset
from ..worlds.tiles import Tile
from ..worlds.world import World


@dataclass(frozen=True, eq=False)
class PrintedTable:
    source: str
    world: World  # its gamma is the table's
    policy: str  # "optimal" or "uniform"
    sweeps: int | None  # from zero; None for the limit
    decimals: int
    printed: Array  # (height, width)

    def compute_values(self) -> Array:
        mdp, gamma = self.world.mdp, self.world.gamma
        if self.policy == "optimal":
            values = solve(mdp, gamma).values
        elif self.sweeps is None:
            values = evaluate(mdp, uniform_policy(mdp), gamma)
        else:
            frames = policy_evaluation(mdp, uniform_policy(mdp), gamma)
            values = next(islice(frames, self.sweeps, None)).values
        return values.reshape(self.world.shape)

    def mask_matches(self) -> Array:
        """The cells whose printed number is correct to its last digit."""
        return abs(self.compute_values() - self.printed) <= 0.5 * 10.0**-self.decimals + 1e-12


@cache
def load_printed_tables() -> list[PrintedTable]:
    tables = []
    for case in json.loads((ASSETS / "textbook.json").read_text(encoding="utf-8")):
        world = preset(case["world"])
        changes = case.get("change", {}).get("tiles", {})
        changed = {symbol: Tile(**tile) for symbol, tile in changes.items()}
        world = replace(world, gamma=float(case["gamma"]), tiles={**world.tiles, **changed})
        printed = np.array(case["printed"])
        tables.append(
            PrintedTable(
                case["source"], world, case["policy"], case["sweeps"], case["decimals"], printed
            )
        )
    return tables
