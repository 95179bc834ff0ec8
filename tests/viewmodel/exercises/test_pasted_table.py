import numpy as np
import pytest

from gridsweep.engine import World
from gridsweep.viewmodel.exercises import readings
from gridsweep.viewmodel.exercises.pasted_table import parse_table

WORLD = World(("S.#", "..G"))


def read_numbers(text, world=WORLD):
    table = parse_table(text, world)
    quantity = "q" if np.size(table.entries) > world.mdp.states else "values"
    numbers = readings.read_numbers(table, world, readings.Reading(quantity, "", "top"))
    return tuple(map(tuple, numbers.reshape(np.shape(table.entries)).tolist()))


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -1 #\n2 3 0",
        "0.5 −1 WALL\n2 3 0",
        "0.5 -1\n2 3 0",
        "0.5,-1,x\r\n\r\n2,3,0\r\n,,\r\n",
        "0,5;-1;\n2;3;0",
        "\ufeffsep=;\r\n0,5;-1;\r\n2;3;0",
        "sep=,\n0.5,-1,\n2,3,0",
        '"0,5",-1,\n2,3,0',
        "0,5 -1 #\n2 3 0",
        "０．５，－１，＃\n２，３，０",
        "0.5\t-1\t\n2\t3\t0",
        "| 0.5 | -1 | # |\n|---|---|---|\n| 2 | 3 | 0 |",
        "| row | c0 | c1 | c2 |\n|--:|---|---|---|\n| 0 | **0.5** | -1 | |\n| 1 | 2 | 3 | 0 |",
        "+---+---+---+\n|0.5| -1| # |\n+---+---+---+\n| 2 | 3 | 0 |\n+---+---+---+",
        "array([[0.5, -1, nan],\n       [2, 3, 0]], dtype=float32)",
        "V = np.array([[0.5, -1, None], [2, 3, 0]])",
        "[np.float64(0.5), np.float64(-1), np.float64(nan), 2, 3, 0]",
        "tensor([[0.5, -1, nan],\n        [2, 3, 0]], device='cuda:0', grad_fn=<ViewBackward0>)",
        "[[ 0.5 -1  nan]\n [ 2  3\n 0]]",
        "[0.5 -1 NaN; 2 3 0]",
        "V = [0.5, -1, NaN; 2, 3, 0];",
        "0.5, -1, #, 2, 3, 0",
        "     0  1    2\n0  0.5 -1  NaN\n1  2  3  0\n\n[2 rows x 3 columns]",
        "cell,0,1,2\n0,0.5,-1,\n1,2,3,0",
        ",0,1,2\n0,0.5,-1,\n1,2,3,0",
        "0,1,2\n0.5,-1,\n2,3,0",
        "0  0.5\n1  -1\n2  NaN\n3  2\n4  3\n5  0\ndtype: float64",
        "```text\n0.5 -1 #\n2 3 0\n```",
        "Values after sweep 3 (gamma = 0.9):\n0.5 -1 #\n2 3 0\nConverged in 12 sweeps",
        "{0: 0.5, 1: -1, 3: 2, 4: 3, 5: 0}",
        "{(0, 0): np.float64(0.5), (0, 1): -1, (1, 0): 2, (1, 1): 3, (1, 2): 0}",
        "V[0] = 0.5\nV[1] = -1\nV[3] = 2\nV[4] = 3\nV[5] = 0",
        "Sweep 3\n[[0.5 -1 nan]\n [2 3 0]]",
    ],
)
def test_table_formats(text):
    assert read_numbers(text) == (("0.5", "-1", ""), ("2", "3", "0"))


def test_transposed_table_keeps_its_shape():
    assert read_numbers("1 2\n3 4\n5 6")[0] == ("1", "2")


@pytest.mark.parametrize("text", ["1\t2\n\t\n3\t4", "1,2\n,\n3,4", "1 2\n\n3 4", "1 2\n# #\n3 4"])
def test_row_of_walls(text):
    assert read_numbers(text, World(("SG", "##", ".."))) == (("1", "2"), ("", ""), ("3", "4"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,125\t0,5", "1.125"),
        ("1,125\t0.5", "1125"),
        ('"1,125.5",2', "1125.5"),
        ("0,125;2", "0.125"),
    ],
)
def test_comma_resolved_by_other_entries(text, expected):
    assert read_numbers(text, World(("S.",)))[0][0] == expected


@pytest.mark.parametrize(
    "text",
    [
        ".1 .2 .3 .4\n5 6 7 8",
        "state up down left right\n0 .4 .2 .1 .3\n1 8 6 5 7",
        "N S W E\n.4 .2 .1 .3\n8 6 5 7",
        "{0: array([.1, .2, .3, .4]), 1: array([5, 6, 7, 8])}",
    ],
)
def test_q_table(text):
    assert read_numbers(text, World(("S.",))) == ((".1", ".2", ".3", ".4"), ("5", "6", "7", "8"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7 2 3\n4 5", "needs 6 entries, or 24 for Q; found 5"),
        ("7 2 3\n4 five 6", "row 1, column 1 is 'five'"),
        ("1,125\t1,250\t\n1\t2\t3", "could mean 1.125 or 1125"),
        ("[1 2 ... 5 6]", "Print all of them"),
        ("state,value\n0,about 1\n1,2\n3,4\n4,5", "row 0, column 0 is 'about 1'"),
        ("[]", "found 0"),
        ("1 2 3", "found 3"),
        ("L U L\nD R", "found 5"),
    ],
)
def test_invalid_table(text, message):
    with pytest.raises(ValueError, match=message):
        read_numbers(text)


RECORDS = [(4, 1, 1, "3"), (0, 0, 0, "0.5"), (5, 1, 2, "0"), (1, 0, 1, "-1"), (3, 1, 0, "2")]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("state,value", "{s},{v}"),
        ("V(s)\tState", "{v}\t{s}"),
        ("Results\nstate,estimate", "{s1},{v}"),
        ("row,column,value", "{r},{c},{v}"),
        ("| col | row | V* |\n|-|-|--|", "| {c1} | {r1} | {v} |"),
        ("state,row,col,value", "{s},{r},{c},{v}"),
        ("state,value,action,visits", "{s},{v},left,7"),
        (",value,state", "9,{v},{s}"),
        ("  row col value", "9 {r}.0 {c}.0 {v}"),
        ("state,value", '"({r}, {c})",{v}'),
    ],
)
def test_named_columns_in_any_order(header, line):
    lines = [
        line.format(s=s, r=r, c=c, v=v, s1=s + 1, r1=r + 1, c1=c + 1) for s, r, c, v in RECORDS
    ]
    text = "\n".join([header, *lines, "Converged after 12 sweeps of value iteration"])
    assert read_numbers(text) == (("0.5", "-1", ""), ("2", "3", "0"))


def test_walls_written_as_x_are_not_a_header():
    assert read_numbers("x 1 x\n2 3 0", World(("#S#", "..G")))[0] == ("", "1", "")


def test_negative_number_in_parentheses():
    assert read_numbers("(1.25)\t2", World(("S.",))) == (("-1.25", "2"),)


def test_title_over_grid_is_not_a_header():
    assert read_numbers("State value table\n1 2 #\n0 3 0") == (("1", "2", ""), ("0", "3", "0"))


@pytest.mark.parametrize(
    "text",
    [
        "U,R,D,L,state\n8,7,6,5,1\n4,3,2,1,0",
        "state,q0,q1,q2,q3\n1,5,6,7,8\n0,1,2,3,4",
        "action,state,q\n" + "".join(f"{i % 4},{i // 4},{i + 1}\n" for i in reversed(range(8))),
    ],
)
def test_named_columns_of_q(text):
    assert read_numbers(text, World(("S.",))) == (("1", "2", "3", "4"), ("5", "6", "7", "8"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,value\n0,0,1\n1,0,2\n2,0,2", "does not say which column is which"),
        ("row,column\n0,0\n0,1\n1,0\n1,1", "does not say which column is which"),
        ("state,value\n0,1\n1,2\nthree,3\n4,3", "has no cell 'three'"),
        ("state,old,new\n0,0,1\n1,0,2\n2,0,2", "does not say which column is which"),
        ("state,value\n0,1\n1,2\n1,3\n4,3", "gives the cell '1' twice"),
        ("row,col,value\n0,0,1\n0,7,2\n1,0,3", "has no cell '0 7'"),
        ("state,action,q\n0,up,1\n0,jump,2\n1,up,3", "no action called 'jump'"),
    ],
)
def test_invalid_named_columns(text, message):
    with pytest.raises(ValueError, match=message):
        read_numbers(text)
