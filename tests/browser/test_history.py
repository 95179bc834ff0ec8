import json
import random
import re

import pytest
from playwright.sync_api import expect

from gridsweep import engine
from tests.browser.driver import GAMMA, ROOT, find_free_port, run_server
from tests.driver import build_fragment


def go_back(app, count=1):
    for _ in range(count):
        app.page.go_back()
    app.wait_until_idle()


def test_repeated_back_preserves_history_entries(open_app):
    app = open_app()
    presets = [engine.preset(key) for key in ("cliff", "frozen-lake-4x4", "windy")]
    for world in presets:
        app.select_option("World", world.name)
    go_back(app, 2)
    expect(app.board).to_have_attribute("aria-label", re.compile("^4 by 12"))
    for world in presets[1:]:
        app.page.go_forward()
        label = re.compile("^{} by {}".format(*world.shape))
        expect(app.board).to_have_attribute("aria-label", label)
        assert app.read_link().world == world


def test_edit_adds_no_entry(open_app):
    app = open_app("S...G")
    length = app.page.evaluate("history.length")
    app.click_cell(0, 1)
    app.enter_text(f"{GAMMA}, exact value", "0.5")
    assert app.page.evaluate("history.length") == length


def test_back_returns_to_lesson_with_its_controls(open_url, server_url):
    app = open_url(f"{server_url}/lessons?lesson=horizon")
    app.enter_text(f"{GAMMA}, exact value", "0.7")
    app.open_page("Discount")
    go_back(app)
    expect(app.get_text("At γ = 0.7,")).to_be_visible()


def test_reload_or_another_browser_gives_same_picture(open_app, open_url):
    app = open_app(method="truncated")
    app.click_cell(0, 3)
    before = app.page.url
    app.get_slider("Timeline").fill("5")
    expect(app.page).not_to_have_url(before)
    picture = app.read_board()
    assert "Sweep 5." in picture
    assert open_url(app.page.url).read_board() == picture
    app.page.reload()
    app.wait_until_idle()
    assert app.read_board() == picture


def test_server_restart_preserves_links_and_edits(open_url):
    choose = random.Random(0).choices
    world = engine.World(tuple("".join(choose(".#HGS", k=100)) for _ in range(100)))
    port = find_free_port()
    with run_server(port=port) as (url, _):
        large = open_url(f"{url}/{build_fragment(world)}")
        app = open_url(f"{url}/{build_fragment('S...G')}")
        app.click_cell(0, 1)
    with run_server(port=port):
        assert open_url(large.page.url).read_link().world == world
        app.board.focus()
        for key in ("ArrowRight", "ArrowRight", "Enter"):
            app.page.keyboard.press(key)
        expect(app.board).to_have_attribute("aria-label", re.compile("hole 0, hole 0"))


@pytest.mark.parametrize("path", ["", "discount", "compare", "lessons"])
def test_link_of_version_1_opens_its_page(open_url, server_url, path):
    case = json.loads((ROOT / "tests" / "released/0.1.0/links.json").read_text("utf-8"))[3]
    app = open_url(f"{server_url}/{path}?w={case['link']}")
    expect(app.page.locator(".gridsweep")).to_have_attribute("data-page", path or "playground")
    assert app.read_link().settings.policy == case["settings"]["policy"]


def test_back_during_page_render(open_app):
    app = open_app(page="compare")
    app.page.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        history.back();
    }).observe(document.querySelector(".gridsweep"), { attributeFilter: ["data-page"] })""")
    with app.page.expect_request(lambda request: "open_url" in (request.post_data or "")):
        app.page.get_by_role("link", name="Discount").click()
    app.wait_until_idle()
    expect(app.page.locator(".gridsweep")).to_have_attribute("data-page", "compare")


def test_forward_restores_stroke_answered_after_back(open_app):
    app, held_routes = open_app("S..G"), []
    app.select_option("World", "Frozen Lake 4×4")
    app.page.route("**/board/events", lambda route: held_routes.append(route), times=1)
    app.page.mouse.click(*app.get_point(0, 1))
    app.page.go_back()
    app.wait_for_frames()
    held_routes[0].continue_()
    expect(app.board).to_have_attribute("aria-label", re.compile("^1 by 4"))
    app.page.go_forward()
    expect(app.board).to_have_attribute("aria-label", re.compile("^4 by 4"))
    assert app.read_cell(0, 1) == "hole 0"
