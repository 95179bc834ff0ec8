"""The Python examples in the docs of 0.1.0, and the scripts that it exported."""

import json
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import engine

DIRECTORY = Path(__file__).parent
EXPECTED_VALUES = json.loads((DIRECTORY / "scripts" / "values.json").read_text("utf-8"))


@pytest.fixture
def run_program(monkeypatch):
    """Execute a file with this checkout's engine importable as `gridsweep.engine`."""
    from engine import environment

    package = ModuleType("gridsweep")
    package.engine = engine
    monkeypatch.setitem(sys.modules, "gridsweep", package)
    monkeypatch.setitem(sys.modules, "gridsweep.engine", engine)
    monkeypatch.setitem(sys.modules, "gridsweep.engine.environment", environment)

    def execute_file(path):
        exec(compile(path.read_text("utf-8"), path, "exec"), variables := {})
        return variables

    return execute_file


@pytest.mark.parametrize("page", ["readme", "python", "gymnasium", "world-file"])
def test_documented_examples_pass_their_own_assertions(page, run_program):
    assert run_program(DIRECTORY / "docs" / f"{page}.txt")["engine"] is engine


@pytest.mark.parametrize("name", EXPECTED_VALUES)
def test_exported_scripts_compute_the_same_values(name, run_program):
    values = run_program(DIRECTORY / "scripts" / f"{name}.txt")["values"]
    np.testing.assert_allclose(values, np.array(EXPECTED_VALUES[name], float), 1e-9, 1e-12)


def test_the_documented_world_file_opens():
    world = engine.World.load(DIRECTORY / "cliff.toml")
    assert engine.solve(world.mdp, 1).values[36] == -13
