import numpy as np
import pytest

from gridsweep.viewmodel.payload.figure import Figure
from gridsweep.viewmodel.registry import ALGORITHMS, start_session
from gridsweep.viewmodel.state.settings import Settings
from tests.driver import Driver


def list_methods(driver):
    return [settings.method for settings in driver.state.settings.list_compared_methods()]


def test_default_comparison_lists_planners():
    text = Driver(page="compare").text
    assert "Value iteration Truncated policy iteration, j = 5 Policy iteration" in text
    assert "Rounds 32 8 5 Sweeps 32 36 193" in text


def test_labels_distinguish_settings_of_one_method():
    contenders = [{"method": "value_iteration"}, {"method": "value_iteration", "in_place": True}]
    text = Driver("frozen-lake-4x4", "compare", contenders=contenders, theta=1e-8).text
    assert "Value iteration, update in place: off Value iteration, update in place" in text
    assert "Sweeps 438 324" in text


def test_add_picks_new_method_and_there_are_two_to_four_boards():
    driver = Driver("SG", "compare", episodes=5).press_button("Add a method")
    assert len(set(list_methods(driver))) == 4
    assert not driver.find_control("Add a method")
    for _ in range(2):
        driver.send_event("toggle_drawer", drawer="compared-0").press_button("Remove")
    assert list_methods(driver)[0] == "policy_iteration"
    assert not driver.send_event("toggle_drawer", drawer="compared-0").find_control("Remove")


def test_sweep_limit_is_reported():
    assert (
        "Policy iteration: The run reached its limit of 100 sweeps"
        in Driver(page="compare", cap=100).text
    )


def test_sarsa_has_higher_online_reward_on_cliff():
    contenders = [{"method": "sarsa"}, {"method": "q_learning"}]
    driver = Driver(
        "cliff",
        "compare",
        contenders=contenders,
        tuned=False,
        alpha=0.5,
        episodes=500,
        compared_runs=3,
    )
    lines = driver.get_lines()
    assert np.mean(lines["SARSA"][20:]) > np.mean(lines["Q-learning"][20:]) + 10
    assert "the mean of 3 runs" in driver.text


def test_parameter_comparison():
    contenders = [{"method": "sarsa"}, {"method": "q_learning"}]
    driver = Driver("S.G", "compare", contenders=contenders, episodes=5)
    driver.press_button("SARSA").press_button("n")
    assert [panel["title"] for panel in driver.picture["panels"]] == [
        f"SARSA, n = {n}" for n in (1, 2, 4, 16)
    ]


def test_truncated_run_qualifies_optimality():
    text = Driver("sutton-barto-3-5", "compare", gamma=0.9999).text
    assert "1,999, so far" in text
    assert "never" not in text


def open_learners():
    compared = [{"method": "sarsa"}, {"method": "q_learning"}]
    return Driver("S.G", "compare", contenders=compared, episodes=5, compared_runs=1)


@pytest.mark.parametrize("tuned", [True, False])
def test_learners_share_their_settings(tuned):
    methods = [{"method": key} for key, algorithm in ALGORITHMS.items() if algorithm.learns]
    values = {}
    for settings in map(Settings(tuned=tuned).build_compared_method, methods):
        for parameter in settings.list_parameters():
            if parameter.name == "target_policy":  # the boards' names say that it differs
                continue
            assert (
                values.setdefault(parameter.label, settings[parameter.name])
                == settings[parameter.name]
            )


def test_differences_are_named_and_reset():
    driver = open_learners().press_button("SARSA").enter_value("Exploration probability ε", "0,2")
    assert [panel["title"] for panel in driver.picture["panels"]] == [
        "SARSA, ε = 0.2",
        "Q-learning, ε = 0.5",
    ]
    assert driver.find_control("Exploration probability")["value"] == 0.5  # Q-learning follows it
    driver.press_button("Textbook settings for all")
    assert [panel["title"] for panel in driver.picture["panels"]] == ["SARSA", "Q-learning"]
    assert driver.find_control("Step size")["value"] == 0.1


def test_prediction_table_has_rms_errors():
    methods = [{"method": "td_prediction"}, {"method": "monte_carlo_prediction"}]
    driver = Driver("random-walk", "compare", contenders=methods, episodes=20, compared_runs=1)
    (table,) = (block for block in driver.blocks if block["kind"] == "table")
    errors = [driver.get_values(panel=panel)[1:6] - np.arange(1, 6) / 6 for panel in (0, 1)]
    assert table["rows"][-1][0] == "RMS error"
    assert [float(cell) for cell in table["rows"][-1][1:]] == pytest.approx(
        np.sqrt(np.mean(np.square(errors), axis=1)), rel=0.01
    )


def open_cliff():
    driver = Driver("cliff", example="cliff", episodes=60, compared_runs=2)
    return driver.set_value("method", "sarsa").send_event("open_page", value="compare")


def test_page_opens_on_method_and_its_rival():
    driver = open_cliff()
    assert list_methods(driver) == ["sarsa", "q_learning"]
    driver.enter_value("Exploration probability", 0.3)
    assert [one["epsilon"] for one in driver.state.settings.list_compared_methods()] == [0.3, 0.3]
    driver.press_button("Add a method").send_event("open_page", value="playground")
    assert len(list_methods(driver.send_event("open_page", value="compare"))) == 3


@pytest.mark.parametrize("method", ALGORITHMS)
def test_rival_has_same_target(method):
    driver = Driver("S.G", episodes=3, compared_runs=1).set_value("method", method)
    titles = [p["title"] for p in driver.send_event("open_page", value="compare").picture["panels"]]
    assert len(set(titles)) == len(titles) > 1
    assert "different policies" not in driver.text


def test_agents_walk_together_and_falls_are_counted():
    driver = open_cliff().enter_value("Timeline", "steps").set_value("opened", 7)
    driver.set_value("substep", -1)
    for panel, settings in zip(
        driver.picture["panels"], driver.state.settings.list_compared_methods(), strict=True
    ):
        session = start_session(settings.build_setup(driver.state.world))
        episodes = [session.run_episode() for _ in range(7)]
        count = sum(episode.rewards.count(-100) for episode in episodes)
        walk = panel["walk"]
        assert panel["notes"][-1] == f"Falls so far: {count}"
        assert walk["cells"][-1] == episodes[-1].path[-1]
        assert all(36 < walk["cells"][index] < 47 for index in walk["falls"])
        assert all(abs(first - last) in (1, 12) for first, last, _share in walk["tracks"])


def test_views_and_inspector():
    driver = open_cliff().enter_value("Show", "q")
    assert all(panel["q"] is not None for panel in driver.picture["panels"])
    driver.send_event("set_value", name="cell", value=24, panel=1)
    assert driver.payload["inspector"]["content"]["panelIndex"] == 1
    assert "max" in driver.get_inspector()[0]["rule"]
    assert driver.press_button("Back to the table").payload["inspector"] is None


def test_different_targets_are_not_ranked():
    methods = [{"method": "off_policy_monte_carlo"}, {"method": "monte_carlo_prediction"}]
    driver = Driver("S.G", "compare", contenders=methods, episodes=20, compared_runs=1)
    assert "RMS error" not in driver.text + str([chart["name"] for chart in driver.charts])
    assert "different policies" in driver.text
    assert "α" not in driver.text
    assert "behaviour ε = 0.2" in driver.panel["title"]
    assert "RMS error" in driver.press_button("Let all evaluate the optimal policy").text


@pytest.mark.parametrize(("first", "shifts"), [(0, [0, 0, -18, -36]), (20, [0, 18, 36, 54])])
def test_labels_of_equal_lines_are_stacked(first, shifts):
    figure = Figure("reward", "episode")
    for name in "abcd":
        figure.add_line(name, range(10), [first, *[10] * 9], "@ink")
    figure.label_lines()
    assert [label["yshift"] for label in figure.annotations] == shifts
    assert len({(label["yanchor"], label["yshift"]) for label in figure.annotations}) == 4
