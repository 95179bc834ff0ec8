import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gridsweep import engine
from gridsweep.viewmodel.lessons.examples import ACTION_COUNTS
from gridsweep.viewmodel.lessons.slide_reader import KEY_TYPES, MEASURES
from gridsweep.viewmodel.registry import ALGORITHMS, PARAMETERS
from tests.driver import Driver

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def list_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


@pytest.mark.parametrize("page", sorted(page for page in PAGES if list_code_blocks(page, "python")))
def test_documented_python_runs(page, tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(list_code_blocks(page, "python")), "utf-8")
    process = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr) == (0, "")


def test_example_world_is_cliff():
    (text,) = list_code_blocks("world-file.md", "toml")
    world, cliff = engine.World.parse(text), engine.preset("cliff")
    assert (world.rows, world.tiles, world.step) == (cliff.rows, cliff.tiles, cliff.step)


def test_example_lesson_loads_and_its_claim_holds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons" / "ice.toml").write_text(
        list_code_blocks("lessons.md", "toml")[0], "utf-8"
    )
    text = Driver(url="#page=lessons&lesson=ice&slide=2").press_button("Just show me").text
    assert "Now it takes 305" in text
    assert "does not hold" not in text


def test_every_preset_and_measure_is_described():
    assert [
        name for name in engine.load_presets() if f"`{name}`" not in PAGES["world-file.md"]
    ] == []
    names = *MEASURES, *ALGORITHMS, *PARAMETERS, *KEY_TYPES, *ACTION_COUNTS
    assert [name for name in names if f"`{name}`" not in PAGES["lessons.md"]] == []


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_to_files(page):
    directory = ROOT if page == "README.md" else ROOT / "docs"
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page])
    assert [target for target in targets if not (directory / target).exists()] == []
