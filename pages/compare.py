"""Compare: two to four methods on one world, with one timeline and one colour scale."""

from collections.abc import Sequence
from typing import Any

from ..viewmodel.formatting import format_setting
from ..viewmodel.messages import _, translate_text
from ..viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_input,
    build_table,
    build_text,
)
from ..viewmodel.payload.diagnostics import Diagnostic, describe_gamma, list_obstacles
from ..viewmodel.payload.learner_diagnostics import describe_options
from ..viewmodel.payload.run_picture import describe_setup
from ..viewmodel.payload.types import Block
from ..viewmodel.registry import ALGORITHMS, Parameter
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.state.settings import MAX_COMPARED_METHODS, SETTINGS, SWEPT_VALUES, Settings
from ..viewmodel.views.run_view import AnyView
from . import controls
from .content import PageContent, build_timeline
from .runs import Runs

_DEFINING_PARAMETERS = ("sweeps", "planning_steps", "sample_mean")  # always part of a name
_STATED_PARAMETERS = ("episodes", "epsilon", "alpha")  # of those that all learners share


def build_compare_screen(state: SessionState) -> PageContent:
    compared = state.settings.list_compared_methods()
    names = name_compared_methods(compared)
    runs = Runs(state, [settings.build_setup(state.world) for settings in compared])
    caption = describe_setup(runs.setups[0], with_method=False)
    page = PageContent(runs.defer_picture(names), caption)
    page.timeline = build_timeline(state.settings.frame)
    if runs.views:
        _show_results(state, page, runs.views, names)
    return page


def build_compare_page(state: SessionState) -> PageContent:
    compared, page = state.settings.list_compared_methods(), build_compare_screen(state)
    names = name_compared_methods(compared)
    buttons = [
        controls.build_drawer_button(state, f"compared-{i}", name, "small")
        for i, name in enumerate(names)
    ]
    if len(compared) < MAX_COMPARED_METHODS:
        event = {"kind": "add_compared_method"}
        buttons.append(
            build_button("add", _("Add a method"), event, icon="plus", style="small plain")
        )
    page.toolbar = [controls.build_world_bar(state)]
    page.tools = controls.build_undo_buttons(state)
    page.controls = [build_group("compared", "row", buttons), controls.build_gamma_slider(state)]
    page.drawer = _build_method_drawer(state, compared)
    if text := _describe_shared_settings(compared):
        page.controls.append(build_text(text, "quiet"))
    if any("runs" in settings.algorithm.run_settings for settings in compared):
        count = state.settings.compared_runs
        page.actions = [build_input(SETTINGS["compared_runs"], count, style="inline")]
    page.show_parts()
    return page


def _get_used_values(settings: Settings) -> dict[str, tuple[Parameter, Any]]:
    """By label, since two settings with one label are one setting to the user."""
    return {one.label: (one, settings[one.name]) for one in settings.list_parameters()}


def name_compared_methods(compared: Sequence[Settings]) -> list[str]:
    """Each method's name, with every value in which it differs from another that has it too."""
    tables, names = list(map(_get_used_values, compared)), []
    for settings, table in zip(compared, tables, strict=True):
        details = []
        for label, (parameter, value) in table.items():
            differs = any(label in other and other[label][1] != value for other in tables)
            if differs or (parameter.name in _DEFINING_PARAMETERS and value is not False):
                details.append(_describe_value(parameter, value))
        names.append(_(", ").join([translate_text(settings.algorithm.label), *details]))
    return names


def _describe_shared_settings(compared: Sequence[Settings]) -> str:
    learners = [_get_used_values(settings) for settings in compared if settings.algorithm.learns]
    shared = {
        parameter.name: (parameter, value)
        for table in learners
        for label, (parameter, value) in table.items()
        if all(other[label][1] == value for other in learners if label in other)
    }
    stated = [_describe_value(*shared[name]) for name in _STATED_PARAMETERS if name in shared]
    options = describe_options({name: value for name, (_parameter, value) in shared.items()})
    text = _("The learners share these settings: {values}.", values=_(", ").join(stated))
    return f"{text * bool(stated)} {options}".strip()


def _describe_value(parameter: Parameter, value: bool | float | str) -> str:
    label = translate_text(parameter.label)
    label = label[0].lower() + label[1:]
    if isinstance(value, str):
        return translate_text((parameter.choices or {})[value])
    if isinstance(value, bool):
        return label if value else _("{setting}: off", setting=label)
    text = _("automatic") if parameter.automatic and not value else format_setting(value)
    return f"{parameter.symbol or label} = {text}"


def _build_method_drawer(state: SessionState, compared: Sequence[Settings]) -> list[Block]:
    index = next((i for i in range(len(compared)) if state.drawer == f"compared-{i}"), None)
    if index is None:
        return []
    settings, event = compared[index], {"kind": "set_compared_value", "index": index}
    comparable = [algorithm for algorithm in ALGORITHMS.values() if algorithm.is_comparable]
    row: list[Block] = [controls.build_method_menu(settings.method, event, comparable)]
    if len(compared) > 2:
        row.append(
            build_button("remove", _("Remove"), {"kind": "remove_compared_method", "index": index})
        )
    sweeps = [
        build_button(
            f"sweep-{p.name}",
            p.symbol,
            {"kind": "sweep_parameter", "index": index, "name": p.name},
            style="small",
        )
        for p in settings.list_parameters()
        if p.name in SWEPT_VALUES
    ]
    blocks: list[Block] = [build_group("method", "", row)]
    if sweeps:
        blocks.append(build_group("sweep", "row", [build_text(_("Compare values of")), *sweeps]))
    blocks.append(controls.build_parameter_inputs(state.world, settings, event, ["exact"]))
    if settings.algorithm.learns:
        labels = _("Textbook settings for all"), _("Recommended settings for all")
        blocks.append(controls.build_reset_buttons(*labels))
    return blocks


def _show_results(
    state: SessionState, page: PageContent, runs: list[AnyView], names: list[str]
) -> None:
    obstacles = [one for run in runs for one in list_obstacles(run.result)]
    texts = zip(names, (run.describe_stop() for run in runs), strict=True)
    stops = [Diagnostic(f"{name}: {text}") for name, text in texts if text]
    page.add_diagnostics([*obstacles[:1], *stops, *describe_gamma(state.settings.gamma)])
    if not state.world.mdp.start.any():  # with no floor, no method has run
        return
    figures, notes = [], []
    for family in dict.fromkeys(type(run) for run in runs):
        members = {index: run for index, run in enumerate(runs) if type(run) is family}
        own, note = family.compare_runs(members, names, state.jobs, state.settings.compared_runs)
        figures += own
        notes.append(note)
    page.set_charts(figures, " ".join(filter(None, notes)))
    columns = [run.list_metrics() for run in runs]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(column.get(label, "–") for column in columns)] for label in labels]
    table = build_table(_("The compared methods"), ["", *names], rows)
    page.parts = (page.parts or {}) | {"summary": [table]}
