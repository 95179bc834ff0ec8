"""The timeline inside one episode or one sweep."""

from collections.abc import Sequence
from typing import Any

from ...viewmodel.messages import N_, _
from ...viewmodel.payload.blocks import build_button, build_input, build_segments
from ...viewmodel.payload.diagnostics import Diagnostic
from ...viewmodel.payload.types import Block, Event, Timeline
from ...viewmodel.registry import Parameter
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.views.run_view import AnyView
from ..content import Deferred, PageContent, build_timeline


def build_step_controls(state: SessionState, run: AnyView | None) -> list[Block]:
    """The switch into a step, after the number of the step that is open."""
    opened, last = state.settings.opened, run.last_step if run else None
    if not state.settings.algorithm.learns:
        event = {"kind": "open_step", "value": "whole" if opened else "steps"}
        switch = build_button("open-step", _("Cell by cell"), event, value=bool(opened))
        return [*_build_step_number(N_("Sweep"), opened, last), switch]
    text = _("Play this episode")
    watch = build_button("watch", _("Watch"), {"kind": "watch_episode"}, help=text, style="plain")
    return [*[watch] * (not opened), *build_episode_switch(opened, last)]


def build_episode_switch(opened: int, last: int | None, **event_fields: Any) -> list[Block]:
    """A learner's first substep is before its first move, so the switch opens the second."""
    event = {"kind": "open_step", "changes": {"substep": 1}, **event_fields}
    labels = {"steps": _("By step"), "whole": _("By episode")}
    switch = build_segments(
        "open-step", _("Timeline"), event, "steps" if opened else "whole", labels
    )
    return [*_build_step_number(N_("Episode"), opened, last), switch]


def _build_step_number(label: str, opened: int, last: int | None) -> list[Block]:
    if not opened or last is None:
        return []
    number = Parameter("opened", label, 1, 1, max(last, 1))
    return [build_input(number, min(opened, last), style="unlabelled short")]


def show_opened_step(state: SessionState, page: PageContent, run: AnyView, view: str) -> None:
    """The number of the episode or sweep is clamped to those that the run has."""
    settings, last = state.settings, run.last_step
    opened, substep = min(settings.opened, last), settings.substep
    step = run.open_step(state.jobs, opened, substep, view) if opened else None
    if step is None or isinstance(step, Diagnostic):
        page.add_diagnostics([step] if step else [])
        page.timeline = build_timeline(opened)
        page.timeline["afterLast"] = _build_move(min(opened + 1, last), 0)
        return
    page.picture = Deferred(step.version, step.build_picture)
    page.inspector = Deferred(step.version, step.build_inspector)
    page.timeline = build_substep_timeline(substep, step.substeps, step.substep_count, opened, last)
    page.screen, page.is_inspectable, page.current_lines = step.screen, False, step.current_lines
    page.parts = {"inspector": [{"kind": "inspector"}]}
    for figure in page.figures:
        figure.cursor = opened
    page.set_charts(page.figures)


def build_substep_timeline(
    substep: int, window: Sequence[int], substep_count: int, opened: int, last: int
) -> Timeline:
    """Stepping off either end opens the next window, or else the next episode or sweep."""
    timeline = build_timeline(substep, name="substep")
    timeline["event"]["lastStep"] = window[-1]
    if window[0]:
        timeline["beforeFirst"] = _build_move(opened, window[0] - 1)
    elif opened > 1:
        timeline["beforeFirst"] = _build_move(opened - 1, -1)
    if window[-1] + 1 < substep_count:
        timeline["afterLast"] = _build_move(opened, window[-1] + 1)
    elif opened < last:
        timeline["afterLast"] = _build_move(opened + 1, 0)
    return timeline


def _build_move(opened: int, substep: int) -> Event:
    return {"kind": "set_values", "changes": {"opened": opened, "substep": substep}}
