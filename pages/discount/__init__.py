"""Discount: how γ, the step reward or the slip chooses the route."""

from dataclasses import replace
from typing import Any

from ...engine.analysis.switching.bands import Band
from ...engine.analysis.switching.switches import SearchProgress
from ...engine.markov.absorption import Prospects
from ...viewmodel.formatting import format_number, format_percent, format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_group, build_input, build_slider
from ...viewmodel.payload.diagnostics import Diagnostic, describe_no_limit
from ...viewmodel.payload.picture import (
    ACTIONS,
    PanelData,
    PictureData,
    create_blank_panel,
    encode_route,
    encode_world,
)
from ...viewmodel.payload.run_picture import describe_world
from ...viewmodel.payload.types import Block, Card, Control
from ...viewmodel.results import dial as tasks
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import DIALS, SETTINGS
from ...viewmodel.tasks import Job, Task
from .. import controls
from ..content import Deferred, PageContent
from .results import show_results
from .selection import Selection, choose_inner_value, format_switch, name_route, select_values

_STOP_COUNT = 200
_MAX_CARDS = 200


def build_discount_page(state: SessionState) -> PageContent:
    world, settings = state.world, state.settings
    setup = tasks.DialSetup(
        world, settings.dial, 0.0 if settings.dial == "gamma" else settings.gamma
    )
    has_start = bool(world.mdp.start.any())
    search, ticks = _request_searches(state, setup) if has_start else (None, [])
    selection = select_values(state, setup, search.items if search else ())

    can_show_visits = has_start and (not world.mdp.is_deterministic or settings.dial == "slip")
    shows_visits = can_show_visits and settings.traffic
    boards = [
        state.jobs.request_job(
            Task(
                tasks.compute_board,
                (setup, value, shows_visits),
                N_("Solving…"),
                is_light_problem(world.mdp, value if settings.dial == "gamma" else settings.gamma),
            )
        )
        for value in selection.values
    ]
    version = "+".join(job.version for job in boards)
    options: list[Block] = [build_input(SETTINGS["dial"], settings.dial, style="inline")]
    if settings.dial != "gamma":
        options.append(
            build_input(
                replace(SETTINGS["gamma"], label=N_("at γ ="), help=""),
                settings.gamma,
                style="inline narrow",
            )
        )
    if can_show_visits:
        options.append(build_input(SETTINGS["traffic"], settings.traffic))
    page = PageContent(
        Deferred(version, lambda: _build_picture(state, selection, boards, shows_visits)),
        _describe_problem(state),
        toolbar=[controls.build_world_bar(state)],
        controls=[build_group("dial", "row spaced", options)],
    )
    is_finished = bool(search and search.is_finished)
    page.toolbar.append(
        build_group("routes", "strip presented", _build_cards(state, selection, is_finished))
    )
    sliders = _build_sliders(selection, ticks)
    page.toolbar.append(build_group("sliders", "column presented", sliders))
    no_limit_states = [job.result.no_limit_state for job in boards if job.result]
    if (no_limit_state := next((s for s in no_limit_states if s is not None), None)) is not None:
        page.add_diagnostics([Diagnostic(describe_no_limit(world, no_limit_state))])
    show_results(state, page, selection, search)
    return page


def _request_searches(
    state: SessionState, setup: tasks.DialSetup
) -> tuple[SearchProgress[Band] | None, list[float]]:
    """The best bands so far, and the switches found so far in any cell."""
    first = state.jobs.request_job(tasks.create_bands_task(setup, is_background=False)).result
    if not (first and first.is_finished):
        return first, []
    label = N_("Searching the other cells…")
    task = Task(tasks.compute_switches, (setup,), label, is_background=True)
    if not (second := state.jobs.request_job(task).result):
        return first, []
    is_better = second.bands.is_finished and second.bands.is_complete
    return second.bands if is_better else first, [switch.at for switch in second.switches]


def _describe_problem(state: SessionState) -> str:
    name = describe_world(state.world)
    return (
        name
        if state.settings.dial == "gamma"
        else f"{name} · γ = {format_setting(state.settings.gamma)}"
    )


def _build_picture(
    state: SessionState,
    selection: Selection,
    boards: list[Job[tasks.DialBoard]],
    shows_visits: bool,
) -> PictureData:
    panels = []
    for job, value in zip(boards, selection.values, strict=True):
        panel = create_blank_panel(state.world, selection.describe_value(value))
        if board := job.result:
            panel = PanelData(
                [state.world], board.values[None], board.action_mask[None], panel.title
            )
            panel.routes, panel.terminal_text = (
                [board.route],
                "probability" if shows_visits else None,
            )
        panels.append(panel)
    picture = PictureData(
        panels, "+".join(str(job.id) for job in boards), "traffic" if shows_visits else "values"
    )
    picture.caption, picture.labels = _describe_problem(state), {"marked": _("arrows differ")}
    if all(job.result for job in boards):
        first, second = panels
        first.marked = second.marked = (first.action_masks != second.action_masks).any(axis=2)[0]
    else:
        picture.status = "placeholder"
    return picture


def _build_sliders(selection: Selection, ticks: list[float]) -> list[Control]:
    dial, options = selection.dial, dict[str, Any]()
    if dial.name != "gamma":
        stops = sorted({float(f"{value:.3g}") for value in dial.sample_values(_STOP_COUNT)} | {0.0})
        labels = [stops[0], 0.0 if dial.name == "step" else 0.5, stops[-1]]
        options = {"stops": stops, "stop_labels": labels}
    sliders = []
    for index, value in enumerate(selection.values):
        name = "right" if index else "gamma" if dial.name == "gamma" else "left"
        label = f"{translate_text(DIALS[dial.name]) if dial.name != 'gamma' else 'γ'}{'₁₂'[index]}"
        help_text = _("A colour is a route. A small tick is a switch in any cell.")
        parameter = replace(SETTINGS["gamma"], name=name, label=label, help=help_text, **options)
        slider = build_slider(parameter, value)
        slider["style"], slider["ticks"] = "inline", ticks[:: len(ticks) // 400 + 1]
        slider["bands"] = [(band.low, band.high) for band in selection.bands]
        sliders.append(slider)
    return sliders


def _build_cards(state: SessionState, selection: Selection, is_finished: bool) -> list[Card]:
    bands, world = selection.bands[:_MAX_CARDS], encode_world(state.world)
    values = tuple(map(choose_inner_value, bands))
    outcomes: dict[float, Prospects] = {}
    for group in (values, selection.values) if is_finished else ():
        task = Task(
            tasks.compute_prospects,
            (selection.setup, group),
            N_("Charting the routes…"),
            is_light_problem(state.world.mdp, gamma=1),
        )
        outcomes.update(zip(group, state.jobs.request_job(task).result or (), strict=False))
    name = "gamma" if selection.dial.name == "gamma" else "left"
    selected = sum(band.low <= selection.values[0] for band in selection.bands[1:])
    cards = []
    for index, band in enumerate(bands):
        is_last = band.high == selection.dial.high  # an unfinished search has no last band yet
        lines = [_describe_bounds(band, index == 0, is_last)]
        outcome = outcomes.get(selection.choose_value(band)) or outcomes.get(values[index])
        lines += _describe_route(state, selection, index, outcome)
        is_covered = is_last or selection.values[0] <= band.high
        cards.append(
            Card(
                kind="card",
                title=name_route(index),
                lines=lines,
                world=world,
                route=encode_route(band.route),
                colorIndex=index,
                selected=index == selected and is_covered,
                event={"kind": "set_value", "name": name, "value": values[index]},
            )
        )
    return cards


def _describe_bounds(band: Band, is_first: bool, is_last: bool) -> str:
    low, high = format_switch(band.low), format_switch(band.high)
    if is_first:
        return _("throughout") if is_last else _("up to {high}", high=high)
    return _("from {low}", low=low) if is_last else _("{low} to {high}", low=low, high=high)


def _describe_route(
    state: SessionState, selection: Selection, index: int, outcome: Prospects | None
) -> list[str]:
    """What tells a route from the others: its expected length and risk, or its first new action."""
    route, lines = selection.bands[index].route, []
    if outcome and outcome.never > 1e-9:
        lines.append(_("may never end") if outcome.never < 1 - 1e-9 else _("never ends"))
    elif outcome:
        lines.append(_("steps: {number}", number=format_number(outcome.steps)))
    if outcome and outcome.hole:
        lines.append(_("hole: {percent}", percent=format_percent(outcome.hole)))
    previous = selection.bands[index - 1].route
    old_steps = set(zip(previous.states, previous.actions, strict=False))
    new_steps = [
        step for step in zip(route.states, route.actions, strict=False) if step not in old_steps
    ]
    if index and new_steps and len(lines) < 2:
        cell, action = new_steps[0]
        row, column = divmod(cell, state.world.shape[1])
        sign = ACTIONS[state.world.action_names[action]][1]
        lines.append(_("{arrow} at ({row}, {column})", arrow=sign, row=row, column=column))
    return lines
