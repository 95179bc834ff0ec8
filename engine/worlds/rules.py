"""The transition rules of a world, which turn its cells and moves into an MDP."""

import numpy as np

from ..model.arrays import Array
from ..model.layout import GridLayout
from ..model.mdp import MDP
from .motion import Move


def build_mdp(
    layout: GridLayout,
    *,
    rewards: list[float],
    moves: list[Move],
    probability: Array,
    step: float,
    bump: float,
    pay: str,
) -> MDP:
    """`rewards` has an entry for each of the layout's tiles."""
    cells, wind, roles = layout.cells, layout.wind, [tile.role for tile in layout.tiles]
    jump_targets = [-1 if tile.target is None else tile.target for tile in layout.tiles]
    states, tile_indices = np.arange(cells.size), cells.ravel()

    def has_role(*names: str) -> Array:
        return np.array([role in names for role in roles]).take(tile_indices)

    floor, wall, terminal = has_role("floor", "start"), has_role("wall"), has_role("goal", "hole")
    cell_reward = np.array(rewards).take(tile_indices)
    jump_target = np.array(jump_targets).take(tile_indices)
    after_jump = np.where(jump_target < 0, states, jump_target)

    destination, blocked = _compute_destinations(wall.reshape(cells.shape), moves, wind)
    if pay == "enter":
        next_state, terminated = after_jump[destination], terminal[destination] | ~floor
        reward = np.where(blocked, step + bump, cell_reward[destination]) * floor
        np.copyto(next_state, states, where=~floor)
    else:
        next_state = np.where(floor, destination, after_jump)
        terminated = np.broadcast_to(wall | terminal, next_state.shape)
        reward = (cell_reward + bump * (blocked & floor)) * ~wall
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
    )


def _compute_destinations(
    wall: Array, moves: list[Move], wind_by_column: tuple[int, ...]
) -> tuple[Array, Array]:
    """The cell in which each move ends, and whether it was blocked. Both are (M, S).

    A move goes sideways first, and then vertically until a wall or the edge stops it.
    """
    height, width = wall.shape
    row, column = np.indices(wall.shape, dtype=np.int32)
    state = row * width + column
    min_row = np.maximum.accumulate(np.where(wall, row + 1, 0), axis=0)
    max_row = np.minimum.accumulate(np.where(wall, row - 1, height - 1)[::-1], axis=0)[::-1]
    wind = np.array(wind_by_column or 0, np.int32)

    destination = np.empty((len(moves), height, width), np.intp)
    blocked = np.empty(destination.shape, bool)
    for m, ((down, right), gust) in enumerate(moves):
        net_down = down if gust is None else down - wind - gust * np.sign(wind)
        neighbour = row * width + np.clip(column + right, 0, width - 1)
        neighbour = np.where(wall.take(neighbour), state, neighbour)
        new_row = np.clip(row + net_down, min_row.take(neighbour), max_row.take(neighbour))
        destination[m] = np.where(wall, state, neighbour + (new_row - row) * width)
        blocked[m] = (destination[m] == state) & ((right != 0) | (net_down != 0))
    return destination.reshape(len(moves), -1), blocked.reshape(len(moves), -1)
