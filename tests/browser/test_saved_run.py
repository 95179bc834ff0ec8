import pytest
from playwright.sync_api import expect

from tests.browser.driver import App
from tests.driver import Driver


@pytest.fixture(scope="module")
def saved_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "gridsweep.html"
    path.write_text(Driver().send_event("export_file", format="html").download, "utf-8")
    return path


def test_saved_run_plays_steps_and_inspects_from_disk(open_url, saved_file):
    app = open_url(
        saved_file.as_uri(), wait_until_ready=App.wait_until_playing, reduced_motion="no-preference"
    )
    app.page.keyboard.press("End")
    app.expect_step(32)
    assert app.read_cell(2, 1) == "start 3.08 right"
    app.page.keyboard.press("ArrowLeft")
    app.click_cell(0, 3)
    expect(app.get_text("How cell (0, 3) got its value")).to_be_visible()
    app.expect_step(31)


def test_saved_run_works_in_sandboxed_iframe(browser, saved_file):
    course_page = saved_file.with_name("course.html")
    course_page.write_text(
        '<iframe src="gridsweep.html" sandbox="allow-scripts" width="1000" height="600"></iframe>'
    )
    with browser.new_page(reduced_motion="reduce") as page:
        page.goto(course_page.as_uri())
        frame = page.frame_locator("iframe")
        frame.get_by_role("button", name="Step back").click()
        expect(frame.get_by_test_id("frame-label")).to_have_text("Sweep 31")


def test_drawer_saves_strip_of_typed_steps(open_app):
    app = open_app()
    app.press_button("Share")
    app.press_button("More")
    app.page.get_by_role("textbox", name="These frames side by side, as SVG").fill("4 7")
    svg = app.download_file("Save").decode()
    assert svg.index(">Sweep 4<") < svg.index(">Sweep 7<")
