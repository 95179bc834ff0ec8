import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gridsweep.engine import MDP, Tile, World, evaluate, paint, random_world, uniform_policy
from gridsweep.engine.markov import chain, linear
from gridsweep.engine.markov.chain import factor_chain
from gridsweep.engine.markov.fronts import lay_out_fronts


def build_world_with_jumps_and_wind(height, width, slip):
    world = paint(random_world(height, width, 0.05), [7, 130, 131], Tile("jump", -1.0, (0, 0)))
    world = paint(world, [90], Tile("jump", 2.0, (height - 1, width - 2)))
    return replace(world, slip=slip, wind=tuple(c % 3 for c in range(width)))


@pytest.mark.parametrize("max_bytes", [10**9, 0], ids=["direct", "by sweeps"])
@pytest.mark.parametrize(
    ("shape", "slip"), [((9, 40), 0.2), ((50, 6), 0.5), ((15, 15), 0), ((33, 29), 0.3)]
)
def test_every_linear_solver_matches_dense_inverse(shape, slip, max_bytes, monkeypatch):
    monkeypatch.setattr(linear, "MAX_FACTOR_BYTES", max_bytes)
    assert_solves_random_policy(build_world_with_jumps_and_wind(*shape, slip).mdp)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("shape", [(1, 300), (300, 1), (2, 90), (3, 65), (17, 16), (34, 33)])
def test_nested_dissection_solves_grids_of_any_shape(shape, moves):
    cells = np.random.default_rng(1).choice(list("...#H"), shape)
    cells[0, 0] = "S"
    assert_solves_random_policy(World(tuple(map("".join, cells)), slip=0.2, moves=moves).mdp)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("shape", [(1, 10_000), (3, 3000), (3000, 3), (100, 100), (130, 70)])
def test_front_layout_memory_bound(shape, moves):
    mdp = World(("." * shape[1],) * shape[0], slip=0.2, moves=moves).mdp
    assert lay_out_fronts(mdp).nbytes < 3000 * mdp.states


@pytest.mark.parametrize("wind", [1, 2, 8, 16])
def test_windy_grid_of_apps_largest_size_is_solved_directly(wind):
    mdp = World(("." * 100,) * 100, slip=0.2, wind=(wind,) * 100).mdp
    assert linear.choose_solver(mdp, is_deterministic=False) is linear.FrontalSolver


def test_layouts_size_bounds_memory_of_its_factorization():
    targets = np.random.default_rng(0).integers(1000, size=(1000, 3))
    mdp = MDP.from_table([[[(1 / 3, target, 1.0, False) for target in row]] for row in targets])
    expected = lay_out_fronts(mdp).nbytes
    tracemalloc.start()
    factor_chain(mdp, np.ones((1, 1000)), 0.9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert expected / 2 < peak < expected


def assert_solves_random_policy(mdp):
    rng = np.random.default_rng(0)
    policy = mdp.encode_one_hot(rng.integers(mdp.actions, size=mdp.states))
    dense = np.zeros((mdp.states, mdp.states + 1))
    np.add.at(dense, (np.arange(mdp.states), mdp.successor), mdp.moves.weight_by_policy(policy))
    inverse = np.linalg.inv(np.eye(mdp.states) - 0.97 * dense[:, :-1])
    b, solver = rng.random(mdp.states), factor_chain(mdp, policy, 0.97)
    assert_allclose(solver.solve(b), inverse @ b, rtol=1e-11)
    assert_allclose(solver.solve_transposed(b), b @ inverse, rtol=1e-11)
    columns = b[:, None] * (rng.random((mdp.states, 3)) < [0, 0.01, 0.1])
    expected = [solver.solve(column) for column in columns.T]
    assert_allclose(solver.solve_columns(columns).T, expected, rtol=1e-12)


@pytest.mark.parametrize("length", [60, 300])
def test_absorption_probability_with_huge_expected_steps(length):
    mdp = World(("." * length + "G",)).mdp
    mostly_left = np.tile([0.8, 0, 0.2, 0], (mdp.states, 1))
    assert_allclose(evaluate(mdp, mostly_left, 1)[:-1], 1, rtol=1e-12)


def test_random_walk_expected_steps():
    mdp = World(("G" + "." * 199 + "G",), {"G": Tile("terminal", -1.0)}, step=-1.0).mdp
    from_left = np.arange(201)
    assert_allclose(
        evaluate(mdp, uniform_policy(mdp), 1), -2 * from_left * (200 - from_left), 1e-11
    )


@pytest.mark.parametrize("seed", range(4))
def test_nested_dissection_solves_table_with_random_transitions(seed):
    rng, size = np.random.default_rng(seed), 150 + 37 * seed
    table = [
        [[(0.5, target, 1.0, False) for target in rng.integers(size, size=2)]] for _ in range(size)
    ]
    mdp, b = MDP.from_table(table), rng.random(size)
    solver = factor_chain(mdp, np.ones((1, size)), 0.9)
    inverse = np.linalg.inv(np.eye(size) - 0.9 * mdp.to_arrays()[0][:-1, 0, :-1])
    assert isinstance(solver, linear.FrontalSolver)
    assert_allclose(solver.solve(b), inverse @ b, rtol=1e-11)
    assert_allclose(solver.solve_transposed(b), b @ inverse, rtol=1e-11)


@pytest.mark.parametrize("afterstate_count", [1, 7, 90])
def test_dense_table_with_shared_afterstates_needs_no_factorization(afterstate_count, monkeypatch):
    rng, states = np.random.default_rng(afterstate_count), np.arange(30)
    p = rng.dirichlet(np.ones(30), afterstate_count)[rng.integers(afterstate_count, size=(30, 3))]
    r, actions = rng.random((30, 3)), rng.integers(3, size=30)
    monkeypatch.delattr(chain, "factor_chain")
    evaluator = chain.ActionEvaluator(MDP.from_arrays(p, r), 0.9)
    expected = np.linalg.solve(np.eye(30) - 0.9 * p[states, actions], r[states, actions])
    assert_allclose(evaluator.evaluate_actions(actions, r[states, actions]), expected, rtol=1e-12)
