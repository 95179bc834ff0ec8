"""The learning experiments of Sutton & Barto (second edition), as iterators of `Progress`."""

from collections.abc import Callable, Iterator

from .averaging import Curve, Progress
from .control import run_cliff_walking, run_windy_gridworld
from .dyna import run_blocking_maze, run_dyna_maze, run_shortcut_maze
from .prediction import run_n_step_td, run_random_walk

EXPERIMENTS: dict[str, Callable[..., Iterator[Progress]]] = {
    "example-6-2": run_random_walk,
    "example-6-5": run_windy_gridworld,
    "example-6-6": run_cliff_walking,
    "figure-7-2": run_n_step_td,
    "figure-8-2": run_dyna_maze,
    "figure-8-4": run_blocking_maze,
    "figure-8-5": run_shortcut_maze,
}

__all__ = ["EXPERIMENTS", "Curve", "Progress"]
