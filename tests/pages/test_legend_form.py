import pytest

from tests.driver import Driver


def import_map(text):
    driver = Driver().send_event("open_drawer", value="edit-text")
    return driver.send_event("import_text", value=text)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("S,,x\n,,G", (2, 3)),
        ("S  x\nx  G", (2, 4)),
        ("[['S', ' ', 'mud'], [' ', ' ', 'G']]", (2, 3)),
        ("0,0,1\n1,0,0", (2, 3)),
        ("Week 3\nS,,10\n,,-1", (2, 3)),
    ],
)
def test_proposed_legend_is_valid(text, shape):
    driver = import_map(text)
    assert "Preview" in driver.text  # an error would replace it
    assert driver.send_event("confirm_legend").state.world.shape == shape


def test_legend_tiles_with_rewards():
    driver = import_map("S,m,10\n.,$,-1")
    driver.send_event("set_legend", symbol="m", value="floor_reward")
    driver.send_event("set_legend_reward", symbol="m", value=-2)
    driver.send_event("set_legend", symbol="$", value="terminal_reward")
    driver.send_event("set_legend_reward", symbol="$", value=5)
    world = driver.send_event("confirm_legend").state.world
    symbols = "".join(world.rows)
    assert list(map(world.get_reward, symbols)) == [0, -2, 10, 0, 5, -1]
    assert " ".join(map(world.get_role, symbols)) == "start floor goal floor goal hole"
