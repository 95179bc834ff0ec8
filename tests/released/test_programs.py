"""The Python examples in each release's docs, and the scripts that it exported."""

import json
from pathlib import Path

import numpy as np
import pytest

from gridsweep import engine

DIRECTORY = Path(__file__).parent
SCRIPTS = {
    f"{path.parents[1].name}/scripts/{name}.txt": values
    for path in sorted(DIRECTORY.glob("*/scripts/values.json"))
    for name, values in json.loads(path.read_text("utf-8")).items()
}
EXAMPLES = sorted(path.relative_to(DIRECTORY).as_posix() for path in DIRECTORY.glob("*/docs/*"))


def run_program(name):
    path = DIRECTORY / name
    exec(compile(path.read_text("utf-8"), path, "exec"), variables := {})
    return variables


@pytest.mark.parametrize("name", EXAMPLES)
def test_documented_examples_pass_their_own_assertions(name):
    assert run_program(name)["engine"] is engine


@pytest.mark.parametrize("name", SCRIPTS)
def test_exported_scripts_compute_same_values(name):
    expected = np.array(SCRIPTS[name], float)
    np.testing.assert_allclose(run_program(name)["values"], expected, 1e-9, 1e-12)


def test_documented_world_file_opens():
    world = engine.World.load(DIRECTORY / "0.1.0" / "cliff.toml")
    assert engine.solve(world.mdp, 1).values[36] == -13
