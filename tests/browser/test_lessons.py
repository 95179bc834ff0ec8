"""Slides, exercises and a lecture, with a real keyboard and pointer."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import App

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
    app = open_slide(open_url, server_url, "action-values", 6, size=PHONE, has_touch=True)
    for name in ("π(0, 0) →", "π(0, 1) →", "π(1, 0) ↑"):
        app.get_button(name).tap()
    app.get_button("π(1, 1) ↑").press("Space")
    app.press_button("Check")
    expect(app.get_text("Every answer is right")).to_be_visible()


def test_finished_mark_survives_reload(open_url, server_url):
    app = open_slide(open_url, server_url, "states")
    while not app.get_button("The one that has slipped").count():
        app.press_button("Next")
    app.press_button("The one that has slipped")
    expect(app.page.get_by_role("alert")).to_have_text("✗ You chose: The one that has slipped")
    app.press_button("Next")
    app.press_button("All lessons")
    app.page.reload()
    expect(app.page.locator(".card", has_text="Finished")).to_contain_text("1. States")


@pytest.mark.parametrize(
    ("name", "slide"),
    [("", 1), ("exploration", 4), ("optimality", 4), ("challenges", 2), ("draft", 1)],
)
def test_no_accessibility_violations(open_url, server_url, name, slide):
    app = open_slide(open_url, server_url, name, slide)
    assert app.list_accessibility_violations() == []


def test_term_shows_its_definition_and_links_back(open_url, server_url):
    app = open_slide(open_url, server_url, "optimality", 2, size=PHONE, has_touch=True)
    app.page.locator(".glossary-term", has_text="policy evaluation").first.tap()
    expect(app.get_text("Computing a policy's values")).to_be_visible()
    app.get_button("Go to “The Bellman expectation equation”").tap()
    expect(get_title(app)).to_have_text("The equation as an update")


def test_feedback_and_inspector_scroll_into_view_on_phone(open_url, server_url, open_app):
    app = open_slide(open_url, server_url, "optimality", 5, size=(390, 600))
    app.enter_text("V′(0, 0)", "1")
    expect(app.page.get_by_role("alert")).to_be_in_viewport()
    app = open_app(browser={"size": (390, 600), "has_touch": True})
    x, y = app.get_point(0, 3)
    touch = {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
    app.page.context.new_cdp_session(app.page).send("Input.dispatchTouchEvent", touch)
    expect(app.get_text("How cell (0, 3)")).to_be_in_viewport()


def test_right_arrow_leaves_be_the_agent_slide_in_present(open_url, server_url):
    app = open_slide(open_url, server_url, "states", 2)
    app.press_button("Present")
    app.page.keyboard.press("Shift+ArrowUp")
    expect(app.get_text("has reward 0")).to_be_visible()
    app.page.keyboard.press("ArrowRight")
    expect(get_title(app)).to_have_text("Where does a move end?")


def test_handout_has_every_slide_with_its_picture(open_url, server_url):
    app = open_slide(open_url, server_url, "optimality", 2)
    app.page.evaluate("() => { window.print = () => document.body.classList.add('printed') }")
    app.press_button("Share")
    app.get_button("Print as a handout").click()
    expect(app.page.locator("body.printed .gridsweep-handout .stage img")).to_have_count(7)
    assert app.page.pdf(format="A4").count(b"/Type /Page\n") == 4
    expect(app.page.locator(".controls > .headline:visible")).to_have_text("Value iteration")


def test_challenge_is_solved_by_painting(open_url, server_url):
    app = open_slide(open_url, server_url, "challenges", 6)
    app.click_cell(1, 0)
    app.click_cell(1, 2)
    expect(app.get_text("Solved")).to_be_visible()


def test_second_tab_follows_a_moved_slide(open_url, server_url):
    app = open_slide(open_url, server_url, "draft")
    for title in "AB":
        app.press_button("Add a text slide")
        app.enter_text("Title of the slide", title)
    other = App(app.page.context.new_page(), app.page.url)
    app.press_button("Move up")
    expect(other.get_text("1 of 2")).to_be_visible()
    expect(get_title(other)).to_have_text("B")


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
