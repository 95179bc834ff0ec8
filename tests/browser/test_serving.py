import asyncio
import json
import os
import signal
import socket
import sys
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, App, find_free_port, open_directly, run_server
from tests.driver import build_fragment

PREFIX = b"/~/+"


@contextmanager
def run_proxy(target_port):
    """A loopback proxy that serves only paths under PREFIX, and strips it."""

    async def copy_stream(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def handle_connection(reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            method, path, rest = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)
            if not path.startswith(PREFIX + b"/"):
                writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                return writer.close()
            target_reader, target_writer = await asyncio.open_connection("localhost", target_port)
            rest = rest.replace(b"Connection: keep-alive", b"Connection: close")
            target_writer.write(b" ".join([method, path.removeprefix(PREFIX), rest]))
            await asyncio.gather(
                copy_stream(reader, target_writer), copy_stream(target_reader, writer)
            )

    async def serve_until_stopped():
        async with await asyncio.start_server(handle_connection, "127.0.0.1", port) as server:
            is_listening.set()
            await asyncio.to_thread(is_stopped.wait)
            server.abort_clients()

    port, is_listening, is_stopped = find_free_port(), threading.Event(), threading.Event()
    threading.Thread(target=lambda: asyncio.run(serve_until_stopped()), daemon=True).start()
    is_listening.wait(10)
    try:
        yield f"http://localhost:{port}{PREFIX.decode()}"
    finally:
        is_stopped.set()


def post_events(url, **headers):
    body = json.dumps({"clientId": "test", "events": []}).encode()
    request = urllib.request.Request(
        f"{url}/board/events", body, {"Content-Type": "application/json"} | headers
    )
    try:
        return open_directly(request).status
    except urllib.error.HTTPError as error:
        return error.code


def test_proxy_may_strip_prefix(open_url, server_url):
    with run_proxy(int(server_url.rpartition(":")[2])) as url:
        app = open_url(f"{url}/discount", has_charts=True)
        app.open_page("Playground")
        with app.page.expect_response("**/board/events") as response:
            app.click_cell(0, 0)
        assert (response.value.status, app.read_cell(0, 0)) == (200, "hole −5")
        expect(app.page.locator(".plot .main-svg").first).to_be_visible()


def test_route_checks_host_and_origin():
    options = [
        "--server.allowedHosts",
        "localhost",
        "--server.corsAllowedOrigins",
        "https://course.example",
    ]
    with run_server(options=options) as (url, _):
        assert (
            post_events(url, Origin=url) == post_events(url, Origin="https://course.example") == 200
        )
        assert (
            post_events(url, Host="other.example")
            == post_events(url, Origin="https://other.example")
            == 403
        )
        assert post_events(url, **{"Content-Type": "text/plain"}) == 415


@pytest.mark.parametrize(
    ("host", "expected"), [("localhost", "identity"), ("class.example", "gzip")]
)
def test_only_remote_replies_are_compressed(server_url, host, expected):
    body = json.dumps(
        {"clientId": host, "events": [{"kind": "open_url", "value": "", "number": 1}]}
    )
    headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip", "Host": host}
    request = urllib.request.Request(f"{server_url}/board/events", body.encode(), headers)
    assert open_directly(request).headers["content-encoding"] == expected


@pytest.mark.skipif(sys.platform == "win32", reason="scripts/start is a shell script")
def test_course_directory_supplies_lessons_and_config(open_url, tmp_path):
    (tmp_path / "lessons").symlink_to(ROOT / "tests" / "released/0.1.0/lessons")
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        '[client]\ntoolbarMode = "minimal"\n[theme.light]\nprimaryColor = "#00aa00"'
    )
    with run_server([ROOT / "scripts" / "start"], cwd=tmp_path) as (url, process):
        app = open_url(f"{url}/lessons?lesson=ice")
        expect(app.get_text("At the higher γ")).to_be_visible()
        color = app.board.evaluate(
            "(node) => getComputedStyle(node).getPropertyValue('--st-primary-color')"
        )
        assert color == "#00aa00"
        addresses = {
            connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()
        }
        assert addresses <= {"127.0.0.1", "::1"}


@pytest.mark.skipif(sys.platform == "win32", reason="It uses a process group")
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_dropped_request_and_shutdown_log_no_error(stop_signal, capfd):
    launch = (
        "import os, sys; os.setsid(); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
    )
    command = [sys.executable, "-c", launch, "hosts/streamlit/launcher.py"]
    with run_server(command) as (url, process):
        with socket.create_connection(("localhost", int(url.rpartition(":")[2]))) as connection:
            connection.sendall(
                b"POST /board/events HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Type: application/json\r\nContent-Length: 99\r\n\r\n{"
            )
        assert post_events(url) == 200
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, stop_signal)  # as a terminal sends Ctrl+C
        assert process.wait(30) == (0 if stop_signal == signal.SIGINT else -stop_signal)
    assert workers
    assert all(one.status() == "zombie" for one in psutil.wait_procs(workers, 2)[1])
    lines = set(capfd.readouterr().err.splitlines()) - {""}
    assert [line for line in lines if "Uvicorn" not in line] == []


def test_fallback_transport_has_edits_and_charts(browser, server_url):
    with browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce") as page:
        page.route("**/board/*", lambda route: route.fulfill(status=404))
        app = App(page, f"{server_url}/{build_fragment()}")
        expect(page.locator(".plot .main-svg").first).to_be_visible()
        app.click_cell(0, 0)
        assert app.read_cell(0, 0) == "hole −5"


def test_connection_dialog_does_not_cover_board(open_url):
    with run_server() as (url, _):
        app = open_url(url)
        app.page.evaluate(
            """void new MutationObserver((changes) => {
              const nodes = changes.flatMap((change) => [...change.removedNodes]);
              window.wasClosed ||= nodes.some((node) => /Connection error/.test(node.textContent));
            }).observe(document.body, { childList: true, subtree: true })"""
        )
    app.page.wait_for_function("window.wasClosed", timeout=60_000)
    app.page.mouse.click(*app.get_point(0, 0))
    expect(app.get_text("There is no connection")).to_be_visible()
    expect(app.board).to_have_attribute("data-pending", "1")
    expect(app.page.get_by_role("dialog")).to_have_count(0)
