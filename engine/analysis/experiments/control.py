"""TD control on the windy gridworld and the cliff."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...learning.agent import ControlAgent
from ...learning.agents.expected_sarsa import ExpectedSarsa
from ...learning.agents.q_learning import QLearning
from ...learning.agents.sarsa import Sarsa
from ...learning.training import TrainingSession
from ...model.arrays import Array
from ...model.mdp import MDP
from ...solvers.solution import solve
from ...worlds.presets import preset
from .averaging import MAX_STEPS, Progress, average_runs, count_episodes

ALPHA, EPSILON, CLIFF_EPISODES = 0.5, 0.1, 500
WINDY_WORLDS = {"4 moves": preset("windy"), "8 moves": preset("windy-kings")}


def run_windy_gridworld(runs: int = 30, seed: int = 0) -> Iterator[Progress]:
    """Example 6.5 and Exercise 6.9: SARSA's episodes against time steps.

    The references are the lengths of the shortest paths.
    """
    mdps = {name: world.mdp for name, world in WINDY_WORLDS.items()}
    times = np.arange(0, 8001, 50)

    def measure_run(mdp: MDP, seed: int) -> Array:
        return count_episodes(_start_session(Sarsa, mdp, seed), times)

    measurements = {name: partial(measure_run, mdp) for name, mdp in mdps.items()}
    path_lengths = {name: -_compute_optimal_return(mdp) for name, mdp in mdps.items()}
    return average_runs(measurements, times, runs, seed, path_lengths)


def run_cliff_walking(runs: int = 50, seed: int = 0) -> Iterator[Progress]:
    """Example 6.6: the sum of rewards in each episode. The reference is the optimal return."""
    mdp, episodes = preset("cliff").mdp, range(1, CLIFF_EPISODES + 1)

    def measure_run(agent_type: type[ControlAgent], seed: int) -> list[float]:
        session = _start_session(agent_type, mdp, seed)
        return [session.run_episode().total_reward for _ in episodes]

    agent_types: dict[str, type[ControlAgent]] = {
        "SARSA": Sarsa,
        "Q-learning": QLearning,
        "Expected SARSA": ExpectedSarsa,
    }
    measurements = {
        name: partial(measure_run, agent_type) for name, agent_type in agent_types.items()
    }
    return average_runs(measurements, episodes, runs, seed, {"v*": _compute_optimal_return(mdp)})


def _start_session(agent_type: type[ControlAgent], mdp: MDP, seed: int) -> TrainingSession:
    return TrainingSession(agent_type(mdp, 1.0, ALPHA, EPSILON), mdp, seed, max_steps=MAX_STEPS)


def _compute_optimal_return(mdp: MDP) -> float:
    return float(solve(mdp, 1).values @ mdp.start)
