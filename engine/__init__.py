"""gridsweep's mathematics: world → MDP → method → frames. numpy and the standard library only.

Gymnasium lives in `engine.environment`, which is not loaded until it is imported.

An MDP has S states and A actions. The examples assume `from gridsweep import engine`.
"""

from .analysis.diagnosis.checker import Diagnosis, diagnose_values
from .analysis.diagnosis.policies import PolicyDiagnosis, diagnose_policy
from .analysis.experiments import EXPERIMENTS
from .analysis.explanation import explain_backups
from .analysis.linear_system import build_linear_system, compute_successor_row
from .analysis.returns import Loop, PolicySummary, find_unbounded_loops, summarize_policy
from .analysis.routes import Route, route
from .analysis.switching.bands import Band, route_bands, search_bands
from .analysis.switching.dials import Dial
from .analysis.switching.switches import SearchProgress, Switch, search_switches, switch_points
from .errors import NoLimitError, UnknownSymbolsError, WorldError
from .learning.agent import Agent
from .learning.agents.actor_critic import ActorCritic
from .learning.agents.double_q_learning import DoubleQLearning
from .learning.agents.dyna_q import DynaQ
from .learning.agents.expected_sarsa import ExpectedSarsa
from .learning.agents.monte_carlo import MonteCarloControl, MonteCarloPrediction
from .learning.agents.off_policy_monte_carlo import OffPolicyMonteCarlo
from .learning.agents.prioritized_sweeping import PrioritizedSweeping
from .learning.agents.q_learning import QLearning
from .learning.agents.sarsa import Sarsa, SarsaLambda
from .learning.agents.semi_gradient import SemiGradientQLearning, SemiGradientTD
from .learning.agents.td_lambda import TDLambda
from .learning.agents.td_prediction import TDPrediction
from .learning.algorithms import dyna_q, exploring, monte_carlo, q_learning, sarsa
from .learning.episodes import Episode
from .learning.exploration import compute_decay
from .learning.features import Features, build_features
from .learning.replay import ReplayableRun
from .learning.training import TrainingSession, train_agent
from .learning.updates import Transition, Update
from .markov.absorption import Prospects, prospects
from .markov.evaluation import evaluate, policy_of, uniform_policy
from .model.mdp import MDP
from .planning.frames import AnyFrame, Frame
from .planning.improvement import improve
from .planning.policy_evaluation import exact_evaluation, policy_evaluation
from .planning.policy_iteration import policy_iteration
from .planning.value_iteration import value_iteration
from .runner import Run, RunRecorder, run
from .solvers.solution import Solution, solve
from .worlds.editing import clear_world, paint, random_world, rescale, resize, set_reward
from .worlds.motion import Slip
from .worlds.presets import load_preset_groups, load_presets, preset
from .worlds.reader import MapReading
from .worlds.tiles import Tile
from .worlds.world import World, read_world

__all__ = [
    "EXPERIMENTS",
    "MDP",
    "ActorCritic",
    "Agent",
    "AnyFrame",
    "Band",
    "Diagnosis",
    "Dial",
    "DoubleQLearning",
    "DynaQ",
    "Episode",
    "ExpectedSarsa",
    "Features",
    "Frame",
    "Loop",
    "MapReading",
    "MonteCarloControl",
    "MonteCarloPrediction",
    "NoLimitError",
    "OffPolicyMonteCarlo",
    "PolicyDiagnosis",
    "PolicySummary",
    "PrioritizedSweeping",
    "Prospects",
    "QLearning",
    "ReplayableRun",
    "Route",
    "Run",
    "RunRecorder",
    "Sarsa",
    "SarsaLambda",
    "SearchProgress",
    "SemiGradientQLearning",
    "SemiGradientTD",
    "Slip",
    "Solution",
    "Switch",
    "TDLambda",
    "TDPrediction",
    "Tile",
    "TrainingSession",
    "Transition",
    "UnknownSymbolsError",
    "Update",
    "World",
    "WorldError",
    "build_features",
    "build_linear_system",
    "clear_world",
    "compute_decay",
    "compute_successor_row",
    "diagnose_policy",
    "diagnose_values",
    "dyna_q",
    "evaluate",
    "exact_evaluation",
    "explain_backups",
    "exploring",
    "find_unbounded_loops",
    "improve",
    "load_preset_groups",
    "load_presets",
    "monte_carlo",
    "paint",
    "policy_evaluation",
    "policy_iteration",
    "policy_of",
    "preset",
    "prospects",
    "q_learning",
    "random_world",
    "read_world",
    "rescale",
    "resize",
    "route",
    "route_bands",
    "run",
    "sarsa",
    "search_bands",
    "search_switches",
    "set_reward",
    "solve",
    "summarize_policy",
    "switch_points",
    "train_agent",
    "uniform_policy",
    "value_iteration",
]
