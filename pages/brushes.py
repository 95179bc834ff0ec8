"""The brushes for tiles, and for the arrows of a drawn policy."""

from collections.abc import Sequence

from ..engine.worlds.world import World
from ..viewmodel.messages import N_, _, translate_text
from ..viewmodel.payload.picture import ACTIONS
from ..viewmodel.payload.types import Brush, BrushField

_TILES = {
    "hole": (N_("Hole"), ""),
    "goal": (N_("Goal"), ""),
    "wall": (N_("Wall"), ""),
    "floor": (N_("Floor"), ""),
    "start": (N_("Start"), "S"),
}
_COMMON_BRUSH_COUNT = 5


def _build_brushes(
    entries: Sequence[tuple[str, str, str, dict[str, str | int] | None, list[BrushField]]],
) -> list[Brush]:
    """Each entry is a name, a label, a sign, a paint and fields. The later ones are under More."""
    inspect = "inspect", _("Inspect only"), "", None, list[BrushField]()
    return [
        Brush(
            name=name,
            label=label,
            sign=sign,
            paint=paint,
            fields=fields,
            isRare=i >= _COMMON_BRUSH_COUNT,
        )
        for i, (name, label, sign, paint, fields) in enumerate([*entries, inspect])
    ]


def list_tile_brushes() -> list[Brush]:
    fields = [
        BrushField(name="reward", label=_("The tile's reward"), value=-1.0),
        BrushField(name="ends", label=_("It ends the episode"), value=False),
    ]
    return _build_brushes(
        [
            *(
                (role, translate_text(label), sign, {"role": role}, [])
                for role, (label, sign) in _TILES.items()
            ),
            ("reward", _("Reward tile"), "±", {"role": "floor"}, fields),
        ]
    )


def list_arrow_brushes(world: World) -> list[Brush]:
    actions = [(action, name, *ACTIONS[name]) for action, name in enumerate(world.action_names)]
    weights = [
        BrushField(name=f"weight{action}", label=sign, value=7.0 if name == "right" else 1.0)
        for action, name, _label, sign in actions
    ]
    actions.sort(key=lambda entry: entry[1] != "right")
    return _build_brushes(
        [
            *(
                (name, translate_text(label).capitalize(), sign, {"action": action}, [])
                for action, name, label, sign in actions
            ),
            ("any", _("Any"), "✣", {"action": -1}, []),
            ("mix", _("Unequal probabilities"), "%", {}, weights),
        ]
    )
