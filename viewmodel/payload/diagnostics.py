"""The sentences on how a run went. Each is derived from that run's status and its last frame."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.analysis.returns import Loop
from ...engine.errors import UNKNOWN_STATE
from ...engine.markov.evaluation import compute_start_value
from ...engine.worlds.world import World
from ..formatting import format_number, format_position, format_setting
from ..messages import _, ngettext
from ..registry import planners
from ..results.reference import Reference
from ..results.run_result import RunResult
from .types import Event


class Diagnostic(NamedTuple):
    text: str
    style: str = "warning"
    remedy: tuple[str, Event] | None = None  # a button's label, and the change that helps


def list_obstacles(result: RunResult) -> list[Diagnostic]:
    """Why there is no ordinary answer, whatever the method."""
    reference, world = result.reference, result.setup.final_world
    if reference is None:
        return []
    if reference.no_limit_state is not None:
        return [Diagnostic(describe_no_limit(world, reference.no_limit_state))]
    if reference.loops:
        sentences = [_describe_loop(result, reference, loop) for loop in reference.loops]
        sentences += [_("No number of sweeps reaches that.")] * result.has_limit_frame
        return [Diagnostic(" ".join(sentences))]
    text = describe_unusual_world(world, reference.can_reach_goal)
    return [Diagnostic(text)] if text else []


def diagnose_planner(result: RunResult) -> list[Diagnostic]:
    diagnostics, reference = list_obstacles(result), result.reference
    if reference is None or reference.values is None or result.has_limit_frame:
        return diagnostics
    is_drawn = result.algorithm.draws_policy
    return [*diagnostics, _appraise_drawn_policy(result) if is_drawn else _describe_stop(result)]


def describe_gamma(gamma: float) -> list[Diagnostic]:
    text = _("At γ = 0 only the next reward counts, so nothing further away has any value.")
    return [Diagnostic(text, "status")] if gamma == 0 else []


def describe_no_limit(world: World, state: int) -> str:
    if state == UNKNOWN_STATE:
        return _(
            "At γ = 1 the episodes are so long that their expected return is too large to compute. "
            "Lower γ, or raise the slip."
        )
    return _(
        "At γ = 1 the sum of rewards from {position} has no limit: gains and losses cancel "
        "for ever without settling. Lower γ, or change a reward.",
        position=format_position(state, world.shape[1]),
    )


def describe_unusual_world(world: World, can_reach_goal: bool) -> str:
    mdp = world.mdp
    rewards = mdp.reward[:, mdp.active_mask]
    if not mdp.decision_mask.any():
        return _("There is no floor to stand on. Paint some.")
    if not mdp.goal.any():
        if not rewards.any():
            return _("There is no goal and every reward is zero, so all moves tie. Paint a goal.")
        if rewards.max() <= 0:
            return _("There is no goal, so the agent can only keep its losses small. Paint one.")
        return ""
    if not can_reach_goal:
        return _("No goal can be reached from the start: walls, holes or wind are in the way.")
    return (
        "" if rewards.any() else _("Every reward is zero, so all values are 0 and all moves tie.")
    )


def describe_cap(result: RunResult) -> str:
    """Empty unless a planner was stopped before it converged."""
    if result.reason != "cap" or result.algorithm.learns or result.algorithm.draws_policy:
        return ""
    k = f"{result.step_count:,}"
    return _("Stopped by the sweep limit at k = {k}, before converging.", k=k)


def _describe_loop(result: RunResult, reference: Reference, loop: Loop) -> str:
    count = int(np.count_nonzero(reference.values == np.copysign(np.inf, loop.gain)))
    fields = {
        "position": format_position(loop.state, result.setup.world.shape[1]),
        "gain": format_number(abs(loop.gain)),
    }
    if loop.gain > 0:
        return ngettext(
            "At γ = 1 the value is +∞ in {count} cell: a loop through {position} pays {gain} "
            "a step on average, for ever.",
            "At γ = 1 the value is +∞ in {count} cells: a loop through {position} pays {gain} "
            "a step on average, for ever.",
            count,
            **fields,
        )
    return ngettext(
        "At γ = 1 the value is −∞ in {count} cell, where an episode may never end: a loop "
        "through {position} costs {gain} a step on average.",
        "At γ = 1 the value is −∞ in {count} cells, where an episode may never end: a loop "
        "through {position} costs {gain} a step on average.",
        count,
        **fields,
    )


def _describe_stop(result: RunResult) -> Diagnostic:
    trace, k, values = result.trace, f"{result.step_count:,}", result.setup.values
    count = int(result.suboptimal_mask.sum())
    flaw = ngettext(
        "{count} outlined cell still has an arrow that is not optimal.",
        "{count} outlined cells still have an arrow that is not optimal.",
        count,
    )
    if stop := describe_cap(result):
        cap = min(10 * values["cap"] + 10, int(planners.CAP.high))
        remedy = _build_remedy(_("Run on"), cap=cap) if cap > values["cap"] else None
        return Diagnostic(f"{stop} {flaw}" if count else stop, remedy=remedy)
    finite = result.last_frame.values[np.isfinite(result.last_frame.values)]
    rounding_error = 1e-9 * abs(finite).max(initial=0)
    if result.setup.gamma == 1 and trace.errors[-1] > max(1e4 * values["theta"], rounding_error):
        text = _(
            "Δ < ε at k = {k}, yet the values are up to {error} from the exact ones: with no "
            "discount, a loop can keep a wrong value, or lose it very slowly.",
            k=k,
            error=format_number(trace.errors[-1]),
        )
        return Diagnostic(text, remedy=_choose_remedy(result))
    if count:
        text = " ".join([_("Δ < ε at k = {k}.", k=k), flaw, _explain_flaw(result)])
        return Diagnostic(text, remedy=_choose_remedy(result))
    return Diagnostic(_describe_success(result), "status")


def _describe_success(result: RunResult) -> str:
    k, optimal_from = f"{result.step_count:,}", f"{result.trace.optimal_from or 0:,}"
    if result.algorithm.evaluates:
        if not result.counts_sweeps:
            return _("One linear solve gave the policy's values. The arrows are greedy for them.")
        return _("The policy's values converged at sweep {k}. The arrows are greedy for them.", k=k)
    if "epsilon" in result.setup.values and (reference := result.reference):
        return _(
            "Exploring with ε = {epsilon}, the best policy is worth {value} from the start. "
            "The values converged at sweep {k}.",
            epsilon=format_setting(result.setup.values["epsilon"]),
            value=format_number(reference.optimal_start_value),
            k=k,
        )
    if not result.counts_sweeps:
        return _(
            "The policy is optimal from step {first}, and stable at step {k}.",
            first=optimal_from,
            k=k,
        )
    return _(
        "The policy is optimal from sweep {first}; the values converged at sweep {k}.",
        first=optimal_from,
        k=k,
    )


def _explain_flaw(result: RunResult) -> str:
    optimum = result.reference and result.reference.optimum
    if result.setup.gamma == 1 and optimum:
        best = optimum.q.max(axis=1, keepdims=True)
        if np.allclose(np.where(result.last_mask, optimum.q, best), best, 1e-9, 0):
            return _("At γ = 1 a move that delays, or never arrives, ties with one that arrives.")
    if result.last_frame.delta == 0 or result.setup.values["theta"] <= planners.THETA.low:
        return _("The actions there differ by less than floating point shows beside such values.")
    return _("The actions there differ by less than the error that ε leaves.")


def _choose_remedy(result: RunResult) -> tuple[str, Event] | None:
    """A smaller ε while the values still move; after that, a method that resolves the ties."""
    values = result.setup.values
    if result.last_frame.delta > 0 and values["theta"] > planners.THETA.low:
        theta = max(min(values["theta"] ** 2, values["theta"] / 1000), planners.THETA.low)
        return _build_remedy(_("Run on"), theta=theta, cap=max(values["cap"], 5000))
    is_optimizing = not result.algorithm.evaluates and result.algorithm.is_comparable
    if is_optimizing and result.setup.gamma == 1 and not values.get("exact"):
        return _build_remedy(
            _("Run on, by policy iteration"), method="policy_iteration", exact=True
        )
    return None


def _build_remedy(label: str, **changes: Any) -> tuple[str, Event]:
    return label, {"kind": "set_values", "changes": changes}


def _appraise_drawn_policy(result: RunResult) -> Diagnostic:
    mdp = result.last_frame.mdp
    value = format_number(compute_start_value(mdp, result.last_frame.values))
    if result.loss is None:
        return Diagnostic(_("From the start your policy is worth {value}.", value=value), "status")
    loss, better_actions = result.loss
    if not loss.any():
        text = _(
            "From the start your policy is worth {value}. It is optimal in every cell.", value=value
        )
        return Diagnostic(text, "status")
    text = _(
        "From the start your policy is worth {value}, and loses {loss} against the optimum.",
        value=value,
        loss=format_number(compute_start_value(mdp, loss)),
    )
    if count := int(better_actions.any(axis=1).sum()):
        text += " " + ngettext(
            "In {count} cell, a pink arrow shows where q(s, a) beats v(s).",
            "In {count} cells, pink arrows show where q(s, a) beats v(s).",
            count,
        )
    return Diagnostic(text, "status")
