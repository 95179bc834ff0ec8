"""The cells of a map, from lines of text or from a list. A blank cell is "" or " "."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...errors import WorldError
from ...validation import format_value
from ..tiles import check_size
from .delimited import is_markdown_rule, split_cells
from .symbols import BLANKS, Alphabet, Row, parse_number

_SEPARATORS = ";,\t"
_PADDING = " \t,;\"'"
_UNUSUAL_SPACE = re.compile(r"[^\S\t\n ]")


class Grid(NamedTuple):
    rows: list[Row]  # may be ragged
    separator: str | None = None
    title: str | None = None


def split_titled_text(text: str, alphabet: Alphabet) -> Grid:
    """A first line is a title if most of its characters are no symbols. Otherwise it is a row."""
    first_line, _, rest = re.sub(rf"\A(?:[{_PADDING}]*+\n)++", "", text).partition("\n")
    title = first_line.strip().strip(_PADDING)
    words = re.findall(f"[^{_PADDING}|]+", title)
    if all(map(alphabet.is_readable, words)) or not rest.strip().strip(_PADDING + "\n"):
        return split_text(text, alphabet)
    body, whole = split_text(rest, alphabet), split_text(text, alphabet)
    symbols = set().union(*body.rows)
    unknown = [
        character
        for word in words
        if word not in symbols and word not in alphabet.legend
        for character in word
        if character not in symbols and not alphabet.is_symbol(character)
    ]
    is_title = 2 * len(unknown) > len("".join(words)) and not _may_be_row(whole, body, alphabet)
    return body._replace(title=title) if is_title else whole


def _may_be_row(whole: Grid, body: Grid, alphabet: Alphabet) -> bool:
    """Whether a first line of unknown symbols could be the top row of a map that needs a legend."""
    if len(whole.rows) != len(body.rows) + 1 or len(set(map(len, whole.rows))) > 1:
        return False
    first = list(whole.rows[0])
    if BLANKS.intersection(first):  # a spreadsheet pads a title with empty cells
        return False
    unknown = {cell for cell in first if not alphabet.is_readable(cell)}
    has_only_start = "S" in first and not any("S" in row for row in body.rows)
    is_symbolic = len(unknown) == 1 or (has_only_start and "".join(first).isupper())
    is_mostly_readable = 2 * sum(map(alphabet.is_readable, first)) > len(first)
    needs_legend = not all(map(alphabet.is_symbol, set().union(*body.rows) - BLANKS))
    return is_symbolic or is_mostly_readable or needs_legend


def split_text(text: str, alphabet: Alphabet) -> Grid:
    return _split_lines(text.split("\n"), alphabet, is_quoted=False)


def split_list(rows: Sequence[Any], alphabet: Alphabet) -> Grid:
    """Each row is a string, or a list of cells."""
    rows = [row[0] if isinstance(row, list) and len(row) == 1 else row for row in rows]
    if not any(isinstance(row, list) for row in rows):
        return _split_lines([_convert_cell(row) for row in rows], alphabet, is_quoted=True)
    cells: list[Row] = [
        [_convert_cell(cell).strip() for cell in row]
        if isinstance(row, list)
        else _convert_cell(row)
        for row in rows
    ]
    return Grid(_drop_margins(cells, alphabet))


def _convert_cell(cell: object) -> str:
    if isinstance(cell, bool) or not isinstance(cell, str | int | float):
        raise WorldError(
            "A row of the map must be text in quotes, not {value}.", value=format_value(cell)
        )
    return format_value(cell) if not isinstance(cell, str) else cell


def _split_lines(lines: list[str], alphabet: Alphabet, is_quoted: bool) -> Grid:
    check_size(sum(map(bool, lines)), 1)
    lines = [_UNUSUAL_SPACE.sub(" ", line) for line in lines if line]
    if any(map(is_markdown_rule, lines[:2])):
        return _split_markdown_table(lines, alphabet)
    if separator := _find_separator(lines):
        rows: list[Row] = [
            [cell.strip(_PADDING) for cell in split_cells(line, separator)]
            for line in lines
            if separator in line or line.strip(_PADDING)
        ]
        return Grid(_drop_margins(rows, alphabet), separator)

    lines = [line.strip("\t,;\"'") if is_quoted else _unquote_line(line) for line in lines]
    words = [row for line in lines if (row := line.split())]
    if _is_column(words, alphabet):
        return Grid(list(words))
    if alphabet.has_floor(word for row in words for word in row) or _is_separated(lines, alphabet):
        separator = " " if any(len(row) > 1 for row in words) else None
        return Grid([row if len(row) > 1 else row[0] for row in words], separator)
    return Grid(list(lines if is_quoted else _drop_indentation(lines)))


def _split_markdown_table(lines: list[str], alphabet: Alphabet) -> Grid:
    """Markdown requires a header. It is the top row, unless it is blank."""
    rows: list[Row] = [
        split_cells(line, "|") for line in lines if line.strip() and not is_markdown_rule(line)
    ]
    return Grid(_drop_margins(rows if rows and any(rows[0]) else rows[1:], alphabet), "|")


def _is_column(words: list[list[str]], alphabet: Alphabet) -> bool:
    """Whether each line is one cell, though some of them have several characters."""
    long_words = {row[0] for row in words if len(row[0]) > 1}
    is_single = all(len(row) == 1 for row in words)
    return is_single and bool(long_words) and long_words <= alphabet.legend.keys()


def _unquote_line(line: str) -> str:
    """A line such as `"SFF",`, copied from the middle of a list, without its punctuation."""
    quoted = re.fullmatch(r"""\s*+(["'])(.*)\1[\s,;]*+""", line)
    return quoted[2].replace(quoted[1], "") if quoted else line.strip("\t,;").replace("\t", " ")


def _find_separator(lines: list[str]) -> str | None:
    contents = [line.strip(_PADDING) for line in lines]
    if all(len(content) <= 1 for content in contents):
        contents = lines  # at most one symbol a row, so only the blank cells show the separator
    counts = {mark: sum(mark in content for content in contents) for mark in _SEPARATORS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _is_separated(lines: list[str], alphabet: Alphabet) -> bool:
    """Whether spaces separate the symbols, in a map that has no floor symbol."""
    contents = [content for line in lines if (content := line.strip())]
    lengths = {len(content.split()) for content in contents}
    if len(lengths) != 1 or lengths == {1}:
        return False
    words = {word for content in contents for word in content.split()}
    if not all(map(alphabet.is_cell, words)):
        return False
    # Numbers are often aligned by runs of spaces.
    is_numeric = any(len(word) > 1 for word in words) or None not in map(parse_number, words)
    return is_numeric or not any("  " in content for content in contents)


def _drop_indentation(lines: list[str]) -> list[str]:
    """Rows in which spaces are cells, without the spaces that surround the whole map."""
    filled = [line for line in lines if line.strip()]
    if not filled:
        return []
    is_rectangular = len(set(map(len, filled))) == 1
    if not is_rectangular and not any(" " in line.strip() for line in filled):
        return [line.strip() for line in filled]
    left = min(len(line) - len(line.lstrip()) for line in filled)
    if not is_rectangular:
        return [line[left:].rstrip() for line in filled]
    right = max(len(line.rstrip()) for line in filled)
    rows = [line[left:right] for line in lines if line.strip() or len(line) == len(filled[0])]
    # A blank line is a row only where other spaces are cells too, or where it is inside the map.
    if not any(" " in row for row in rows if row.strip()):
        indices = [index for index, row in enumerate(rows) if row.strip()]
        return rows[indices[0] : indices[-1] + 1]
    return rows


def _drop_margins(rows: list[Row], alphabet: Alphabet) -> list[Row]:
    """Without blank rows and blank outer columns, if the map has a floor symbol."""
    if not alphabet.has_floor(cell for row in rows for cell in row):
        return rows
    rows = [row for row in rows if any(row)]
    left = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
    right = max(len(row) - next(i for i, cell in enumerate(reversed(row)) if cell) for row in rows)
    return [row[left:right] for row in rows]
