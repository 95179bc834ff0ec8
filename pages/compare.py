"""Compare: two to four methods on one world, with one timeline and one colour scale."""

from collections.abc import Sequence
from typing import Any

from ..viewmodel.formatting import format_duration, format_number, format_setting
from ..viewmodel.messages import _, translate_text
from ..viewmodel.payload import run_charts
from ..viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_input,
    build_table,
    build_text,
)
from ..viewmodel.payload.diagnostics import Diagnostic, describe_cap, describe_gamma, list_obstacles
from ..viewmodel.payload.learner_diagnostics import describe_divergence, describe_options
from ..viewmodel.payload.run_picture import describe_setup
from ..viewmodel.payload.types import Block
from ..viewmodel.registry import ALGORITHMS, Parameter
from ..viewmodel.results.run_result import RunResult
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.state.settings import MAX_COMPARED_METHODS, SETTINGS, SWEPT_VALUES, Settings
from . import controls
from .content import PageContent, build_timeline
from .run_parts import Runs, build_learning_figures, request_learner

_DEFINING_PARAMETERS = ("sweeps", "planning_steps", "sample_mean")  # always part of a name
_STATED_PARAMETERS = ("episodes", "epsilon", "alpha")  # of those that all learners share


def build_compare_page(state: SessionState) -> PageContent:
    compared = state.settings.list_compared_methods()
    names = name_compared_methods(compared)
    runs = Runs(state, [settings.build_setup(state.world) for settings in compared])
    buttons = [
        controls.build_drawer_button(state, f"compared-{i}", name, "small")
        for i, name in enumerate(names)
    ]
    if len(compared) < MAX_COMPARED_METHODS:
        event = {"kind": "add_compared_method"}
        buttons.append(
            build_button("add", _("Add a method"), event, icon="plus", style="small plain")
        )
    page = PageContent(
        runs.defer_picture(names),
        describe_setup(runs.setups[0], with_method=False),
        toolbar=[controls.build_world_bar(state)],
        tools=controls.build_undo_buttons(state),
        timeline=build_timeline(state.settings.frame),
        controls=[build_group("compared", "row", buttons), controls.build_gamma_slider(state)],
        results=None,
        drawer=_build_method_drawer(state, compared),
    )
    if text := _describe_shared_settings(compared):
        page.controls.append(build_text(text, "quiet"))
    if runs.results:
        _show_results(state, page, runs.results, names)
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
    state: SessionState, page: PageContent, results: list[RunResult], names: list[str]
) -> None:
    entries = list(zip(results, names, strict=True))
    stops = [
        Diagnostic(f"{name}: {text}") for result, name in entries if (text := describe_cap(result))
    ]
    stops += [
        Diagnostic(f"{name}: {describe_divergence(result.step_count)}")
        for result, name in entries
        if result.reason == "diverged"
    ]
    obstacles = dict.fromkeys(text for result in results for text, *_rest in list_obstacles(result))
    page.add_diagnostics(
        [*map(Diagnostic, list(obstacles)[:1]), *stops, *describe_gamma(state.settings.gamma)]
    )
    if not state.world.mdp.start.any():  # with no floor, no method has run
        return
    blocks: list[Block] = []
    if planners := [(result, name) for result, name in entries if not result.algorithm.learns]:
        blocks += _build_planner_table(planners)
        page.figures.append(run_charts.build_error_figure(results, names))
    learned = [(result, name) for result, name in entries if result.algorithm.learns]
    learners = [
        request_learner(state, result, state.settings.compared_runs, name, index)
        for index, (result, name) in enumerate(entries)
        if result.algorithm.learns
    ]
    if learners:
        blocks.append(_build_learner_table(learned))
        learned_results = [result for result, _name in learned]
        page.figures[:0] = build_learning_figures(state, learned_results, learners, "reward")
    page.results = [*(page.results or []), *blocks]
    page.add_charts("compare", run_charts.describe_runs(learners, results) if learners else "")
    if learners:
        runs = build_input(SETTINGS["compared_runs"], state.settings.compared_runs, style="inline")
        page.actions = [runs]


def _build_planner_table(entries: list[tuple[RunResult, str]]) -> list[Block]:
    header = [_("Method"), _("Rounds"), _("Sweeps"), _("Time"), _("Optimal from"), _("Final error")]
    rows, notes = [], []
    for result, name in entries:
        trace = result.trace
        rows.append(
            [
                name,
                f"{result.last_frame.round or result.step_count:,}",
                f"{result.step_count:,}",
                format_duration(trace.seconds) if trace.seconds else "–",
                _describe_optimal_from(result),
                format_number(trace.errors[-1], 2) if trace.errors else _("undefined"),
            ]
        )
        if not result.counts_sweeps:
            note = _(
                "{name}: one evaluation did not converge, so the later rounds are linear solves.",
                name=name,
            )
            notes.append(build_text(note, "quiet"))
    return [build_table(_("The planners' work"), header, rows), *notes]


def _describe_optimal_from(result: RunResult) -> str:
    first = result.trace.optimal_from
    if describe_cap(result):  # later sweeps could change the actions either way
        return _("not yet") if first is None else _("{k}, so far", k=f"{first:,}")
    return _("never") if first is None else f"{first:,}"


def _build_learner_table(entries: list[tuple[RunResult, str]]) -> Block:
    are_predictions = all(result.algorithm.evaluates for result, _name in entries)
    measure = _("RMS error") if are_predictions else _("Greedy policy's value")
    header, rows = [_("The run on the board"), _("Steps"), _("Reward per episode"), measure], []
    for result, name in entries:
        rewards = result.record.curves["reward"][1] if result.record else ()
        if not result.algorithm.evaluates:
            outcome = format_number(result.policy_value)
        elif are_predictions and result.record:
            outcome = format_number(result.record.curves["error"][1][-1])
        else:
            outcome = "–"
        mean_reward = format_number(sum(rewards) / len(rewards)) if len(rewards) else "…"
        rows.append([name, f"{result.last_frame.total_step_count:,}", mean_reward, outcome])
    return build_table(_("The learners' work"), header, rows)
