import pytest
from playwright.sync_api import expect

from gridsweep import engine
from tests.browser.driver import GAMMA, App

THETA = "ε Stopping threshold"


def test_first_screen_autoplays_within_viewport(open_url, server_url):
    options = {"has_charts": True, "reduced_motion": "no-preference"}
    app = open_url(server_url, wait_until_ready=App.wait_until_playing, **options)
    expect(app.page.get_by_test_id("frame-label")).to_have_text("Sweep 32")
    parts = [app.page.get_by_test_id(name) for name in ("board", "method", "gamma", "epsilon")]
    parts += [app.page.get_by_role("heading", name="gridsweep"), app.get_button("Hole")]
    parts += [app.get_slider("Timeline"), app.get_button("Run episodes")]
    for width, height in ((1366, 768), (1024, 768), (1920, 1080)):
        app.page.set_viewport_size({"width": width, "height": height})
        app.wait_for_frames()
        for part in parts:
            expect(part).to_be_in_viewport(ratio=0.99)
    assert app.read_cell(2, 1) == "start 3.08 right"
    expect(app.page.locator(".band")).to_have_count(3)


def test_reduced_motion_opens_last_frame(open_url, server_url):
    assert open_url(server_url, reduced_motion="reduce").board.get_attribute("data-step") == "32"


def drag_slider(app, name, start, end):
    """The button stays down."""
    box = app.get_slider(name).bounding_box()
    y = box["y"] + box["height"] / 2
    app.page.mouse.move(box["x"] + box["width"] * start, y)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] * end, y, steps=8)
    app.wait_until_idle()
    return float(app.page.get_by_label(f"{name}, exact value").input_value())


def test_gamma_updates_during_drag(open_app):
    app = open_app("S..G")
    gamma = drag_slider(app, GAMMA, 0.56, 0.3)
    assert 0.4 < gamma < 0.6
    assert app.read_cell(0, 1) == f"{gamma:g} right"
    app.page.mouse.up()
    app.wait_until_idle()
    assert app.read_link().settings.gamma == gamma


def test_epsilon_updates_during_drag(open_app):
    app = open_app()
    assert drag_slider(app, THETA, 0.5, 0.905) == 0.1
    frames = engine.value_iteration(engine.preset("three-routes").mdp, 0.9)
    expected = engine.run(frames, theta=0.1).sweeps
    expect(app.page.get_by_test_id("frame-label")).to_have_text(f"Sweep {expected}")


def test_rejected_input_is_reverted(open_app):
    app = open_app()
    expect(app.enter_text(f"{GAMMA}, exact value", "1.5")).to_have_value("0.9")
    expect(app.get_text("must be a number from 0 to 1, not 1.5")).to_be_visible()


def test_wind_field_reverts_refused_text(open_app):
    app = open_app("windy")
    app.press_button("Edit world")
    app.press_button("Motion")
    before = (field := app.page.get_by_role("textbox", name="Wind of each column")).input_value()
    field.fill("strong")
    field.press("Enter")
    expect(app.page.locator(".drawer .error")).to_be_visible()
    expect(field).to_have_value(before)


def test_decrement_button_and_drawer_position(open_app):
    app = open_app("russell-norvig")
    app.press_button("Edit world")
    app.press_button("Decrease Step reward")
    assert app.read_link().world.step == -0.05
    drawer, board = (
        app.page.locator(selector).bounding_box() for selector in (".drawer", ".board")
    )
    assert board["x"] + board["width"] <= drawer["x"]


def test_chart_cursor_tracks_timeline(open_app):
    app = open_app("S..G", browser={"has_charts": True})
    cursor = app.page.get_by_test_id("chart-cursor")
    expect(cursor).to_be_visible()
    positions = {}
    for key, step in (("Home", 0), ("ArrowRight", 1), ("End", 4), ("PageUp", 3)):
        app.page.keyboard.press(key)
        app.expect_step(step)
        positions[step] = cursor.bounding_box()["x"]
    for step in (0, 1, 3):
        tick = app.page.locator(".plot .xtick", has_text=str(step)).locator("text").bounding_box()
        assert tick["x"] + tick["width"] / 2 == pytest.approx(positions[step], abs=3)
    app.get_slider("Timeline").fill("2")
    app.expect_step(2)
    assert app.read_cell(0, 1) == "0.9 right"


def test_keys_jump_to_policy_iterations_improvements(open_app):
    app = open_app("cliff", method="policy_iteration", frame=5)
    for key, step in (("]", 502), ("]", 504), ("[", 502)):
        app.page.keyboard.press(key)
        app.expect_step(step)


def test_keys_step_after_every_control(open_app):
    app = open_app()
    uses = [
        lambda: app.select_option("World", "Frozen Lake 4×4"),
        lambda: app.select_option("Method", "Truncated policy iteration"),
        lambda: app.select_option("Speed", "4/s"),
        lambda: app.press_button("Q"),
        lambda: app.get_slider(GAMMA).click(),
        lambda: app.get_slider(THETA).click(),
        lambda: app.get_slider("Timeline").click(),
        lambda: app.enter_text(f"{GAMMA}, exact value", "0.9"),
        lambda: app.press_button("Wall"),
        lambda: app.click_cell(1, 2),
        lambda: app.press_button("Undo"),
        lambda: app.press_button("Settings"),
        lambda: app.press_button("Increase Sweeps in each round j"),
        lambda: app.select_option("Method", "Value iteration"),
        lambda: app.page.get_by_label("Update in place").click(),
        lambda: app.open_page("Compare"),
        lambda: app.press_button("Present"),
    ]
    for use_control in uses:
        use_control()
        app.wait_until_idle()
        before = app.read_link()
        for key, step in (
            ("Home", 0),
            ("PageDown", 1),
            ("ArrowRight", 2),
            ("ArrowDown", 3),
            ("PageUp", 2),
        ):
            app.page.keyboard.press(key)
            app.expect_step(step)
        for label in ("Pause", "Play"):
            app.page.keyboard.press("Space")
            expect(app.get_button(label)).to_be_visible()
        after = app.read_link()
        assert after.settings.build_setup(after.world) == before.settings.build_setup(before.world)


def test_page_down_steps_even_in_text_field(open_app):
    app = open_app(frame=3)
    app.page.get_by_label(f"{GAMMA}, exact value").click()
    for key in ("ArrowRight", "PageDown"):
        app.page.keyboard.press(key)
    app.expect_step(4)


def test_presenter_view_names_run_and_click_does_not_paint(open_app):
    app = open_app("sutton-barto-3-5", gamma=0.999, browser={"has_charts": True})
    app.press_button("Present")
    assert app.board.bounding_box()["width"] > 1250
    for text in ("Value iteration · γ = 0.999", "reached its limit of"):
        expect(app.get_text(text)).to_be_in_viewport()
    app.click_cell(2, 2)
    assert "H" not in "".join(app.read_link().world.rows)
    for key, part in (
        ("b", app.get_text("How cell (2, 2) got its value")),
        ("c", app.page.locator(".plot")),
    ):
        expect(part).to_be_hidden()
        app.page.keyboard.press(key)
        expect(part).to_be_in_viewport()


def test_presenter_view_shows_contents_and_whole_experiment_chart(open_url, server_url):
    app = open_url(f"{server_url}/#page=lessons")
    app.press_button("Present")
    expect(app.get_text("States, actions and rewards")).to_be_in_viewport()
    expect(app.board).to_be_hidden()
    app.page.evaluate("location.hash = 'page=lessons&lesson=textbook&figure=15'")
    expect(app.page.locator(".large-chart .plot")).to_be_in_viewport(ratio=1)
    expect(app.get_button("Chart (C)")).to_have_count(0)


def test_stepping_past_episode_opens_next(open_app):
    app = open_app("S.G", method="q_learning", episodes=20, frame=5)
    app.press_button("By step")
    for key in ("End", "ArrowRight"):
        app.page.keyboard.press(key)
    expect(app.page.get_by_test_id("frame-label")).to_contain_text("Episode 6, step 0")


def test_trial_during_playback_is_of_frame_on_screen(open_app):
    app = open_app("frozen-lake-4x4")
    app.select_option("Speed", "1/s")
    app.press_button("Play")
    app.press_button("Run episodes")
    assert app.read_link().settings.frame == int(app.board.get_attribute("data-step")) < 4
    expect(app.get_text("The exact value of this policy")).not_to_contain_text("0.0689")


def test_tiny_and_infinite_values_keep_their_digits(open_app):
    assert (
        open_app("S" + "." * 60 + "G", gamma=0.1, theta=1e-100).read_cell(0, 0)
        == "start 1×10⁻⁶⁰ right"
    )
    assert open_app("zhao-2x2", gamma=1).read_cell(0, 0).startswith("+∞")
