"""Dyna-Q in mazes, with ε = 0.1, γ = 0.95, and the book's model of the latest outcome."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...learning.agents.dyna_q import DynaQ
from ...learning.training import TrainingSession
from ...model.arrays import Array
from ...worlds.presets import preset
from ...worlds.world import World
from .averaging import Progress, average_runs, count_episodes

GAMMA = 0.95
GAP_RIGHT, GAP_LEFT, BOTH_GAPS = "########.", ".########", ".#######."


def run_dyna_maze(runs: int = 30, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.2: steps in each episode for n planning steps, with α = 0.1.

    As in the book, it omits the first episode, which is a random walk for every n.
    """
    mdp, episodes = preset("dyna-maze").mdp, range(2, 51)

    def measure_run(n: int, seed: int) -> list[int]:
        agent = DynaQ(mdp, GAMMA, 0.1, planning_steps=n, model_window=1)
        session = TrainingSession(agent, mdp, seed, max_steps=100_000)
        session.run_episode()
        return [session.run_episode().step_count for _ in episodes]

    return average_runs(
        {f"n = {n}": partial(measure_run, n) for n in (0, 5, 50)}, episodes, runs, seed
    )


def run_blocking_maze(runs: int = 20, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.4: cumulative reward against time steps. The gap moves after 1,000 steps."""
    return _compare_in_changing_maze(GAP_RIGHT, GAP_LEFT, 1000, 3000, runs, seed)


def run_shortcut_maze(runs: int = 10, seed: int = 0) -> Iterator[Progress]:
    """Figure 8.5: cumulative reward against time steps. A shortcut opens after 3,000 steps."""
    return _compare_in_changing_maze(GAP_LEFT, BOTH_GAPS, 3000, 6000, runs, seed)


def _compare_in_changing_maze(
    wall: str, new_wall: str, change_time: int, end_time: int, runs: int, seed: int
) -> Iterator[Progress]:
    """With α = 1, 20 planning steps and κ = 0.001."""
    mdp, new_mdp = build_maze(wall).mdp, build_maze(new_wall).mdp
    times = np.arange(0, end_time + 1, 25)

    def measure_run(kappa: float, seed: int) -> Array:
        agent = DynaQ(mdp, GAMMA, 1.0, planning_steps=20, exploration_bonus=kappa, model_window=1)
        session = TrainingSession(agent, mdp, seed, max_steps=change_time)
        return count_episodes(session, times, (change_time, new_mdp))  # reward 1 each

    measurements = {"Dyna-Q": partial(measure_run, 0.0), "Dyna-Q+": partial(measure_run, 0.001)}
    return average_runs(measurements, times, runs, seed, {"change_time": change_time})


def build_maze(wall: str) -> World:
    return World(("........G", "." * 9, "." * 9, wall, "." * 9, "...S....."), gamma=GAMMA)
