"""Argument checks, and the formatting of values in error messages."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray


def check_type(name: str, value: object, expected: type, hint: str = "") -> None:
    if not isinstance(value, expected):
        raise ValueError(
            f"{name} must be of type {expected.__name__}, not {format_value(value)}.{hint}"
        )


def check_unit_interval(name: str, value: float) -> None:
    if not (_is_number(value) and 0 <= value <= 1):
        raise ValueError(f"{name} must be from 0 to 1, not {format_value(value)}.")


def check_minimum(
    name: str, value: float, minimum: float = 0, *, is_finite: bool = False, is_strict: bool = False
) -> None:
    is_valid = _is_number(value) and (value > minimum if is_strict else value >= minimum)
    if not is_valid or (is_finite and value == np.inf):
        kind = "a finite number" if is_finite else "a number"
        bound = f"above {minimum}" if is_strict else f"of at least {minimum}"
        raise ValueError(f"{name} must be {kind} {bound}, not {format_value(value)}.")


def check_integer(name: str, value: int, minimum: int = 1) -> None:
    if not (_is_number(value) and minimum <= value < np.inf) or value % 1:
        raise ValueError(
            f"{name} must be a whole number of at least {minimum}, not {format_value(value)}."
        )


def check_flag(name: str, value: bool) -> None:
    if not (_is_number(value) or isinstance(value, np.bool_)) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, not {format_value(value)}.")


def convert_to_floats(name: str, value: object) -> NDArray[np.float64]:
    try:
        return np.asarray(value, float)
    except TypeError, ValueError, OverflowError:
        raise ValueError(
            f"{name} must be a rectangular array of numbers, not {format_value(value)}."
        ) from None


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.shape == () and value.dtype.kind in "iuf"
    return isinstance(value, (float, int, Real))  # the first two avoid a slow ABC lookup


def format_value(value: object) -> str:
    """A user's value, truncated to fit in an error message."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and abs(value) > 10**30:
        return "a huge number"
    is_scalar = isinstance(value, str | int | float | None)
    text = repr(value) if is_scalar else f"a {type(value).__name__}"
    return text if len(text) <= 40 else text[:39] + "…"


def format_position(row: int, column: int) -> str:
    return f"row {row}, column {column}"
