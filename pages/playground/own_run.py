"""The Playground of a notebook that plays a student's own values beside the exact ones."""

import numpy as np

from ...viewmodel.formatting import format_number, format_position, format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_charts, build_text
from ...viewmodel.payload.diagnostics import describe_no_limit
from ...viewmodel.payload.figure import Figure, get_color
from ...viewmodel.payload.picture import PanelData, PictureData, create_empty_panel
from ...viewmodel.payload.run_picture import describe_world
from ...viewmodel.payload.types import Block
from ...viewmodel.results.own_run import (
    OwnAlgorithm,
    OwnFailure,
    OwnRun,
    SourceLine,
    compute_own_run,
)
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from .. import controls
from ..brushes import list_tile_brushes
from ..content import Deferred, PageContent, build_timeline

_FAILURE_MESSAGES = {
    "raised": N_("{function} raised {detail}"),
    "returned": N_(
        "{function} returned without yielding any values. "
        "Write “yield values” inside its loop, so that it gives one array for each iteration."
    ),
    "nan": N_("{function} yielded values that are not numbers (NaN)."),
    "size": N_("{function} yielded an array of size {detail}, but this world has {count} states."),
}


def build_own_run_page(state: SessionState, source: OwnAlgorithm | OwnRun) -> PageContent:
    """A function runs again after each edit. A finished run keeps its world, and has no brushes."""
    world, gamma = state.world, state.settings.gamma
    if not isinstance(source, OwnRun):
        task = Task(compute_own_run, (source, world, gamma), N_("Solving…"))
        job = state.jobs.request_job(task)
        result, version = job.result, job.version
    else:
        result, version = source, str(id(source))
        world, gamma = source.world, source.gamma
    caption = f"{describe_world(world)} · γ = {format_setting(gamma)}"
    titles = _("Your values"), _("Exact")
    panels = [create_empty_panel(world, title) for title in titles]
    picture = PictureData(panels, version, caption=caption, description="")
    page = PageContent(Deferred(version, lambda: picture), caption)
    if not isinstance(source, OwnRun):
        page.toolbar = [controls.build_world_bar(state)]
        page.brushes = [brush for brush in list_tile_brushes() if brush["paint"]]
        page.tools = controls.build_undo_buttons(state)
        page.controls = [controls.build_gamma_slider(state)]
    else:
        page.controls = [build_text(caption, "title")]
    if isinstance(result, OwnRun):
        page.timeline = build_timeline(state.settings.frame, state.play_id)
        _fill_picture(picture, result)
        _show_errors(page, result)
    elif result:
        page.results = _describe_failure(result, world.mdp.states)
    else:
        picture.status, page.results = "placeholder", None
        page.timeline = build_timeline(state.settings.frame, state.play_id)
    return page


def _describe_failure(failure: OwnFailure, state_count: int) -> list[Block]:
    template = translate_text(_FAILURE_MESSAGES[failure.cause])
    name = failure.line.function_name
    text = template.format(function=name, detail=failure.detail, count=state_count)
    return [build_text(text, "error"), *_quote_line(failure.line)]


def _quote_line(line: SourceLine) -> list[Block]:
    text = _("Line {number}: {code}", number=line.number, code=line.text)
    return [build_text(text)] if line.text else []


def _fill_picture(picture: PictureData, run: OwnRun) -> None:
    track, (own, exact) = run.track, picture.panels
    picture.panels[0] = PanelData(
        [run.world],
        np.array([frame.values for frame in track.frames]),
        track.action_masks,
        own.title,
        track.steps,
        [_("Iteration {k}", k=f"{step:,}") for step in track.steps],
        routes=track.routes,
        route_indices=track.route_indices,
    )
    if optimum := run.reference.optimum:
        picture.panels[1] = PanelData(
            [run.world], optimum.values[None], optimum.best[None], exact.title
        )


def _show_errors(page: PageContent, run: OwnRun) -> None:
    if (exact := run.reference.values) is None:
        page.results = [build_text(describe_no_limit(run.world, run.reference.no_limit_state or 0))]
        return
    summary = _("At iteration {k}, your values equal the exact ones.", k=f"{run.track.steps[-1]:,}")
    if run.errors[-1]:
        values = run.track.frames[-1].values
        differing = np.flatnonzero(values != exact)  # equal infinities have no difference
        worst_state = differing[abs(values[differing] - exact[differing]).argmax()]
        summary = _(
            "At iteration {k}, the largest error is {error}, at {position}.",
            k=f"{run.track.steps[-1]:,}",
            error=format_number(run.errors[-1]),
            position=format_position(worst_state, run.world.shape[1]),
        )
    figure = Figure(_("True error"), _("iteration"), is_logarithmic=True, has_cursor=True)
    figure.add_line(_("true error"), run.track.steps, run.errors, get_color(1))
    page.figures = [figure]
    page.results = [build_text(summary), *build_charts("own", [figure.build_chart()])]
    if run.diverges:
        text = _(
            "The values of {function} diverge: their error keeps growing. "
            "Check that each backup multiplies by γ, and replaces the old value.",
            function=run.line.function_name,
        )
        page.results[:0] = [build_text(text, "error"), *_quote_line(run.line)]
