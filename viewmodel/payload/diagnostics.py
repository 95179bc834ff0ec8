"""The sentences on how a run went. Each is derived from that run's status and its last frame."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.analysis.returns import Loop
from ...engine.errors import UNKNOWN_STATE
from ...engine.markov.evaluation import compute_start_value
from ...engine.worlds.world import World
from ..formatting import format_number, format_position, format_setting
from ..messages import N_, _, ngettext
from ..registry import planners
from ..results.planner_run import PlannerRun
from ..results.reference import Reference
from ..results.run_result import AnyResult
from .types import Event


class Diagnostic(NamedTuple):
    text: str
    style: str = "warning"
    remedy: tuple[str, Event] | None = None  # a button's label, and the change that helps


def list_obstacles(result: AnyResult) -> list[Diagnostic]:
    """Why there is no ordinary answer, whatever the method."""
    reference, world = result.reference, result.setup.final_world
    if reference is None:
        return []
    if reference.no_limit_state is not None:
        return [Diagnostic(describe_no_limit(world, reference.no_limit_state))]
    if reference.loops:
        sentences = [_describe_loop(result, reference, loop) for loop in reference.loops]
        sentences += [_("No number of sweeps reaches that.")] * (
            result.track.steps[-1] > result.step_count
        )
        return [Diagnostic(" ".join(sentences))]
    text = describe_unusual_world(world, reference.can_reach_goal)
    return [Diagnostic(text)] if text else []


def diagnose_planner(result: PlannerRun) -> list[Diagnostic]:
    diagnostics, reference = list_obstacles(result), result.reference
    if reference is None or reference.values is None or result.has_limit_frame:
        return diagnostics
    if result.algorithm.draws_policy:
        return [*diagnostics, _describe_drawn_policy(result)]
    stop = _describe_stop(result)
    return [*diagnostics, stop, *_describe_ties(result), *_describe_linear_solves(result)]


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
        "At γ = 1 the sum of rewards from {position} has no limit: positive and negative rewards "
        "cancel each other without converging. Lower γ, or change a reward.",
        position=format_position(state, world.shape[1]),
    )


def describe_unusual_world(world: World, can_reach_goal: bool) -> str:
    mdp = world.mdp
    rewards = mdp.reward[:, mdp.active_mask]
    if not mdp.decision_mask.any():
        return _("The map has no floor cell, so no episode can start. Paint some floor.")
    if not mdp.goal.any():
        if not rewards.any():
            return _("There is no goal and every reward is zero, so all actions tie. Paint a goal.")
        if rewards.max() <= 0:
            return _("There is no goal, so the agent can only keep its losses small. Paint a goal.")
        return ""
    if not can_reach_goal:
        return _("No goal can be reached from the start: walls, holes or wind are in the way.")
    return (
        "" if rewards.any() else _("Every reward is zero, so all values are 0 and all actions tie.")
    )


def describe_cap(result: PlannerRun) -> str:
    """Empty unless a planner was stopped before it converged."""
    if result.reason != "cap" or result.algorithm.draws_policy:
        return ""
    k = f"{result.step_count:,}"
    return _("The run reached its limit of {k} sweeps before it converged.", k=k)


def _describe_loop(result: AnyResult, reference: Reference, loop: Loop) -> str:
    count = int(np.count_nonzero(reference.values == np.copysign(np.inf, loop.gain)))
    fields = {
        "position": format_position(loop.state, result.setup.world.shape[1]),
        "gain": format_number(abs(loop.gain)),
    }
    if loop.gain > 0:
        return ngettext(
            "At γ = 1 the value is +∞ in {count} cell: a loop through {position} has "
            "an average reward of {gain} in each step, for ever.",
            "At γ = 1 the value is +∞ in {count} cells: a loop through {position} has "
            "an average reward of {gain} in each step, for ever.",
            count,
            **fields,
        )
    return ngettext(
        "At γ = 1 the value is −∞ in {count} cell, where an episode may never end: a loop "
        "through {position} has an average reward of −{gain} in each step.",
        "At γ = 1 the value is −∞ in {count} cells, where an episode may never end: a loop "
        "through {position} has an average reward of −{gain} in each step.",
        count,
        **fields,
    )


def _describe_stop(result: PlannerRun) -> Diagnostic:
    trace, k, values = result.trace, f"{result.step_count:,}", result.setup.values
    count = int(result.suboptimal_mask.sum())
    flaw = ngettext(
        "{count} outlined cell still has an action that is not optimal.",
        "{count} outlined cells still have an action that is not optimal.",
        count,
    )
    if stop := describe_cap(result):
        cap = min(10 * values["cap"] + 10, int(planners.CAP.high))
        remedy = _build_remedy(_("Run more sweeps"), cap=cap) if cap > values["cap"] else None
        return Diagnostic(f"{stop} {flaw}" if count else stop, remedy=remedy)
    if not result.has_converged:
        text = _(
            "The run stopped at sweep {k}, where Δ < ε, but its values are still up to {error} "
            "away from the exact ones.",
            k=k,
            error=format_number(trace.errors[-1], 2),
        )
        sentences = [text, flaw * bool(count)]
        if result.setup.gamma == 1 and trace.errors[-1] > 1e4 * values["theta"]:
            sentences.append(_("At γ = 1 a loop can keep a wrong value, or lose it very slowly."))
        return Diagnostic(" ".join(filter(None, sentences)), remedy=_choose_remedy(result))
    if count:
        text = " ".join([_("The values converged at sweep {k}.", k=k), flaw, _explain_flaw(result)])
        return Diagnostic(text, remedy=_choose_remedy(result))
    # The timeline's marks say the same, except of a policy that explores.
    return Diagnostic(_describe_success(result), "quiet" if "epsilon" in values else "spoken")


def _describe_ties(result: PlannerRun) -> list[Diagnostic]:
    optimum = result.reference and result.reference.optimum
    if not optimum or result.algorithm.evaluates or result.suboptimal_mask.any():
        return []
    text = _("At γ = 1 a delay costs nothing here, so actions that only delay tie for the maximum.")
    return [Diagnostic(text, "quiet")] if (result.last_mask > optimum.best).any() else []


def _describe_linear_solves(result: PlannerRun) -> list[Diagnostic]:
    if result.counts_sweeps or result.setup.values.get("exact", True):
        return []
    text = _("One evaluation did not converge by sweeps, so the later rounds are linear solves.")
    return [Diagnostic(text, "quiet")]


def _describe_success(result: PlannerRun) -> str:
    k, optimal_from = f"{result.step_count:,}", f"{result.trace.optimal_from or 0:,}"
    if result.algorithm.evaluates:
        if not result.counts_sweeps:
            return _("One linear solve gave the policy's values.")
        return _("The policy's values converged at sweep {k}.", k=k)
    if "epsilon" in result.setup.values and (reference := result.reference):
        return _(
            "With ε = {epsilon}, the best ε-greedy policy's value at the start is {value}. "
            "The values converged at sweep {k}.",
            epsilon=format_setting(result.setup.values["epsilon"]),
            value=format_number(reference.optimal_start_value),
            k=k,
        )
    if not result.counts_sweeps:
        return _(
            "The policy is optimal from iteration {first}, and stable at iteration {k}.",
            first=optimal_from,
            k=k,
        )
    return _(
        "The policy is optimal from sweep {first}, and the values converged at sweep {k}.",
        first=optimal_from,
        k=k,
    )


def _explain_flaw(result: PlannerRun) -> str:
    optimum = result.reference and result.reference.optimum
    if result.setup.gamma == 1 and optimum:
        best = optimum.q.max(axis=1, keepdims=True)
        if np.allclose(np.where(result.last_mask, optimum.q, best), best, 1e-9, 0):
            return _("At γ = 1 they tie with the optimal actions, but may never end the episode.")
    if result.last_frame.delta == 0 or result.setup.values["theta"] <= planners.THETA.low:
        return _("Their action values differ by less than the rounding error of the computer.")
    return _("Their action values differ by less than the error that ε allows.")


def _choose_remedy(result: PlannerRun) -> tuple[str, Event] | None:
    """A smaller ε while the values still move; after that, a method that resolves the ties."""
    values = result.setup.values
    if result.last_frame.delta > 0 and values["theta"] > planners.THETA.low:
        theta = max(min(values["theta"] ** 2, values["theta"] / 1000), planners.THETA.low)
        return _build_remedy(_("Run more sweeps"), theta=theta, cap=max(values["cap"], 5000))
    is_optimizing = not result.algorithm.evaluates and result.algorithm.is_comparable
    if is_optimizing and result.setup.gamma == 1 and not values.get("exact"):
        return _build_remedy(_("Use exact policy iteration"), method="policy_iteration", exact=True)
    return None


def _build_remedy(label: str, **changes: Any) -> tuple[str, Event]:
    return label, {"kind": "set_values", "changes": changes}


def _describe_drawn_policy(result: PlannerRun) -> Diagnostic:
    mdp = result.last_frame.mdp
    value = format_number(compute_start_value(mdp, result.last_frame.values))
    if result.loss is None:
        return Diagnostic(_("Your policy's value at the start is {value}.", value=value), "status")
    loss, better_actions = result.loss
    if not loss.any():
        text = _(
            "Your policy's value at the start is {value}. It is optimal in every cell.", value=value
        )
        return Diagnostic(text, "status")
    start_loss = compute_start_value(mdp, loss)
    message = (
        N_("Your policy's value at the start is {value}, which is {loss} below the optimal value.")
        if start_loss
        else N_("Your policy's value at the start is {value}, which is the optimal value.")
    )
    text = _(message, value=value, loss=format_number(start_loss))
    if count := int(better_actions.any(axis=1).sum()):
        text += " " + ngettext(
            "In {count} cell, a violet arrow shows an action with q(s, a) > v(s).",
            "In {count} cells, violet arrows show the actions with q(s, a) > v(s).",
            count,
        )
    return Diagnostic(text, "status")
