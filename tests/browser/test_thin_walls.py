from playwright.sync_api import expect

from tests.browser.test_painting import PHONE

WORLD = "S..\n...\n..G"


def test_stroke_along_borders_draws_and_erases_thin_walls(open_app):
    app = open_app(WORLD)
    app.press_button("Wall")
    app.page.mouse.move(*app.get_point(0, 0.5))
    expect(app.page.locator(".tooltip")).to_have_text("Draw a thin wall")
    app.drag_cells((-0.45, 0.5), (1.5, 0.52))
    world = app.read_link().world
    assert (world.rows[0], world.walls) == ("S..", ((0, 0, "right"), (1, 0, "right")))
    assert app.read_cell(0, 0).endswith("down (thin wall on the right)")
    app.press_button("Floor")
    app.click_cell(1, 0.5)
    assert app.read_link().world.walls == ((0, 0, "right"),)
    app.press_button("Undo")
    assert app.read_link().world == world


def test_keyboard_draws_thin_wall(open_app):
    app = open_app(WORLD)
    app.press_button("Wall")
    app.board.focus()
    for key in ("ArrowRight", "a", "s", "w"):  # the last is the edge of the map
        app.page.keyboard.press(key)
    app.wait_until_idle()
    assert app.read_link().world.walls == ((0, 0, "right"), (0, 1, "down"))


def test_touch_draws_thin_wall(open_app):
    app = open_app(WORLD, browser=PHONE)
    app.press_button("Wall")
    app.page.touchscreen.tap(*app.get_point(0.35, 1))
    app.wait_until_idle()
    assert app.read_link().world.walls == ((0, 1, "down"),)


def test_ice_brush(open_app):
    app = open_app("S.G")
    app.press_button("Ice")
    app.click_cell(0, 1)
    assert app.read_cell(0, 1) == "0.909 right (ice)"
