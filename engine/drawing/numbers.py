"""Numbers as text. frontend/render/format.ts follows the same conventions."""

import math

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_significant(value: float, digits: int = 3) -> str:
    """With `digits` significant digits, or every digit before the decimal point."""
    if not math.isfinite(value):
        return "?" if math.isnan(value) else "+∞" if value > 0 else "−∞"
    magnitude = abs(value)
    if magnitude >= 1e9 or 0 < magnitude < 1e-4:
        mantissa, power = _split_scientific(value, digits - 1)
        text = f"{float(mantissa):.{digits}g}{power}"
    elif magnitude >= 10**digits - 0.5:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def format_reward(value: float) -> str:
    return "+" * (value > 0) + format_significant(value)


def format_cell(value: float, decimals: int | None) -> list[str]:
    """A cell's lines of text. `decimals` of None selects scientific notation."""
    if not math.isfinite(value) or (decimals is None and value == 0):
        return [format_significant(value)]
    if decimals is None or abs(value) >= 1e7:
        lines = _split_scientific(value, 1)
    else:
        # A tie rounds away from zero, as on paper and on the canvas.
        lines = [f"{math.nextafter(value, 2 * value) + 0.0:.{decimals}f}"]
    return [line.replace("-", "−") for line in lines]


def format_probability(probability: float) -> str:
    if 0 < probability < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < probability < 1 - 1e-6 else f"{probability:.1%}"


def _split_scientific(value: float, decimals: int) -> list[str]:
    mantissa, exponent = f"{value:.{decimals}e}".split("e")
    return [mantissa, f"×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"]
