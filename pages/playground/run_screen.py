"""One run with its results as named parts. The Playground and the slides add their controls."""

from ...viewmodel.payload.diagnostics import Diagnostic, describe_gamma, describe_unusual_world
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.screen import describe_frame
from ...viewmodel.state.session_state import SessionState
from ..content import PageContent, build_timeline
from ..runs import Runs
from .linear_system import show_matrices, show_successor_row
from .manual_control import show_manual_control
from .stepping import show_opened_step
from .trial import show_trial


def build_run_screen(state: SessionState) -> PageContent:
    settings, has_floor = state.settings, state.world.mdp.start.any()
    runs, view = Runs(state, [state.setup]), settings.shown_view if has_floor else "values"
    page = PageContent(
        runs.defer_picture([""], view, settings.cell),
        describe_setup(runs.setups[0]),
        inspector=runs.defer_inspector(settings.cell),
        is_inspectable=True,
    )
    if not has_floor:
        page.add_diagnostics([Diagnostic(describe_unusual_world(state.world, False))])
        return page
    if not settings.algorithm.draws_policy:
        page.timeline = build_timeline(settings.frame)
    for run in runs.views:
        page.run, page.screen = run, describe_frame(run.result, settings.frame, view)
        page.parts = {"inspector": [{"kind": "inspector"}]}
        if not (state.manual_control or settings.opened):  # these show no verdict on the whole run
            page.add_diagnostics([*run.diagnose_run(state.jobs), *describe_gamma(settings.gamma)])
        page.set_charts(*run.build_charts(state.jobs, settings.runs))

    if state.manual_control:
        show_manual_control(state, page, state.manual_control)
    elif page.run and settings.opened and page.timeline:
        show_opened_step(state, page, page.run, view)
    elif page.screen and view == "successor":
        show_successor_row(page, page.screen, settings.cell)
    elif page.screen and view == "matrices":
        show_matrices(page, page.screen)
    is_finished = state.manual_control or (page.result and page.result.reason)
    if page.screen and is_finished and state.drawer != "homework":
        show_trial(state, page, page.screen)
    return page
