import os
import re

import pytest
from playwright.sync_api import expect

from gridsweep.hosts.runtime.download import fetch_runtime
from tests.browser import code_page
from tests.browser.code_page import ASSIGNMENTS, enter_code, run_program, wait_for_runtime
from tests.browser.driver import App, run_server

FRAGMENT = "#page=code&assignment=q_learning"


@pytest.fixture
def app(open_url, server_url):
    return open_url(f"{server_url}/{FRAGMENT}")


def test_programs_run_in_browser(app):
    wait_for_runtime(app)
    code_page.check_faulty_programs(app)
    assert app.list_accessibility_violations() == []
    app.click_cell(0, 0)  # a hole, after which the program runs again
    expect(app.board).to_have_attribute("aria-label", re.compile("Row 0: hole"))
    expect(app.page.get_by_test_id("frame-label")).to_have_text("Episode 100")
    app.press_button("More")
    app.press_button("Reset")
    app.page.evaluate("localStorage.clear()")
    code_page.check_assignments(app)


def test_time_limit_ends_run(app):
    wait_for_runtime(app)
    app.page.clock.install()
    enter_code(app, "sum(iter(int, 1))")
    app.get_button("Run").click()
    expect(app.get_button("Stop")).to_be_visible()
    app.page.clock.fast_forward(16_000)
    expect(app.page.get_by_test_id("verdict")).to_contain_text("more than 15 seconds")


def test_code_is_kept(app, tmp_path):
    editor = app.page.locator(".cm-content")
    enter_code(app, "mine = 1")
    app.page.reload()
    expect(editor).to_have_text("mine = 1")
    second = App(app.page.context.new_page(), app.page.url)
    enter_code(second, "mine = 2")
    second.page.close()
    app.select_option("Assignment", "SARSA")
    expect(editor).to_contain_text("def sarsa")
    app.page.go_back()
    expect(editor).to_have_text("mine = 2")

    app.press_button("More")
    saved = app.download_file("Save as a file")
    assert saved.decode() == "mine = 2\n" + ASSIGNMENTS["q_learning"].main_block
    app.press_button("Reset")
    expect(editor).to_contain_text("target = ...")
    app.press_button("Bring back your earlier code")
    expect(editor).to_have_text("mine = 2")
    for content, expected in (
        (b"\x89PNG\0", "is not a Python file"),
        (b"\xef\xbb\xbfa = 3\r\n", "a = 3"),
    ):
        (path := tmp_path / "program.py").write_bytes(content)
        with app.page.expect_file_chooser() as chooser:
            app.get_button("Open a file").click()
        chooser.value.set_files(path)
        expect(app.page.locator(".code-editor")).to_contain_text(expected)
    expect(app.page.get_by_test_id("verdict")).to_contain_text("press Run")


def test_missing_npm_is_reported_and_retried(open_url, tmp_path, monkeypatch):
    runtime = fetch_runtime()
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path))
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    with run_server() as (url, _process):
        app = open_url(f"{url}/{FRAGMENT}")
        expect(app.get_text("npm, which is missing")).to_be_visible()
        (tmp_path / "gridsweep" / runtime.name).symlink_to(runtime)
        app.press_button("Try again")
        wait_for_runtime(app)
        run_program(app, ASSIGNMENTS["q_learning"].solution, "Your program is right")


def test_other_pages_load_nothing_of_it(open_app):
    names = open_app().page.evaluate("performance.getEntriesByType('resource').map((r) => r.name)")
    assert any("board/events" in name for name in names)
    assert not any("editor.js" in name or "board/runtime" in name for name in names)
