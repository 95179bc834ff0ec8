"""The package as a user gets it, outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import psutil
import pytest

from tests.browser.driver import ROOT, App, run_server

SHIPPED = (
    "engine/",
    "viewmodel/",
    "pages/",
    "hosts/",
    "assets/",
    ".streamlit/",
    "gridsweep.py",
    "streamlit_app.py",
    "py.typed",
)


def run_command(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own, so that building leaves nothing in ours."""
    directory = tmp_path_factory.mktemp("source") / "gridsweep"
    shutil.copytree(
        ROOT,
        directory,
        ignore=shutil.ignore_patterns(
            ".git", *(ROOT / ".gitignore").read_text().replace("/", "").split()
        ),
    )
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run_command(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@localhost",
            *command,
            cwd=directory,
        )
    return directory


@pytest.fixture(scope="module")
def wheel(source):
    run_command(sys.executable, "-m", "build", "--wheel", "--outdir", source.parent, source)
    return next(source.parent.glob("*.whl"))


def test_wheel_contains_only_shipped_files(source, wheel):
    packaged = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = run_command("git", "ls-files", cwd=source).split()
    assert packaged == {f"gridsweep/{name}" for name in files if name.startswith(SHIPPED)}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_package_runs(origin, source, wheel, browser, tmp_path, monkeypatch):
    package = wheel if origin == "wheel" else f"git+{source.as_uri()}"
    run_command(
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--target",
        tmp_path / "lib",
        package,
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    check = (
        "import sys; from gridsweep import engine; engine.solve(engine.preset('cliff').mdp, 1);"
        "print(engine.__file__, {'streamlit', 'gymnasium', 'plotly'} & set(sys.modules))"
    )
    output = run_command(sys.executable, "-c", check, cwd=tmp_path)
    assert output == f"{tmp_path / 'lib' / 'gridsweep' / 'engine' / '__init__.py'} set()\n"

    check = (
        "from gridsweep.engine.notebook import Playground; widget = Playground(gamma=0.5);"
        "print(widget.world.name, 'mountWidget' in widget.get_state()['_bundle'])"
    )
    assert run_command(sys.executable, "-c", check, cwd=tmp_path) == "Three routes True\n"

    command = [tmp_path / "lib" / "bin" / "gridsweep"]
    with run_server(command, cwd=tmp_path) as (url, process):
        page, hosts = browser.new_page(reduced_motion="reduce"), set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        assert App(page, url).read_cell(2, 1) == "start 3.08 right"
        assert hosts - {""} == {url.split("/")[2]}
        listening = psutil.Process(process.pid).net_connections()
        assert {one.laddr.ip for one in listening} <= {"127.0.0.1", "::1"}
        page.close()
