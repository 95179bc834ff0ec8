"""Events that read a world from a file or from typed text."""

import base64
from dataclasses import replace
from typing import Any

from ...engine.errors import UnknownSymbolsError
from ...engine.model.tables import MAX_REWARD
from ...engine.validation import format_value
from ...engine.worlds.maps.symbols import BLANKS, parse_number
from ...engine.worlds.reader import MapReading
from ...engine.worlds.tiles import ROLE_SYMBOLS, Tile
from ...engine.worlds.toml_files import decode_text
from ...engine.worlds.world import World, read_world
from ..messages import N_, _
from ..payload.types import Event
from ..registry import Parameter
from ..state.session_state import MapImport, SessionState
from .handlers import register_handler

MAX_TEXT_BYTES = 1_000_000
REWARD_CHOICES = {"terminal_reward": "terminal", "floor_reward": "floor"}  # and their kinds of tile
LEGEND_REWARD = Parameter("reward", N_("Reward"), 0.0, -MAX_REWARD, MAX_REWARD)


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
    choice, symbol = event["value"], event["symbol"]
    if choice in REWARD_CHOICES:
        _set_entry(state, symbol, Tile(REWARD_CHOICES[choice], parse_number(symbol) or 0.0))
    elif choice in ROLE_SYMBOLS:
        _set_entry(state, symbol, choice)
    else:
        raise ValueError(_("There is no tile called {name}.", name=format_value(choice)))


@register_handler
def set_legend_reward(state: SessionState, event: Event) -> None:
    if state.map_import and isinstance(tile := state.map_import.legend[event["symbol"]], Tile):
        reward = LEGEND_REWARD.read_typed_value(event["value"])
        _set_entry(state, event["symbol"], replace(tile, reward=reward))


def _set_entry(state: SessionState, symbol: str, entry: str | Tile) -> None:
    if pending := state.map_import:
        state.map_import = pending._replace(legend={**pending.legend, symbol: entry})


def _propose_legend(error: UnknownSymbolsError) -> dict[str, str | Tile]:
    """Floor; but beside a start, a number other than 0 is more likely a terminal's reward."""
    cells = set().union(*error.cells)
    legend: dict[str, str | Tile] = {}
    for symbol in error.symbols:
        reward = parse_number(symbol) if "S" in cells else None
        is_reward = reward and abs(reward) <= MAX_REWARD
        legend[symbol] = Tile("terminal", reward) if is_reward else "floor"
    # Without an entry, blank cells would be an error as soon as another symbol is floor.
    return legend | ({" ": "floor"} if cells & BLANKS else {})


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
        state.map_import = MapImport(text, _propose_legend(error))
        return
    if reading.format != "toml":  # a bare map names no γ
        world = replace(world, gamma=state.settings.gamma)
    if is_edit and (world.shape, world.moves) == (state.world.shape, state.world.moves):
        changes = {} if world.gamma == state.settings.gamma else {"gamma": world.gamma}
        if world.rows != state.world.rows:
            state.remember_world()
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
        "|": _("Read a {height}×{width} map from a Markdown table.", **size),
        " ": _("Read a {height}×{width} map with spaces between its cells.", **size),
        None: _("Read a {height}×{width} map with one character a cell.", **size),
    }
    details = (
        (reading.title, _("Its first line is its name.")),
        (reading.has_blank_floor, _("Blank cells are floor.")),
        (
            reading.is_cs188,
            _("As in CS188, a number is a terminal cell, with that reward for leaving it."),
        ),
        (reading.is_slippery, _("The ice is slippery, as in Gymnasium.")),
        (reading.is_slippery is False, _("The ice is not slippery.")),
        (has_legend, _("Your legend gave the other symbols.")),
    )
    source = sources[reading.separator if reading.format == "text" else reading.format]
    return " ".join([source, *(sentence for applies, sentence in details if applies)])
