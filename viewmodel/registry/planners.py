"""The registry's entries for dynamic programming."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine import (
    NoLimitError,
    exact_evaluation,
    policy_evaluation,
    policy_iteration,
    policy_of,
    solve,
    value_iteration,
)
from ...engine.learning.algorithms import exploring
from ...engine.markov.evaluation import uniform_policy
from ..messages import N_
from .algorithm import Algorithm, Call, Expression, RunSetup
from .parameter import Parameter

_FAMILY = N_("Dynamic programming")
_LOOKAHEAD = r"\sum_{s'} \probability{p(s'|s,a)}\,[\reward{r} + \discount{\gamma}\,\next{%s(s')}]"
OPTIMALITY_RULE = r"\state{V_{k+1}(s)} = \max_a " + _LOOKAHEAD % "V_k"
EVALUATION_RULE = r"\state{V_{k+1}(s)} = \sum_a \rate{\pi(a|s)} " + _LOOKAHEAD % "V_k"
EXACT_RULE = r"\state{v_\pi(s)} = \sum_a \rate{\pi(a|s)} " + _LOOKAHEAD % r"v_\pi"
IMPROVEMENT_RULE = r"\state{\pi'(s)} = \operatorname*{arg\,max}_a " + _LOOKAHEAD % "V"

THETA = Parameter(
    "theta",
    N_("Stopping threshold"),
    1e-6,
    low=1e-300,
    symbol="ε",
    help=N_("The run stops when no value changes by ε in a sweep. Called θ in Sutton & Barto."),
    stops=[float(f"1e-{n}") for n in range(12, -1, -1)],
    stop_labels=(1e-12, 1e-6, 1),
)
CAP = Parameter("cap", N_("Sweep limit"), 2000, 0, 20_000, step=100)
SEED = Parameter("seed", N_("Random seed"), 0, 0, 10**6)
EPSILON = Parameter(
    "epsilon",
    N_("Exploration probability"),
    0.1,
    step=0.05,
    symbol="ε",
    stops=[n / 100 for n in range(101)],
    stop_labels=(0, 0.5, 1),
)
_POLICIES = {"uniform": N_("The uniform random policy"), "drawn": N_("The policy that you drew")}
EVALUATED = Parameter(
    "evaluated",
    N_("Policy to evaluate"),
    "uniform",
    choices={**_POLICIES, "optimal": N_("The optimal policy")},
)
_SWEEPS = Parameter("sweeps", N_("Sweeps in each round"), 5, 1, 1000, symbol="j")
_IN_PLACE = Parameter(
    "in_place",
    N_("Update in place"),
    False,
    help=N_("A sweep goes row by row, and uses each new value at once."),
)
_EXACT = Parameter(
    "exact",
    N_("Evaluate exactly"),
    False,
    help=N_("A linear solve takes the place of the evaluation's sweeps."),
)
_FIRST_POLICY = Parameter(
    "first_policy",
    N_("Initial policy"),
    "greedy",
    choices={"greedy": N_("Greedy for V₀"), **_POLICIES},
)
_INITIAL = (
    Parameter(
        "initial",
        N_("Initial values V₀"),
        "zeros",
        choices={"zeros": N_("Zeros"), "constant": N_("A constant"), "random": N_("Random")},
    ),
    Parameter(
        "constant",
        N_("Magnitude of V₀"),
        10.0,
        -1e9,
        1e9,
        is_used=lambda values: values["initial"] != "zeros",
    ),
    replace(SEED, is_used=lambda values: values["initial"] == "random"),
)
_SWEEPING = (THETA, CAP, *_INITIAL)


def build_policy(setup: RunSetup, choice: str) -> Call | Expression:
    """The uniform policy replaces an optimum that does not exist at γ = 1."""
    if choice == "optimal":
        solution = Call(solve, setup.mdp, setup.gamma)
        with suppress(NoLimitError):
            return Call(policy_of, Expression(solution.value.best, f"{solution!r}.best"))
    if choice != "drawn":
        return Call(uniform_policy, setup.mdp)
    policy = setup.policy.compute_probabilities(setup.world.mdp)
    return Expression(policy, f"np.array({policy.tolist()})")


def _build_keywords(setup: RunSetup, *names: str) -> dict[str, Any]:
    """γ, V₀, the first policy, and the parameters that the function takes under their own names."""
    values = setup.values
    keywords: dict[str, Any] = {"gamma": setup.gamma} | {name: values[name] for name in names}
    if values["initial"] == "constant":
        keywords["initial"] = values["constant"]
    elif values["initial"] == "random":
        size, seed = abs(values["constant"]), values["seed"]
        keywords["initial"] = Expression(
            np.random.default_rng(seed).uniform(-size, size, setup.world.mdp.states),
            f"np.random.default_rng({seed}).uniform({-size}, {size}, mdp.states)",
        )
    if values.get("first_policy", "greedy") != "greedy":
        keywords["policy"] = build_policy(setup, values["first_policy"])
    return keywords


def _call_policy_iteration(setup: RunSetup) -> Call:
    names = () if setup.values["exact"] else ("theta",)
    return Call(policy_iteration, setup.mdp, **_build_keywords(setup, *names))


def _call_policy_evaluation(setup: RunSetup) -> Call:
    policy = build_policy(setup, setup.values["evaluated"])
    if setup.values["exact"]:
        return Call(exact_evaluation, setup.mdp, policy, **_build_keywords(setup))
    return Call(policy_evaluation, setup.mdp, policy, **_build_keywords(setup, "in_place"))


PLANNERS = (
    Algorithm(
        key="value_iteration",
        label=N_("Value iteration"),
        family=_FAMILY,
        rule=OPTIMALITY_RULE,
        factory=lambda setup: Call(
            value_iteration, setup.mdp, **_build_keywords(setup, "in_place")
        ),
        parameters=(*_SWEEPING, _IN_PLACE),
        primary=(THETA,),
    ),
    Algorithm(
        key="policy_iteration",
        label=N_("Policy iteration"),
        family=_FAMILY,
        rule=EVALUATION_RULE,
        factory=_call_policy_iteration,
        parameters=(_FIRST_POLICY, *_SWEEPING, _EXACT),
        primary=(THETA,),
    ),
    Algorithm(
        key="truncated",
        label=N_("Truncated policy iteration"),
        family=_FAMILY,
        rule=EVALUATION_RULE,
        factory=lambda setup: Call(policy_iteration, setup.mdp, **_build_keywords(setup, "sweeps")),
        parameters=(_SWEEPS, _FIRST_POLICY, *_SWEEPING),
        primary=(THETA,),
    ),
    Algorithm(
        key="policy_evaluation",
        rival="in_place",
        label=N_("Policy evaluation"),
        family=_FAMILY,
        rule=EVALUATION_RULE,
        factory=_call_policy_evaluation,
        parameters=(EVALUATED, *_SWEEPING, _IN_PLACE, _EXACT),
        primary=(THETA,),
        views=("values", "q", "greedy", "successor", "matrices"),
        evaluates=True,
    ),
    Algorithm(
        key="own",
        label=N_("Draw your own policy"),
        family=_FAMILY,
        rule=EXACT_RULE,
        factory=lambda setup: Call(
            exact_evaluation, setup.mdp, build_policy(setup, "drawn"), gamma=setup.gamma
        ),
        views=("values", "q", "loss", "successor", "matrices"),
        charts=(),
        evaluates=True,
        draws_policy=True,
        is_comparable=False,
    ),
    Algorithm(
        key="epsilon_greedy",
        label=N_("Best ε-greedy policy"),
        family=_FAMILY,
        rule=OPTIMALITY_RULE.replace("p(s'", r"p_\varepsilon(s'"),
        factory=lambda setup: Call(
            value_iteration,
            Call(exploring, setup.mdp, setup.values["epsilon"]),
            **_build_keywords(setup),
        ),
        parameters=(EPSILON, *_SWEEPING),
        primary=(EPSILON,),
        is_comparable=False,
    ),
)
