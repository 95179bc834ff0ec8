"""A user's table of V or Q: which entries count, and the precision to which they are written."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP
from ...validation import format_value
from .problem import Bounds, mask_reachable, mask_terminals

_BLANKS = ("", "#", "-", "None")
_MAX_ROUNDED_DIGITS = 6  # more significant digits than this come from a program
FLOAT_ERROR = 1e-6  # relative to the largest value; it covers a program that uses float32


@dataclass(frozen=True, eq=False)
class WrittenTable:
    """Every array is (S,) for V, or (S, A) for Q."""

    entries: Array  # as given
    values: Array  # NaN where an entry is not a number
    checked_mask: Array  # reachable, and not terminal
    terminal_mask: Array  # the reachable terminal states for which a number is given
    tolerances: list[Array]  # one for each way in which the table may have been rounded
    decimals: int | None  # None if it is not rounded
    may_be_exact: bool  # whole numbers, which do not show whether they were rounded

    def mask_outside(self, bounds: Bounds, margin: float = 0, is_exact: bool = False) -> Array:
        """The entries that are not within `margin` of `bounds`, even allowing for rounding."""
        low, high = bounds
        scale = abs(low).max(where=self.checked_mask & np.isfinite(low), initial=0)
        margins = [FLOAT_ERROR * scale + margin]
        if self.tolerances and not is_exact:
            margins = [tolerance + 1e-9 * scale + margin for tolerance in self.tolerances]
        masks = (~((low - m <= self.values) & (self.values <= high + m)) for m in margins)
        return min(masks, key=lambda mask: np.count_nonzero(mask & self.checked_mask))

    def is_within(self, bounds: Bounds, margin: float = 0, is_exact: bool = False) -> bool:
        return not (self.mask_outside(bounds, margin, is_exact) & self.checked_mask).any()


def arrange_entries(mdp: MDP, values: Any) -> Array:
    """`values` as an array of objects: flat, shaped like the grid or its transpose, or (S, A)."""
    if hasattr(values, "__array__") and (array := np.asarray(values)).dtype == np.float32:
        values = array.astype(str).astype(float)  # plain widening would add digits
    entries = np.asarray(values, object)
    if entries.ndim == 0:
        raise ValueError(f"values must be a list or an array, not {format_value(values)}.")
    is_grid = entries.ndim == 2 and (not mdp.shape or mdp.shape in (entries.shape, entries.T.shape))
    if entries.size == mdp.states and (entries.ndim == 1 or is_grid):
        return entries
    q_shape = mdp.states, mdp.actions
    is_q_grid = entries.ndim == 3 and entries.shape[:2] == (mdp.shape or entries.shape[:2])
    if (entries.ndim == 2 or is_q_grid) and entries.reshape(-1, entries.shape[-1]).shape == q_shape:
        return entries.reshape(q_shape)
    expected = f"({mdp.states},)" + (f" or {mdp.shape}" if mdp.shape else "")
    raise ValueError(f"values must have shape {expected}, or {q_shape} for Q, not {entries.shape}.")


def read_table(mdp: MDP, entries: Array) -> WrittenTable:
    """A string is precise to its own last digit, and a number to the last digit in the table."""
    is_reachable, is_terminal = mask_reachable(mdp), mask_terminals(mdp)
    checked, terminal = is_reachable & ~is_terminal, is_reachable & is_terminal
    if entries.size == mdp.states:
        entries = entries.ravel()
    else:
        checked, terminal = (mask[:, None] & mdp.available_actions for mask in (checked, terminal))
    numbers = [_parse_entry(entry) for entry in entries.flat]
    is_invalid = np.reshape([number is None for number in numbers], entries.shape)
    for index in np.argwhere(is_invalid & checked)[:1]:
        entry, position = format_value(entries[*index]), mdp.describe_state(int(index[0]))
        raise ValueError(f"values has {entry} at {position}; expected a number.")

    def map_numbers(function: Any) -> Array:
        results = [function(n) if n is not None and n.is_finite() else 0 for n in numbers]
        return np.reshape(results, entries.shape)

    values = np.array(numbers, float).reshape(entries.shape)
    is_text = np.reshape([isinstance(entry, str) for entry in entries.flat], entries.shape)
    last, first = map_numbers(lambda n: n.as_tuple().exponent), map_numbers(Decimal.adjusted)
    is_counted = checked & np.isfinite(values)
    is_nonzero = is_counted & (values != 0)
    digit_count = (first - last + 1).max(where=is_nonzero, initial=0)
    finest = int(last.min(where=is_counted, initial=0))
    fields = entries, values, checked, terminal & ~np.isnan(values)
    # 0 and ±1 have no digit to spare: rounded, almost any table of probabilities would match.
    is_coarse = finest == 0 and abs(values).max(where=is_counted, initial=0) <= 1
    if is_coarse or not 0 < digit_count <= _MAX_ROUNDED_DIGITS:
        return WrittenTable(*fields, [], None, False)

    # A whole number among decimals, such as the 0 of a terminal state, omits its zeros.
    by_decimals = np.where(is_text & (last != 0), last, finest)
    by_digits = np.where(is_nonzero, first - digit_count + 1, finest)
    has_text = bool((is_text & is_counted).any())
    exponents = [by_decimals] if has_text else [by_decimals, by_digits]
    tolerances = [0.5 * 10.0 ** exponent.clip(-300, 300) for exponent in exponents]
    is_whole = bool((values == values.round()).all(where=is_counted))
    return WrittenTable(*fields, tolerances, -finest, is_whole and (finest == 0 or not has_text))


def _parse_entry(entry: object) -> Decimal | None:
    text = str(entry).strip().replace("−", "-").replace("∞", "inf")
    try:
        number = Decimal("nan" if text in _BLANKS else text)
    except InvalidOperation:
        return None
    return None if number.is_snan() else number
