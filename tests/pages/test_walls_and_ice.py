import re
import tomllib

import pytest

from gridsweep import engine
from gridsweep.engine.worlds.reader import read_table
from gridsweep.viewmodel.lessons.writer import capture_screen, format_lesson
from tests.driver import Driver

WORLD = """walls = [[0, 0, "right"], [0, 1, "down"]]
slip = 0.1
map = ["SIDJ", "..IG"]
tiles.I = { kind = "floor", slip = 0.4 }
tiles.D = { kind = "floor", slip = 0 }
tiles.J = { kind = "jump", reward = -1, to = [[0, 0], [1, 1]] }"""


def test_ice_slip_is_set_in_edit_world():
    driver = Driver("S.G").paint_cells("ice", (0, 1)).send_event("open_drawer", value="edit-motion")
    driver.enter_value("Slip on ice", "0.2")
    assert (driver.state.world.slip, driver.state.world.tiles["I"].slip) == (0, 0.2)
    assert driver.get_values()[1] == pytest.approx(0.8 / (1 - 0.2 * 0.9), abs=1e-3)
    assert driver.picture["rules"] == ["On ice, a move slips with probability 0.2."]


def test_random_map_has_no_thin_walls():
    assert Driver("thin-maze").send_event("make_random_map").state.world.walls == ()


def test_discount_varies_slip_of_ice():
    driver = Driver("icy-shortcut", page="discount", dial="slip")
    assert "above slip = 0.298977" in driver.text


@pytest.mark.parametrize("method", ["value_iteration", "policy_iteration", "q_learning", "dyna_q"])
def test_every_rule_is_stated_and_inspected(method):
    options = {"episodes": 20} if "q" in method else {}
    driver = Driver(WORLD, method=method, cell=2, **options)
    rules = " ".join(" ".join(driver.picture["rules"]).split())
    assert all(text in rules for text in ("On ice", "never slips", "one of S, (1, 1)"))
    assert "slips" not in " ".join(driver.get_inspector_lines())  # the dry cell's


def test_worksheet_states_rules():
    sheet = Driver(WORLD).send_event("export_file", format="worksheet").download
    rules = re.search(r"<p>(A cell is written.*?)</p>", sheet)[1]
    for text in ("ice, with their own rule for a move from them: (0, 1), (1, 2). A move goes as "
                 "intended with probability 0.6", "(0, 2) never slips", "A thick line",
                 "one of (0, 0), (1, 1), each with equal probability"):  # fmt: skip
        assert text in rules


def test_exports_keep_walls_and_ice():
    driver = Driver(WORLD)
    assert "M1 1v-1M2 1h-1" in driver.export_file("svg")
    assert all(text in driver.export_file("latex") for text in (r"\vrule", r"\hrule", r"\ast"))
    exec(driver.export_file("python"), variables := {})
    assert variables["world"] == engine.World.parse(WORLD)


def test_lesson_keeps_every_rule():
    world = engine.World.parse(WORLD.replace("slip = 0.4", "slip = { back = 0.4 }"))
    table = tomllib.loads(format_lesson({"title": "A"}, [capture_screen(Driver(world).state)]))
    assert engine.World(**read_table(table["slides"][0]["world"])[0]) == world
