"""One episode, transition by transition."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.markov.evaluation import policy_of
from ..messages import _
from ..payload.inspector import InspectorBuilder
from ..payload.picture import PanelData, PictureData
from ..payload.run_picture import build_track_panel, describe_setup
from ..payload.types import Inspector
from ..payload.update_inspector import add_substep
from ..registry import ALGORITHMS, RunSetup
from ..results.replay import EpisodeReplay, Substep
from ..results.run_result import Track
from ..results.snapshot import Snapshot
from ..screen import Screen
from .run_view import OpenedStep


def build_snapshot_panel(
    setup: RunSetup, track: Track[Snapshot], view: str, episodes: Sequence[int]
) -> PanelData:
    panel, frames = build_track_panel(setup, track, view, episodes), track.frames
    if view == "visits":
        panel.values = np.array([frame.visits for frame in frames], float)
    if frames[0].probabilities is not None:
        panel.probabilities = np.array([frame.probabilities for frame in frames])
        is_known = track.action_masks.any(axis=2, keepdims=True)
        panel.action_masks = (panel.probabilities > 0.004) & is_known
    return panel


def list_estimate_labels(setup: RunSetup, snapshot: Snapshot, view: str) -> dict[str, str]:
    labels = {"unknown": _("Not tried yet") if view == "q" else _("Not visited yet")}
    if ALGORITHMS[setup.method].evaluates:
        return labels | {"policy": _("The evaluated policy")}
    return labels if snapshot.probabilities is None else labels | {"policy": _("Policy")}


def describe_estimates() -> str:
    return _("Each number is the agent's estimate of the cell's value V(s).")


def open_episode(
    setup: RunSetup, replay: EpisodeReplay, version: str, episode: int, substep: int, view: str
) -> OpenedStep:
    track, world = replay.track, setup.get_world(episode)
    view = view if view in ("q", "visits") else "values"

    def build_picture() -> PictureData:
        panel = build_snapshot_panel(setup, track, view, [episode] * len(track.steps))
        panel.captions = [_caption_substep(replay, episode, step) for step in track.steps]
        note = _("The episode has ended, and the returns are computed backwards.")
        panel.notes = [note * (step > replay.move_count) for step in track.steps]
        panel.trails = [one.trail for one in replay.substeps]
        panel.highlights = list(map(_list_highlights, replay.substeps, track.frames, strict=True))
        labels = list_estimate_labels(setup, track.frames[0], view)
        labels |= _list_highlight_labels(replay.substeps, track.frames[0])
        picture = PictureData([panel], version, view, caption=describe_setup(setup), labels=labels)
        picture.description = describe_estimates() if view == "values" else None
        return picture

    def build_inspector() -> Inspector:
        builder = InspectorBuilder()
        for step, one in zip(track.steps, replay.substeps, strict=True):
            add_substep(builder, replace(setup, world=world), one, step, replay)
        return builder.build_inspector()

    index = track.find_index(substep)
    snapshot, mask, step = track.frames[index], track.action_masks[index], track.steps[index]
    policy = policy_of(mask) if snapshot.probabilities is None else snapshot.probabilities
    has_script = step < replay.move_count + (not replay.moves)  # Monte Carlo updates all at once
    screen = Screen(
        setup, world, snapshot, mask, policy, view, episode, step, has_script=has_script
    )
    return OpenedStep(
        f"{version} {view}",
        track.steps,
        replay.substep_count,
        screen,
        build_picture,
        build_inspector,
        [_name_current_line(one, is_monte_carlo=bool(replay.moves)) for one in replay.substeps],
    )


def _name_current_line(substep: Substep, is_monte_carlo: bool) -> str:
    if substep.update:  # a later visit of a state only adds to the return
        return "update" if substep.update.step_size else "return"
    if substep.transition and substep.transition.updates:
        return "update"
    return "step" if substep.transition or is_monte_carlo else "start"


def _caption_substep(replay: EpisodeReplay, episode: int, step: int) -> str:
    t = step if step <= replay.move_count else 2 * replay.move_count - step + 1
    return _("Episode {k}, step {step}", k=f"{episode:,}", step=f"{t:,}")


def _list_highlights(substep: Substep, snapshot: Snapshot) -> list[tuple[int, float]]:
    """Each state's eligibility trace, up to 1; or where else the step's updates had an effect."""
    if not (transition := substep.transition):
        return []
    if snapshot.features:
        has_moved = any(update.new != update.old for update in transition.updates)
        return snapshot.list_overlaps(transition.state) if has_moved else []
    weights: dict[int, float] = {}
    for (state, _action), trace in transition.traces.items():
        weights[state] = min(max(weights.get(state, 0), trace), 1)
    weights |= {update.state: 1.0 for update in transition.updates if update.is_planning}
    return [(state, round(weight, 3)) for state, weight in weights.items() if weight >= 0.001]


def _list_highlight_labels(substeps: Sequence[Substep], snapshot: Snapshot) -> dict[str, str]:
    if snapshot.features:
        return {"highlight": _("Moved by this update")}
    transitions = [substep.transition for substep in substeps if substep.transition]
    if any(transition.traces for transition in transitions):
        return {"highlight": _("Eligibility trace")}
    has_planning = any(u.is_planning for transition in transitions for u in transition.updates)
    return {"highlight": _("Planning update")} if has_planning else {}
