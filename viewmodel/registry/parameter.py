"""A named value that a user can set, with its label, its range and its check."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP
from ...engine.validation import format_value
from ..formatting import format_number, parse_number
from ..messages import _, translate_text

type Value = bool | int | float | str
type Values = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Parameter:
    """Its type is that of `default`. Links and lessons store `name`, so it never changes."""

    name: str
    label: str
    default: Value  # the textbook's value, which links and lessons of format 1 leave out
    low: float = 0
    high: float = 1
    step: float = 1
    choices: Mapping[str, str] | None = None
    help: str = ""
    symbol: str = ""
    stops: Sequence[float] = ()  # of its slider, where it is a method's primary parameter
    stop_labels: Sequence[float] = ()
    locate_stop: Callable[[Array], Array] | None = None  # from 0 to 1; by default evenly spaced
    is_used: Callable[[Values], bool] = lambda _values: True
    keyword: str | None = None  # of the agent's constructor; by default `name`, and "" for none
    automatic: Callable[[MDP], int] | None = None  # what the value 0 stands for

    def get_title(self) -> str:
        return f"{translate_text(self.label)} {self.symbol}".strip()

    def read_typed_value(self, value: object) -> Any:
        """As `validate_value`, for what the user typed: a number may be text such as 2/3 or 0,5."""
        if isinstance(value, str) and not (self.choices or isinstance(self.default, bool)):
            value = parse_number(value, is_integer=isinstance(self.default, int))
        return self.validate_value(value)

    def validate_value(self, value: object) -> Any:
        """The value in this parameter's type. It may come from a link or a file."""
        fields = {"name": self.get_title() or self.name, "value": format_value(value)}
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
            choices = ", ".join(self.choices)
            raise ValueError(
                _("{name} must be one of {choices}, not {value}.", choices=choices, **fields)
            )
        if isinstance(self.default, bool):
            if isinstance(value, bool):
                return value
            raise ValueError(_("{name} must be true or false, not {value}.", **fields))

        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        is_integer = isinstance(self.default, int)
        if is_number and self.low <= value <= self.high and not (is_integer and value % 1):  # type: ignore[operator]
            return int(value) if is_integer else float(value)  # type: ignore[call-overload,arg-type]
        fields |= {"low": format_number(self.low), "high": format_number(self.high)}
        if is_integer:
            raise ValueError(
                _("{name} must be a whole number from {low} to {high}, not {value}.", **fields)
            )
        raise ValueError(_("{name} must be a number from {low} to {high}, not {value}.", **fields))
