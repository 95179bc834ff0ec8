"""The third-party files of the site: Pyodide, numpy's wheel and plotly.js."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from ..plotly_script import PLOTLY_PATH

PYODIDE_VERSION = "314.0.8"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
NUMPY_VERSION = "2.6.0"
NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
_WHEEL_OPTIONS = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)


def write_runtime(directory: Path) -> None:
    directory.mkdir()
    with TemporaryDirectory() as download_directory:
        npm = [shutil.which("npm") or "npm", "pack", "--loglevel=error", "--prefer-offline"]
        command = [*npm, f"pyodide@{PYODIDE_VERSION}"]
        archive = download_file(command, Path(download_directory, "pyodide"), PYODIDE_SHA256)
        with tarfile.open(archive) as package:
            package.extractall(download_directory, filter="data")
        for name in _PYODIDE_FILES:
            shutil.copy(Path(download_directory, "package", name), directory)
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:"]
        command = [*pip, *_WHEEL_OPTIONS, f"numpy=={NUMPY_VERSION}"]
        wheel = download_file(command, Path(download_directory, "numpy"), NUMPY_SHA256)
        shutil.copy(wheel, directory)
    (directory / PLOTLY_PATH.name).write_bytes(PLOTLY_PATH.read_bytes())
    compile_archives(directory, directory / "python_stdlib.zip", directory / wheel.name)


def compile_archives(runtime: Path, *archives: Path) -> None:
    """Replace their source with bytecode, which the browser would compile at every load."""
    script = Path(__file__).parent / "static" / "compile.mjs"
    subprocess.run(["node", script, runtime, *archives], check=True)


def download_file(command: list[str], directory: Path, expected_sha256: str) -> Path:
    """Run a `command` that saves one file in its working directory, and verify that file."""
    directory.mkdir()
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    (path,) = directory.iterdir()
    if (digest := hashlib.sha256(path.read_bytes()).hexdigest()) != expected_sha256:
        raise ValueError(f"{path.name} has SHA-256 {digest}; expected {expected_sha256}.")
    return path
