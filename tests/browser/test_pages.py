import struct

import pytest
from playwright.sync_api import expect

from gridsweep import engine
from tests.browser.driver import ROOT

PAGES = ["playground", "discount", "compare", "lessons"]


def upload_file(app, data):
    app.press_button("Edit world")
    app.press_button("File")
    file = {"name": "world.toml", "mimeType": "text/plain", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)


def test_moving_between_pages_keeps_the_world_and_the_settings(open_app):
    app = open_app("S..G", gamma=0.5, method="truncated")
    before = app.read_link()[:2]
    for name, text in (
        ("Discount", "γ = 0.5"),
        ("Lessons", "By sweeps"),
        ("Compare", "Policy iteration"),
        ("Playground", "round"),
    ):
        app.open_page(name)
        assert text in app.read_board()
        assert app.read_link()[:2] == before


def test_a_card_moves_the_board(open_app):
    app = open_app(page="discount")
    app.page.get_by_role("button", name="Route 1").click()
    app.wait_until_idle()
    assert "γ = 0.3. The route ends at row 4, column 0, in step 3" in app.read_board()
    expect(app.get_text("Above γ = 0.641312")).to_be_visible()


def test_thumbnails_follow_an_edit_that_leaves_the_routes_alone(open_app):
    app = open_app("S.G\n...\n...")
    app.open_page("Discount")
    thumbnail = app.page.locator(".card canvas").first
    before = thumbnail.evaluate("(canvas) => canvas.toDataURL()")
    upload_file(app, b"S.G\n...\n..#")
    expect(app.get_text("Read a 3×3 map")).to_be_visible()
    app.wait_until_idle()
    assert thumbnail.evaluate("(canvas) => canvas.toDataURL()") != before


def test_boards_share_a_timeline(open_app):
    app = open_app(page="compare")
    app.get_slider("Timeline").fill("7")
    app.expect_step(7)
    assert app.read_board().count("Sweep 7") == 3


def test_a_lesson_plays_once_it_is_guessed(open_url, server_url):
    app = open_url(f"{server_url}/lessons?lesson=optimality")
    assert "V₀, the first guess" in app.read_board()
    app.get_button("Infinitely much").click()
    app.wait_until_playing()
    expect(app.get_text("Not quite.")).to_be_visible()
    app.press_button("Open in the playground")
    assert app.read_link().world == engine.preset("zhao-2x2")


def test_a_saved_file_opens_with_its_text_as_text_and_opening_can_be_undone(open_app):
    app = open_app('name = "湖 <b>"\nabout = "<img src=x> **bold**"\nmap = "S.G"')
    app.press_button("Share")
    saved = app.download_file("The world's file")
    upload_file(other := open_app(), saved)
    expect(other.get_text("<img src=x> **bold**").last).to_be_visible()
    expect(other.page.get_by_test_id("world")).to_contain_text("湖 <b>")
    other.press_button("Undo")
    assert other.read_board().startswith("5 by 7")


def test_the_board_is_saved_as_a_sharp_png_and_a_run_as_a_video(open_app):
    app = open_app("S..G")
    app.press_button("Share")
    png = app.download_file("Picture")
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">I", png[16:20])[0] > 2000
    video = app.download_file("The run as a video")
    assert video.startswith(b"\x1a\x45\xdf\xa3")
    assert len(video) > 5000


def test_pictures_that_differ_only_in_gamma_have_different_captions(open_app):
    apps = [open_app("SG", gamma=gamma, frame=0) for gamma in (0.3, 0.6)]
    for app in apps:
        app.press_button("Share")
    assert apps[0].read_board() == apps[1].read_board()
    assert len({app.download_file("Picture") for app in apps}) == 2


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("page", PAGES)
def test_axe_finds_nothing_in_the_board(open_app, page, scheme):
    app = open_app(page=page, browser={"color_scheme": scheme})
    app.press_button("Just show me" if page == "lessons" else "Edit")
    app.page.add_script_tag(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")
    report = app.page.evaluate("axe.run('.gridsweep')")
    assert "button-name" in [rule["id"] for rule in report["passes"]]
    assert [(rule["id"], rule["nodes"][0]["html"]) for rule in report["violations"]] == []


@pytest.mark.parametrize("page", PAGES)
def test_nothing_overflows_a_phone(open_app, page):
    app = open_app(page=page, browser={"size": (390, 844), "is_mobile": True})
    overflowing = """[...document.querySelectorAll('.gridsweep, .text, nav, .line, button')]
        .filter((node) => node.scrollWidth > node.clientWidth + 1
            || node.matches('.text') && node.scrollHeight > node.clientHeight + 2)
        .map((node) => node.className)"""
    assert app.page.evaluate(overflowing) == []


@pytest.mark.parametrize("methods", [("value_iteration", "truncated"), ("sarsa", "q_learning")])
def test_the_table_on_compare_fits_a_projector(open_app, methods):
    contenders = [{"method": method} for method in methods]
    options = {"contenders": contenders, "episodes": 50, "compared_runs": 2}
    table = open_app(page="compare", browser={"size": (1024, 768)}, **options).page.locator(
        ".table"
    )
    assert table.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0
