"""The engine's slowest jobs, beside its releases and the best peer. It needs a git checkout."""

import argparse
import importlib
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import TimeoutError as PoolTimeoutError
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np

from gridsweep import engine

from . import peers, storm
from .common import (
    RELEASE,
    build_lake,
    build_maze,
    extract_release,
    measure_minimum,
    print_header,
    print_row,
)

COMMITS = ("6f31c1e", RELEASE)
PACKAGES = ("gridsweep.engine", *(f"release_{commit}.engine" for commit in COMMITS))
_SECONDS, _ROUNDS = 0.06, 3  # of repetitions in one turn; and turns, so that load affects all alike
_MAX_REPEATED_MS = 1000  # a slower job averages over changes of load in one turn
_MAX_PEER_ROUNDS = 100  # of 21 sweeps. Rounding errors can keep its values from a fixed point
COSTLY_HOLES = {"tiles": {"H": engine.Tile("terminal", reward=-1)}}


class Job(NamedTuple):
    gamma: float
    rules: dict[str, Any]  # the fields of the world that differ from the default
    slips: tuple[float, ...]
    peer_methods: tuple[str, ...] = ("vi", "mpi")  # QuantEcon's, or "storm"
    algorithm: str = "solve"
    build_world: Callable[[int, float, int], engine.World] = build_lake


JOBS = {
    # No peer solves the first two: their values are infinite, or the sums of 1e30 steps.
    "long-episodes": Job(1, {"step": 0.1}, (0.2,), ()),
    "infinite-values": Job(1, {"step": 0.1}, (0,), ()),
    "maze": Job(0.5, {"step": -1.0}, (0, 0.2), build_world=build_maze),
    "costly-holes": Job(0.9, COSTLY_HOLES, (0.2, 2 / 3)),
    "value-iteration": Job(0.95, {}, (0, 0.2), ("vi",), "value_iteration"),
    "undiscounted": Job(1, {}, (0.2,), ("storm",)),
    "policy-iteration": Job(0.99, {}, (0, 0.2), ("pi",), "policy_iteration"),
}


def time_engine(package_name: str, job: Job, text: str) -> float:
    package = importlib.import_module(package_name)

    def run_job(mdp: Any) -> object:
        result = getattr(package, job.algorithm)(mdp, job.gamma)
        return result if job.algorithm == "solve" else package.run(result, peers.EPSILON)

    return measure_minimum(run_job, lambda: package.World.parse(text).mdp, _SECONDS)[0]


def time_peer(method: str, job: Job, text: str, expected: np.ndarray) -> float:
    mdp = engine.World.parse(text).mdp
    if method == "storm":
        elapsed, values = measure_minimum(storm.prepare_storm(mdp), None, _SECONDS)
    else:
        problem = peers.convert_to_quantecon(mdp, job.gamma)
        limit = 250 if method == "pi" else 10**6  # its policy iteration can cycle on ties
        elapsed, values = measure_minimum(
            lambda: problem.solve(method, None, peers.EPSILON, limit).v, None, _SECONDS
        )
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-7)
    return elapsed


def run_with_timeout(timeout: float, timer: Callable[[], float]) -> float:
    """The timer's result from a forked process, or inf after `timeout` seconds."""
    with get_context("fork").Pool(1) as pool, suppress(PoolTimeoutError):
        return pool.apply_async(timer).get(timeout)
    return np.inf


def compare_engines(name: str, size: int, slip: float, seed: int, timeout: float) -> None:
    job = JOBS[name]
    world = replace(job.build_world(size, slip, seed), **job.rules)
    timers = [partial(time_engine, package, job, world.dumps()) for package in PACKAGES]
    if job.peer_methods:
        arguments = job, world.dumps(), engine.solve(world.mdp, job.gamma).values
        timers += [partial(time_peer, method, *arguments) for method in job.peer_methods]
    best = [run_with_timeout(timeout, timer) for timer in timers]
    for _, index in product(range(1, _ROUNDS), range(len(timers))):
        if best[index] < _MAX_REPEATED_MS:
            best[index] = min(best[index], run_with_timeout(timeout, timers[index]))
    current, *times = best[: len(PACKAGES)]
    times += sorted(best[len(PACKAGES) :])[:1]
    cells = [
        f"over {timeout:g} s" if np.isinf(time) else f"{time:,.1f} ({time / current:.1f}×)"
        for time in times
    ]
    print_row(name, size, f"{slip:.2g}", seed, current, *cells)


def count_peer_errors(name: str, size: int, slip: float, seed: int) -> None:
    """The time and the suboptimal actions of QuantEcon, at each tolerance."""
    job = JOBS[name]
    mdp = replace(job.build_world(size, slip, seed), **job.rules).mdp
    problem = peers.convert_to_quantecon(mdp, job.gamma)
    solve_time, solution = measure_minimum(
        lambda new: engine.solve(new, job.gamma), lambda: replace(mdp)
    )
    cells = []
    for epsilon in (peers.EPSILON, 1e-15, 1e-300):  # the last can run to `_MAX_PEER_ROUNDS`
        solver = partial(problem.solve, "mpi", None, epsilon, _MAX_PEER_ROUNDS)
        elapsed, result = measure_minimum(solver)
        is_suboptimal = mdp.decision_mask & ~solution.best[np.arange(mdp.states), result.sigma]
        cells.append(f"{elapsed:,.1f} ms, {is_suboptimal.sum():,} suboptimal")
    print_row(name, size, f"{slip:.2g}", seed, solve_time, *cells)


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS)[:5])
    parser.add_argument("--sizes", type=int, nargs="+", default=[40, 100])
    parser.add_argument("--seeds", type=int, nargs="+", default=[2029, 2030])
    parser.add_argument("--timeout", type=float, default=25, help="seconds for one measurement")
    options = parser.parse_args()
    for _, timer in peers.generate_timers(build_lake(4, 0.2, 0).mdp, 0.9):
        timer()  # compiles QuantEcon

    with ExitStack() as stack:
        sys.path += [str(stack.enter_context(extract_release(c)).parent) for c in COMMITS]
        for package in PACKAGES:
            importlib.import_module(package)
        print_header("job", "size", "slip", "seed", "ms", *COMMITS, "peer")
        for name, size in product(options.jobs, options.sizes):
            for slip, seed in product(JOBS[name].slips, options.seeds):
                compare_engines(name, size, slip, seed, options.timeout)
    for name in sorted({"costly-holes", "maze"}.intersection(options.jobs)):
        print_header("job", "size", "slip", "seed", "ms", "QuantEcon to 1e-9", "1e-15", "1e-300")
        for case in product(options.sizes, JOBS[name].slips, options.seeds):
            count_peer_errors(name, *case)


if __name__ == "__main__":
    run_benchmarks()
