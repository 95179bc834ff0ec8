"""The Playground of a notebook that plays a student's own values beside the exact ones."""

from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_text
from ...viewmodel.payload.diagnostics import Diagnostic
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.results.own_run import OwnAlgorithm, OwnFailure, OwnRun, QFrame, compute_own_run
from ...viewmodel.results.program_run import RecordedRun
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ...viewmodel.views import create_view
from ...viewmodel.views.own import quote_line
from ...viewmodel.views.picture import build_runs_picture
from .. import controls
from ..brushes import list_tile_brushes
from ..content import Deferred, PageContent, build_timeline
from .stepping import build_episode_switch, show_opened_step

_FAILURE_MESSAGES = {
    "raised": N_("{function} raised {detail}"),
    "returned": N_(
        "{function} returned without yielding any values. "
        "Write “yield values” inside its loop, so that it gives one array for each iteration."
    ),
    "nan": N_("{function} yielded values that are not numbers (NaN)."),
    "size": N_("{function} yielded an array of size {detail}, but this world has {count} states."),
}


def build_own_run_page(
    state: SessionState, source: OwnAlgorithm | OwnRun | RecordedRun
) -> PageContent:
    """A function runs again after each edit. A finished run keeps its world, and has no brushes."""
    result: OwnRun | RecordedRun | OwnFailure | None
    if isinstance(source, OwnRun | RecordedRun):
        result, version, setup = source, str(id(source)), source.setup
    else:
        task = Task(compute_own_run, (source, state.world, state.settings.gamma), N_("Solving…"))
        job = state.jobs.request_job(task)
        result, version, setup = job.result, job.version, state.setup
    run = create_view(result) if isinstance(result, OwnRun | RecordedRun) else None
    # A recording of V does not say which policy it estimates, so it has no exact values.
    is_recorded, last = isinstance(result, RecordedRun), run.result.last_frame if run else None
    has_q = last is not None and (isinstance(last, QFrame) or (is_recorded and last.q is not None))
    has_target = has_q or not is_recorded
    view = "q" if has_q and state.settings.view == "q" else "exact" if has_target else "values"
    caption = describe_setup(setup, with_method=False)
    picture = build_runs_picture(version, [setup], [run], [_("Your values")], view)
    picture.caption, picture.description = caption, ""
    page = PageContent(Deferred(f"{version} {view}", lambda: picture), caption)
    page.controls = [build_text(caption, "title")]
    if result is not source:
        page.toolbar = [controls.build_world_bar(state)]
        page.brushes = [brush for brush in list_tile_brushes() if brush["paint"]]
        page.tools = controls.build_undo_buttons(state)
        page.controls = [controls.build_gamma_slider(state)]
    if isinstance(result, OwnFailure):
        picture.status, template = "full", translate_text(_FAILURE_MESSAGES[result.cause])
        fields = {"function": result.line.function_name, "count": setup.world.mdp.states}
        text = template.format(detail=result.detail, **fields)
        page.add_diagnostics([Diagnostic(text, "error"), *quote_line(result.line)])
    else:
        page.timeline = build_timeline(state.settings.frame, state.play_id)
    if run and has_target:
        page.add_diagnostics(run.diagnose_run(state.jobs))
        page.set_charts(*run.build_charts(state.jobs, 1))
    page.parts = page.parts or ({} if result else None)
    page.options = [controls.build_table_switch("q" if view == "q" else "values")] * has_q
    if run and is_recorded:
        if opened := state.settings.opened:
            show_opened_step(state, page, run, view)
        if page.timeline:
            page.timeline["blocks"] = build_episode_switch(opened, run.last_step)
    page.show_parts()
    return page
