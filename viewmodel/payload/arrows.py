"""An action's outcomes, as arrows on the board and in words."""

from ...engine.analysis.routes import get_intended_move
from ...engine.model.mdp import MDP, Outcome
from ...engine.worlds.world import World
from ..formatting import format_cell_name
from ..messages import N_, _, translate_text
from .inspector import format_probability
from .picture import ACTIONS
from .types import Arrow


def build_arrow(world: World, state: int, action: int, outcome: Outcome, label: str) -> Arrow:
    """A loop points at the side that blocked the move: the action's own, or else a slip's."""
    mdp, directions = world.mdp, world.action_directions
    blocked = [
        other
        for other in range(mdp.actions)
        if mdp.next_state.item(get_intended_move(mdp, state, other)) == state
    ]
    row, column = directions[action]
    alignments = {a: directions[a][0] * row + directions[a][1] * column for a in blocked}
    side = directions[
        action if action in blocked else max(blocked, key=alignments.__getitem__, default=action)
    ]
    return Arrow(
        source=state,
        target=outcome.next_state,
        direction=side if any(side) else (1, 1),
        label=label,
        weight=float(outcome.probability),
        isCurrent=True,
    )


def list_outcome_arrows(
    world: World, state: int, action: int, mdp: MDP | None = None
) -> list[Arrow]:
    """Each is labelled with its probability in `mdp`, which is by default the world's."""
    return [
        build_arrow(world, state, action, outcome, format_probability(outcome.probability))
        for outcome in (mdp or world.mdp).get_outcomes(state, action)
    ]


def describe_outcome(world: World, state: int, outcome: Outcome, is_slip: bool) -> str:
    width, target = world.shape[1], outcome.next_state
    if outcome.terminated and target == state:
        return _("ends the episode")
    if outcome.terminated:
        return _("reaches a goal") if world.mdp.goal[target] else _("falls into a hole")
    if any(target in tile.targets[1:] for tile in world.layout.tiles):  # it may be a jump's choice
        return _("lands on {cell}", cell=format_cell_name(target, width))
    if target == state:
        return _("slips, and stays") if is_slip and not any(world.wind) else _("stays")
    offset = find_offset(world, state, target)
    if offset not in world.action_directions or any(world.wind):
        return _("lands on {cell}", cell=format_cell_name(target, width))
    name = translate_text(ACTIONS[world.action_names[world.action_directions.index(offset)]][0])
    return _(N_("slips {direction}") if is_slip else N_("moves {direction}"), direction=name)


def has_slipped(world: World, state: int, action: int, next_state: int) -> bool:
    """A jump that lands on another of its targets is no slip."""
    intended = world.mdp.next_state.item(get_intended_move(world.mdp, state, action))
    landings = (set(tile.targets) for tile in world.layout.tiles)
    return next_state != intended and not any({intended, next_state} <= one for one in landings)


def find_offset(world: World, state: int, target: int) -> tuple[int, int]:
    (row, column), (to_row, to_column) = (divmod(s, world.shape[1]) for s in (state, target))
    return to_row - row, to_column - column
