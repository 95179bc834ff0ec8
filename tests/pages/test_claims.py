"""What a page says must be true of the run that it shows, at the ends of every control."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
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
from tests.oracle import build_transition_table, generate_worlds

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
    return float(plain.replace(",", "").replace("∞", "inf").replace("undefined", "nan"))


@cache
def build_arrays(world):
    """P as (S, A, S), and the expected reward and its magnitude as (S, A), from the oracle."""
    table = build_transition_table(world)
    shape = len(table), len(table[0])
    transitions, rewards, magnitudes = np.zeros((*shape, shape[0])), *np.zeros((2, *shape))
    for state, action in np.ndindex(shape):
        for probability, next_state, reward in table[state][action]:
            rewards[state, action] += probability * reward
            magnitudes[state, action] += probability * abs(reward)
            if next_state is not None:
                transitions[state, action, next_state] += probability
    return transitions, rewards, magnitudes


def sum_rewards(transitions, rewards, policy, gamma):
    """The return of 2²⁸ steps, by doubling. It is infinite if the last doubling doubled it."""
    power = gamma * np.einsum("sa,sat->st", policy, transitions)
    total = (policy * rewards).sum(axis=1)
    for _ in range(28):
        previous, total, power = total, total + power @ total, power @ power
    return np.where(abs(total) > 1.5 * abs(previous) + 1, np.copysign(np.inf, total), total)


def collect_facts(driver):
    """From the oracle's rules, the engine's optimum, and what the board was sent."""
    state = driver.state
    call = state.settings.algorithm.factory(state.setup)
    first = next(call.value)
    mdp, gamma = first.mdp, state.settings.gamma
    masks = driver.panel["actionMasks"][-mdp.states :]
    arrows = masks[:, None] >> np.arange(mdp.actions) & 1 > 0
    transitions, rewards, magnitudes = build_arrays(state.world)
    shown, starts = driver.get_values(), mdp.start > 0

    def evaluate_mask(mask, epsilon=0, rewards=rewards):
        policy = (1 - epsilon) * engine.policy_of(mask) + epsilon / mdp.actions
        return sum_rewards(transitions, rewards, policy, gamma)

    facts = SimpleNamespace(
        **{"mdp": mdp, "gamma": gamma, "settings": state.settings, "driver": driver},
        **{"arrows": arrows, "shown": shown, "marked": masks >> 15 > 0, "exact": None},
        agent=call.arguments[0].value,
        frames=call.value,
        last_step=driver.panel["steps"][-1],
        last_frame=lambda: next(islice(call.value, driver.panel["steps"][-1], None)),
        average_starts=lambda values: sum((mdp.start[starts] * values[starts]).tolist()),
        evaluate_mask=evaluate_mask,
        evaluate_target=lambda rewards: sum_rewards(transitions, rewards, policy, gamma),
        rewards=rewards,
        magnitudes=magnitudes,
    )
    policy = first.target_policy
    with suppress(engine.NoLimitError):  # a claim that needs a missing fact then fails
        facts.exact = exact = engine.runner.target(first)
        is_finite = np.isfinite(exact) & np.isfinite(shown)
        facts.error = abs(shown[is_finite] - exact[is_finite]).max(initial=0)
        facts.magnitude = abs(exact[is_finite]).max(initial=0)
        facts.optimum = optimum = engine.solve(mdp, gamma)
        q = rewards + gamma * transitions @ np.clip(optimum.values, -1e100, 1e100)
        facts.is_worse = (arrows > optimum.best).any(axis=1)
        facts.largest_gap = (q.max(axis=1, keepdims=True) - q)[arrows].max(initial=0)
        facts.is_optimal = lambda: np.allclose(
            engine.evaluate(mdp, engine.policy_of(arrows), gamma), optimum.values, 1e-6, 1e-9
        )
    return facts


def is_near(text, value, tolerance=0.006):
    return read_number(text) == pytest.approx(value, rel=tolerance, abs=1e-9, nan_ok=True)


def has_converged(facts, k):
    return read_number(k) == facts.last_step and facts.error <= 1.01e-3 * facts.magnitude


def get_greedy_mask(facts):
    """The board has no arrows in a cell that was never visited, where all actions tie."""
    if facts.driver.panel["probabilities"] is not None:  # an actor's arrows show its policy
        return facts.last_frame().best
    return facts.arrows | ~facts.arrows.any(axis=1, keepdims=True)


def check_policy_value(facts, count, value, optimum):
    return (
        read_number(count) == facts.last_step
        and is_near(value, facts.average_starts(facts.evaluate_mask(get_greedy_mask(facts))))
        and is_near(optimum, facts.average_starts(facts.optimum.values))
    )


def check_rms_error(facts, count, error):
    estimates = np.where(np.isnan(facts.shown), facts.settings["initial_value"], facts.shown)
    errors = (estimates - facts.evaluate_target(facts.rewards))[facts.mdp.decision_mask]
    expected, rounding = np.sqrt(np.mean(errors**2)), 1e-6 * abs(estimates).max()
    is_right = read_number(error) == pytest.approx(expected, rel=0.006, abs=rounding + 1e-9)
    return read_number(count) == facts.last_step and is_right


def check_on_policy(facts, epsilon, own, optimal):
    masks = get_greedy_mask(facts), facts.optimum.best
    own_value, optimal_value = (
        facts.average_starts(facts.evaluate_mask(mask, read_number(epsilon))) for mask in masks
    )
    return is_near(own, own_value, 0.02) and is_near(optimal, optimal_value, 0.02)


def check_no_limit(facts, row, column):
    """Under a policy that is the best just below γ = 1, the rewards go on, but do not add up."""
    state = int(row) * facts.driver.state.world.shape[1] + int(column)
    if facts.settings.algorithm.evaluates:
        totals = map(facts.evaluate_target, (facts.rewards, facts.magnitudes))
    else:
        mask = engine.solve(facts.mdp, 1 - 1e-6).best
        totals = (facts.evaluate_mask(mask, 0, one) for one in (facts.rewards, facts.magnitudes))
    return facts.gamma == 1 and [np.isfinite(one[state]) for one in totals] == [True, False]


def check_remedy(facts, number):
    """The button must give the promised number, and end the warning or leave the on-policy one."""
    button = next(block for block in facts.driver.blocks if block.get("key") == "remedy")
    text = facts.driver.send_event(**button["event"]).text
    return f" is {number}." in text and (
        not facts.driver.payload["banner"][1:] or "on-policy" in text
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
    r"After (\S+) episodes?, the greedy policy's value at the start is (\S+)\. "
    r"The optimal value is (\S+)\.": check_policy_value,
    r"After (\S+) episodes?, the RMS error against the exact values is (\S+)\.": check_rms_error,
    r"At γ = 1 the sum of rewards from row (\d+), column (\d+) has no limit: "
    r".*? change a reward\.": check_no_limit,
    r"With ε = \S+, the best ε-greedy policy's value at the start is (\S+)\.": lambda f, value: (
        is_near(value, f.average_starts(f.exact))
    ),
    r"Your policy's value at the start is (\S+?)"
    r"(?:, which is (?:\S+ below )?the optimal value)?\.(?= |$)": lambda f, value: is_near(
        value, f.average_starts(f.exact)
    ),
    r"It is optimal in every cell\.": lambda f: f.is_optimal(),
    r"In \S+ cells?, (?:a )?violet arrow.*? > v\(s\)\.": lambda f: not f.is_optimal(),
    r"At γ = 0 only the next reward counts[^.]*\.": lambda f: (
        f.gamma == 0 and abs(f.exact).max() <= abs(f.rewards).max() + 1e-9
    ),
    r"At γ = 1 a loop can keep[^.]*\.": lambda f: f.gamma == 1 and f.error > f.last_frame().delta,
    r"At γ = 1 (?:a delay costs nothing|they tie with)[^.]*\.": lambda f: (
        f.gamma == 1 and f.is_worse.any() and f.largest_gap <= 1e-6 * f.magnitude
    ),
    r"Their action values differ by less than[^.]*\.": lambda f: (
        f.largest_gap <= 2 * f.error + 1e-6 * f.magnitude
    ),
    r"One evaluation did not converge by sweeps[^.]*\.": lambda f: f.last_frame().is_fallback,
    r"The method is on-policy, .*? With ε = (\S+), its route has the expected return (\S+), "
    r"and the optimal route has only (\S+)\.": check_on_policy,
    r"An episode of this policy takes (\S+) steps on average\. Each value [^.]*\.": lambda f, n: (
        is_near(n, f.average_starts(f.evaluate_target(f.mdp.active_mask[:, None])))
    ),
    r"The best fit that these features allow has the error (\S+)\.(?= |$)": check_best_fit,
    r"The estimates diverged, so learning stopped in episode (\S+):.*?reached\.": lambda f, k: (
        engine.run(f.frames, cap=f.last_step).reason == "diverged" and read_number(k) == f.last_step
    ),
    r"The greedy policy can run in a loop[^.]*\.": lambda f: (
        engine.prospects(f.mdp, engine.policy_of(f.last_frame().action_mask)).never > 0
    ),
    r"At α = 0, no update changes an estimate\.": lambda f: np.array_equal(
        *(frame.values for frame in islice(f.frames, 0, 7, 6)), equal_nan=True
    ),
    r"If a greedy policy never ends, .*? its first (\S+) steps\.": lambda f, count: (
        f.gamma == 1 and read_number(count) == CURVE_HORIZON
    ),
    # This check changes the page, so it is the last.
    r"[A-Z][^.]*\. With the change below, [^.]*? is (\S+)\.(?= |$)": check_remedy,
}


def check_claims(driver):
    blocks = flatten_blocks(driver.payload["results"])
    text = " ".join(block["text"] for block in blocks if block["kind"] == "text")
    assert not FORBIDDEN_TEXT.search(" ".join([driver.text, *driver.panel["captions"]]))
    facts, marks = collect_facts(driver), {mark["kind"] for mark in driver.picture["marks"]}
    assert text
    assert ("has no limit" in text) <= (facts.exact is None)
    assert facts.exact is None or ("∞ in" in text) == (not np.isfinite(facts.exact).all())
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
    "text",
    [
        "The values settled at sweep 32.",
        "The values converged at sweep 31.",
        "After 32 episodes, the greedy policy's value at the start is 3.4. "
        "The optimal value is 3.08.",
    ],
)
def test_reworded_or_false_sentence_fails(text):
    with pytest.raises(AssertionError):
        check_sentences(text, collect_facts(Driver()))


@pytest.mark.parametrize("method", ALGORITHMS)
@pytest.mark.parametrize("world", engine.load_presets())
def test_claims_hold_at_gamma_bounds(world, method):
    for gamma in (0, 0.999, 1):
        check_claims(Driver(world, method=method, gamma=gamma, **SHORT_RUNS))


@pytest.mark.parametrize("method", sorted(ALGORITHMS.keys() - {"off_policy_monte_carlo"}))
def test_claims_hold_where_rewards_have_no_limit(method):
    tiles = {"A": engine.Tile("floor", 1.0), "B": engine.Tile("floor", -1.0)}
    driver = Driver(engine.World(("AB",), tiles, step=-2.0, gamma=1), method=method, **SHORT_RUNS)
    check_claims(driver)


@pytest.mark.parametrize(
    ("world", "changes", "cause"),
    [
        ("cliff", {"method": "sarsa", "example": "cliff"}, "The method is on-policy"),
        ("cliff", {"method": "sarsa_lambda", "example": "cliff"}, "A constant step size"),
        ("cliff", {"method": "td_prediction", "episodes": 20}, "takes 6,453 steps on average"),
        ("S....G", {"method": "td_prediction", "episodes": 10}, "needs more episodes"),
        ("S#G\n...", {"method": "semi_gradient_td", "features": "blocks"}, "share their weights"),
    ],
)
def test_cause_of_shortfall_is_shown(world, changes, cause):
    driver = Driver(world, **changes).wait_for_jobs()
    assert cause in driver.text
    check_claims(driver)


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
