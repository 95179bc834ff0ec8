import pytest

from gridsweep.viewmodel.formatting import format_number, format_percent, format_setting


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (999.7, "1,000"),
        (1000, "1,000"),
        (-0.0, "0"),
        (-0.04, "−0.04"),
        (6.4e-7, "6.4×10⁻⁷"),
        (1.2e14, "1.2×10¹⁴"),
    ],
)
def test_numbers_have_no_e_notation(value, text):
    assert format_number(value) == text


@pytest.mark.parametrize(
    ("probability", "text"),
    [(0, "0%"), (6.4e-9, "<0.01%"), (0.7402, "74%"), (0.99999, ">99.9%"), (1, "100%")],
)
def test_a_percentage_hides_neither_a_risk_nor_a_doubt(probability, text):
    assert format_percent(probability) == text


def test_a_discount_below_one_never_reads_as_one():
    assert format_setting(0.9999999) == "0.9999999"
