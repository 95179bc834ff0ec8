import re

import pytest
from playwright.sync_api import expect

from gridsweep import engine

PHONE = {"size": (390, 844), "has_touch": True, "is_mobile": True}


def test_first_click_paints_hole(open_app):
    app = open_app("S..G")
    app.click_cell(0, 2)
    assert app.read_cell(0, 2) == "hole 0"


def test_paint_undo_redo(open_app):
    app = open_app("S..G\n....")
    app.press_button("Wall")
    app.drag_cells((0, 1), (0, 2))
    assert [app.read_cell(0, n) for n in range(3)] == ["start 0.656 down", "wall", "wall"]
    app.press_button("Undo")
    assert app.read_cell(0, 0) == "start 0.81 right"
    app.press_button("Redo")
    assert app.read_cell(0, 1) == "wall"


def test_redo_right_after_undo_is_kept(open_app):
    app = open_app("S..G")
    app.click_cell(0, 1)
    app.page.evaluate(
        "['undo', 'redo'].forEach((id) => document.querySelector(`[data-testid=${id}]`).click())"
    )
    app.wait_until_idle()
    assert app.read_link().world.rows == ("SH.G",)


def test_custom_reward_tile(open_app):
    app = open_app("S..G")
    app.select_option("Brush: More", "Reward tile")
    app.page.get_by_label("The tile's reward").fill("5")
    app.page.get_by_label("It ends the episode").check()
    app.wait_until_idle()
    app.click_cell(0, 1)
    assert (app.read_cell(0, 0), app.read_cell(0, 1)) == ("start 5 right", "goal +5")


def test_stroke_burst_is_applied(open_app):
    app = open_app(engine.random_world(8, 8, holes=0))
    for point in [app.get_point(*divmod(state, 8)) for state in range(8, 38)]:
        app.page.mouse.click(*point)
    app.wait_until_idle()
    assert app.read_board().count("hole") == 30
    assert "".join(app.read_link().world.rows)[8:39] == "H" * 30 + "."


def test_edits_go_through_script_when_route_is_unreachable(open_app):
    app = open_app("S..G")
    app.page.route("**/board/events", lambda route: route.abort())
    app.click_cell(0, 1)
    assert app.read_cell(0, 0).startswith("start 0 ")


def test_stroke_is_kept_when_another_page_is_opened_at_once(open_app):
    app = open_app("S..G")
    app.page.mouse.click(*app.get_point(0, 1))
    app.open_page("Compare")
    expect(app.board).to_have_attribute("aria-label", re.compile("Truncated.*, hole 0, "))


def test_hovering_inspects_without_painting(open_app):
    app = open_app("S..G")
    app.page.mouse.move(*app.get_point(0, 2))
    expect(app.get_text("How cell (0, 2) got its value")).to_be_visible()
    assert app.read_link().world.rows == ("S..G",)


def test_painting_by_keyboard(open_app):
    app = open_app("S..G")
    app.board.focus()
    for key in ("3", "ArrowRight", "Enter", "Shift+ArrowRight"):
        app.page.keyboard.press(key)
    app.wait_until_idle()
    assert app.read_link().world.rows == ("S##G",)


def test_drawing_policy(open_app):
    app = open_app("S..G", method="own")
    app.drag_cells((0, 0), (0, 2))
    assert app.read_cell(0, 0) == "start 0.81 right"
    app.press_button("Left")
    app.click_cell(0, 1)
    assert app.read_cell(0, 0) == "start 0 right"


def test_steering(open_app):
    app = open_app("S.G")
    app.press_button("Be the agent")
    expect(app.get_button("Hole")).to_be_hidden()
    app.page.keyboard.press("ArrowRight")
    app.click_cell(0, 2)
    expect(app.get_text("Your return so far is G = 0.9.")).to_be_visible()
    app.press_button("Present")
    expect(app.get_text("Your return so far is G = 0.9.")).to_be_in_viewport()


def test_large_map_gets_its_whole_timeline_after_edit(open_app):
    app = open_app(engine.random_world(40, 40, holes=0))
    app.click_cell(5, 5)
    app.page.keyboard.press("Home")
    app.expect_step(0)


@pytest.mark.parametrize("side", [24, 60])
def test_small_cells_show_their_tiles_and_arrows(open_app, side):
    rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), "#" + "." * (side - 2) + "G"]
    app = open_app(engine.World(tuple(rows)), gamma=0.999)
    read_colors = """(canvas, [row, column]) => {
        const [x, y, size] = canvas.dataset.grid.split(",").map(Number);
        const corner = [x + column * size + 1, y + row * size + 1];
        const { data } = canvas.getContext("2d").getImageData(...corner, size - 2, size - 2);
        return [...new Set(new Uint32Array(data.buffer))];
    }"""
    assert app.board.evaluate(read_colors, [side - 1, 0]) == [0xFFD7CEC9]  # a wall, as ABGR
    assert len(app.board.evaluate(read_colors, [side - 1, 5])) > 1  # a fill and an arrow


def touch_screen(app, points, hold_ms=0):
    session = app.page.context.new_cdp_session(app.page)
    for index, (x, y) in enumerate(points):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    app.page.wait_for_timeout(hold_ms)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    app.wait_until_idle()


def test_touch_gestures(open_app):
    app = open_app("S...\n....\n...G", browser=PHONE)
    app.page.touchscreen.tap(*app.get_point(0, 2))
    app.wait_until_idle()
    touch_screen(app, [app.get_point(1, 1)], hold_ms=700)
    x, y = app.get_point(2, 0)
    touch_screen(app, [(x, y - offset) for offset in range(0, 200, 20)])
    world, settings, *_ = app.read_link()
    assert (world.rows, settings.cell) == (("S.H.", "....", "...G"), 5)

    app.page.locator(".inspector").scroll_into_view_if_needed()
    expect(app.page.locator(".inspector")).to_be_in_viewport(ratio=0.95)
    expect(app.board).to_be_in_viewport(ratio=0.99)


def test_first_stroke_does_not_move_board(open_app):
    app = open_app(browser={"size": (1024, 768)})
    before = app.board.bounding_box()
    app.click_cell(0, 3)
    expect(app.page.get_by_test_id("world")).to_contain_text("Three routes, edited")
    assert app.board.bounding_box() == before
