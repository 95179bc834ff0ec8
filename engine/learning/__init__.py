"""Learning from experience: the agents, the sampler, and the one training loop."""

from .agent import Agent, ControlAgent, PredictionAgent
from .agents.actor_critic import ActorCritic
from .agents.double_q_learning import DoubleQLearning
from .agents.dyna_q import DynaQ
from .agents.expected_sarsa import ExpectedSarsa
from .agents.monte_carlo import MonteCarloControl, MonteCarloPrediction
from .agents.prioritized_sweeping import PrioritizedSweeping
from .agents.q_learning import QLearning
from .agents.sarsa import Sarsa, SarsaLambda
from .agents.td_lambda import TDLambda
from .agents.td_prediction import TDPrediction
from .algorithms import exploring
from .episodes import Episode
from .training import TrainingSession, train_agent
from .updates import Transition, Update

__all__ = [
    "ActorCritic",
    "Agent",
    "ControlAgent",
    "DoubleQLearning",
    "DynaQ",
    "Episode",
    "ExpectedSarsa",
    "MonteCarloControl",
    "MonteCarloPrediction",
    "PredictionAgent",
    "PrioritizedSweeping",
    "QLearning",
    "Sarsa",
    "SarsaLambda",
    "TDLambda",
    "TDPrediction",
    "TrainingSession",
    "Transition",
    "Update",
    "exploring",
    "train_agent",
]
