"""The HTTP routes beside Streamlit's own. They answer an edit without a rerun of the script."""

import json
from collections.abc import Iterable
from fnmatch import fnmatchcase
from importlib.resources import files
from urllib.parse import urlencode, urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from ...viewmodel.payload.codec import encode_message
from ...viewmodel.state.session_state import PAGES
from .sessions import store

MAX_REQUEST_BYTES = 3_000_000
_LOCAL_HOSTNAMES = ("localhost", "127.0.0.1", "::1")


def _matches_any(hostname: str | None, patterns: Iterable[str]) -> bool:
    name = (hostname or "").rstrip(".")
    return any(fnmatchcase(name, pattern.strip().lower().rstrip(".")) for pattern in patterns)


def is_request_allowed(host: str, origin: str | None) -> bool:
    """Streamlit's server.allowedHosts and server.corsAllowedOrigins, which it applies only to its
    own routes."""
    allowed_hosts = st.get_option("server.allowedHosts")
    try:
        hostname, origin_parts = urlsplit(f"//{host}").hostname, urlsplit(origin or "")
    except ValueError:
        return False
    if allowed_hosts and not _matches_any(hostname, allowed_hosts):
        return False
    if origin is None or origin_parts.netloc == host or not st.get_option("server.enableCORS"):
        return True
    origins = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    hostnames = (urlsplit(url if "//" in url else f"//{url}").hostname for url in origins)
    return bool(origin_parts.hostname) and origin_parts.hostname in hostnames


async def handle_events(request: Request) -> Response:
    headers = request.headers
    if not is_request_allowed(headers.get("host", ""), headers.get("origin")):
        return Response("The request's Host or Origin is not allowed.", 403)
    # A page on another site cannot send this content type without the server's consent.
    if headers.get("content-type") != "application/json":
        return Response("Content-Type must be application/json.", 415)
    length = headers.get("content-length", "")
    if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
        return Response(f"Content-Length must be at most {MAX_REQUEST_BYTES:,}.", 413)
    body = await request.body()
    try:
        reply = await run_in_threadpool(store.handle_request, json.loads(body))
    except (ValueError, RecursionError) as error:
        return Response(f"The request is malformed: {error}", 400, media_type="text/plain")
    # On one machine, compressing a large run's frames takes longer than sending them.
    is_local = request.url.hostname in _LOCAL_HOSTNAMES
    encoding = {"content-encoding": "identity"} if is_local else {}
    return Response(encode_message(reply), 200, encoding, "application/octet-stream")


async def serve_plotly(_request: Request) -> Response:
    path = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(path), headers={"cache-control": "max-age=86400"})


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
        *(Route(f"{base}/{page}", redirect_page) for page in PAGES),
    ]
