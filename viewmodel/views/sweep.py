"""One sweep, cell by cell."""

import numpy as np

from ...engine.markov.evaluation import policy_of
from ...engine.planning.frames import Frame
from ..formatting import format_number
from ..messages import N_, _
from ..payload.backup_inspector import add_backups
from ..payload.diagnostics import Diagnostic
from ..payload.inspector import InspectorBuilder
from ..payload.picture import PanelData, PictureData
from ..payload.run_picture import describe_setup
from ..payload.types import Inspector
from ..results.planner_run import PlannerRun, compute_frame
from ..results.replay import find_window, select_window
from ..screen import Screen, describe_frame
from ..tasks import JobQueue, Task
from .run_view import OpenedStep


def open_sweep(
    result: PlannerRun, jobs: JobQueue, sweep: int, substep: int, view: str
) -> OpenedStep | Diagnostic | None:
    setup, track = result.setup, result.track
    frame: Frame | None = track.frames[track.find_index(sweep)]
    if sweep not in track.steps:
        frame = jobs.request_job(Task(compute_frame, (setup, sweep), N_("Solving…"))).result
    if frame is None:
        return None
    mdp, states = frame.mdp, np.flatnonzero(frame.mdp.active_mask)
    if frame.phase == "solve" or frame.stable is not None or not len(states):
        text = _("This iteration computes all cells at once, so it cannot be shown cell by cell.")
        return Diagnostic(text)
    substeps = select_window(find_window(substep, mdp.states), mdp.states, len(states))
    version, shows_policy = f"{hash(setup)} {sweep} {substeps}", result.shows_policy(view)

    is_updated = np.arange(mdp.states) <= states[substeps, None]
    values = np.where(is_updated, frame.values, frame.previous)
    if shows_policy:
        masks = np.array([describe_frame(result, sweep, view).action_mask] * len(substeps))
    else:  # the action that gave each new value
        chosen = Frame(mdp, frame.gamma, frame.previous, frame.previous, "sweep").best
        mask = frame.action_mask if frame.in_place or frame.round else chosen
        masks = mask & is_updated[:, :, None]

    def build_picture() -> PictureData:
        deltas = np.maximum.accumulate(abs(frame.values - frame.previous)[states])
        panel = PanelData([setup.world], values, masks, steps=substeps)
        panel.captions = [_("Sweep {k}", k=f"{sweep:,}")] * len(substeps)
        panel.notes = [
            _(
                "Cell {index} of {count}. The largest change so far is {delta}.",
                index=f"{index + 1:,}",
                count=f"{len(states):,}",
                delta=format_number(deltas[index]),
            )
            for index in substeps
        ]
        labels = {"policy": _("The evaluated policy") if shows_policy else _("Policy")}
        picture = PictureData([panel], version, caption=describe_setup(setup), labels=labels)
        picture.description = _(
            "Each number estimates the value V(s): the discounted reward to expect from there."
        )
        return picture

    def build_inspector() -> Inspector:
        builder = InspectorBuilder()
        for index, mask in zip(substeps, masks, strict=True):
            add_backups(builder, setup, [frame], int(states[index]), [sweep], mask[None])
        return builder.build_inspector()

    row = -1 if substep < 0 else min(substep, substeps[-1]) - substeps[0]
    partial = Frame(mdp, frame.gamma, values[row], frame.previous, frame.phase)
    policy = result.get_policy(0) if shows_policy else policy_of(masks[row])
    screen = Screen(setup, setup.world, partial, masks[row], policy, "values", sweep, substeps[row])
    lines = ["improve" if frame.phase == "improve" else "update"]
    return OpenedStep(version, substeps, len(states), screen, build_picture, build_inspector, lines)
