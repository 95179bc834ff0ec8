"""What a slide adds to its runs: an inspector, charts, or the linear system."""

from ...engine.analysis.timing import measure_timings
from ...viewmodel.lessons.averages import compute_exact_value
from ...viewmodel.lessons.lesson import Slide
from ...viewmodel.messages import _
from ...viewmodel.payload import run_charts
from ...viewmodel.payload.blocks import build_charts, build_text
from ...viewmodel.payload.figure import Figure, get_color
from ...viewmodel.results.learner_run import LearnerRun
from ...viewmodel.results.planner_run import PlannerRun
from ...viewmodel.results.run_result import AnyResult
from ...viewmodel.screen import describe_frame
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import Settings
from ...viewmodel.views.learner import LearnerView
from ..content import PageContent
from ..playground.linear_system import show_matrices, show_successor_row


def show_detail(
    state: SessionState,
    page: PageContent,
    slide: Slide,
    results: list[AnyResult],
    boards: list[Settings],
) -> None:
    titles = [slide.translate_text(board.title) for board in slide.boards]
    learned = {i: result for i, result in enumerate(results) if isinstance(result, LearnerRun)}
    planned = {i: result for i, result in enumerate(results) if isinstance(result, PlannerRun)}
    learners = [
        run_charts.Learner(
            titles[i], i, LearnerView(run).request_records(state.jobs, boards[i].runs)
        )
        for i, run in learned.items()
        if slide.curves or slide.detail in ("convergence", "experience")
    ]
    first, blocks = results[0], list(page.results or [])
    match slide.detail:
        case _ if slide.curves and learners:
            result = learned[min(learned)]
            page.figures = [_build_curve(curve, learners, result) for curve in slide.curves]
        case "backup":
            blocks.append({"kind": "inspector"})
        case "convergence" if 0 in learned:
            page.figures = [_build_curve("error", learners, learned[0])]
        case "convergence":
            page.figures = [run_charts.build_convergence_figure(planned[0])]
        case "errors":
            page.figures = [run_charts.build_error_figure(planned, titles)]
        case "experience":
            page.figures = [run_charts.build_curve_figure("policy_value", learners, by_steps=True)]
            if records := [run.record for run in learned.values() if run.record]:
                longest = max(records, key=lambda one: one.curves["total_steps"][1][-1])
                run_charts.add_optimum(page.figures[0], longest, by_steps=True)
        case "timing":
            page.figures = [_build_timing_figure(min(first.setup.world.shape[0], 50))]
    page.footer = [*build_charts("lesson", [figure.build_chart() for figure in page.figures])]
    if learners and page.figures:
        charts_policy = "policy_value" in slide.curves or slide.detail == "experience"
        if note := run_charts.describe_runs(learners, [first] if charts_policy else []):
            page.footer.append(build_text(note, "quiet"))
    screen = describe_frame(first, boards[0].frame, boards[0].shown_view)
    if screen.view == "matrices":
        charts = page.footer
        show_matrices(page, screen, slide.marks)
        page.footer += charts if charts is not page.footer else []
    elif screen.view == "successor" and len(boards) == 1:
        show_successor_row(page, screen, boards[0].cell)
    page.results = blocks


def _build_curve(curve: str, learners: list[run_charts.Learner], result: LearnerRun) -> Figure:
    """With the exact value beside a curve that has one."""
    figure = run_charts.build_curve_figure(curve, learners)
    for episode, _world in result.setup.changes:
        figure.add_vertical_rule(episode)
    if curve == "policy_value" and result.record:
        run_charts.add_optimum(figure, result.record)
    elif curve == "estimate":
        run_charts.add_level(
            figure, _("exact"), compute_exact_value(result), result.setup.last_change
        )
    elif curve == "steps":  # the first episodes are random walks, which would flatten the rest
        lines = [trace["y"] for trace in figure.traces if trace["name"] and len(trace["y"])]
        limit = 3 * max((y[len(y) // 2 :].mean() for y in lines), default=0)
        if any(y.max() > limit for y in lines):
            figure.y_axis["range"] = [0, limit]
    return figure


def _build_timing_figure(side: int) -> Figure:
    """The time of a sweep and of a dense solve up to this side, and extrapolated from there."""
    measured = [measure_timings(length) for length in sorted({*range(5, side, 5), side})]
    extrapolated = [measured[-1], measured[-1].extrapolate_to(10**6)]
    x_axis = {"type": "log", "tickvals": [10**k for k in range(2, 6)], "tickformat": ","}
    figure = Figure(_("Time in seconds"), _("states"), True, x_axis=x_axis)
    for index, name in enumerate((_("sweep"), _("dense solve"))):
        for timings, label, dash in ((measured, name, "solid"), (extrapolated, "", "dot")):
            x, y = [one.state_count for one in timings], [one[1 + index] for one in timings]
            figure.add_line(label, x, y, get_color(index), dash)
    return figure
