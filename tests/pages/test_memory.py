"""What one session keeps is bounded, on the inputs that keep the most."""

import gc
import tracemalloc
from dataclasses import replace

import pytest

from gridsweep import engine
from tests.driver import Driver

LARGEST_WORLD = replace(engine.random_world(100, 100, 0.1, 1), slip=2 / 3, moves=8)
CORRIDOR = engine.World(("S" + "." * 29, *["#" * 29 + "."] * 28, "G" + "." * 29))


@pytest.mark.parametrize(
    ("world", "changes"),
    [
        (LARGEST_WORLD, {"gamma": 0.99999, "theta": 1e-15, "cap": 4000}),
        (LARGEST_WORLD, {"method": "truncated", "gamma": 0.99999, "theta": 1e-15}),
        (LARGEST_WORLD, {"method": "double_q_learning", "episodes": 10_000, "max_steps": 2}),
        (CORRIDOR, {"method": "dyna_q", "episodes": 30}),
    ],
)
def test_run_memory_limit(world, changes):
    tracemalloc.start()
    try:
        driver = Driver(world, **changes)
        gc.collect()
        retained, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(driver.panel["steps"]) > 10
    assert retained < 128e6
