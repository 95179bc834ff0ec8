import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

from gridsweep import engine
from gridsweep.engine import Dial, World, preset, route_bands, solve, switch_points
from gridsweep.engine.analysis.switching.band_values import evaluate_band
from gridsweep.engine.analysis.switching.bands import estimate_bands
from gridsweep.engine.analysis.switching.continuation import find_first_positive
from gridsweep.engine.analysis.switching.series import AdvantageSeries
from tests.oracle import generate_worlds

CASES, SOLVER_CASES = (
    json.loads((Path(__file__).parents[2] / "cases" / name).read_text("utf-8"))
    for name in ("switches.json", "solver.json")
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["world"])
def test_known_switches(case):
    switches = [s for s in switch_points(preset(case["world"]).mdp) if s.gamma >= 0.05]
    assert [s.states for s in switches] == [s["states"] for s in case["switches"]]
    assert [s.gamma for s in switches] == approx([s["gamma"] for s in case["switches"]], abs=1e-6)


def test_step_reward_switches_4x3_world():
    switches = switch_points(Dial.of(preset("russell-norvig"), "step", 1))
    expected = [
        -1.649707,
        -1.564259,
        -0.731138,
        -0.452624,
        -0.084989,
        -0.044833,
        -0.027357,
        -0.022145,
    ]
    assert [switch.at for switch in switches] == approx([*expected, 0], abs=1e-6)


def assert_no_switch_between(dial, values):
    best = [solve(*dial.build_problem(at)).best for at in values]
    assert (np.logical_and.reduce(best).any(axis=1) == best[0].any(axis=1)).all()


@pytest.mark.parametrize("name", ["gamma", "step", "slip"])
def test_policy_changes_at_each_switch_and_nowhere_else(name):
    dial = Dial.of(replace(engine.random_world(6, 6, 0.2, seed=3), slip=0.3), name, 0.9)
    switches = switch_points(dial)
    assert switches
    for switch in switches:
        before, after = (
            solve(*dial.build_problem(switch.at + side)).best for side in (-5e-7, 5e-7)
        )
        assert not (before & after)[switch.states].any()
    for low, high in pairwise([dial.low, *(switch.at for switch in switches), dial.high]):
        assert_no_switch_between(dial, np.linspace(low, high, 6)[1:-1])


@settings(max_examples=60)
@given(generate_worlds())
def test_between_switches_one_policy_stays_optimal(world):
    bounds = [0.1, *(s.gamma for s in switch_points(world.mdp) if 0.1 < s.gamma < 0.99999), 0.99999]
    for low, high in pairwise(bounds):
        assert_no_switch_between(Dial.gamma(world.mdp), np.linspace(low, high, 9)[1:-1])


def test_three_routes_has_three_bands_whose_values_cross_at_switches():
    dial = Dial.gamma(preset("three-routes").mdp)
    near, risky, safe = bands = route_bands(dial)
    assert [near.high, risky.high] == approx([0.641312, 0.923863], abs=1e-6)
    assert near.route.states == (15, 14, 21, 28)
    assert risky.route.states == (15, 16, 17, 18, 19, 20)
    assert len(safe.route.states) == 12
    for left, right in pairwise(bands):
        around = [left.high - 0.01, left.high, left.high + 0.01]
        difference = np.subtract(
            *(list(evaluate_band(dial, band, around)) for band in (left, right))
        )
        assert difference[0] > 0 > difference[2]
        assert difference[1] == approx(0, abs=1e-5)


def test_deterministic_lake_has_no_switch():
    mdp = replace(preset("frozen-lake-8x8"), slip=0).mdp
    assert (switch_points(mdp), len(route_bands(Dial.gamma(mdp)))) == ([], 1)


@pytest.mark.parametrize(
    "case",
    [case for case in SOLVER_CASES if "includes_switches" in case],
    ids=lambda case: case["about"],
)
def test_switches_that_sampling_misses(case):
    dial = Dial.gamma(World.parse(case["world"]).mdp)
    switches = [switch.gamma for switch in switch_points(dial)]
    for expected in case["includes_switches"]:
        assert approx(expected, abs=1e-9) in switches
        assert approx(expected, abs=1e-9) in [band.low for band in route_bands(dial)]


def test_narrow_band_with_slip():
    (case,) = (case for case in SOLVER_CASES if "includes_band" in case)
    *_, progress = engine.search_bands(Dial.gamma(World.parse(case["world"]).mdp))
    assert approx(case["includes_band"], abs=1e-5) in [[b.low, b.high] for b in progress.items]
    assert (progress.low, progress.high, progress.is_complete) == (1e-6, 1 - 1e-6, True)


@pytest.mark.parametrize(
    ("name", "exhaustive", "is_complete"),
    [("gamma", True, True), ("gamma", False, False), ("step", True, True), ("slip", True, False)],
)
def test_search_reports_its_range_and_whether_it_is_complete(name, exhaustive, is_complete):
    dial = Dial.of(preset("book-grid"), name, 0.9)
    *earlier, last = engine.search_bands(dial, exhaustive)
    assert not any(progress.is_finished for progress in earlier)
    assert (last.low, last.high, last.is_finished) == (dial.low, dial.high, True)
    assert last.is_complete == is_complete
    bounds = [bound for band in last.items for bound in (band.low, band.high)]
    assert (bounds[0], bounds[1:-1:2], bounds[-1]) == (dial.low, bounds[2::2], dial.high)


@given(generate_worlds())
def test_series_has_signs_and_ratios_of_advantages(world):
    mdp, rng = world.mdp, np.random.default_rng(0)
    actions = rng.integers(mdp.actions, size=mdp.states)
    expansion = AdvantageSeries(mdp, mdp.step_reward).expand_policy(actions, 0.5, 0.9, 12)
    gamma = 0.5 + expansion.step
    values = engine.evaluate(mdp, mdp.encode_one_hot(actions).T, gamma)
    expected = (mdp.compute_q(values, gamma) - values).ravel() / (abs(mdp.reward).max() or 1)
    actual = expansion.advantage.sum(axis=0)
    is_nonzero = (abs(expected) > 1e-6) & mdp.choice_mask.ravel()
    exponents = np.log(expected[is_nonzero] / actual[is_nonzero]) / np.log(gamma)
    assert exponents == approx(exponents.round(), abs=1e-5)


def test_polynomial_that_is_positive_on_tiny_interval_is_found():
    roots = np.polynomial.polynomial.polyfromroots([0.3, 0.300001])
    assert find_first_positive(-roots[:, None]) == approx(0.3, abs=1e-7)
    assert find_first_positive(-roots[:, None] - [[1e-9], [0], [0]]) is None


def test_slip_dial_keeps_backward_slip():
    world = replace(preset("three-routes"), slip={"back": 0.3})
    dial = Dial.of(world, "slip", world.gamma)
    assert [band.low for band in route_bands(dial)[1:3]] == approx([0.158340, 0.185028], abs=1e-6)
    assert dial.high == approx(0.7, abs=1e-3)


def test_slip_dial_contains_its_world():
    world = replace(preset("three-routes"), slip={"left": 0.15, "right": 0.05, "none": 0.1})
    mdp, _ = Dial.of(world, "slip", 0.9).build_problem(0.2)
    assert mdp.probability == approx(world.mdp.probability)


def test_sampled_bands_cover_whole_gamma_range():
    dial = Dial.gamma(replace(engine.random_world(33, 33, 0.12, seed=77), slip=0.2).mdp)
    bands = route_bands(replace(dial, low=0.9999))
    assert (bands[-1].high, len(bands) > 1) == (dial.high, True)


@pytest.mark.parametrize("seed", range(4))
def test_estimated_bands_agree_with_complete_search(seed):
    mdp = replace(engine.random_world(7, 7, seed=seed), slip=0.3).mdp
    dial, values = engine.Dial.gamma(mdp), np.linspace(0.01, 0.99, 99).tolist()
    *_steps, last = estimate_bands(dial, values)
    exact = engine.route_bands(dial)
    assert last.is_finished and last.items[-1].high == 0.99
    for band in last.items:
        assert band.route == next(one.route for one in exact if one.low < band.high <= one.high)
    for band in last.items[1:]:
        assert any(band.low <= one.low <= band.low + 0.0101 for one in exact)
