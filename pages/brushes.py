"""The brushes for tiles, and for the arrows of a drawn policy."""

from ..engine.worlds.world import World
from ..viewmodel.messages import N_, _, translate_text
from ..viewmodel.payload.picture import ACTIONS
from ..viewmodel.payload.types import Brush, BrushField

_TILES = {
    "hole": (N_("Hole"), ""),
    "goal": (N_("Goal"), "★"),
    "wall": (N_("Wall"), ""),
    "start": (N_("Start"), "S"),
    "floor": (N_("Floor"), ""),
}


def _build_inspect_brush() -> Brush:
    return Brush(name="inspect", label=_("Inspect"), sign="", paint=None, fields=[])


def list_tile_brushes() -> list[Brush]:
    brushes = [
        Brush(name=role, label=translate_text(label), sign=sign, paint={"role": role}, fields=[])
        for role, (label, sign) in _TILES.items()
    ]
    fields = [
        BrushField(name="reward", label=_("The tile's reward"), value=-1.0),
        BrushField(name="ends", label=_("ends the episode"), value=False),
    ]
    reward = Brush(
        name="reward", label=_("Reward"), sign="±", paint={"role": "floor"}, fields=fields
    )
    return [*brushes, reward, _build_inspect_brush()]


def list_arrow_brushes(world: World) -> list[Brush]:
    actions = [(name, *ACTIONS[name]) for name in world.action_names]
    brushes = [
        Brush(
            name=name,
            label=translate_text(label).capitalize(),
            sign=sign,
            paint={"action": a},
            fields=[],
        )
        for a, (name, label, sign) in enumerate(actions)
    ]
    weights = [
        BrushField(name=f"weight{a}", label=sign, value=7.0 if name == "right" else 1.0)
        for a, (name, _label, sign) in enumerate(actions)
    ]
    return [
        *sorted(brushes, key=lambda brush: brush["name"] != "right"),
        Brush(name="any", label=_("Any"), sign="✣", paint={"action": -1}, fields=[]),
        Brush(name="mix", label=_("Unequal odds"), sign="%", paint={}, fields=weights),
        _build_inspect_brush(),
    ]
