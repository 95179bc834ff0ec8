"""A map in Python code, or as Python or numpy prints it. The code is tokenized, never run.

`ast` would take 1 kB of memory for each cell, and would join the rows of `['SF' 'FG']`.
"""

import ast
import re
import warnings
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from ...errors import WorldError
from ...validation import format_value
from ..tiles import BUILT_IN_TILES, Tile, check_size

type Rows = list[str | list[str]]

_SPACE = r"(?:\s|\#[^\n\[]*+\n)*+"  # no "[" in a comment, so that a search takes linear time
_LIST_START = re.compile(
    rf"\[{_SPACE}(?:[\[(]{_SPACE})?[bru]?[\"']"  # of strings
    rf"|(?:^|(?<=[=(:]))[ \t]*+\[{_SPACE}(?:[\[(]|[-+.\d])",  # of numbers
    re.M,
)
_TOKEN = re.compile(
    r"""(?:[\s,]|\#[^\n]*+)*+"""
    r"""(?:[bru]?("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|([\[(])|([\])])|([-+\w.]++)(?!\()|.|$)"""
)
_STRING_GROUP, _WORD_GROUP = 1, 4  # of _TOKEN
_NEXT_LIST = re.compile(r"[\s,]*+(?=\[)")
_LAKE_CALL = re.compile(r"""make\(\s*+(?:id\s*+=\s*+)?["']FrozenLake|FrozenLakeEnv\(""")
_CALL_TOKEN = re.compile(
    r"""(["'])(?P<string>[^"'\n]*+)\1|(?P<keyword>\w++)\s*+=(?!=)|(?P<function>\w*+)[(\[{]|\w++|\S"""
)
_VERSIONED_ID = re.compile(r"[\w/:.-]+-v\d+")
_LAKE_ID = re.compile(r"FrozenLake(8x8)?(-v[01])?")  # v0 is the same lake in Gym
_LAKE_KEYWORDS = (  # of FrozenLakeEnv, and then of gymnasium.make
    *("desc", "map_name", "is_slippery", "success_rate", "reward_schedule", "render_mode"),
    *("id", "max_episode_steps", "disable_env_checker"),
)
_NAMED_LAKES = {  # Gymnasium's values of `map_name`
    "4x4": "SFFF FHFH FFFH HFFG",
    "8x8": "SFFFFFFF FFFFFFFF FFFHFFFF FFFFFHFF FFFHFFFF FHHFFFHF FHFFHFHF FFFHFFFG",
}
_FROZEN_LAKE = re.compile("Frozen_?Lake", re.I)


class Code(NamedTuple):
    rows: Rows
    fields: dict[str, Any]  # of the world, from the arguments of Gymnasium's FrozenLake
    is_slippery: bool | None
    has_bare_numbers: bool = False  # beside quoted symbols


def find_list_start(text: str) -> int | None:
    match = _LIST_START.search(text)
    return text.index("[", match.start()) if match else None


def parse_named_lake(text: str) -> Code | None:
    """A call that makes one of Gymnasium's own lakes; None for any other text."""
    code = re.sub("#.*", "", text) if "make(" in text or "Env(" in text else ""
    _check_gymnasium_names(code)
    if not _LAKE_CALL.search(code) or re.search(r"""["'][SFHG]++["']""", code):
        return None
    if (desc := _find_argument("desc", code)) not in (None, "None"):
        raise _build_argument_error("desc", desc)
    name = _find_argument("map_name", code) or ("8x8" if "FrozenLake8x8" in code else "4x4")
    if not (rows := _NAMED_LAKES.get(name.strip("\"'"))):
        raise _build_argument_error("map_name", name)
    return Code([*rows.split()], *_read_frozen_lake_arguments(code))


def parse_code(text: str, start: int) -> Code:
    """Read the list at `start`. Lists that directly follow it are further rows."""
    rows, end = _parse_list(text, start)
    lists = [rows]
    while following := _NEXT_LIST.match(text, end):
        rows, end = _parse_list(text, following.end())
        lists.append(rows)
    if len(lists) > 1:
        if any(isinstance(cell, list) for row in lists for cell in row):
            raise _build_list_error(text, start)
        rows = list(lists)  # type: ignore[arg-type]
    arguments = re.sub("#.*", "", f"{text[:start]}\n{text[end:]}")
    if re.search(r"""\[\s*+\[?[bru]?["'][^"'\n]*+["']\s*+[,"']""", arguments):
        raise WorldError("The text holds several lists of rows. Paste only one of them.")
    _check_gymnasium_names(arguments)
    tokens = _TOKEN.finditer(text, start, end)
    has_bare_numbers = {_STRING_GROUP, _WORD_GROUP} <= {token.lastindex for token in tokens}
    return Code(rows, *_read_frozen_lake_arguments(arguments), has_bare_numbers)


def _check_gymnasium_names(code: str) -> None:
    """Another id, class or keyword could change the rules in a way that the map does not show."""
    calls: list[str] = []  # the function of each open bracket, or ""
    previous = ""
    for match in _CALL_TOKEN.finditer(code):
        string, keyword, function = match.group("string", "keyword", "function")
        is_in_lake_call = calls[-1:] in (["make"], ["FrozenLakeEnv"])
        is_id = string and (previous == "make(" or _VERSIONED_ID.fullmatch(string))
        if is_id and not _LAKE_ID.fullmatch(string):
            raise _build_environment_error(string)
        if keyword and is_in_lake_call and keyword not in _LAKE_KEYWORDS:
            raise WorldError(
                "Gymnasium's FrozenLake has no keyword {name}. Its keywords are {keywords}.",
                name=format_value(keyword),
                keywords=", ".join(_LAKE_KEYWORDS),
            )
        if function and function.endswith("FrozenLakeEnv") and function != "FrozenLakeEnv":
            raise _build_environment_error(function)
        if function is not None:
            calls.append(function)
        elif match[0] in ")]}":
            del calls[-1:]
        previous = match[0]


def _build_environment_error(name: str) -> WorldError:
    return WorldError(
        "{name} is not Gymnasium's FrozenLake-v1 or FrozenLake8x8-v1, so its rules are unknown. "
        "Paste only the rows of its map.",
        name=format_value(name),
    )


def _parse_list(text: str, start: int) -> tuple[Rows, int]:
    """A list of at most two levels, and the position after it."""
    stack: list[Any] = []
    cells: dict[str, str] = {}  # equal cells share one string
    for match in _TOKEN.finditer(text, start):
        string, opening, closing, word = match.groups()
        if opening and len(stack) < 2:
            stack.append([])
        elif closing:
            closed = stack.pop()
            if not stack:
                return closed, match.end()
            stack[-1].append(closed)
            check_size(len(stack[-1]), max(len(closed), 1))
        elif string or word:
            cell = word or _unquote_string(string)
            stack[-1].append(cells.setdefault(cell, cell))
        else:
            break
    raise _build_list_error(text, start)


def _unquote_string(literal: str) -> str:
    if "\\" in literal:
        with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError):
            return ast.literal_eval(literal)
    return literal[1:-1]


def _build_list_error(text: str, start: int) -> WorldError:
    return WorldError(
        "The Python list that starts on line {line} cannot be read. "
        'Paste one whole list of rows, such as ["SFF", "FHG"].',
        line=text.count("\n", 0, start) + 1,
    )


def _read_frozen_lake_arguments(code: str) -> tuple[dict[str, Any], bool | None]:
    """A FrozenLake is slippery unless the code says otherwise, as in Gymnasium."""
    slippery = _find_argument("is_slippery", code)
    if slippery is None and not _FROZEN_LAKE.search(code):
        return {}, None
    if slippery not in (None, "True", "False", "true", "false", "1", "0"):
        raise _build_argument_error("is_slippery", slippery)
    is_slippery = slippery not in ("False", "false", "0")
    fields: dict[str, Any] = {}
    if is_slippery:
        (success_rate,) = _read_numbers("success_rate", code, [Fraction(1, 3)])
        fields["slip"] = float(1 - success_rate)
    goal, hole, step = map(float, _read_numbers("reward_schedule", code, [1, 0, 0]))
    tiles = {
        "G": Tile("terminal", goal),
        "H": Tile("terminal", hole, goal=False if hole > 0 else None),
    }
    fields["tiles"] = {key: tile for key, tile in tiles.items() if tile != BUILT_IN_TILES[key]}
    return fields | {"step": step}, is_slippery


def _find_argument(name: str, code: str) -> str | None:
    """The text of the first value that is assigned to `name`, other than `name` itself."""
    pattern = rf"""\b{name}["']?\s*+[=:]\s*+(?!{name}\b)([(\[][^)\]]{{0,200}}|[^,)}}\n]{{0,200}})"""
    match = re.search(pattern, code)
    return match[1].strip("([ \t") if match else None


def _read_numbers(name: str, code: str, default: list[Any]) -> list[Fraction]:
    if (text := _find_argument(name, code)) is None:
        return default
    with suppress(ValueError, ArithmeticError):
        parts = [part.partition("/") for part in text.strip().rstrip(",").split(",")]
        numbers = [_parse_decimal(top) / _parse_decimal(bottom or "1") for top, _, bottom in parts]
        if len(numbers) == len(default):
            return numbers
    raise _build_argument_error(name, text)


def _parse_decimal(text: str) -> Fraction:
    return Fraction(repr(float(text)))  # through float, which bounds the exponent


def _build_argument_error(name: str, value: str | None) -> WorldError:
    return WorldError(
        "The value of {name}, {value}, cannot be read. Write it as a literal.",
        name=name,
        value=format_value(value),
    )
