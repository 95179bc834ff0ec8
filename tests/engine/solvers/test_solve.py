import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gridsweep import engine
from gridsweep.engine import NoLimitError, Tile, World, evaluate, policy_of, solve
from gridsweep.engine.analysis import textbook
from gridsweep.engine.markov.chain import ActionEvaluator
from gridsweep.engine.markov.graph import Graph, find_closed_actions
from gridsweep.engine.solvers import discounted
from gridsweep.engine.solvers.discounted import shift_rewards
from gridsweep.engine.solvers.refinement import refine_values
from gridsweep.engine.worlds.presets import ASSETS
from tests import oracle
from tests.oracle import generate_worlds

HARD = json.loads((Path(__file__).parents[2] / "cases" / "hard.json").read_text("utf-8"))
SOLVER = json.loads((Path(__file__).parents[2] / "cases" / "solver.json").read_text("utf-8"))
TEXTBOOK = json.loads((ASSETS / "textbook.json").read_text("utf-8"))
GAMMAS = st.sampled_from([0, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9999, 1 - 1e-10])


def format_actions(best):
    return ["".join(np.array(list("LDRU."))[: len(row)][row]) for row in best]


def assert_exact(world, gamma):
    values, best = oracle.solve_world(world, oracle.convert_to_fraction(gamma))
    solution = solve(world.mdp, gamma)
    assert_allclose(solution.values, np.array(values, float), rtol=1e-9)
    assert solution.best.tolist() == best


def assert_optimal_actions_attain_values(world, solution):
    moves, rng = oracle.build_transition_table(world), np.random.default_rng(0)
    for _ in range(3):
        actions = (solution.best * rng.uniform(1, 2, solution.best.shape)).argmax(axis=1)
        attained = oracle.evaluate_policy(
            moves, oracle.build_deterministic_policy(moves, actions), oracle.ALMOST_ONE
        )
        assert_allclose(oracle.compute_undiscounted_limit(attained), solution.values, rtol=1e-9)


@pytest.mark.parametrize(
    ("figure", "case"), list(zip(textbook.load_printed_tables(), TEXTBOOK, strict=True))
)
def test_textbook_tables(figure, case):
    assert_allclose(figure.compute_values().ravel(), case["exact"], rtol=1e-10)
    assert figure.mask_matches().all()


@pytest.mark.parametrize("case", HARD, ids=lambda case: case["about"])
def test_ill_conditioned_cases(case):
    world = World.parse(case["world"])
    solution = solve(world.mdp, case["gamma"])
    assert_allclose(solution.values, np.array(case["values"], float), rtol=1e-10)
    if case["gamma"] < 1:
        assert format_actions(solution.best) == case["best"]
    else:
        assert_optimal_actions_attain_values(world, solution)


@given(generate_worlds())
def test_mdp_follows_rules(world):
    for state, actions in enumerate(oracle.build_transition_table(world)):
        for action, outcomes in enumerate(actions):
            actual = [
                (p, None if end else s, r) for p, s, r, end in world.mdp.get_outcomes(state, action)
            ]
            probe = [Fraction(1, 7 + s) for s in range(world.mdp.states)]
            expected = oracle.compute_action_value(outcomes, probe, 1)
            assert oracle.compute_action_value(actual, probe, 1) == pytest.approx(expected)


@settings(max_examples=300)
@given(generate_worlds(), GAMMAS)
def test_solve_matches_exact_fractions(world, gamma):
    assert_exact(world, gamma)


@settings(max_examples=200)
@given(generate_worlds())
def test_solve_at_gamma_one_is_limit_of_exact_fractions(world):
    try:
        solution = solve(world.mdp, 1)
    except NoLimitError:
        assert world.mdp.reward.min() < 0 < world.mdp.reward.max()
        return
    assert_allclose(
        solution.values,
        oracle.compute_undiscounted_limit(oracle.solve_world(world, oracle.ALMOST_ONE)[0]),
        1e-9,
    )
    assert_optimal_actions_attain_values(world, solution)


@given(generate_worlds(), GAMMAS | st.just(1), st.integers(0, 99))
def test_evaluate_matches_exact_fractions(world, gamma, seed):
    assume(gamma != 1 - 1e-10)  # there, γ's own rounding is 1e-6 of 1 − γ
    action_mask = np.random.default_rng(seed).random((world.mdp.states, world.mdp.actions)) < 0.4
    policy = policy_of(action_mask)
    probabilities = [[oracle.convert_to_fraction(p) for p in row] for row in policy.tolist()]
    discount = oracle.ALMOST_ONE if gamma == 1 else oracle.convert_to_fraction(gamma)
    expected = oracle.compute_undiscounted_limit(
        oracle.evaluate_policy(oracle.build_transition_table(world), probabilities, discount)
    )
    try:
        values = evaluate(world.mdp, policy, gamma)
    except NoLimitError:
        assert world.mdp.reward.min() < 0 < world.mdp.reward.max()
    else:
        assert_allclose(values, expected, rtol=1e-9, atol=1e-12)


@given(generate_worlds(), GAMMAS, st.sampled_from([1e-9, 1e9]))
def test_scaling_rewards_keeps_optimal_actions(world, gamma, scale):
    scaled = engine.rescale(world, scale)
    assert solve(scaled.mdp, gamma).best.tolist() == solve(world.mdp, gamma).best.tolist()


@given(generate_worlds(side=14, rewards=(-1.0, -0.04, 0.0)), GAMMAS | st.just(1))
def test_mirrored_world_has_mirrored_actions(world, gamma):
    (height, width), jump = world.shape, world.tiles["J"]
    world = replace(world, tiles={**world.tiles, "G": Tile("terminal", 1.0)})
    slip, ice = (one._replace(left=one.right, right=one.left) for one in map(world.get_slip, ".I"))
    targets = tuple((row, width - 1 - column) for row, column in jump.targets)
    tiles = {**world.tiles, "J": replace(jump, to=targets), "I": Tile("floor", slip=ice)}
    rows = tuple(row[::-1] for row in world.rows)
    walls = [(r, width - 1 - c, side.replace("right", "left")) for r, c, side in world.walls]
    mirrored = replace(world, rows=rows, tiles=tiles, wind=world.wind[::-1], slip=slip, walls=walls)
    best = solve(mirrored.mdp, gamma).best.reshape(height, width, -1)[:, ::-1]
    directions = world.action_directions
    best = best[:, :, [directions.index((down, -right)) for down, right in directions]]
    assert best.reshape(height * width, -1).tolist() == solve(world.mdp, gamma).best.tolist()


@pytest.mark.parametrize("step", [0.0, -1.0])
@pytest.mark.parametrize(("side", "gamma"), [(32, 0.5), (150, 0.1), (150, 0.9999), (40, 1)])
def test_distant_states_have_optimal_actions(side, gamma, step):
    world = replace(engine.random_world(side, side, holes=0), step=step)
    best = np.array(format_actions(solve(world.mdp, gamma).best)).reshape(side, side)
    assert set(best[:-1, :-1].ravel()) == {"DR"}
    assert (set(best[-1, :-1]), set(best[:-1, -1])) == ({"R"}, {"D"})


@pytest.mark.parametrize("pay", ["enter", "leave"])
def test_distant_reward_breaks_tie_with_near_cost(pay):
    rows = (".X" + "." * 38, ".X" + "." * 37 + "G")
    tiles = {"X": Tile("floor", -2.0), ".": Tile("floor", -1.0)}
    assert_exact(World(rows, tiles, pay=pay), 0.1)


@pytest.mark.parametrize(("gamma", "slip"), [(0.1, 0.2), (0.123456789, 0.0123456789)])
def test_refinement_is_exact_with_short_and_with_long_integers(gamma, slip):
    mdp = (world := World(("S.H.", "H...", "...G"), {"H": Tile("terminal", -1 / 3)}, slip=slip)).mdp
    values, best = oracle.solve_world(world, oracle.convert_to_fraction(gamma))
    perturbed = np.array(values, float) * (1 + 1e-9)
    refined, refined_best = refine_values(ActionEvaluator(mdp, gamma), perturbed, digits=100)
    assert_allclose(refined, np.array(values, float), rtol=1e-15)
    assert refined_best.T.tolist() == best


def test_distant_reward_breaks_tie_with_near_risk():
    rows = ("..H" + "." * 27, "." * 29 + "G", "..H" + "." * 27)
    assert_exact(World(rows, {"H": Tile("terminal", -1.0)}, slip=0.2), 0.1)


@pytest.mark.parametrize(
    "text",
    [
        'bump = -5\nmap = "AB"\n[tiles]\nA = {kind="floor",reward=1}\nB = {kind="floor",reward=-1}',
        'step = -1\nmap = "A.....G"\n[tiles]\nA = {kind="floor", reward=1}',
    ],
)
def test_sum_with_no_limit_is_error(text):
    mdp = World.parse(text).mdp
    with pytest.raises(NoLimitError, match=r"row 0, column \d has no limit"):
        solve(mdp, 1)
    with pytest.raises(NoLimitError):
        evaluate(mdp, np.eye(4)[[2] + [0] * (mdp.states - 1)], 1)


@pytest.mark.parametrize("slip", [0, 0.2, 2 / 3, 1])
@pytest.mark.parametrize("gamma", [0.5, 0.99, 0.9999, 1])
def test_on_larger_maps_optimal_actions_attain_values_that_satisfy_bellman(slip, gamma):
    mdp = replace(engine.random_world(23, 31, 0.1, seed=5), slip=slip).mdp
    solution = solve(mdp, gamma)
    assert_allclose(mdp.compute_q(solution.values, gamma).max(axis=0), solution.values, rtol=1e-11)
    assert_allclose(evaluate(mdp, policy_of(solution.best), gamma), solution.values, rtol=1e-8)


@pytest.mark.parametrize("gamma", [-0.1, 1.1, float("nan")])
def test_discount_out_of_range_raises_error(gamma):
    with pytest.raises(ValueError, match="gamma must be from 0 to 1"):
        solve(World.parse("SG").mdp, gamma)


def test_invalid_policy_names_its_cell():
    mdp = World.parse("S.G").mdp
    with pytest.raises(ValueError, match="row 0, column 1"):
        evaluate(mdp, [[1, 0, 0, 0], [0.5, 0, 0, 0], [0, 0, 0, 0]], 0.9)
    with pytest.raises(ValueError, match=r"\(3, 4\)"):
        evaluate(mdp, [0, 1], 0.9)


@pytest.mark.parametrize(
    "case", [case for case in SOLVER if "gamma" in case], ids=lambda case: case["about"]
)
def test_infinities_underflow_and_overflow(case):
    world = World.parse(case["world"])
    solution = solve(world.mdp, case["gamma"])
    if "values" in case:
        assert_allclose(solution.values, np.array(case["values"], float))
        assert_optimal_actions_attain_values(world, solution)
    elif "route_step_count" in case:
        for mdp in (world.mdp, replace(world, step=-1).mdp, replace(world, bump=-1).mdp):
            best = solve(mdp, case["gamma"]).best
            assert len(engine.route(mdp, best).actions) == case["route_step_count"]
            assert (best.sum(axis=1) == mdp.decision_mask).all()
    else:
        assert_exact(world, case["gamma"])


@pytest.mark.parametrize("slip", [0.01, 0.1, 0.5])
def test_positive_step_reward_is_infinite_wherever_end_component_is_reachable(slip):
    for seed in range(40):
        mdp = replace(engine.random_world(10, 5, 0.2, seed), slip=slip, step=0.1).mdp
        safe = find_closed_actions(mdp, mdp.choice_mask, allow_termination=False).any(axis=0)
        solution, expected = solve(mdp, 1), Graph.from_actions(mdp).can_reach(safe)
        assert np.isposinf(solution.values).tolist() == expected.tolist()
        assert_allclose(evaluate(mdp, policy_of(solution.best), 1), solution.values, rtol=1e-9)


def test_loop_that_is_reached_with_probability_that_underflows_is_still_infinite():
    rows = ("H" * 200 + "##", "." * 201 + "X", "H" * 200 + "##")
    mdp = World(rows, {"X": Tile("floor", 1.0)}, slip=0.99, pay="leave").mdp
    moving_right = np.eye(4)[[2] * mdp.states]
    assert np.isposinf(evaluate(mdp, moving_right, 1)[mdp.decision_mask]).all()
    assert np.isposinf(solve(mdp, 1).values[mdp.decision_mask]).all()


def test_exact_values_with_huge_expected_steps():
    world = replace(engine.random_world(10, 5, 0.2, seed=18), slip=0.001, step=0.1)
    expected = np.array(oracle.solve_world(world, 1 - Fraction(1, 10**70))[0], float)
    assert 1e30 < expected.max() < 1e40
    solution = solve(world.mdp, 1)
    assert_allclose(solution.values, expected, rtol=1e-9)
    assert_allclose(evaluate(world.mdp, policy_of(solution.best), 1), expected, rtol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("length", "step"), [(70, 0.1), (200, 0.1), (50, 1e90)])
def test_overflowing_policy_in_corridor(length, step):
    mdp = replace(World(("S" + "." * (length - 2) + "G",)), step=step, slip={"back": 1e-5}).mdp
    assert solve(mdp, 1).values.tolist() == [np.inf] * (length - 1) + [0]
    with pytest.raises(ValueError, match="episodes are so long"):
        evaluate(mdp, [0] * length, 1)


def build_maze(height, width, seed):
    """A binary-tree maze: each room opens downwards or to the right, and a few open both ways."""
    rng = np.random.default_rng(seed)
    cells = np.full((2 * height - 1, 2 * width - 1), "#")
    cells[::2, ::2] = cells[-1] = cells[:, -1] = "."
    choice = rng.random((height - 1, width - 1))
    cells[1::2, :-1:2][choice < 0.53] = cells[:-1:2, 1::2][choice > 0.47] = "."
    cells[0, 0] = "S"
    cells[2 * rng.integers(1, height, 2), 2 * rng.integers(width, size=2)] = "G"
    cells[2, 2] = "#"  # this may cut rooms off from both goals
    return World(tuple(map("".join, cells)))


@pytest.mark.parametrize("gamma", [1e-9, 0.5, 0.99, 0.9999, 1])
@pytest.mark.parametrize("rules", [{}, {"step": -1.0}, {"step": -0.04, "bump": -2.0}])
def test_maze_has_same_solution_from_shortest_paths_as_from_sweeps(gamma, rules, monkeypatch):
    mdps = [replace(build_maze(8 + seed, 16, seed), **rules).mdp for seed in range(3)]
    for mdp in mdps:
        assert discounted.find_maze_actions(mdp, shift_rewards(mdp, 0.5).expected) is not None
    solutions = [solve(mdp, gamma) for mdp in mdps]
    monkeypatch.setattr(discounted, "_MIN_MAZE_STATES", np.inf)
    for mdp, solution in zip(mdps, solutions, strict=True):
        expected = solve(mdp, gamma)
        assert_allclose(solution.values, expected.values, rtol=1e-11, atol=1e-300)
        assert solution.best.tolist() == expected.best.tolist()


@pytest.mark.parametrize("seed", [106, 108])
def test_long_episodes_match_exact_fractions(seed):
    world = replace(engine.random_world(7, 4, 0.25, seed), slip=0.001, step=0.1)
    values, best = oracle.solve_world(world, 1 - Fraction(1, 10**40))
    solution = solve(world.mdp, 1)
    assert solution.values.max() > 1e12
    assert_allclose(solution.values, np.array(values, float), rtol=1e-9)
    assert (solution.best >= best).all()


@pytest.mark.parametrize(
    ("rows", "slip"),
    [
        ("S..H. ..H.H ...HH H...H ....G", 1e-12),
        ("S...H. ....H. H..... HHH... ...H.. ...H.G", 1e-12),
        ("S..H... ..H.... ......H ..H.... ....... ..HH..H H...H.G", 1e-3),
    ],
)
def test_near_tie_that_long_episodes_repeat_is_decided(rows, slip):
    world = World(tuple(rows.split()), step=0.1, slip=slip)
    expected, _ = oracle.solve_world(world, Fraction(1))
    assert_allclose(solve(world.mdp, 1).values, np.array(expected, float), rtol=1e-9)


def check_any_choice_attains_values(mdp):
    solution = solve(mdp, 1)
    for seed in range(3):
        preference = np.random.default_rng(seed).permutation(mdp.actions) + 1
        actions = (solution.best * preference).argmax(axis=1)
        assert_allclose(evaluate(mdp, actions, 1), solution.values, atol=1e-6)


@pytest.mark.parametrize("slip", [0.2, 0.01, 0.001])
@pytest.mark.parametrize("seed", range(6))
def test_any_choice_of_optimal_actions_attains_undiscounted_values(seed, slip):
    check_any_choice_attains_values(replace(engine.random_world(20, 20, 0.15, seed), slip=slip).mdp)


def test_staying_is_not_optimal_where_episodes_are_very_long():
    rows, slip = ("H.G", "..H", "..G", "H..", "..H", "H..", "#.G"), engine.Slip(back=2 / 3)
    world = World(rows, slip=slip, stay=True, wind=(1, 1, 1), wind_noise=0.01)
    check_any_choice_attains_values(world.mdp)


def test_staying_is_not_optimal_where_large_terms_nearly_cancel():
    cells = np.full((9, 15), ".")
    cells[[2, 4, 6, 7], [10, 5, 5, 0]], cells[[3, 4], [11, 9]], cells[-1, -1] = "H", "#", "G"
    rules = {"slip": engine.Slip(none=0.01), "stay": True, "wind_noise": 0.01}
    rows, wind = tuple(map("".join, cells.tolist())), tuple(map(int, "101111000001000"))
    world = World(rows, {"H": Tile("terminal", -100)}, wind=wind, **rules)
    check_any_choice_attains_values(world.mdp)


@pytest.mark.parametrize("length", [100, 127])
def test_distant_reward_decides_actions_in_long_slippery_corridor(length):
    tiles = {"X": Tile("floor", -2.0), ".": Tile("floor", -1.0)}
    assert_exact(World((".X" + "." * (length - 3) + "G",), tiles, slip=2 / 3), 0.5)
