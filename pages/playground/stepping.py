"""One episode, transition by transition; or one sweep, cell by cell."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.markov.evaluation import policy_of
from ...engine.planning.frames import Frame
from ...viewmodel.formatting import format_number
from ...viewmodel.messages import N_, _
from ...viewmodel.payload.backup_inspector import add_backups
from ...viewmodel.payload.blocks import build_button, build_input, build_segments
from ...viewmodel.payload.diagnostics import Diagnostic
from ...viewmodel.payload.inspector import InspectorBuilder
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_picture import (
    build_track_panel,
    describe_setup,
    label_estimates,
)
from ...viewmodel.payload.types import Block, Event, Inspector, Timeline
from ...viewmodel.payload.update_inspector import add_substep
from ...viewmodel.registry import ALGORITHMS, Parameter, RunSetup
from ...viewmodel.results.planner_run import compute_frame
from ...viewmodel.results.replay import EpisodeReplay, Substep, compute_replay, get_window_length
from ...viewmodel.results.run_result import RunResult
from ...viewmodel.results.snapshot import Snapshot
from ...viewmodel.screen import Screen, describe_frame
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ..content import Deferred, PageContent, build_timeline


def build_step_switch(state: SessionState) -> list[Block]:
    settings, event = state.settings, {"kind": "open_step"}
    if not settings.algorithm.learns:
        event |= {"value": "whole" if settings.opened else "steps"}
        return [build_button("open-step", _("Cell by cell"), event, value=bool(settings.opened))]
    labels = {"steps": _("By step"), "whole": _("By episode")}
    switch = build_segments(
        "open-step", _("Timeline"), event, "steps" if settings.opened else "whole", labels
    )
    watch = build_button(
        "watch", _("Watch"), {"kind": "watch_episode"}, help=_("Play this episode"), style="plain"
    )
    return [switch] if settings.opened else [watch, switch]


def show_opened_step(state: SessionState, page: PageContent, result: RunResult) -> None:
    """The number of the episode or sweep is clamped to those that the run has."""
    learns, settings = result.algorithm.learns, state.settings
    last = result.setup.episode_count if learns and not result.reason else result.step_count
    opened = min(settings.opened, last)
    window_length = get_window_length(state.world.mdp.states)
    window = -1 if settings.substep < 0 else settings.substep // window_length
    show = _show_episode if learns else _show_sweep
    shown = show(state, page, result, opened, window) if opened else None
    number = Parameter("opened", N_("Episode") if learns else N_("Sweep"), 1, 1, max(last, 1))
    blocks = [build_input(number, opened, style="unlabelled short"), *build_step_switch(state)]
    page.timeline = timeline = build_timeline(-1, name="substep", blocks=blocks)
    if shown:
        timeline["step"], page.is_inspectable = settings.substep, False
        _link_neighbors(timeline, *shown, opened, last)
    else:
        timeline["event"] = {"kind": "set_value", "name": "frame"}
        timeline["step"] = opened
        timeline["afterLast"] = _build_move(min(opened + 1, last), 0)
    if shown:  # the sentences on the whole run say nothing of this step
        page.results, page.banner = [{"kind": "inspector"}], []
        for figure in page.figures:
            figure.cursor = opened
        page.add_charts("run")


def _build_move(opened: int, substep: int) -> Event:
    return {"kind": "set_values", "changes": {"opened": opened, "substep": substep}}


def _link_neighbors(
    timeline: Timeline, steps: Sequence[int], count: int, opened: int, last: int
) -> None:
    """Stepping off either end opens the next window, or else the next episode or sweep."""
    timeline["event"]["lastStep"] = steps[-1]
    if steps[0] or opened > 1:
        timeline["beforeFirst"] = (
            _build_move(opened, steps[0] - 1) if steps[0] else _build_move(opened - 1, -1)
        )
    if steps[-1] + 1 < count:
        timeline["afterLast"] = _build_move(opened, steps[-1] + 1)
    elif opened < last:
        timeline["afterLast"] = _build_move(opened + 1, 0)


def _show_episode(
    state: SessionState, page: PageContent, result: RunResult, episode: int, window: int
) -> tuple[Sequence[int], int] | None:
    setup, view = result.setup, state.settings.shown_view
    task = Task(compute_replay, (setup, result.replay, episode, window), N_("Replaying…"))
    job, view = state.jobs.request_job(task), view if view in ("q", "visits") else "values"
    if not (replay := job.result):
        return None

    def build_picture() -> PictureData:
        panel = build_track_panel(setup, replay.track, view, [episode] * len(replay.substeps))
        panel.captions = [_caption_substep(replay, episode, step) for step in replay.track.steps]
        panel.notes = [_describe_substep(replay, step) for step in replay.track.steps]
        panel.trails = [substep.trail for substep in replay.substeps]
        panel.highlights = list(
            map(list_highlights, replay.substeps, replay.track.frames, strict=True)
        )
        labels = list_highlight_labels(replay.substeps, replay.track.frames[0])
        return build_step_picture(setup, panel, str(job.id), view, labels)

    def build_inspector() -> Inspector:
        builder = InspectorBuilder()
        for step, substep in zip(replay.track.steps, replay.substeps, strict=True):
            add_substep(
                builder, replace(setup, world=setup.get_world(episode)), substep, step, replay
            )
        return builder.build_inspector()

    page.picture = Deferred(f"{job.version} {view}", build_picture)
    page.inspector = Deferred(job.version, build_inspector)
    index = replay.track.find_index(state.settings.substep)
    snapshot, mask = replay.track.frames[index], replay.track.action_masks[index]
    policy = policy_of(mask) if snapshot.probabilities is None else snapshot.probabilities
    world, substep = setup.get_world(episode), replay.track.steps[index]
    is_replayable = substep <= replay.move_count and (
        not replay.moves or substep < replay.move_count
    )
    page.screen = Screen(
        setup, world, snapshot, mask, policy, view, episode, substep, has_script=is_replayable
    )
    return replay.track.steps, replay.substep_count


def build_step_picture(
    setup: RunSetup, panel: PanelData, run_id: str, view: str, labels: dict[str, str]
) -> PictureData:
    if ALGORITHMS[setup.method].evaluates:
        labels = labels | {"policy": _("The evaluated policy")}
    picture = PictureData([panel], run_id, view, caption=describe_setup(setup), labels=labels)
    label_estimates(picture)
    return picture


def _caption_substep(replay: EpisodeReplay, episode: int, step: int) -> str:
    t = step if step <= replay.move_count else 2 * replay.move_count - step + 1
    return _("Episode {k}, step {step}", k=f"{episode:,}", step=f"{t:,}")


def _describe_substep(replay: EpisodeReplay, step: int) -> str:
    is_backward = step > replay.move_count
    return _("The episode has ended, and the returns are computed backwards.") * is_backward


def list_highlights(substep: Substep, snapshot: Snapshot) -> list[tuple[int, float]]:
    """Each state's eligibility trace, up to 1; or where else the step's updates had an effect."""
    if snapshot.features and substep.transition and substep.transition.updates:
        return snapshot.list_overlaps(substep.transition.state)
    weights: dict[int, float] = {}
    if transition := substep.transition:
        for (state, _action), trace in transition.traces.items():
            weights[state] = min(max(weights.get(state, 0), trace), 1)
        weights |= {update.state: 1.0 for update in transition.updates if update.is_planning}
    return [(state, round(weight, 3)) for state, weight in weights.items() if weight >= 0.001]


def list_highlight_labels(substeps: Sequence[Substep], snapshot: Snapshot) -> dict[str, str]:
    if snapshot.features:
        return {"highlight": _("Moved by this update")}
    transitions = [substep.transition for substep in substeps if substep.transition]
    if any(transition.traces for transition in transitions):
        return {"highlight": _("Eligibility trace")}
    has_planning = any(u.is_planning for transition in transitions for u in transition.updates)
    return {"highlight": _("Planning update")} if has_planning else {}


def _show_sweep(
    state: SessionState, page: PageContent, result: RunResult, sweep: int, window: int
) -> tuple[Sequence[int], int] | None:
    setup, track = result.setup, result.track
    frame: Frame | None = track.frames[track.find_index(sweep)]
    if sweep not in track.steps:
        frame = state.jobs.request_job(Task(compute_frame, (setup, sweep), N_("Solving…"))).result
    if frame is None:
        return None
    states = np.flatnonzero(frame.mdp.active_mask)
    if frame.phase == "solve" or frame.stable is not None or not len(states):
        text = _("This iteration computes all cells at once, so it cannot be shown cell by cell.")
        page.add_diagnostics([Diagnostic(text)])
        return None
    length = get_window_length(frame.mdp.states)
    last_window = (len(states) - 1) // length
    first = length * (last_window if window < 0 else min(window, last_window))
    steps, version = (
        range(first, min(first + length, len(states))),
        f"{page.picture.version} {sweep} {first}",
    )

    is_updated = np.arange(frame.mdp.states) <= states[steps, None]
    values = np.where(is_updated, frame.values, frame.previous)
    view = state.settings.shown_view
    if result.shows_policy(view):
        masks = np.array([describe_frame(result, sweep, view).action_mask] * len(steps))
    else:  # the action that gave each new value
        chosen = Frame(frame.mdp, frame.gamma, frame.previous, frame.previous, "sweep").best
        masks = (frame.action_mask if frame.in_place or frame.round else chosen) & is_updated[
            :, :, None
        ]

    def build_picture() -> PictureData:
        deltas = np.maximum.accumulate(abs(frame.values - frame.previous)[states])
        panel = PanelData([setup.world], values, masks, steps=steps)
        fields = {"k": f"{sweep:,}", "count": f"{len(states):,}"}
        panel.captions = [_("Sweep {k}", **fields)] * len(steps)
        panel.notes = [
            _(
                "Cell {index} of {count}. The largest change so far is {delta}.",
                index=f"{i + 1:,}",
                delta=format_number(deltas[i]),
                **fields,
            )
            for i in steps
        ]
        labels = {"policy": _("The evaluated policy") if result.shows_policy(view) else _("Policy")}
        return PictureData([panel], version, caption=describe_setup(setup), labels=labels)

    substep = state.settings.substep
    row = -1 if substep < 0 else min(substep, steps[-1]) - first
    partial = Frame(frame.mdp, frame.gamma, values[row], frame.previous, frame.phase)
    policy = result.get_policy(0) if result.shows_policy(view) else policy_of(masks[row])
    page.screen = Screen(
        setup, setup.world, partial, masks[row], policy, "values", sweep, steps[row]
    )

    def build_inspector() -> Inspector:
        builder = InspectorBuilder()
        for index in steps:
            add_backups(builder, setup, [frame], int(states[index]), [sweep])
        return builder.build_inspector()

    page.picture, page.inspector = (
        Deferred(version, build_picture),
        Deferred(version, build_inspector),
    )
    return steps, len(states)
