"""What stands round a picture: its legend, the world's rules, and what its numbers mean."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...engine.model.arrays import Array
from ...engine.worlds.world import World
from ..formatting import format_cell_name, format_number, format_signed
from ..messages import N_, _, translate_text
from .panel import PanelData

_MAX_NAMED_TARGETS = 4
MAX_SYMBOL_COUNT = 3  # with the colour bar, four entries
# In order of importance. A picture may give a symbol a label of its own.
_LABELS = {
    "marked": N_("Action is not optimal"),
    "hint": N_("Better action"),
    "policy": N_("Greedy action"),
    "agent": N_("Agent"),
    "highlight": N_("Eligibility trace"),
    "route": N_("Route from S"),
    "changed": N_("Action changed"),
    "unknown": N_("No value yet"),
}
# For each quantity: its name in the legend, and the sentence beside the heading.
QUANTITIES = {
    "values": (
        N_("Value"),
        N_("Each number is the value V(s): the discounted reward to expect from that cell."),
    ),
    "q": (N_("Action value"), N_("Each part of a cell is the action value Q(s, a) of one action.")),
    "error": (N_("Error"), N_("Each number is the estimate V(s) minus the exact value.")),
    "loss": (N_("Loss"), N_("Each number is the optimal value minus your policy's value.")),
    "visits": (N_("Visits"), N_("Each number counts the agent's visits to that cell so far.")),
    "traffic": (
        N_("Expected visits"),
        N_("Each number is the expected count of visits to that cell in one episode."),
    ),
    "successor": (
        N_("Discounted visits"),
        N_("Each number is the expected count of visits, where a visit at step t counts γᵗ."),
    ),
}


def find_symbols(panel: PanelData) -> dict[str, Array]:
    """For each symbol, a mask of the frames that draw it."""
    frame_count, table = len(panel.steps), panel.values if panel.q is None else panel.q
    has_route = np.array([len(route.states) > 1 for route in panel.routes])
    masks, is_last = panel.action_masks.reshape(frame_count, -1), np.arange(frame_count)[::-1] == 0
    has_changed = (masks[1:] != masks[:-1]).any(axis=1) & panel.shows_changes
    is_unknown = np.isnan(table.reshape(frame_count, -1))
    return {
        "marked": is_last & bool(np.any(panel.marked)),
        "hint": np.full(frame_count, bool(np.any(panel.hints))),
        "policy": masks.any(axis=1) & (panel.card is None and not panel.walk),
        "agent": np.full(frame_count, bool(panel.trails) and panel.color_index is None),
        "highlight": np.array([bool(cells) for cells in panel.highlights or [[]] * frame_count]),
        "route": has_route[list(panel.route_indices or [0] * frame_count)] & (panel.card is None),
        "changed": np.append(False, has_changed),
        "unknown": is_unknown.any(axis=1) & ~is_unknown.all(axis=1),
    }


def build_legend(
    panels: Sequence[PanelData], labels: Mapping[str, str]
) -> tuple[dict[str, str], list[list[int]]]:
    """The label of each symbol in use; and for each panel's frames, one bit for each symbol."""
    found = list(map(find_symbols, panels))
    used = [symbol for symbol in _LABELS if any(masks[symbol].any() for masks in found)]
    if any(route.slips for panel in panels for route in panel.routes):
        labels = {"route": _("Most probable route"), **labels}
    elif not any("S" in row for panel in panels for row in panel.worlds[-1].rows):
        labels = {"route": _("Route from one cell"), **labels}
    bits = [
        sum((masks[s] * (1 << bit) for bit, s in enumerate(used)), np.zeros(len(panel.steps), int))
        for panel, masks in zip(panels, found, strict=True)
    ]
    legend = {symbol: labels.get(symbol) or translate_text(_LABELS[symbol]) for symbol in used}
    return legend, [row.tolist() for row in bits]


def describe_rules(world: World) -> list[str]:
    """The rules that the board cannot draw."""
    slip, sentences = world.slip_probabilities, []
    if slip.total:
        is_sideways = slip.left == slip.right and not (slip.back or slip.none)
        message = (
            N_("A move slips sideways with probability {probability}.")
            if is_sideways
            else N_("A move slips with probability {probability}.")
        )
        sentences.append(_(message, probability=format_number(slip.total)))
    symbols, width = "".join(world.rows), world.shape[1]
    own = {tile.slip for tile in world.layout.tiles if tile.symbol in symbols} - {None}
    if icy := _(", ").join(map(format_number, sorted(filter(None, own)))):
        sentences.append(_("On ice, a move slips with probability {probability}.", probability=icy))
    if slip.total and 0 in own:
        sentences.append(_("A move from a dotted cell never slips."))
    if world.step:
        sentences.append(_("A step's reward is {reward}.", reward=format_signed(world.step)))
    if world.bump and world.pay == "enter":  # a cell's own reward is not paid
        reward = format_signed(world.step + world.bump)
        sentences.append(_("A blocked move's reward is {reward}.", reward=reward))
    elif world.bump:
        sentences.append(_("A blocked move adds {reward}.", reward=format_signed(world.bump)))
    if any(world.wind):
        sentences.append(_("The wind under a column pushes the agent."))
    jumps = {s: tile for s, tile in world.tiles.items() if tile.to and s in symbols}
    for tile in list(jumps.values())[:3]:
        targets = [row * width + column for row, column in tile.targets]
        names = ["S" if symbols[one] == "S" else format_cell_name(one, width) for one in targets]
        name, reward = names[0], format_signed(tile.reward or 0)
        if len(names) > 1:
            cells = _(", ").join(names[:_MAX_NAMED_TARGETS]) + "…" * (
                len(names) > _MAX_NAMED_TARGETS
            )
            name = _("one of {cells}, at random", cells=cells)
        sentences.append(
            _("The {reward} tile sends the agent to {cell}.", reward=reward, cell=name)
        )
    return sentences
