"""The sentences on how well a learner did, and on what would help."""

import math

from ...engine.learning.agents.semi_gradient import DIVERGENCE_FACTOR
from ..formatting import format_number
from ..messages import N_, _, ngettext, translate_text
from ..registry import Values, change_parameters
from ..results.learner_run import LearnerRun
from ..results.shortfall import Shortfall
from .diagnostics import Diagnostic, list_obstacles
from .types import Event

_RECOMMENDED = N_("Use the recommended settings")
# For each cause: its sentence, where {0}, {1} and {2} are its numbers, and its button's label.
_PROVED_CAUSES = {
    "zero_alpha": (N_("At α = 0, no update changes an estimate."), _RECOMMENDED),
    "on_policy": (
        N_(
            "The method is on-policy, so it allows for its own exploration. With ε = {0}, its "
            "route has the expected return {1}, and the optimal route has only {2}."
        ),
        _RECOMMENDED,
    ),
    "long_episodes": (
        N_(
            "An episode of this policy takes {0} steps on average. Each value adds up that many "
            "rewards, so the estimates converge very slowly."
        ),
        N_("Evaluate the optimal policy"),
    ),
}
_TESTED_CAUSES = {
    "seed": (N_("The result depends on chance."), N_("Use another seed")),
    "weighted": (
        N_("Ordinary importance sampling has too much variance here."),
        N_("Use weighted sampling"),
    ),
    "features": (N_("Cells share their weights."), N_("Use one feature for each cell")),
    "starts": (N_("From S, the agent explores too little."), N_("Use exploring starts")),
    "epsilon": (N_("The agent explores too little."), N_("Use a larger ε")),
    "smaller_alpha": (N_("The step size is too large."), N_("Use a smaller α")),
    "larger_alpha": (N_("The step size is too small."), N_("Use a larger α")),
    "decaying_alpha": (
        N_("A constant step size keeps the estimates noisy, so a worse action can look best."),
        N_("Let α decay"),
    ),
    "sample_mean": (
        N_("The mean of all returns still counts those of the first, poor policies."),
        N_("Keep α constant"),
    ),
    "constant_alpha": (N_("The step size decays too fast."), N_("Keep α constant")),
    "ratios": (
        N_("Few long episodes follow the target policy to their end, so few returns count."),
        N_("Cut episodes off sooner"),
    ),
    "episodes": (N_("The agent needs more episodes."), N_("Run more episodes")),
    "recommended": (N_("No single setting was found to be the cause."), _RECOMMENDED),
}


def diagnose_learner(result: LearnerRun, shortfall: Shortfall | None) -> list[Diagnostic]:
    """`shortfall` is None if the run is near its target, or still going."""
    diagnostics, reference = list_obstacles(result), result.reference
    if result.reason == "diverged":
        text = describe_divergence(result.step_count)
    elif reference is None or reference.values is None or result.record is None:
        return diagnostics
    elif result.algorithm.evaluates:
        text = ngettext(
            "After {count} episode, the RMS error against the exact values is {error}.",
            "After {count} episodes, the RMS error against the exact values is {error}.",
            int(result.record.curves["error"][0][-1]),
            error=format_number(result.final_error),
        )
        if result.best_fit is not None:
            error = format_number(result.compute_fit_error())
            text += " " + _(
                "The best fit that these features allow has the error {error}.", error=error
            )
    else:
        text = ngettext(
            "After {count} episode, the greedy policy's value at the start is {value}. "
            "The optimal value is {optimum}.",
            "After {count} episodes, the greedy policy's value at the start is {value}. "
            "The optimal value is {optimum}.",
            result.step_count,
            value=format_number(result.policy_value),
            optimum=format_number(reference.optimal_start_value),
        )
        if result.policy_value == -math.inf < reference.optimal_start_value:
            text += " " + _("The greedy policy can run in a loop, and never end the episode.")
    if shortfall is None:
        return [*diagnostics, Diagnostic(text, "quiet")]
    cause, remedy = _explain_shortfall(result, shortfall)
    return [*diagnostics, Diagnostic(f"{text} {cause}".strip(), remedy=remedy)]


def _explain_shortfall(
    result: LearnerRun, shortfall: Shortfall
) -> tuple[str, tuple[str, Event] | None]:
    if not shortfall.cause:
        return "", None
    message, label = (_PROVED_CAUSES | _TESTED_CAUSES)[shortfall.cause]
    text = translate_text(message).format(*map(format_number, shortfall.numbers))
    if shortfall.cause in _TESTED_CAUSES:
        message = (
            N_("With the change below, the error is {number}.")
            if result.algorithm.evaluates
            else N_("With the change below, the greedy policy's value is {number}.")
        )
        text += " " + _(message, number=format_number(shortfall.numbers[0]))
    changes = shortfall.changes or {}
    event: Event = {"kind": "set_values", "changes": changes}
    if label == _RECOMMENDED:
        event, changes = {"kind": "reset_parameters", "tuned": True}, result.algorithm.tuned
    has_effect = (
        shortfall.cause == "recommended" or change_parameters(result.setup, changes) != result.setup
    )
    return text, (translate_text(label), event) if has_effect else None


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
