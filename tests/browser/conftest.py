from urllib.parse import urlsplit

import pytest

from tests.browser.driver import TIMEOUT_MS, App, launch_chromium, run_server
from tests.driver import build_fragment

PLOTLY_STUB = "window.Plotly = { react: async () => {} };"


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server_url():
    with run_server() as (url, _):
        yield url


@pytest.fixture
def open_url(browser):
    """Opens a URL in a new browser profile. A script error or a request to another host fails."""
    faults, contexts = [], []

    def check_request(request):
        if urlsplit(request.url).hostname not in ("localhost", None):
            faults.append(request.url)

    def open_in_new_context(
        url, size=(1366, 768), wait_until_ready=None, has_charts=False, **options
    ):
        viewport = {"width": size[0], "height": size[1]}
        options.setdefault("reduced_motion", "reduce")  # without it, every page opens playing
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", faults.append)
        page.on("request", check_request)
        if not has_charts:  # loading Plotly takes longer than most tests
            page.route("**/board/plotly.min.js", lambda route: route.fulfill(body=PLOTLY_STUB))
        return App(page, url, wait_until_ready)

    yield open_in_new_context
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def open_app(open_url, server_url):
    def open_link(world="three-routes", page="playground", browser=None, **settings):
        return open_url(f"{server_url}/{build_fragment(world, page, **settings)}", **browser or {})

    return open_link
