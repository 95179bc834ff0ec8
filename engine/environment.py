"""Any world as a Gymnasium environment. Only this and `programs/` import Gymnasium."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from .drawing.theme import COLORS, get_tile_color, split_channels
from .learning.checks import check_index
from .learning.sampler import Sampler
from .learning.trial import Trial, sample_episodes
from .model.arrays import Array
from .model.mdp import Outcome
from .validation import check_integer, format_value
from .worlds.presets import preset
from .worlds.world import World

ENVIRONMENT_ID = "gridsweep/World-v0"
RENDER_MODES = ("ansi", "rgb_array")


class WorldEnv(gymnasium.Env[int, int]):
    """Observations are states, row · width + column. Actions index `world.action_names`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: World | str = "three-routes", render_mode: str | None = None) -> None:
        """`world` is a World, or the name of a preset."""
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f'render_mode must be "ansi" or "rgb_array", not {render_mode!r}.')
        self.world, self.render_mode = _resolve_world(world), render_mode
        mdp = self.world.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.states)
        self.action_space = gymnasium.spaces.Discrete(mdp.actions)
        self.initial_state_distrib, self.goal_states = mdp.start.copy(), mdp.goal.copy()
        self._sampler, self._action_count = Sampler(mdp), mdp.actions
        self.s = int(mdp.start.argmax())

    @cached_property
    def P(self) -> dict[int, dict[int, list[Outcome]]]:  # noqa: N802
        """P[s][a] = [(probability, next_state, reward, terminated), …], as in FrozenLake."""
        mdp = self.world.mdp
        return {
            s: {a: mdp.get_outcomes(s, a) for a in range(mdp.actions)} for s in range(mdp.states)
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Begin an episode, and return its first state and an empty info. `options` is ignored."""
        super().reset(seed=seed)
        self.s = self._sampler.sample_start(self.np_random.random())
        return self.s, {}

    def step(self, action: int | Array) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Returns (next state, reward, terminated, False, {}). A bad `action` raises ValueError."""
        index = action[()] if isinstance(action, np.ndarray) else action  # Discrete allows 0-d
        check_index("action", index, self._action_count)
        uniform = self.np_random.random()
        self.s, reward, terminated = self._sampler.sample_step(self.s, int(index), uniform)
        return self.s, reward, terminated, False, {}

    def render(self) -> str | Array | None:
        row, column = divmod(self.s, self.world.shape[1])
        if self.render_mode == "ansi":
            rows, line = list(self.world.rows), self.world.rows[row]
            rows[row] = f"{line[:column]}\x1b[7m{line[column]}\x1b[0m{line[column + 1 :]}"
            return "\n".join(rows) + "\n"
        return self._render_image(row, column) if self.render_mode == "rgb_array" else None

    def _render_image(self, row: int, column: int) -> Array:
        world, cell_size = self.world, max(4, min(48, 640 // max(self.world.shape)))
        floors = {"floor": COLORS["zero"], "start": COLORS["line"], "ice": COLORS["ice"]}
        fills = (
            get_tile_color(t.role, t.reward) or floors["ice" if t.slip else t.role]
            for t in world.layout.tiles
        )
        palette = np.array(list(map(split_channels, fills)), np.uint8)
        image = palette[world.cells.reshape(world.shape)].repeat(cell_size, 0).repeat(cell_size, 1)
        image[::cell_size] = image[:, ::cell_size] = split_channels(COLORS["background"])
        ink, half = split_channels(COLORS["ink"]), max(cell_size // 24, 1)
        for wall_row, wall_column, side in world.walls:
            bottom, right = (wall_row + 1) * cell_size, (wall_column + 1) * cell_size
            height, width = (cell_size, 0) if side == "right" else (0, cell_size)
            image[
                max(bottom - height - half, 0) : bottom + half,
                max(right - width - half, 0) : right + half,
            ] = ink
        offset = np.arange(cell_size) - (cell_size - 1) / 2
        disc = np.hypot(offset[:, None], offset) < cell_size / 3
        cell = image[row * cell_size :, column * cell_size :][:cell_size, :cell_size]
        cell[disc] = split_channels(COLORS["inspected"])
        return image


def try_policy(
    world: World | str,
    policy: ArrayLike,
    episodes: int = 500,
    max_steps: int = 100,
    seed: int = 0,
    *,
    gamma: float | None = None,
    progress_callback: Callable[[int], object] | None = None,
) -> Trial:
    """Sample episodes of a policy in a world.

    Args:
        world: A `World`, or the name of a preset.
        policy: (S, A) probabilities, or (S,) action numbers.
        episodes: The number of episodes.
        max_steps: The number of steps after which an episode is truncated.
        seed: One seed gives one result.
        gamma: The discount factor of the returns; by default the world's.
        progress_callback: Receives the number of finished episodes, after each.

    Returns:
        A `Trial`, with `.share(ending)`, `.estimate_return()` and each episode's `.returns`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    world, trial = _resolve_world(world), Trial()
    gamma = world.gamma if gamma is None else gamma
    check_integer("episodes", episodes)
    for episode in islice(
        sample_episodes(world.mdp, policy, gamma, max_steps, seed), int(episodes)
    ):
        trial.add_episode(episode)
        if progress_callback:
            progress_callback(len(trial.returns))
    return trial


def _resolve_world(world: World | str) -> World:
    if not isinstance(world, World | str):
        raise ValueError(f"world must be a World or a preset's name, not {format_value(world)}.")
    return preset(world) if isinstance(world, str) else world


if ENVIRONMENT_ID not in gymnasium.registry:
    gymnasium.register(ENVIRONMENT_ID, entry_point=f"{__name__}:WorldEnv")
