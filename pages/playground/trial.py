"""Run episodes: a histogram of the returns of the policy on screen, beside its exact value."""

from zlib import crc32

import numpy as np

from ...viewmodel.formatting import format_number, format_percent
from ...viewmodel.messages import N_, _, ngettext, translate_text
from ...viewmodel.payload.blocks import build_table, build_text
from ...viewmodel.payload.figure import INK, MUTED, Figure
from ...viewmodel.payload.run_charts import add_level
from ...viewmodel.payload.types import Animation, Block
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.results.trial import TrialResult, compute_trial
from ...viewmodel.screen import Screen
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ..content import PageContent
from ..controls import build_disclosure

_ENDINGS = {"goal": N_("Goal"), "hole": N_("Hole"), "never": N_("Cut off")}
_BIN_COUNT = 24


def show_trial(state: SessionState, page: PageContent, screen: Screen) -> None:
    """If one was asked for on the screen that is still shown."""
    request = state.trial
    if not request or (request.setup, request.position) != (state.setup, state.position):
        return
    mdp, policy = screen.frame.mdp, np.asarray(screen.policy, float)
    arguments = mdp, policy.tobytes(), screen.setup.gamma, crc32(request.id.encode())
    task = Task(compute_trial, arguments, N_("Running episodes…"), is_light_problem(mdp, gamma=1))
    if not (result := state.jobs.request_job(task).result):
        return
    page.animation = Animation(id=request.id, path=result.trial.first_path)
    details = build_disclosure(
        state, "endings", _("How the episodes ended"), lambda: _build_table(result)
    )
    summary = build_text(_describe_trial(result, has_arrows=page.agent_state is None))
    page.parts = {"diagnostics": list(page.banner), "summary": [summary], "details": details}
    page.set_charts([_build_histogram(result), _build_mean_figure(result)])


def _describe_trial(result: TrialResult, has_arrows: bool) -> str:
    """Be the agent may hide the arrows."""
    trial, value = result.trial, result.value
    sentences = [
        ngettext(
            "The agent followed {policy} for {count} episode. Its return is {mean}.",
            "The agent followed {policy} for {count} episodes. Their mean return is {mean}.",
            len(trial.returns),
            policy=_("the arrows") if has_arrows else _("the method's policy"),
            mean=format_number(trial.estimate_return()[0]),
        )
    ]
    if not np.isnan(value):
        message = N_("The exact value of this policy, V(S), is the expected return: {value}.")
        sentences.append(_(message, value=format_number(value)))
    if count := trial.endings["never"]:
        sentences.append(
            ngettext(
                "{count} episode was cut off after {limit} steps, so its return is partial.",
                "{count} episodes were cut off after {limit} steps, so their returns are partial.",
                count,
                limit=f"{result.max_steps:,}",
            )
        )
    return " ".join(sentences)


def _build_histogram(result: TrialResult) -> Figure:
    returns = np.array(result.trial.returns)
    low, high = np.nanmin([*returns, result.value]), np.nanmax([*returns, result.value])
    if not np.isfinite([low, high]).all():
        low, high = returns.min(), returns.max()
    margin = (high - low) / _BIN_COUNT / 2 if not np.isclose(low, high) else abs(high) / 2 or 1.0
    counts, edges = np.histogram(returns, _BIN_COUNT + 1, (low - margin, high + margin))
    figure = Figure(_("Episodes with each return"), _("return G"))
    centers, width = (edges[1:] + edges[:-1]) / 2, 0.9 * (edges[1] - edges[0])
    marker = {"color": "@positive"}
    figure.add_line(_("episodes"), centers, counts, INK, type="bar", marker=marker, width=width)
    figure.y_axis["range"] = [0, 1.35 * float(counts.max())]
    marks = (_("mean"), float(returns.mean()), "solid"), ("V(S)", result.value, "dash")
    for name, x, dash in (mark for mark in marks if np.isfinite(mark[1])):
        is_right = x > marks[0][1] or (name == marks[0][0] and not result.value > x)
        figure.add_vertical_rule(x, INK, dash)
        anchor = "left" if is_right else "right"
        figure.add_label(name, x, 1.1 * counts.max(), INK, xanchor=anchor, borderpad=4)
    return figure


def _build_mean_figure(result: TrialResult) -> Figure:
    counts = np.arange(1, len(result.trial.returns) + 1)
    figure = Figure(_("Mean return so far"), _("episode"))
    figure.add_line(_("mean"), counts, np.cumsum(result.trial.returns) / counts, INK)
    add_level(figure, "V(S)", result.value, color=MUTED)
    return figure


def _build_table(result: TrialResult) -> list[Block]:
    if not result.prospects:
        return []

    def format_interval(estimate: str, low: str, high: str) -> str:
        text = _("{estimate} ({low} to {high})", estimate=estimate, low=low, high=high)
        first, space, interval = text.partition(" ")
        return first + space + interval.replace(" ", "\N{NO-BREAK SPACE}")

    rows = [
        [
            translate_text(label),
            format_interval(*map(format_percent, result.trial.share(ending))),
            *(format_percent(getattr(exact, ending)) for exact in result.prospects),
        ]
        for ending, label in _ENDINGS.items()
        if any(getattr(exact, ending) > 1e-9 for exact in result.prospects)
    ]
    sampled_return = format_interval(*map(format_number, result.trial.estimate_return()))
    rows.append([_("Return"), sampled_return, *map(format_number, result.exact_returns)])
    header = ["", _("Sampled (95% interval)"), _("Exact"), _("Uniform random policy")]
    note = _(
        "These figures are for episodes of at most {limit} steps.", limit=f"{result.max_steps:,}"
    )
    return [build_table(_("How the episodes ended"), header, rows), build_text(note, "quiet")]
