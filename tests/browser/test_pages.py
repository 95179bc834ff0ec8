import pytest
from playwright.sync_api import expect

from tests.driver import build_fragment

PAGES = ["playground", "discount", "compare", "lessons"]


def upload_file(app, data):
    app.press_button("Edit world")
    app.press_button("File")
    file = {"name": "world.toml", "mimeType": "text/plain", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)


def test_navigation_keeps_world_and_settings(open_app):
    app = open_app("S..G", gamma=0.5, method="truncated")
    before = app.read_link()[:2]
    for name in ("Discount", "Lessons", "Compare", "Playground"):
        app.open_page(name)
        expect(app.page.locator(".gridsweep")).to_have_attribute("data-page", name.lower())
        assert name in app.page.title()
        assert app.read_link()[:2] == before


def test_page_tab_link_carries_world(open_app, open_url):
    app = open_app("S..G")
    app.click_cell(0, 1)
    href = app.page.get_by_role("link", name="Discount").evaluate("(link) => link.href")
    assert open_url(href).read_link().world.rows == ("SH.G",)


def test_click_on_route_board_selects_its_gamma(open_app):
    app = open_app(page="discount")
    app.click_cell(2, 2)
    assert app.read_link().settings.gamma < 0.641
    expect(app.get_text("Route 2 becomes optimal above γ = 0.641312")).to_be_visible()


def test_boards_share_timeline(open_app):
    app = open_app(page="compare")
    app.get_slider("Timeline").fill("7")
    app.expect_step(7)
    assert app.read_board().startswith("Sweep 7. ")
    assert app.read_board().count("5 by 7 gridworld") == 3


def test_world_file_upload_escapes_text_and_is_undoable(open_app):
    app = open_app('name = "湖 <b>"\nabout = "<img src=x> **bold**"\nmap = "S.G"')
    app.press_button("Share")
    saved = app.download_file("The world's file")
    upload_file(other := open_app(), saved)
    expect(other.page.get_by_test_id("world")).to_contain_text("湖 <b>")
    other.press_button("Rewards")
    expect(other.get_text("<img src=x> **bold**").last).to_be_visible()
    other.press_button("Undo")
    assert other.read_board().startswith("5 by 7")


@pytest.mark.parametrize("page", PAGES)
def test_no_accessibility_violations_in_either_theme(open_app, page):
    app = open_app(page=page, browser={"has_charts": True})
    app.press_button("Share" if page == "lessons" else "Edit world")
    assert app.list_accessibility_violations() == []
    app.page.emulate_media(color_scheme="dark")
    expect(app.page.locator(".gridsweep.dark")).to_be_attached()
    assert app.list_accessibility_violations() == []


@pytest.mark.parametrize("page", PAGES)
def test_no_overflow_on_phone(open_app, page):
    app = open_app(page=page, browser={"size": (390, 844), "is_mobile": True})
    overflowing = """[...document.querySelectorAll(
            '.gridsweep, .text:not(.spoken), nav, .line, button')]
        .filter((node) => node.scrollWidth > node.clientWidth + 1
            || node.matches('.text') && node.scrollHeight > node.clientHeight + 2)
        .map((node) => node.className)"""
    assert app.page.evaluate(overflowing) == []


@pytest.mark.parametrize("methods", [("value_iteration", "truncated"), ("sarsa", "q_learning")])
def test_table_on_compare_fits_projector(open_app, methods):
    contenders = [{"method": method} for method in methods]
    options = {"contenders": contenders, "episodes": 50, "compared_runs": 2}
    table = open_app(page="compare", browser={"size": (1024, 768)}, **options).page.locator(
        ".table"
    )
    assert table.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0


def test_typed_map_survives_another_edit(open_app):
    app = open_app("S..G")
    app.press_button("Edit world")
    app.press_button("File")
    (editor := app.page.locator(".drawer textarea")).fill("S.H.G")
    app.click_cell(0, 1)
    expect(editor).to_have_value("S.H.G")


def test_recent_world_survives_reload(open_app):
    app = open_app('name = "My lake"\nmap = "S..G"')
    app.click_cell(0, 1)
    app.select_option("World", "Frozen Lake 4×4")
    app.page.reload()
    app.wait_until_idle()
    menu = app.page.get_by_test_id("world")
    menu.select_option(menu.locator("option", has_text="My lake").first.get_attribute("value"))
    app.wait_until_idle()
    assert app.read_link().world.rows == ("SH.G",)


def test_copied_link_works_from_iframe(open_url, server_url):
    app = open_url(server_url, permissions=["clipboard-read", "clipboard-write"])
    url = f"/?lang=zh-Hant{build_fragment('SH.G')}"
    body = f'<iframe src="{url}" width="1200" height="700"></iframe>'
    app.page.route("**/course", lambda route: route.fulfill(content_type="text/html", body=body))
    app.page.goto(f"{server_url}/course")
    frame = app.page.frame_locator("iframe")
    frame.get_by_test_id("open-share").click()
    frame.get_by_role("button", name="複製連結").click()
    copy = open_url(app.page.evaluate("navigator.clipboard.readText()"))
    assert copy.read_link().world.rows == ("SH.G",)
    expect(copy.get_button("復原")).to_be_visible()
