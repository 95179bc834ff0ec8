"""tests/frontend/format.test.ts runs the same cases through the board's formatters."""

import pytest

from gridsweep.engine.drawing import numbers
from tests.case_files import load_cases

CASES = load_cases("numbers")


@pytest.mark.parametrize(
    ("formatter", "case"),
    [(name, case) for name, cases in CASES.items() for case in cases],
    ids=str,
)
def test_format(formatter, case):
    value, *arguments, expected = case
    assert "".join(getattr(numbers, f"format_{formatter}")(float(value), *arguments)) == expected
