"""A table of values or actions, as a student types it or copies it from a program's output."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...engine.worlds.maps.delimited import clean_text, split_cells
from ...engine.worlds.world import World
from ..messages import _
from ..payload.picture import ACTIONS
from .named_columns import Rows, read_named_columns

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
_SYNONYMS = {"←": "l<w◄◀◁⬅⇐左", "↓": "dvs▼▽⬇⇓下", "→": "r>e►▶▷➡⇒右", "↑": "u^n▲△⬆⇑上"}
_ACTION_SIGNS = {synonym: sign for sign, synonyms in _SYNONYMS.items() for synonym in synonyms}
_COMPASS = {"west": "left", "south": "down", "east": "right", "north": "up"}
_FRACTION = re.compile(r"([-+]?\d{1,9})/(0*[1-9]\d{0,8})")
_ASSIGNMENT = re.compile(  # 3: 0.5 in a dict, or V(3) = 0.5, or Q[3] = [0.5, …]
    r"(?<![\w.])([a-zπ]\w{0,9}\*?)? ?[(\[]?(\d{1,9}(?:, ?\w{1,9})?)[)\]]? ?[:=] *+"
    r"(?:array\(|np\.\w{1,9}\()?(\[[^\[\]]{1,400}\]|[^\s,)}]{1,40})",
    re.I,
)
_MAX_CAPTION_LINES = 4


class PastedTable(NamedTuple):
    """A blank entry is "", and a number has a decimal point and no other separator."""

    entries: tuple[tuple[str, ...], ...]  # shaped like the map, or (S, A); or their transposes
    skipped_lines: tuple[str, ...] = ()
    has_action_header: bool = False  # so Q's columns are already in the world's order


def parse_table(text: str, world: World) -> PastedTable:
    text = unicodedata.normalize("NFKC", clean_text(text)).replace("−", "-")
    if "..." in text:
        raise ValueError(_("The table has “...” in place of some entries. Print all of them."))
    text = _tabulate_assignments(text, world) or text
    text = re.sub(r"(?<!\w)\((\d+\.\d+)\)", r"-\1", text)  # a spreadsheet's negative number
    text = _CODE.sub("", text)
    if "[" in text:  # brackets end rows, as do MATLAB's semicolons
        text = re.sub(r"\][ ,]*|;", "\n", text).replace("[", "")
    lines = [line for line in text.splitlines() if not _EMPTY_LINE.fullmatch(line)]
    rows = [row for row in _split_lines(lines) if any(row)]
    if named := _read_records(rows, world):
        return named
    readings = list(_generate_readings(rows))
    (height, width), q_shape = world.shape, (world.mdp.states, world.mdp.actions)
    fitted = ((table, span) for body, span in readings if (table := _fit_rows(body, world)))
    table, span = next(fitted, ([], range(0)))
    if not table:
        # numpy wraps long rows, and a list has none, so only the number of entries is left.
        flat = [
            ([cell for row in body for cell in _trim_row(row)], span) for body, span in readings
        ]
        lengths = {q_shape[0] * q_shape[1]: q_shape[1], height * width: width}
        entries, span = next((one for one in flat if len(one[0]) in lengths), ([], span))
        if not entries:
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
    skipped = [row for index, row in enumerate(rows) if index not in span]
    for row in skipped if np.shape(table) == q_shape else ():
        # A header that names the actions gives the order of Q's columns.
        order = [parse_actions(cell, world) for cell in row[-q_shape[1] :]]
        if sorted(order) == [[action] for action in range(q_shape[1])]:
            table = [[cell for _name, cell in sorted(zip(order, q, strict=True))] for q in table]
            skipped.remove(row)
            return PastedTable(_normalize_entries(table), _join_lines(skipped), True)
    return PastedTable(_normalize_entries(table), _join_lines(skipped))


def is_number(entry: str) -> bool:
    return bool(_NUMBER.fullmatch(entry))


def parse_actions(entry: str, world: World) -> list[int]:
    """The actions that a name, or a run of arrows or initials, stands for; [] for other text."""
    entry = re.sub(r"^q[_ ]?(?:s, ?)?(?=.)|\ufe0f", "", entry.lower())  # a header such as Q_up
    if (entry := _COMPASS.get(entry, entry)) in world.action_names:
        return [world.action_names.index(entry)]
    signs = [ACTIONS[name][1] for name in world.action_names]
    written = [_ACTION_SIGNS.get(sign, sign) for sign in entry if sign not in " /"]
    is_valid = set(written) <= set(signs) and len(set(written)) == len(written)
    return list(map(signs.index, written)) if is_valid else []


def _join_lines(rows: Rows) -> tuple[str, ...]:
    return tuple(" ".join(filter(None, row)) for row in rows)


def _tabulate_assignments(text: str, world: World) -> str:
    """A printed dict, or lines such as V(0) = 0.9, as records under a header; or else ""."""
    matches = _ASSIGNMENT.findall(text)
    if len(matches) < max(world.mdp.decision_mask.sum() / 2, 2):
        return ""
    name, key, value = matches[0]
    is_pair = name.lower().startswith("q") and "," in key and "[" not in value
    header = "state\taction\tvalue" if is_pair else "state\tvalue"
    if "[" in value:
        header = "\t".join(["state", *(f"a{action}" for action in range(world.mdp.actions))])
    records = (
        [*(key.split(",") if is_pair else [key]), *re.findall(r"[^\s,\[\]]+", value)]
        for _name, key, value in matches
    )
    return "\n".join([header, *map("\t".join, records)])


def _split_lines(lines: list[str]) -> Iterator[list[str]]:
    """A line with as many commas as most lines of a CSV file is one, whatever its cells hold."""
    csv_counts = Counter(line.count(",") for line in lines if "," in line and " " not in line)
    for line in lines:
        line = line.strip(" ")
        if separator := next((sign for sign in "\t|;" if sign in line), None):
            yield split_cells(line, separator)
        elif 2 * csv_counts[line.count(",")] > len(lines):
            yield split_cells(line, ",")
        elif re.search(r"[^,\s]\s+[^,\s]", re.sub(r'"[^"]*"', "_", line)) and not re.search(
            r", .*,", line
        ):
            yield [cell.strip(",\"'") for cell in line.split()]
        else:
            yield split_cells(line, ",")


def _is_count(cells: list[str]) -> bool:
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _is_word(cell: str) -> bool:
    is_numeric = any(one.fullmatch(cell) for one in (_NUMBER, _COMMA_NUMBER, _FRACTION))
    return not is_numeric and cell.lower() not in _BLANKS


def _is_caption(row: list[str]) -> bool:
    """A title, a note, or the labels of the columns."""
    cells = [cell for cell in row if cell]
    is_numbering = len(cells) > 1 and (
        _is_count(cells) or (_is_word(cells[0]) and _is_count(cells[1:]))
    )
    return is_numbering or 2 * sum(map(_is_word, cells)) >= len(cells)


def _read_records(rows: Rows, world: World) -> PastedTable | None:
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
            if len(table[0]) == 1:
                table = np.reshape(np.array(table, object), world.shape).tolist()
            # Actions that have only numbers may be in any order.
            cells = [*header, *(cell for row in body for cell in row)]
            names = {tuple(parse_actions(cell, world)) for cell in cells if cell not in ("s", "r")}
            skipped = _join_lines([*rows[:index], *rows[index + 1 + len(body) :]])
            has_names = np.size(table) > world.mdp.states and len(names - {()}) > 1
            return PastedTable(_normalize_entries(table), skipped, has_names)
    return None


def _generate_readings(rows: Rows) -> Iterator[tuple[Rows, range]]:
    """The rows as they are, and then without captions or labels of rows; with their indices."""
    for first in range(min(_MAX_CAPTION_LINES + 1, len(rows))):
        for last in range(len(rows), max(first, len(rows) - _MAX_CAPTION_LINES), -1):
            yield (body := rows[first:last]), range(first, last)
            labels = [row[0] for row in body]
            if _is_count(labels) or (all(map(_is_word, labels)) and len(set(labels)) == len(body)):
                yield [row[1:] for row in body], range(first, last)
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
        if lengths in (
            [width] * height,
            [height] * width,
            [mdp.actions] * mdp.states,
            [mdp.states] * mdp.actions,
        ):
            return candidate
        for has_row in (mdp.decision_mask, ~is_wall.ravel()):  # Q may leave out the other cells
            if lengths == [mdp.actions] * has_row.sum() and sum(lengths) != mdp.states:
                table = np.full((mdp.states, mdp.actions), "", object)
                table[has_row] = candidate
                return list(table.tolist())
        # Rows that are all wall may be left blank, and so may every wall.
        for is_written in (np.broadcast_to(is_open_row[:, None], world.shape), ~is_wall):
            if lengths == is_written.sum(axis=1)[is_open_row].tolist():
                table = np.full(world.shape, "", object)
                table[is_written] = [cell for row in candidate for cell in row]
                return list(table.tolist())
    return None


def _normalize_entries(rows: Rows) -> tuple[tuple[str, ...], ...]:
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
        if fraction := _FRACTION.fullmatch(cell):
            return f"{int(fraction[1]) / int(fraction[2]):.12f}"
        if not _COMMA_NUMBER.fullmatch(cell):
            return "" if cell.lower() in _BLANKS else cell
        return cell.replace(".", "").replace(",", ".") if is_decimal else cell.replace(",", "")

    return tuple(tuple(map(normalize_entry, row)) for row in rows)
