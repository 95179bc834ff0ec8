"""Slides, exercises and a lecture, with a real keyboard and pointer."""

import pytest
from playwright.sync_api import expect

PHONE = (390, 844)


def open_slide(open_url, server_url, name, slide=1, **options):
    return open_url(f"{server_url}/#page=lessons&lesson={name}&slide={slide}", **options)


def get_title(app):
    return app.page.locator(".controls > .headline")


@pytest.mark.parametrize("size", [(1366, 768), PHONE])
def test_sweep_exercise_by_keyboard(open_url, server_url, size):
    app = open_slide(open_url, server_url, "optimality", 3, size=size)
    app.page.get_by_role("textbox", name="V′(0, 0)").click()
    app.page.keyboard.type("4\n-1.9\n7/2\n")
    expect(app.get_text("You get 4 if you leave out the discount factor")).to_be_visible()
    expect(app.page.locator(".answer-box.right")).to_have_count(2)
    app.enter_text("V′(0, 0)", "3,5")
    expect(app.get_text("Every answer is right")).to_be_visible()
    assert app.page.locator(".gridsweep").evaluate("node => node.scrollWidth") == size[0]


def test_arrow_exercise_by_touch_and_keyboard(open_url, server_url):
    app = open_slide(open_url, server_url, "action-values", 4, size=PHONE, has_touch=True)
    for name in ("π(0, 0) →", "π(0, 1) →", "π(1, 0) ↑"):
        app.get_button(name).tap()
    app.get_button("π(1, 1) ↑").press("Space")
    app.press_button("Check")
    expect(app.get_text("Every answer is right")).to_be_visible()


def test_finished_mark_survives_reload(open_url, server_url):
    app = open_slide(open_url, server_url, "states", 4)
    app.press_button("The one that has slipped")
    expect(app.page.get_by_role("alert")).to_have_text("✗ You chose: The one that has slipped")
    app.press_button("Next")
    app.press_button("All lessons")
    app.page.reload()
    expect(app.page.locator(".card", has_text="Finished")).to_contain_text("1. States")


@pytest.mark.parametrize(("name", "slide"), [("", 1), ("exploration", 3), ("draft", 1)])
def test_no_accessibility_violations(open_url, server_url, name, slide):
    app = open_slide(open_url, server_url, name, slide)
    assert app.list_accessibility_violations() == []


def build_lecture(app):
    """Ten slides. The first has a question and three frames."""
    for page in ("Playground", "Discount", "Compare"):
        app.open_page(page)
        app.press_button("Share")
        for _copy in range(3):
            app.press_button("Add to lesson")
    app.press_button("Open your lesson")
    app.enter_text("A question, which hides the results", "Which route?")
    app.enter_text("Frames for the clicker, such as 0, 1, 2, -1 (the last)", "0, 2, -1")
    app.press_button("Add a text slide")
    app.enter_text("Title of the slide", "Notes")
    text = (
        "# Read\n\n$$x^2$$ [this](https://example.com) <b>not bold</b> ![](https://example.com/a)"
    )
    app.page.get_by_role("textbox", name="Text, in Markdown").fill(text)
    app.press_button("Move down")


def present_lecture(app):
    def press_key(key="PageDown", count=1):
        for _press in range(count):
            app.page.keyboard.press(key)

    app.press_button("Present")
    expect(app.get_text("Which route?")).to_be_visible()
    expect(app.get_button("Play")).to_be_hidden()
    for step in (0, 2, 32):
        press_key()
        expect(app.page.get_by_test_id("frame-label")).to_have_text(f"Sweep {step}")
    press_key(count=2)
    expect(get_title(app)).to_have_text("Notes")
    expect(app.page.get_by_role("heading", name="Read")).to_be_visible()
    expect(app.page.get_by_role("link", name="this")).to_be_visible()
    expect(app.get_text("<b>not bold</b> ![](https://example.com/a)")).to_be_visible()
    press_key(count=7)
    expect(app.get_text("10 of 10")).to_be_visible()
    expect(get_title(app)).to_have_text("Three routes · Compare")
    press_key("PageUp", 10)
    expect(app.page.get_by_test_id("frame-label")).to_have_text("Sweep 2")


def upload_lecture(app, data):
    file = {"name": "lesson.toml", "mimeType": "text/plain", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)
    expect(app.get_text("1 of 10")).to_be_visible()


def test_text_being_typed_survives_reload(open_app):
    app = open_app()
    for name in ("Share", "Add to lesson", "Open your lesson"):
        app.press_button(name)
    (box := app.page.get_by_role("textbox", name="Text, in Markdown")).fill("Half a ")
    expect(preview := app.page.locator(".controls > .text.prose")).to_have_text("Half a")
    expect(box).to_have_value("Half a ")
    app.wait_until_idle()
    app.page.reload()
    expect(preview).to_have_text("Half a")


def test_lecture_is_built_saved_and_presented(open_app, open_url, server_url):
    build_lecture(app := open_app())
    data = app.download_file("Save the lesson's file")
    app.page.goto(f"{server_url}/?reload#page=lessons&lesson=draft&slide=3")
    expect(get_title(app)).to_have_text("Notes")
    upload_lecture(other := open_slide(open_url, server_url, "draft"), data)
    present_lecture(other)
