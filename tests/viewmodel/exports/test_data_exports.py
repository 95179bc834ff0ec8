import base64
import csv
import gzip
import io
import re
from dataclasses import replace

import numpy as np
import pytest

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.codec import decode_floats, decode_message
from tests.driver import Driver

WORLD = replace(engine.preset("book-grid"), name='=1+1 """ \\ 湖\u2028\n', about="'''")
OPTIONS = {"initial": "random", "in_place": True, "decay": True, "exact": True, "policy": "AB"}
OPTIONS |= {"evaluated": "drawn", "first_policy": "uniform", "exploration": "softmax", "frame": 3}


def run_script(driver):
    exec(driver.export_file("python"), variables := {})
    return variables["values"]


@pytest.mark.parametrize("method", ALGORITHMS)
@pytest.mark.parametrize("options", [{}, OPTIONS], ids=["defaults", "options"])
def test_python_reproduces_screen(method, options):
    driver = Driver(WORLD, method=method, episodes=30, **options)
    shown = driver.get_values(min(options.get("frame", -1), len(driver.panel["steps"]) - 1))
    np.testing.assert_allclose(run_script(driver), np.nan_to_num(shown), 2e-6)


def test_python_reproduces_changed_world():
    driver = Driver(WORLD, method="dyna_q", episodes=30, keep_learning=True).paint_cells(
        "wall", [0, 1]
    )
    np.testing.assert_allclose(
        run_script(driver.set_value("frame", -1)), np.nan_to_num(driver.get_values()), 2e-6
    )


def test_python_reproduces_infinities():
    assert run_script(Driver("zhao-2x2", gamma=1, cap=5)).tolist() == [np.inf] * 4


def test_csv_columns_exclude_user_text():
    driver = Driver(replace(engine.World.parse("S.G"), name="=1+1"), gamma=0.5)
    text = driver.open_all_formats().press_button("V, Q and the policy as CSV").download
    assert "=" not in text
    assert list(csv.reader(io.StringIO(text)))[:2] == [
        ["row", "column", "tile", "V", "Q_left", "Q_down", "Q_right", "Q_up", "policy"],
        ["0", "0", "start", "0.5", "0.25", "0.25", "0.5", "0.25", "right"],
    ]


def test_csv_leaves_unvisited_cells_blank():
    text = (
        Driver("SG#.", method="sarsa", tuned=False, episodes=5)
        .send_event("export_file", format="csv")
        .download
    )
    assert text.split()[-1] == "0,3,floor,,,,,,"


def test_saved_world_has_gamma_on_screen():
    text = Driver(WORLD, gamma=0.3).send_event("export_file", format="world").download
    assert engine.World.parse(text) == replace(WORLD, gamma=0.3)


@pytest.mark.parametrize(
    "method", ["value_iteration", "policy_evaluation", "truncated", "sarsa", "td_lambda", "dyna_q"]
)
@pytest.mark.parametrize(
    "position", [{"frame": 2}, {"opened": 3, "substep": 2}], ids=["frame", "substep"]
)
@pytest.mark.parametrize("view", ["values", "q"])
def test_every_export_describes_screen(method, position, view):
    driver = Driver("book-grid", method=method, episodes=5, view=view, **position)
    shown, mdp = driver.get_values(2), driver.state.world.mdp
    masks = driver.panel["actionMasks"].reshape(-1, mdp.states)[2]
    rows = list(csv.DictReader(io.StringIO(driver.export_file("csv"))))
    np.testing.assert_allclose([float(row["V"] or "nan") for row in rows], shown, 2e-6)
    assert [len(row["policy"].split()) for row in rows] == np.bitwise_count(masks & 15).tolist()
    np.testing.assert_allclose(run_script(driver), np.nan_to_num(shown), 2e-6)
    assert ("Action value" in driver.export_file("latex")) == (driver.panel["q"] is not None)


@pytest.mark.parametrize(
    ("method", "view"),
    [("sarsa", "error"), ("td_lambda", "visits"), ("own", "loss"), ("truncated", "successor")],
)
def test_script_and_html_file_hold_numbers_of_view(method, view):
    driver = Driver("book-grid", method=method, episodes=200, view=view, cell=2)
    shown = driver.get_values()
    np.testing.assert_allclose(run_script(driver), shown, 2e-6, 1e-9)
    packed = re.findall(r'unpack\("(.*?)"\)', driver.export_file("html"))[1]
    picture = decode_message(gzip.decompress(base64.b64decode(packed)))["payload"]["picture"]
    recorded = decode_floats(picture["content"]["panels"][0]["values"]).ravel()
    np.testing.assert_array_equal(recorded[-len(shown) :], shown)


def test_latex_has_every_action_value():
    text = Driver("SG", gamma=0.5, view="q").export_file("latex")
    assert r"${\leftarrow}$ & 0.50 \\ ${\downarrow}$ & 0.50 \\ ${\rightarrow}$ & 1.00" in text


def test_matrices_follow_frame():
    driver = Driver("S..G", view="matrices", frame=1)
    assert r"\begin{bmatrix}0.75&0.25&\cdot" in driver.text
    assert r"\begin{bmatrix}\cdot&1&\cdot" in driver.set_value("frame", -1).text


def test_chinese_csv_has_byte_order_mark():
    assert Driver("SG", languages=["zh-TW"]).export_file("charts").startswith("\ufeffchart,")
