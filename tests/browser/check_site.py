"""`python -m tests.browser.check_site DIRECTORY` fails unless Python answers in that site."""

import sys

from tests.browser.driver import App, launch_chromium
from tests.browser.static_server import serve_directory


def wait_for_python(app):
    app.page.wait_for_selector('[data-status="full"][data-pending="0"]', timeout=120_000)
    app.wait_for_frames()


if __name__ == "__main__":
    with serve_directory(sys.argv[1]) as server, launch_chromium() as browser:
        App(browser.new_page(), server.url, wait_for_python)
