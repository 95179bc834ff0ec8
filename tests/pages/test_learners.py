import re

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from gridsweep.viewmodel.results import shortfall
from tests.driver import Driver
from tests.pages.test_playground import evaluate_line

LEARNERS = [key for key, algorithm in ALGORITHMS.items() if algorithm.learns]


def open_learner(world, method, **changes):
    return Driver(world, method=method, **{"tuned": False, "episodes": 30, **changes})


def test_unvisited_cells_have_no_value_arrow_or_route():
    driver = open_learner("S.G#.", "q_learning")
    assert np.isnan(driver.get_values()[4])
    assert (driver.panel["actionMasks"][-1], driver.panel["routes"][0]["states"]) == (0, [0])
    assert {"symbol": "unknown", "label": "Not visited yet"} in driver.picture["legend"]


def test_visits_count_every_step():
    driver = open_learner("S..\n...", "monte_carlo", episodes=1, max_steps=10, view="visits")
    assert (driver.get_values().sum(), driver.picture["scale"]["palette"]) == (10, "count")


@pytest.mark.parametrize("method", LEARNERS)
def test_replay_connects_consecutive_frames(method):
    driver = open_learner("book-grid", method)
    before, after = driver.get_values(11), driver.get_values(12)
    driver.set_value("opened", 12)
    np.testing.assert_array_equal(driver.get_values(0), before)
    driver.set_value("substep", -1)
    np.testing.assert_allclose(driver.get_values(-1), after, atol=1e-6)


def test_dropped_episode_can_be_replayed():
    driver = open_learner("book-grid", "sarsa", episodes=1000)
    assert 501 not in driver.panel["steps"]
    driver.enter_value("Timeline", "steps").enter_value("Episode", 501)
    assert driver.panel["captions"][1] == "Episode 501, step 1"
    left, right = evaluate_line(driver.get_inspector_lines(1)[1])
    assert left == approx(right, abs=2e-4)
    assert driver.send_event(**driver.payload["timeline"]["afterLast"]).state.settings.opened == 502


def test_long_episode_is_paginated():
    driver = open_learner("S#G", "q_learning", max_steps=700, opened=1)
    assert driver.panel["steps"] == list(range(300))
    driver.send_event(**driver.payload["timeline"]["afterLast"])
    assert (
        driver.send_event(**driver.payload["timeline"]["event"], value=-1).state.settings.substep
        == 599
    )


def test_monte_carlo_computes_returns_in_reverse_order():
    driver = open_learner(
        "S..G", "monte_carlo_prediction", evaluated="drawn", policy="DDD", opened=1
    )
    tables = [
        [line.split("G = ")[1] for line in driver.get_inspector_lines(i) if "G = " in line]
        for i in (3, 4, 6)
    ]
    assert tables == [["…"] * 3, ["…", "…", "1"], ["0.81", "0.9", "1"]]


@pytest.mark.parametrize(
    ("method", "label"), [("sarsa_lambda", "Eligibility trace"), ("dyna_q", "Planning update")]
)
def test_step_shows_its_other_updates_on_board(method, label):
    driver = open_learner("dyna-maze", method, opened=1)
    assert len(driver.panel["highlights"][30]) > 1
    assert {"symbol": "highlight", "label": label} in driver.picture["legend"]


def test_sweep_can_be_stepped_cell_by_cell_with_its_running_delta():
    driver = Driver("G..S", in_place=True).press_button("Cell by cell")
    assert [driver.get_values(i).round(4).tolist() for i in range(3)] == [
        [0, 1, 0, 0],
        [0, 1, 0.9, 0],
        [0, 1, 0.9, 0.81],
    ]
    assert driver.panel["notes"][2] == "Cell 3 of 3. The largest change so far is 1."


def test_steering_teaches_chosen_agent():
    driver = open_learner("S.G", "q_learning", alpha=0.5).press_button("Be the agent")
    for _ in range(5):  # the third move starts the next episode
        driver.press_button("→")
    assert driver.get_values() == approx([0.225, 0.75, 0])
    assert "You reached a goal." in driver.text


def test_steering_towards_cell_takes_diagonal():
    driver = Driver('moves = 8\nmap = ["S..", "...", "..G"]').press_button("Be the agent")
    assert driver.send_event("move_towards", state=8).payload["agentState"] == 4


def test_mid_run_edit_preserves_estimates_and_link():
    driver = open_learner("S..G\n....", "q_learning", keep_learning=True, frame=20)
    learned = driver.get_values(20)
    driver.paint_cells("wall", [0, 1]).paint_cells("wall", [0, 2])
    reopened = Driver(url=driver.history[-1]["url"])
    assert reopened.panel["steps"][-1] == 50
    assert reopened.panel["worldIndices"][20:22] == [0, 1]
    assert reopened.state.world.rows[0] == "S##G"
    np.testing.assert_array_equal(reopened.get_values(20), learned)
    np.testing.assert_array_equal(reopened.get_values(), driver.get_values())
    assert driver.press_button("Undo").press_button("Undo").state.settings.stages == ()


def test_curves_are_means_over_runs_with_labelled_interval():
    driver = open_learner("cliff", "sarsa", runs=3, episodes=20)
    mdp = engine.preset("cliff").mdp
    runs = [engine.run(engine.sarsa(mdp, 1, seed=seed), cap=20).frames[1:] for seed in range(3)]
    expected = np.mean([[frame.total_reward for frame in frames] for frames in runs], axis=0)
    assert driver.get_lines()["Reward per episode"] == approx(expected)
    assert "the mean of 3 runs, and its band is one standard error" in driver.text
    assert len(driver.charts) == 5
    assert (
        -25
        < driver.get_lines(1)["best ε-greedy"][0]
        < driver.get_lines(1)["optimum"][0]
        == approx(-13)
    )


def test_suboptimal_policy_diagnostic_and_remedy():
    driver = Driver(method="q_learning").press_button("Settings").press_button("Textbook settings")
    assert "random cells" not in driver.text
    assert "From S, the agent explores too little" in driver.wait_for_jobs().text
    driver.press_button("Use exploring starts")
    assert float(re.search(r"start is (\S+)\. ", driver.text)[1]) > 0.8 * 3.08
    assert "explores" not in driver.wait_for_jobs().text
    driver.press_button("Recommended settings")
    assert "Episodes start in random cells, ε decays from 1 to 0.3, and α decays" in driver.text


def test_no_cause_is_given_unless_a_change_helps(monkeypatch):
    monkeypatch.setattr(shortfall, "MAX_SEARCH_STEPS", 10)
    driver = Driver("S......G", method="td_prediction", episodes=2).wait_for_jobs()
    (warning,) = driver.payload["banner"][1:]
    assert re.fullmatch(r"After 2 episodes, the RMS error .* is \S+\.", warning["text"])


def test_off_policy_defaults_reach_continuing_value():
    driver = Driver("zhao-2x2", method="off_policy_monte_carlo", episodes=4000)
    assert driver.get_values()[0] == approx(9, abs=0.05)


def test_first_chart_is_not_flat():
    driver = Driver("dyna-maze", method="dyna_q", example="dyna-maze")
    assert driver.get_chart()["name"] == "Steps per episode"


def test_exact_values_panel():
    driver = open_learner("random-walk", "td_prediction", view="exact")
    assert driver.get_values(panel=1)[1:6] == approx(np.arange(1, 6) / 6, abs=1e-6)


def test_actor_critics_arrows_show_its_probabilities():
    probabilities = (
        open_learner("SG", "actor_critic", episodes=200).panel["probabilities"].reshape(-1, 2, 4)
    )
    assert probabilities[-1, 0].argmax() == 2
    assert 254 < probabilities[-1, 0].sum() < 260


@pytest.mark.parametrize(
    "method",
    [key for key, entry in ALGORITHMS.items() if entry.tuned and not entry.evaluates],
)
def test_control_methods_learn_default_world(method):
    driver = Driver(url="").enter_value("Method", method)
    optimum = engine.solve(driver.state.world.mdp, 0.9).values @ driver.state.world.mdp.start
    assert float(re.search(r"start is (\S+)\. ", driver.text)[1]) > 0.8 * optimum


@pytest.mark.parametrize("page", ["playground", "compare"])
def test_with_no_floor_no_method_reports_run(page):
    contenders = [{"method": "sarsa"}, {"method": "q_learning"}]
    driver = Driver("##G", page, method="q_learning", view="visits", contenders=contenders)
    assert "no floor cell" in driver.text
    assert "weep" not in driver.text


def test_trial_ends_when_sweep_is_opened():
    driver = Driver("cliff").press_button("Run episodes").press_button("Cell by cell")
    assert driver.payload["animation"] is None


def test_learner_opens_on_q_at_its_first_episode():
    driver = Driver("S.G", episodes=5).enter_value("Method", "sarsa")
    assert (driver.state.settings.view, driver.payload["timeline"]["step"]) == ("q", 1)
    assert driver.payload["timeline"]["playId"]
    assert [one["key"] for one in driver.blocks if one["kind"] == "slider"] == [
        "gamma",
        "epsilon",
        "alpha",
    ]
    assert driver.enter_value("Method", "value_iteration").state.settings.view == "values"


def test_textbook_preset_applies_example_settings():
    driver = Driver("S.G", method="sarsa", alpha=0.3, episodes=5).enter_value("World", "dyna-maze")
    settings = driver.state.settings
    assert [settings[name] for name in ("alpha", "epsilon", "episodes", "decay")] == [
        0.1,
        0.1,
        50,
        False,
    ]
    assert Driver(url=driver.history[-1]["url"]).state.setup == driver.state.setup
    assert (
        driver.send_event("open_page", value="discount")
        .enter_value("World", "bridge")
        .state.settings["decay"]
    )


@pytest.mark.parametrize("method", ["sarsa", "q_learning"])
def test_update_shows_both_targets(method):
    driver = open_learner("cliff", method, alpha=0.5, epsilon=0.5, episodes=4, opened=4)
    differing_count = 0
    for step in range(1, len(driver.panel["steps"]) - 1):
        (layout, numbers), text = (
            driver.get_inspector(step),
            " ".join(driver.get_inspector_lines(step)),
        )
        next_row = numbers[layout["largeCells"][1]["valueIndices"]]
        next_action = "←↓→↑".index(
            driver.get_inspector(step + 1)[0]["largeCells"][0]["caption"][-1]
        )
        own, other = (next_row[next_action], next_row.max())[:: 1 if method == "sarsa" else -1]
        assert next_row[layout["largeCells"][1]["selected"]] == [own]
        assert ("the same value" in text) == (own == other)
        assert own == other or f" {other:.6g}," in text
        differing_count += own != other
    assert differing_count > 3


def test_optimum_line_follows_world():
    driver = open_learner("S.G\n...", "q_learning", keep_learning=True, frame=20).paint_cells(
        "wall", [0, 1]
    )
    optima = driver.get_lines("Greedy policy's value")["optimum"]
    assert (optima[:21], optima[21:]) == (approx([0.9] * 21), approx([0.729] * 30))


def test_steering_survives_settings_and_trials():
    driver = open_learner("S.G", "q_learning", alpha=0.5).press_button("Be the agent")
    driver.press_button("→").press_button("→").set_value("epsilon", 0.7)
    assert driver.get_values() == approx([0, 0.5, 0])
    driver.set_value("alpha", 1).press_button("Run episodes")
    assert driver.get_values() == approx([0, 1, 0])
    policy = [[0.25] * 4, [0, 0, 1, 0], [0.25] * 4]  # the first cell's actions still tie
    value = engine.evaluate(driver.state.world.mdp, policy, 0.9)[0]
    assert f"expected return: {value:.3g}." in driver.text


def test_steered_sarsa_uses_next_move():
    driver = open_learner("S.G", "sarsa", alpha=1).press_button("Be the agent")
    for sign in "→→→→":  # the third move starts the next episode
        driver.press_button(sign)
    assert "waits for your next move" in driver.get_inspector_lines()[-1]
    assert driver.press_button("←").get_values()[0] == 0  # a′ = → would give 0.9


def test_steering_hides_values_and_adds_up_return():
    driver = Driver('step = -1\nmap = "S..G"', gamma=0.5).press_button("Be the agent")
    assert np.isnan(driver.get_values()).all()
    assert (driver.panel["routes"][0]["shape"], driver.panel["actionMasks"].any()) == (None, False)
    driver.press_button("→").press_button("→").press_button("→")
    assert "G = −1.25. " in driver.text
    assert "1 −1 1 −1 −1 2 −1 0.5 −0.5 −1.5 3 1 0.25 0.25 −1.25" in driver.text
    assert driver.press_button("Show the values").get_values()[0] == -1.25


def test_off_policy_episode_table_shows_ratios():
    driver = open_learner(
        "S.G", "off_policy_monte_carlo", opened=1, substep=-1, behavior_epsilon=0.01
    )
    lines = driver.payload["inspector"]["content"]["layouts"][-1]["lines"]
    assert [line["note"] for line in lines[-2:]] == ["G = 0.9, ρ = 1.02", "G = 1, ρ = 1.01"]


def test_board_marks_shared_features_and_shows_best_fit():
    driver = open_learner("S...G", "semi_gradient_td", view="exact", features="tilings", cell=2)
    panels = driver.picture["panels"]
    assert [panel["title"] for panel in panels] == ["Estimate", "Best fit", "Exact"]
    assert panels[0]["highlights"][-1] == [[1, 0.5], [2, 1], [3, 0.5]]
    assert driver.set_value("cell", 0).panel["highlights"][0] == [[0, 1], [1, 0.5]]
    assert driver.set_value("opened", 5).panel["highlights"][1] == [[0, 1], [1, 0.5]]
    assert (driver.get_values(1) != driver.get_values(0)).tolist() == [True, True] + [False] * 3


@pytest.mark.parametrize("page", ["playground", "compare"])
def test_diverged_run_says_so_and_stops(page):
    method = {"method": "semi_gradient_q_learning", "features": "coordinates", "alpha": 1}
    changes = {"contenders": [method, {"method": "sarsa"}], "runs": 3, "compared_runs": 3}
    driver = Driver("cliff", page, tuned=False, episodes=400, **method, **changes)
    last = int(re.search(r"diverged, so learning stopped in episode (\d+)", driver.text)[1])
    assert driver.panel["steps"][-1] == last < 400
    assert "Some runs diverged" in driver.text
    assert driver.set_value("opened", 400).panel["steps"]


@pytest.mark.parametrize(
    ("world", "features"), [("russell-norvig", "tilings"), ("three-routes", "coordinates")]
)
def test_linear_q_learning_defaults_do_not_diverge(world, features):
    driver = Driver(world, method="semi_gradient_q_learning", features=features)
    assert driver.panel["steps"][-1] == 5000


def test_linear_q_learning_learns_on_textbook_preset():
    driver = (
        Driver().enter_value("World", "windy-kings").set_value("method", "semi_gradient_q_learning")
    )
    assert "the greedy policy's value at the start is −7." in driver.text


def test_steps_of_prediction_name_estimates_and_evaluated_policy():
    picture = str(open_learner("S.G", "td_prediction", opened=1).picture)
    assert "The evaluated policy" in picture
    assert "the agent's estimate" in picture


def test_zero_step_size_is_named_as_the_cause():
    assert "At α = 0, no update" in Driver(method="q_learning", alpha=0, episodes=20).text
