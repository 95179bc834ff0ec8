"""Lines of delimited cells, as in CSV or Markdown. Maps and tables of values are both read so."""

import csv
import re

_SEPARATOR_HINT = re.compile(r'\A\s*+"?sep=[;,\t]"?[;,\t ]*+\n', re.I)  # for Excel
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")  # of a terminal, as in Gymnasium's "ansi" rendering
_MARKDOWN_FENCE = re.compile(r"```\w*+\n(.*)\n```", re.S)
_MARKDOWN_RULE = re.compile(r" *+\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:?)? *+")


def clean_text(text: str) -> str:
    """With plain newlines, and without what an editor, a terminal or a chat puts around a table."""
    text = re.sub("\r\n?", "\n", _COLOUR_CODE.sub("", text.removeprefix("\ufeff")))
    if fenced := _MARKDOWN_FENCE.fullmatch(text.strip()):
        text = fenced[1]
    return _SEPARATOR_HINT.sub("", text)


def is_markdown_rule(line: str) -> bool:
    return bool(_MARKDOWN_RULE.fullmatch(line))


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of one line, without their quotes and padding."""
    if separator == "|":
        line = line.strip().removeprefix("|").removesuffix("|")
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        cells = line.split(separator)
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    return [cell.strip(" `\"'") for cell in cells]
