"""What a program is run on: a world and parameters, the user's or the checker's own."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from ...learning.training import get_default_max_steps
from ...markov.evaluation import uniform_policy
from ...model.arrays import Array
from ...model.mdp import Outcome
from ...validation import check_integer, check_minimum, check_unit_interval, format_value
from ...worlds.motion import Slip
from ...worlds.tiles import Tile
from ...worlds.world import World

PARAMETERS = {
    "policy_evaluation": ("P", "policy", "gamma", "theta"),
    "value_iteration": ("P", "gamma", "theta"),
    "policy_iteration": ("P", "gamma", "theta"),
    "monte_carlo_prediction": ("env", "V", "policy", "gamma", "episodes"),
    "td_prediction": ("env", "V", "policy", "gamma", "alpha", "episodes"),
    "sarsa": ("env", "Q", "gamma", "alpha", "epsilon", "episodes"),
    "q_learning": ("env", "Q", "gamma", "alpha", "epsilon", "episodes"),
}
LEARNERS = tuple(name for name, parameters in PARAMETERS.items() if "env" in parameters)


def check_algorithm(algorithm: str, names: tuple[str, ...] = tuple(PARAMETERS)) -> None:
    if algorithm not in names:
        raise ValueError(
            f"algorithm must be one of {', '.join(names)}, not {format_value(algorithm)}."
        )


@dataclass(frozen=True)
class ProgramSetup:
    """The arguments of one run. An algorithm reads only those of its `PARAMETERS`.

    Attributes:
        max_steps: Truncates an episode. By default as in `TrainingSession`.
        is_randomized: Whether the evaluated policy and the first table come from `seed`, so that
            no two actions look alike. Otherwise they are the uniform policy and zeros.
    """

    algorithm: str
    world: World
    gamma: float
    alpha: float = 0.5
    epsilon: float = 0.1
    theta: float = 1e-4
    episodes: int = 100
    seed: int = 0
    max_steps: int | None = None
    is_randomized: bool = False

    def __post_init__(self) -> None:
        check_algorithm(self.algorithm)
        for name in ("gamma", "alpha", "epsilon"):
            check_unit_interval(name, getattr(self, name))
        check_minimum("theta", self.theta, is_finite=True, is_strict=True)
        check_integer("episodes", self.episodes)
        check_integer("seed", self.seed, minimum=0)
        check_integer("max_steps", self.get_max_steps())

    @property
    def is_learner(self) -> bool:
        return self.algorithm in LEARNERS

    @property
    def column_count(self) -> int:
        """Of the program's table: A for Q, and 1 for V."""
        return self.world.mdp.actions if "Q" in PARAMETERS[self.algorithm] else 1

    def get_max_steps(self) -> int:
        return get_default_max_steps(self.world.mdp) if self.max_steps is None else self.max_steps

    def build_policy(self) -> Array | None:
        """(S, A): the policy to evaluate, or None if the algorithm has none."""
        if "policy" not in PARAMETERS[self.algorithm]:
            return None
        policy = uniform_policy(self.world.mdp)
        if self.is_randomized:  # 0, 1, … A − 1 parts, in another order in each state
            parts = np.broadcast_to(np.arange(policy.shape[1]), policy.shape)
            policy = parts[0][self._draw_numbers(policy.shape).argsort(axis=1)] / parts[0].sum()
        return np.array(policy)

    def list_outcomes(self, state: int, action: int) -> list[Outcome]:
        """P[state][action]. If `is_randomized`, a next state can repeat, as in FrozenLake's P."""
        mdp = self.world.mdp
        if not self.is_randomized:
            return mdp.get_outcomes(state, action)
        return [
            Outcome(p, mdp.next_state.item(m), mdp.reward.item(m), mdp.terminated.item(m))
            for p, m in sorted(mdp.moves.list_moves(state, action), reverse=True)
        ]

    def build_table(self) -> Array:
        """(S, columns): a learner's first table. It is 0 in terminal states, as the book's is."""
        mdp = self.world.mdp
        table = np.zeros((mdp.states, self.column_count))
        if self.is_randomized and self.algorithm != "monte_carlo_prediction":
            table += np.round(4 * self._draw_numbers(table.shape) - 2, 2) * mdp.active_mask[:, None]
        return table

    def _draw_numbers(self, shape: tuple[int, ...]) -> Array:
        return np.random.RandomState(self.seed).random_sample(shape)  # equal in every numpy

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"world": self.world.dumps()}

    @staticmethod
    def from_json(data: dict[str, Any]) -> ProgramSetup:
        values: dict[str, Any] = data | {"world": World.parse(data["world"])}
        return ProgramSetup(**values)


@cache
def list_checker_setups(algorithm: str) -> tuple[ProgramSetup, ...]:
    """Runs in which every known mistake changes a number.

    The slip is asymmetric, so that the order of outcomes matters, and lets every policy terminate.
    The first world has both signs of reward. In the second all values are negative, and γ is small
    enough to decide between near and distant rewards. Its last state is terminal, so a Δ that is
    read from that state alone stops the program at once.
    """
    slip = Slip(left=0.25, right=0.125, back=0.125)
    tiles = {"G": Tile("terminal", 10.0), "H": Tile("terminal", -10.0)}
    mixed = World(("...G", ".#.H", "S..."), tiles, gamma=0.9, step=-1.0, slip=slip)
    tiles = {
        "G": Tile("terminal", -1.0),
        "H": Tile("terminal", -6.0),
        "a": Tile("floor", -1.5),
        "b": Tile("floor", -4.0),
    }
    costly = World(("H.Sa", ".a.b", "a.bG"), tiles, gamma=0.6, step=-2.0, slip=slip)
    # Monte Carlo needs complete episodes, and the others must meet a time limit.
    episodes, max_steps = (50, 1000) if algorithm == "monte_carlo_prediction" else (120, 10)
    return tuple(
        ProgramSetup(algorithm, world, world.gamma, alpha, 0.3, 1e-4, episodes, 0, max_steps, True)
        for world, alpha in ((mixed, 0.25), (costly, 0.4))
    )
