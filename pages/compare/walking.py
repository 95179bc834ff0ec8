"""The compared agents walk the same episode number together."""

from collections.abc import Sequence
from dataclasses import replace

from ...viewmodel.messages import _
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.types import Walk
from ...viewmodel.results.replay import RECENT_EPISODE_COUNT, EpisodeReplay
from ...viewmodel.results.walk import FallFinder
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.views.episode import open_episode
from ...viewmodel.views.learner import LearnerView
from ..content import Deferred, PageContent
from ..playground.stepping import build_substep_timeline


def show_walks(
    state: SessionState, page: PageContent, runs: Sequence[LearnerView], names: list[str], view: str
) -> None:
    """The page stays as it is until every replay is ready."""
    settings, last = state.settings, min(run.last_step for run in runs)
    episode, substep = min(settings.opened, last), settings.substep
    jobs = [run.request_replay(state.jobs, episode, substep, is_compared=True) for run in runs]
    if len(replays := [job.result for job in jobs if job.result]) < len(jobs):
        return
    steps = [
        open_episode(run.result.setup, replay, job.version, episode, substep, view)
        for run, replay, job in zip(runs, replays, jobs, strict=True)
    ]
    longest = max(steps, key=lambda step: step.substep_count)
    version, fall_finder = (
        f"{[step.version for step in steps]} {names} {view}",
        FallFinder(state.world),
    )

    def build_picture() -> PictureData:
        pictures = [step.build_picture() for step in steps]
        picture = replace(pictures[0], panels=[], run_id=version, caption=page.headline)
        picture.step_caption = _("Episode {k}, step {step}", k=f"{episode:,}", step="{step}")
        for index, (run, replay, own) in enumerate(zip(runs, replays, pictures, strict=True)):
            (panel,), counts = own.panels, run.result.fall_counts
            panel.title, panel.color_index = names[index], index
            earlier_count = 0 if counts is None else int(counts[: episode - 1].sum())
            _add_walk(panel, replay, fall_finder, episode, earlier_count)
            if view == "tracks":
                panel.trails = panel.highlights = None
            else:
                panel.walk = None
            if panel.steps[0] < longest.substeps[0]:  # its episode ended in an earlier window
                panel = replace(panel.select_step(panel.steps[-1]), steps=longest.substeps[:1])
            picture.panels.append(panel)
        if view == "tracks":
            picture.description = _("The grey tracks are recent episodes.") * (episode > 1)
        return picture

    page.picture = Deferred(version, build_picture)
    page.timeline = build_substep_timeline(
        substep, longest.substeps, longest.substep_count, episode, last
    )
    if page.inspector:
        step = steps[settings.panel]
        is_ended = step.substeps[0] < longest.substeps[0]
        page.inspector = None if is_ended else Deferred(step.version, step.build_inspector)
    for figure in page.figures:
        figure.cursor = episode


def _add_walk(
    panel: PanelData,
    replay: EpisodeReplay,
    fall_finder: FallFinder,
    episode: int,
    earlier_count: int,
) -> None:
    """`earlier_count` is the number of falls in the episodes before this one."""
    first, transitions = replay.substeps[0], [one.transition for one in replay.substeps]
    start = first.transition.state if first.transition else first.trail[-1]
    cells, falls, lengths = fall_finder.trace_walk(start, transitions)
    total = max(min(episode - 1, RECENT_EPISODE_COUNT), 1)
    tracks = [(*pair, round(count / total, 2)) for pair, count in (replay.crossings or {}).items()]
    panel.walk = Walk(cells=cells, falls=falls, lengths=lengths, tracks=tracks)
    panel.captions = [""] * len(lengths)
    earlier_count += replay.earlier_fall_count
    counts = (earlier_count + sum(index < length for index in falls) for length in lengths)
    panel.notes = [
        _("Falls so far: {count}", count=f"{count:,}") * fall_finder.is_possible for count in counts
    ]
