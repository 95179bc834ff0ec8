"""Which route is optimal, where that changes, and a table of the routes on show."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...engine.analysis.returns import PolicySummary
from ...engine.analysis.switching.band_values import compute_horizon
from ...engine.markov.absorption import can_reach_goal
from ...engine.worlds.world import World
from ...viewmodel.formatting import (
    format_cell_name,
    format_number,
    format_percent,
    format_setting,
    format_signed,
)
from ...viewmodel.messages import N_, _
from ...viewmodel.payload.blocks import build_table, build_text
from ...viewmodel.payload.diagnostics import describe_unusual_world
from ...viewmodel.payload.figure import ROUTE_COLOR_COUNT
from ...viewmodel.payload.types import Block
from ...viewmodel.payload.update_inspector import get_sign
from ...viewmodel.results.dial import DialBoard, compute_summary
from ...viewmodel.state.session_state import SessionState
from .charts import request_result
from .selection import Selection, format_switch, name_route

_MAX_TERMS = 4
_MAX_NAMED_CHANGES = 3
_NEGLIGIBLE_PROBABILITY = 1e-9

type Summaries = dict[int, PolicySummary]  # by the index of the band


def _request_summaries(state: SessionState, selection: Selection) -> Summaries:
    """Each route's policy, evaluated at the current value. Empty until all are ready."""
    summaries = {
        index: request_result(
            state,
            selection,
            compute_summary,
            selection.bands[index].route,
            selection.clamp_value(index),
            selection.value,
        )
        for index in selection.indices
    }
    return summaries if all(summaries.values()) else {}


def build_summary(
    state: SessionState, selection: Selection, board: DialBoard | None
) -> list[Block]:
    world, search, index = state.world, selection.search, selection.index
    blocks: list[Block] = []
    has_no_switch = not world.mdp.start.any() or (
        search and search.is_finished and len(search.items) < 2
    )
    if has_no_switch and (text := describe_unusual_world(world, can_reach_goal(world.mdp))):
        blocks.append(build_text(text, "warning"))
    if not search:
        return blocks
    sentences, summaries = [], _request_summaries(state, selection)
    if index is not None and not (board and board.no_limit_state is not None):
        # A search can miss a narrow band, and the route can jump at an end of the range.
        if not board or search.items[index].route.is_allowed_by(world.mdp, board.action_mask):
            message = N_("At {setting}, route {number} is optimal")
            sentences += _describe_switches(selection, index, summaries)
        else:
            message = N_("At {setting}, the selected board shows the optimal route")
        text = _(message, setting=selection.describe_value(selection.value), number=index + 1)
        blocks.insert(0, build_text(text, "headline"))
    if has_no_switch:
        sentences += _describe_no_switch(world, selection)
    if np.count_nonzero(world.mdp.start) > 1:
        cell = format_cell_name(int(world.mdp.start.argmax()), world.shape[1])
        sentences.append(_("Every route here starts in cell {cell}.", cell=cell))
    blocks.append(build_text(" ".join(sentences)))
    if summaries:
        rows = [
            *_list_outcome_rows(world, list(summaries.values())),
            _build_return_row(selection, summaries),
        ]
        blocks.append(_build_route_table(_("The routes"), summaries, rows))
    blocks += [build_text(text) for text in _describe_variants(world, selection)]
    if not (search.is_finished and search.is_complete):
        message = (
            N_("The search sampled {symbol} from {low} to {high}, and can miss a narrow range.")
            if search.is_finished
            else N_("So far the search has covered {symbol} from {low} to {high}.")
        )
        blocks.append(build_text(_(message, **_describe_coverage(selection)), "quiet"))
    return blocks


def _describe_coverage(selection: Selection) -> dict[str, str]:
    low, high = (selection.search.low, selection.search.high) if selection.search else (0, 0)
    return {"symbol": selection.symbol, "low": format_setting(low), "high": format_setting(high)}


def _describe_switches(selection: Selection, index: int, summaries: Summaries) -> list[str]:
    """The next route, or else the one before."""
    other = index + 1 if index + 1 < len(selection.bands) else index - 1
    if other < 0:
        return []
    message = (
        N_("Route {number} becomes optimal above {symbol} = {value}.")
        if other > index
        else N_("Route {number} is optimal below {symbol} = {value}.")
    )
    switch = format_switch(selection.bands[max(index, other)].low)
    sentences = [_(message, number=other + 1, symbol=selection.symbol, value=switch)]
    if {index, other} <= summaries.keys():
        own, rival = summaries[index].prospects, summaries[other].prospects
        steps = {"steps": format_number(rival.steps), "own_steps": format_number(own.steps)}
        is_different = steps["steps"] != steps["own_steps"] and np.isfinite(rival.steps + own.steps)
        is_longer, risk = rival.steps > own.steps, rival.hole - own.hole
        if is_different and is_longer and risk < -0.005:
            sentences.append(
                _("It is safer, but takes {steps} steps on average, against {own_steps}.", **steps)
            )
        elif is_different and not is_longer and risk > 0.005:
            sentences.append(
                _(
                    "It is riskier, but takes {steps} steps on average, against {own_steps}.",
                    **steps,
                )
            )
        elif is_different:
            sentences.append(_("It takes {steps} steps on average, against {own_steps}.", **steps))
    return sentences


def describe_variant(world: World, selection: Selection, index: int | None) -> str:
    """Routes that have one outline differ only in their actions."""
    if index is None or not (variant := selection.find_variant(index)):
        return ""
    (other, steps), route = variant, selection.bands[index].route
    changes = [
        _(
            "{action} instead of {other} in {cell}",
            action=get_sign(world, route.actions[step]),
            other=get_sign(world, selection.bands[other].route.actions[step]),
            cell=format_cell_name(route.states[step], world.shape[1]),
        )
        for step in steps[:_MAX_NAMED_CHANGES]
    ]
    return _(
        "Route {number} crosses the same cells as route {other}, but takes {changes}.",
        number=index + 1,
        other=other + 1,
        changes=_(", ").join(changes + ["…"] * (len(steps) > len(changes))),
    )


def _describe_variants(world: World, selection: Selection) -> Iterator[str]:
    yield from filter(None, (describe_variant(world, selection, one) for one in selection.indices))
    if any(selection.bands[index].route.slips for index in selection.indices):
        yield _("At a dot, the agent aims in another direction, and moves on only when it slips.")


def _describe_no_switch(world: World, selection: Selection) -> list[str]:
    if not (selection.search and selection.search.is_complete):
        return [_("No change of route was found.")]
    text = _(
        "It is optimal for every {symbol} from {low} to {high}.", **_describe_coverage(selection)
    )
    mdp = world.mdp
    has_one_reward = mdp.is_deterministic and mdp.has_single_reward and mdp.reward.max() > 0
    if selection.dial.name == "gamma" and has_one_reward:
        advice = _(
            "No move slips and there is one reward, so the shortest route to it is always optimal. "
            "Add slip under Edit world, or paint a second, smaller reward near the start."
        )
    else:
        advice = _("To see a switch, paint a small reward near the start and a large one far away.")
    return [text, advice]


def _build_route_table(label: str, summaries: Summaries, rows: list[list[str]]) -> Block:
    table = build_table(label, ["", *map(name_route, summaries)], rows)
    table["colorIndices"] = [index % ROUTE_COLOR_COUNT for index in summaries]
    return table


def _list_outcome_rows(world: World, summaries: list[PolicySummary]) -> list[list[str]]:
    """An ending has a row of its own reward only if its kind has several."""
    symbols, endings = "".join(world.rows), [Counter[tuple[str, float]]() for _one in summaries]
    for ending, summary in zip(endings, summaries, strict=True):
        for cell in np.flatnonzero(summary.prospects.ending):
            kind = world.get_role(symbols[cell]), world.get_reward(symbols[cell])
            ending[kind] += summary.prospects.ending[cell]
    rows = [[_("Expected steps"), *(format_number(one.prospects.steps) for one in summaries)]]
    kinds = sorted({kind for ending in endings for kind in ending}, key=lambda kind: -kind[1])
    for role, reward in kinds:
        message = N_("Reaches a goal") if role == "goal" else N_("Falls into a hole")
        if sum(other == role for other, _reward in kinds) > 1:
            message = (
                N_("Reaches the {reward} goal")
                if role == "goal"
                else N_("Falls into a {reward} hole")
            )
        shares = (format_percent(ending[role, reward]) for ending in endings)
        rows.append([_(message, reward=format_signed(reward)), *shares])
    if any(one.prospects.never > _NEGLIGIBLE_PROBABILITY for one in summaries):
        rows.append([_("Never ends"), *(format_percent(one.prospects.never) for one in summaries)])
    return rows


def _build_return_row(selection: Selection, summaries: Summaries) -> list[str]:
    """With as many digits as tell the routes apart, and a tick for the best."""
    totals = [summary.discounted_return for summary in summaries.values()]
    digits = next(
        (n for n in range(3, 7) if len({format_number(t, n) for t in totals}) == len(totals)), 3
    )
    cells = [
        "✓\u00a0" * (total == max(totals) > min(totals)) + format_number(total, digits)
        for total in totals
    ]
    return [_("Return at {setting}", setting=selection.describe_value(selection.value)), *cells]


def build_term_table(state: SessionState, selection: Selection) -> list[Block]:
    """The returns, split by reward. The smallest parts are added up."""
    summaries = _request_summaries(state, selection)
    parts = [
        {term.reward: term.discounted_return for term in one.terms} for one in summaries.values()
    ]
    rewards = sorted(
        {reward for part in parts for reward in part},
        key=lambda reward: -max(abs(part.get(reward, 0)) for part in parts),
    )
    shown = rewards if len(rewards) <= _MAX_TERMS else rewards[: _MAX_TERMS - 1]
    rows = [
        [
            _("From rewards of {reward}", reward=format_signed(reward)),
            *(format_number(part.get(reward, 0)) for part in parts),
        ]
        for reward in sorted(shown, reverse=True)
    ]
    if len(shown) < len(rewards):
        others = (
            sum(value for reward, value in part.items() if reward not in shown) for part in parts
        )
        rows.append([_("From other rewards"), *map(format_number, others)])
    blocks = (
        [_build_route_table(_("The returns, split by reward"), summaries, rows)] if rows else []
    )
    if selection.dial.name == "gamma":
        horizon = format_number(compute_horizon(selection.value))
        blocks.append(
            build_text(_("The horizon 1/(1\u00a0−\u00a0γ) is {horizon}.", horizon=horizon), "quiet")
        )
    return blocks
