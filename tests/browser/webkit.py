"""WebKitGTK, which shares Safari's engine, and the checks that each host must pass in it."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service

from gridsweep.viewmodel.code.assignments import load_assignments
from gridsweep.viewmodel.state.session_state import SessionState
from tests.browser.code_page import LOAD_TIMEOUT_MS
from tests.driver import build_fragment


@contextmanager
def launch_webkit():
    if not (shutil.which("WebKitWebDriver") or os.environ.get("CI")):
        pytest.skip("Install the packages webkit2gtk-driver and xvfb, which only Linux has.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as x_server:
        try:
            environment = os.environ | {"DISPLAY": f":{x_server.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            with webdriver.WebKitGTK(options, Service(env=environment)) as browser:
                browser.set_window_size(1366, 860)
                yield browser
        finally:
            x_server.terminate()


def wait_until(browser, condition):
    return WebDriverWait(browser, LOAD_TIMEOUT_MS / 1000, 0.1).until(lambda _: condition())


def list_widths(browser, selector):
    """In one script, since the board may replace an element between two commands."""
    script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.offsetWidth)"
    return browser.execute_script(script, selector)


def wait_for_element(browser, selector):
    wait_until(browser, lambda: list_widths(browser, selector))


def check_painting(browser, url):
    browser.get(url + build_fragment("three-routes"))
    wait_for_element(browser, '[data-status="full"][data-pending="0"]')
    board = browser.find_element("css selector", "[data-testid=board]")
    wait_until(browser, lambda: len(list_widths(browser, ".band")) == 3)
    x, y, size = map(float, board.get_attribute("data-grid").split(","))
    box = board.rect
    offset = x + 3.5 * size - box["width"] / 2, y + 0.5 * size - box["height"] / 2
    ActionChains(browser).move_to_element_with_offset(board, *map(round, offset)).click().perform()
    wait_until(browser, lambda: "hole" in board.get_attribute("aria-label").split("Row ")[1])
    wait_until(browser, lambda: len(list_widths(browser, ".band")) == 5)
    widths = list_widths(browser, ".segments > select")
    assert 30 < min(widths) <= max(widths) < 65  # of "More", and not of its longest option


def check_program(browser, url):
    state = SessionState(page="code")
    browser.get("about:blank")
    browser.get(url + state.build_url(load_assignments()[state.code.assignment].solution))
    wait_for_element(browser, '.code-status[data-state="ready"]')
    browser.find_element("css selector", ".cm-content").click()
    keys = ActionChains(browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER)
    keys.key_up(Keys.CONTROL).perform()
    read_verdict = "return document.querySelector('[data-testid=verdict]')?.textContent ?? ''"
    wait_until(browser, lambda: "This program is right" in browser.execute_script(read_verdict))
