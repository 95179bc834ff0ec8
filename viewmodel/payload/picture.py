"""What the board draws: panels of frames, on one colour scale, with their legend."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast

import numpy as np

from ...engine.analysis.routes import Route
from ...engine.drawing.legend import list_scale_labels
from ...engine.drawing.route_shape import MAX_OUTLINED_CELLS, build_route_shape
from ...engine.drawing.scale import Scale, choose_decimals, fit_scale, round_outwards
from ...engine.worlds.world import World
from ..formatting import format_number, format_setting
from ..messages import N_, _, translate_text
from . import types
from .codec import encode_floats
from .legend import QUANTITIES, build_legend, describe_rules
from .panel import PanelData as PanelData
from .panel import create_empty_panel as create_empty_panel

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
_COUNTS = ("visits", "traffic", "successor")
_Q_HEADROOM = 2  # one ruinous action would otherwise leave every other action without a tint
TILE_LABELS = {
    "start": N_("start"),
    "goal": N_("goal"),
    "hole": N_("hole"),
    "wall": N_("wall"),
    "jump": N_("jump"),
}


@dataclass
class PictureData:
    panels: list[PanelData]
    run_id: str
    quantity: str = "values"
    status: Literal["placeholder", "preview", "full"] = "full"
    caption: str = ""
    step_caption: str = ""
    description: str | None = None  # what the numbers mean; by default the quantity's sentence
    has_rules: bool = True  # whether the legend states the rules, if all panels share them
    gamma: float | None = None  # the rules state it, on a page that has no control for it
    has_legend: bool = True  # without one, only the rules stand under the boards
    decimals: int | None = None  # fixed, as in a printed table
    labels: dict[str, str] = field(default_factory=dict)  # of legend symbols that need their own
    marks: list[types.TimelineMark] = field(default_factory=list)
    improvement_steps: list[int] = field(default_factory=list)


def encode_picture(data: PictureData) -> types.Picture:
    legend, symbol_masks = build_legend(data.panels, data.labels)
    scale, sentence = choose_scale(data), QUANTITIES[data.quantity][1]
    is_coarse = data.decimals is None and max(-scale.low, scale.high) >= 1
    return types.Picture(
        runId=data.run_id,
        status=data.status,
        panels=[
            _encode_panel(panel, data.quantity, masks)
            for panel, masks in zip(data.panels, symbol_masks, strict=True)
        ],
        scale=types.Scale(
            label=scale.label,
            low=scale.low,
            high=scale.high,
            logFloor=scale.log_floor,
            palette="count" if scale.palette == "count" else "positive",
            labels=list_scale_labels(scale),
            decimals=scale.decimals,
            minDecimals=max((scale.decimals or 0) - (is_coarse or scale.decimals == 3), 0),
        ),
        legend=[types.LegendEntry(symbol=symbol, label=label) for symbol, label in legend.items()],
        hasLegend=data.has_legend,
        rules=list_rules(data),
        description=translate_text(sentence) if data.description is None else data.description,
        showsValues=data.quantity in ("values", "q"),
        caption=data.caption,
        stepCaption=data.step_caption,
        marks=data.marks,
        improvementSteps=data.improvement_steps,
    )


def list_rules(data: PictureData) -> list[str]:
    first, *others = (describe_rules(world) for panel in data.panels for world in panel.worlds)
    rules = [rule for rule in first if data.has_rules and all(rule in other for other in others)]
    if data.gamma is None:
        return rules
    return [_("{clause}.", clause=f"γ = {format_setting(data.gamma)}"), *rules]


def encode_world(world: World) -> types.World:
    height, width = world.shape
    tiles = [
        types.Tile(
            symbol=tile.symbol, role=cast(Any, tile.role), reward=tile.reward, slip=tile.slip
        )
        for tile in world.layout.tiles
    ]
    walls = np.zeros(height * width, np.uint8)
    for row, column, side in world.walls:
        walls[row * width + column] |= 1 if side == "right" else 2
    return types.World(
        height=height,
        width=width,
        cells=world.cells.astype(np.uint8),
        walls=walls,
        tiles=tiles,
        wind=world.wind,
        directions=world.action_directions,
        actionNames=[translate_text(ACTIONS[name][0]) for name in world.action_names],
    )


def encode_route(route: Route, world: World, has_q: bool) -> types.Route:
    if len(route.states) < 2 or world.mdp.states > MAX_OUTLINED_CELLS:
        return types.Route(states=route.states, shape=None)
    shape = build_route_shape(
        route.states, route.actions, world.shape[1], world.action_directions, has_q
    )
    return types.Route(states=route.states, shape=types.RouteShape(**shape._asdict()))  # type: ignore[typeddict-item]


def get_terminal_text(panel: PanelData, quantity: str) -> types.TerminalText:
    has_terminal_values = panel.worlds[-1].pay == "leave" and quantity in ("values", "q")
    return panel.terminal_text or ("both" if has_terminal_values else "reward")


def _encode_panel(panel: PanelData, quantity: str, symbol_masks: list[int]) -> types.Panel:
    bits = 1 << np.arange(panel.action_masks.shape[2], dtype=np.uint16)
    masks, zeros = panel.action_masks @ bits, [0] * len(panel.steps)
    if panel.marked is not None:
        masks[-1, panel.marked] |= MARKED_BIT
    probabilities = panel.probabilities
    return types.Panel(
        title=panel.title,
        worlds=list(map(encode_world, panel.worlds)),
        worldIndices=list(panel.world_indices or zeros),
        steps=list(panel.steps),
        captions=list(panel.captions),
        notes=list(panel.notes or [""] * len(zeros)),
        symbolMasks=symbol_masks,
        card=panel.card,
        values=encode_floats(panel.values),
        q=None if panel.q is None else encode_floats(panel.q),
        actionMasks=masks,
        probabilities=None if probabilities is None else np.ceil(255 * probabilities).astype("u1"),
        hints=None if panel.hints is None else panel.hints @ bits,
        routes=[
            encode_route(route, panel.worlds[-1], panel.q is not None) for route in panel.routes
        ],
        routeIndices=list(panel.route_indices or zeros),
        episodes=panel.episodes,
        trails=panel.trails,
        highlights=panel.highlights,
        walk=panel.walk,
        colorIndex=panel.color_index,
        showsChanges=panel.shows_changes,
        terminalText=get_terminal_text(panel, quantity),
        annotations=panel.annotations,
    )


def choose_scale(data: PictureData) -> Scale:
    """One for a whole run, from its last frame and its first. Other frames may go beyond it."""
    tables = [panel.values if panel.q is None else panel.q for panel in data.panels]
    # An infinite value sets no scale, so the sweep before it does.
    last = np.concatenate([np.where(np.isinf(t[-1]), t[-2:][0], t[-1]).ravel() for t in tables])
    # A rare visit should look rare, and a printed 0.0 like the 0.002 that it stands for.
    can_be_logarithmic = data.quantity != "traffic" and data.decimals is None
    scale = fit_scale(last, can_be_logarithmic and len(last) > 100 * len(tables))
    ends = fit_scale(np.concatenate([p.values[index] for p in data.panels for index in (0, -1)]))
    low, high = min(scale.low, ends.low), max(scale.high, ends.high)
    if data.quantity == "q" and (ends.low or ends.high):
        low = max(low, round_outwards(-_Q_HEADROOM * max(-ends.low, ends.high)))
    lowest, highest = (
        float(bound.reduce([bound.reduce(table, axis=None) for table in tables]))
        for bound in (np.fmin, np.fmax)
    )
    low = low or (max(round_outwards(lowest), -high) if lowest < -high / 50 else 0.0)
    high = high or (min(round_outwards(highest), -low) if highest > -low / 50 else 0.0)
    decimals = scale.decimals if data.decimals is None else data.decimals
    if (
        data.decimals is None
        and decimals == 0
        and any(np.any(t[np.isfinite(t)] % 1) for t in tables)
    ):
        decimals = choose_decimals(1, max(-low, high, 1)) if max(-low, high) < 100 else 0
    label, tolerance = translate_text(QUANTITIES[data.quantity][0]), 1 + 1e-9
    return Scale(
        low,
        high,
        scale.log_floor,
        2 if data.quantity == "traffic" and decimals is None else decimals,
        _("{quantity}, log scale", quantity=label) if scale.log_floor else label,
        "count" if data.quantity in _COUNTS else "positive",
        (
            _("{limit} or less", limit=format_number(low)) * bool(lowest < low * tolerance),
            _("{limit} or more", limit=format_number(high)) * bool(highest > high * tolerance),
        ),
    )
