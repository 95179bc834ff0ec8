"""Write the app as a static site, which runs the engine in the browser."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

from ...engine import load_presets
from ...engine.worlds.presets import ASSETS
from ...viewmodel.lessons.catalog import load_lesson_file
from ...viewmodel.messages import LANGUAGES
from ...viewmodel.state.session_state import PAGES
from ...viewmodel.state.world_library import load_course_world
from ..plotly_script import PLOTLY_PATH
from ..runtime.download import compile_archives, fetch_runtime
from .opening import translate_loading_strings

_STATIC = Path(__file__).parent / "static"
_EXTRA_BUNDLES = ("editor.js", "program-worker.js", "site-worker.js")  # which Python never reads
_RECORD_OPENINGS = """
import pathlib, sys
from gridsweep.hosts.site.opening import write_openings
write_openings(pathlib.Path(sys.argv[1]))
"""


def build_site(output: Path, worlds: Path | None = None, lessons: Path | None = None) -> None:
    """`output` must be absent, empty, or an earlier build."""
    earlier = [*output.glob("gridsweep-app-*"), *output.glob("gridsweep-runtime-*")]
    if not earlier and output.exists() and any(output.iterdir()):
        raise ValueError(f"{output} is not empty, and is not an earlier build of the site.")
    with TemporaryDirectory() as temporary_directory:
        source, site = Path(temporary_directory, "source"), Path(temporary_directory, "site")
        stage_source(source, worlds, lessons)
        site.mkdir()
        shutil.copytree(fetch_runtime(), site / "runtime")
        (site / "runtime" / PLOTLY_PATH.name).write_bytes(PLOTLY_PATH.read_bytes())
        runtime = _rename_by_content(site / "runtime")
        _write_app(site / "app", source, runtime)
        _write_pages(site, _rename_by_content(site / "app"), runtime)
        for directory in earlier:
            shutil.rmtree(directory)
        shutil.copytree(site, output, dirs_exist_ok=True)


def stage_source(source: Path, worlds: Path | None, lessons: Path | None) -> None:
    """The working directory of the site's Python: the app, its assets and the course's files."""
    for name in ("engine", "viewmodel", "pages", "hosts", "assets"):
        ignore = shutil.ignore_patterns(
            "__pycache__", "*.po", "*.pot", "streamlit", "static", *_EXTRA_BUNDLES
        )
        shutil.copytree(ASSETS.parent / name, source / name, ignore=ignore)
    shutil.copy(ASSETS.parent / "gridsweep.py", source)
    for directory in ("worlds", "lessons"):
        (source / directory).mkdir()
    for path in _list_files(worlds):
        if path.stem in load_presets():
            raise ValueError(f"{path} has the name of a built-in world. Rename the file.")
        load_course_world(path)
        shutil.copy(path, source / "worlds")
    for path in [path.resolve() for path in _list_files(lessons)]:
        with chdir(source):  # a lesson may name one of the course's worlds
            slides = load_lesson_file(path).slides
        for name in {path.name, *(name for slide in slides for name in slide.images or ())}:
            (target := source / "lessons" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path.parent / name, target)


def _list_files(directory: Path | None) -> list[Path]:
    if directory and not directory.is_dir():
        raise ValueError(f"{directory} is not a directory.")
    return sorted(directory.glob("*.toml")) if directory else []


def _write_app(app: Path, source: Path, runtime: Path) -> None:
    app.mkdir()
    with zipfile.ZipFile(app / "source.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, source.rglob("*"))):
            archive.write(path, path.relative_to(source))
    compile_archives(runtime, app / "source.zip")
    # In the staged source, so that the recorded World menu lists the course's worlds.
    command = [sys.executable, "-E", "-c", _RECORD_OPENINGS, str(app)]
    subprocess.run(command, cwd=source, check=True)
    for name in ("board.js", "icon.svg", *_EXTRA_BUNDLES):
        shutil.copy(ASSETS / name, app)


def _write_pages(site: Path, app: Path, runtime: Path) -> None:
    strings = {language: translate_loading_strings(language) for language in LANGUAGES}
    unfetched = ("*js", "gymnasium.zip")
    fetched = [path for path in runtime.iterdir() if not any(map(path.match, unfetched))]
    settings = {
        "appDirectory": app.name,
        "runtimeDirectory": runtime.name,
        "totalBytes": sum(path.stat().st_size for path in (*fetched, app / "source.zip")),
        "strings": strings,
    }
    _fill_template("index.html", site / "index.html", settings, app=app.name)
    for page in PAGES:
        (site / page).mkdir()
        _fill_template("redirect.html", site / page / "index.html", page)
    # Offline, a slide waits for Python: its recording is not worth every visitor's download.
    files = [path for path in site.rglob("*") if not path.match("opening-*-lessons-*")]
    paths = [path.relative_to(site).as_posix() for path in files if path.is_file()]
    urls = sorted(f"./{path.removesuffix('index.html')}" for path in paths)
    _fill_template("service-worker.js", site / "service-worker.js", urls)


def _fill_template(name: str, target: Path, settings: Any, **fields: str) -> None:
    template = Template((_STATIC / name).read_text("utf-8"))
    literal = json.dumps(settings).replace("<", "\\u003c")
    target.write_text(template.safe_substitute(SETTINGS=literal, **fields), "utf-8")


def _rename_by_content(directory: Path) -> Path:
    """A URL that changes with its content can be cached for ever, and never mixes two builds."""
    content = b"".join(path.read_bytes() for path in sorted(directory.iterdir()))
    digest = hashlib.sha256(content).hexdigest()[:12]
    return directory.rename(directory.with_name(f"gridsweep-{directory.name}-{digest}"))


def run_build_command() -> None:
    parser = argparse.ArgumentParser("scripts/build-site", description=__doc__)
    parser.add_argument("directory", type=Path, help="where to write the site")
    for name in ("worlds", "lessons"):
        parser.add_argument(
            f"--{name}",
            type=Path,
            metavar="DIRECTORY",
            default=Path(name) if Path(name).is_dir() else None,
            help=f"your own {name}, as .toml files (default: {name}, if it exists)",
        )
    arguments = parser.parse_args()
    try:
        build_site(arguments.directory, arguments.worlds, arguments.lessons)
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    run_build_command()
