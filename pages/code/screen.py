"""The board and the verdict of the Code page."""

from dataclasses import replace

from ...engine.analysis.programs.setups import ProgramSetup
from ...engine.analysis.programs.verdicts import WrongNumber
from ...viewmodel.messages import N_, _
from ...viewmodel.payload.blocks import build_text
from ...viewmodel.payload.diagnostics import describe_unusual_world
from ...viewmodel.payload.inspector import InspectorBuilder, build_layout
from ...viewmodel.payload.picture import PictureData, create_empty_panel
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Program, TimelineMark
from ...viewmodel.results.program_run import check_recordings
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import has_legible_q
from ...viewmodel.tasks import Task
from ...viewmodel.views import create_view
from ...viewmodel.views.picture import build_runs_picture
from ...viewmodel.views.run_view import AnyView
from ..content import Deferred, PageContent, build_timeline
from ..controls import build_table_switch
from ..playground.stepping import build_episode_switch, show_opened_step
from . import verdict


def show_submission(
    state: SessionState, setups: list[ProgramSetup], program: Program
) -> PageContent:
    """Also sets the marked line and the verdict's event in `program`."""
    submission, shown = state.code.submission, setups[0]
    page = _build_empty_page(state, is_waiting=bool(program["setups"]))
    if not state.world.mdp.start.any():
        page.results = [build_text(describe_unusual_world(state.world, False), "warning")]
    elif not submission:
        text = _("Fill each gap, which is marked by three dots, and press Run.")
        if state.code.tab == "shared":
            text = _("This code came in a link. Read it before you press Run.")
        page.results = [verdict.build_verdict("", text)]
    elif submission.stop_cause:
        page.results, program["markedLine"] = (
            [verdict.describe_stop(submission)],
            submission.stop_line,
        )
    elif not program["setups"]:
        runs = tuple((setup, submission.results[setup][0]) for setup in dict.fromkeys(setups))
        is_light = is_light_problem(state.world.mdp, 1) and len(runs[0][1]) < 200_000
        job = state.jobs.request_job(Task(check_recordings, (runs,), N_("Checking…"), is_light))
        if not job.result:
            return _build_empty_page(state, is_waiting=True)
        result, diagnosis = job.result
        if not diagnosis:
            page.results = [verdict.describe_stop(submission)]
            return page
        page.results = verdict.describe_diagnosis(diagnosis, shown, submission.is_own)
        program["markedLine"] = diagnosis.line
        if submission.gap_line and diagnosis.is_correct is False:
            page.results = [verdict.describe_gap(submission.gap_line)]
            program["markedLine"], result = submission.gap_line, None
        wrong = diagnosis.wrong_number if diagnosis.setup == shown else None
        changes = _choose_position(state, shown, wrong)
        if submission.shown_verdict != (verdict_id := str(job.id)):
            fields = {"verdict": verdict_id, "changes": changes, "isCorrect": diagnosis.is_correct}
            program["verdictEvent"] = {"kind": "show_verdict", "id": submission.id, **fields}
            state = replace(state, settings=state.settings.apply_changes(changes))
        if result:
            _show_run(state, page, create_view(result), verdict_id, wrong, shown)
        page.results += verdict.describe_output(submission.results[shown][1])
    return page


def _build_empty_page(state: SessionState, is_waiting: bool) -> PageContent:
    """While a program runs, the board keeps the last picture of the same map."""
    panel, version = create_empty_panel(state.world), f"code {hash(state.world)} {is_waiting}"
    picture = PictureData([panel], version, status="placeholder" if is_waiting else "full")
    picture.description = _("Your program's numbers will appear here.")
    picture.caption = describe_setup(state.setup, with_method=False)
    return PageContent(
        Deferred(version, lambda: picture), picture.caption, results=None if is_waiting else []
    )


def _choose_position(
    state: SessionState, setup: ProgramSetup, wrong: WrongNumber | None
) -> dict[str, int | str]:
    """The first wrong number, or else the end."""
    view = "q" if setup.column_count > 1 and (wrong or has_legible_q(state.world)) else "values"
    if wrong and wrong.episode and wrong.step:
        return {"view": view, "opened": wrong.episode, "substep": wrong.step}
    return {"view": view, "opened": 0, "frame": wrong.sweep if wrong and wrong.sweep else -1}


def _show_run(
    state: SessionState,
    page: PageContent,
    run: AnyView,
    version: str,
    wrong: WrongNumber | None,
    setup: ProgramSetup,
) -> None:
    settings, has_q = state.settings, setup.column_count > 1
    view = "q" if has_q and settings.view == "q" else "values"
    picture = build_runs_picture(version, [run.result.setup], [run], [""], view)
    page.picture = Deferred(f"{version} {view}", lambda: picture)
    page.timeline = build_timeline(settings.frame)
    page.set_charts(*run.build_charts(state.jobs, 1))
    opened = min(settings.opened, run.last_step) * setup.is_learner
    if opened:
        show_opened_step(state, page, run, view)
        page.screen, picture = None, page.picture.build()
    picture.description = (
        _("The numbers are your program's Q.") if view == "q" else run.describe_values()
    )
    page.picture = Deferred(page.picture.version, lambda: picture)
    if wrong and (wrong.episode or 0) == opened:
        _show_wrong_number(page, picture, wrong, setup.algorithm)
    elif wrong and wrong.episode and not opened:
        picture.marks = [
            TimelineMark(step=wrong.episode, label=_("first wrong update"), kind="stopped")
        ]
    page.footer = [{"kind": "inspector"}] if page.inspector else (page.parts or {})["charts"]
    if setup.is_learner:
        page.timeline["blocks"] = build_episode_switch(opened, run.last_step)
    page.options = [build_table_switch(view)] * has_q


def _show_wrong_number(
    page: PageContent, picture: PictureData, wrong: WrongNumber, algorithm: str
) -> None:
    """In place of the inspector's frame at that step."""
    steps, step = picture.panels[0].steps, wrong.step or wrong.sweep or 0
    if step not in steps:
        return
    label = _("first wrong update") if wrong.step else _("first wrong sweep")
    picture.marks = [TimelineMark(step=step, label=label, kind="stopped")]
    if page.inspector:
        inspector = page.inspector.build()
    else:
        builder = InspectorBuilder()
        for _step in steps:
            builder.add_frame(0, lambda: build_layout(-1, [], "", []))
        inspector = builder.build_inspector()
    index, layout = steps.index(step), verdict.describe_wrong_number(wrong, algorithm)
    layout["nextState"] = inspector["layouts"][inspector["layoutIndices"][index]]["nextState"]
    inspector["layoutIndices"][index] = len(inspector["layouts"])
    inspector["layouts"].append(layout)
    page.inspector = Deferred(page.picture.version, lambda: inspector)
