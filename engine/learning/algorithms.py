"""Four common learners as single calls, and the MDP whose optimum on-policy learners approach."""

from collections.abc import Iterator
from typing import Unpack

from ..model.mdp import MDP, check_mdp
from ..validation import check_unit_interval
from .agents.dyna_q import DynaQ
from .agents.monte_carlo import MonteCarloControl
from .agents.q_learning import QLearning
from .agents.sarsa import Sarsa
from .episodes import Episode
from .training import TrainingOptions, train_agent


def monte_carlo(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    first_visit: bool = True,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Train `MonteCarloControl`, by default with exploring starts."""
    agent = MonteCarloControl(mdp, gamma, epsilon=epsilon, first_visit=first_visit)
    options.setdefault("exploring_starts", True)
    return train_agent(agent, mdp, seed, **options)


def sarsa(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Train `Sarsa`."""
    return train_agent(Sarsa(mdp, gamma, alpha, epsilon), mdp, seed, **options)


def q_learning(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Train `QLearning`."""
    return train_agent(QLearning(mdp, gamma, alpha, epsilon), mdp, seed, **options)


def dyna_q(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    planning_steps: int = 10,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Train `DynaQ`."""
    agent = DynaQ(mdp, gamma, alpha, epsilon, planning_steps=planning_steps)
    return train_agent(agent, mdp, seed, **options)


def exploring(mdp: MDP, epsilon: float) -> MDP:
    """The MDP in which each action is replaced by a random one with probability ε.

    Its optimum is the value of the best ε-greedy policy: all that on-policy learners can reach.
    """
    check_mdp(mdp)
    check_unit_interval("epsilon", epsilon)
    return mdp.mix_actions(epsilon)
