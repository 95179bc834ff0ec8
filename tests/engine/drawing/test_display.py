import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.drawing import colors
from gridsweep.engine.drawing.numbers import format_cell


def list_texts(displayed):
    root = ElementTree.fromstring(displayed._repr_svg_())
    return [element.text for element in root.findall(".//{*}text")]


@pytest.mark.parametrize("name", engine.load_presets())
def test_every_preset_and_its_results_have_a_board_and_a_short_repr(name):
    world = engine.preset(name)
    planned = engine.run(engine.value_iteration(world.mdp, 0.9), cap=3)
    learned = engine.run(engine.q_learning(world.mdp, 0.9), cap=2)
    results = [engine.solve(world.mdp, 0.9), planned, planned.frames[1], learned, learned.frames[1]]
    assert list_texts(world)[0] == world.name
    for result in results:
        assert re.fullmatch(rf"{re.escape(world.name)} · .+ · γ = 0\.9", list_texts(result)[0])
    assert max(len(repr(one)) for one in [world, *results]) < 100


def test_a_solution_shows_each_value():
    texts = list_texts(engine.solve(engine.World.parse("S..G").mdp, 0.5))
    assert [text for text in texts if re.fullmatch(r"\d\.\d\d", text)] == ["0.25", "0.50", "1.00"]


def test_a_name_stays_text():
    world = replace(engine.World.parse("SG"), name='<script>"&')
    assert list_texts(world)[0] == world.name


def test_what_has_no_drawable_grid_falls_back_to_its_repr():
    table = engine.MDP.from_table([[[(1.0, 0, 1.0, True)]]])
    own_run = engine.run([np.zeros(900), np.ones(900)])
    for undrawable in (engine.solve(table, 0.9), own_run, engine.World(("." * 200,) * 200)):
        assert undrawable._repr_svg_() is None
    assert repr(own_run.frames[1]) == "<ValueFrame of 900 values, Δ = 1>"


@pytest.mark.parametrize(
    ("value", "decimals", "expected"),
    [(-1.25, 1, "−1.3"), (0.125, 2, "0.13"), (-0.0, 2, "0.00"), (3e-5, None, "3.0×10⁻⁵")],
)
def test_a_cell_is_rounded_as_on_the_canvas(value, decimals, expected):
    assert "".join(format_cell(value, decimals)) == expected


def test_the_colors_are_those_of_the_canvas():
    source = (Path(__file__).parents[3] / "frontend/render/colors.ts").read_text("utf-8")
    used = [*colors.TILE_COLORS.values(), *(stop for r in colors.RAMPS.values() for stop in r)]
    assert [color for color in used if f"0x{color[1:]}" not in source] == []
