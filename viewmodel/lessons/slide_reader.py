"""Reads and checks the keys of one slide."""

import json
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from ...engine.analysis.exercises import KINDS
from ...engine.validation import format_value
from ...engine.worlds.presets import preset
from ...engine.worlds.reader import read_table
from ...engine.worlds.toml_files import normalize_keys
from ...engine.worlds.world import World
from ..exercises.options import WORKSHEET_OPTIONS
from ..messages import _
from ..payload.run_charts import CURVES
from ..registry import Parameter
from ..state.settings import SETTINGS, Settings, check_world_size
from ..state.world_library import find_named_world
from .averages import AVERAGES
from .challenges import read_challenge
from .diagrams import DIAGRAMS
from .examples import read_example, read_state
from .graphs import read_graph
from .lesson import GRAPH_METRICS, PAGES_BY_SHOW, Claim, LessonBoard, MetricReference, Slide
from .metrics import METRICS, SETTING_METRICS
from .texts import TextReader, escape_placeholders, list_placeholders

MEASURES = [*SETTING_METRICS, *METRICS, *AVERAGES]
TEXT_KEYS = ("title", "chapter", "text", "question", "answer", "equation", "explanation", "live")
_PROSE_KEYS = ("text", "question", "explanation", "live")
_CHOICES: dict[str, Collection[str]] = {
    "show": ("runs", "map", "none", *PAGES_BY_SHOW),
    "detail": ("backup", "convergence", "errors", "experience", "timing", "none"),
    "arrows": ("default", "greedy", "none"),
    "diagram": DIAGRAMS,
}
KEY_TYPES: dict[str, Any] = {
    **dict.fromkeys((*TEXT_KEYS, "world"), str | dict),
    **dict.fromkeys(_CHOICES, str),
    **dict.fromkeys(("choices", "controls", "claims", "boards", "curves", "frames"), list),
    **dict.fromkeys(("settings", "figures", "stops", "exercise", "graph", "walk"), dict),
    **dict.fromkeys(("example", "challenge"), dict),
    **dict.fromkeys(("marks", "terms"), list),
    **dict.fromkeys(("pseudocode", "optional"), bool),
    "textbook": int,
}
_EXERCISE_PARAMETERS = {name: SETTINGS[name] for name in ("seed", "alpha")} | {
    "sweep": WORKSHEET_OPTIONS["sweep"]
}
_WALK_SEED = Parameter("walk.seed", "", 0, 0, 2**32)
MAX_WALK_ACTIONS = 2000
_CLAIM_SIDE = r"\s*([^\W\d]\w*|-?\d+(?:\.\d+)?(?:e-?\d+)?)\s*"


def check_types(keys: Mapping[str, Any], required_keys: Collection[str]) -> None:
    for key, expected_type in KEY_TYPES.items():
        if (key in keys or key in required_keys) and not isinstance(keys.get(key), expected_type):
            if key in TEXT_KEYS or expected_type is str:
                raise ValueError(_("The key {key} must be given, as text in quotes.", key=key))
            if expected_type is list:
                raise ValueError(_("The key {key} must be given, as a list.", key=key))
            if expected_type is bool:
                raise ValueError(_("The key {key} must be true or false.", key=key))
            if expected_type is int:
                raise ValueError(_("The key {key} must be a whole number.", key=key))
            raise ValueError(_("The key {key} must be given, as a table.", key=key))
    if "curves" in keys and "detail" in keys:
        raise ValueError(_("Give the key curves or the key detail, but not both."))


def read_slide(table: Mapping[str, Any]) -> Slide:
    """`table` has passed `check_types`."""
    keys, reader = dict(table), TextReader()
    for key, choices in _CHOICES.items():
        _check_choice(key, keys.get(key), choices)
    entries = [copy_table(entry, "boards") for entry in keys.get("boards", [{}])]
    if not 1 <= len(entries) <= 4:
        raise ValueError(_("A lesson has one to four [[boards]]."))
    has_world = "world" in keys or all("world" in entry for entry in entries)
    # With no world there is nothing to measure, so such a metric's name stays as it was typed.
    unmeasured = set() if has_world or keys.get("graph") else {*METRICS, *AVERAGES}
    unmeasured -= set(keys.get("figures", ()))

    def escape_unmeasured(text: str) -> str:
        return escape_placeholders(text, set(list_placeholders(text)) - unmeasured)

    for key in keys.keys() & TEXT_KEYS:
        keys[key] = reader.read_text(
            key, keys[key], escape_unmeasured if key in _PROSE_KEYS else str
        )
    keys["terms"] = [_read_term(entry, reader) for entry in keys.get("terms", ())]
    keys["choices"] = [reader.read_text("choices", one) for one in keys.get("choices", ())]
    for choice in keys["choices"]:  # the answer may be given in any of its languages
        if keys.get("answer") in reader.translations.get(choice, {}).values():
            keys["answer"] = choice

    if graph := keys.pop("graph", None):
        keys |= {"graph": read_graph(graph), "show": "none"}
    needs_world = keys.keys() & {"exercise", "example", "challenge"}
    if keys.setdefault("show", "runs" if has_world else "none") != "none" or needs_world:
        check_types(table, () if has_world else ("world",))
    world = keys.pop("world", "three-routes")  # a slide without a board still has settings
    keys["boards"] = [_read_board(entry, world, reader) for entry in entries]
    Settings().apply_changes(settings := keys.get("settings", {}))
    keys.setdefault("detail", "backup" if settings.keys() & {"cell", "opened"} else "none")
    keys["figures"] = {
        name: _read_metric_reference(name, one) for name, one in keys.get("figures", {}).items()
    }
    keys["claims"] = list(map(_read_claim, keys.get("claims", ())))
    keys["frames"] = _read_frames(keys.get("frames", []))
    keys["exercise"] = _read_exercise(keys["exercise"]) if "exercise" in keys else {}
    first_world = keys["boards"][0].world
    if "walk" in keys:
        keys["walk"] = _read_walk(keys["walk"], first_world)
    if "example" in keys:
        keys["example"] = read_example(keys["example"], first_world, reader.read_text)
    if "challenge" in keys:
        keys["challenge"] = read_challenge(keys["challenge"], first_world)

    state_count = first_world.cells.size if first_world else SETTINGS["size"].low ** 2
    keys["marks"] = [read_state("marks", one, int(state_count)) for one in keys.get("marks", ())]
    slide = Slide(**keys, table=table, translations=reader.translations, has_world=has_world)
    _check_references(slide)
    _check_curves_and_stops(slide)
    return slide


def _check_choice(key: str, value: object, choices: Collection[str]) -> None:
    if value not in (None, *choices):
        raise ValueError(
            _("The key {key} must be one of {choices}.", key=key, choices=", ".join(choices))
        )


def copy_table(entry: object, key: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError(
            _(
                "Each entry of {key} must be a table, not {value}.",
                key=key,
                value=format_value(entry),
            )
        )
    return dict(entry)


def _read_board(changes: dict[str, Any], default_world: object, reader: TextReader) -> LessonBoard:
    title = reader.read_text("title", changes.pop("title", ""))
    source = changes.pop("world", default_world)
    Settings().apply_changes(changes)
    if source == "random":
        return LessonBoard(title, None, changes)
    if isinstance(source, str):
        world = find_named_world(source) or preset(source)
    else:
        world = _read_world(json.dumps(copy_table(source, "world"), default=str))
    check_world_size(world)
    return LessonBoard(title, world, changes)


@lru_cache(maxsize=16)
def _read_world(table_json: str) -> World:
    """Once for all of the slides that inherit it."""
    return World(**read_table(json.loads(table_json))[0])


def _read_term(entry: object, reader: TextReader) -> tuple[str, str]:
    table = normalize_keys(copy_table(entry, "terms"), ["term", "definition"], "terms")
    term, definition = (
        reader.read_text(f"terms.{key}", table.get(key) or None) for key in ("term", "definition")
    )
    if not all([term, *reader.translations.get(term, {}).values()]):
        raise ValueError(_("The key {key} must be given, as text in quotes.", key="terms.term"))
    return term, definition


def _read_metric_reference(name: str, entry: object) -> MetricReference:
    changes = copy_table(entry, "figures")
    metric, board = changes.pop("measure", ""), changes.pop("board", 1)
    _check_choice(f"figures.{name}.measure", metric, MEASURES)
    Settings().apply_changes(changes)
    return MetricReference(metric, int(board) - 1 if board in range(1, 5) else -1, changes)


def _read_frames(entries: list[Any]) -> list[int]:
    is_valid = all(type(entry) is int and entry >= -1 for entry in entries)
    if not is_valid or entries != sorted(set(entries), key=lambda frame: (frame < 0, frame)):
        raise ValueError(
            _("The frames must be rising whole numbers. A final -1 is the last frame.")
        )
    return list(map(SETTINGS["frame"].validate_value, entries))


def _read_exercise(table: Mapping[str, Any]) -> dict[str, Any]:
    keys = normalize_keys(table, ["kind", *_EXERCISE_PARAMETERS], "exercise")
    _check_choice("exercise.kind", kind := keys.pop("kind", ""), KINDS)
    return {"kind": kind} | {n: _EXERCISE_PARAMETERS[n].validate_value(v) for n, v in keys.items()}


def _read_walk(table: Mapping[str, Any], world: World | None) -> dict[str, Any]:
    keys = normalize_keys(table, ["seed", "actions"], "walk")
    if not isinstance(actions := keys.get("actions"), list) or len(actions) > MAX_WALK_ACTIONS:
        raise ValueError(
            _("A slide's walk needs a list of at most {limit} actions.", limit=MAX_WALK_ACTIONS)
        )
    action = Parameter("walk.actions", "", 0, 0, (world.mdp.actions if world else 4) - 1)
    seed = _WALK_SEED.validate_value(keys.get("seed", 0))
    return {"seed": seed, "actions": list(map(action.validate_value, actions))}


def _read_claim(text: object) -> Claim:
    if not (match := re.fullmatch(rf"{_CLAIM_SIDE}([<>=]){_CLAIM_SIDE}", str(text))):
        raise ValueError(
            _('The claim {claim} must look like "sweeps < 100".', claim=format_value(text))
        )
    left, right = (float(side) if re.match(r"[-\d]", side) else side for side in match.group(1, 3))
    return Claim(str(text), left, match[2], right)


def _check_references(slide: Slide) -> None:
    if slide.choices and slide.answer not in slide.choices:
        raise ValueError(
            _("The answer {answer} is not among the choices.", answer=format_value(slide.answer))
        )
    if slide.answer:
        check_types({"question": slide.table.get("question")}, ())
    controls = [name for name, parameter in SETTINGS.items() if parameter.label]
    if unknown := [name for name in slide.controls if name not in controls]:
        raise ValueError(_("There is no control called {name}.", name=format_value(unknown[0])))
    for name in slide.list_quoted_metrics():
        if name not in slide.figures and name not in MEASURES:
            raise ValueError(
                _("{name} is neither under [figures] nor a measure.", name=format_value(name))
            )
        if slide.graph and slide.get_metric_reference(name).metric not in GRAPH_METRICS:
            raise ValueError(
                _(
                    "On a graph, the figure {name} must measure cell_value, gamma or horizon.",
                    name=name,
                )
            )
        if slide.get_metric_reference(name).board not in range(len(slide.boards)):
            raise ValueError(
                _(
                    "The board of the figure {name} must be from 1 to {count}.",
                    name=name,
                    count=len(slide.boards),
                )
            )


def _check_curves_and_stops(slide: Slide) -> None:
    if any(curve not in list(CURVES) for curve in slide.curves):
        raise ValueError(_("Each of curves must be one of {choices}.", choices=", ".join(CURVES)))
    for name, stops in slide.stops.items():
        is_numeric = name in slide.controls and type(SETTINGS[name].default) in (int, float)
        is_list = is_numeric and isinstance(stops, list)
        values = [SETTINGS[name].validate_value(stop) for stop in stops] if is_list else []
        if len(values) < 2 or values != sorted(set(values)):
            raise ValueError(
                _(
                    "Under [stops], {name} must be a control with two or more rising numbers.",
                    name=format_value(name),
                )
            )
