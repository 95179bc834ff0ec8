"""The parameters of the learners."""

from dataclasses import replace

from ...engine.learning.training import get_default_max_steps
from ..messages import N_
from . import planners
from .parameter import Parameter, Values


def _is_epsilon_greedy(values: Values) -> bool:
    return values["exploration"] == "epsilon_greedy"


SEED, EVALUATED = (replace(one, keyword="") for one in (planners.SEED, planners.EVALUATED))
EPISODES = Parameter("episodes", N_("Episodes"), 3000, 1, 50_000, step=100, keyword="")
MAX_STEPS = Parameter(
    "max_steps",
    N_("Step limit of an episode"),
    0,
    0,
    10_000,
    step=50,
    automatic=get_default_max_steps,
    help=N_("An episode is cut off after this many steps."),
    keyword="",
)
INITIAL_VALUE = Parameter(
    "initial_value", N_("Initial value"), 0.0, -1e9, 1e9, step=0.5, keyword="initial"
)
ALPHA = Parameter(
    "alpha",
    N_("Step size"),
    0.1,
    step=0.05,
    symbol="α",
    stops=[n / 100 for n in range(101)],
    stop_labels=(0, 0.5, 1),
)
ALPHA_EXPONENT = Parameter(
    "alpha_exponent",
    N_("Decay exponent"),
    0.0,
    step=0.1,
    symbol="p",
    help=N_("The N-th update of an estimate has the step size α / Nᵖ. At p = 0 it is constant."),
)
SAMPLE_MEAN = Parameter("sample_mean", N_("Average all returns"), True, keyword="")
MONTE_CARLO_STEP_SIZE = tuple(
    replace(parameter, is_used=lambda values: not values["sample_mean"])
    for parameter in (ALPHA, ALPHA_EXPONENT)
)

EPSILON = replace(planners.EPSILON, is_used=_is_epsilon_greedy)
TEMPERATURE = Parameter(
    "temperature",
    N_("Temperature"),
    1.0,
    1e-3,
    100,
    step=0.1,
    symbol="τ",
    stops=[float(f"{10 ** (n / 10):.2g}") for n in range(-30, 21)],
    stop_labels=(0.001, 0.1, 1, 100),
    is_used=lambda values: not _is_epsilon_greedy(values),
)
EXPLORATION = (
    Parameter(
        "exploration",
        N_("Exploration"),
        "epsilon_greedy",
        choices={"epsilon_greedy": N_("ε-greedy"), "softmax": N_("Softmax")},
        keyword="",
    ),
    EPSILON,
    TEMPERATURE,
    Parameter("decay", N_("ε decays"), False, is_used=_is_epsilon_greedy, keyword=""),
    Parameter(
        "decay_ratio",
        N_("Ratio of the last ε to the first"),
        0.01,
        1e-6,
        step=0.01,
        is_used=lambda values: _is_epsilon_greedy(values) and values["decay"],
        keyword="",
    ),
)

# Monte Carlo control has exploring starts in the textbook, so it keeps a setting of its own.
START_ANYWHERE = Parameter(
    "start_anywhere",
    N_("Exploring starts"),
    False,
    help=N_("Each episode starts in a random cell, with a random action."),
    keyword="",
)
EXPLORING_STARTS = replace(START_ANYWHERE, name="exploring_starts", default=True)

FIRST_VISIT = Parameter("first_visit", N_("First visit only"), True)
N_STEPS = Parameter("n_steps", N_("Steps in a target"), 1, 1, 512, symbol="n")
TRACE_DECAY = Parameter("trace_decay", N_("Trace decay"), 0.8, step=0.1, symbol="λ")
TARGET_INTERVAL = Parameter(
    "target_interval",
    N_("Updates between copies of the target table"),
    1,
    1,
    100_000,
    step=10,
    help=N_("The maximum is read from a copy of Q that is refreshed after this many updates."),
)
TARGET_POLICY = replace(EVALUATED, name="target_policy", default="optimal")
BEHAVIOR_EPSILON = replace(
    planners.EPSILON,
    name="behavior_epsilon",
    label=N_("Behaviour policy's exploration"),
    default=1.0,
    help=N_("The behaviour policy acts at random with probability ε, and else follows the target."),
    keyword="",
)
WEIGHTED = Parameter(
    "weighted",
    N_("Weighted importance sampling"),
    True,
    help=N_("The sum of ρG is divided by the sum of the ratios ρ, not by the number of visits."),
)
FEATURES = Parameter(
    "features",
    N_("Features"),
    "blocks",
    choices={
        "cells": N_("One for each cell"),
        "blocks": N_("Blocks of cells"),
        "tilings": N_("Overlapping tilings"),
        "coordinates": N_("Row and column"),
    },
)
BLOCK_SIZE = Parameter(
    "block_size",
    N_("Side of a block"),
    2,
    1,
    100,
    is_used=lambda values: values["features"] in ("blocks", "tilings"),
    keyword="",
)
PLANNING_STEPS = Parameter("planning_steps", N_("Planning steps"), 10, 0, 100, step=5, symbol="n")
QUEUE_STEPS = replace(PLANNING_STEPS, name="queue_steps", low=1, keyword="planning_steps")
EXPLORATION_BONUS = Parameter(
    "exploration_bonus",
    N_("Exploration bonus"),
    0.0,
    step=0.001,
    symbol="κ",
    help=N_(
        "In Dyna-Q+, planning adds κ√τ to the reward of an action that was last tried τ steps ago."
    ),
)
MODEL_WINDOW = Parameter(
    "model_window",
    N_("Outcomes in the model"),
    1000,
    1,
    1000,
    help=N_("The model keeps this many of each action's latest outcomes. The book's keeps 1."),
)
PRIORITY_THRESHOLD = Parameter(
    "priority_threshold",
    N_("Priority threshold"),
    1e-4,
    0,
    1e9,
    step=1e-4,
    symbol="θ",
    keyword="theta",
)
ACTOR_ALPHA = Parameter("actor_alpha", N_("Actor's step size"), 0.1, step=0.05, symbol="αₕ")
