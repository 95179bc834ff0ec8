import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.viewmodel.results import dial
from gridsweep.viewmodel.tasks import Report
from tests.case_files import load_cases
from tests.driver import Driver


def list_cards(driver):
    return [
        (one["title"], one["card"]["subtitle"], one["captions"][0])
        for one in driver.picture["panels"]
    ]


def get_axis(driver):
    return next(block for block in driver.blocks if "axis" in block.get("style", ""))


def search_every_cell(driver):
    label = "Mark the switches of every cell, by a complete search"
    return driver.press_button("More").enter_value(label, True).wait_for_jobs()


def test_three_routes():
    driver = Driver(page="discount")
    assert list_cards(driver) == [
        ("Route 1", "γ below 0.641", "Values at γ = 0.3"),
        ("Route 2", "γ from 0.641 to 0.924", "Values at γ = 0.9"),
        ("Route 3", "γ above 0.924", "Values at γ = 0.96"),
    ]
    assert driver.get_values(panel=1)[15] == approx(3.0768, abs=1e-3)
    assert (
        "At γ = 0.9, route 2 is optimal Route 3 becomes optimal above γ = 0.923863. It is safer"
        in driver.text
    )
    assert "Expected steps 3.91 5.1 14.2" in driver.text
    assert "Falls into a hole 0% 29.8% 0% Return at γ = 0.9 0.742 ✓ 3.08 2.55" in driver.text
    assert "From rewards of +10 0 4.24 2.55" in driver.press_button("More").text


def test_complete_search_waits_to_be_asked():
    driver = Driver(page="discount").wait_for_jobs()
    assert get_axis(driver)["ticks"] == []
    ticks = get_axis(search_every_cell(driver))["ticks"]
    assert min(tick for tick in ticks if tick > 0.05) == approx(0.08855, abs=1e-6)
    assert get_axis(driver.enter_value("World", "bridge").wait_for_jobs())["ticks"] == []


def test_returns_cross_at_switch_over_slider():
    driver = Driver(page="discount")
    chart, axis = driver.get_chart(), get_axis(driver)
    curves = {trace["name"]: (trace["x"], trace["y"]) for trace in chart["figure"]["data"]}
    positions = np.linspace(0.05, 0.99, 30)
    second, third = (np.interp(positions, *curves[name]) for name in ("Route 2", "Route 3"))
    is_above = 1 - (1 - positions) ** 2 > 0.923863
    assert (third > second)[positions > 0.4].tolist() == is_above[positions > 0.4].tolist()
    assert chart["cursor"] == approx(axis["positions"][axis["stops"].index(0.9)], abs=1e-4)


def test_many_routes_show_neighbors():
    driver = Driver("frozen-lake-8x8", "discount", gamma=0.95)
    number = int(re.search(r"route (\d+) is optimal", driver.text)[1])
    assert len(get_axis(driver)["bands"]) >= 5
    assert [card[0] for card in list_cards(driver)] == [f"Route {number + i}" for i in (-1, 0, 1)]
    driver.send_event(**driver.panel["card"]["event"])
    assert f"route {number - 1} is optimal" in driver.text


def test_link_with_two_gammas():
    captions = [card[2] for card in list_cards(Driver(page="discount", gamma=0.5, right=0.95))]
    assert captions == ["Values at γ = 0.5", "Values at γ = 0.8", "Values at γ = 0.95"]


def test_switch_at_tiny_gamma():
    tiles = (
        "[tiles]\na = { kind = 'terminal', reward = 1 }\nb = { kind = 'terminal', reward = 200 }"
    )
    assert (
        "Route 1 is optimal below γ = 0.005000" in Driver(f"map = 'aS.b'\n{tiles}", "discount").text
    )


def test_dry_lake_has_one_route():
    text = Driver("SFFF\nFHFH\nFFFH\nHFFG", "discount").text
    assert "It is optimal for every γ from 1×10⁻⁶ to 0.999999. No move slips" in text


def test_world_without_start_uses_one_cell():
    driver = Driver("zhao-5x5", "discount", gamma=0.9)
    assert "starts in cell (0, 0)" in driver.text
    assert {panel["routes"][0]["states"][0] for panel in driver.picture["panels"]} == {0}
    index = [panel["card"]["isSelected"] for panel in driver.picture["panels"]].index(True)
    assert f"✓ {driver.get_values(panel=index)[0]:.3g}" in driver.text


def test_step_reward_range():
    slider = get_axis(search_every_cell(Driver("russell-norvig", "discount", dial="step")))
    known = [-1.649707, -1.564259, -0.731138, -0.452624, -0.084989, -0.044833, -0.027357, -0.022145]
    assert slider["ticks"][:8] == approx(known, abs=1e-6)
    assert slider["stops"][-1] > 0 in slider["stops"]


def test_slip_range_keeps_backward_slip():
    world = replace(engine.preset("three-routes"), slip={"left": 0.1, "right": 0.1, "back": 0.3})
    driver = Driver(world, "discount", dial="slip")
    index = [panel["card"]["isSelected"] for panel in driver.picture["panels"]].index(True)
    assert driver.get_values(panel=index) == approx(Driver(world).get_values(), abs=1e-4)
    assert [band[0] for band in get_axis(driver)["bands"][1:3]] == approx(
        [0.158340, 0.185028], abs=1e-6
    )


def test_complete_search_replaces_sampled_one():
    (case,) = (case for case in load_cases("solver") if "includes_band" in case)
    driver = Driver(case["world"], "discount")
    assert len(driver.picture["panels"]) == 3  # from the outward search
    assert "The search sampled γ" in driver.wait_for_jobs().text
    assert "The search sampled γ" not in search_every_cell(driver).text
    assert approx(case["includes_band"], abs=1e-5) in [
        band[:2] for band in get_axis(driver)["bands"]
    ]


def test_sampled_search_names_its_range():
    assert (
        "The search sampled slip from 0.001 to 0.999" in Driver(page="discount", dial="slip").text
    )


@pytest.mark.parametrize(("band_count", "title"), [(1, "Optimal route"), (2, "Route 2")])
def test_unfinished_search_claims_only_its_range(band_count, title, monkeypatch):
    def stop_early(*arguments, search=dial.compute_bands):
        *_, (_, progress) = search(*arguments)
        items = progress.items[:band_count]
        yield Report(1.0, replace(progress, items=items, high=items[-1].high, is_finished=False))

    monkeypatch.setattr(dial, "compute_bands", stop_early)
    driver = Driver(page="discount")
    assert "So far the search has covered γ from" in driver.text
    assert "for every" not in driver.text
    assert list_cards(driver)[-1][0] == title


def test_table_describes_current_board():
    assert "Expected steps 27.6 48.7" in Driver("frozen-lake-4x4", "discount").text


def test_step_reward_switches_at_zero():
    assert "step reward = 0." in Driver("random-walk", "discount", dial="step").text


def test_world_without_slip_has_routes_on_slip_axis():
    driver = Driver("cliff", "discount", dial="slip")
    assert "At slip = 0, route 1 is optimal" in driver.text
    assert len(list_cards(driver)) == 3


def test_step_reward_of_zero_belongs_to_route_that_terminates():
    driver = Driver("russell-norvig", "discount", dial="step", left=0.0)
    assert "At step reward = 0, route 3 is optimal" in driver.text
    markers = driver.get_chart()["figure"]["data"][-1]
    assert markers["y"][-1] == approx(1, abs=1e-3)


def test_route_that_is_not_optimal_at_gamma_one_is_not_called_optimal():
    world = engine.World(("XS..G",), {"X": engine.Tile("terminal", 1 - 1e-9)})
    driver = Driver(world, "discount", gamma=1)
    assert "At γ = 1, the selected board shows the optimal route" in driver.text


@pytest.mark.parametrize("gamma", [0, 1e-7, 0.3])
def test_table_describes_drawn_route_where_all_actions_tie(gamma):
    text = Driver("three-routes", "discount", gamma=gamma).text
    assert "Expected steps 3.91 " in text
    assert "Reaches the +10 goal 0% " in text


def test_table_describes_drawn_one_of_two_tied_routes():
    world = "map = '''\nA.S.G\n'''\n[tiles]\nA = { kind = 'terminal', reward = 1.0 }"
    assert "Expected steps 2 " in Driver(world, "discount").text


def test_slip_beyond_its_range_is_refused():
    driver = Driver("slip = { back = 0.1 }\nmap = 'S.G'", "discount", dial="slip", left=0.3)
    assert "from 0 to 0.9, not 0.95" in driver.set_value("left", "0.95").text
    assert "At slip = 0.3," in driver.text
    assert "At slip = 0.9," in Driver(driver.state.world, "discount", dial="slip", left=0.95).text


def test_slider_follows_rule_from_edit_world():
    driver = Driver("S.G", "discount", dial="slip", left=0.3).press_button("Edit world")
    driver.send_event("set_rule", name="slip", value=0.6).press_button("Close")
    assert "At slip = 0.6," in driver.text


def test_step_reward_range_grows_to_typed_value():
    assert "At step reward = 5," in Driver("S.G", "discount", dial="step").set_value("left", 5).text


def test_routes_through_same_cells_are_told_apart():
    driver = Driver("three-routes", gamma=0.99).paint_cells("hole", [0, 3])
    driver.send_event("open_page", value="discount")
    assert (
        "Route 4 crosses the same cells as route 3, but takes ↑ instead of → in (2, 3)"
        in driver.text
    )
    assert "↑ instead of → in (2,\xa03)" in driver.payload["banner"][-1]["blocks"][1]["text"]
    assert [panel["hints"].nonzero()[0].tolist() for panel in driver.picture["panels"]] == [
        [16],
        [17],
        [18],
    ]
