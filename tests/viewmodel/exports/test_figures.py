import base64
import csv
import gzip
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.viewmodel.exports.latex import escape_latex
from gridsweep.viewmodel.exports.tables import write_charts_csv
from gridsweep.viewmodel.payload.figure import Figure
from tests.codec import decode_message
from tests.driver import Driver

CORRIDOR = 'gamma = 0.5\nmap = "S..G"'
MARKUP = r"</title><script>\input{x} 100% & $5_^~"


def list_texts(markup):
    """The texts of each SVG document in `markup`."""
    roots = map(ElementTree.fromstring, re.findall("<svg.*?</svg>", markup))
    return [[element.text for element in root.findall(".//{*}text")] for root in roots]


def select_numbers(texts):
    return [text for text in texts if re.fullmatch(r"−?\d+\.\d\d", text)]


def read_recording(html):
    packed = re.findall(r'unpack\("(.+?)"', html)[1]
    return decode_message(gzip.decompress(base64.b64decode(packed)))


def test_svg_has_frame_its_caption_and_its_legend():
    (texts,) = list_texts(Driver(CORRIDOR, frame=2).export_file("svg"))
    assert texts[:2] == ["Your world · Value iteration · γ = 0.5", "Sweep 2"]
    assert select_numbers(texts) == ["0.50", "1.00"]
    assert {"Value", "Greedy action", "Route from S"} <= set(texts)


def test_legend_lists_only_drawn_marks():
    (texts,) = list_texts(Driver(frame=0).export_file("svg"))
    assert not {"Route from S", "Action changed", "Action is not optimal"} & set(texts)


def test_strip_has_typed_steps_in_order():
    (texts,) = list_texts(Driver(CORRIDOR).export_file("strip", value="3, 1"))
    assert [text for text in texts if text.startswith("Sweep")] == ["Sweep 3", "Sweep 1"]
    assert select_numbers(texts) == ["0.25", "0.50", "1.00", "1.00"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("", "Type 1 to 12"), ("-1", "Type 1 to 12"), ("1 " * 13, "Type 1"), ("99", "nearest is 4")],
)
def test_strip_rejects_missing_steps(typed, expected):
    driver = Driver(CORRIDOR)
    assert driver.export_file("strip", value=typed) is None
    assert expected in driver.text


def test_latex_table_has_values_and_policy():
    text = Driver(CORRIDOR).export_file("latex")
    assert r"0.25 & 0.50 & 1.00 & 0 \\" in text
    assert r"${\rightarrow}$ & " * 3 + "G" in text
    assert text.isascii()


def test_latex_document_scales_tables():
    text = Driver("windy-kings", "discount", right=0.5).export_file("latex")
    assert text.startswith("\\documentclass{article}\n\\usepackage{graphicx}\n\\begin{document}")
    assert text.endswith("\\end{document}\n")
    assert text.count(r"\ifdim\width>\linewidth") == text.count(r"\begin{table}") == 2
    assert text.count("{") == text.count("}")


@pytest.mark.parametrize(
    ("name", "language", "needs_xelatex", "font"),
    [
        ("Δ ≤ θ ★", "en", False, None),
        ("« Forêt »", "en", True, None),
        ("迷宮", "en", True, "TC"),
        ("Maze", "zh-Hant", True, "TC"),
        ("Maze", "zh-Hans", True, "SC"),
    ],
)
def test_latex_preamble_follows_characters(name, language, needs_xelatex, font):
    driver = Driver(replace(engine.World.parse(CORRIDOR), name=name), languages=[language])
    text = driver.export_file("latex")
    assert text.startswith("% !TeX program = xelatex\n") == needs_xelatex
    assert ("{ctex}" in text) == bool(font)
    assert re.findall(r"setCJKmainfont\{Noto Serif CJK (\w+)", text) == ([font] if font else [])


def test_latex_stacks_eight_tied_arrows():
    text = Driver('moves = 8\nmap = "S."').export_file("latex")
    cell = re.search(r"\\begin\{array\}(.*?)\\end\{array\}", text)[1]
    assert [row.count("arrow") for row in cell.split(r"\\")] == [3, 3, 2]


def test_latex_refuses_board_too_large_to_read():
    driver = Driver("\n".join(["S" + "G" * 33] * 33))
    assert driver.export_file("latex") is None
    assert "at most 1,100 cells" in driver.text


@pytest.mark.parametrize("page", ["playground", "discount", "compare"])
def test_figure_exports_escape_world_name(page):
    driver = Driver(replace(engine.preset("three-routes"), name=MARKUP), page)
    driver.open_all_formats()
    offered = {block.get("key") for block in driver.blocks}
    assert {"svg", "latex", "charts"} <= offered
    markup = driver.export_file("svg")
    assert "<script" not in markup
    assert all(texts[0].startswith(MARKUP) for texts in list_texts(markup))
    assert escape_latex(MARKUP) in driver.export_file("latex")
    assert len(driver.export_file("charts").splitlines()) > 20


def test_latex_escapes_every_special_character():
    expected = r"$\backslash$a\{\} \%\&\$\#\_\textasciicircum{}\textasciitilde{} 10$^{-5}$"
    assert escape_latex("\\a{}\n%&$#_^~ 10⁻⁵") == expected
    assert escape_latex('--"?`') == r"-{}-\texttt{\symbol{34}}?\textasciigrave{}"


def test_chart_csv_has_every_point_and_exact_zeros():
    driver = Driver("frozen-lake-4x4", gamma=0.99, theta=1e-9)
    rows = csv.DictReader(io.StringIO(driver.export_file("charts").removeprefix("\ufeff")))
    line = driver.get_chart()["name"], "change Δ"
    deltas = [float(row["y"]) for row in rows if (row["chart"], row["line"]) == line]
    run = engine.run(engine.value_iteration(driver.state.world.mdp, 0.99), theta=1e-9)
    assert len(deltas) > 400
    assert deltas == [frame.delta for frame in run.frames[1:]]
    assert "change Δ,sweep,4.0,0.0," in Driver(CORRIDOR).export_file("charts")


def test_chart_csv_has_bands_and_no_formula():
    figure = Figure("=1+1", "x")
    figure.add_interval([0], [-2], [2], "@ink")
    figure.add_line("@name", [0], [-1], "@ink")
    assert write_charts_csv([figure]).splitlines()[1] == "'=1+1,'@name,x,0.0,-1.0,-2.0,2.0"


@pytest.mark.parametrize("name", engine.load_presets())
def test_html_file_of_preset_is_under_1_mb_and_inspects_every_cell(name):
    driver = Driver(name)
    html = driver.export_file("html")
    assert len(html.encode()) < 1e6
    recording = read_recording(html)
    steps = recording["payload"]["picture"]["content"]["panels"][0]["steps"]
    assert (steps[:2], steps[-1]) == ([0, 1], driver.panel["steps"][-1])
    assert len(recording["inspectors"]) == driver.state.world.mdp.states
    start = driver.state.world.mdp.start.argmax()
    last_numbers = recording["inspectors"][start]["numbers"].reshape(len(steps), -1)[-1]
    assert last_numbers[0] == approx(driver.get_values()[start], rel=1e-3)


def test_long_run_is_subsampled():
    driver = Driver(
        replace(engine.preset("windy-kings"), slip=0.3, name=MARKUP), method="sarsa", episodes=300
    )
    html = driver.export_file("html")
    steps = read_recording(html)["payload"]["picture"]["content"]["panels"][0]["steps"]
    assert len(html.encode()) < 1e6
    assert html.count("<script") == 1
    assert (steps[0], steps[-1]) == (0, 300)
    assert (np.diff(steps) > 0).all()
    assert len(steps) < len(driver.panel["steps"])
