import base64
import weakref

import pytest

from gridsweep import engine
from tests.driver import Driver


def undo_edit(driver):
    return driver.press_button("Undo").state


def open_tab(driver, tab):
    return driver.press_button("Edit").press_button(tab)


def test_undo_and_redo_go_through_every_stroke():
    driver, rows = Driver("S..G").paint_cells("hole", [0, 1]).paint_cells("wall", [0, 2]), []
    for label in ("Undo", "Undo", "Undo", "Redo", "Redo"):
        rows.append(driver.press_button(label).state.world.rows[0])
    assert rows == ["SH.G", "S..G", "S..G", "SH.G", "SH#G"]


def test_undoing_a_random_map_leaves_a_later_gamma():
    state = undo_edit(Driver().send_event("make_random_map").set_value("gamma", 0.5))
    assert (state.world, state.settings.gamma) == (engine.preset("three-routes"), 0.5)


@pytest.mark.parametrize("key", ["three-routes", "cliff"])
def test_undoing_a_preset_restores_gamma(key):
    driver = Driver(gamma=0.5).enter_value("World", key)
    assert driver.state.settings.gamma == engine.preset(key).gamma
    assert undo_edit(driver).settings.gamma == 0.5


def test_the_undo_history_keeps_no_mdp_alive():
    state = Driver("S..G").state
    state.jobs.drop_all_jobs()
    state.edit_world(engine.World.parse("S.G"))
    mdp = weakref.ref(state.world.mdp)
    state.edit_world(engine.World.parse("SG"))
    assert (len(state.undo_stack), mdp()) == (2, None)


def test_what_one_resize_cuts_off_the_next_brings_back():
    driver = open_tab(Driver("S.H\n..G"), "Size").enter_value("Rows", 1).enter_value("Rows", 2)
    assert driver.enter_value("Columns", 4).state.world.rows == ("S.H.", "..G.")


def test_a_refused_change_keeps_everything():
    driver = open_tab(Driver("cliff"), "Size").enter_value("Rows", 101)
    assert "Rows (rows) must be a whole number from 1 to 100, not 101" in driver.text
    assert (driver.state.world, list(driver.state.undo_stack)) == (engine.preset("cliff"), [])


def test_a_hole_that_pays_is_still_a_hole():
    driver = Driver("S..G").press_button("Edit").enter_value("Hole reward", 2)
    world = driver.paint_cells("hole", [0, 1]).state.world
    symbol = world.rows[0][1]
    assert (world.get_role(symbol), world.get_reward(symbol)) == ("hole", 2)
    assert driver.find_control("Hole reward")["value"] == 2


def test_clear_drops_the_description():
    assert "small prize" not in Driver().press_button("Clear").text


def test_every_rule_of_motion_can_be_edited_and_reaches_the_link():
    driver = open_tab(Driver("S..\n..G"), "Motion")
    for label, value in {
        "Moves": "8",
        "Standing still": "drift",
        "Wind: cells up, for each column": "0, 1, −1",
        "Wind noise": 0.5,
        "Slip": 0.2,
        "Slip back": 0.1,
    }.items():
        driver.enter_value(label, value)
    expected = (
        "moves = 8\nstay = 'drift'\nwind = [0, 1, -1]\nwind_noise = 0.5\nmap = ['S..', '..G']\n"
    )
    expected += "slip = { left = 0.1, right = 0.1, back = 0.1 }"
    assert Driver(url=driver.history[-1]["url"]).state.world == engine.World.parse(expected)
    assert len(driver.panel["worlds"][0]["directions"]) == 9
    assert "not 'x'" in driver.enter_value("Wind: cells up, for each column", "0 x 0").text


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("['SFFF' 'FHFG']", "Read a 2×4 map from a Python list."),
        ("My lake\nS;F\nF;G", "semicolons between its cells. Its first line is its name."),
        ("S  G\n#  #", "Blank cells are floor."),
        ("_ _ 1\nS _ -1", "CS188"),
        ('gym.make("FrozenLake-v1", desc=["SG"], is_slippery=False)', "The ice is not slippery."),
    ],
)
def test_an_import_says_how_the_map_was_read(text, sentence):
    assert (
        sentence
        in Driver().send_event("import_file", value=base64.b64encode(text.encode()).decode()).text
    )


def test_unknown_symbols_open_a_legend_form_with_a_preview():
    driver = open_tab(Driver(), "File").enter_value("Edit any key, or paste a map", "2,0,1\n0,0,3")
    assert (driver.state.error, driver.state.world) == ("", engine.preset("three-routes"))
    for symbol, role in {"1": "wall", "2": "start", "3": "goal"}.items():
        driver.enter_value(f"“{symbol}” is", role)
    (preview,) = (block["world"] for block in driver.blocks if block["kind"] == "card")
    assert [preview["tiles"][index]["role"] for index in preview["cells"][:3]] == [
        "start",
        "floor",
        "wall",
    ]
    assert driver.press_button("Use this map").state.world.rows == ("S.#", "..G")


def test_bad_text_names_its_position_and_the_world_stays():
    driver = Driver().send_event("import_text", value="S.F\nFG")
    assert "row 1 has length 2" in driver.text
    assert driver.state.world == engine.preset("three-routes")
    assert "at most 1 MB" in driver.send_event("import_text", value="." * 1_000_001).text


def test_a_bare_map_keeps_gamma_and_its_undo_keeps_a_later_one():
    driver = Driver("S..\n..G", gamma=0.5).send_event("import_text", value="S#.\n..G")
    assert driver.state.settings.gamma == 0.5
    assert driver.set_value("gamma", 0.7).send_event("undo_edit").state.settings.gamma == 0.7


def test_an_edited_presets_description_is_marked_as_the_originals():
    driver = Driver("frozen-lake-4x4", gamma=0.5)
    assert "Originally" not in driver.text
    assert "Originally: Gymnasium's" in driver.send_event("set_rule", name="slip", value=0).text
