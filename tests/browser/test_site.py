"""The built site, under a sub-path of a static server."""

import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from gridsweep import engine
from gridsweep.pages.session import Session
from gridsweep.viewmodel.events import apply_event
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.browser import code_page, webkit
from tests.browser.check_site import wait_for_python
from tests.browser.driver import ROOT, App
from tests.browser.static_server import serve_directory
from tests.driver import Driver, build_fragment


class LoadingApp(App):
    """Events stay pending until Python has loaded, so this never waits for their answers."""

    def __init__(self, page, url):
        super().__init__(page, url, LoadingApp.wait_until_idle)

    def wait_until_idle(self):
        pass


@pytest.fixture(scope="module")
def site_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    (root / "worlds").mkdir()
    (root / "worlds" / "corridor.toml").write_text('gamma = 0.5\nmap = "S..G"')
    options = ["--worlds", root / "worlds", "--lessons", ROOT / "tests/released/0.1.0/lessons"]
    command = [sys.executable, "-m", "gridsweep.hosts.site.build", root / "course" / "rl", *options]
    subprocess.run(command, cwd=ROOT, check=True)
    return root


@pytest.fixture
def server(site_root):
    with serve_directory(site_root) as running:
        running.site_url = f"{running.url}/course/rl/"
        yield running


@pytest.fixture
def page(browser, server):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        faults, hosts = [], set()
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        yield context.new_page()
    assert (faults, hosts - {""}) == ([], {urlsplit(server.url).netloc})


def test_invalid_language_tag_opens_in_english(page, server):
    page.add_init_script("Object.defineProperty(navigator, 'languages', { value: ['C'] })")
    server.wasm_gate.clear()
    expect(LoadingApp(page, server.site_url).get_button("Be the agent")).to_be_visible()
    server.wasm_gate.set()


def test_edit_survives_failed_load_and_site_works_offline(page, server):
    server.wasm_gate.clear()
    app = LoadingApp(page, server.site_url)
    app.wait_until_playing()
    expect(page.get_by_role("progressbar", name="Loading Python")).to_be_visible()
    expect(page.get_by_role("option", name="corridor")).to_be_attached()
    app.click_cell(0, 3)
    page.mouse.move(*app.get_point(4, 2))
    expect(page.locator(".inspector")).to_contain_text("(4, 2)")

    server.dropped_paths = [".wasm"]
    server.wasm_gate.set()
    expect(app.get_text("Python could not be loaded")).to_be_visible()
    server.dropped_paths = []
    app.press_button("Try again")
    wait_for_python(app)
    assert app.read_link().world.rows[0][3] == "H"
    expect(page.locator("#loading")).to_be_hidden()

    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    server.dropped_paths = ["/"]
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    query = build_fragment("bridge").partition("&")[2]
    app = App(page, f"{server.site_url}compare?{query}", wait_for_python)
    assert "/course/rl/#page=compare" in page.url
    assert app.read_link().world == engine.preset("bridge")
    expect(page.locator(".plot .main-svg").first).to_be_visible()


def test_pages_and_methods_run_under_pyodide(page, server):
    page.emulate_media(reduced_motion="reduce")
    errors = []
    page.on("console", lambda message: "Traceback" in message.text and errors.append(message.text))
    fragment = build_fragment("frozen-lake-4x4", gamma=0.99, episodes=20)
    app = App(page, server.site_url + fragment, wait_for_python)
    app.expect_step(Driver("frozen-lake-4x4", gamma=0.99).panel["steps"][-1])
    expect(page.locator(".plot .main-svg").first).to_be_visible()
    app.select_option("World", "corridor")
    for algorithm in ALGORITHMS.values():
        app.select_option("Method", algorithm.label)
        expect(app.board).to_have_attribute("data-status", "full")
    app.select_option("Method", "Value iteration")
    assert app.read_cell(0, 0) == "start 0.25 right"
    app.press_button("Share")
    app.press_button("More")
    assert engine.World.parse(app.download_file("The world's file").decode()).rows == ("S..G",)
    assert b"mountRecording" in app.download_file("The run as one HTML file")
    app.select_option("World", "Three routes")
    for name in ("Discount", "Compare", "Lessons"):
        app.open_page(name)
        expect(app.board).to_have_attribute("data-status", "full")
    app = App(page, f"{server.site_url}#page=lessons&lesson=ice")
    app.press_button("Just show me")
    assert "lesson=ice" in page.url
    assert errors == []


@pytest.mark.parametrize(("query", "expected"), [("", "zh-Hant"), ("?lang=zh-Hans", "zh-Hans")])
def test_opening_language_follows_url_or_browser(browser, server, query, expected):
    server.wasm_gate.clear()
    with browser.new_page(locale="zh-TW") as page:
        page.goto(server.site_url + query)
        expect(page.locator(".gridsweep")).to_have_attribute("lang", expected)


def test_programs_run_on_site(page, server):
    app = App(page, f"{server.site_url}#page=code&assignment=q_learning", wait_for_python)
    code_page.wait_for_runtime(app)
    code_page.check_faulty_programs(app)
    page.evaluate("localStorage.clear()")
    code_page.check_assignments(app)


def test_painting_and_routes_in_webkit(server):
    with webkit.launch_webkit() as browser:
        webkit.check_painting(browser, server.site_url)


@pytest.mark.parametrize("fragment", ["#page=discount", "#page=lessons&lesson=rewards&slide=2"])
def test_link_is_drawn_before_python_loads(page, server, fragment):
    session = Session()
    apply_event(session.state, {"kind": "open_url", "value": fragment})
    expected_title = session.build_payload()["title"]
    server.wasm_gate.clear()
    for url in (fragment, session.state.url):
        page.goto("about:blank")
        page.goto(server.site_url + url)
        expect(page.locator("canvas[data-run]")).to_be_visible()
        expect(page).to_have_title(expected_title)
    server.wasm_gate.set()


def test_link_with_other_world_shows_no_recording(page, server):
    server.wasm_gate.clear()
    with page.expect_request("**/site-worker.js"):  # which follows the recording's check
        page.goto(server.site_url + build_fragment("bridge", "discount"))
    page.wait_for_timeout(300)
    expect(page.locator("canvas[data-run]")).to_have_count(0)
    server.wasm_gate.set()
