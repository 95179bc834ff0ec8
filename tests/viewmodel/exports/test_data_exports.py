import csv
import io
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.driver import Driver

WORLD = replace(engine.preset("book-grid"), name='=1+1 """ \\ 湖\u2028\n', about="'''")
OPTIONS = {"initial": "random", "in_place": True, "decay": True, "exact": True, "policy": "AB"}
OPTIONS |= {"evaluated": "drawn", "first_policy": "uniform", "exploration": "softmax", "frame": 3}


@pytest.fixture
def run_script(monkeypatch):
    monkeypatch.setitem(sys.modules, "gridsweep", SimpleNamespace(engine=engine))

    def export_and_run(driver):
        exec(driver.send_event("export_file", format="python").download, variables := {})
        return variables["values"]

    return export_and_run


@pytest.mark.parametrize("method", ALGORITHMS)
@pytest.mark.parametrize("options", [{}, OPTIONS], ids=["defaults", "options"])
def test_the_python_reproduces_the_screen(method, options, run_script):
    driver = Driver(WORLD, method=method, episodes=30, **options)
    shown = driver.get_values(min(options.get("frame", -1), len(driver.panel["steps"]) - 1))
    np.testing.assert_allclose(run_script(driver), np.nan_to_num(shown), 1e-6)


def test_the_python_reproduces_a_changed_world(run_script):
    driver = Driver(WORLD, method="dyna_q", episodes=30, keep_learning=True).paint_cells(
        "wall", [0, 1]
    )
    np.testing.assert_allclose(
        run_script(driver.set_value("frame", -1)), np.nan_to_num(driver.get_values()), 1e-6
    )


def test_the_python_reproduces_infinities(run_script):
    assert run_script(Driver("zhao-2x2", gamma=1, cap=5)).tolist() == [np.inf] * 4


def test_the_csv_holds_v_q_and_the_policy_and_no_text_of_the_users():
    driver = Driver(replace(engine.World.parse("S.G"), name="=1+1"), gamma=0.5)
    text = driver.press_button("Export").press_button("V, Q and the policy as CSV").download
    assert "=" not in text
    assert list(csv.reader(io.StringIO(text)))[:2] == [
        ["row", "column", "tile", "V", "Q_left", "Q_down", "Q_right", "Q_up", "policy"],
        ["0", "0", "start", "0.5", "0.25", "0.25", "0.5", "0.25", "right"],
    ]


def test_the_csv_leaves_unvisited_cells_blank():
    text = (
        Driver("SG#.", method="sarsa", tuned=False, episodes=5)
        .send_event("export_file", format="csv")
        .download
    )
    assert text.split()[-1] == "0,3,floor,,,,,,"


def test_the_saved_world_has_the_gamma_on_screen():
    text = Driver(WORLD, gamma=0.3).send_event("export_file", format="world").download
    assert engine.World.parse(text) == replace(WORLD, gamma=0.3)
