"""Why a learner ended far from its target. A cause is proved, or else shown by experiment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...engine import AnyFrame, NoLimitError, exploring
from ...engine.analysis.switching.band_values import compute_horizon
from ...engine.markov.absorption import prospects
from ...engine.markov.evaluation import evaluate_from_start
from ...engine.model.arrays import Array
from ..registry import ALGORITHMS, RunSetup, Value, Values, change_parameters, start_session
from ..registry.learner_parameters import EPISODES, SEED
from ..tasks import Report, compute_fraction
from .reference import Reference, compute_reference

POLICY_TOLERANCE = 0.2  # of the optimal start value's magnitude
ERROR_TOLERANCE = 0.1  # of the largest exact value's magnitude
MAX_SEARCH_STEPS = 12_000_000  # of all experiments on one run
_LONG_EPISODE_STEPS = 1000
_MAX_EXPERIMENT_STEPS = 4_000_000


class Shortfall(NamedTuple):
    cause: str  # "" if none was found
    numbers: tuple[float, ...] = ()  # the evidence
    changes: Values | None = None  # of the parameters, which remove the cause


def compute_rms_error(frame: AnyFrame, exact: Array | None) -> float:
    """Over the states in which the agent acts."""
    if exact is None:
        return np.nan
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.sqrt(np.mean((frame.values - exact)[frame.mdp.decision_mask] ** 2)))


def measure_outcome(frame: AnyFrame, reference: Reference) -> tuple[float, bool]:
    """A prediction's RMS error, or the greedy policy's start value; and whether that is near."""
    if reference.values is None:
        return np.nan, True
    if frame.target_policy is not None:
        error = compute_rms_error(frame, reference.values)
        return error, not error > ERROR_TOLERANCE * abs(reference.values).max() + 1e-12
    value = evaluate_from_start(frame.mdp, frame.action_mask, frame.gamma)
    optimum = reference.optimal_start_value
    is_near = value >= optimum - POLICY_TOLERANCE * abs(optimum) - 1e-12
    return value, bool(is_near or not np.isfinite(optimum))


def prove_cause(
    setup: RunSetup, frame: AnyFrame, reference: Reference, epsilon: float | None
) -> Shortfall:
    """A cause that an exact calculation shows. `epsilon` is that of the last episode."""
    mdp, gamma, values = frame.mdp, frame.gamma, setup.values
    if values.get("alpha") == 0:
        return Shortfall("zero_alpha")
    with suppress(NoLimitError):
        if frame.target_policy is not None:
            name = "target_policy" if "target_policy" in values else "evaluated"
            step_count = prospects(mdp, frame.target_policy).steps
            if min(step_count, compute_horizon(gamma)) > _LONG_EPISODE_STEPS and np.isfinite(
                step_count
            ):
                changes = {} if values[name] == "optimal" else {name: "optimal"}
                return Shortfall("long_episodes", (step_count,), changes)
        elif ALGORITHMS[setup.method].is_on_policy and epsilon and reference.optimum:
            soft, masks = exploring(mdp, epsilon), (frame.action_mask, reference.optimum.best)
            own, optimal = (evaluate_from_start(soft, mask, gamma) for mask in masks)
            if own > optimal and np.isfinite(evaluate_from_start(mdp, masks[0], gamma)):
                return Shortfall("on_policy", (epsilon, own, optimal))
    return Shortfall("")


def list_experiments(setup: RunSetup) -> Iterator[tuple[str, dict[str, Value]]]:
    """Each changes one thing. The more specific causes come first."""
    values, algorithm = setup.values, ALGORITHMS[setup.method]
    if values.get("weighted") is False:
        yield "weighted", {"weighted": True}
    if values.get("features", "cells") != "cells":
        yield "features", {"features": "cells"}
    if values.get("alpha_exponent") == 0:
        yield "decaying_alpha", {"alpha_exponent": 0.5}
    if values.get("sample_mean") and not algorithm.evaluates:
        yield "sample_mean", {"sample_mean": False}
    for name in values.keys() & {"start_anywhere", "exploring_starts"}:
        yield "starts", {name: True}
    if "epsilon" in values:
        yield "epsilon", {"epsilon": min(max(3 * values["epsilon"], 0.3), 1)}
    if "alpha" in values:
        yield "smaller_alpha", {"alpha": float(f"{values['alpha'] / 5:.2g}")}
        yield "larger_alpha", {"alpha": min(5 * values["alpha"], 1)}
        yield "constant_alpha", {"alpha_exponent": 0.0}
    if "behavior_epsilon" in values:
        yield "ratios", {"max_steps": algorithm.tuned["max_steps"]}
    yield "episodes", {"episodes": min(5 * values["episodes"], int(EPISODES.high))}
    kept = {"seed", "evaluated", "target_policy"}
    defaults = {one.name: one.default for one in algorithm.parameters if one.name not in kept}
    yield "recommended", defaults | dict(algorithm.tuned)


def search_cause(setup: RunSetup) -> Iterator[Report[Shortfall]]:
    """A change counts only if it succeeds with two seeds on which the run itself falls short."""
    frame = start_session(replace(setup, world=setup.final_world, changes=())).get_frame()
    reference = compute_reference(setup.final_world, frame.mdp, frame.gamma, frame.target_policy)
    reseed: dict[str, Value] = {"seed": (setup.values["seed"] + 1) % (int(SEED.high) + 1)}
    step_count = 0
    for cause, changes in (("seed", reseed), *list_experiments(setup)):
        changed = change_parameters(setup, changes)
        outcomes: list[float] = []
        runs = dict.fromkeys([changed, change_parameters(changed, reseed)] * (changed != setup))
        for run in runs:
            session = start_session(run)
            limit = min(_MAX_EXPERIMENT_STEPS, MAX_SEARCH_STEPS - step_count)
            for frame in session:
                if frame.episode == run.episode_count or frame.total_step_count > limit:
                    break
                yield Report(
                    compute_fraction(step_count + frame.total_step_count, MAX_SEARCH_STEPS)
                )
            step_count += frame.total_step_count
            outcome, is_near = measure_outcome(frame, reference)
            if not is_near and cause != "seed":  # the safe route is an on-policy method's own limit
                is_near = prove_cause(run, frame, reference, frame.epsilon).cause == "on_policy"
            if frame.has_diverged or frame.episode < run.episode_count or not is_near:
                break
            outcomes.append(outcome)
        if outcomes and len(outcomes) == len(runs):
            yield Report(1.0, Shortfall(cause, (outcomes[0],), changes))
            return
    yield Report(1.0, Shortfall(""))
