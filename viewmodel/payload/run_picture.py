"""The picture of one or several runs."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.worlds.world import World
from ..formatting import format_setting
from ..messages import _, ngettext, translate_text
from ..registry import ALGORITHMS, RunSetup
from ..results.run_result import RunResult, Track
from .picture import PanelData, PictureData, create_blank_panel
from .types import TimelineMark


def describe_world(world: World) -> str:
    if match := re.fullmatch(r"Random (\d+×\d+), seed (\d+)", world.name):  # from random_world
        return _("Random {size}, seed {seed}", size=match[1], seed=match[2])
    return translate_text(world.name) or _("Your world")


def describe_setup(setup: RunSetup, with_method: bool = True) -> str:
    """The caption of a saved picture."""
    method = translate_text(ALGORITHMS[setup.method].label) * with_method
    parts = describe_world(setup.final_world), method, f"γ = {format_setting(setup.gamma)}"
    return " · ".join(filter(None, parts))


def list_inspector_labels(has_alternatives: bool) -> dict[str, str]:
    labels = {"inspected": _("inspected s"), "next": _("next s′")}
    return labels | ({"otherNext": _("s′ of another action")} if has_alternatives else {})


def build_runs_picture(
    run_id: str,
    setups: Sequence[RunSetup],
    results: Sequence[RunResult | None],
    titles: Sequence[str],
    view: str = "values",
) -> PictureData:
    """A run that has no result yet shows its tiles."""
    panels = [
        build_run_panel(result, view, title)
        if result
        else create_blank_panel(setup.final_world, title)
        for setup, result, title in zip(setups, results, titles, strict=True)
    ]
    finished = [result for result in results if result and result.reference]
    picture = PictureData(
        panels, run_id, view if view in ("q", "visits", "error", "loss") else "values"
    )
    picture.caption = describe_setup(setups[0], with_method=len(setups) == 1)
    picture.step_caption = _choose_step_caption(finished)
    if len(finished) < len(results):
        picture.status = "preview" if any(results) else "placeholder"
    if any(result and result.algorithm.learns for result in results):
        picture.labels = {"unknown": _("not tried") if view == "q" else _("not visited")}
    if len(results) == 1 and finished:
        picture.marks = _list_marks(finished[0])
        picture.improvement_steps = finished[0].improvement_steps
    return picture


def build_track_panel(
    setup: RunSetup, track: Track, view: str, episodes: Sequence[int]
) -> PanelData:
    """`episodes` holds each frame's episode, which selects its world."""
    frames, change_episodes = track.frames, [episode for episode, _world in setup.changes]
    panel = PanelData(
        [setup.world, *(world for _episode, world in setup.changes)],
        np.array([frame.visits if view == "visits" else frame.values for frame in frames], float),
        track.action_masks,
        steps=track.steps,
        world_indices=[bisect_left(change_episodes, episode) for episode in episodes],
        routes=track.routes,
        route_indices=track.route_indices,
    )
    if view == "q":
        panel.q = np.array([frame.q for frame in frames])
    if getattr(frames[0], "probabilities", None) is not None:
        panel.probabilities = np.array([frame.probabilities for frame in frames])
        is_known = track.action_masks.any(axis=2, keepdims=True)
        panel.action_masks = (panel.probabilities > 0.004) & is_known
    return panel


def build_run_panel(result: RunResult, view: str, title: str = "") -> PanelData:
    track, algorithm, reference = result.track, result.algorithm, result.reference
    panel = build_track_panel(result.setup, track, view, track.steps)
    panel.title = title
    counts_sweeps = algorithm.learns or result.counts_sweeps
    pairs = zip(track.steps, track.frames, strict=True)
    panel.captions = [_caption_frame(result, *pair, counts_sweeps) for pair in pairs]
    if algorithm.learns:
        panel.episodes = [list(frame.path) for frame in track.frames]
        if view == "error":
            exact = np.nan if not reference or reference.values is None else reference.values
            is_current = [frame.mdp is result.last_frame.mdp for frame in track.frames]
            panel.values = np.where(np.array(is_current)[:, None], panel.values - exact, np.nan)
    elif algorithm.draws_policy:
        if result.setup.policy.mixtures:
            panel.probabilities = np.array([frame.policy for frame in track.frames])
        if result.loss:
            panel.values = result.loss[0][None] if view == "loss" else panel.values
            panel.hints = result.loss[1]
        elif view == "loss" or not (reference is None or reference.values is not None):
            panel.values = np.full_like(panel.values, np.nan)
    else:
        panel.marked = None if result.has_limit_frame else result.suboptimal_mask
        panel.shows_changes = True
    return panel


def _caption_frame(result: RunResult, step: int, frame: Any, counts_sweeps: bool) -> str:
    k = f"{step:,}"
    if result.algorithm.learns:
        if not step:
            return _("Before any episode")
        return ngettext(
            "Episode {k} · {count} step so far",
            "Episode {k} · {count} steps so far",
            frame.total_step_count,
            k=k,
        )
    if result.algorithm.draws_policy:
        return _("Your policy's exact value")
    if result.has_limit_frame and step > result.step_count:
        return _("The limit, which no sweep reaches")
    if frame.phase == "start":
        return _("V₀, the first guess")
    if not frame.round:
        return _("Solved exactly") if frame.phase == "solve" else _("Sweep {k}", k=k)
    position = _("Sweep {k}", k=k) if counts_sweeps else _("Step {k}", k=k)
    fields = {"position": position, "round": f"{frame.round:,}"}
    if frame.phase == "improve":
        return _("{position} · round {round} · improving", **fields)
    if frame.phase == "solve":
        return _("{position} · round {round} · evaluating exactly", **fields)
    return _("{position} · round {round} · evaluating", **fields)


def _choose_step_caption(results: Sequence[RunResult]) -> str:
    if results and all(result.algorithm.learns for result in results):
        return _("Episode {k}", k="{step}")
    if all(not result.algorithm.learns and result.counts_sweeps for result in results):
        return _("Sweep {k}", k="{step}")
    return _("Step {k}", k="{step}")


def _list_marks(result: RunResult) -> list[TimelineMark]:
    marks, optimal_from = [], result.trace.optimal_from
    if optimal_from is not None:
        k = f"{optimal_from:,}"
        label = _("policy optimal at {k}", k=k)
        if result.algorithm.evaluates:
            label = _("greedy policy optimal at {k}", k=k)
        marks.append(TimelineMark(step=optimal_from, label=label, kind="optimal"))
    if result.reason == "converged":
        label = _("converged at {k}", k=f"{result.step_count:,}")
        marks.append(TimelineMark(step=result.step_count, label=label, kind="converged"))
    return marks
