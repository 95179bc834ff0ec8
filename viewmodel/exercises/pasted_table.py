"""A table of values or actions, as a student types it or copies it from a program's output."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from ...engine.analysis.diagnosis.problem import mask_reachable
from ...engine.validation import format_value
from ...engine.worlds.maps.delimited import clean_text, split_cells
from ...engine.worlds.world import World
from ..formatting import format_position
from ..messages import _
from ..payload.picture import ACTIONS
from .named_columns import Rows, read_named_columns

type Table = tuple[tuple[str, ...], ...]

_NUMBER = re.compile(r"[-+]?((\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,3})?|inf|∞)", re.I | re.A)
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]+,[\d,.]*\d(e[-+]?\d+)?", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_CODE = re.compile(  # what Markdown, pandas, an assignment, numpy and PyTorch put around a table
    r"^ *(?:```|~~~).*|^\[\d+ rows x \d+ columns\]|^(?:Name|dtype): .*"
    r"|^[^\n=\[]{1,30}[=:](?= *[\w.]*\(?\[)|np\.(?:float|int|str_)\d*|(?:np\.)?array|tensor"
    r"|, *(?:dtype|device|requires_grad)=[\w.:'<]+|, *grad_fn=<\w+>|[()*`]",
    re.M,
)
_EMPTY_LINE = re.compile(r"\s*|(?=.*[-=]{2})[\s|:+=-]*")  # or the rule of a Markdown table
_BLANKS = {"", "#", "x", "-", "–", "—", "_", "?", "nan", "none"}
_ACTION_SIGNS = dict(zip("ldru<v>^", "←↓→↑←↓→↑", strict=True))
_MAX_CAPTION_LINES = 4


def parse_table(text: str, world: World) -> Table:
    """The entries as written, shaped like the map or its transpose; or (S, A), for Q.

    A blank is "", and a number has a decimal point and no other separator.
    """
    text = unicodedata.normalize("NFKC", clean_text(text)).replace("−", "-")
    if "..." in text:
        raise ValueError(_("The table has “...” in place of some entries. Print all of them."))
    text = re.sub(r"(?<!\w)\((\d+\.\d+)\)", r"-\1", text)  # a spreadsheet's negative number
    text = _CODE.sub("", text)
    if "[" in text:  # brackets end rows, as do MATLAB's semicolons
        text = re.sub(r"\][ ,]*|;", "\n", text).replace("[", "")
    lines = [line for line in text.splitlines() if not _EMPTY_LINE.fullmatch(line)]
    rows = [row for row in _split_lines(lines) if any(row)]
    if named := _read_records(rows, world):
        is_q = len(named[0]) > 1
        return _normalize_entries(
            named if is_q else np.reshape(np.array(named, object), world.shape).tolist()
        )
    readings = list(_generate_readings(rows))
    (height, width), q_shape = world.shape, (world.mdp.states, world.mdp.actions)
    tables = (table for rows in readings if (table := _fit_rows(rows, world)))
    if not (table := next(tables, None)):
        # numpy wraps long rows, and a list has none, so only the number of entries is left.
        flat = [[cell for row in rows for cell in _trim_row(row)] for rows in readings]
        lengths = {q_shape[0] * q_shape[1]: q_shape[1], height * width: width}
        if not (entries := next((cells for cells in flat if len(cells) in lengths), None)):
            # A row of actions, or "1 2 3", also looks like a caption.
            body = [row for row in rows if not _is_caption(row)] or rows
            message = _(
                "The map is {height}×{width}, so it needs {expected} entries, or {q_count} for Q; "
                "found {count}.",
                height=height,
                width=width,
                expected=height * width,
                q_count=q_shape[0] * q_shape[1],
                count=sum(len(_trim_row(row)) for row in body),
            )
            raise ValueError(message)
        table = np.reshape(np.array(entries, object), (-1, lengths[len(entries)])).tolist()
    for row in rows[:_MAX_CAPTION_LINES] if np.shape(table) == q_shape else ():
        # A header that names the actions gives the order of Q's columns.
        order = [parse_actions(cell, world) for cell in row[-q_shape[1] :]]
        if sorted(order) == [[action] for action in range(q_shape[1])]:
            table = [[cell for _name, cell in sorted(zip(order, q, strict=True))] for q in table]
    return _normalize_entries(table)


def check_numbers(table: Table, world: World) -> Table:
    """Text is an error only in a cell that is checked. Elsewhere it becomes a blank."""
    entries = np.array(table, object).reshape(world.mdp.states, -1)
    is_checked = mask_reachable(world.mdp) & world.mdp.decision_mask
    for (state, _action), entry in np.ndenumerate(entries):
        if entry and is_checked[state] and not _NUMBER.fullmatch(entry):
            position, value = format_position(state, world.shape[1]), format_value(entry)
            raise ValueError(
                _(
                    "The entry at {position} is {value}, not a number.",
                    position=position,
                    value=value,
                )
            )
    return tuple(tuple(cell if _NUMBER.fullmatch(cell) else "" for cell in row) for row in table)


def parse_actions(entry: str, world: World) -> list[int]:
    """The actions that a name, or a run of arrows or initials, stands for; [] for other text."""
    if (entry := entry.lower()) in world.action_names:
        return [world.action_names.index(entry)]
    signs = [ACTIONS[name][1] for name in world.action_names]
    written = [_ACTION_SIGNS.get(sign, sign) for sign in entry if sign not in " /"]
    return list(map(signs.index, written)) if set(written) <= set(signs) else []


def _split_lines(lines: list[str]) -> Iterator[list[str]]:
    for line in lines:
        line = line.strip(" ")
        if separator := next((sign for sign in "\t|;" if sign in line), None):
            yield split_cells(line, separator)
        elif re.search(r"[^,\s]\s+[^,\s]", re.sub(r'"[^"]*"', "_", line)) and not re.search(
            r", .*,", line
        ):
            yield [cell.strip(",\"'") for cell in line.split()]
        else:
            yield split_cells(line, ",")


def _is_count(cells: list[str]) -> bool:
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _is_word(cell: str) -> bool:
    is_number = _NUMBER.fullmatch(cell) or _COMMA_NUMBER.fullmatch(cell)
    return not is_number and cell.lower() not in _BLANKS


def _is_caption(row: list[str]) -> bool:
    """A title, a note, or the labels of the columns."""
    cells = [cell for cell in row if cell]
    is_numbering = len(cells) > 1 and (
        _is_count(cells) or (_is_word(cells[0]) and _is_count(cells[1:]))
    )
    return is_numbering or 2 * sum(map(_is_word, cells)) >= len(cells)


def _read_records(rows: Rows, world: World) -> Rows | None:
    """The table under a header that names a column of states, if there is one."""
    for index, header in enumerate(rows[: min(_MAX_CAPTION_LINES, len(rows) - 1)]):
        body = rows[index + 1 :]
        while len(body[-1]) != len(body[0]) and _is_word(body[-1][0]):  # a closing note
            body.pop()
        size, is_numbered = (len(body), len(body[0])), _is_count([row[0] for row in body])
        if is_numbered and _is_count(header[1:]) and (size[0], size[1] - 1) == world.shape:
            break  # a grid, with a word in the corner of its labels
        if not is_numbered and sorted(size) == sorted(world.shape):
            break  # a grid, under a title such as "State values"
        if table := read_named_columns(header, body, world, lambda s: parse_actions(s, world)):
            return table
    return None


def _generate_readings(rows: Rows) -> Iterator[Rows]:
    """The rows as they are, and then without captions and without labels of rows."""
    for first in range(min(_MAX_CAPTION_LINES + 1, len(rows))):
        for last in range(len(rows), max(first, len(rows) - _MAX_CAPTION_LINES), -1):
            yield (body := rows[first:last])
            labels = [row[0] for row in body]
            if _is_count(labels) or (all(map(_is_word, labels)) and len(set(labels)) == len(body)):
                yield [row[1:] for row in body]
            if not _is_caption(rows[last - 1]):
                break
        if not _is_caption(rows[first]):
            break


def _trim_row(row: list[str]) -> list[str]:
    """A separator at the end of a line only continues a list."""
    while row and not row[-1]:
        row = row[:-1]
    return row


def _fit_rows(rows: Rows, world: World) -> Rows | None:
    (height, width), mdp = world.shape, world.mdp
    if rows and all(len(row) == 1 and len(row[0]) == width and _is_word(row[0]) for row in rows):
        rows = [list(row[0]) for row in rows]  # arrows with nothing between them
    is_wall = np.reshape([tile.role == "wall" for tile in world.layout.list_tiles()], world.shape)
    is_open_row = ~is_wall.all(axis=1)
    for candidate in (rows, list(map(_trim_row, rows))):
        lengths = [len(row) for row in candidate]
        if lengths in ([width] * height, [height] * width, [mdp.actions] * mdp.states):
            return candidate
        # Rows that are all wall may be left blank, and so may every wall.
        for is_written in (np.broadcast_to(is_open_row[:, None], world.shape), ~is_wall):
            if lengths == is_written.sum(axis=1)[is_open_row].tolist():
                table = np.full(world.shape, "", object)
                table[is_written] = [cell for row in candidate for cell in row]
                return list(table.tolist())
    return None


def _normalize_entries(rows: Rows) -> Table:
    """A comma is a decimal point or groups thousands. Other entries have to show which."""
    cells = [cell for row in rows for cell in row]
    with_comma = [cell for cell in cells if _COMMA_NUMBER.fullmatch(cell)]
    is_decimal = not all(map(_GROUPED.fullmatch, with_comma))
    is_grouping = any(re.search(r"\.\d|\d,\d+,", cell) for cell in cells)
    if with_comma and not (is_decimal or is_grouping):
        entry = with_comma[0]
        message = _(
            "The entry {value} could mean {decimal} or {whole}. Write it without a comma.",
            value=entry,
            decimal=entry.replace(",", "."),
            whole=entry.replace(",", ""),
        )
        raise ValueError(message)

    def normalize_entry(cell: str) -> str:
        if not _COMMA_NUMBER.fullmatch(cell):
            return "" if cell.lower() in _BLANKS else cell
        return cell.replace(".", "").replace(",", ".") if is_decimal else cell.replace(",", "")

    return tuple(tuple(map(normalize_entry, row)) for row in rows)
