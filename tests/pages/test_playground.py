import re

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.driver import Driver, build_fragment, flatten_blocks

OPEN_32 = "\n".join(["S" + "." * 31, *["." * 32] * 30, "." * 31 + "G"])


def evaluate_line(line):
    """The left and right side of an inspector's line, as numbers."""
    terms, total = line.lstrip("←↓→↑").replace("−", "-").rsplit("=", 1)
    return eval(terms.replace("⅓", "(1/3)").replace("⅔", "(2/3)").replace("×", "*")), float(total)


def test_default_world_autoplays():
    driver = Driver(url="").wait_for_jobs()
    assert driver.payload["timeline"]["playId"]
    assert "optimal from sweep 13, and the values converged at sweep 32" in driver.text
    assert driver.picture["rules"] == ["A move slips sideways with probability 0.2."]
    assert driver.payload["brushes"][0]["label"] == "Hole"
    slider = driver.find_control("Discount factor")
    assert driver.payload["title"] == "Three routes · Playground · gridsweep"
    assert slider["note"] == "3 optimal routes"
    assert [band[0] for band in slider["bands"][1:]] == approx([0.641312, 0.923863], abs=1e-6)


@pytest.mark.parametrize(("in_place", "sweeps"), [(False, 438), (True, 324)])
def test_frozen_lake_sweep_count(in_place, sweeps):
    assert (
        f"converged at sweep {sweeps}"
        in Driver("frozen-lake-4x4", theta=1e-8, in_place=in_place).text
    )


@pytest.mark.parametrize(
    ("world", "changes", "sentence"),
    [
        ("S..", {}, "There is no goal and every reward is zero"),
        ('step = -1\nmap = "S.."', {}, "There is no goal, so"),
        ("S#G", {}, "No goal can be reached"),
        ('map = "SG"\ntiles.G.reward = 0', {}, "Every reward is zero"),
        ("#G", {"method": "sarsa"}, "no floor cell"),
        ("SG", {"gamma": 0}, "only the next reward counts"),
        ("frozen-lake-4x4", {"cap": 5}, "reached its limit of 5 sweeps before it converged"),
        (
            "zhao-2x2",
            {"gamma": 1},
            "+∞ in 4 cells: a loop through row 1, column 1 has an average reward of 1",
        ),
        (
            "sutton-barto-3-5",
            {"gamma": 1},
            "a loop through row 0, column 1 has an average reward of 2",
        ),
        ('step = -1\ngamma = 1\nmap = ".#SG"', {}, "−∞ in 1 cell, where an episode may never end"),
    ],
)
def test_degenerate_world_diagnostics(world, changes, sentence):
    assert sentence in Driver(world, **changes).text


def test_unbounded_values_end_timeline_as_infinities():
    assert Driver('step = -1\ngamma = 1\nmap = ".#SG"').get_values().tolist() == [-np.inf, 0, 1, 0]


def test_presenter_view_reports_sweep_limit():
    banner = flatten_blocks(Driver("sutton-barto-3-5", gamma=0.999).payload["banner"])
    text = " ".join(block.get("text", "") for block in banner)
    assert "Value iteration · γ = 0.999" in text
    assert "reached its limit" in text


def test_premature_stop_is_reported_and_resumable():
    driver = Driver(OPEN_32, gamma=0.5)
    assert "outlined cells still have an action that is not optimal" in driver.text
    assert (
        "The policy is optimal from sweep 61"
        in driver.press_button("Run more sweeps").press_button("Run more sweeps").text
    )


@pytest.mark.parametrize("world", ["three-routes", "dyna-maze", "frozen-lake-8x8"])
@pytest.mark.parametrize("theta", [1e-6, 1e-12, 1e-300])
def test_ties_at_gamma_one_are_optimal(world, theta):
    driver = Driver(world, gamma=1, theta=theta, cap=20_000)
    mdp = driver.state.world.mdp
    optimum, masks = engine.solve(mdp, 1), driver.panel["actionMasks"][-mdp.states :]
    arrows = masks[:, None] >> np.arange(mdp.actions) & 1 > 0
    values = engine.evaluate(mdp, engine.policy_of(arrows), 1)
    assert ("not optimal" in driver.text) == (not np.allclose(values, optimum.values))
    assert not (masks >> 15)[np.isclose(values, optimum.values)].any()


def test_large_threshold_is_not_called_convergence():
    driver = Driver(theta=1)
    assert "converged" not in driver.text
    assert "The run stopped at sweep 9, where Δ < ε, but its values are still up to" in driver.text
    assert driver.picture["marks"][-1]["label"] == "stopped: 9"
    assert driver.get_lines()["ε"] == [1, 1]


def test_skipped_sweeps_are_announced():
    panel = Driver("zhao-5x5", gamma=0.999, cap=3000).panel
    gaps = np.diff(panel["steps"]) - 1
    assert gaps.any()
    expected = [
        f"The timeline skips {gap} sweep{'s' * (gap > 1)} here." * (gap > 0)
        for gap in gaps.tolist()
    ]
    assert panel["notes"][1:] == expected


def test_change_to_linear_solves_is_announced():
    driver = Driver("cliff", method="policy_iteration")
    assert "the later rounds are linear solves" in driver.text
    assert "Round 2: policy evaluation by a linear solve." in driver.panel["notes"]


def test_policy_evaluation_draws_evaluated_policy():
    driver = Driver("S..G", method="policy_evaluation", evaluated="drawn", policy="DAD")
    assert driver.panel["actionMasks"].reshape(-1, 4).tolist()[-1] == [4, 1, 4, 0]
    assert driver.picture["legend"][0]["label"] == "The evaluated policy"
    assert driver.set_value("view", "greedy").panel["actionMasks"][-4:].tolist() == [15, 4, 4, 0]


def test_inspector_shows_previous_sweep():
    driver = Driver(cell=4)
    layout, numbers = driver.get_inspector(8)
    shown = {one["state"]: numbers[one["valueIndex"]] for one in layout["neighbors"][:3]}
    assert shown == approx({state: driver.get_values(7)[state] for state in (3, 4, 5)}, 1e-5)
    assert [line["note"] for line in layout["actions"][2]["lines"]] == [
        "moves right",
        "slips, and stays",
    ]


def test_chart_error_respects_bound_and_includes_zero():
    lines = Driver().get_lines(1)
    assert all(
        e <= b * (1 + 1e-9) for e, b in zip(lines["true error"], lines["γᵏ bound"], strict=True)
    )
    driver = Driver("cliff", method="policy_iteration")
    axis = driver.charts[1]["figure"]["layout"]["yaxis"]
    assert (driver.get_lines(1)["true error"][-1], axis["ticktext"][-1]) == (
        axis["tickvals"][-1],
        "0",
    )
    assert driver.picture["improvementSteps"][-2:] == [502, 504]


@pytest.mark.parametrize("in_place", [False, True])
def test_backup_sum_equals_board_value(in_place):
    driver = Driver("frozen-lake-4x4", in_place=in_place, cell=10)
    sums = [evaluate_line(line) for line in driver.get_inspector_lines(6)[1:5]]
    assert [left for left, _ in sums] == approx([right for _, right in sums], abs=1e-5)
    assert max(right for _, right in sums) == approx(driver.get_values(6)[10], abs=1e-5)


def test_update_rules_are_distinct():
    rules = {
        key: Driver("SG", method=key, episodes=2).payload["inspector"]["content"]["layouts"][0][
            "rule"
        ]
        for key, algorithm in ALGORITHMS.items()
        if algorithm.learns and key != "dyna_q"
    }
    assert len(set(rules.values())) == len(rules)


def test_settings_are_filtered_by_method():
    def list_labels(method):
        driver = Driver("cliff", method=method, episodes=20, tuned=False).press_button("Settings")
        return {block.get("label"): block.get("value") for block in driver.blocks}

    assert "Stopping threshold" in list_labels("value_iteration")
    assert "Step size" in list_labels("sarsa").keys() - list_labels("monte_carlo")
    assert "Planning steps n" in list_labels("dyna_q").keys() - list_labels("q_learning")
    assert list_labels("sarsa")["Step limit of an episode"] == 192


def test_drawn_policy_improves_to_optimum():
    driver = Driver("S..G", method="own")
    assert "In 3 cells, violet arrows" in driver.text
    assert (
        "is 0.81. It is optimal in every cell"
        in driver.press_button("Improve the policy one step").text
    )


def test_drawn_policy_can_have_unequal_probabilities():
    weights = {"weight0": 1, "weight1": 0, "weight2": 3, "weight3": 0}
    driver = Driver("HSG", method="own").paint_cells(weights, [0, 1])
    assert driver.panel["probabilities"][4:8].tolist() == [64, 0, 192, 0]
    assert Driver(url=driver.history[-1]["url"]).get_values()[1] == 0.75


def test_policy_iteration_starts_from_drawn_policy():
    driver = Driver("S..G", method="policy_iteration", first_policy="drawn", policy="AAA")
    assert driver.panel["actionMasks"][:3].tolist() == [1, 1, 1]


def test_best_epsilon_greedy_policy_is_planner():
    mdp = engine.exploring(engine.preset("cliff").mdp, 0.1)
    value = engine.solve(mdp, 1).values[36]
    assert (
        f"start is {value:.3g}.".replace("-", "−") in Driver("cliff", method="epsilon_greedy").text
    )


def test_successor_row_counts_discounted_visits():
    assert Driver("S..G", gamma=0.5, view="successor").get_values().tolist() == [1, 0.5, 0.25, 0]


def test_small_worlds_show_their_matrices():
    text = Driver("S.G", method="policy_evaluation", view="matrices").text
    assert r"\begin{bmatrix}0.75&0.25\\0.25&0.5\end{bmatrix}" in text
    assert "This world has 37" in Driver("cliff", view="matrices").text


def run_episodes(driver):
    return driver.press_button("Run episodes").press_button("How the episodes ended")


def test_trial_follows_frame():
    assert re.search(r"Goal [^)]+\) 82.4% 1.39%", run_episodes(Driver("frozen-lake-4x4")).text)
    driver = run_episodes(Driver("frozen-lake-4x4", frame=2))
    assert float(re.search(r"Goal [^)]+\) ([\d.]+)%", driver.text)[1]) < 10
    assert "Goal" not in driver.set_value("frame", 3).text


def test_histogram_mean_is_near_value():
    driver = Driver().press_button("Run episodes")
    mean = float(re.search(r"mean return is (\S+)\. ", driver.text)[1])
    assert "V(S), is the expected return: 3.08." in driver.text
    assert mean == approx(3.08, abs=1)  # five standard errors
    assert sum(driver.get_lines()["episodes"]) == 500


def test_trial_without_terminal_reports_truncation():
    text = run_episodes(Driver("zhao-2x2", cell=0)).text
    assert "Goal" not in text
    assert "500 episodes were cut off after 1,000 steps" in text
    assert re.search(r"Return [^)]+\) 9.75", text)


def test_scale_names_values_beyond_it():
    driver = Driver("cliff", view="q")
    assert driver.picture["scale"]["labels"][0] == "−30 or less"
    assert driver.set_value("view", "values").picture["scale"]["labels"][0] == "−15"
    assert Driver(OPEN_32, gamma=0.5).picture["scale"]["logFloor"] < 1e-5


def test_export_without_floor_omits_method():
    document = Driver("#G", method="sarsa").send_event("export_file", format="latex").download
    assert "Value iteration" in document
    assert "SARSA" not in document


def test_link_to_another_world_ends_steering():
    driver = Driver().press_button("Be the agent")
    assert driver.state.manual_control
    assert not driver.send_event("open_url", value=build_fragment("cliff")).state.manual_control


def test_inspector_explains_arrows_that_are_one_sweep_ahead():
    driver = Driver("S..G", cell=1)
    assert "one sweep ahead" in driver.get_inspector_lines(1)[-1]
    assert "one sweep ahead" not in " ".join(driver.get_inspector_lines(2))


def test_trial_mentions_no_hidden_arrows():
    driver = Driver().press_button("Be the agent").press_button("Run episodes")
    assert "followed the method's policy" in driver.text


def test_exact_evaluation_is_not_called_an_estimate():
    assert "estimate" not in Driver(method="policy_evaluation", exact=True).picture["description"]
