import pytest

from gridsweep.viewmodel.state.value_table import parse_value_table


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -1 #\n2 3 0",
        "0.5,-1,x\r\n\r\n2,3,0\r\n",
        "0,5;-1;\n2;3;0",
        "\ufeffsep=;\r\n0,5;-1;\r\n2;3;0",
        "sep=,\n0.5,-1,\n2,3,0",
        "0,5 -1 #\n2 3 0",
        "0.5\t-1\t\n2\t3\t0",
        "| 0.5 | -1 | # |\n|---|---|---|\n| 2 | 3 | 0 |",
        "array([[0.5, -1, nan],\n       [2, 3, 0]])",
        "[[ 0.5 -1  nan]\n [ 2  3\n 0]]",
        "0.5, -1, #, 2, 3, 0",
    ],
)
def test_a_table_reads_the_same_however_it_is_written(text):
    assert parse_value_table(text, (2, 3)) == (("0.5", "-1", ""), ("2", "3", "0"))


def test_a_transposed_table_keeps_its_shape():
    assert parse_value_table("1 2\n3 4\n5 6", (2, 3))[0] == ("1", "2")


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 2 3\n4 5", "needs 6 entries; found 5"), ("1 2 3\n4 five 6", "row 1, column 1 is 'five'")],
)
def test_a_bad_table_names_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        parse_value_table(text, (2, 3))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",1\n2,", (("", "1"), ("2", ""))),
        ("- -\n1 2", (("", ""), ("1", "2"))),
        ("[np.float64(0.5), np.float64(1.0), 2, 3]", (("0.5", "1.0"), ("2", "3"))),
        ("array([[0.5, 1. ],\n       [2. , 3. ]], dtype=float32)", (("0.5", "1."), ("2.", "3."))),
    ],
)
def test_blanks_at_the_ends_and_numpys_type_names(text, expected):
    assert parse_value_table(text, (2, 2)) == expected
