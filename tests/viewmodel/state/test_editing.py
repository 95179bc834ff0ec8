import base64
import weakref

import pytest

from gridsweep import engine
from tests.driver import Driver


def undo_edit(driver):
    return driver.press_button("Undo").state


def open_tab(driver, tab):
    return driver.press_button("Edit world").enter_value("Edit the world", f"edit-{tab}")


def test_undo_and_redo_go_through_every_stroke():
    driver, rows = Driver("S..G").paint_cells("hole", [0, 1]).paint_cells("wall", [0, 2]), []
    for label in ("Undo", "Undo", "Undo", "Redo", "Redo"):
        rows.append(driver.press_button(label).state.world.rows[0])
    assert rows == ["SH.G", "S..G", "S..G", "SH.G", "SH#G"]


@pytest.mark.parametrize(
    ("name", "value"), [("method", "truncated"), ("gamma", 0.5), ("theta", 0.1), ("view", "q")]
)
def test_undo_takes_back_last_setting(name, value):
    driver = Driver("S..G").paint_cells("goal", [0, 1])
    before = driver.state.settings[name]
    state = undo_edit(driver.set_value(name, value).set_value("frame", 1).set_value("cell", 2))
    assert (state.world.rows, state.settings[name]) == (("SG.G",), before)
    assert undo_edit(driver).world.rows == ("S..G",)


def test_drag_is_one_change():
    driver = Driver()
    for last in (0.6, 0.2):
        for value, is_dragging in ((0.8, True), (0.7, True), (last, True), (last, False)):
            driver.send_event("set_value", name="gamma", value=value, isDragging=is_dragging)
    assert [undo_edit(driver).settings.gamma for _ in range(3)] == [0.6, 0.9, 0.9]


def test_recent_world_survives_reload():
    driver = Driver().paint_cells("wall", [0, 0])
    painted = driver.state.world
    reloaded = Driver(
        "windy", storage=driver.enter_value("World", "cliff").enter_value("World", "bridge").storage
    )
    recent = [
        one
        for one in reloaded.find_control("World")["options"]
        if one["group"] == "Your recent worlds"
    ]
    assert [option["label"] for option in recent] == ["1. Three routes, edited"]
    assert reloaded.enter_value("World", recent[0]["value"]).state.world == painted


def test_course_worlds_are_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "worlds").mkdir()
    (tmp_path / "worlds" / "pond.toml").write_text('map = "S.G"')
    (tmp_path / "worlds" / "typo.toml").write_text('gamma = 2\nmap = "SG"')
    driver = Driver().enter_value("World", "pond")
    assert (driver.state.world.rows, driver.find_control("World")["value"]) == (("S.G",), "pond")
    assert "In typo.toml: " in driver.enter_value("World", "typo").text


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("gamma", "2/3", 2 / 3),
        ("gamma", "0,5", 0.5),
        ("gamma", "０．２５", 0.25),
        ("cap", "1,500", 1500),
        ("constant", "−1e3", -1000),
    ],
)
def test_typed_numbers(name, text, expected):
    assert Driver("SG").set_value(name, text).state.settings[name] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1,125", "Type 1125 or 1.125"), ("1/0", "not '1/0'"), ("nan", "must be a number")],
)
def test_unclear_numbers_are_refused(text, expected):
    assert expected in Driver("SG").set_value("constant", text).state.error


@pytest.mark.parametrize("key", ["bridge", "cliff"])
def test_undoing_preset_restores_gamma(key):
    driver = Driver(gamma=0.5).enter_value("World", key)
    assert driver.state.settings.gamma == engine.preset(key).gamma
    assert undo_edit(driver).settings.gamma == 0.5


def test_undo_history_releases_mdps():
    state = Driver("S..G").state
    state.jobs.drop_all_jobs()
    state.edit_world(engine.World.parse("S.G"))
    mdp = weakref.ref(state.world.mdp)
    with state.record_change():
        state.edit_world(engine.World.parse("SG"))
    assert (len(state.history.past), mdp()) == (1, None)


def test_resize_round_trip():
    driver = open_tab(Driver("S.H\n..G"), "size").enter_value("Rows", 1).enter_value("Rows", 2)
    assert driver.enter_value("Columns", 4).state.world.rows == ("S.H.", "..G.")


def test_rejected_change_preserves_state():
    driver = open_tab(Driver("cliff"), "size").enter_value("Rows", 101)
    assert "Rows must be a whole number from 1 to 100, not 101" in driver.text
    assert (driver.state.world, list(driver.state.history.past)) == (engine.preset("cliff"), [])


def test_hole_with_positive_reward_keeps_role():
    driver = Driver("S..G").press_button("Edit world").enter_value("Hole reward", 2)
    world = driver.paint_cells("hole", [0, 1]).state.world
    symbol = world.rows[0][1]
    assert (world.get_role(symbol), world.get_reward(symbol)) == ("hole", 2)
    assert driver.find_control("Hole reward")["value"] == 2


def test_clear_drops_description():
    assert not open_tab(Driver(), "size").press_button("Clear the map").state.world.about


def test_every_rule_of_motion_can_be_edited_and_reaches_link():
    driver = open_tab(Driver("S..\n..G"), "motion")
    for label, value in {
        "Moves": "8",
        "Standing still": "drift",
        "Wind of each column, in cells upwards": "0, 1, −1",
        "Wind noise": 0.5,
        "Slip probability": 0.2,
        "Slip back": 0.1,
    }.items():
        driver.enter_value(label, value)
    expected = (
        "moves = 8\nstay = 'drift'\nwind = [0, 1, -1]\nwind_noise = 0.5\nmap = ['S..', '..G']\n"
    )
    expected += "slip = { left = 0.1, right = 0.1, back = 0.1 }"
    assert Driver(url=driver.history[-1]["url"]).state.world == engine.World.parse(expected)
    assert len(driver.panel["worlds"][0]["directions"]) == 9
    assert "not 'x'" in driver.enter_value("Wind of each column, in cells upwards", "0 x 0").text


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
def test_import_reports_interpretation(text, sentence):
    assert (
        sentence
        in Driver().send_event("import_file", value=base64.b64encode(text.encode()).decode()).text
    )


def test_unknown_symbols_open_legend_form_with_preview():
    driver = open_tab(Driver(), "text").enter_value(
        "Edit the world's file, or paste a map", "2,0,1\n0,0,3"
    )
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


def test_invalid_text_reports_position_and_preserves_world():
    driver = Driver().send_event("import_text", value="S.F\nFG")
    assert "row 1 has length 2" in driver.text
    assert driver.state.world == engine.preset("three-routes")
    assert "at most 1 MB" in driver.send_event("import_text", value="." * 1_000_001).text


def test_bare_map_keeps_gamma():
    driver = Driver("S..\n..G", gamma=0.5).send_event("import_text", value="S#.\n..G")
    assert driver.state.settings.gamma == 0.5


def test_edited_presets_description_is_marked_as_originals():
    driver = Driver("frozen-lake-4x4", gamma=0.5).press_button("Edit world")
    assert "Before your edits" not in driver.text
    assert (
        "Before your edits: Gymnasium's" in driver.send_event("set_rule", name="slip", value=0).text
    )
