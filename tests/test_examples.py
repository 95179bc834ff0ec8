import runpy
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run_example(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run_script(name):
        variables = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        assert (tmp_path / f"{name}.html").exists()
        assert len(variables["figure"].data) == 2
        return SimpleNamespace(**variables)

    return run_script


def test_the_gambler_has_the_values_of_bold_play(run_example):
    solution = run_example("gambler").solution
    assert solution.values[[25, 50, 75]] == approx([0.16, 0.4, 0.64])
    assert np.flatnonzero(solution.best[51]).tolist() == [1, 49]


def test_the_car_rental_has_its_known_values_and_builds_in_200_mb(run_example):
    example = run_example("car_rental")
    assert example.values[[0, 20], [0, 20]] == approx([421.414, 636.990], abs=5e-4)
    assert example.policy[[20, 0, 10], [0, 20, 10]].tolist() == [5, -4, 0]
    tracemalloc.start()
    try:
        engine.MDP.from_arrays(*example.build_arrays())
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_the_inventory_policy_orders_up_to_one_level_below_a_threshold(run_example):
    orders = run_example("inventory").orders
    stocks = np.flatnonzero(orders)
    assert stocks.tolist() == list(range(len(stocks)))
    assert len(set(stocks + orders[stocks])) == 1
