"""The sentences on how well a learner did, and on what would help."""

import numpy as np

from ...engine.learning.agents.semi_gradient import DIVERGENCE_FACTOR
from ..formatting import format_number
from ..messages import _, ngettext
from ..registry import Values
from ..results.learner_run import LearnerRun
from ..results.run_result import find_route
from .diagnostics import Diagnostic, list_obstacles

_TOLERANCE = 0.2  # of the optimum's magnitude
_FEW_TRIES = 30


def diagnose_learner(result: LearnerRun) -> list[Diagnostic]:
    diagnostics, reference = list_obstacles(result), result.reference
    if result.reason == "diverged":
        advice = _("A smaller α or γ, or other features, may prevent that.")
        return [*diagnostics, Diagnostic(f"{describe_divergence(result.step_count)} {advice}")]
    if reference is None or reference.values is None or result.record is None:
        return diagnostics
    if result.algorithm.evaluates:
        episodes, errors = result.record.curves["error"]
        text = ngettext(
            "After {count} episode, the RMS error against the exact values is {error}.",
            "After {count} episodes, the RMS error against the exact values is {error}.",
            int(episodes[-1]),
            error=format_number(errors[-1]),
        )
        if result.best_fit is not None:
            error = format_number(result.compute_fit_error())
            text += " " + _(
                "The best fit that these features allow has the error {error}.", error=error
            )
        return [*diagnostics, Diagnostic(text, "quiet")]
    optimum = reference.optimal_start_value
    text = ngettext(
        "After {count} episode, the greedy policy's value at the start is {value}. "
        "The optimal value is {optimum}.",
        "After {count} episodes, the greedy policy's value at the start is {value}. "
        "The optimal value is {optimum}.",
        result.step_count,
        value=format_number(result.policy_value),
        optimum=format_number(optimum),
    )
    is_poor = np.isfinite(optimum) and not (
        result.policy_value >= optimum - _TOLERANCE * abs(optimum) - 1e-12
    )
    if not (is_poor and result.reason):
        return [*diagnostics, Diagnostic(text, "quiet")]
    return [*diagnostics, _explain_poor_policy(result, text)]


def describe_divergence(episode: int) -> str:
    return _(
        "The estimates diverged, so learning stopped in episode {k}: one grew to over {factor} "
        "times what a table of estimates could have reached.",
        k=f"{episode:,}",
        factor=f"{DIVERGENCE_FACTOR:,}",
    )


def describe_options(values: Values) -> str:
    """One sentence on the options that help a learner to explore and to converge."""
    clauses = [_("episodes start in random cells")] * has_exploring_starts(values)
    if values.get("decay") and {"epsilon", "decay_ratio"} <= values.keys():
        first, last = (format_number(values["epsilon"] * r) for r in (1, values["decay_ratio"]))
        clauses.append(_("ε decays from {first} to {last}", first=first, last=last))
    if values.get("alpha_exponent"):
        clauses.append(_("α decays with each update"))
    if not clauses:
        return ""
    *others, last = clauses
    text = (
        _("{clauses}, and {last}.", clauses=_(", ").join(others), last=last)
        if others
        else _("{clause}.", clause=last)
    )
    return text[0].upper() + text[1:] if text[0].isascii() else text


def has_exploring_starts(values: Values) -> bool:
    return bool(values.get("start_anywhere") or values.get("exploring_starts"))


def _explain_poor_policy(result: LearnerRun, summary: str) -> Diagnostic:
    values, algorithm = result.setup.values, result.algorithm
    tries = _count_fewest_tries(result)
    if values.get("alpha") == 0:
        return Diagnostic(f"{summary} {_('At α = 0, no update changes an estimate.')}")
    if values.get("features", "cells") != "cells" and values.get("block_size") != 1:
        cause = _("Cells share their weights, so more episodes may not help. Try finer features.")
        return Diagnostic(f"{summary} {cause}")
    if tries < _FEW_TRIES:
        cause = ngettext(
            "The agent explored too little: it tried an action of the optimal route {count} time.",
            "The agent explored too little: it tried an action of the optimal route {count} times.",
            tries,
        )
    elif algorithm.is_on_policy and values.get("epsilon") and not values["decay"]:
        cause = _(
            "With a constant ε it learns the values of its ε-greedy policy, not the optimal ones."
        )
    elif values.get("alpha") and not values["alpha_exponent"]:
        cause = _(
            "Its estimates still rank the actions wrongly, and a constant α keeps them noisy."
        )
    else:
        cause = _("Its estimates still rank the actions wrongly, and need more episodes.")

    is_tuned = all(
        values.get(name, tuned) == tuned or (name == "episodes" and values[name] > tuned)
        for name, tuned in algorithm.tuned.items()
    )
    limit = next(p.high for p in algorithm.parameters if p.name == "episodes")
    remedy = None
    if not is_tuned:
        remedy = _("Use the recommended settings"), {"kind": "reset_parameters", "tuned": True}
    elif values["episodes"] < limit:
        changes = {"episodes": int(min(4 * values["episodes"], limit))}
        remedy = _("Run more episodes"), {"kind": "set_values", "changes": changes}
    return Diagnostic(f"{summary} {cause}", remedy=remedy)


def _count_fewest_tries(result: LearnerRun) -> int:
    snapshot, optimum = result.last_frame, result.reference and result.reference.optimum
    if not optimum:
        return _FEW_TRIES
    route = find_route(snapshot.mdp, optimum.best)
    steps = zip(route.states, route.actions, strict=False)
    has_pair_counts = snapshot.counts.ndim == 2 and snapshot.counts.any()
    tries = (snapshot.counts[s, a] if has_pair_counts else snapshot.visits[s] for s, a in steps)
    return int(min(tries, default=_FEW_TRIES))
