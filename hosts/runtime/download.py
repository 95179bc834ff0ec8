"""Python for the browser: Pyodide, numpy and Gymnasium. The site and the Code page share it."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PYODIDE_VERSION = "314.0.8"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
# For each archive: its wheels, with their SHA-256.
WHEELS = {
    "numpy.zip": {
        "numpy==2.6.0": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    },
    "gymnasium.zip": {
        "gymnasium==1.4.0": "1cb947c59e7c72d8eabb2c2274c00cd20948e69f8452a9ef4092223be24fdf0e",
        "cloudpickle==3.1.3": "1654f4f18e416447210a63c5c25a135d65a292156aa5fa519dfa4baf7726dddb",
        "farama-notifications==0.0.6": (
            "f84839188efa1ce5bb361c2a84881b2dc2c0d0d7fb661ff00421820170930935"
        ),
        "typing-extensions==4.16.0": (
            "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8"
        ),
    },
}
_COMPILE_SCRIPT = Path(__file__).parent / "compile.mjs"
_WHEEL_OPTIONS = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)


def get_runtime_directory() -> Path:
    """In the user's cache. It exists only once it is complete, and its name follows the pins."""
    pins = f"{PYODIDE_SHA256} {WHEELS}".encode() + _COMPILE_SCRIPT.read_bytes()
    return user_cache_path("gridsweep") / f"runtime-{hashlib.sha256(pins).hexdigest()[:12]}"


def fetch_runtime(report_progress: Callable[[float], object] = lambda _fraction: None) -> Path:
    """Download the runtime, unless it is in the cache.

    Raises:
        FileNotFoundError: Node.js or npm is missing.
        subprocess.CalledProcessError: A download failed.
        ValueError: A file does not have its pinned SHA-256.
    """
    if (directory := get_runtime_directory()).exists():
        return directory
    directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory.parent) as name:
        downloads, staged = Path(name), Path(name, "runtime")
        staged.mkdir()
        _write_pyodide(downloads, staged)
        for index, (archive, wheels) in enumerate(WHEELS.items(), start=1):
            report_progress(index / (len(WHEELS) + 2))
            _merge_wheels(downloads, staged / archive, wheels)
        report_progress(1 - 1 / (len(WHEELS) + 2))
        compile_archives(staged, *staged.glob("*.zip"))
        if not directory.exists():  # another process may have been faster
            staged.rename(directory)
    return directory


def _write_pyodide(downloads: Path, runtime: Path) -> None:
    npm = [shutil.which("npm") or "npm", "pack", "--loglevel=error", "--prefer-offline"]
    command = [*npm, "--fetch-retries=0", f"pyodide@{PYODIDE_VERSION}"]
    with tarfile.open(download_file(command, downloads / "pyodide", PYODIDE_SHA256)) as package:
        package.extractall(downloads, filter="data")
    for name in _PYODIDE_FILES:
        shutil.copy(downloads / "package" / name, runtime)


def _merge_wheels(downloads: Path, target: Path, wheels: dict[str, str]) -> None:
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:"]
    with zipfile.ZipFile(target, "w") as merged:
        for requirement, digest in wheels.items():
            command = [*pip, "--retries=1", *_WHEEL_OPTIONS, requirement]
            with zipfile.ZipFile(download_file(command, downloads / requirement, digest)) as wheel:
                for name in wheel.namelist():
                    merged.writestr(name, wheel.read(name))


def compile_archives(runtime: Path, *archives: Path) -> None:
    """Replace their source with bytecode, which the browser would compile at every load."""
    subprocess.run(["node", _COMPILE_SCRIPT, runtime, *archives], check=True)


def download_file(command: list[str], directory: Path, expected_sha256: str) -> Path:
    """Run a `command` that saves one file in its working directory, and verify that file."""
    directory.mkdir()
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    (path,) = directory.iterdir()
    if (digest := hashlib.sha256(path.read_bytes()).hexdigest()) != expected_sha256:
        raise ValueError(f"{path.name} has SHA-256 {digest}; expected {expected_sha256}.")
    return path
