"""Events that change the world, or the policy that is drawn on it."""

import base64
from dataclasses import replace
from typing import Any

from ...engine.errors import UnknownSymbolsError
from ...engine.validation import format_value
from ...engine.worlds import editing
from ...engine.worlds.presets import preset
from ...engine.worlds.reader import MapReading
from ...engine.worlds.tiles import Tile
from ...engine.worlds.toml_files import decode_text
from ...engine.worlds.world import World, read_world
from ..formatting import format_position
from ..messages import _
from ..payload.types import Event
from ..registry import DrawnPolicy
from ..state.links import is_continuation
from ..state.rules import COLUMNS, RANDOM_HOLES, RANDOM_SEED, ROWS, apply_rule
from ..state.session_state import Edit, MapImport, SessionState
from ..state.settings import MAX_STAGES, validate_setting
from .handlers import register_handler

MAX_TEXT_BYTES = 1_000_000
_NO_POLICY: dict[str, Any] = {"policy": "", "mixtures": ()}


@register_handler
def open_preset(state: SessionState, event: Event) -> None:
    if event["value"]:
        state.load_world(preset(event["value"]))


@register_handler
def undo_edit(state: SessionState, _event: Event) -> None:
    state.undo_edit()


@register_handler
def redo_edit(state: SessionState, _event: Event) -> None:
    state.redo_edit()


@register_handler
def clear_board(state: SessionState, _event: Event) -> None:
    if state.settings.algorithm.draws_policy:
        state.edit_world(state.world, **_NO_POLICY)
    else:
        state.edit_world(editing.clear_world(state.world))


@register_handler
def paint_cells(state: SessionState, event: Event) -> None:
    (height, width), brush = state.world.shape, event["brush"]
    states = [r * width + c for r, c in event["cells"] if 0 <= r < height and 0 <= c < width]
    if "action" in brush or "weight0" in brush:
        return _paint_policy(state, states, brush)
    if "reward" in brush:
        tile: str | Tile = Tile("terminal" if brush["ends"] else "floor", float(brush["reward"]))
    else:
        tile = brush["role"]
    world, stages = _get_paint_base(state)
    painted = editing.paint(world, states, tile)
    if painted != world:
        _edit_while_learning(state, painted, stages)
    if tile in ("wall", "hole", "goal") or brush.get("ends"):
        symbols, legend = "".join(painted.rows), painted.legend
        if kept := [cell for cell in states if legend[symbols[cell]].kind == "floor"]:
            position = format_position(kept[0], width)
            state.error = _("A jump lands on {position}, so it stays floor.", position=position)
    return None


def _get_paint_base(state: SessionState) -> tuple[World, list[tuple[int, World]]]:
    """The world to paint on, and the stages that keep what was learned up to this frame."""
    settings = state.settings
    if not (settings.keep_learning and settings.algorithm.learns) or state.steering:
        return state.world, []
    last = state.setup.episode_count
    episode = min(settings.opened or (last if settings.frame < 0 else settings.frame), last)
    worlds = [*settings.stages, (last, state.world)]
    earlier = [stage for stage in worlds if stage[0] < episode]
    shown = worlds[len(earlier)][1]
    # Strokes that follow a change, before the timeline moves, belong to that change.
    if settings.stages and episode == settings.stages[-1][0] + 1:
        return state.world, list(settings.stages)
    return shown, [*earlier, (episode, shown)] if episode else []


def _edit_while_learning(
    state: SessionState, world: World, stages: list[tuple[int, World]]
) -> None:
    if len(stages) > MAX_STAGES:
        raise ValueError(
            _("A run can hold at most {limit} changes of its world.", limit=MAX_STAGES)
        )
    if stages and is_continuation(stages[-1][1], world):
        state.edit_world(world, stages=stages, frame=stages[-1][0] + 1)
    else:
        state.edit_world(world)


def _paint_policy(state: SessionState, states: list[int], brush: dict[str, Any]) -> None:
    actions = range(state.world.mdp.actions)
    if "action" in brush:
        weights = [float(action == brush["action"]) for action in actions]
    else:
        (weights,) = validate_setting("mixtures", [[brush[f"weight{a}"] for a in actions]])
    drawn = state.settings.drawn_policy.paint_cells(state.world.mdp, states, weights)
    state.edit_world(state.world, policy=drawn.text, mixtures=drawn.mixtures)


@register_handler
def set_rule(state: SessionState, event: Event) -> None:
    world = apply_rule(state.world, event["name"], event["value"])
    # A drawn policy names its actions by index.
    state.edit_world(world, **({} if world.moves == state.world.moves else _NO_POLICY))


@register_handler
def resize_world(state: SessionState, event: Event) -> None:
    size = dict(zip(("rows", "columns"), state.world.shape, strict=True))
    size[event["name"]] = {"rows": ROWS, "columns": COLUMNS}[event["name"]].validate_value(
        event["value"]
    )
    (height, width), whole = size.values(), state.before_resize
    whole = whole or Edit(state.world, {"policy": state.settings.policy})
    policy = DrawnPolicy(whole.settings["policy"]).resize_grid(whole.world.shape[1], height, width)
    state.edit_world(editing.resize(whole.world, height, width), policy=policy.text, cell=-1)
    state.before_resize = whole


@register_handler
def set_random_option(state: SessionState, event: Event) -> None:
    if event["name"] == RANDOM_HOLES.name:
        state.random_holes = RANDOM_HOLES.validate_value(event["value"])
    else:
        state.random_seed = RANDOM_SEED.validate_value(event["value"])


@register_handler
def make_random_map(state: SessionState, _event: Event) -> None:
    """The rules, and the rewards of goals and holes, stay."""
    old = state.world
    new = editing.random_world(*old.shape, state.random_holes, state.random_seed)
    tiles = {s: tile for s, tile in old.tiles.items() if s in "GH" and tile.kind == "terminal"}
    state.edit_world(replace(old, rows=new.rows, name=new.name, about="", tiles=tiles, wind=()))


@register_handler
def import_file(state: SessionState, event: Event) -> None:
    data = base64.b64decode(event["value"])
    _check_length(data)
    _import_text(state, decode_text(data), {}, is_edit=False)


@register_handler
def import_text(state: SessionState, event: Event) -> None:
    _check_length(event["value"])
    _import_text(state, event["value"], {}, is_edit=True)


@register_handler
def set_legend(state: SessionState, event: Event) -> None:
    if pending := state.map_import:
        if event["value"] not in ("floor", "wall", "hole", "goal", "start"):
            raise ValueError(
                _("There is no tile called {name}.", name=format_value(event["value"]))
            )
        legend = {**pending.legend, event["symbol"]: event["value"]}
        state.map_import = pending._replace(legend=legend)


@register_handler
def confirm_legend(state: SessionState, _event: Event) -> None:
    if state.map_import:
        _import_text(state, *state.map_import, is_edit=False)


def _check_length(content: str | bytes) -> None:
    if len(content) > MAX_TEXT_BYTES:
        raise ValueError(_("The app reads at most 1 MB of text. The Python engine takes more."))


def _import_text(state: SessionState, text: str, legend: Any, is_edit: bool) -> None:
    try:
        world, reading = read_world(text, legend or None)
    except UnknownSymbolsError as error:
        # More kinds than this are a mistake, such as prose, and not a map that needs a legend.
        if legend or len(error.symbols) > 12:
            raise
        state.map_import = MapImport(text, dict.fromkeys(error.symbols, "floor"))
        return
    if reading.format != "toml":  # a bare map names no γ
        world = replace(world, gamma=state.settings.gamma)
    if is_edit and (world.shape, world.moves) == (state.world.shape, state.world.moves):
        changes = {} if world.gamma == state.settings.gamma else {"gamma": world.gamma}
        state.edit_world(world, **changes)
    else:
        state.load_world(world)
    state.map_import, state.notice = None, _describe_reading(world, reading, bool(legend))


def _describe_reading(world: World, reading: MapReading, has_legend: bool) -> str:
    size = dict(zip(("height", "width"), world.shape, strict=True))
    sources = {
        "toml": _("Read a {height}×{width} map from a world file.", **size),
        "list": _("Read a {height}×{width} map from a Python list.", **size),
        ",": _("Read a {height}×{width} map with commas between its cells.", **size),
        ";": _("Read a {height}×{width} map with semicolons between its cells.", **size),
        "\t": _("Read a {height}×{width} map with tabs between its cells.", **size),
        " ": _("Read a {height}×{width} map with spaces between its cells.", **size),
        None: _("Read a {height}×{width} map with one character a cell.", **size),
    }
    details = (
        (reading.title, _("Its first line is its name.")),
        (reading.has_blank_floor, _("Blank cells are floor.")),
        (
            reading.is_cs188,
            _("It is in CS188's spelling: a number is an exit that pays on leaving."),
        ),
        (reading.is_slippery, _("The ice is slippery, as in Gymnasium.")),
        (reading.is_slippery is False, _("The ice is not slippery.")),
        (has_legend, _("Your legend gave the other symbols.")),
    )
    source = sources[reading.separator if reading.format == "text" else reading.format]
    return " ".join([source, *(sentence for applies, sentence in details if applies)])
