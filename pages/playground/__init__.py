"""The Playground: paint a world, pick a method, and watch it converge."""

from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload import run_charts
from ...viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_segments,
    build_slider,
    build_text,
)
from ...viewmodel.payload.diagnostics import (
    Diagnostic,
    describe_gamma,
    describe_unusual_world,
    diagnose_planner,
)
from ...viewmodel.payload.learner_diagnostics import (
    describe_options,
    diagnose_learner,
    has_exploring_starts,
)
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block
from ...viewmodel.results.run_result import RunResult
from ...viewmodel.screen import describe_frame
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import VIEWS
from .. import controls
from ..brushes import list_arrow_brushes, list_tile_brushes
from ..content import PageContent, build_timeline
from ..run_parts import Runs, build_learning_figures, request_learner
from .homework import show_homework
from .linear_system import show_matrices, show_successor_row
from .manual_control import show_manual_control
from .own_run import build_own_run_page
from .stepping import build_step_switch, show_opened_step
from .trial import show_trial

_MIN_WIDE_RATIO = 2.2  # of a world that leaves room for the chart under the board


def build_playground(state: SessionState) -> PageContent:
    if state.own_values:
        return build_own_run_page(state, state.own_values)
    settings, world = state.settings, state.world
    has_floor = world.mdp.start.any()
    algorithm, view = settings.algorithm, settings.shown_view if has_floor else "values"
    runs = Runs(state, [state.setup])
    page = PageContent(
        runs.defer_picture([""], view, settings.cell),
        describe_setup(runs.setups[0]),
        toolbar=[controls.build_world_bar(state)],
        brushes=list_arrow_brushes(world) if algorithm.draws_policy else list_tile_brushes(),
        tools=controls.build_undo_buttons(state),
        options=[_build_view_switch(state)],
        inspector=runs.defer_inspector(settings.cell),
        is_inspectable=True,
        controls=_build_controls(state),
        results=None,
        has_wide_board=world.shape[1] >= _MIN_WIDE_RATIO * world.shape[0],
    )
    if not has_floor:
        page.add_diagnostics([Diagnostic(describe_unusual_world(world, False))])
        return page
    if not algorithm.draws_policy:
        page.timeline = build_timeline(
            settings.frame, state.play_id, blocks=build_step_switch(state)
        )
    page.actions = _build_actions(state)
    if runs.results:
        page.result = runs.results[0]
        page.screen = describe_frame(page.result, settings.frame, view)
        _show_results(state, page, page.result)

    if state.manual_control:
        show_manual_control(state, page, state.manual_control)
    elif page.result and settings.opened and page.timeline:
        show_opened_step(state, page, page.result)
    elif page.screen and view == "successor":
        show_successor_row(page, page.screen, settings.cell)
    elif page.screen and view == "matrices":
        show_matrices(page, page.screen)
    if state.drawer == "homework":
        show_homework(state, page)
    elif page.screen and (state.manual_control or (page.result and page.result.reason)):
        show_trial(state, page, page.screen)
    return page


def _build_view_switch(state: SessionState) -> Block:
    views = state.settings.algorithm.views
    labels = {name: translate_text(VIEWS[name]) for name in views}
    event, count = {"kind": "set_value", "name": "view"}, 1 + ("q" in views)
    return build_segments("view", _("Show"), event, state.settings.shown_view, labels, count)


def _build_controls(state: SessionState) -> list[Block]:
    settings = state.settings
    method_row: list[Block] = [controls.build_method_menu(settings.method, {})]
    if settings.list_parameters():
        method_row.append(controls.build_drawer_button(state, "settings", _("Settings")))
    blocks: list[Block] = [
        build_group("method", "", method_row),
        controls.build_gamma_slider(state),
    ]
    for parameter in settings.list_primary_parameters():
        key = "epsilon" if parameter.name == "theta" else parameter.name
        blocks.append(build_slider(parameter, settings[parameter.name], key))
    # The user's own moves explore, so only the decay of α still applies.
    values = (
        state.setup.values
        if not state.manual_control
        else {"alpha_exponent": state.setup.values.get("alpha_exponent")}
    )
    if settings.algorithm.learns and (text := describe_options(values)):
        blocks.append(build_text(text, "quiet"))
    return blocks


def _show_results(state: SessionState, page: PageContent, result: RunResult) -> None:
    learns = result.algorithm.learns
    page.add_diagnostics(diagnose_learner(result) if learns else diagnose_planner(result))
    page.add_diagnostics(describe_gamma(result.setup.gamma))
    page.results = [*(page.results or []), {"kind": "inspector"}]
    note = ""
    if learns:
        learner = request_learner(state, result, state.settings.runs)
        # With exploring starts, an episode's reward says little about the policy from the start.
        first = (
            ""
            if has_exploring_starts(result.setup.values) or result.algorithm.evaluates
            else "reward"
        )
        page.figures = build_learning_figures(state, [result], [learner], first)
        note = run_charts.describe_runs([learner], [result])
    elif result.algorithm.charts:
        page.figures = [
            run_charts.build_delta_figure(result),
            run_charts.build_convergence_figure(result),
        ]
    page.add_charts("run", note)


def _build_actions(state: SessionState) -> list[Block]:
    buttons: list[Block] = []
    if state.settings.algorithm.draws_policy:
        event = {"kind": "improve_policy"}
        buttons.append(
            build_button("improve", _("Improve the policy one step"), event, style="primary")
        )
        buttons.append(build_button("clear", _("Clear the arrows"), {"kind": "clear_policy"}))
    is_manual = bool(state.manual_control)
    manual = {"kind": "toggle_manual_control", "value": not is_manual}
    return [
        *buttons,
        build_button("try", _("Run episodes"), {"kind": "try_policy"}),
        build_button("manual", _("Be the agent"), manual, value=is_manual),
        controls.build_drawer_button(state, "homework", _("Check my values")),
    ]
