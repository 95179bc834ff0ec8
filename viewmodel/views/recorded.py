"""The recorded episodes of a student's learner."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...engine.analysis.programs.playback import build_learner_frame
from ...engine.analysis.programs.recordings import UpdateRecording
from ..formatting import format_cell_name, format_number
from ..messages import _
from ..payload.diagnostics import Diagnostic
from ..payload.inspector import InspectorBuilder, build_layout, build_line
from ..payload.learner_diagnostics import diagnose_learner
from ..payload.types import Inspector, InspectorLayout
from ..payload.update_inspector import get_sign
from ..results.program_run import RecordedRun
from ..results.replay import EpisodeReplay, Substep, find_window, select_window
from ..results.run_result import build_track
from ..results.snapshot import convert_frame
from ..tasks import JobQueue
from .episode import open_episode
from .learner import LearnerView
from .run_view import OpenedStep

_TRAIL_LENGTH = 12
_MAX_SHOWN_WRITES = 2


class RecordedView(LearnerView[RecordedRun]):
    def describe_values(self) -> str:
        has_q = self.result.last_frame.q is not None
        text = _("Each number is the largest entry of your program's Q in that cell.")
        return text if has_q else _("The numbers are your program's V.")

    def diagnose_run(self, jobs: JobQueue) -> list[Diagnostic]:
        return diagnose_learner(self.result, None)

    def open_step(self, jobs: JobQueue, step: int, substep: int, view: str) -> OpenedStep:
        setup, recording, policy = (
            self.result.setup,
            self.result.recording,
            self.result.last_frame.target_policy,
        )
        mdp, (start, end) = setup.world.mdp, recording.episode_ends[step - 1 : step + 1].tolist()
        window = select_window(find_window(substep, mdp.states), mdp.states, end - start + 1)
        part = _select_steps(recording, start + window[0])
        frames = [build_learner_frame(part, mdp, setup.gamma, policy, step, t) for t in window]
        track = build_track(window, list(map(convert_frame, frames)), has_route=False)
        substeps = [Substep(list(frame.path[-_TRAIL_LENGTH:])) for frame in frames]
        replay = EpisodeReplay(track, substeps, end - start, end - start + 1, [], {})
        opened = open_episode(
            setup, replay, f"{id(self.result)} {step} {window}", step, substep, view
        )

        def build_inspector() -> Inspector:
            builder = InspectorBuilder()
            for t in window:
                builder.add_frame(t, partial(self._describe_step, start + t if t else 0))
            return builder.build_inspector()

        return opened._replace(
            build_inspector=build_inspector, screen=replace(opened.screen, has_script=False)
        )

    def _describe_step(self, time: int) -> InspectorLayout:
        """The step that ends at `time`, and what was then written. 0 is an episode's start."""
        if not time:
            return build_layout(-1, [], "", [build_line("note", _("The episode starts."))])
        recording, world = self.result.recording, self.result.setup.world
        step, width = recording.steps[time - 1], world.shape[1]
        state, next_state = (
            format_cell_name(step[name], width) for name in ("state", "next_state")
        )
        sign, reward = get_sign(world, step["action"]), format_number(step["reward"])
        text = f"s = {state}, a = {sign}, r = {reward}, s′ = {next_state}"
        first, last = np.searchsorted(recording.writes["time"], [time, time + 1])
        writes, has_q = recording.writes[first:last], recording.initial.shape[1] > 1
        entries = [
            (f"Q({cell}, {get_sign(world, write['column'])})" if has_q else f"V{cell}")
            + f" = {format_number(write['value'], 4)}"
            for write in writes[:_MAX_SHOWN_WRITES]
            for cell in [format_cell_name(write["state"], width)]
        ]
        entries += ["…"] * (len(writes) > len(entries))
        lines = [
            build_line("sum", text, label=_("The step")),
            build_line("sum", ", ".join(entries) or _("changes nothing"), label=_("Your program")),
        ]
        return build_layout(int(step["state"]), [], "", lines) | {
            "nextState": int(step["next_state"])
        }


def _select_steps(recording: UpdateRecording, time: int) -> UpdateRecording:
    """The same recording from `time` on, with the earlier writes in its first table, for speed."""
    writes = recording.writes[np.searchsorted(recording.writes["time"], time, "right") :]
    return replace(recording, initial=recording.build_table(time), writes=writes)
