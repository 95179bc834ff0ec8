"""Reads and checks a lesson's file."""

import re
from pathlib import Path
from typing import Any

from ...engine.validation import format_value
from ...engine.worlds.presets import ASSETS, preset
from ...engine.worlds.reader import read_table
from ...engine.worlds.toml_files import normalize_keys, parse_toml, read_text
from ...engine.worlds.world import World
from ..messages import _, translate_error
from ..payload.run_charts import CURVES
from ..state.settings import SETTINGS, Settings, check_world_size
from ..state.world_library import find_named_world
from .averages import AVERAGES
from .effects import check_effects
from .lesson import Claim, Figure, Lesson, LessonBoard
from .metrics import METRICS
from .texts import TextReader

DETAILS = ("backup", "convergence", "errors", "experience", "timing", "none")
_REQUIRED_KEYS = ("title", "question", "choices", "answer", "equation", "text", "world")
_TEXT_KEYS = ("title", "chapter", "question", "answer", "equation", "text", "live")
_FORMAT_2_KEYS = ("chapter", "curves", "stops")
_KEY_TYPES: dict[str, Any] = {
    **dict.fromkeys((*_TEXT_KEYS, "detail"), str),
    **dict.fromkeys(("choices", "controls", "claims", "boards", "curves"), list),
    **dict.fromkeys(("settings", "figures", "stops"), dict),
    "world": str | dict,
}
_MEASURES = [*METRICS, *AVERAGES]
_CLAIM_SIDE = r"\s*([^\W\d]\w*|-?\d+(?:\.\d+)?(?:e-?\d+)?)\s*"


def read_lesson(path: Path) -> Lesson:
    try:
        keys = normalize_keys(parse_toml(read_text(path)), [*_KEY_TYPES, "format"])
        return _build_lesson(keys | {"is_built_in": path.is_relative_to(ASSETS.resolve())})
    except (ValueError, OSError) as error:
        text = translate_error(error) if isinstance(error, ValueError) else error.strerror
        raise ValueError(_("In the lesson {name}: {error}", name=path.name, error=text)) from None


def _check_format(keys: dict[str, Any]) -> None:
    if (version := keys.get("format", 1)) not in (1, 2) or type(version) is not int:
        raise ValueError(
            _("The key format must be 1 or 2, not {value}.", value=format_value(version))
        )
    if version == 1 and (newer := [key for key in _FORMAT_2_KEYS if key in keys]):
        raise ValueError(_("The key {key} needs format = 2.", key=newer[0]))
    if "curves" in keys and "detail" in keys:
        raise ValueError(_("Give the key curves or the key detail, but not both."))


def _read_texts(keys: dict[str, Any]) -> None:
    """Replace each text of format 2 by one version, and gather the others in `translations`."""
    reader = TextReader()
    keys |= {key: reader.read_text(key, keys[key]) for key in _TEXT_KEYS if key in keys}
    if isinstance(choices := keys.get("choices"), list):
        keys["choices"] = [reader.read_text("choices", choice) for choice in choices]
        for choice in keys["choices"]:  # the answer may be given in any of its languages
            if keys.get("answer") in reader.translations.get(choice, {}).values():
                keys["answer"] = choice
    for board in boards if isinstance(boards := keys.get("boards"), list) else ():
        if isinstance(board, dict) and "title" in board:
            board["title"] = reader.read_text("title", board["title"])
    keys["translations"] = reader.translations


def _check_types(keys: dict[str, Any]) -> None:
    for key, expected_type in _KEY_TYPES.items():
        if (key in keys or key in _REQUIRED_KEYS) and not isinstance(keys.get(key), expected_type):
            if expected_type is str:
                raise ValueError(_("The key {key} must be given, as text in quotes.", key=key))
            if expected_type is list:
                raise ValueError(_("The key {key} must be given, as a list.", key=key))
            raise ValueError(_("The key {key} must be given, as a table.", key=key))


def _build_lesson(keys: dict[str, Any]) -> Lesson:
    _check_format(keys)
    if keys.get("format") == 2:
        _read_texts(keys)
    _check_types(keys)
    world, entries = keys.pop("world"), keys.get("boards", [{}])
    if not 1 <= len(entries) <= 4:
        raise ValueError(_("A lesson has one to four [[boards]]."))
    Settings().apply_changes(keys.get("settings", {}))
    keys["boards"] = [_read_board(_copy_table(entry, "boards"), world) for entry in entries]
    figures = keys.get("figures", {}).items()
    keys["figures"] = {name: _read_figure(name, entry, len(entries)) for name, entry in figures}
    keys["claims"] = list(map(_read_claim, keys.get("claims", ())))
    keys["choices"] = list(map(str, keys["choices"]))
    _check_references(lesson := Lesson(**keys))
    if lesson.format == 2:
        _check_curves_and_stops(lesson)
        check_effects(lesson)
    return lesson


def _copy_table(entry: object, key: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError(
            _(
                "Each entry of {key} must be a table, not {value}.",
                key=key,
                value=format_value(entry),
            )
        )
    return dict(entry)


def _read_board(changes: dict[str, Any], default_world: object) -> LessonBoard:
    title, source = str(changes.pop("title", "")), changes.pop("world", default_world)
    Settings().apply_changes(changes)
    if source == "random":
        return LessonBoard(title, None, changes)
    is_preset = isinstance(source, str)
    world = (
        find_named_world(source) or preset(source)
        if is_preset
        else World(**read_table(_copy_table(source, "world"))[0])
    )
    check_world_size(world)
    return LessonBoard(title, world, changes)


def _read_figure(name: str, entry: object, board_count: int) -> Figure:
    changes = _copy_table(entry, "figures")
    metric, board = changes.pop("measure", None), changes.pop("board", 1)
    if metric not in _MEASURES:
        choices = ", ".join(_MEASURES)
        raise ValueError(
            _(
                "The measure of the figure {name} must be one of {choices}.",
                name=name,
                choices=choices,
            )
        )
    if board not in range(1, board_count + 1):
        raise ValueError(
            _(
                "The board of the figure {name} must be from 1 to {count}.",
                name=name,
                count=board_count,
            )
        )
    Settings().apply_changes(changes)
    return Figure(metric, int(board) - 1, changes)


def _read_claim(text: object) -> Claim:
    if not (match := re.fullmatch(rf"{_CLAIM_SIDE}([<>=]){_CLAIM_SIDE}", str(text))):
        raise ValueError(
            _('The claim {claim} must look like "sweeps < 100".', claim=format_value(text))
        )
    left, right = (float(side) if re.match(r"[-\d]", side) else side for side in match.group(1, 3))
    return Claim(str(text), left, match[2], right)


def _check_references(lesson: Lesson) -> None:
    if lesson.answer not in lesson.choices:
        raise ValueError(
            _("The answer {answer} is not among the choices.", answer=format_value(lesson.answer))
        )
    if lesson.detail not in DETAILS:
        raise ValueError(_("The key detail must be one of {choices}.", choices=", ".join(DETAILS)))
    controls = [name for name, parameter in SETTINGS.items() if parameter.label]
    if unknown := [name for name in lesson.controls if name not in controls]:
        raise ValueError(_("There is no control called {name}.", name=format_value(unknown[0])))
    for name in lesson.list_quoted_figures():
        if name not in lesson.figures and name not in _MEASURES:
            raise ValueError(
                _("{name} is neither under [figures] nor a measure.", name=format_value(name))
            )


def _check_curves_and_stops(lesson: Lesson) -> None:
    if any(curve not in list(CURVES) for curve in lesson.curves):
        raise ValueError(_("Each of curves must be one of {choices}.", choices=", ".join(CURVES)))
    for name, stops in lesson.stops.items():
        is_numeric = name in lesson.controls and type(SETTINGS[name].default) in (int, float)
        is_list = is_numeric and isinstance(stops, list)
        values = [SETTINGS[name].validate_value(stop) for stop in stops] if is_list else []
        if len(values) < 2 or values != sorted(set(values)):
            raise ValueError(
                _(
                    "Under [stops], {name} must be a control with two or more rising numbers.",
                    name=format_value(name),
                )
            )
