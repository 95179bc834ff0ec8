"""`solve` at 100×100 with thin walls, ice or a jump to two cells, beside one slip everywhere."""

import argparse
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from gridsweep import engine

from .common import build_lake, measure_interleaved, measure_minimum, print_header, print_row

SIZE, SLIP = 100, 0.5


def time_solve(world: engine.World, gamma: float) -> tuple[float, object]:
    """Each run has a new MDP, so that it cannot reuse the layout of a factorization."""
    return measure_minimum(lambda mdp: engine.solve(mdp, gamma), lambda: replace(world).mdp, 0.1)


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    rng, lake = np.random.default_rng(seed), build_lake(SIZE, SLIP, seed)
    positions = rng.integers(0, [SIZE, SIZE, 2], (1500, 3)).tolist()
    walls = [(row, column, ("right", "down")[side]) for row, column, side in positions]
    is_floor = np.array(list("".join(lake.rows))) == "F"
    jump = engine.Tile("jump", to=tuple(divmod(int(s), SIZE) for s in np.flatnonzero(is_floor)[:2]))

    def paint_share(world: engine.World, share: float, tile: engine.Tile) -> engine.World:
        return engine.paint(world, is_floor & (rng.random(SIZE * SIZE) < share), tile)

    dry, ice = replace(lake, slip=0, walls=walls), engine.Tile("floor", slip=SLIP)
    worlds = {
        "thin walls": replace(lake, walls=walls),
        "thin walls, 5% ice": paint_share(dry, 0.05, ice),
        "thin walls, 50% ice": paint_share(dry, 0.5, ice),
        "1% jumps to two cells": paint_share(lake, 0.01, jump),
    }
    print_header("rules", "step", "γ", "ms", "one slip, ms", "ratio")
    for (name, world), step, gamma in product(worlds.items(), (0.0, -0.04), (0.9, 0.99, 1)):
        timers = (partial(time_solve, replace(one, step=step), gamma) for one in (world, lake))
        own, plain = measure_interleaved(*timers)
        print_row(name, str(step), str(gamma), own, plain, f"{own / plain:.1f}×")


if __name__ == "__main__":
    run_benchmarks()
