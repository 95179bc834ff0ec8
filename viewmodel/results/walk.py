"""An agent's way over the map, with its falls: into a hole, or off a cliff that sends it back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import dist

import numpy as np

from ...engine import Episode, Transition
from ...engine.analysis.programs.playback import RecordedFrame
from ...engine.worlds.world import World


class FallFinder:
    def __init__(self, world: World) -> None:
        self.world, width = world, world.shape[1]
        symbols = "".join(world.rows)
        # A cliff is known by its reward and its target, so it needs a reward of its own.
        tiles = {
            symbol: tile
            for symbol, tile in world.legend.items()
            if tile.to and symbol in symbols and (tile.reward or 0) < min(world.step, 0)
        }
        self._cliff_states = [state for state, symbol in enumerate(symbols) if symbol in tiles]
        self._outcomes = {
            (int(row) * width + int(column), tile.reward)
            for tile in tiles.values()
            for row, column in np.reshape(tile.to or (), (-1, 2))
        }
        self.is_possible = bool(tiles) or "hole" in map(world.get_role, set(symbols))

    def count_falls(self, episode: Episode | RecordedFrame) -> int:
        steps = zip(episode.path[1:], episode.rewards, strict=True) if self._outcomes else ()
        is_in_hole = episode.terminated and not self.world.mdp.goal[episode.path[-1]]
        return sum(step in self._outcomes for step in steps) + is_in_hole

    def find_cell(self, step: Transition) -> int | None:
        """The hole or the cliff's cell into which the step fell, if it did."""
        if step.terminated and not self.world.mdp.goal[step.next_state]:
            return step.next_state
        if (step.next_state, step.reward) not in self._outcomes:
            return None
        width, direction = self.world.shape[1], self.world.action_directions[step.action]
        aim = np.add(divmod(step.state, width), np.multiply(direction, 0.4))
        return min(self._cliff_states, key=lambda state: dist(divmod(state, width), aim))

    def count_crossings(self, episodes: Iterable[Episode]) -> Counter[tuple[int, int]]:
        """For each pair of cells, the episodes that stepped between them without a fall."""
        counts = Counter[tuple[int, int]]()
        for episode in episodes:
            steps = zip(pairwise(episode.path), episode.rewards, strict=True)
            moves = (move for move, reward in steps if (move[1], reward) not in self._outcomes)
            counts.update({(min(move), max(move)) for move in moves if move[0] != move[1]})
        return counts

    def trace_walk(
        self, start: int, steps: Sequence[Transition | None]
    ) -> tuple[list[int], list[int], list[int]]:
        """The cells in order; the indices of those fallen into; and their count after each step."""
        cells, falls, lengths = [start], [], []
        for step in steps:
            if step:
                cells += [step.state] * (cells[-1] != step.state)  # back from a cliff
                fall = self.find_cell(step)
                falls += [len(cells)] * (fall is not None)
                cells.append(step.next_state if fall is None else fall)
            lengths.append(len(cells))
        return cells, falls, lengths
