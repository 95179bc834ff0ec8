"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect, sync_playwright

from gridsweep.viewmodel.state.links import decode_link

ROOT = Path(__file__).parents[2]
GAMMA = "γ Discount factor"
TIMEOUT_MS = int(os.environ.get("BROWSER_TIMEOUT_MS", 60_000))
expect.set_options(timeout=TIMEOUT_MS)


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def open_directly(request):
    """Without the environment's HTTP proxy."""
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)


def wait_for_server(url, process):
    for _ in range(600):
        try:
            return open_directly(url).close()
        except OSError:
            assert process.poll() is None, "The server did not start."
            time.sleep(0.1)


@contextmanager
def run_server(command=None, port=None, cwd=ROOT, options=()):
    """Yields the server's URL and its process."""
    command = command or [sys.executable, "-m", "streamlit", "run", "streamlit_app.py"]
    port = port or find_free_port()
    options = ["--server.port", str(port), "--server.headless", "true", *options]
    process = subprocess.Popen([*command, *options], cwd=cwd, stdout=subprocess.DEVNULL)
    url = f"http://localhost:{port}"
    try:
        wait_for_server(f"{url}/_stcore/health", process)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def launch_chromium():
    """$CHROMIUM, or one on the PATH, or else Playwright's own."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class App:
    def __init__(self, page, url, wait_until_ready=None):
        self.page, self.board = page, page.get_by_test_id("board")
        page.goto(url)
        (wait_until_ready or App.wait_until_idle)(self)

    def wait_until_idle(self):
        """Until every event is answered, every foreground job is done, and the result is drawn."""
        expect(
            self.page.locator('.gridsweep[data-busy="false"] [data-pending="0"]')
        ).to_be_attached()
        self.wait_for_frames()

    def wait_for_frames(self):
        """The board paints in the first frame, and changes the URL before the second ends."""
        for _ in range(2):
            self.page.evaluate(
                "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
            )

    def wait_until_playing(self):
        expect(self.get_button("Pause")).to_be_visible()

    def get_point(self, row, column):
        x, y, size = map(float, self.board.get_attribute("data-grid").split(","))
        box = self.board.bounding_box()
        return box["x"] + x + (column + 0.5) * size, box["y"] + y + (row + 0.5) * size

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def get_slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def get_text(self, text):
        return self.page.get_by_text(text).locator("visible=true")

    def press_button(self, name):
        self.get_button(name).click()
        self.wait_until_idle()

    def select_option(self, label, option):
        menu = self.page.get_by_role("combobox", name=label, exact=True)
        menu.focus()
        menu.select_option(label=option)
        self.wait_until_idle()

    def enter_text(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.wait_until_idle()
        return box

    def click_cell(self, row, column):
        self.page.mouse.click(*self.get_point(row, column))
        self.wait_until_idle()

    def drag_cells(self, first, last):
        self.page.mouse.move(*self.get_point(*first))
        self.page.mouse.down()
        self.page.mouse.move(*self.get_point(*last))
        self.page.mouse.up()
        self.wait_until_idle()

    def open_page(self, name):
        self.page.get_by_role("link", name=name).click()
        self.wait_until_idle()

    def download_file(self, button):
        with self.page.expect_download() as download:
            self.get_button(button).click()
        return download.value.path().read_bytes()

    def read_link(self):
        """The world and the settings that the URL holds."""
        fragment = urlsplit(self.page.evaluate("location.href")).fragment
        return decode_link(parse_qs(fragment)["w"][0])

    def read_board(self):
        return self.board.get_attribute("aria-label")

    def read_cell(self, row, column):
        cells = self.read_board().split(f"Row {row}: ")[1].split(". ")[0]
        return cells.rstrip(".").split(", ")[column]

    def list_accessibility_violations(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.add_script_tag(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")
        report = self.page.evaluate("axe.run('.gridsweep', { resultTypes: ['violations'] })")
        assert "button-name" in [rule["id"] for rule in report["passes"]]
        return [(rule["id"], rule["nodes"][0]["html"]) for rule in report["violations"]]

    def expect_step(self, step):
        expect(self.board).to_have_attribute("data-step", str(step))
