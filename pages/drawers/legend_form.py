"""The form that asks what the unknown symbols of a map stand for."""

from ...engine.worlds.world import World
from ...viewmodel.messages import N_, _, translate_error, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_options,
    build_text,
)
from ...viewmodel.payload.picture import TILE_LABELS, encode_world
from ...viewmodel.payload.types import Block, Card
from ...viewmodel.state.session_state import MapImport
from ...viewmodel.state.settings import check_world_size


def build_legend_form(pending: MapImport) -> list[Block]:
    roles = {"floor": N_("floor"), **{r: TILE_LABELS[r] for r in ("wall", "hole", "goal", "start")}}
    options = build_options({role: translate_text(label) for role, label in roles.items()})
    menus = [
        build_control(
            "select",
            f"legend-{symbol}",
            _("“{symbol}” is", symbol=symbol[:20]),
            {"kind": "set_legend", "symbol": symbol},
            value=role,
            options=options,
        )
        for symbol, role in pending.legend.items()
    ]
    blocks: list[Block] = [
        build_text(_("This map has symbols of its own. What does each stand for?")),
        build_group("legend", "pairs", menus),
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
        colorIndex=0,
        selected=False,
        event=None,
    )
    button = build_button("confirm", _("Use this map"), {"kind": "confirm_legend"}, style="primary")
    return [*blocks, preview, button]
