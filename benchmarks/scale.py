"""Switch points beside QuantEcon's scan, every feature from Python, and a million states."""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, product
from multiprocessing import get_context

import numpy as np

from gridsweep import engine
from gridsweep.engine import environment

from .common import build_lake, measure_minimum, print_header, print_row

SEED = 2027


def compare_with_scan() -> None:
    from . import peers  # here, so that its libraries do not count in the large maps' memory

    print_header(
        "10×10 map", "slip", "switches", "switch_points, ms", "QuantEcon's scan, ms", "share"
    )
    for seed, slip in product((SEED, SEED + 1), (0, 0.2, 2 / 3)):
        mdp = build_lake(10, slip, seed).mdp
        problem = peers.convert_to_quantecon(mdp, 0.9)

        def scan_gammas(method: str, problem: peers.DiscreteDP = problem) -> None:
            for problem.beta in np.linspace(0.01, 0.999, 1000):
                problem.solve(method, None, peers.EPSILON, 250 if method == "pi" else 10**6)

        problem.solve("mpi")  # compiles it
        search_time, switches = measure_minimum(
            lambda mdp=mdp: engine.switch_points(mdp), seconds=1
        )
        scan_time = min(
            measure_minimum(lambda m=method: scan_gammas(m))[0] for method in ("vi", "mpi", "pi")
        )
        print_row(
            f"seed {seed}",
            f"{slip:.2g}",
            len(switches),
            search_time,
            scan_time,
            f"{search_time / scan_time:.2f}",
        )


def list_features(world: engine.World) -> dict[str, Callable[[], object]]:
    mdp, text = world.mdp, world.dumps()
    policy = engine.policy_of(engine.solve(mdp, 0.9).best)
    return {
        "`World.parse` and `.mdp`": lambda: engine.World.parse(text).mdp,
        "`solve`": lambda: engine.solve(mdp, 0.9),
        "`solve` at γ = 1": lambda: engine.solve(mdp, 1),
        "`evaluate`": lambda: engine.evaluate(mdp, policy, 0.9),
        "`value_iteration`": lambda: engine.run(engine.value_iteration(mdp, 0.9)),
        "the same in place": lambda: engine.run(engine.value_iteration(mdp, 0.9, True)),
        "`policy_iteration`": lambda: engine.run(engine.policy_iteration(mdp, 0.9)),
        "`prospects`": lambda: engine.prospects(mdp, policy),
        "`route_bands`": lambda: engine.route_bands(engine.Dial.gamma(mdp)),
        "`q_learning`, 3,000 episodes": lambda: engine.run(engine.q_learning(mdp, 0.9), cap=3000),
        "`try_policy`, 500 episodes": lambda: environment.try_policy(world, policy),
    }


def time_features() -> None:
    sizes = (4, 32, 100)
    actions = [list_features(build_lake(size, 0.2, SEED)) for size in sizes]
    print_header("ms", *(f"{size}×{size}" for size in sizes))
    for name in actions[0]:
        print_row(name, *(measure_minimum(features[name])[0] for features in actions))


def measure_large_map(side: int) -> list[object]:
    """Run in a process of its own, whose peak memory is then this job's."""
    text = engine.random_world(side, side, 0.1, SEED).dumps().replace("map =", "slip = 0.2\nmap =")
    build, mdp = measure_minimum(lambda: engine.World.parse(text).mdp, seconds=1)
    frames = engine.value_iteration(mdp, 0.99)
    sweep = measure_minimum(lambda: next(islice(frames, 9, None)), seconds=1)[0] / 10
    frames.close()
    start_time = time.perf_counter()
    engine.solve(mdp, 0.99)
    elapsed, peak = (
        time.perf_counter() - start_time,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )
    return [side, build, sweep, build / sweep, elapsed, peak / 1000]


def run_benchmarks() -> None:
    print_header(
        "size", "parse and build, ms", "sweep, ms", "build, in sweeps", "solve, s", "peak, MB"
    )
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for result in pool.map(measure_large_map, (250, 500, 1000)):
            print_row(*result)
    compare_with_scan()
    time_features()


if __name__ == "__main__":
    run_benchmarks()
