"""The checker against programs and hand work as students write them, with and without mistakes."""

from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import count

import gymnasium
import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine import MDP, World, diagnose_policy, diagnose_values, preset, solve
from gridsweep.engine.analysis.diagnosis.problem import mask_reachable
from tests.case_files import load_cases

LAKE, ROUTES = preset("frozen-lake-4x4").mdp, preset("three-routes").mdp


def round_by_hand(value, decimals):
    return float(Decimal(f"{value:.10f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


def run_program(
    mdp, gamma, theta=0, sweeps=None, mistake=None, decimals=None, actions=None, v=None
):
    """Value iteration, or the evaluation of `actions`, until Δ < `theta` or for `sweeps` sweeps."""
    table = [[mdp.get_outcomes(s, a) for a in range(mdp.actions)] for s in range(mdp.states)]
    values = [0.0] * mdp.states if v is None else list(v)
    discount = 1 if mistake == "missing_discount" else gamma
    scale = gamma if mistake == "discounted_reward" else 1
    for sweep in count(1):
        previous = values.copy()
        read = values if mistake == "in_place" else previous
        for state, rows in enumerate(table):
            q = [
                sum(p * (scale * r + discount * read[s] * (not done)) for p, s, r, done in row)
                for row in rows
            ]
            value = max(q) if actions is None else q[actions[state]]
            values[state] = value if decimals is None else round_by_hand(value, decimals)
        if sweep == sweeps or abs(np.subtract(values, previous)).max() < theta:
            return np.array(values)


def run_policy_iteration(mdp, gamma, theta):
    actions, values = np.zeros(mdp.states, int), None
    while True:
        values = run_program(mdp, gamma, theta, mistake="in_place", actions=actions, v=values)
        q = mdp.compute_q(values, gamma)
        is_better = q.max(axis=0) > q[actions, np.arange(mdp.states)] + 1e-12
        if not is_better.any():
            return values
        actions = np.where(is_better, q.argmax(axis=0), actions)


def create_random_problem(seed):
    rng = np.random.default_rng(seed)
    world = replace(
        engine.random_world(3, 4, holes=0.2, seed=seed),
        slip=float(rng.choice([0, 0.2, 2 / 3])),
        step=float(rng.choice([0, -0.04, -1])),
        pay=str(rng.choice(["enter", "leave"])),
    )
    return world.mdp, float(rng.choice([0.5, 0.9, 0.95])), rng


@pytest.mark.parametrize("case", load_cases("homework"), ids=lambda case: case["about"])
def test_program_cases(case):
    mdps = [MDP.from_gymnasium(gymnasium.make(case["environment"]))]
    for mdp in mdps + [LAKE] * (mdps[0].states == 16):
        policy = engine.uniform_policy(mdp) if case.get("policy") else None
        for values in (case["values"], np.round(case["values"], 4)):
            diagnosis = diagnose_values(mdp, case["gamma"], values, policy=policy)
            assert diagnosis.cause == case["cause"]
            assert diagnosis.state == 2 or diagnosis.cause != "unknown"
            assert ("correct" in diagnosis.message) == diagnosis.is_correct


@pytest.mark.parametrize("seed", range(16))
def test_correct_programs_are_accepted(seed):
    mdp, gamma, rng = create_random_problem(seed)
    theta, actions = float(rng.choice([1e-2, 1e-3, 1e-6])), rng.integers(4, size=mdp.states)
    for values in (
        run_program(mdp, gamma, theta),
        run_program(mdp, gamma, theta, mistake="in_place"),
        run_policy_iteration(mdp, gamma, theta),
    ):
        for table in (values, mdp.compute_q(values, gamma).T):
            for given in (table, table.round(3), table.astype("float32")):
                assert diagnose_values(mdp, gamma, given, theta=theta).is_correct
    values = run_program(mdp, gamma, theta, actions=actions)
    assert diagnose_values(mdp, gamma, values, theta=theta, policy=actions).is_correct


@pytest.mark.parametrize("seed", range(16))
def test_hand_rounding_is_accepted(seed):
    mdp, gamma, rng = create_random_problem(seed)
    sweep, decimals = int(rng.integers(1, 8)), int(rng.integers(1 + (mdp.step_reward == -0.04), 4))
    values = run_program(mdp, gamma, sweeps=sweep, decimals=decimals)
    assert diagnose_values(mdp, gamma, [f"{v:.{decimals}f}" for v in values], sweep).is_correct
    values = run_program(mdp, gamma, 1e-9, sweeps=500, decimals=2)
    assert diagnose_values(mdp, gamma, [f"{v:.2f}" for v in values]).is_correct


@pytest.mark.parametrize("seed", range(16))
def test_value_beyond_tolerance_is_rejected(seed):
    mdp, gamma, rng = create_random_problem(seed)
    state = rng.choice(np.flatnonzero(mask_reachable(mdp) & mdp.decision_mask))
    error = rng.choice([-1, 1]) * (np.arange(mdp.states) == state)
    values = solve(mdp, gamma).values + error * (2e-3 + 1e-3 / (1 - gamma))
    diagnosis = diagnose_values(mdp, gamma, values)
    assert np.flatnonzero(diagnosis.wrong_states).tolist() == [state]
    values = run_program(mdp, gamma, sweeps=3) + error * 0.03
    assert diagnose_values(mdp, gamma, [f"{v:.2f}" for v in values], 3).state == state


@pytest.mark.parametrize("mistake", [None, "in_place", "missing_discount", "discounted_reward"])
def test_mistakes_under_hand_rounding(mistake):
    values = run_program(ROUTES, 0.9, sweeps=3, decimals=2, mistake=mistake)
    assert mistake or values[7] == 0.42
    assert diagnose_values(ROUTES, 0.9, values, 3).cause == mistake


def test_stopping_distance_and_early_stop():
    assert (
        "within 0.0064 of the optimum"
        in diagnose_values(LAKE, 0.9, run_program(LAKE, 0.9, 1e-3)).message
    )
    for mistake in (None, "in_place"):
        diagnosis = diagnose_values(LAKE, 0.9, run_program(LAKE, 0.9, sweeps=7, mistake=mistake))
        assert (diagnosis.cause, diagnosis.matched_sweep) == ("stopped_early", 7)
        assert "sweep 7" in diagnosis.message
    diagnosis = diagnose_values(LAKE, 0.9, run_program(LAKE, 0.9, sweeps=7), sweep=2)
    assert (diagnosis.cause, diagnosis.matched_sweep) == ("sweep_offset", 7)


def test_small_rewards():
    mdp = replace(LAKE, reward=LAKE.reward * 1e-4)
    exact = solve(mdp, 0.9).values
    assert diagnose_values(mdp, 0.9, exact).is_correct
    for values in (0 * exact, 2 * exact, 0.9 * exact, exact[::-1] * mdp.decision_mask):
        assert not diagnose_values(mdp, 0.9, values).is_correct


@pytest.mark.parametrize("theta", [1e-3, 1e-4, 1e-8])
def test_mistake_that_fits_better_is_named(theta):
    undiscounted, right = (run_program(LAKE, gamma, theta) for gamma in (1, 0.999))
    for decimals in (12, 4) if theta == 1e-3 else (12, 4, 2):
        assert (
            diagnose_values(LAKE, 0.999, undiscounted.round(decimals)).cause == "missing_discount"
        )
        assert diagnose_values(LAKE, 0.999, right.round(decimals)).is_correct
    assert diagnose_values(LAKE, 0.999, run_policy_iteration(LAKE, 0.999, theta)).is_correct


def test_small_residual_far_from_exact_values_is_wrong():
    diagnosis = diagnose_values(World.parse("S..G").mdp, 0.9999, ["5.00", "5.00", "5.00", "0"])
    assert diagnosis.wrong_states.tolist() == [True, True, True, False]


def test_undiscounted_tables():
    assert diagnose_values(LAKE, 1, run_program(LAKE, 1, 1e-3)).is_correct
    corridor = World.parse("S..G").mdp
    assert not diagnose_values(corridor, 1, [5.0, 5, 5, 0]).is_correct  # its residual is 0
    assert diagnose_values(corridor, 0.9999, [1, 1, 1, 0]).cause == "missing_discount"


@pytest.mark.parametrize(
    ("pay", "values", "sweep", "cause"),
    [
        ("enter", [0.729, 0.81, 0.9, 1], None, "reward_timing"),
        ("leave", [0.81, 0.9, 1, 0], None, "reward_timing"),
        ("enter", [1.539, 1.71, 1.9, 1], None, "terminal_counted_twice"),
        ("leave", [1.539, 1.71, 1.9, 1], None, "terminal_counted_twice"),
        ("enter", [0, 0, 1.9, 1], 1, "terminal_counted_twice"),
        ("enter", [8.1, 9, 10, 10], None, "missing_termination"),
        ("leave", [7.29, 8.1, 9, 10], None, "missing_termination"),
        ("enter", [0.81, 0.9, 1, 1], None, None),
        ("enter", [0.81, 0.9, 1, "G"], None, None),
        ("enter", [0.81, 0.9, 1, 0.5], None, "unknown"),
    ],
)
def test_terminal_conventions(pay, values, sweep, cause):
    diagnosis = diagnose_values(World(("S..G",), pay=pay).mdp, 0.9, values, sweep)
    assert diagnosis.cause == cause
    assert ("by convention" in diagnosis.message) == (values == [0.81, 0.9, 1, 1])


def test_walls_and_unreachable_cells_are_ignored():
    assert diagnose_values(
        World.parse("S.G#.").mdp, 0.9, [0.9, 1, 0, "wall", -99.123456]
    ).is_correct


def test_q_at_sweep_in_both_conventions():
    for sweeps, is_correct in ((1, False), (2, True), (3, True), (4, False)):
        q = LAKE.compute_q(run_program(LAKE, 0.9, sweeps=sweeps), 0.9).T
        assert diagnose_values(LAKE, 0.9, q, 3).is_correct == is_correct
    q = solve(LAKE, 0.9).q.copy()
    q[4, 2] += 0.1
    assert "row 1, column 0, action 2" in diagnose_values(LAKE, 0.9, q.reshape(4, 4, 4)).message


@pytest.mark.parametrize("seed", range(16))
def test_any_optimal_policy_is_accepted(seed):
    mdp, gamma, rng = create_random_problem(seed)
    best = solve(mdp, gamma).best
    actions = (best * rng.random(best.shape)).argmax(axis=1)
    assert diagnose_policy(mdp, gamma, actions).is_correct
    for state, action in np.argwhere(~best & (mask_reachable(mdp) & mdp.decision_mask)[:, None])[
        :1
    ]:
        actions[state] = action
        assert diagnose_policy(mdp, gamma, actions).state == state


def test_policy_loss_and_undiscounted_ties():
    mdp = World.parse("S..G").mdp
    assert (
        "Action 0 has q = 0.125, so it loses 0.375"
        in diagnose_policy(mdp, 0.5, [2, 0, 2, 0]).message
    )
    assert diagnose_policy(mdp, 1, [2, 0, 2, 0]).state == 1  # it loops
    assert diagnose_policy(World.parse("S.\n.G").mdp, 1, [1, 0, 2, None]).is_correct  # a detour


def test_unreachable_error_is_remarked():
    values = solve(ROUTES, 0.9).values + (np.arange(35) == 30)
    assert "Unreachable states were not checked" in diagnose_values(ROUTES, 0.9, values).message
