import pickle
from itertools import islice

import numpy as np
import pytest
from pytest import approx

from gridsweep.engine import EXPERIMENTS


def run_experiment(key, **arguments):
    *_, last = EXPERIMENTS[key](**arguments)
    assert last.fraction == 1
    return {name: curve.y for name, curve in last.series.items()}, last.references


def test_random_walk_errors_after_100_episodes():
    curves, _ = run_experiment("example-6-2")
    errors = [curves[name][100] for name in ("TD(0), α = 0.05", "TD(0), α = 0.1", "MC, α = 0.01")]
    assert errors == approx([0.034, 0.054, 0.095], abs=0.005)


def test_cliff_rewards_in_episodes_200_to_500():
    curves, references = run_experiment("example-6-6", runs=30)
    means = {name: rewards[199:].mean() for name, rewards in curves.items()}
    assert means == approx({"SARSA": -27, "Q-learning": -51, "Expected SARSA": -21}, abs=2)
    assert references == {"v*": -13}


def test_windy_episodes_become_shorter_and_kings_moves_help():
    curves, references = run_experiment("example-6-5", runs=10)
    assert references == {"4 moves": 15, "8 moves": 7}
    lengths = {name: 1000 / (counts[-1] - counts[-21]) for name, counts in curves.items()}
    assert 7 < lengths["8 moves"] < 15 < lengths["4 moves"] < 30


def test_intermediate_n_is_best():
    curves, _ = run_experiment("figure-7-2", runs=8)
    assert min(curves, key=lambda name: curves[name].min()) in ("n = 2", "n = 4", "n = 8")


def test_planning_shortens_episodes_sooner():
    curves, _ = run_experiment("figure-8-2", runs=8)
    first_short_episodes = [np.argmax(curves[f"n = {n}"] < 25) for n in (50, 5, 0)]
    assert np.all(np.diff(first_short_episodes) > 0)


def test_dyna_q_plus_recovers_sooner_from_blocked_path():
    curves, _ = run_experiment("figure-8-4", runs=8)
    gains = {name: rewards[-1] - rewards[40] for name, rewards in curves.items()}
    assert gains["Dyna-Q+"] > 1.5 * gains["Dyna-Q"]


def test_only_dyna_q_plus_finds_shortcut():
    curves, _ = run_experiment("figure-8-5", runs=6)
    lengths = {name: 1000 / (rewards[-1] - rewards[-41]) for name, rewards in curves.items()}
    assert lengths["Dyna-Q+"] < 16 < lengths["Dyna-Q"]  # the longer path has 16 steps


def test_progress_holds_mean_and_standard_error_so_far():
    run = EXPERIMENTS["example-6-5"]
    first, second = (next(run(seed=seed)).series["4 moves"].y for seed in (0, 1))
    progress = next(islice(run(runs=2), 2, None))
    curve = progress.series["4 moves"]
    assert (progress.fraction, curve.run_count) == (0.75, 2)
    assert curve.y == approx((first + second) / 2)
    assert curve.standard_error == approx(abs(first - second) / 2)


@pytest.mark.parametrize("run", EXPERIMENTS.values())
def test_experiment_is_picklable_and_checks_its_arguments(run):
    with pytest.raises(ValueError, match="runs"):
        pickle.loads(pickle.dumps(run))(runs=0)
