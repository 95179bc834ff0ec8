"""Numbers and positions as text in the user's language."""

import math
import re
import unicodedata

from ..engine.drawing.numbers import format_percent as format_percent
from ..engine.drawing.numbers import format_signed as format_signed
from ..engine.drawing.numbers import format_significant
from .messages import N_, _

_NUMBER_MARKS = str.maketrans("−–。⁄", "--./")
_DURATION_UNITS = (
    (86_400, N_("{number} days")),
    (3600, N_("{number} hours")),
    (60, N_("{number} minutes")),
    (1, N_("{number}\N{NO-BREAK SPACE}s")),
    (1e-3, N_("{number}\N{NO-BREAK SPACE}ms")),
    (1e-6, N_("{number}\N{NO-BREAK SPACE}µs")),
)


def format_number(value: float, digits: int = 3) -> str:
    """With `digits` significant digits, or every digit before the decimal point."""
    return _("undefined") if math.isnan(value) else format_significant(value, digits)


def format_setting(value: float) -> str:
    """A value that the user chose, with enough digits that 0.9999999 never reads as 1."""
    return format_number(value, 15 if 0.999 < value < 1 else 6)


def format_duration(seconds: float) -> str:
    fitting = (unit for unit in _DURATION_UNITS if seconds >= unit[0])
    unit_seconds, message = next(fitting, _DURATION_UNITS[-1])
    return _(message, number=format_number(seconds / unit_seconds, 2))


def format_position(state: int, width: int) -> str:
    row, column = divmod(int(state), width)
    return _("row {row}, column {column}", row=row, column=column)


def format_cell_name(state: int, width: int) -> str:
    """The row and the column, as the board's axes number them."""
    row, column = divmod(int(state), width)
    return f"({row},\N{NO-BREAK SPACE}{column})"


def parse_number(text: str, is_integer: bool = False) -> float | str:
    """A typed number: also a fraction, a decimal comma or full-width digits. Else the text."""
    plain = unicodedata.normalize("NFKC", text).strip().translate(_NUMBER_MARKS)
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", plain):
        if not is_integer and plain.count(",") == 1:
            readings = {"grouped": plain.replace(",", ""), "decimal": plain.replace(",", ".")}
            raise ValueError(
                _("{text} is ambiguous. Type {grouped} or {decimal}.", text=plain, **readings)
            )
        plain = plain.replace(",", "")
    numerator, slash, denominator = plain.replace(",", ".").partition("/")
    try:
        value = float(numerator) / float(denominator if slash else 1)
    except ValueError, ZeroDivisionError:
        return text
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def format_subscript(symbol: str, index: int) -> str:
    return symbol + str(index).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def format_superscript(symbol: str, exponent: int) -> str:
    return symbol + str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
