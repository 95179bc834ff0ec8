"""`solve` and a sweep, side by side with the peers."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from itertools import islice, product

import numpy as np

from gridsweep import engine

from . import peers
from .common import (
    build_lake,
    build_maze,
    build_open_map,
    measure_interleaved,
    measure_minimum,
    print_header,
    print_row,
)


def compare_solvers(
    build_world: Callable[..., engine.World], size: int, slip: float, gamma: float, seed: int
) -> None:
    world, name = build_world(size, slip, seed), build_world.__name__.removeprefix("build_")
    expected = engine.solve(world.mdp, gamma).values
    results = [(name, timer, *timer()) for name, timer in peers.generate_timers(world.mdp, gamma)]
    correct = [peer for peer in results if np.allclose(peer[3], expected, rtol=0, atol=1e-8)]
    if not correct:
        raise SystemExit(f"No peer agrees with solve on {name} {size}, γ = {gamma}.")
    fastest = sorted(correct, key=lambda peer: peer[2])[:2]
    solve_time, *times = measure_interleaved(
        lambda: measure_minimum(lambda mdp: engine.solve(mdp, gamma), lambda: replace(world).mdp),
        *(peer[1] for peer in fastest),
    )
    peer_time, peer_name = min(
        (min(t, peer[2]), peer[0]) for t, peer in zip(times, fastest, strict=True)
    )
    print_row(
        name,
        size,
        f"{slip:.2g}",
        gamma,
        solve_time,
        peer_time,
        peer_name,
        f"{peer_time / solve_time:.1f}×",
    )


def compare_sweeps(size: int, slip: float, seed: int) -> None:
    mdp = build_lake(size, slip, seed).mdp
    problem, sweeps = peers.convert_to_quantecon(mdp, 0.99), 20

    def create_timer(in_place: bool) -> peers.Timer:
        frames = engine.value_iteration(mdp, 0.99, in_place)
        return lambda: measure_minimum(
            lambda: [next(frames) and None for _ in range(sweeps)], None, 0.1
        )

    values = next(islice(engine.value_iteration(mdp, 0.99), 2, None)).values.copy()
    operator, out = problem.bellman_operator, np.empty(mdp.states)
    np.testing.assert_allclose(operator(operator(np.zeros(mdp.states))), values)
    times = measure_interleaved(
        create_timer(False),
        create_timer(True),
        lambda: measure_minimum(lambda: [operator(values, out) for _ in range(sweeps)], None, 0.1),
    )
    solve_time, in_place, peer_time = (elapsed / sweeps for elapsed in times)
    print_row(
        size,
        f"{slip:.2g}",
        solve_time * 1000,
        peer_time * 1000,
        f"{peer_time / solve_time:.1f}×",
        in_place * 1000,
    )


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 16, 32, 100, 316])
    parser.add_argument("--targets-only", action="store_true")
    options = parser.parse_args()
    for _, timer in peers.generate_timers(build_lake(4, 0.2, 0).mdp, 0.9):
        timer()  # compiles QuantEcon

    print_header("map", "size", "slip", "γ", "solve, ms", "best peer, ms", "which", "ratio")
    for case in product(options.sizes, (0, 0.2, 2 / 3), (0.9, 0.99)):
        compare_solvers(build_lake, *case, options.seed)
    if not options.targets_only:
        for size, slip in product((8, 32, 100), (0, 2 / 3)):
            compare_solvers(build_lake, size, slip, 0.999, options.seed)
        for build_world, size, slip in product((build_open_map, build_maze), (32, 100), (0, 2 / 3)):
            compare_solvers(build_world, size, slip, 0.99, options.seed)

    print_header("size", "slip", "sweep, µs", "QuantEcon, µs", "ratio", "in place, µs")
    for size, slip in product(options.sizes, (0, 2 / 3)):
        compare_sweeps(size, slip, options.seed)


if __name__ == "__main__":
    run_benchmarks()
