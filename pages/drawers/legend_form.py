"""The form that asks what the unknown symbols of a map stand for."""

from dataclasses import replace

from ...engine.worlds.tiles import Tile
from ...engine.worlds.world import World
from ...viewmodel.events.map_import import LEGEND_REWARD
from ...viewmodel.messages import N_, _, translate_error, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_options,
    build_text,
)
from ...viewmodel.payload.picture import TILE_LABELS, encode_world
from ...viewmodel.payload.types import Block, Card
from ...viewmodel.state.session_state import MapImport
from ...viewmodel.state.settings import check_world_size

_CHOICES = {
    "floor": N_("floor"),
    **{role: TILE_LABELS[role] for role in ("wall", "hole", "goal", "start")},
    "terminal_reward": N_("terminal with a reward"),
    "floor_reward": N_("floor with a reward"),
}


def _build_entry(symbol: str, entry: str | Tile) -> list[Block]:
    """A symbol's menu, and the field for its reward if it has one."""
    label = _("A blank cell is") if symbol == " " else _("“{symbol}” is", symbol=symbol[:20])
    menu = build_control(
        "select",
        f"legend-{symbol}",
        label,
        {"kind": "set_legend", "symbol": symbol},
        value=f"{entry.kind}_reward" if isinstance(entry, Tile) else entry,
        options=build_options({key: translate_text(text) for key, text in _CHOICES.items()}),
    )
    if not isinstance(entry, Tile):
        return [menu]
    parameter = replace(LEGEND_REWARD, name=f"reward-{symbol}")
    field = build_input(parameter, entry.reward, {"kind": "set_legend_reward", "symbol": symbol})
    return [menu, field]


def build_legend_form(pending: MapImport) -> list[Block]:
    entries = (
        build_group(f"symbol-{symbol}", "pairs", _build_entry(symbol, entry))
        for symbol, entry in pending.legend.items()
    )
    blocks: list[Block] = [
        build_text(_("This map has symbols of its own. What does each stand for?")),
        *entries,
    ]
    try:
        check_world_size(world := World.parse(pending.text, pending.legend))
    except ValueError as error:
        return [*blocks, build_text(translate_error(error), "error")]
    preview = Card(
        kind="card",
        title=_("Preview"),
        lines=[],
        world=encode_world(world),
        route=None,
        selected=False,
        event=None,
    )
    button = build_button("confirm", _("Use this map"), {"kind": "confirm_legend"}, style="primary")
    return [*blocks, preview, button]
