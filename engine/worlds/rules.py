"""The transition rules of a world, which turn its cells and moves into an MDP."""

from functools import cache

import numpy as np

from ..model.arrays import Array
from ..model.layout import GridLayout
from ..model.mdp import MDP
from .motion import Direction, Move, couple_outcomes


def build_mdp(
    layout: GridLayout,
    *,
    rewards: list[float],
    slip_indices: list[int],
    moves: list[Move],
    probability: Array,
    step: float,
    bump: float,
    pay: str,
) -> MDP:
    """For each of the layout's tiles, `rewards` has its reward, and `slip_indices` the index of
    its direction in a move.
    """
    cells, roles = layout.cells, [tile.role for tile in layout.tiles]
    states, tile_indices = np.arange(cells.size), cells.ravel()

    def has_role(*names: str) -> Array:
        return np.array([role in names for role in roles]).take(tile_indices)

    floor, wall, terminal = has_role("floor", "start"), has_role("wall"), has_role("goal", "hole")
    cell_reward = np.array(rewards).take(tile_indices)
    slip_index = np.array(slip_indices).take(tile_indices)
    destination, blocked = _compute_destinations(
        layout, wall.reshape(cells.shape), moves, slip_index
    )
    if pay == "enter":
        terminated = terminal[destination] | ~floor
        reward = np.where(blocked, step + bump, cell_reward[destination]) * floor
    else:
        terminated = np.broadcast_to(wall | terminal, destination.shape)
        reward = (cell_reward + bump * (blocked & floor)) * ~wall

    # Each move is repeated for each landing, which is one choice of a target for every jump.
    landings, next_states = list_landings(layout), []
    for targets, _ in landings:
        jump_target = np.array(targets).take(tile_indices)
        after_jump = np.where(jump_target < 0, states, jump_target)
        if pay == "enter":
            next_states.append(np.where(floor, after_jump[destination], states))
        else:
            next_states.append(np.where(floor, destination, after_jump))
    next_state, rule_index = next_states[0], slip_index
    if len(landings) > 1:
        rule_index = 2 * slip_index + np.not_equal(next_states, next_state).any(axis=(0, 1))
        probability = np.hstack([probability * share for _, share in landings])
        next_state = np.vstack(next_states)
        terminated, reward = (np.tile(array, (len(landings), 1)) for array in (terminated, reward))
    reward += 0.0  # no negative zeros

    is_start = has_role("start") if has_role("start").any() else floor
    start, goal = is_start / max(is_start.sum(), 1), has_role("goal")
    for array in (probability, next_state, terminated, reward, start, floor, goal):
        array.flags.writeable = False  # a World caches its MDP, and presets are shared
    return MDP(
        probability=probability,
        next_state=next_state,
        terminated=terminated,
        reward=reward,
        start=start,
        decision_mask=floor,
        goal=goal,
        shape=cells.shape,
        step_reward=float(step),
        layout=layout,
        rule_index=rule_index,
    )


def list_landings(layout: GridLayout) -> list[tuple[tuple[int, ...], float]]:
    """The target of each tile, which is −1 if it is no jump, and the probability of that choice."""
    targets = [
        tile.targets if tile.targets and index in layout.cells else (-1,)
        for index, tile in enumerate(layout.tiles)
    ]
    if max(map(len, targets)) == 1:
        return [(tuple(target for (target,) in targets), 1.0)]
    return couple_outcomes([[(target, 1 / len(one)) for target in one] for one in targets])


def _compute_destinations(
    layout: GridLayout, wall: Array, moves: list[Move], slip_index: Array
) -> tuple[Array, Array]:
    """The cell in which each move ends, and whether it was blocked. Both are (M, S).

    A move goes sideways first, and then vertically until a wall or the edge stops it.
    """
    height, width = wall.shape
    row, column = np.indices(wall.shape, dtype=np.int32)
    state = row * width + column
    thin = {"right": np.zeros(wall.shape, bool), "down": np.zeros(wall.shape, bool)}
    for wall_row, wall_column, side in layout.walls:
        thin[side][wall_row, wall_column] = True
    top = np.where(wall, row + 1, row * np.roll(thin["down"], 1, axis=0))
    bottom = np.where(wall, row - 1, np.where(thin["down"], row, height - 1))
    min_row = np.maximum.accumulate(top, axis=0)
    max_row = np.minimum.accumulate(bottom[::-1], axis=0)[::-1]
    wind = np.array(layout.wind or 0, np.int32)

    @cache
    def follow_direction(direction: Direction, gust: int | None) -> tuple[Array, Array]:
        down, right = direction
        net_down = down if gust is None else down - wind - gust * np.sign(wind)
        neighbour = row * width + np.clip(column + right, 0, width - 1)
        is_closed = wall.take(neighbour) | thin["right"].take(np.minimum(state, neighbour))
        neighbour = np.where(is_closed, state, neighbour)
        new_row = np.clip(row + net_down, min_row.take(neighbour), max_row.take(neighbour))
        end = np.where(wall, state, neighbour + (new_row - row) * width)
        return end.ravel(), ((end == state) & ((right != 0) | (net_down != 0))).ravel()

    destination = np.empty((len(moves), wall.size), np.intp)
    blocked = np.empty(destination.shape, bool)
    for m, (directions, gust) in enumerate(moves):
        destination[m], blocked[m] = follow_direction(directions[0], gust)
        for index, direction in enumerate(directions):
            if direction != directions[0]:
                for array, own in zip(
                    (destination, blocked), follow_direction(direction, gust), strict=True
                ):
                    np.copyto(array[m], own, where=slip_index == index)
    return destination, blocked
