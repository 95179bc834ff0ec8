"""The compared runs with their results as named parts, for the page and for slides."""

from collections.abc import Sequence

import numpy as np

from ...viewmodel.messages import _, ngettext
from ...viewmodel.payload.blocks import build_button, build_table, build_text
from ...viewmodel.payload.diagnostics import Diagnostic, describe_gamma, list_obstacles
from ...viewmodel.payload.picture import PictureData
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import Settings
from ...viewmodel.views.learner import LearnerView
from ...viewmodel.views.run_view import AnyView
from ..content import Deferred, PageContent, build_timeline
from ..runs import Runs
from .names import name_compared_methods
from .walking import show_walks


def list_views(settings: Settings) -> list[str]:
    """Those that every compared method has."""
    algorithms = [one.algorithm for one in settings.list_compared_methods()]
    is_walking = settings.opened and all(algorithm.learns for algorithm in algorithms)
    has_q = all("q" in algorithm.views for algorithm in algorithms)
    return [*["tracks"] * bool(is_walking), "values", *["q"] * has_q]


def get_view(settings: Settings) -> str:
    return settings.view if settings.view in list_views(settings) else "values"


def build_compare_screen(state: SessionState) -> PageContent:
    return compose_screen(state)[0]


def compose_screen(state: SessionState) -> tuple[PageContent, list[LearnerView]]:
    """Also returns the runs, if they are ready and can walk together."""
    settings, compared = state.settings, state.settings.list_compared_methods()
    names, view = name_compared_methods(compared), get_view(settings)
    runs = Runs(state, [one.build_setup(state.world) for one in compared])
    picture = runs.defer_picture(names, "values" if view == "tracks" else view)

    def build_picture() -> PictureData:
        data = picture.build()
        is_in_step = len({(panel.steps[-1], panel.captions[-1]) for panel in data.panels}) == 1
        for index, panel in enumerate(data.panels):
            panel.color_index, panel.notes = (
                index,
                [""] * len(panel.steps) if is_in_step else panel.captions,
            )
            panel.captions = [""] * len(panel.steps)
        return data

    caption = describe_setup(runs.setups[0], with_method=False)
    page = PageContent(
        Deferred(f"{picture.version} compared", build_picture), caption, is_inspectable=True
    )
    page.timeline = build_timeline(settings.opened or settings.frame)
    if not runs.views:
        return page, []
    _show_results(state, page, runs.views, names)
    if 0 <= settings.panel < len(compared):
        page.inspector = runs.defer_inspector(settings.cell, settings.panel)
    learners = [run for run in runs.views if isinstance(run, LearnerView)]
    learners *= len(learners) == len(compared) and all(run.result.reason for run in learners)
    if settings.opened and learners:
        note = (page.parts or {}).get("note", [])
        show_walks(state, page, learners, names, view)
        page.set_charts(page.figures)
        page.parts = (page.parts or {}) | {"note": note}
    if inspector := page.inspector:
        index = settings.panel
        version = f"{inspector.version} {index}"
        page.inspector = Deferred(version, lambda: {**inspector.build(), "panelIndex": index})
        event = {"kind": "set_values", "changes": {"panel": -1}}
        close = build_button("close-inspector", _("Back to the table"), event, style="small")
        blocks: list[Block] = [build_text(names[index], "subheading"), {"kind": "inspector"}, close]
        page.parts = (page.parts or {}) | {"summary": [], "inspector": blocks}
    return page, learners


def _show_results(
    state: SessionState, page: PageContent, runs: list[AnyView], names: list[str]
) -> None:
    obstacles = [one for run in runs for one in list_obstacles(run.result)]
    texts = zip(names, (run.describe_stop() for run in runs), strict=True)
    stops = [Diagnostic(f"{name}: {text}") for name, text in texts if text]
    mismatch = _describe_mismatch(state.settings, runs)
    page.add_diagnostics([*obstacles[:1], *stops, *mismatch, *describe_gamma(state.settings.gamma)])
    if not state.world.mdp.start.any():  # with no floor, no method has run
        return
    figures, notes, run_count = [], [], state.settings.compared_runs
    for family in dict.fromkeys(type(run) for run in runs):
        members = {index: run for index, run in enumerate(runs) if type(run) is family}
        own, note = family.compare_runs(members, names, state.jobs, run_count)
        figures += own
        notes.append(note)
    columns = [run.list_metrics(state.jobs, run_count) for run in runs]
    hidden = (_("RMS error"), _("Final error"), _("True error")) * bool(mismatch)
    figures = [figure for figure in figures if figure.name not in hidden]
    for figure in figures:
        figure.label_lines()
    page.set_charts(figures, " ".join(filter(None, notes)))
    labels = dict.fromkeys(label for column in columns for label in column if label not in hidden)
    rows = [[label, *(column.get(label, "–") for column in columns)] for label in labels]
    table = build_table(_("The compared methods"), ["", *names], rows)
    table["colorIndices"] = list(range(len(runs)))
    learners = [run for run in runs if isinstance(run, LearnerView)]
    counts = (len(run.request_records(state.jobs, run_count)) for run in learners)
    note = ngettext(
        "* In the second half of the episodes, in {count} run.",
        "* In the second half of the episodes, in {count} runs.",
        min(counts, default=0),  # fewer than run_count while the runs are being computed
    )
    summary: list[Block] = [table] * bool(rows)
    summary += [build_text(note, "quiet")] * any(label.endswith("*") for label in labels)
    page.parts = (page.parts or {}) | {"summary": summary}


def _describe_mismatch(settings: Settings, runs: Sequence[AnyView]) -> list[Diagnostic]:
    """Errors can be ranked only against one target."""
    if not any(run.result.algorithm.evaluates for run in runs):
        return []
    first, *others = (one.values for run in runs if (one := run.result.reference))
    if first is None or all(other is None or np.allclose(first, other) for other in others):
        return []
    text = _(
        "These methods estimate the values of different policies, so their errors are not shown."
    )
    same = {"evaluated": "optimal", "target_policy": "optimal"}
    contenders = [dict(changes) | same for changes in settings.contenders]
    event = {"kind": "set_values", "changes": {"contenders": contenders}}
    return [Diagnostic(text, remedy=(_("Let all evaluate the optimal policy"), event))]
