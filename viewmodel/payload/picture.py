"""What the board draws: panels of frames, on one colour scale, with their legend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...engine.analysis.routes import Route
from ...engine.drawing.scale import choose_decimals
from ...engine.model.arrays import Array
from ...engine.worlds.world import World
from ..messages import N_, _, translate_text
from ..results.run_result import NO_ROUTE
from . import types
from .codec import encode_floats

MARKED_BIT = 1 << 15
ACTIONS = {  # each action's label and sign
    "left": (N_("left"), "←"),
    "down": (N_("down"), "↓"),
    "right": (N_("right"), "→"),
    "up": (N_("up"), "↑"),
    "down-left": (N_("down-left"), "↙"),
    "down-right": (N_("down-right"), "↘"),
    "up-right": (N_("up-right"), "↗"),
    "up-left": (N_("up-left"), "↖"),
    "stay": (N_("stay"), "•"),
}
QUANTITIES = {
    "values": N_("value V"),
    "q": N_("action value Q"),
    "error": N_("error of V"),
    "loss": N_("loss v* − v"),
    "visits": N_("visits"),
    "traffic": N_("expected visits"),
    "successor": N_("discounted visits"),
}
_COUNTS = ("visits", "traffic", "successor")
TILE_LABELS = {
    "start": N_("start"),
    "goal": N_("goal"),
    "hole": N_("hole"),
    "wall": N_("wall"),
    "jump": N_("jump"),
}


@dataclass
class PanelData:
    worlds: Sequence[World]
    values: Array  # (frames, S); NaN is unknown
    action_masks: Array  # (frames, S, A)
    title: str = ""
    steps: Sequence[int] = (0,)
    captions: Sequence[str] = ("",)
    world_indices: Sequence[int] = ()
    routes: Sequence[Route] = (NO_ROUTE,)
    route_indices: Sequence[int] = ()
    q: Array | None = None  # (frames, S, A)
    probabilities: Array | None = None  # (frames, S, A)
    marked: Array | None = None  # (S,): outlined in the last frame
    hints: Array | None = None  # (S, A): better actions
    episodes: list[list[int]] | None = None
    trails: list[list[int]] | None = None
    highlights: list[list[tuple[int, float]]] | None = None
    shows_changes: bool = False
    terminal_text: types.TerminalText | None = None


@dataclass
class PictureData:
    panels: list[PanelData]
    run_id: str
    quantity: str = "values"
    status: Literal["placeholder", "preview", "full"] = "full"
    caption: str = ""
    step_caption: str = ""
    decimals: int | None = None  # fixed, as in a printed table
    labels: Mapping[str, str] = field(default_factory=dict)  # of legend symbols that need their own
    marks: list[types.TimelineMark] = field(default_factory=list)
    improvement_steps: list[int] = field(default_factory=list)


def create_blank_panel(world: World, title: str = "") -> PanelData:
    mdp = world.mdp
    no_arrows = np.zeros((1, mdp.states, mdp.actions), bool)
    return PanelData([world], np.full((1, mdp.states), np.nan), no_arrows, title)


def encode_picture(data: PictureData) -> types.Picture:
    return types.Picture(
        runId=data.run_id,
        status=data.status,
        panels=[_encode_panel(panel, data.quantity) for panel in data.panels],
        scale=_choose_scale(data),
        legend=_build_legend(data),
        caption=data.caption,
        stepCaption=data.step_caption,
        marks=data.marks,
        improvementSteps=data.improvement_steps,
    )


def encode_world(world: World) -> types.World:
    height, width = world.shape
    tiles = [
        types.Tile(
            symbol=symbol,
            role=world.get_role(symbol),
            reward=tile.reward,
            target=tile.to[0] * width + tile.to[1] if tile.to else None,
        )
        for symbol, tile in world.legend.items()
    ]
    return types.World(
        height=height,
        width=width,
        cells=world.cells.astype(np.uint8),
        tiles=tiles,
        wind=world.wind,
        directions=world.action_directions,
        actionNames=[translate_text(ACTIONS[name][0]) for name in world.action_names],
    )


def encode_route(route: Route) -> types.Route:
    return types.Route(states=route.states, actions=route.actions, slips=route.slips)


def _encode_panel(panel: PanelData, quantity: str) -> types.Panel:
    bits = 1 << np.arange(panel.action_masks.shape[2], dtype=np.uint16)
    masks, zeros = panel.action_masks @ bits, [0] * len(panel.steps)
    if panel.marked is not None:
        masks[-1, panel.marked] |= MARKED_BIT
    probabilities = panel.probabilities
    has_terminal_values = panel.worlds[-1].pay == "leave" and quantity in ("values", "q")
    return types.Panel(
        title=panel.title,
        worlds=list(map(encode_world, panel.worlds)),
        worldIndices=list(panel.world_indices or zeros),
        steps=list(panel.steps),
        captions=list(panel.captions),
        values=encode_floats(panel.values),
        q=None if panel.q is None else encode_floats(panel.q),
        actionMasks=masks,
        probabilities=None if probabilities is None else np.ceil(255 * probabilities).astype("u1"),
        hints=None if panel.hints is None else panel.hints @ bits,
        routes=list(map(encode_route, panel.routes)),
        routeIndices=list(panel.route_indices or zeros),
        episodes=panel.episodes,
        trails=panel.trails,
        highlights=panel.highlights,
        showsChanges=panel.shows_changes,
        terminalText=panel.terminal_text or ("both" if has_terminal_values else "reward"),
    )


def _choose_scale(data: PictureData) -> types.Scale:
    """The last frame and the first set it. It is logarithmic if most values would look like 0."""
    tables = [panel.values if panel.q is None else panel.q for panel in data.panels]
    # An infinite value sets no scale, so the sweep before it does.
    last = np.concatenate([np.where(np.isinf(t[-1]), t[-2:][0], t[-1]).ravel() for t in tables])
    ends = np.concatenate([[0], last, *(panel.values[0] for panel in data.panels)])
    ends = ends[np.isfinite(ends)]
    magnitudes = abs(last[np.isfinite(last) & (last != 0)])
    typical, largest = (np.median(magnitudes), magnitudes.max()) if len(magnitudes) else (1, 1)
    # A rare visit should look rare, and a printed 0.0 like the 0.002 that it stands for.
    is_linear = typical >= largest / 30 or data.quantity == "traffic" or data.decimals is not None
    if data.decimals is not None:
        decimals: int | None = data.decimals
    elif largest < 1e6 and all(not np.any(t[np.isfinite(t)] % 1) for t in (last, *tables)):
        decimals = 0
    else:
        decimals = choose_decimals(1 if data.quantity == "traffic" else typical, largest)
    label = translate_text(QUANTITIES[data.quantity])
    return types.Scale(
        label=label if is_linear else _("{quantity}, log scale", quantity=label),
        low=float(ends.min()),
        high=float(ends.max()),
        logFloor=None if is_linear else float(magnitudes.min()),
        palette="count" if data.quantity in _COUNTS else "value",
        decimals=decimals,
    )


def _build_legend(data: PictureData) -> list[types.LegendEntry]:
    """An entry for every colour, outline and sign that the picture can show."""
    panels, labels = data.panels, {}
    worlds = [world for panel in panels for world in panel.worlds]
    drawn = [(w, symbol) for w in worlds for symbol in set("".join(w.rows))]
    roles = {world.get_role(symbol) for world, symbol in drawn}
    routes = [route for p in panels if p.q is None for route in p.routes if len(route.states) > 1]
    has_arrows = any(panel.action_masks.any() for panel in panels)
    if panels[0].q is not None:
        labels["greedy"] = _("greedy action")
    elif has_arrows:
        is_sized = panels[0].probabilities is not None
        labels["policy"] = _("policy, sized by probability") if is_sized else _("policy")
        if worlds[0].stay:
            labels["stay"] = _("stay")
    if any(not route.slips for route in routes):
        labels["route"] = _("route")
    if any(route.slips for route in routes):
        labels["slipRoute"] = _("likeliest route")
    if any(panel.shows_changes for panel in panels):
        labels["changed"] = _("arrows changed")
    if any(panel.hints is not None and panel.hints.any() for panel in panels):
        labels["hint"] = _("better action")
    if any(panel.trails for panel in panels):
        labels["agent"] = _("agent")
    if any(np.isnan(panel.values if panel.q is None else panel.q).any() for panel in panels):
        labels["unknown"] = _("not computed") if data.status == "placeholder" else _("no value")
    labels |= {symbol: label for symbol, label in data.labels.items() if symbol in labels}
    if any(panel.marked is not None and panel.marked.any() for panel in panels):
        labels["marked"] = data.labels.get("marked", _("not optimal"))
    labels |= {s: label for s, label in data.labels.items() if s not in ("marked", "unknown")}
    labels |= {role: translate_text(label) for role, label in TILE_LABELS.items() if role in roles}
    has_tags = panels[0].terminal_text != "value"
    if has_tags and any(world.legend[symbol].reward is not None for world, symbol in drawn):
        labels["reward"] = _("reward")
    if any(any(world.wind) for world in worlds):
        labels["wind"] = _("wind")
    return [types.LegendEntry(symbol=symbol, label=label) for symbol, label in labels.items()]
