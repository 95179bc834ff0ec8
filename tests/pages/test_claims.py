"""What a page says must be true of the run that it shows, at the ends of every control."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridsweep import engine
from gridsweep.viewmodel.formatting import format_number
from gridsweep.viewmodel.registry import ALGORITHMS
from gridsweep.viewmodel.state.settings import DIALS, VIEWS
from tests.driver import Driver
from tests.oracle import generate_worlds

# Smaller than the app's limits, to keep the test quick. They take the same paths.
SHORT_RUNS = {"cap": 300, "episodes": 8, "max_steps": 60}
COMPARABLE = [key for key, algorithm in ALGORITHMS.items() if algorithm.is_comparable]
FORBIDDEN_TEXT = re.compile(r"\de[+−-]\d|\b1 (steps|sweeps|cells|episodes)|\bnan\b|\binf\b|[{}]")


def list_extremes(parameter):
    if parameter.choices or isinstance(parameter.default, bool):
        return list(parameter.choices or (False, True))
    return [parameter.low, SHORT_RUNS.get(parameter.name, parameter.high)]


def read_number(text):
    return int(text.replace(",", ""))


def check_claims(driver):
    """Against the engine's own answer, and the numbers and arrows that the board was sent."""
    text, state = driver.text, driver.state
    captions = " ".join(driver.panel["captions"])
    assert not FORBIDDEN_TEXT.search(f"{text} {captions}")
    algorithm, gamma = state.settings.algorithm, state.settings.gamma
    frames = algorithm.factory(state.setup).value
    mdp = (first := next(frames)).mdp
    try:
        exact, optimum = engine.runner.target(first), engine.solve(mdp, gamma)
    except engine.NoLimitError:
        return
    shown, masks = driver.get_values(), driver.panel["actionMasks"][-mdp.states :]
    arrows = masks[:, None] >> np.arange(mdp.actions) & 1 > 0
    is_wrong = (arrows > optimum.best).any(axis=1)
    marks = {mark["kind"] for mark in driver.picture["marks"]}

    assert ("∞ in" in text) == (not np.isfinite(exact).all())
    if algorithm.learns:
        if match := re.search(r"The optimum is (\S+)\.( |$)", text):
            starts = mdp.start > 0
            assert match[1] == format_number(mdp.start[starts] @ exact[starts])
        assert not marks
        return
    if "The policy is optimal" in text or "optimal in every cell" in text:
        assert not is_wrong.any() or (gamma == 1 and algorithm.draws_policy)
    if match := re.search(r"([\d,]+) outlined cell", text):
        assert read_number(match[1]) == is_wrong.sum() == (masks >> 15).sum()
    if "converged" in marks:
        assert not re.search("Stopped by|No number of sweeps", text)
        assert np.array_equal(np.isfinite(shown), np.isfinite(exact))
    elif not algorithm.draws_policy:
        assert re.search("Stopped by|No number of sweeps", text)
    if match := re.search(r"converged at sweep ([\d,]+)", text):
        assert read_number(match[1]) == driver.panel["steps"][-1]
        if gamma < 1:
            tolerance = state.settings["theta"] / (1 - gamma) + 1e-5 * abs(exact).max()
            assert abs(shown - exact).max() <= tolerance


@pytest.mark.parametrize("method", ALGORITHMS)
@pytest.mark.parametrize("world", engine.load_presets())
def test_every_preset_and_method_at_the_ends_of_gamma(world, method):
    for gamma in (0, 0.999, 1):
        check_claims(Driver(world, method=method, gamma=gamma, **SHORT_RUNS))


@pytest.mark.parametrize("method", ALGORITHMS)
def test_every_parameter_at_its_ends(method):
    presets = list(engine.load_presets())
    for index, parameter in enumerate(ALGORITHMS[method].parameters):
        for offset, value in enumerate(list_extremes(parameter)):
            world = presets[(2 * index + offset) % len(presets)]
            changes = SHORT_RUNS | {
                "initial": "random",
                "sample_mean": False,
                parameter.name: value,
            }
            check_claims(Driver(world, method=method, **changes))


@settings(max_examples=150)
@given(
    world=generate_worlds(),
    page=st.sampled_from(["playground"] * 4 + ["discount", "compare"]),
    changes=st.fixed_dictionaries(
        {
            "gamma": st.sampled_from([0, 0.5, 0.9, 1]),
            "method": st.sampled_from(list(ALGORITHMS)),
            "contenders": st.lists(
                st.fixed_dictionaries({"method": st.sampled_from(COMPARABLE)}),
                min_size=2,
                max_size=4,
            ),
            "view": st.sampled_from(list(VIEWS)),
            "dial": st.sampled_from(list(DIALS)),
            "cap": st.sampled_from([0, 40]),
            "cell": st.integers(-1, 20),
            "frame": st.integers(-1, 3),
            "opened": st.sampled_from([0, 0, 1, 2, 100]),
            "substep": st.sampled_from([-1, 0, 1000]),
            "exact": st.booleans(),
            "in_place": st.booleans(),
        }
    ),
)
def test_no_world_and_settings_fail(world, page, changes):
    driver = Driver(world, page, episodes=3, max_steps=20, compared_runs=2, **changes)
    for kind in ("try_policy", "toggle_steering", "steer_agent"):
        driver.send_event(kind, value=True, action=1)
    driver.press_button("Export")
    assert driver.state.world == world
    if inspector := driver.payload["inspector"]:
        assert len(inspector["content"]["layoutIndices"]) == len(driver.panel["steps"])
