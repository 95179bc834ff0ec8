"""What a page says must be true of the run that it shows, at the ends of every control."""

import re
import unicodedata
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridsweep import engine
from gridsweep.engine.analysis.switching import bands, switches
from gridsweep.viewmodel.registry import ALGORITHMS
from gridsweep.viewmodel.results import trial
from gridsweep.viewmodel.results.learner_run import CURVE_HORIZON
from gridsweep.viewmodel.state.settings import DIALS, VIEWS
from tests.driver import Driver, flatten_blocks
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
    plain = unicodedata.normalize("NFKC", text.replace("×10", "e")).replace("−", "-")
    return float(plain.replace(",", "").replace("∞", "inf"))


def collect_facts(driver):
    """From the engine's own answer, and the numbers and arrows that the board was sent."""
    state = driver.state
    call = state.settings.algorithm.factory(state.setup)
    first = next(call.value)
    mdp, gamma = first.mdp, state.settings.gamma
    masks = driver.panel["actionMasks"][-mdp.states :]
    arrows = masks[:, None] >> np.arange(mdp.actions) & 1 > 0
    exact, optimum, shown = (
        engine.runner.target(first),
        engine.solve(mdp, gamma),
        driver.get_values(),
    )
    starts, is_finite = mdp.start > 0, np.isfinite(exact) & np.isfinite(shown)

    def evaluate_arrows():
        return engine.evaluate(mdp, engine.policy_of(arrows), gamma)

    return SimpleNamespace(
        **{"mdp": mdp, "gamma": gamma, "exact": exact, "settings": state.settings},
        agent=call.arguments[0].value,
        frames=call.value,
        last_step=driver.panel["steps"][-1],
        error=abs(shown[is_finite] - exact[is_finite]).max(initial=0),
        magnitude=abs(exact[is_finite]).max(initial=0),
        marked=masks >> 15 > 0,
        is_worse=(arrows > optimum.best).any(axis=1),
        is_optimal=lambda: np.allclose(evaluate_arrows(), optimum.values, 1e-6, 1e-9),
        average_starts=lambda values: mdp.start[starts] @ values[starts],
        optimum=optimum.values,
    )


def is_near(text, value, tolerance=0.006):
    return read_number(text) == pytest.approx(value, rel=tolerance, abs=1e-9)


def has_converged(facts, k):
    return read_number(k) == facts.last_step and facts.error <= 1.01e-3 * facts.magnitude


def check_optimum(facts, count, optimum):
    return read_number(count) == facts.last_step and is_near(
        optimum, facts.average_starts(facts.optimum)
    )


def check_best_fit(facts, error):
    features, mask = facts.agent.features, facts.mdp.decision_mask
    x = np.column_stack([features.compute_values(row) for row in np.eye(features.shape[1])])[mask]
    errors = x @ np.linalg.lstsq(x, facts.exact[mask])[0] - facts.exact[mask]
    expected = np.sqrt(np.mean(errors**2))
    return read_number(error) == pytest.approx(
        expected, rel=0.006, abs=1e-7 * abs(facts.exact).max()
    )


# Every sentence on a run must match one of these patterns, and then pass its check.
CLAIMS = {
    r"The policy is optimal from \w+ \S+, "
    r"and (?:the values converged|stable) at \w+ (\S+)\.": lambda f, k: (
        has_converged(f, k) and f.is_optimal()
    ),
    r"The (?:policy's )?values converged at sweep (\S+)\.": has_converged,
    r"One linear solve gave the policy's values\.": lambda f: f.error <= 1e-5 * f.magnitude,
    r"The run reached its limit of (\S+) sweeps before it converged\.": lambda f, k: (
        read_number(k) == f.settings["cap"]
    ),
    r"The run stopped at sweep (\S+), where Δ < ε, "
    r"but .*? up to (\S+) away from the exact ones\.": lambda f, k, error: (
        read_number(k) == f.last_step and is_near(error, f.error, 0.06)
    ),
    r"(\S+) outlined cells? still ha\w+ an action that is not optimal\.": lambda f, count: (
        read_number(count) == f.marked.sum() and f.is_worse[f.marked].all()
    ),
    r"At γ = 1 the value is (.∞) in (\S+) cell"
    r".*? in each step(?:, for ever)?\.": lambda f, value, count: (
        read_number(count) == (f.exact == read_number(value)).sum()
    ),
    r"No number of sweeps reaches that\.": lambda f: not np.isfinite(f.exact).all(),
    r"After (\S+) episodes?, the greedy policy's value at the start is \S+\. "
    r"The optimal value is (\S+)\.": check_optimum,
    r"After (\S+) episodes?, the RMS error against the exact values is \S+\.": lambda f, count: (
        read_number(count) == f.last_step
    ),
    r"With ε = \S+, the best ε-greedy policy's value at the start is (\S+)\.": lambda f, value: (
        is_near(value, f.average_starts(f.exact))
    ),
    r"Your policy's value at the start is (\S+?)"
    r"(?:, which is (?:\S+ below )?the optimal value)?\.(?= |$)": lambda f, value: is_near(
        value, f.average_starts(f.exact)
    ),
    r"It is optimal in every cell\.": lambda f: f.is_optimal(),
    r"In \S+ cells?, (?:a )?violet arrow.*? > v\(s\)\.": lambda f: not f.is_optimal(),
    r"At γ = 0 only the next reward counts[^.]*\.": lambda f: f.gamma == 0,
    r"At γ = 1 (?:a loop can keep|a delay costs nothing|they tie with)[^.]*\.": lambda f: (
        f.gamma == 1
    ),
    r"Their action values differ by less than[^.]*\.": lambda f: f.marked.any(),
    r"One evaluation did not converge by sweeps[^.]*\.": lambda f: not f.settings["exact"],
    r"The agent explored too little: "
    r"it tried an action of the optimal route (\S+) times?\.": lambda f, count: (
        read_number(count) < 30
    ),
    r"With a constant ε it learns[^.]*\.": lambda f: not f.settings["decay"],
    r"The best fit that these features allow has the error (\S+)\.(?= |$)": check_best_fit,
    r"Cells share their weights, so[^.]*\. Try finer features\.": lambda f: (
        f.settings["features"] != "cells"
    ),
    r"The estimates diverged, so learning stopped in episode (\S+):.*prevent that\.": lambda f, k: (
        engine.run(f.frames, cap=f.last_step).reason == "diverged" and read_number(k) == f.last_step
    ),
    r"At α = 0, no update changes an estimate\.": lambda f: np.array_equal(
        *(frame.values for frame in islice(f.frames, 0, 7, 6)), equal_nan=True
    ),
    r"If a greedy policy never ends, .*? its first (\S+) steps\.": lambda f, count: (
        f.gamma == 1 and read_number(count) == CURVE_HORIZON
    ),
    r"Its estimates still rank the actions wrongly[^.]*\.": lambda f: not f.is_optimal(),
}


def check_claims(driver):
    blocks = flatten_blocks(driver.payload["results"])
    text = " ".join(block["text"] for block in blocks if block["kind"] == "text")
    assert not FORBIDDEN_TEXT.search(" ".join([driver.text, *driver.panel["captions"]]))
    try:
        facts = collect_facts(driver)
    except engine.NoLimitError:
        return
    marks = {mark["kind"] for mark in driver.picture["marks"]}
    assert text
    assert ("∞ in" in text) == (not np.isfinite(facts.exact).all())
    assert ("converged" in marks) == bool(
        re.search("converged at|stable at|linear solve gave", text)
    )
    check_sentences(text, facts)


def check_sentences(text, facts):
    for pattern, check in CLAIMS.items():
        for match in re.finditer(pattern, text):
            assert check(facts, *match.groups()), match[0]
        text = re.sub(pattern, "", text)
    assert not text.strip(), "This sentence has no entry in CLAIMS."


@pytest.mark.parametrize(
    "text", ["The values settled at sweep 32.", "The values converged at sweep 31."]
)
def test_reworded_or_false_sentence_fails(text):
    with pytest.raises(AssertionError):
        check_sentences(text, collect_facts(Driver()))


@pytest.mark.parametrize("method", ALGORITHMS)
@pytest.mark.parametrize("world", engine.load_presets())
def test_claims_hold_at_gamma_bounds(world, method):
    for gamma in (0, 0.999, 1):
        check_claims(Driver(world, method=method, gamma=gamma, **SHORT_RUNS))


@pytest.mark.parametrize("method", ALGORITHMS)
def test_claims_hold_at_parameter_bounds(method):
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


@pytest.fixture(scope="module")
def fewer_samples():
    """Fewer episodes, and fewer values of the slip and the step reward, take the same paths."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (bands, switches):
            patch.setattr(module, "SAMPLE_COUNT", 16)
        patch.setattr(trial, "EPISODE_COUNT", 5)
        yield


@pytest.mark.usefixtures("fewer_samples")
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
def test_pages_build_for_random_worlds_and_settings(world, page, changes):
    driver = Driver(world, page, episodes=3, max_steps=20, compared_runs=2, **changes)
    for kind in ("try_policy", "toggle_manual_control", "move_agent"):
        driver.send_event(kind, value=True, action=1)
    driver.open_all_formats()
    assert driver.state.world == world
    if inspector := driver.payload["inspector"]:
        assert len(inspector["content"]["layoutIndices"]) == len(driver.panel["steps"])


def test_finite_curve_of_infinite_value_is_explained():
    driver = Driver("S..#G\n.....", method="q_learning", gamma=1, episodes=1)
    assert "its curve shows the return of its first 200 steps" in driver.text


@pytest.mark.parametrize(("method", "verb"), [("value_iteration", "estimates"), ("own", "is")])
def test_only_exact_numbers_are_called_values(method, verb):
    description = Driver(method=method).picture["description"]
    assert description.startswith(f"Each number {verb} the value V(s)")
