"""Jack's car rental: the memory to build it, and `solve` beside QuantEcon's methods."""

import runpy
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from quantecon.markov import DiscreteDP

from gridsweep import engine

from .common import measure_interleaved, measure_minimum, print_header, print_row
from .peers import EPSILON

GAMMA = 0.9


def load_arrays() -> tuple[np.ndarray, np.ndarray]:
    path = Path(__file__).parents[1] / "examples" / "car_rental.py"
    return runpy.run_path(str(path))["build_arrays"]()


def measure_peak_megabytes(build: Callable[[], object]) -> float:
    tracemalloc.start()
    build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run_benchmarks() -> None:
    p, r = load_arrays()
    states, actions = np.nonzero(np.isfinite(r))
    table: list[dict[int, list[tuple[float, int, float, bool]]]] = [{} for _ in r]
    for s, a in zip(states.tolist(), actions.tolist(), strict=True):
        table[s][a] = [(x, t, r.item(s, a), False) for t, x in enumerate(p[s, a].tolist())]
    print_header("constructor", "ms", "peak, MB")
    for build in (partial(engine.MDP.from_arrays, p, r), partial(engine.MDP.from_table, table)):
        print_row(build.func.__name__, measure_minimum(build)[0], measure_peak_megabytes(build))

    mdp = engine.MDP.from_arrays(p, r)
    values = engine.solve(mdp, GAMMA).values
    forms = {
        "product form": DiscreteDP(r, p, GAMMA),
        "pair form": DiscreteDP(r[states, actions], p[states, actions], GAMMA, states, actions),
    }
    solvers = {"solve": partial(engine.solve, mdp, GAMMA)}
    for form, problem in forms.items():
        for method in ("pi", "mpi"):
            solver = partial(problem.solve, method, None, EPSILON)
            np.testing.assert_allclose(solver().v, values, rtol=0, atol=1e-8)
            solvers[f"QuantEcon {method.upper()}, {form}"] = solver
    print_header("method", "ms")
    times = measure_interleaved(*(partial(measure_minimum, solver) for solver in solvers.values()))
    for name, milliseconds in zip(solvers, times, strict=True):
        print_row(name, milliseconds)


if __name__ == "__main__":
    run_benchmarks()
