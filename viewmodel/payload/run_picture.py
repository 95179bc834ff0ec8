"""The picture of one or several runs."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.worlds.world import World
from ..formatting import format_setting
from ..messages import N_, _, ngettext, translate_text
from ..registry import ALGORITHMS, RunSetup
from ..results.run_result import RunResult, Track, find_route
from .picture import PanelData, PictureData, create_empty_panel
from .types import TimelineMark


def describe_world(world: World) -> str:
    return translate_world_name(world.name)


def translate_world_name(name: str) -> str:
    if match := re.fullmatch(r"Random (\d+×\d+), seed (\d+)", name):  # from random_world
        return _("Random {size}, seed {seed}", size=match[1], seed=match[2])
    return translate_text(name) or _("Your world")


def describe_setup(setup: RunSetup, with_method: bool = True) -> str:
    """The caption of a saved picture."""
    method = translate_text(ALGORITHMS[setup.method].label) * with_method
    parts = describe_world(setup.final_world), method, f"γ = {format_setting(setup.gamma)}"
    return " · ".join(filter(None, parts))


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
        else create_empty_panel(setup.final_world, title)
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
    algorithms = [ALGORITHMS[setup.method] for setup in setups]
    if picture.quantity == "values" and not any(one.draws_policy for one in algorithms):
        picture.description = _(  # a frame's values are exact only in the limit
            "Each number estimates the value V(s): the discounted reward to expect from there."
        )
    if any(algorithm.learns for algorithm in algorithms):
        label_estimates(picture, all(algorithm.learns for algorithm in algorithms))
    if all(algorithm.evaluates for algorithm in algorithms) and view != "greedy":
        picture.labels = {**picture.labels, "policy": _("The evaluated policy")}
    elif any(algorithm.evaluates for algorithm in algorithms) or any(
        panel.probabilities is not None or _follows_policy(result)
        for panel, result in zip(panels, results, strict=True)
    ):
        picture.labels = {**picture.labels, "policy": _("Policy")}
    if view == "greedy":
        picture.labels = {}
    if len(results) == 1 and finished:
        picture.marks = _list_marks(finished[0], view)
        picture.improvement_steps = finished[0].improvement_steps
    return picture


def label_estimates(picture: PictureData, has_only_learners: bool = True) -> None:
    """Say that the numbers are a learner's estimates, and what a blank means."""
    unknown = _("Not tried yet") if picture.quantity == "q" else _("Not visited yet")
    picture.labels = {**picture.labels, "unknown": unknown}
    if picture.quantity == "values" and has_only_learners:
        picture.description = _("Each number is the agent's estimate of the cell's value V(s).")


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
    frames = list(zip([-1, *track.steps], track.steps, track.frames, strict=False))
    panel.captions = [_caption_frame(result, k, frame, counts_sweeps) for _last, k, frame in frames]
    panel.notes = [_describe_frame(result, *frame) for frame in frames]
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
    elif result.shows_policy(view):
        _show_evaluated_policy(panel, track.frames[0])
    else:
        panel.marked = None if result.has_limit_frame else result.suboptimal_mask
        panel.shows_changes = True
    return panel


def _follows_policy(result: RunResult | None) -> bool:
    """Whether the arrows are policy iteration's own policy, which is not always the greedy one."""
    return bool(result and getattr(result.track.frames[-1], "round", 0))


def _show_evaluated_policy(panel: PanelData, frame: Any) -> None:
    shape, policy = panel.action_masks.shape, np.asarray(frame.policy)
    mask = (policy > 0) & frame.mdp.decision_mask[:, None]
    panel.action_masks = np.broadcast_to(mask, shape)
    panel.routes, panel.route_indices = [find_route(frame.mdp, mask)], ()
    if not np.allclose(policy * (policy - policy.max(axis=1, keepdims=True)), 0):
        panel.probabilities = np.broadcast_to(policy, shape)


def _caption_frame(result: RunResult, step: int, frame: Any, counts_sweeps: bool) -> str:
    k = f"{step:,}"
    if result.algorithm.learns:
        return _("Episode {k}", k=k)
    if result.algorithm.draws_policy:
        return _("Your policy")
    if result.has_limit_frame and step > result.step_count:
        return _("The limit")
    if frame.phase == "solve" and not frame.round:
        return _("Exact values")
    return _("Sweep {k}", k=k) if counts_sweeps else _("Iteration {k}", k=k)


def _describe_frame(result: RunResult, previous_step: int, step: int, frame: Any) -> str:
    """Policy iteration's phase, and the frames before this one that the timeline leaves out."""
    sentences, learns = [], result.algorithm.learns
    if result.has_limit_frame and step > result.step_count:
        return _("No sweep reaches these values.")
    if not learns and frame.round:
        messages = {
            "improve": N_("Round {round}: policy improvement."),
            "evaluate": N_("Round {round}: policy evaluation."),
            "solve": N_("Round {round}: policy evaluation by a linear solve."),
        }
        sentences.append(_(messages.get(frame.phase, ""), round=f"{frame.round:,}"))
    is_result = learns and step == result.step_count  # a run rests here, so the note would be noise
    if previous_step >= 0 and (count := step - previous_step - 1) and not is_result:
        sentences.append(
            ngettext(
                "The timeline skips {count} episode here.",
                "The timeline skips {count} episodes here.",
                count,
            )
            if learns
            else ngettext(
                "The timeline skips {count} sweep here.",
                "The timeline skips {count} sweeps here.",
                count,
            )
        )
    return " ".join(sentences).strip()


def _choose_step_caption(results: Sequence[RunResult]) -> str:
    if results and all(result.algorithm.learns for result in results):
        return _("Episode {k}", k="{step}")
    if any(result.algorithm.learns for result in results):
        return _("Sweep or episode {k}", k="{step}")
    # A policy's one linear solve has no steps to name.
    stepped = [result for result in results if result.counts_sweeps or result.last_frame.round]
    if all(result.counts_sweeps for result in stepped):
        return _("Sweep {k}", k="{step}") if stepped else ""
    return _("Iteration {k}", k="{step}")


def _list_marks(result: RunResult, view: str) -> list[TimelineMark]:
    marks, first, last = [], result.trace.optimal_from, f"{result.step_count:,}"
    if result.algorithm.draws_policy:
        return []
    if first is not None and not result.shows_policy(view):
        label = _("policy optimal: {k}", k=f"{first:,}")
        marks.append(TimelineMark(step=first, label=label, kind="optimal"))
    if result.has_converged:
        label = _("converged: {k}", k=last)
        marks.append(TimelineMark(step=result.step_count, label=label, kind="converged"))
    elif result.reason == "diverged" or (
        result.reason and not (result.algorithm.learns or result.has_limit_frame)
    ):
        label = _("stopped: {k}", k=last)
        marks.append(TimelineMark(step=result.step_count, label=label, kind="stopped"))
    return marks
