"""Compare: two to four methods on one world, with one timeline and one colour scale."""

from collections.abc import Sequence

from ..viewmodel.formatting import format_duration, format_number, format_setting
from ..viewmodel.messages import _, translate_text
from ..viewmodel.payload import run_charts
from ..viewmodel.payload.blocks import (
    build_button,
    build_charts,
    build_group,
    build_input,
    build_table,
    build_text,
)
from ..viewmodel.payload.diagnostics import Diagnostic, describe_cap, describe_gamma, list_obstacles
from ..viewmodel.payload.run_picture import describe_setup
from ..viewmodel.payload.types import Block
from ..viewmodel.registry import ALGORITHMS, Parameter
from ..viewmodel.results.run_result import RunResult
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.state.settings import MAX_CONTENDERS, SETTINGS, SWEPT_VALUES, Settings
from . import controls
from .content import PageContent, build_timeline
from .run_parts import Runs, build_learning_figures, request_learner

_DEFINING_PARAMETERS = ("sweeps", "planning_steps")  # always part of a contender's name


def build_compare_page(state: SessionState) -> PageContent:
    contenders = state.settings.list_contenders()
    names = name_contenders(contenders)
    runs = Runs(state, [settings.build_setup(state.world) for settings in contenders])
    buttons = [
        controls.build_drawer_button(state, f"contender-{i}", name, "settings")
        for i, name in enumerate(names)
    ]
    if len(contenders) < MAX_CONTENDERS:
        buttons.append(build_button("add", _("Add"), {"kind": "add_contender"}, icon="plus"))
    for button in buttons:
        button["style"] = "small"
    page = PageContent(
        runs.defer_picture(names),
        describe_setup(runs.setups[0], with_method=False),
        toolbar=[controls.build_world_bar(state)],
        timeline=build_timeline(state.settings.frame),
        controls=[build_group("contenders", "row", buttons), controls.build_gamma_slider(state)],
        results=None,
        drawer=_build_contender_drawer(state, contenders),
    )
    if runs.results:
        _show_results(state, page, runs.results, names)
    return page


def name_contenders(contenders: Sequence[Settings]) -> list[str]:
    """Each method's name, with the values that tell it from another run of the same method."""
    names = []
    for settings in contenders:
        twins = [other for other in contenders if other.method == settings.method]
        details = (
            _describe_value(parameter, settings[parameter.name])
            for parameter in settings.list_parameters()
            if parameter.name in _DEFINING_PARAMETERS
            or any(twin[parameter.name] != settings[parameter.name] for twin in twins)
        )
        names.append(
            _(", ").join([translate_text(settings.algorithm.label), *filter(None, details)])
        )
    return names


def _describe_value(parameter: Parameter, value: bool | float | str) -> str:
    label = translate_text(parameter.label)
    if isinstance(value, str):
        return translate_text((parameter.choices or {})[value])
    if isinstance(value, bool):
        return (label[0].lower() + label[1:]) * value
    return f"{parameter.symbol or label} = {format_setting(value)}"


def _build_contender_drawer(state: SessionState, contenders: Sequence[Settings]) -> list[Block]:
    index = next((i for i in range(len(contenders)) if state.drawer == f"contender-{i}"), None)
    if index is None:
        return []
    settings, event = contenders[index], {"kind": "set_contender", "index": index}
    comparable = [algorithm for algorithm in ALGORITHMS.values() if algorithm.is_comparable]
    menu = controls.build_method_menu(settings.method, event, comparable)
    menu["style"] = ""
    sweeps = [
        build_button(
            f"sweep-{p.name}", p.symbol, {"kind": "sweep_parameter", "index": index, "name": p.name}
        )
        for p in settings.list_parameters()
        if p.name in SWEPT_VALUES
    ]
    blocks: list[Block] = [menu]
    if sweeps:
        blocks.append(
            build_group("sweep", "row", [build_text(_("Against itself, over:"), "quiet"), *sweeps])
        )
    blocks.append(controls.build_parameter_inputs(state.world, settings, event, ["exact"]))
    if settings.algorithm.tuned:
        reset = {"kind": "reset_parameters", "tuned": not state.settings.tuned}
        label = (
            _("Textbook settings for all")
            if state.settings.tuned
            else _("Recommended settings for all")
        )
        blocks.append(build_button("reset", label, reset))
    if len(contenders) > 2:
        blocks.append(
            build_button("remove", _("Remove"), {"kind": "remove_contender", "index": index})
        )
    return blocks


def _show_results(
    state: SessionState, page: PageContent, results: list[RunResult], names: list[str]
) -> None:
    entries = list(zip(results, names, strict=True))
    stops = [
        Diagnostic(f"{name}: {text}") for result, name in entries if (text := describe_cap(result))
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
        page.figures += build_learning_figures(
            state, [result for result, _name in learned], learners
        )
    page.figures.sort(key=lambda figure: figure.name != translate_text(run_charts.CURVES["reward"]))
    blocks += build_charts("compare", [figure.build_chart() for figure in page.figures])
    if learners:
        count = build_input(SETTINGS["compared_runs"], state.settings.compared_runs, style="narrow")
        note = build_text(run_charts.describe_runs(learners, results), "quiet")
        blocks.append(build_group("runs", "", [note, count]))
    page.results = [*(page.results or []), *blocks]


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
                format_duration(trace.seconds),
                _describe_optimal_from(result),
                format_number(trace.errors[-1], 2) if trace.errors else _("undefined"),
            ]
        )
        if not result.counts_sweeps:
            note = _(
                "{name}: an evaluation would not settle, so later rounds are linear solves.",
                name=name,
            )
            notes.append(build_text(note, "quiet"))
    return [build_table(_("The planners' work"), header, rows), *notes]


def _describe_optimal_from(result: RunResult) -> str:
    first = result.trace.optimal_from
    if describe_cap(result):  # later sweeps could change the arrows either way
        return _("not yet") if first is None else _("{k}, so far", k=f"{first:,}")
    return _("never") if first is None else f"{first:,}"


def _build_learner_table(entries: list[tuple[RunResult, str]]) -> Block:
    header = [
        _("First run"),
        _("Episodes"),
        _("Steps"),
        _("Reward per episode"),
        _("Greedy policy's value"),
    ]
    rows = []
    for result, name in entries:
        rewards = result.record.curves["reward"][1] if result.record else ()
        rows.append(
            [
                name,
                f"{result.step_count:,}",
                f"{result.last_frame.total_step_count:,}",
                format_number(sum(rewards) / len(rewards)) if len(rewards) else "…",
                "–" if result.algorithm.evaluates else format_number(result.policy_value),
            ]
        )
    return build_table(_("The learners' work"), header, rows)
