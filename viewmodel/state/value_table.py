"""A table of values as a student types it, or copies it from a spreadsheet or from numpy."""

import re

from ...engine.validation import format_value
from ...engine.worlds.maps.cells import remove_separator_hint
from ..formatting import format_position
from ..messages import _

type ValueTable = tuple[tuple[str, ...], ...]

_NUMBER = re.compile(r"[-+−]?((\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,3})?|inf|∞)", re.I | re.A)
_NUMPY_SYNTAX = re.compile(r"np\.(?:float|int)\d*|(?:np\.)?array|dtype=[\w.]+|[()\[]")
_EMPTY_LINE = re.compile(r"[\s,;]*|(?=.*--)[\s|:-]*")  # or the rule of a Markdown table
_BLANKS = {"", "#", "x", "-", "–", "_", "?", "nan", "none"}


def parse_value_table(text: str, shape: tuple[int, int]) -> ValueTable:
    """Rows of numbers as they were written, with "" for a blank. Its shape may be transposed."""
    text = remove_separator_hint(text.removeprefix("\ufeff"))
    text = _NUMPY_SYNTAX.sub("", text).replace("]", "\n")
    lines = [line for line in text.splitlines() if not _EMPTY_LINE.fullmatch(line)]
    height, width = shape
    # A comma at a line's end is a blank cell of a CSV, or else only continues a list.
    rows = [_split_row(line) for line in lines]
    if [len(row) for row in rows] != [width] * height:
        rows = [_split_row(line.strip(" ,")) for line in lines]
    entries = [entry for row in rows for entry in row]
    if len(entries) != height * width:
        raise ValueError(
            _(
                "The map is {height}×{width}, so it needs {expected} entries; found {count}.",
                height=height,
                width=width,
                expected=height * width,
                count=len(entries),
            )
        )
    # numpy wraps long rows, so the lines matter only where they show a transposed table.
    length = height if [len(row) for row in rows] == [height] * width else width
    for index, entry in enumerate(entries):
        if entry.lower() in _BLANKS:
            entries[index] = ""
        elif not _NUMBER.fullmatch(entry):
            position, value = format_position(index, length), format_value(entry)
            raise ValueError(
                _(
                    "The entry at {position} is {value}, not a number.",
                    position=position,
                    value=value,
                )
            )
    return tuple(tuple(entries[start : start + length]) for start in range(0, len(entries), length))


def _split_row(line: str) -> list[str]:
    """Between semicolons, tabs or spaces, a comma inside a number is its decimal point."""
    line = line.strip(" |\u00a0")
    for separator in ";\t|":
        if separator in line:
            return [cell.strip(' "').replace(",", ".") for cell in line.split(separator)]
    if re.search(r"[^,\s]\s+[^,\s]", line):
        return line.replace(",", ".").split()
    return [cell.strip(' "') for cell in line.split(",")]
