"""The engine's slowest jobs, beside release 0.1.0 and the best peer. It needs a git checkout."""

import argparse
import importlib
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import TimeoutError as PoolTimeoutError
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np

from gridsweep import engine

from .common import build_lake, extract_release, measure_minimum, print_header, print_row

SEED = 2029


class Job(NamedTuple):
    gamma: float
    run_job: Callable[[Any, Any, float], object] = lambda package, mdp, gamma: package.solve(
        mdp, gamma
    )


JOBS = {
    "`solve`, γ = 1": Job(1),
    "`solve`, holes cost 1": Job(0.99),
    "`solve`, holes cost 1, γ = 0.9": Job(0.9),
    "`policy_iteration`": Job(
        0.99, lambda package, mdp, gamma: package.run(package.policy_iteration(mdp, gamma))
    ),
    "`route_bands`": Job(
        np.nan, lambda package, mdp, _: package.route_bands(package.Dial.gamma(mdp))
    ),
}


def time_engine(package_name: str, job: str, world: str) -> float:
    package = importlib.import_module(package_name)
    gamma, run_job = JOBS[job]
    return measure_minimum(
        lambda mdp: run_job(package, mdp, gamma), lambda: package.World.parse(world).mdp, seconds=1
    )[0]


def time_peer(job: str, world: str, expected: np.ndarray) -> float:
    """Storm at γ = 1. Otherwise QuantEcon: its policy iteration, or else its best method."""
    from . import peers, storm  # here, since they take seconds to import

    mdp = engine.World.parse(world).mdp
    if JOBS[job].gamma == 1:
        solvers = [storm.prepare_storm(mdp)]
    else:
        problem = peers.convert_to_quantecon(mdp, JOBS[job].gamma)
        problem.solve("mpi", max_iter=1)  # compiles it
        methods = (
            {"pi": max(250, 2 * mdp.shape[0])} if "policy" in job else {"vi": 10**6, "mpi": 10**6}
        )
        solvers = [
            lambda method=method, limit=limit: problem.solve(method, None, peers.EPSILON, limit).v
            for method, limit in methods.items()
        ]
    results = [measure_minimum(solver, seconds=1) for solver in solvers]
    for _, values in results:
        np.testing.assert_allclose(values, expected, rtol=0, atol=1e-7)
    return min(elapsed for elapsed, _ in results)


def run_with_timeout(timeout: float, timer: Callable[..., float], *arguments: object) -> float:
    """The timer's result from a process of its own, or inf after `timeout` seconds."""
    with get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(timer, arguments).get(timeout)
        except PoolTimeoutError:
            return np.inf


def compare_engines(job: str, size: int, slip: float, timeout: float) -> None:
    world = build_lake(size, slip, SEED)
    if "holes" in job:
        world = replace(world, tiles={"H": engine.Tile("terminal", reward=-1)})
    text, measure = world.dumps(), partial(run_with_timeout, timeout)
    current, released = (
        measure(time_engine, name, job, text) for name in ("gridsweep.engine", "old.engine")
    )
    times = [released]
    if "bands" not in job:
        expected = engine.solve(world.mdp, JOBS[job].gamma).values
        times.append(measure(time_peer, job, text, expected))
    cells = [
        f"over {timeout:g} s" if np.isinf(time) else f"{time:,.0f} ({time / current:.1f}×)"
        for time in times
    ]
    print_row(job, size, f"{slip:.2g}", current, *cells)


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 316])
    parser.add_argument("--timeout", type=float, default=40, help="seconds for one measurement")
    options = parser.parse_args()
    with extract_release() as directory:
        sys.path.append(str(directory.parent))
        print_header("job", "size", "slip", "ms", "0.1.0, ms", "peer, ms")
        for job, size in product(JOBS, options.sizes):
            slips = (0, 0.2) if "policy" in job else (0.2,) if "bands" in job else (0.2, 2 / 3)
            for slip in slips if size <= 100 else () if "bands" in job else slips[:1]:
                compare_engines(job, size, slip, options.timeout)


if __name__ == "__main__":
    run_benchmarks()
