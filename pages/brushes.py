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
    "ice": (N_("Ice"), ""),
}

# A name, a label, a sign, what it paints, and its fields.
type _Entry = tuple[str, str, str, dict[str, str | int] | None, list[BrushField]]


def _build_brushes(entries: Sequence[_Entry], common_count: int) -> list[Brush]:
    """The later ones are under More."""
    inspect = "inspect", _("Inspect only"), "", None, list[BrushField]()
    return [
        Brush(
            name=name,
            label=label,
            sign=sign,
            paint=paint,
            fields=fields,
            isRare=i >= common_count,
        )
        for i, (name, label, sign, paint, fields) in enumerate([*entries, inspect])
    ]


def list_tile_brushes() -> list[Brush]:
    fields = [
        BrushField(name="reward", label=_("The tile's reward"), value=-1.0),
        BrushField(name="ends", label=_("It ends the episode"), value=False),
    ]
    entries: list[_Entry] = [
        (role, translate_text(label), sign, {"role": role}, [])
        for role, (label, sign) in _TILES.items()
    ]
    entries.append(("reward", _("Reward tile"), "±", {"role": "floor"}, fields))
    return _build_brushes(entries, len(_TILES))


def list_arrow_brushes(world: World) -> list[Brush]:
    actions = [(action, name, *ACTIONS[name]) for action, name in enumerate(world.action_names)]
    weights = [
        BrushField(name=f"weight{action}", label=sign, value=7.0 if name == "right" else 1.0)
        for action, name, _label, sign in actions
    ]
    actions.sort(key=lambda entry: entry[1] != "right")
    entries: list[_Entry] = [
        (name, translate_text(label).capitalize(), sign, {"action": action}, [])
        for action, name, label, sign in actions
    ]
    entries.append(("any", _("Any"), "✣", {"action": -1}, []))
    entries.append(("mix", _("Unequal probabilities"), "%", {}, weights))
    return _build_brushes(entries, 5)
