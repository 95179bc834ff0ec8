"""The Playground: paint a world, pick a method, and watch it converge."""

from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload import run_charts
from ...viewmodel.payload.blocks import (
    build_button,
    build_charts,
    build_control,
    build_group,
    build_icon_button,
    build_input,
    build_options,
    build_slider,
    build_text,
)
from ...viewmodel.payload.diagnostics import (
    Diagnostic,
    describe_gamma,
    describe_unusual_world,
    diagnose_planner,
)
from ...viewmodel.payload.learner_diagnostics import describe_aids, diagnose_learner
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block
from ...viewmodel.results.run_result import RunResult
from ...viewmodel.screen import describe_frame
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS, VIEWS
from .. import controls
from ..brushes import list_arrow_brushes, list_tile_brushes
from ..content import PageContent, build_timeline
from ..run_parts import Runs, build_learning_figures, request_learner
from .homework import show_homework
from .linear_system import show_matrices, show_successor_row
from .own_run import build_own_run_page
from .steering import show_steering
from .stepping import build_open_button, show_opened_step
from .trial import build_trial_blocks


def build_playground(state: SessionState) -> PageContent:
    if state.own_values:
        return build_own_run_page(state, state.own_values)
    settings, world = state.settings, state.world
    has_floor = world.mdp.start.any()
    algorithm, view = settings.algorithm, settings.shown_view if has_floor else "values"
    runs = Runs(state, [state.setup])
    page = PageContent(
        runs.defer_picture([""], view, is_inspected=True),
        describe_setup(runs.setups[0]),
        toolbar=[controls.build_world_bar(state), *controls.build_about(world)],
        brushes=list_arrow_brushes(world) if algorithm.draws_policy else list_tile_brushes(),
        tools=_build_tools(state),
        inspector=runs.defer_inspector(settings.cell),
        is_inspectable=True,
        controls=_build_controls(state),
        results=None,
    )
    if not algorithm.draws_policy:
        page.timeline = build_timeline(
            settings.frame, state.play_id, blocks=_build_step_buttons(state)
        )
    if not has_floor:
        page.add_diagnostics([Diagnostic(describe_unusual_world(world, False))])
        page.timeline = None
        return page
    if runs.results:
        page.result = runs.results[0]
        page.screen = describe_frame(page.result, settings.frame, view)
        _show_results(state, page, page.result)

    if state.steering:
        show_steering(state, page, state.steering)
    elif state.drawer == "homework":
        show_homework(state, page)
    elif page.result and settings.opened and page.timeline:
        show_opened_step(state, page, page.result)
    elif page.result and view == "successor":
        show_successor_row(page, page.result, settings.cell)
    elif page.result and view == "matrices":
        show_matrices(page, page.result)
    if page.results is not None:
        page.results.append(_build_actions(state))
    return page


def _build_tools(state: SessionState) -> list[Block]:
    views = {name: translate_text(VIEWS[name]) for name in state.settings.algorithm.views}
    menu = build_input(SETTINGS["view"], state.settings.shown_view, style="unlabelled view")
    menu["options"] = build_options(views)
    return [
        build_icon_button("undo", _("Undo"), {"kind": "undo_edit"}, not state.undo_stack),
        build_icon_button("redo", _("Redo"), {"kind": "redo_edit"}, not state.redo_stack),
        build_icon_button("clear", _("Clear"), {"kind": "clear_board"}),
        menu,
    ]


def _build_controls(state: SessionState) -> list[Block]:
    settings = state.settings
    method_row: list[Block] = [controls.build_method_menu(settings.method, {})]
    if settings.list_parameters():
        method_row.append(controls.build_drawer_button(state, "settings", _("Settings")))
    blocks: list[Block] = [
        build_group("method", "", method_row),
        controls.build_gamma_slider(state),
    ]
    if primary := controls.get_primary_parameter(settings):
        key = "epsilon" if primary.name == "theta" else primary.name
        blocks.append(slider := build_slider(primary, settings[primary.name], key))
        if primary.name == "epsilon" and settings.parameter_values.get("decay"):
            slider["label"] = _("ε: explore with this probability, at first")
    if tuned := settings.algorithm.tuned:
        is_textbook = all(settings[name] == SETTINGS[name].default for name in tuned)
        label = _("Recommended settings") if is_textbook else _("Textbook settings")
        event = {"kind": "reset_parameters", "tuned": is_textbook}
        aids = build_text(describe_aids(state.setup.values), "quiet")
        blocks.append(
            build_group("aids", "", [aids, build_button("reset", label, event, style="small")])
        )
    return blocks


def _build_step_buttons(state: SessionState) -> list[Block]:
    watch = build_button(
        "watch", _("Watch"), {"kind": "watch_episode"}, help=_("Play this episode")
    )
    return [*([watch] if state.settings.algorithm.learns else []), build_open_button(state)]


def _show_results(state: SessionState, page: PageContent, result: RunResult) -> None:
    learns = result.algorithm.learns
    page.add_diagnostics(diagnose_learner(result) if learns else diagnose_planner(result))
    page.add_diagnostics(describe_gamma(result.setup.gamma))
    blocks: list[Block] = [{"kind": "inspector"}]
    if learns:
        learner = request_learner(state, result, state.settings.runs)
        page.figures = build_learning_figures(state, [result], [learner])
    elif result.algorithm.charts:
        page.figures = [run_charts.build_convergence_figure(result)]
    if trial_blocks := build_trial_blocks(state, page, result):
        blocks += trial_blocks
    else:
        blocks += build_charts("run", [figure.build_chart() for figure in page.figures])
        if learns and (note := run_charts.describe_runs([learner], [result])):
            blocks.append(build_text(note, "quiet"))
    page.results = [*(page.results or []), *blocks]


def _build_actions(state: SessionState) -> Block:
    buttons: list[Block] = []
    if state.settings.algorithm.draws_policy:
        event = {"kind": "improve_policy"}
        buttons.append(build_button("improve", _("Improve one step"), event, style="small primary"))
    if not state.settings.opened:  # inside a sweep or an episode, the arrows are no frame's
        buttons.append(
            build_button("try", _("Try this policy"), {"kind": "try_policy"}, style="small")
        )
    is_steering = bool(state.steering)
    steer = {"kind": "toggle_steering", "value": not is_steering}
    buttons.append(
        build_control("button", "steer", _("Steer"), steer, value=is_steering, style="small")
    )
    homework = controls.build_drawer_button(state, "homework", _("Check my values"))
    homework["style"] = "small"
    return build_group("actions", "row", [*buttons, homework])
