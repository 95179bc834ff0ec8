"""Users' TOML files, of worlds or of lessons: bounded decoding and parsing, and known keys."""

import difflib
import io
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from os import PathLike
from typing import Any

from ..errors import WorldError
from ..validation import format_value

MAX_FILE_BYTES = 5_000_000
CURLY_QUOTES = "“”„‘’"
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^[ \t\[]*+|[{{,])(?:{_KEY_PART}\.){{20,}}+{_KEY_PART}[=\]]", re.M)


def read_text(path: str | PathLike[str]) -> str:
    if not isinstance(path, str | bytes | PathLike):
        raise ValueError(f"path must be a string or a Path, not {format_value(path)}.")
    with open(path, "rb") as file:
        return decode_text(file.read(MAX_FILE_BYTES + 1))


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 as in Excel's Unicode Text, with or without a byte-order mark."""
    check_length(data)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise WorldError(
                "This file is not text: it may be a picture or a workbook. "
                "Choose a .toml, .txt or .csv file."
            ) from None
        raise WorldError(
            "Line {line} is not UTF-8 text. Save the file as UTF-8.",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from None


def check_length(content: str | bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise WorldError(
            "The file is longer than the limit of {megabytes} MB.",
            megabytes=MAX_FILE_BYTES // 10**6,
        )


def parse_toml(text: str) -> dict[str, Any]:
    # tomllib's time and memory grow with the square of a dotted key's length.
    if deep_key := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep_key.start()) + 1
        raise WorldError("The key on line {line} has too many dots.", line=line)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _explain_syntax_error(error) from None
    except (ValueError, RecursionError) as error:
        raise WorldError("The file cannot be read: {cause}.", cause=str(error)[:120]) from None


def _explain_syntax_error(error: tomllib.TOMLDecodeError) -> WorldError:
    text, line = error.doc, error.doc.split("\n")[error.lineno - 1]
    # A string that a curly quote should have closed runs on to the end of its line or file.
    is_unclosed = error.pos == len(text) or text[error.pos] == "\n"
    before = text[: error.pos].rstrip()
    if text.startswith(tuple(CURLY_QUOTES), error.pos):
        return build_quote_error(text, error.pos)
    if is_unclosed and before.endswith(tuple(CURLY_QUOTES)):
        return build_quote_error(text, len(before))
    if flag := re.match(r"(True|TRUE|False|FALSE)\b", text[error.pos :]):
        return WorldError(
            "Line {line} has {value}. Write true and false in lower case.",
            line=error.lineno,
            value=flag[0],
        )
    return WorldError(
        "The file cannot be read at line {line}, {text}: {cause}. "
        'Outside the map, each line is key = value, and a title is name = "…".',
        line=error.lineno,
        text=format_value(line),
        cause=error.msg[:120],
    )


def build_quote_error(text: str, position: int) -> WorldError:
    return WorldError(
        'Line {line} has curly quotes, as a word processor types them. Use straight quotes: ".',
        line=text.count("\n", 0, position) + 1,
    )


def normalize_keys(
    table: Mapping[str, Any], known_keys: Collection[str], table_name: str = ""
) -> dict[str, Any]:
    """`table` with its keys in lower case. Any key that is unknown or repeated is an error."""
    normalized: dict[str, Any] = {}
    for given, value in table.items():
        key = str(given).lower()
        path = format_value(f"{table_name}.{given}" if table_name else given)
        if key in normalized:
            raise WorldError("The key {key} is given twice.", key=path)
        if key not in known_keys:
            if similar := difflib.get_close_matches(key[:40], known_keys, n=1):
                raise WorldError(
                    "Unknown key {key}. Did you mean {suggestion}?", key=path, suggestion=similar[0]
                )
            raise WorldError(
                "Unknown key {key}. The keys are {keys}.", key=path, keys=", ".join(known_keys)
            )
        normalized[key] = value
    return normalized
