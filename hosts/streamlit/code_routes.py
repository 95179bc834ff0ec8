"""What the Code page loads: its scripts, and Python for the browser. No program is run here."""

import io
import logging
import subprocess
import threading
import zipfile
from functools import cache

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from ...engine.worlds.presets import ASSETS
from ..runtime.download import fetch_runtime, get_runtime_directory

SCRIPT_NAMES = ("editor.js", "program-worker.js")
_SOURCE_PATTERNS = (
    *("engine/**/*.py", "hosts/__init__.py", "hosts/runtime/*.py"),
    *("viewmodel/__init__.py", "viewmodel/code/__init__.py", "viewmodel/code/transfer.py"),
    *("assets/*.json", "assets/*.toml", "assets/worlds/*"),
)


class RuntimeDownload:
    """One download for all tabs, in a thread."""

    def __init__(self) -> None:
        self._thread, self._lock = threading.Thread(), threading.Lock()
        self._fraction, self._error = 0.0, ""

    def poll_status(self, is_retry: bool) -> dict[str, str | float]:
        """Starts the download, unless one has failed and this is no retry."""
        if (directory := get_runtime_directory()).exists():
            return {"directory": directory.name}
        with self._lock:
            if not self._thread.is_alive() and (is_retry or not self._error):
                self._fraction, self._error = 0.0, ""
                self._thread = threading.Thread(target=self._download_files, daemon=True)
                self._thread.start()
            return {"fraction": self._fraction, "error": self._error}

    def _download_files(self) -> None:
        try:
            fetch_runtime(lambda fraction: setattr(self, "_fraction", fraction))
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            logging.getLogger(__name__).warning("Python for the Code page is missing: %s", error)
            is_tool = isinstance(error, FileNotFoundError) and error.filename in ("npm", "node")
            self._error = "runtimeNeedsNode" if is_tool else "runtimeNeedsNetwork"


download = RuntimeDownload()


@cache
def _pack_source() -> bytes:
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (path for pattern in _SOURCE_PATTERNS for path in ASSETS.parent.glob(pattern)):
            archive.write(path, "gridsweep" / path.relative_to(ASSETS.parent))
    return output.getvalue()


def serve_source(_request: Request) -> Response:
    return Response(_pack_source(), headers={"cache-control": "no-cache"})


def serve_script(request: Request) -> Response:
    name = request.url.path.rpartition("/")[2]
    return FileResponse(ASSETS / name, headers={"cache-control": "no-cache"})


def serve_runtime_file(request: Request) -> Response:
    """The directory's name follows its content, so a browser may keep the files."""
    directory = get_runtime_directory()
    paths = {(directory.name, path.name): path for path in directory.glob("*")}
    if not (path := paths.get((request.path_params["directory"], request.path_params["name"]))):
        return Response(status_code=404)
    return FileResponse(path, headers={"cache-control": "max-age=31536000, immutable"})
