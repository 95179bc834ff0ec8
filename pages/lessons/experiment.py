"""A textbook's experiment: its curves as the runs come in, above its world."""

from ...engine.analysis.experiments import Progress
from ...engine.markov.evaluation import evaluate
from ...engine.solvers.solution import solve
from ...viewmodel.formatting import format_setting
from ...viewmodel.lessons.experiments import Experiment, compute_experiment
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_charts, build_group, build_text
from ...viewmodel.payload.figure import MUTED, SERIES_COUNT, Figure, get_color
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_charts import add_level, describe_seeds
from ...viewmodel.results.run_result import find_route
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ..content import Deferred, PageContent


def build_experiment_page(state: SessionState, experiment: Experiment) -> PageContent:
    task = Task(compute_experiment, (experiment.key,), N_("Averaging runs…"))
    progress = state.jobs.request_job(task).result or Progress(0, {}, {})
    headline = f"Sutton & Barto · {translate_text(experiment.location)}"
    picture = Deferred(experiment.key, lambda: _build_picture(experiment, headline))
    page = PageContent(picture, headline, figures=[_build_figure(experiment, progress)])
    charts = build_charts("experiment", [page.figures[0].build_chart()])
    page.footer = [build_group("experiment", "large-chart presented column", charts)]
    page.results = [build_text(experiment.describe_setup(), "asked")]
    if progress.fraction == 1:
        page.banner = [build_text(experiment.summarize(progress), "live")]
    run_count = min((curve.run_count for curve in progress.series.values()), default=0)
    page.results += [*page.banner, build_text(describe_seeds(run_count), "quiet")]
    return page


def _build_figure(experiment: Experiment, progress: Progress) -> Figure:
    y_title = translate_text(experiment.y_title)
    figure = Figure(y_title, translate_text(experiment.x_title))
    for (name, (x, y, error, _count)), color in zip(
        progress.series.items(), [*map(get_color, range(SERIES_COUNT)), MUTED], strict=False
    ):
        figure.add_interval(x, y - error, y + error, color)
        figure.add_line(translate_text(name), x, y, color)
    if "v*" in progress.references:
        add_level(figure, _("optimum"), progress.references["v*"])
    if "change_time" in progress.references:
        figure.add_vertical_rule(progress.references["change_time"])
    if experiment.y_range:
        figure.y_axis["range"] = experiment.y_range
    return figure


def _build_picture(experiment: Experiment, caption: str) -> PictureData:
    """The exact values that the agents are learning."""
    settings, panels = experiment.set_up_playground()[1], []
    gamma = format_setting(settings.gamma)
    for title, world in experiment.boards:
        mdp = world.mdp
        if settings.algorithm.evaluates:
            policy = settings.drawn_policy.compute_probabilities(mdp)
            values, mask = (
                evaluate(mdp, policy, settings.gamma),
                (policy > 0) & mdp.decision_mask[:, None],
            )
            panel = PanelData([world], values[None], mask[None])
        else:
            optimum = solve(mdp, settings.gamma)
            panel = PanelData([world], optimum.values[None], optimum.best[None])
            panel.routes = [find_route(mdp, optimum.best)]
        panel.title, panel.captions = (
            translate_text(title),
            [_("Exact values at γ = {gamma}", gamma=gamma)],
        )
        panels.append(panel)
    labels = {"policy": _("The evaluated policy")} if settings.algorithm.evaluates else {}
    return PictureData(panels, experiment.key, caption=caption, description="", labels=labels)
