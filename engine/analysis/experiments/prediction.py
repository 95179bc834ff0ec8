"""Prediction on random walks."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from ...learning.agent import PredictionAgent
from ...learning.agents.monte_carlo import MonteCarloPrediction
from ...learning.agents.td_prediction import TDPrediction
from ...learning.training import train_agent
from ...markov.evaluation import evaluate
from ...model.arrays import Array
from ...worlds.presets import preset
from ...worlds.tiles import Tile
from ...worlds.world import World
from .averaging import MAX_STEPS, Progress, average_runs

LONG_WALK = World((f"H{'.' * 9}S{'.' * 9}G",), {"H": Tile("terminal", -1.0)}, gamma=1.0)
WALK_EPISODES, WALK_INITIAL_VALUE, LONG_WALK_EPISODES = 100, 0.5, 10


class RandomWalk:
    """A corridor, under the policy that goes left or right with equal probability."""

    def __init__(self, world: World) -> None:
        self.mdp = world.mdp
        self.policy = np.tile([0.5, 0.0, 0.5, 0.0], (self.mdp.states, 1))
        self.exact_values = evaluate(self.mdp, self.policy, gamma=1)

    def measure_errors(self, agent: PredictionAgent, seed: int, episodes: int) -> Array:
        """The RMS error over the non-terminal states, after 0, 1, …, `episodes` episodes."""
        frames = islice(train_agent(agent, self.mdp, seed, max_steps=MAX_STEPS), episodes + 1)
        errors = np.array([agent.values for _ in frames]) - self.exact_values
        return np.sqrt(np.mean(errors[:, self.mdp.decision_mask] ** 2, axis=1))


def run_random_walk(runs: int = 100, seed: int = 0) -> Iterator[Progress]:
    """Example 6.2: RMS error against episodes, for TD(0) and every-visit Monte Carlo."""
    walk, episodes = RandomWalk(preset("random-walk")), WALK_EPISODES

    def measure_run(build_agent: Callable[..., PredictionAgent], seed: int) -> Array:
        agent = build_agent(walk.mdp, 1.0, initial=WALK_INITIAL_VALUE, policy=walk.policy)
        return walk.measure_errors(agent, seed, episodes)

    agents: dict[str, Callable[..., PredictionAgent]] = {}
    for alpha in (0.05, 0.1, 0.15):
        agents[f"TD(0), α = {alpha}"] = partial(TDPrediction, alpha=alpha)
    for alpha in (0.01, 0.02, 0.03, 0.04):
        agents[f"MC, α = {alpha}"] = partial(MonteCarloPrediction, alpha=alpha, first_visit=False)
    measurements = {name: partial(measure_run, build_agent) for name, build_agent in agents.items()}
    return average_runs(measurements, range(episodes + 1), runs, seed)


def run_n_step_td(runs: int = 15, seed: int = 0) -> Iterator[Progress]:
    """Figure 7.2: on the 19-state walk, the mean RMS error of the first episodes against α."""
    walk, alphas = RandomWalk(LONG_WALK), [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1]

    def measure_run(n: int, seed: int) -> list[float]:
        agents = (TDPrediction(walk.mdp, 1.0, a, policy=walk.policy, n_steps=n) for a in alphas)
        return [walk.measure_errors(agent, seed, LONG_WALK_EPISODES)[1:].mean() for agent in agents]

    measurements = {f"n = {n}": partial(measure_run, n) for n in (1, 2, 4, 8, 16, 32, 64)}
    return average_runs(measurements, alphas, runs, seed)
