import copy
import pickle
from collections import Counter
from itertools import islice
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

from gridsweep import engine
from gridsweep.engine import MDP, environment, load_presets, preset, solve


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("FrozenLake-v1", [0.068891, 0.542026, 0.823529]),
        ("CliffWalking-v1", [-7.458134, -12.247898, -13]),
        ("Taxi-v4", [-1.263323, 6.327464, 7.93]),
    ],
)
def test_start_values_of_gymnasium_environments(name, values):
    mdp = MDP.from_gymnasium(gymnasium.make(name))
    assert [solve(mdp, g).values @ mdp.start for g in (0.9, 0.99, 1)] == approx(values, abs=1e-6)


def test_every_method_runs_on_table_whose_probabilities_differ_by_state():
    random = np.random.default_rng(0)

    def outcomes():
        return [
            (p, random.integers(200), random.normal(), p < 0.05) for p in random.dirichlet([1] * 3)
        ]

    table = [[outcomes() for _ in range(3)] for _ in range(200)]
    mdp = MDP.from_gymnasium(SimpleNamespace(P=table))
    v = solve(mdp, 0.9).values
    q = [
        [sum(p * (r + 0.9 * v[s] * (not end)) for p, s, r, end in a) for a in row] for row in table
    ]
    assert np.max(q, axis=1) == approx(v)
    for frames in (engine.value_iteration(mdp, 0.9, True), engine.policy_iteration(mdp, 0.9)):
        assert engine.run(frames, 1e-10).frames[-1].values == approx(v)
    assert list(islice(engine.q_learning(mdp, 0.9), 5))[-1].counts.any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "no transition table"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (lambda: gymnasium.wrappers.ClipReward(gymnasium.make("Taxi-v4"), 0, 1), "ClipReward"),
        (lambda: SimpleNamespace(P={0: {0: [(0.5, 0, 0, False)]}}), r"P\[0\]\[0\] sum to 0.5"),
        (lambda: SimpleNamespace(P={0: {0: [(1, 0, 0, False)]}, 2: {}}), r"no entry P\[1\]"),
    ],
)
def test_table_that_is_missing_or_incomplete_raises_error(make, message):
    with pytest.raises(ValueError, match=message):
        MDP.from_gymnasium(make())


@pytest.mark.parametrize("name", load_presets())
def test_every_preset_is_gymnasium_environment(name):
    env = gymnasium.make("gridsweep/World-v0", world=preset(name), render_mode="rgb_array")
    check_env(env.unwrapped)
    assert solve(MDP.from_gymnasium(env), 0.9).values == approx(solve(preset(name).mdp, 0.9).values)


@pytest.mark.parametrize(
    ("ours", "theirs", "actions"),
    [
        ("frozen-lake-4x4", "FrozenLake-v1", [0, 1, 2, 3]),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", [0, 1, 2, 3]),
        ("cliff", "CliffWalking-v1", [3, 2, 1, 0]),
    ],
)
def test_presets_have_gymnasiums_own_transitions(ours, theirs, actions):
    def added_up(outcomes):
        total = Counter()
        for p, *outcome in outcomes:
            total[tuple(outcome)] += p
        return dict(total)

    mine, original = environment.WorldEnv(ours).P, gymnasium.make(theirs).unwrapped.P
    for state in np.flatnonzero(preset(ours).mdp.decision_mask):
        for action, same in enumerate(actions):
            assert added_up(mine[state][action]) == approx(added_up(original[state][same]))


def test_trial_interval_contains_exact_probabilities():
    world = preset("frozen-lake-4x4")
    policy = engine.policy_of(solve(world.mdp, 0.99).best)
    trial, exact = environment.try_policy(world, policy), engine.prospects(world.mdp, policy, 100)
    assert (trial.endings.total(), trial.first_path[0]) == (500, 0)
    for ending in ("goal", "hole", "never"):
        _, low, high = trial.share(ending)
        assert high - 0.09 < low < getattr(exact, ending) < high


def test_trial_estimates_return_of_world_without_terminals():
    world = preset("sutton-barto-3-5")
    policy = engine.uniform_policy(world.mdp)
    trial = environment.try_policy(world, policy, episodes=200)
    _, low, high = trial.estimate_return()
    assert high - 2 < low < engine.evaluate(world.mdp, policy, 0.9) @ world.mdp.start < high
    assert trial.share("never")[0] == 1


@pytest.mark.parametrize("copy_env", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_environment_copy_gives_identical_steps(copy_env):
    env = gymnasium.make("gridsweep/World-v0", world="frozen-lake-8x8")
    env.reset(seed=1)
    env.step(2)
    other = copy_env(env)
    assert [env.step(3) for _ in range(30)] == [other.step(3) for _ in range(30)]


@pytest.mark.parametrize("action", [1.7, -1, 4, "1", None])
def test_action_outside_action_space_raises_error(action):
    with pytest.raises(ValueError, match="action must be an integer from 0 to 3"):
        environment.WorldEnv("cliff").step(action)


def test_trial_path_matches_seeded_environment():
    world = preset("frozen-lake-4x4")
    actions = solve(world.mdp, 0.99).best.argmax(axis=1)
    path = environment.try_policy(world, actions, episodes=1, seed=5).first_path
    env = environment.WorldEnv(world)
    assert path == [env.reset(seed=5)[0], *(env.step(actions[state])[0] for state in path[:-1])]
