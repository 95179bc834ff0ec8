import runpy
import tracemalloc
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import gymnasium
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


def test_gambler_has_values_of_bold_play(run_example):
    solution = run_example("gambler").solution
    assert solution.values[[25, 50, 75]] == approx([0.16, 0.4, 0.64])
    assert np.flatnonzero(solution.best[51]).tolist() == [1, 49]


def test_car_rental_has_its_known_values_and_builds_in_200_mb(run_example):
    example = run_example("car_rental")
    assert example.values[[0, 20], [0, 20]] == approx([421.414, 636.990], abs=5e-4)
    assert example.policy[[20, 0, 10], [0, 20, 10]].tolist() == [5, -4, 0]
    tracemalloc.start()
    try:
        engine.MDP.from_arrays(*example.build_arrays())
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_inventory_policy_orders_up_to_one_level_below_threshold(run_example):
    orders = run_example("inventory").orders
    stocks = np.flatnonzero(orders)
    assert stocks.tolist() == list(range(len(stocks)))
    assert len(set(stocks + orders[stocks])) == 1


def test_recycling_robot_recharges(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    solution = runpy.run_path(str(EXAMPLES / "recycling_robot.py"))["solution"]
    assert solution.values == approx([42.3728813559, 38.1355932203])
    assert solution.best.argmax(axis=1).tolist() == [0, 2]
    assert "recharge" in (tmp_path / "recycling_robot.svg").read_text("utf-8")


def test_blackjack_table_matches_gymnasium_episodes(run_example):
    """Each sampled step is in the table, and has its probability; so has each first state."""
    mdp, env = run_example("blackjack").mdp, gymnasium.make("Blackjack-v1", sab=False).unwrapped
    numbers = {name: state for state, name in enumerate(mdp.state_names)}
    rng, starts, samples = np.random.default_rng(0), np.zeros(mdp.states), defaultdict(list)
    env.reset(seed=0)
    for _ in range(20_000):
        state, terminated = numbers[env.reset()[0]], False
        starts[state] += 1
        while not terminated:
            observation, reward, terminated, *_ = env.step(action := int(rng.random() < 0.6))
            next_state = state if terminated else numbers[observation]
            samples[state, action].append((next_state, reward, terminated))
            state = next_state
    observed, expected = list(starts), list(20_000 * mdp.start)
    for pair, sampled in samples.items():
        outcomes = {outcome[1:]: outcome.probability for outcome in mdp.get_outcomes(*pair)}
        assert set(sampled) <= outcomes.keys()
        observed += [sampled.count(outcome) for outcome in outcomes]
        expected += [probability * len(sampled) for probability in outcomes.values()]
    observed, expected = np.array([observed, expected])[:, np.array(expected) >= 5]
    assert len(expected) > 1000
    assert 0.6 < np.mean((observed - expected) ** 2 / expected) < 1  # about E[1 − p] if it is right
