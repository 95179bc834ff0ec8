"""Every rule that an exercise needs, and none that is off, as sentences."""

from collections.abc import Iterator

import numpy as np

from ...engine.analysis.exercises import Exercise
from ...engine.analysis.exercises.episodes import EpisodeExercise, UpdateExercise
from ...engine.worlds.motion import Slip
from ...engine.worlds.world import World
from ..messages import _
from .notation import format_actions, format_cells, format_given, format_probability


def list_rules(exercise: Exercise) -> list[str]:
    world = exercise.world
    rules = [
        _("A cell is written as (row, column)."),
        _("The discount factor is γ = {gamma}.", gamma=format_given(exercise.gamma)),
    ]
    if not isinstance(exercise, EpisodeExercise):
        return [*rules, *list_world_rules(world)]
    if isinstance(exercise, UpdateExercise):
        rules.append(_("The step size is α = {alpha}.", alpha=format_given(exercise.alpha)))
    # A listed episode shows where each move ends, so it needs no probabilities.
    if any(world.get_slip(symbol).total for symbol in set("".join(world.rows))):
        rules.append(_("A move can slip, so s′ is not always in the direction of the action."))
    if any(world.wind):
        rules.append(_("Wind can push the agent, so s′ is not always next to s."))
    if any(tile.role == "jump" for tile in world.layout.list_tiles()):
        rules.append(_("A jump cell puts the agent in another cell, which is then s′."))
    if not exercise.episode[-1].terminated:
        rules.append(_("The episode is cut off after the last step that is listed."))
    elif isinstance(exercise, UpdateExercise):
        rules.append(_("After the episode ends, the next value is 0."))
    return rules


def list_world_rules(world: World) -> list[str]:
    return [*_list_motion_rules(world), *_list_reward_rules(world)]


def _list_slip_rules(slip: Slip, angle: int) -> Iterator[str]:
    if slip.total:
        intended = format_probability(round(1 - slip.total, 15))
        yield _("A move goes as intended with probability {p}.", p=intended)
    left, right, back, none = map(format_probability, slip)
    if slip.left and slip.left == slip.right:
        yield _("It turns {angle}° to each side with probability {p} each.", angle=angle, p=left)
    else:
        if slip.left:
            yield _(
                "It turns {angle}° counter-clockwise with probability {p}.", angle=angle, p=left
            )
        if slip.right:
            yield _("It turns {angle}° clockwise with probability {p}.", angle=angle, p=right)
    if slip.back:
        yield _("It goes the opposite way with probability {p}.", p=back)
    if slip.none:
        yield _("With probability {p}, the agent makes no move of its own.", p=none)


def _list_motion_rules(world: World) -> Iterator[str]:
    has_wind, angle, own_slips = any(world.wind), 360 // world.moves, dict[Slip, list[int]]()
    yield _("The actions are {actions}.", actions=format_actions(world, range(world.mdp.actions)))
    yield from _list_slip_rules(world.slip_probabilities, angle)
    for state, symbol in enumerate("".join(world.rows)):
        if (slip := world.get_slip(symbol)) != world.slip_probabilities:
            own_slips.setdefault(slip, []).append(state)
    for slip, states in own_slips.items():
        cells = format_cells(world, *states)
        if not slip.total:
            yield _("A move from {cells} never slips.", cells=cells)
            continue
        yield _(
            "These cells are ice, with their own rule for a move from them: {cells}.", cells=cells
        )
        yield from _list_slip_rules(slip, angle)
    if has_wind:
        yield _(
            "The wind of the column where a step starts is added to the move. "
            "From column 0 on, it pushes the agent up by this many cells: {wind}.",
            wind=", ".join(map(format_given, world.wind)),
        )
    if has_wind and world.wind_noise:
        noise = format_probability(world.wind_noise / 2)
        yield _(
            "A wind other than 0 is one cell stronger, or weaker, with probability {p} each.",
            p=noise,
        )
    if world.stay:
        yield (
            _("The action • makes no move, and never slips.")
            if world.slip_probabilities.total or own_slips
            else _("The action • makes no move.")
        )
    if world.stay and has_wind:
        yield _("Wind acts on it too.") if world.stay == "drift" else _("Wind does not act on it.")
    if has_walls := any(tile.role == "wall" for tile in world.layout.list_tiles()):
        yield _("The hatched cells are walls.")
    if world.walls:
        yield _("A thick line between two cells is a wall, from both sides.")
    if has_wind or world.moves == 8:
        yield _(
            "The agent goes sideways first, and then up or down by the net number of cells. "
            "Each part stops before a wall or the edge. Only the cell where the agent ends counts. "
            "A move is blocked if it should change the cell and does not."
        )
    elif has_walls or world.walls:
        yield _("A move into a wall or off the map is blocked: the agent stays in its cell.")
    else:
        yield _("A move off the map is blocked: the agent stays in its cell.")


def _list_reward_rules(world: World) -> Iterator[str]:
    is_on_entry, terminals, has_floor_reward = world.pay == "enter", [], False
    if is_on_entry:
        yield _("A step's reward is that of the cell where the move ends.")
    else:
        yield _("A step's reward is that of the cell where the move starts.")
    yield _("An ordinary cell has the reward {reward}.", reward=format_given(world.step))
    for index, tile in enumerate(world.layout.tiles):
        states = np.flatnonzero(world.cells == index).tolist()
        is_floor, reward = tile.role in ("floor", "start"), world.get_reward(tile.symbol)
        if not states or tile.role == "wall" or (is_floor and tile.reward is None):
            continue
        cells, has_floor_reward = format_cells(world, *states), has_floor_reward or is_floor
        yield _("The reward is {reward} for {cells}.", reward=format_given(reward), cells=cells)
        if tile.targets:
            target = format_cells(world, *tile.targets)
            if len(tile.targets) > 1:
                target = _("one of {cells}, each with equal probability", cells=target)
            if is_on_entry:
                yield _(
                    "A move that ends there puts the agent in {cell}, which is then s′.",
                    cell=target,
                )
            else:
                yield _("Any action there puts the agent in {cell}.", cell=target)
        elif not is_floor:
            terminals += states
    if is_on_entry and (world.bump or has_floor_reward):
        blocked = format_given(world.step + world.bump)
        yield _("A blocked move has the reward {reward} instead.", reward=blocked)
    elif world.bump:
        yield _("A blocked move adds {reward} to the reward.", reward=format_given(world.bump))
    cells = format_cells(world, *sorted(terminals))
    if terminals and is_on_entry:
        yield _(
            "Entering a terminal cell ends the episode, so its value is 0: {cells}.", cells=cells
        )
    elif terminals:
        yield _(
            "In {cells}, any action gives the cell's reward and ends the episode. "
            "A move into such a cell uses its given value, as for any other cell.",
            cells=cells,
        )
