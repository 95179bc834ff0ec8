"""Dyna-Q in mazes, with the book's model of the latest outcome."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...learning.agents.dyna_q import DynaQ
from ...learning.training import TrainingSession
from ...model.arrays import Array
from ...worlds.presets import preset
from ...worlds.world import World
from .averaging import Progress, average_runs, count_episodes

GAMMA, EPSILON, MODEL_WINDOW = 0.95, 0.1, 1
MAZE_ALPHA, MAZE_EPISODES = 0.1, 50
CHANGE_ALPHA, CHANGE_PLANNING_STEPS, KAPPA = 1.0, 20, 0.001


class ChangingMaze(NamedTuple):
    before: World
    after: World
    change_time: int
    end_time: int


def _build_maze(wall: str) -> World:
    return World(("........G", "." * 9, "." * 9, wall, "." * 9, "...S....."), gamma=GAMMA)


BLOCKING_MAZE = ChangingMaze(_build_maze("########."), _build_maze(".########"), 1000, 3000)
SHORTCUT_MAZE = ChangingMaze(BLOCKING_MAZE.after, _build_maze(".#######."), 3000, 6000)
_create_agent = partial(DynaQ, gamma=GAMMA, epsilon=EPSILON, model_window=MODEL_WINDOW)


def run_dyna_maze(runs: int = 30, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.2: steps in each episode for n planning steps.

    As in the book, it omits the first episode, which is a random walk for every n.
    """
    mdp, episodes = preset("dyna-maze").mdp, range(2, MAZE_EPISODES + 1)

    def measure_run(n: int, seed: int) -> list[int]:
        agent = _create_agent(mdp, alpha=MAZE_ALPHA, planning_steps=n)
        session = TrainingSession(agent, mdp, seed, max_steps=100_000)
        session.run_episode()
        return [session.run_episode().step_count for _ in episodes]

    return average_runs(
        {f"n = {n}": partial(measure_run, n) for n in (0, 5, 50)}, episodes, runs, seed
    )


def run_blocking_maze(runs: int = 20, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.4: cumulative reward against time steps, in a maze whose gap moves."""
    return _compare_in_changing_maze(BLOCKING_MAZE, runs, seed)


def run_shortcut_maze(runs: int = 10, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.5: cumulative reward against time steps, in a maze where a shortcut opens."""
    return _compare_in_changing_maze(SHORTCUT_MAZE, runs, seed)


def _compare_in_changing_maze(maze: ChangingMaze, runs: int, seed: int) -> Iterator[Progress]:
    mdp, times = maze.before.mdp, np.arange(0, maze.end_time + 1, 25)

    def measure_run(kappa: float, seed: int) -> Array:
        agent = _create_agent(
            mdp, alpha=CHANGE_ALPHA, planning_steps=CHANGE_PLANNING_STEPS, exploration_bonus=kappa
        )
        session = TrainingSession(agent, mdp, seed, max_steps=maze.change_time)
        return count_episodes(session, times, (maze.change_time, maze.after.mdp))  # reward 1 each

    measurements = {"Dyna-Q": partial(measure_run, 0.0), "Dyna-Q+": partial(measure_run, KAPPA)}
    return average_runs(measurements, times, runs, seed, {"change_time": maze.change_time})
