"""A program's recording as a run like any other, and the verdict on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...engine.analysis.programs.diagnosis import diagnose_runs
from ...engine.analysis.programs.playback import generate_episodes, list_sweep_frames
from ...engine.analysis.programs.recordings import Recording, UpdateRecording
from ...engine.analysis.programs.setups import ProgramSetup
from ...engine.analysis.programs.verdicts import ProgramDiagnosis
from ...engine.model.arrays import Array
from ...engine.worlds.world import World
from ..code.transfer import unpack_recording
from ..registry import change_parameters
from ..state.settings import Settings
from ..tasks import Report
from .learner_run import CurveRecorder, LearnerRun, choose_episodes
from .own_run import MAX_MAGNITUDE, OwnRun, measure_own_frames
from .run_result import MAX_TIMELINE_CELLS, build_track
from .snapshot import convert_frame


@dataclass(frozen=True, eq=False)
class RecordedRun(LearnerRun):
    recording: UpdateRecording = field(kw_only=True)


class CheckedProgram(NamedTuple):
    run: OwnRun | RecordedRun | None  # in the world on screen; None if it gave no number
    diagnosis: ProgramDiagnosis | None  # None if a recording was not valid


def check_recordings(
    runs: tuple[tuple[ProgramSetup, str], ...],
) -> Iterator[Report[CheckedProgram]]:
    """The first run is that of the screen."""
    try:
        recordings = [(setup, unpack_recording(text, setup)) for setup, text in runs]
    except ValueError:
        yield Report(1.0, CheckedProgram(None, None))
        return
    with np.errstate(all="ignore"):  # a wrong program's numbers may overflow
        diagnosis = diagnose_runs(recordings)
        setup, recording = recordings[0]
        run = measure_recording(setup, _limit_magnitudes(recording))
    yield Report(1.0, CheckedProgram(run, diagnosis))


def _limit_magnitudes(recording: Recording) -> Recording:
    """A number that is about to overflow is drawn as infinite, so that a colour scale exists."""

    def limit_values(values: Array) -> Array:
        return np.where(abs(values) > MAX_MAGNITUDE, values * np.inf, values)

    if not isinstance(recording, UpdateRecording):
        return replace(recording, values=limit_values(recording.values))
    writes = recording.writes.copy()
    writes["value"] = limit_values(writes["value"])
    return replace(recording, initial=limit_values(recording.initial), writes=writes)


def measure_recording(program: ProgramSetup, recording: Recording) -> OwnRun | RecordedRun | None:
    mdp, policy = program.world.mdp, program.build_policy()
    settings = Settings(program.gamma, program.algorithm, tuned=False)
    if isinstance(recording, UpdateRecording):
        count = recording.episode_count
        return _measure_episodes(settings, program.world, recording, policy) if count else None
    if not (frames := list_sweep_frames(recording, mdp, program.gamma, policy)):
        return None
    count = max(MAX_TIMELINE_CELLS // (mdp.states * mdp.actions), 2)
    kept = [*range(min(len(frames), count) - 1), len(frames) - 1]
    steps = [recording.sweeps[index] for index in kept]
    setup = settings.build_setup(program.world)
    return measure_own_frames(setup, steps, [frames[index] for index in kept], policy)


def measure_own_recording(recording: UpdateRecording, world: World, gamma: float) -> RecordedRun:
    """Of a user's own loop. Raises ValueError unless its steps are possible in `world`."""
    mdp, steps, writes = world.mdp, recording.steps.copy(), recording.writes.copy()
    initial = np.nan_to_num(recording.initial)
    moves = np.unique(steps[["state", "action", "next_state"]]).tolist()
    orders = permutations(range(4)) if mdp.actions == 4 else [tuple(range(mdp.actions))]
    is_sized = len(initial) == mdp.states and initial.shape[1] in (1, mdp.actions) and moves
    # Gymnasium's environments number their actions in different orders.
    for order in orders if is_sized else ():
        outcomes = (a < len(order) and mdp.get_outcomes(s, order[a]) for s, a, _next in moves)
        pairs = zip(moves, outcomes, strict=True)
        if all(move[2] in [one.next_state for one in row or ()] for move, row in pairs):
            break
    else:
        raise ValueError(
            f"values has {len(steps):,} steps in {len(initial)} states, which do not fit world, "
            f"with its {mdp.states} states. Pass the world in which they were recorded."
        )
    steps["action"] = np.take(order, steps["action"])
    if has_q := initial.shape[1] > 1:
        writes["column"], initial = np.take(order, writes["column"]), initial[:, np.argsort(order)]
    recording = replace(recording, initial=initial, steps=steps, writes=writes)
    settings = Settings(gamma, "q_learning" if has_q else "td_prediction", tuned=False)
    return _measure_episodes(settings, world, recording, None)


def _measure_episodes(
    settings: Settings, world: World, recording: UpdateRecording, policy: Array | None
) -> RecordedRun:
    setup = change_parameters(settings.build_setup(world), {"episodes": recording.episode_count})
    recorder, kept_episodes = CurveRecorder(setup), choose_episodes(setup, share=1)
    episodes = generate_episodes(recording, setup.world.mdp, setup.gamma, policy)
    kept_episodes.add(setup.episode_count)
    frames = [one for one in recorder.record_frames(episodes) if one.episode in kept_episodes]
    track = build_track(
        [one.episode for one in frames], list(map(convert_frame, frames)), policy is None
    )
    return RecordedRun(
        setup,
        track,
        "exhausted",
        recorder.get_reference(frames[-1]),
        setup.episode_count,
        recorder.compute_policy_value(frames[-1]),
        recorder.build_record(),
        recording=recording,
    )
