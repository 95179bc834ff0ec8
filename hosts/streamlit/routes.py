"""The HTTP routes beside Streamlit's own. They answer an edit without a rerun of the script."""

import json
import re
from urllib.parse import urlencode, urlsplit

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ...pages.session import check_request
from ...viewmodel.payload.codec import encode_message
from ...viewmodel.state.session_state import PAGES
from ..plotly_script import PLOTLY_PATH
from . import code_routes
from .scheduler import RequestScheduler
from .sessions import store

MAX_REQUEST_BYTES = 8_000_000  # a program's longest recording takes 6 MB
_LOCAL_HOSTNAMES = ("localhost", "127.0.0.1", "::1")
_ALLOWED_ORIGINS = ("localhost", "127.0.0.1", "0.0.0.0")
_scheduler = RequestScheduler()


def _is_host_allowed(host: str) -> bool:
    patterns = [one.strip().lower().rstrip(".") for one in st.get_option("server.allowedHosts")]
    match = re.fullmatch(r"([^\s/?#@:\[\]]+|\[[\da-f:.]+\])(:\d*)?", host.lower())
    name = match[1].strip("[]").rstrip(".") if match else ""
    return not patterns or any(
        name and (one in ("*", name) or (one.startswith("*.") and name.endswith(one[1:])))
        for one in patterns
    )


def is_request_allowed(host: str, origin: str | None, server_address: str) -> bool:
    """The check that Streamlit applies to its WebSocket, and has no public function for.

    Streamlit asks the internet for this machine's address. `server_address` is the socket's own.
    """
    if not _is_host_allowed(host):
        return False
    if origin is None or not st.get_option("server.enableCORS"):
        return True
    allowed = [*_ALLOWED_ORIGINS, server_address, *st.get_option("server.corsAllowedOrigins")]
    allowed.append(st.get_option("browser.serverAddress"))
    try:
        name, *names = (
            urlsplit(url if "://" in url else f"//{url}").hostname for url in [origin, *allowed]
        )
        return urlsplit(origin).netloc == host or (name is not None and name in names)
    except ValueError:
        return False


def _find_refusal(request: Request) -> Response | None:
    """Of a POST that another site may have sent."""
    headers, (server_address, _port) = request.headers, request.scope.get("server") or ("", 0)
    if not is_request_allowed(headers.get("host", ""), headers.get("origin"), server_address):
        return Response("The request's Host or Origin is not allowed.", 403)
    # A page on another site cannot send this content type without the server's consent.
    if headers.get("content-type") != "application/json":
        return Response("Content-Type must be application/json.", 415)
    return None


def report_runtime(request: Request) -> Response:
    is_retry = "retry" in request.query_params
    return _find_refusal(request) or JSONResponse(code_routes.download.poll_status(is_retry))


async def handle_events(request: Request) -> Response:
    if refusal := _find_refusal(request):
        return refusal
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
        return Response(f"Content-Length must be at most {MAX_REQUEST_BYTES:,}.", 413)
    try:
        message = check_request(json.loads(await request.body()))
        reply = await _scheduler.run_request(
            lambda: encode_message(store.handle_request(message)), is_poll=not message["events"]
        )
    except ClientDisconnect:
        return Response(status_code=400)
    except (ValueError, RecursionError) as error:
        return Response(f"The request is malformed: {error}", 400, media_type="text/plain")
    # On one machine, compressing a large run's frames takes longer than sending them.
    is_local = request.url.hostname in _LOCAL_HOSTNAMES
    encoding = {"content-encoding": "identity"} if is_local else {}
    return Response(reply, 200, encoding, "application/octet-stream")


async def serve_plotly(_request: Request) -> Response:
    return FileResponse(str(PLOTLY_PATH), headers={"cache-control": "max-age=86400"})


async def redirect_page(request: Request) -> Response:
    """/lessons?lesson=ice opens that page. The target is relative, to survive a proxy's prefix."""
    fields = {**request.query_params, "page": request.url.path.rpartition("/")[2]}
    query = f"?{urlencode({'lang': fields.pop('lang')})}" if "lang" in fields else ""
    return RedirectResponse(f"./{query}#{urlencode(fields)}")


def build_routes() -> list[Route]:
    base = "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/"))])
    return [
        Route(f"{base}/board/events", handle_events, methods=["POST"]),
        Route(f"{base}/board/plotly.min.js", serve_plotly),
        Route(f"{base}/board/runtime", report_runtime, methods=["POST"]),
        Route(f"{base}/board/runtime/{{directory}}/{{name}}", code_routes.serve_runtime_file),
        Route(f"{base}/board/source.zip", code_routes.serve_source),
        *(Route(f"{base}/board/{n}", code_routes.serve_script) for n in code_routes.SCRIPT_NAMES),
        *(Route(f"{base}/{page}", redirect_page) for page in PAGES),
    ]
