"""Timed calls, which `benchmarks.compare` runs in two versions of gridsweep."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np

from gridsweep import engine
from tests.driver import Driver

from .common import build_lake, build_maze, measure_minimum


def consume_frames(create_frames: Callable[[], Iterator[Any]], count: int) -> None:
    for _ in islice(create_frames(), count):
        pass


def paint_strokes(driver: Driver) -> None:
    """Six different worlds, which is more than a session keeps. It ends as it began."""
    for role, cell in product(("hole", "floor"), ([1, 1], [3, 3], [4, 6])):
        driver.paint_cells(role, cell).wait_for_jobs()


def generate_workloads() -> Iterator[tuple[str, Callable[[], object]]]:
    lake, large = engine.preset("frozen-lake-8x8").mdp, build_lake(100, 2 / 3, 2027)
    costly = replace(large, step=-0.04, tiles={"H": engine.Tile("terminal", -1.0)})
    maze = replace(build_maze(100, 0.2, 2027), step=-1.0)
    yield "build the MDP, 100×100", lambda: replace(large).mdp
    yield "solve, 8×8", partial(engine.solve, lake, 0.99)
    worlds = {"lake": large, "costly holes": costly, "maze with a step cost": maze}
    for (name, world), gamma in product(worlds.items(), (0.99, 1)):
        yield f"solve, 100×100 {name}, γ = {gamma}", partial(engine.solve, world.mdp, gamma)
    arrays = run_path(str(Path(__file__).parents[1] / "examples" / "car_rental.py"))["build_arrays"]
    yield "solve, car rental", partial(engine.solve, engine.MDP.from_arrays(*arrays()), 0.9)
    for name, mdp in (("8×8", lake), ("100×100", large.mdp)):
        frames = partial(engine.value_iteration, mdp, 0.99)
        yield f"100 sweeps, {name}", partial(consume_frames, frames, 100)
    yield "policy iteration, 8×8", lambda: engine.run(engine.policy_iteration(lake, 0.99))
    for learner in (engine.monte_carlo, engine.sarsa, engine.q_learning, engine.dyna_q):
        frames = partial(learner, lake, 0.99)
        yield f"300 episodes of {learner.__name__}", partial(consume_frames, frames, 300)
    for size in (8, 30):
        dial = engine.Dial.gamma(build_lake(size, 0.2, 2027).mdp)
        yield f"route_bands, {size}×{size}", partial(engine.route_bands, dial)
    values = np.round(engine.solve(lake, 0.9).values * 0.9, 4)
    yield "diagnose_values, 8×8", partial(engine.diagnose_values, lake, 0.9, values)
    yield (
        "all the page's work for 6 strokes, 8×8",
        partial(paint_strokes, Driver("frozen-lake-8x8")),
    )


def serve_timings() -> None:
    """Print the names; then time the workload that each line of stdin names."""
    workloads = dict(generate_workloads())
    print(json.dumps(list(workloads)), flush=True)
    for line in sys.stdin:
        print(measure_minimum(workloads[json.loads(line)], seconds=0.1)[0], flush=True)


if __name__ == "__main__":
    serve_timings()
