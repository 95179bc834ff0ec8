"""Numbers as text. tests/cases/numbers.json holds these and frontend/render/format.ts together."""

import math

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TIE_FACTOR = 1 + 2**-50  # a tie such as 12.25 or 1.005 rounds away from zero, as on paper


def format_significant(value: float, digits: int = 3) -> str:
    """With `digits` significant digits, or every digit before the decimal point."""
    if not math.isfinite(value):
        return "?" if math.isnan(value) else "+∞" if value > 0 else "−∞"
    magnitude = abs(value)
    if magnitude >= 1e9 or 0 < magnitude < 1e-4:
        mantissa, power = _split_scientific(value, digits - 1)
        text = f"{float(mantissa):.{digits}g}{power}"
    elif magnitude * _TIE_FACTOR >= 10**digits - 0.5:
        text = f"{value * _TIE_FACTOR:,.0f}"
    else:
        text = f"{value * (_TIE_FACTOR if digits < 15 else 1):z.{digits}g}"
    return text.replace("-", "−")


def format_signed(value: float) -> str:
    return "+" * bool(0 < value < math.inf) + format_significant(value)


def format_cell(value: float, decimals: int | None) -> list[str]:
    """A cell's lines of text. `decimals` of None selects scientific notation."""
    if not math.isfinite(value) or value == 0:
        return [format_significant(value)]
    if decimals is None or abs(value) >= 1e7:
        lines = [line for line in _split_scientific(value, 1) if line != "×10⁰"]
    else:
        lines = [f"{value * _TIE_FACTOR:z.{decimals}f}"]
    return [line.replace("-", "−") for line in lines]


def format_percent(probability: float) -> str:
    """Never rounds a risk to 0%, nor a near certainty to 100%."""
    if 0.9995 <= probability < 1 - 1e-9:
        return ">99.9%"
    if 0 < probability < 1e-4:
        return "<0.01%"
    return f"{format_significant(100 * probability, 3 if probability > 0.01 else 2)}%"


def _split_scientific(value: float, decimals: int) -> list[str]:
    nudged = value * _TIE_FACTOR if abs(value) < 1e308 else value
    mantissa, exponent = f"{nudged:.{decimals}e}".split("e")
    return [mantissa, f"×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"]
