"""Why one route overtakes another: a sentence, a table of both, and charts along the dial."""

from collections import Counter
from typing import Any

import numpy as np

from ...engine.analysis.returns import PolicySummary
from ...engine.analysis.switching.band_values import compute_horizon
from ...engine.analysis.switching.bands import Band
from ...engine.analysis.switching.switches import SearchProgress
from ...engine.markov.absorption import can_reach_goal
from ...engine.worlds.world import World
from ...viewmodel.formatting import (
    format_number,
    format_percent,
    format_position,
    format_setting,
    format_signed,
)
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_charts, build_table, build_text
from ...viewmodel.payload.diagnostics import Diagnostic, describe_unusual_world
from ...viewmodel.payload.figure import Figure, get_color
from ...viewmodel.payload.types import Block
from ...viewmodel.results import dial as tasks
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import DIALS
from ...viewmodel.tasks import Task
from ..content import PageContent
from .selection import Selection, format_switch, name_route

_MAX_TERMS = 4


def show_results(
    state: SessionState,
    page: PageContent,
    selection: Selection,
    search: SearchProgress[Band] | None,
) -> None:
    world, index = state.world, selection.switch_index
    is_finished = bool(search and search.is_finished)
    has_no_switch = not world.mdp.start.any() or (is_finished and index is None)
    if has_no_switch and (text := describe_unusual_world(world, can_reach_goal(world.mdp))):
        page.add_diagnostics([Diagnostic(text)])
    if not search:
        return
    sentences = []
    if np.count_nonzero(world.mdp.start) > 1:
        position = format_position(int(world.mdp.start.argmax()), world.shape[1])
        sentences.append(
            _("Every route and figure here starts from {position}.", position=position)
        )
    if index is not None:
        sentences.append(_describe_switch(selection, index))
    elif is_finished:
        sentences.append(_describe_no_switch(world, selection, search))
    if not (is_finished and search.is_complete):
        sentences.append(_describe_coverage(selection, search))
    blocks: list[Block] = [build_text(" ".join(sentences))]
    if is_finished:
        blocks += _build_rivalry_table(state, selection, index) if index else []
        page.figures = _build_value_figures(state, selection) + _build_outcome_figures(
            state, selection
        )
        blocks += build_charts("dial", [figure.build_chart() for figure in page.figures])
    page.results = [*(page.results or []), *blocks]


def _request_result(
    state: SessionState, selection: Selection, function: Any, *arguments: Any
) -> Any:
    is_light = is_light_problem(state.world.mdp, gamma=1)
    task: Task[Any] = Task(
        function, (selection.setup, *arguments), N_("Charting the routes…"), is_light
    )
    return state.jobs.request_job(task).result


def _describe_switch(selection: Selection, index: int) -> str:
    switch = selection.bands[index].low
    text = _(
        "Above {symbol} = {value}, route {later} beats route {earlier}.",
        symbol=selection.symbol,
        value=format_switch(switch),
        later=index + 1,
        earlier=index,
    )
    if selection.dial.name != "gamma":
        return text
    horizon = format_number(compute_horizon(switch))
    return text + " " + _("There the horizon 1/(1\u00a0−\u00a0γ) is {horizon}.", horizon=horizon)


def _describe_no_switch(world: World, selection: Selection, search: SearchProgress[Band]) -> str:
    fields = {
        "symbol": selection.symbol,
        "low": format_setting(search.low),
        "high": format_setting(search.high),
    }
    if not search.is_complete:
        return _("No change of route was found.")
    text = _("One route is best for every {symbol} from {low} to {high}.", **fields)
    mdp = world.mdp
    if (
        selection.dial.name == "gamma"
        and mdp.is_deterministic
        and mdp.has_single_reward
        and mdp.reward.max() > 0
    ):
        return (
            text
            + " "
            + _(
                "Nothing slips and there is one prize, so the shortest way to it always wins. "
                "Add slip under Edit, or paint a second, smaller prize near the start."
            )
        )
    return (
        text
        + " "
        + _("To see a switch, paint a small prize near the start and a large one far away.")
    )


def _describe_coverage(selection: Selection, search: SearchProgress[Band]) -> str:
    fields = {
        "symbol": selection.symbol,
        "low": format_setting(search.low),
        "high": format_setting(search.high),
    }
    if not search.is_finished:
        return _("So far the search has covered {symbol} from {low} to {high}.", **fields)
    return _(
        "The search sampled {symbol} from {low} to {high}, and can miss a very narrow band.",
        **fields,
    )


def _build_rivalry_table(state: SessionState, selection: Selection, index: int) -> list[Block]:
    """Both routes, at a value where the first is best and at one where the second is."""
    values = tuple(map(selection.choose_value, selection.bands[index - 1 : index + 1]))
    if not (summaries := _request_result(state, selection, tasks.compute_rivalry, values)):
        return []
    rows = [] if selection.dial.name == "slip" else _list_outcome_rows(state.world, summaries[0])
    for value, pair in zip(values, summaries, strict=True):
        totals = [summary.discounted_return for summary in pair]
        digits = next(
            (n for n in range(3, 10) if len({format_number(t, n) for t in totals}) > 1), 3
        )
        label = _("Return at {setting}", setting=selection.describe_value(value))
        rows.append(
            [
                label,
                *(
                    format_number(t, digits) + " ✓" * (t == max(totals) > min(totals))
                    for t in totals
                ),
            ]
        )
        rows += [[f"\u2003{name}", *cells] for name, *cells in _list_term_rows(pair)]
        if selection.dial.name == "slip":
            rows += [
                [f"\u2003{name}", *cells] for name, *cells in _list_outcome_rows(state.world, pair)
            ]
    header = ["", name_route(index - 1), name_route(index)]
    return [build_table(_("The two routes"), header, rows)]


def _list_outcome_rows(world: World, pair: list[PolicySummary]) -> list[list[str]]:
    symbols, endings = "".join(world.rows), [Counter[tuple[str, float]]() for _summary in pair]
    for ending, summary in zip(endings, pair, strict=True):
        for cell in np.flatnonzero(summary.prospects.ending):
            kind = world.get_role(symbols[cell]), world.get_reward(symbols[cell])
            ending[kind] += summary.prospects.ending[cell]
    rows = [[_("Expected steps"), *(format_number(summary.prospects.steps) for summary in pair)]]
    for role, reward in sorted({*endings[0], *endings[1]}, key=lambda kind: -kind[1]):
        message = (
            N_("Ends in a goal of {reward}") if role == "goal" else N_("Ends in a hole of {reward}")
        )
        label = _(message, reward=format_signed(reward))
        rows.append([label, *(format_percent(ending[role, reward]) for ending in endings)])
    if any(summary.prospects.never > 1e-12 for summary in pair):
        rows.append(
            [_("Never ends"), *(format_percent(summary.prospects.never) for summary in pair)]
        )
    return rows


def _list_term_rows(pair: list[PolicySummary]) -> list[list[str]]:
    """The return split by reward. The smallest parts are added up."""
    parts = [{term.reward: term.discounted_return for term in summary.terms} for summary in pair]
    rewards = sorted(
        {*parts[0], *parts[1]}, key=lambda r: -max(abs(part.get(r, 0)) for part in parts)
    )
    shown = rewards if len(rewards) <= _MAX_TERMS else rewards[: _MAX_TERMS - 1]
    rows = [
        [
            _("from rewards of {reward}", reward=format_signed(reward)),
            *(format_number(part.get(reward, 0)) for part in parts),
        ]
        for reward in sorted(shown, reverse=True)
    ]
    if len(shown) < len(rewards):
        others = (
            sum(value for reward, value in part.items() if reward not in shown) for part in parts
        )
        rows.append([_("from other rewards"), *map(format_number, others)])
    return rows


def _build_value_figures(state: SessionState, selection: Selection) -> list[Figure]:
    """The routes on either side of the switch, close enough to it to see them cross."""
    bands, index, low, high = (
        selection.bands,
        selection.switch_index,
        selection.dial.low,
        selection.dial.high,
    )
    shown = range(len(bands))
    if index is not None:
        switch, shown = bands[index].low, range(max(index - 2, 0), min(index + 2, len(bands)))
        reach = 0.8 * max(
            min(switch - bands[index - 1].low, bands[index].high - switch), (high - low) / 30
        )
        low, high = max(switch - reach, low), min(switch + reach, high)
    elif selection.dial.name == "gamma":
        high = 0.99  # beyond it, a value that grows as 1 / (1 − γ) would flatten the rest
    shown_bands = bands[shown.start : shown.stop]
    x = tasks.sample_range(selection.setup, shown_bands, low, high)
    if not (rows := _request_result(state, selection, tasks.compute_band_values, shown_bands, x)):
        return []
    x_title = translate_text(DIALS[selection.dial.name])
    figures = [Figure(_("Start's value"), x_title)]
    for band_index, row in zip(shown, rows, strict=True):
        figures[0].add_line(name_route(band_index), x, row, get_color(band_index), mode="lines")
    if index is not None:
        figures.append(Figure(_("Lead over route {number}", number=index), x_title))
        with np.errstate(invalid="ignore"):
            for i in (index - 1, index):
                lead = np.subtract(rows[i - shown.start], rows[index - 1 - shown.start])
                figures[1].add_line(name_route(i), x, lead, get_color(i), mode="lines")
        for figure in figures:
            figure.add_vertical_rule(bands[index].low)
    return figures


def _build_outcome_figures(state: SessionState, selection: Selection) -> list[Figure]:
    x = tasks.sample_range(
        selection.setup, selection.bands, selection.dial.low, selection.dial.high
    )
    if not (outcomes := _request_result(state, selection, tasks.compute_prospects, x)):
        return []
    x_title = translate_text(DIALS[selection.dial.name])
    endings = Figure(
        _("Goal or hole"), x_title, y_axis={"tickformat": ".0%", "range": [-0.03, 1.03]}
    )
    endings.add_line(_("goal"), x, [one.goal for one in outcomes], get_color(0), mode="lines")
    endings.add_line(_("hole"), x, [one.hole for one in outcomes], get_color(1), mode="lines")
    steps = Figure(_("Expected steps"), x_title, y_axis={"rangemode": "tozero"})
    steps.add_line(steps.name, x, [one.steps for one in outcomes], get_color(0), mode="lines")
    return [endings, steps]
