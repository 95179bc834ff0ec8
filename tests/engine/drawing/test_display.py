import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.drawing.board import Board, BoardPainter
from gridsweep.engine.drawing.route_shape import build_route_shape
from gridsweep.engine.drawing.scale import Scale


def list_texts(displayed):
    root = ElementTree.fromstring(displayed._repr_svg_())
    return [element.text for element in root.findall(".//{*}text")]


@pytest.mark.parametrize("name", engine.load_presets())
def test_preset_results_display_as_boards(name):
    world = engine.preset(name)
    planned = engine.run(engine.value_iteration(world.mdp, 0.9), cap=3)
    learned = engine.run(engine.q_learning(world.mdp, 0.9), cap=2)
    results = [engine.solve(world.mdp, 0.9), planned, planned.frames[1], learned, learned.frames[1]]
    assert list_texts(world)[0] == world.name
    for result in results:
        assert re.fullmatch(rf"{re.escape(world.name)} · .+ · γ = 0\.9", list_texts(result)[0])
    assert max(len(repr(one)) for one in [world, *results]) < 100


def test_solution_shows_values():
    texts = list_texts(engine.solve(engine.World.parse("S..G").mdp, 0.5))
    assert [text for text in texts if re.fullmatch(r"\d\.\d\d", text)] == ["0.25", "0.50", "1.00"]


def test_name_is_escaped():
    world = replace(engine.World.parse("SG"), name='<script>"&')
    assert list_texts(world)[0] == world.name


def build_ring(count):
    return engine.MDP.from_table(
        {
            f"<s{s}>": {
                "stay": [(1, f"<s{s}>", 0, False)],
                "go": [(0.75, f"<s{(s + 1) % count}>", 2, False), (0.25, None, 0, True)],
            }
            for s in range(count)
        }
    )


def list_results(mdp):
    planned = engine.run(engine.value_iteration(mdp, 0), cap=1)
    learned = engine.run(engine.q_learning(mdp, 0), cap=1)
    return [mdp, engine.solve(mdp, 0), planned, planned.frames[1], learned, learned.frames[1]]


@pytest.mark.parametrize("count", [1, 2, 12])
def test_small_mdp_displays_as_graph(count):
    results = list_results(build_ring(count))
    for result in results:
        texts = list_texts(result)
        assert texts.count("0.75, +2") == texts.count("stay") == count
        assert f"<s{count - 1}>" in texts
        assert result._repr_html_() is None
    assert [list_texts(result).count("1.5") for result in results[:4]] == [0, *[count] * 3]
    labels = ElementTree.fromstring(results[1]._repr_svg_()).findall(".//{*}text")
    assert {one.text for one in labels if one.get("fill") == "#6236d9"} == {
        "go",
        "0.75, +2",
        "0.25, 0",
    }


def test_larger_mdp_displays_as_table():
    results = list_results(build_ring(13))
    assert [result._repr_svg_() for result in results] == [None] * 6
    tables = [ElementTree.fromstring(result._repr_html_()) for result in results]
    assert [len(table.findall("tr")) for table in tables] == [1 + 3 * 13] + [1 + 13] * 5
    assert [cell.text for cell in tables[1].findall("tr")[-1]] == ["<s12>", "1.5", "go"]
    assert "the first 200 rows" in build_ring(100)._repr_html_()


def test_repr_without_grid():
    own_run = engine.run([np.zeros(900), np.ones(900)])
    for undrawable in (own_run, engine.World(("." * 200,) * 200)):
        assert undrawable._repr_svg_() is None
    assert repr(own_run.frames[1]) == "<ValueFrame of 900 values, Δ = 1>"


def test_each_cell_has_color_of_its_meaning():
    world = engine.World.parse(
        'step = -1.0\nmap = "H#S.G"\n[tiles]\nG = { kind = "terminal", reward = 3.0 }'
    )
    board = Board(world.layout, np.array([0, 0, -2.0, 2.0, 0]))
    markup = BoardPainter(board, Scale(-2, 2)).draw_board()
    cells = ElementTree.fromstring(markup).findall("rect")
    assert [cell.get("fill") for cell in cells] == [
        "#232b37",
        "#c9ced7",
        "#f3a878",
        "#74aeeb",
        "#14734f",
    ]


def test_tints_mix_by_power_of_three_quarters():
    assert Scale(0, 16).compute_color(1) == "#e3ecf6"  # an eighth of the way to #74aeeb
    assert Scale().compute_color(1) == Scale(0, 16).compute_color(0) == "#f3f5f8"


def test_route_has_discs_on_intended_moves_and_dots_elsewhere():
    directions = engine.World.parse("SG").action_directions
    shape = build_route_shape([12, 13, 2], [2, 2], 4, directions)  # right; right with a wind of 3
    beside_q = build_route_shape([12, 13, 2], [2, 2], 4, directions, has_q=True)
    assert beside_q == (shape.outline, shape.dotted, [], [])
    assert shape.discs == [(1, 3.5, 12, 2)]
    assert (shape.dots, shape.dotted) == ([(2, 3), (2, 1)], "M2 3H2V1")
    assert shape.outline.count("L") == 3 + 3 + 4
