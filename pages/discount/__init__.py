"""Discount: how γ, the step reward or the slip chooses the route."""

from dataclasses import replace

from ...engine.analysis.switching.bands import Band
from ...engine.analysis.switching.switches import SearchProgress
from ...engine.worlds.editing import list_painted_ice
from ...viewmodel.formatting import format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_charts,
    build_group,
    build_input,
    build_segments,
    build_slider,
    build_text,
)
from ...viewmodel.payload.diagnostics import Diagnostic, describe_no_limit
from ...viewmodel.payload.run_picture import describe_world
from ...viewmodel.payload.types import Block, Control
from ...viewmodel.results import dial as tasks
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import DIAL_VALUE, DIALS, SETTINGS
from ...viewmodel.tasks import Task
from .. import controls
from ..content import PageContent
from .boards import defer_picture, request_boards
from .charts import build_outcome_figures, build_return_figure
from .selection import Selection, create_selection
from .summary import build_summary, build_term_table, describe_variant

_MAX_TICKS = 400


def build_discount_page(state: SessionState) -> PageContent:
    page, selection = _build_screen(state)
    page.toolbar = [controls.build_world_bar(state)]
    page.tools = controls.build_undo_buttons(state)
    page.controls = _build_controls(state, selection)
    if page.parts and selection.search:
        page.parts["details"] = controls.build_disclosure(
            state, "routes", _("More"), lambda: _build_more(state, page, selection)
        )
    page.show_parts()
    event = {"kind": "open_lesson", "value": "challenges"}
    page.actions = [build_button("challenges", _("Challenges: make a route optimal"), event)]
    return page


def build_discount_screen(state: SessionState) -> PageContent:
    return _build_screen(state)[0]


def _build_screen(state: SessionState) -> tuple[PageContent, Selection]:
    world, settings = state.world, state.settings
    selection = create_selection(state)
    request_boards(state, selection)  # the current value's, before the search takes the wait
    search, switches = _request_search(state, selection) if world.mdp.start.any() else (None, [])
    selection = replace(selection, search=search)
    boards = request_boards(state, selection)
    state.jobs.stop_waiting()  # the table and the chart follow the boards
    caption = (
        describe_world(world)
        + (settings.dial != "gamma") * f" · γ = {format_setting(settings.gamma)}"
    )
    page = PageContent(defer_picture(state, selection, boards, caption), caption)
    no_limit_states = [job.result.no_limit_state for job in boards if job.result]
    if (no_limit_state := next((s for s in no_limit_states if s is not None), None)) is not None:
        page.add_diagnostics([Diagnostic(describe_no_limit(world, no_limit_state))])

    pairs = zip(selection.routes, boards, strict=True)
    current = next(job.result for route, job in pairs if route.value == selection.value)
    summary = build_summary(state, selection, current)
    figure = build_return_figure(state, selection)
    page.figures = [figure]
    page.footer = [
        *build_charts("returns", [figure.build_chart()]),
        _build_axis(selection, switches),
    ]
    page.parts = (page.parts or {}) | {"summary": summary}
    if summary:
        variant = build_text(describe_variant(world, selection, selection.index), "variant")
        page.banner.append(build_group("answer", "answer-row", [summary[0], variant]))
    return page, selection


def _name_complete_search(setup: tasks.DialSetup) -> str:
    """A request holds for one problem, so that an edit never starts minutes of work unasked."""
    return f"switches {hash(setup)}"


def _request_search(
    state: SessionState, selection: Selection
) -> tuple[SearchProgress[Band] | None, list[float]]:
    """The bands so far; and, if the user has asked for them, the switches of every cell."""
    setup, is_quick = selection.setup, tasks.has_quick_search(state.world.mdp)
    first = state.jobs.request_job(tasks.create_bands_task(setup, selection.value)).result
    has_neighbours = first and first.items and first.items[-1].low > selection.value
    if not (is_quick or has_neighbours or (first and first.is_finished)):
        label, arguments = N_("Searching for the routes…"), (setup, selection.value)
        first = state.jobs.request_job(Task(tasks.compute_nearby_bands, arguments, label)).result
    if _name_complete_search(setup) not in state.expanded:
        return first, []
    task = Task(tasks.compute_switches, (setup,), N_("Searching every cell…"), is_background=True)
    if not (second := state.jobs.request_job(task).result):
        return first, []
    is_better = second.bands.is_finished and second.bands.is_complete
    return second.bands if is_better else first, [switch.at for switch in second.switches]


def _build_controls(state: SessionState, selection: Selection) -> list[Block]:
    labels = {name: translate_text(label) for name, label in DIALS.items()}
    labels |= {"slip": _("Slip on ice")} if list_painted_ice(state.world) else {}
    event = {"kind": "set_value", "name": "dial"}
    switch = build_segments("dial", _("Vary"), event, state.settings.dial, labels)
    switch["style"] = ""
    boxes = [build_slider(selection.parameter, selection.value, "varied-value")]
    if selection.dial.name != "gamma":
        boxes.append(build_slider(SETTINGS["gamma"], state.settings.gamma, "fixed-gamma"))
    for box in boxes:
        box["style"] = "number-only"
    return [switch, *boxes]


def _build_axis(selection: Selection, switches: list[float]) -> Control:
    slider = build_slider(selection.parameter, selection.value)
    slider["style"] = "axis presented"
    slider["ticks"] = switches[:: len(switches) // _MAX_TICKS + 1]
    slider["bands"] = [(band.low, band.high, index) for index, band in enumerate(selection.bands)]
    return slider


def _build_more(state: SessionState, page: PageContent, selection: Selection) -> list[Block]:
    settings, name = state.settings, _name_complete_search(selection.setup)
    label = _("Mark the switches of every cell, by a complete search")
    blocks: list[Block] = build_term_table(state, selection)
    blocks.append(build_input(SETTINGS["traffic"], settings.traffic))
    search = replace(SETTINGS["traffic"], name=name, label=label)
    blocks.append(build_input(search, name in state.expanded, {"kind": "toggle_section"}))
    second = replace(DIAL_VALUE, name="right", label=N_("One more board, at"), step=0.01)
    value = selection.value if settings.right is None else settings.right
    blocks.append(build_input(second, value, style="inline"))
    if settings.right is not None:
        event = {"kind": "set_value", "name": "right", "value": None}
        blocks.append(build_button("remove-board", _("Remove that board"), event, style="small"))
    figures = build_outcome_figures(state, selection)
    page.figures += figures
    return [*blocks, *build_charts("outcomes", [figure.build_chart() for figure in figures])]
