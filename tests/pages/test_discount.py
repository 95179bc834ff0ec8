import json
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from gridsweep.viewmodel.results import dial
from gridsweep.viewmodel.tasks import Report
from tests.driver import Driver


def list_cards(driver):
    return [block for block in driver.blocks if block["kind"] == "card"]


def test_three_routes_has_three_cards_and_boards_named_by_gamma():
    driver = Driver(page="discount").wait_for_jobs()
    bounds = [card["lines"][0] for card in list_cards(driver)]
    assert bounds == ["up to 0.641312", "0.641312 to 0.923863", "from 0.923863"]
    assert [panel["title"] for panel in driver.picture["panels"]] == ["γ = 0.9", "γ = 0.96"]
    assert (
        approx(min(t for t in driver.find_control("γ₁")["ticks"] if t > 0.05), abs=1e-6) == 0.08855
    )


def test_the_table_shows_why_one_route_overtakes_the_other():
    text = Driver(page="discount").text
    assert "Above γ = 0.923863, route 3 beats route 2" in text
    assert (
        "Expected steps 5.1 14.2 Ends in a goal of +10 70.2% 100% Ends in a hole of −5 29.8% 0%"
        in text
    )
    assert (
        "Return at γ = 0.9 3.08 ✓ 2.55 from rewards of +10 4.24 2.55 from rewards of −5 −1.17 0"
        in text
    )
    assert "Return at γ = 0.96 4.42 5.86 ✓" in text


def test_the_routes_values_cross_at_the_switch():
    traces = {trace["name"]: trace for trace in Driver(page="discount").charts[0]["figure"]["data"]}
    points = list(
        zip(traces["Route 2"]["x"], traces["Route 2"]["y"], traces["Route 3"]["y"], strict=True)
    )
    assert len(points) > 20
    assert all((third > second) == (gamma > 0.9238633) for gamma, second, third in points)


def test_cards_tell_routes_apart():
    descriptions = [
        tuple(card["lines"][1:]) for card in list_cards(Driver("frozen-lake-8x8", "discount"))
    ]
    assert len(set(descriptions)) == len(descriptions) >= 5


def test_a_switch_at_a_tiny_gamma_is_found():
    tiles = (
        "[tiles]\na = { kind = 'terminal', reward = 1 }\nb = { kind = 'terminal', reward = 200 }"
    )
    assert "Above γ = 0.005000, route 2" in Driver(f"map = 'aS.b'\n{tiles}", "discount").text


def test_a_dry_lake_says_why_gamma_changes_nothing():
    text = Driver("SFFF\nFHFH\nFFFH\nHFFG", "discount").text
    assert "One route is best for every γ from 1×10⁻⁶ to 0.999999. Nothing slips" in text


def test_with_no_start_every_figure_describes_the_same_cell():
    driver = Driver("zhao-5x5", "discount", gamma=0.5, right=0.9)
    assert "starts from row 0, column 0" in driver.text
    assert {card["route"]["states"][0] for card in list_cards(driver)} == {0}
    (row,) = (
        row
        for block in driver.blocks
        for row in block.get("rows", ())
        if row[0] == "Return at γ = 0.9"
    )
    assert row[2] == f"{driver.get_values(panel=1)[0]:.3g} ✓"


def test_the_strip_runs_over_the_step_reward_and_beyond_zero():
    slider = (
        Driver("russell-norvig", "discount", dial="step")
        .wait_for_jobs()
        .find_control("Step reward₁")
    )
    known = [-1.649707, -1.564259, -0.731138, -0.452624, -0.084989, -0.044833, -0.027357, -0.022145]
    assert slider["ticks"][:8] == approx(known, abs=1e-6)
    assert slider["stops"][-1] > 0 in slider["stops"]


def test_the_background_search_completes_a_sampled_one():
    cases = json.loads((Path(__file__).parents[1] / "cases" / "solver.json").read_text("utf-8"))
    (case,) = (case for case in cases if "includes_band" in case)
    driver = Driver(case["world"], "discount")
    assert "The search sampled γ" in driver.text
    assert "The search sampled γ" not in driver.wait_for_jobs().text
    slider = next(block for block in driver.blocks if block.get("bands"))
    assert approx(case["includes_band"], abs=1e-5) in slider["bands"]


def test_a_sampled_search_names_its_range():
    assert (
        "The search sampled slip from 0.001 to 0.999" in Driver(page="discount", dial="slip").text
    )


@pytest.mark.parametrize(
    ("band_count", "last_line"), [(1, "up to 0.641312"), (2, "0.641312 to 0.923863")]
)
def test_an_unfinished_search_claims_nothing_beyond_where_it_stopped(
    band_count, last_line, monkeypatch
):
    def stop_early(setup, search=dial.compute_bands):
        *_, (_, progress) = search(setup)
        items = progress.items[:band_count]
        yield Report(1.0, replace(progress, items=items, high=items[-1].high, is_finished=False))

    monkeypatch.setattr(dial, "compute_bands", stop_early)
    driver = Driver(page="discount")
    assert "So far the search has covered γ from" in driver.text
    assert "One route is best" not in driver.text
    assert list_cards(driver)[-1]["lines"][0] == last_line


def test_a_card_has_the_figures_of_the_board_that_stands_in_its_band():
    driver = Driver("frozen-lake-4x4", "discount")
    assert list_cards(driver)[1]["lines"][1:] == ["steps: 48.7", "hole: 17.6%"]
    assert "Expected steps 27.6 48.7" in driver.text


def test_at_gamma_one_the_step_reward_switches_at_exactly_zero():
    assert "Above step reward = 0," in Driver("random-walk", "discount", dial="step").text
