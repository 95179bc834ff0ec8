"""A learner's run and its learning curves, published as they grow."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...engine import AnyFrame, Episode, exploring
from ...engine.analysis.programs.playback import RecordedFrame
from ...engine.errors import NoLimitError
from ...engine.learning.features import fit_table
from ...engine.learning.replay import ReplayableRun
from ...engine.markov.evaluation import compute_start_value, evaluate_from_start, policy_of
from ...engine.model.arrays import Array, flush_to_zero
from ...engine.model.mdp import MDP
from ...engine.solvers.solution import solve
from ..registry import ALGORITHMS, RunSetup, change_parameters, start_session
from ..tasks import Report, Throttle, compute_fraction
from .reference import Reference, compute_reference, compute_truncated_return
from .run_result import RunResult, build_track
from .shortfall import Shortfall, compute_rms_error, measure_outcome, prove_cause
from .snapshot import Snapshot, take_snapshot
from .walk import FallFinder

CURVE_HORIZON = 200
_PREVIEW_SECONDS = 0.003
_MAX_SNAPSHOT_CELLS = 120_000
_MAX_POINTS = 200
_CHECKPOINT_BYTES = 4_000_000


class LearningRecord(NamedTuple):
    """One run's curves. Each is a pair of arrays: episodes, and a measure at those."""

    curves: dict[str, tuple[Array, Array]]
    seconds: float  # spent in the agent itself
    has_diverged: bool = False  # the run stopped early
    late_reward: float = np.nan  # the mean over the second half of the episodes
    late_fall_share: float = np.nan  # of those episodes, the share with a fall


@dataclass(frozen=True, eq=False)
class LearnerRun(RunResult[Snapshot]):
    policy_value: float = np.nan  # the exact start value of the last arrows
    record: LearningRecord | None = None
    replay: ReplayableRun | None = None
    fall_counts: Array | None = None  # of each episode
    shortfall: Shortfall | None = None
    best_fit: Array | None = None  # (S, columns): the exact V or Q, as near as the features allow

    @property
    def final_error(self) -> float:
        """The root mean square."""
        return self.record.curves["error"][1][-1] if self.record else np.nan

    def compute_fit_error(self) -> float:
        """The RMS error of `best_fit`, or NaN. The fit itself is accurate to about 8 digits."""
        if self.best_fit is None or not self.reference or (exact := self.reference.values) is None:
            return np.nan
        errors = (self.best_fit.max(axis=1) - exact)[self.last_frame.mdp.decision_mask]
        return float(flush_to_zero(np.sqrt(np.mean(errors**2)), 1e4 * abs(exact).max()))


class CurveRecorder:
    """Measures every episode's reward and length, and some episodes' estimates."""

    def __init__(self, setup: RunSetup) -> None:
        self.setup, states = setup, setup.world.mdp.states
        # A short run is charted episode by episode, and a long one is smoothed.
        self._point_count = _MAX_POINTS if setup.episode_count <= _MAX_POINTS else 50
        point_count = self._point_count if states <= 150 else 50 if states <= 1024 else 12
        self._measured = set(np.linspace(0, setup.episode_count, point_count + 1).round().tolist())
        self._measured |= {episode for episode, _world in setup.changes}
        self._rewards: list[float] = []
        self._lengths: list[int] = []
        self.fall_counts: list[int] = []
        self._truncations: list[bool] = []
        self._points: list[tuple[float, ...]] = []
        self._seconds, self._has_diverged = 0.0, False
        self._references: dict[MDP, Reference] = {}
        self._evaluate_mask = lru_cache(8)(
            self._evaluate_mask_bytes
        )  # the greedy policy seldom changes

    def get_reference(self, frame: AnyFrame) -> Reference:
        if frame.mdp not in self._references:
            arguments = self.setup.final_world, frame.mdp, frame.gamma, frame.target_policy
            self._references[frame.mdp] = compute_reference(*arguments)
        return self._references[frame.mdp]

    def record_frames[F: (Episode, RecordedFrame)](self, frames: Iterator[F]) -> Iterator[F]:
        fall_finders = {0: FallFinder(self.setup.world)}
        fall_finders |= {episode: FallFinder(world) for episode, world in self.setup.changes}
        fall_finder = fall_finders[0]
        for episode in range(self.setup.episode_count + 1):
            start_time = time.perf_counter()
            frame = next(frames)
            self._seconds += time.perf_counter() - start_time
            self._has_diverged = frame.has_diverged
            if episode:
                self._rewards.append(frame.total_reward)
                self._lengths.append(frame.step_count)
                fall_finder = fall_finders.get(episode - 1, fall_finder)
                self.fall_counts.append(fall_finder.count_falls(frame))
                self._truncations.append(not frame.terminated)
            if episode in self._measured or frame.has_diverged:
                error = compute_rms_error(frame, self.get_reference(frame).values)
                value = self._compute_finite_value(frame)
                estimate = compute_start_value(frame.mdp, frame.values)
                optimum = self.get_reference(frame).optimal_start_value
                self._points.append(
                    (episode, frame.total_step_count, estimate, optimum, error, value)
                )
            yield frame
            if frame.has_diverged:
                return

    def compute_best_fit(self, frame: Episode) -> Array | None:
        """By least squares in the states that the error counts: those in which the agent acts."""
        reference = self.get_reference(frame)
        if not frame.linear_table or reference.values is None:
            return None
        is_control = frame.policy is None and reference.optimum
        exact = reference.optimum.q if is_control else reference.values[:, None]  # type: ignore[union-attr]
        if not np.isfinite(exact).all():
            return None
        fit = fit_table(frame.linear_table.features, exact, frame.mdp.decision_mask)
        return flush_to_zero(np.array(fit), abs(exact).max())

    def compute_policy_value(self, frame: AnyFrame) -> float:
        if frame.target_policy is not None:
            return np.nan
        return self._evaluate_mask(frame.mdp, frame.action_mask.tobytes())[0]

    def build_record(self) -> LearningRecord:
        """Rewards and lengths are means over windows of episodes, which are equal in every run."""
        window = -(-self.setup.episode_count // self._point_count)
        count = len(self._rewards) // window
        ends = window * np.arange(1, count + 1)
        rewards, lengths, truncations = (
            np.reshape(values[: count * window], (count, window)).mean(axis=1)
            for values in (self._rewards, self._lengths, self._truncations)
        )
        episodes, total_steps, estimates, optima, errors, policy_values = np.array(self._points).T
        curves = {
            "reward": (ends, rewards),
            "steps": (ends, lengths),
            "truncated": (ends, truncations),
            "cumulative_reward": (ends, window * rewards.cumsum()),
            "estimate": (episodes, estimates),
            "optimum": (episodes, optima),
            "error": (episodes, errors),
            "policy_value": (episodes, policy_values),
            "total_steps": (episodes, total_steps),
        }
        if self._has_diverged or not self._rewards:
            return LearningRecord(curves, self._seconds, self._has_diverged)
        late = slice(len(self._rewards) // 2, None)
        means = fmean(self._rewards[late]), fmean(count > 0 for count in self.fall_counts[late])
        return LearningRecord(curves, self._seconds, False, *means)

    def _compute_finite_value(self, frame: AnyFrame) -> float:
        if frame.target_policy is not None:
            return np.nan
        return self._evaluate_mask(frame.mdp, frame.action_mask.tobytes())[1]

    def _evaluate_mask_bytes(self, mdp: MDP, mask: bytes) -> tuple[float, float]:
        """The exact start value, and one that is cut off if infinite, so that runs have a mean."""
        action_mask = np.frombuffer(mask, bool).reshape(mdp.states, -1)
        value = evaluate_from_start(mdp, action_mask, self.setup.gamma)
        if np.isfinite(value):
            return value, value
        return value, compute_truncated_return(mdp, policy_of(action_mask), 1, CURVE_HORIZON)

    def find_shortfall(self, frame: Episode) -> Shortfall | None:
        """None if the run ended near its target."""
        reference = self.get_reference(frame)
        if measure_outcome(frame, reference)[1] and not frame.has_diverged:
            return None
        return prove_cause(self.setup, frame, reference, frame.epsilon)


def compute_learner_run(setup: RunSetup, share: int) -> Iterator[Report[LearnerRun]]:
    has_route = not ALGORITHMS[setup.method].evaluates
    session, deadline = start_session(setup), time.monotonic() + _PREVIEW_SECONDS
    while session.episode < setup.episode_count and time.monotonic() < deadline:
        if session.run_episode().has_diverged:
            break
    if not setup.changes:  # a preview could still be in an earlier world
        track = build_track([session.episode], [take_snapshot(session)], has_route)
        yield Report(0.0, LearnerRun(setup, track))

    replay = ReplayableRun(start_session(setup), _CHECKPOINT_BYTES)
    recorder, throttle = CurveRecorder(setup), Throttle()
    kept_episodes = choose_episodes(setup, share)
    snapshots: dict[int, Snapshot] = {}
    for frame in recorder.record_frames(iter(replay)):
        is_done = frame.episode == setup.episode_count or frame.has_diverged
        fraction = 1.0 if is_done else compute_fraction(frame.episode, setup.episode_count)
        if frame.episode in kept_episodes:
            snapshots[frame.episode] = take_snapshot(replay.session)
        if not (is_done or throttle.is_due()):
            yield Report(fraction)
            continue
        shown = snapshots | {frame.episode: take_snapshot(replay.session)}
        result = LearnerRun(
            setup,
            build_track(list(shown), list(shown.values()), has_route),
            "diverged" if frame.has_diverged else "cap" if is_done else None,
            recorder.get_reference(frame),
            frame.episode,
            recorder.compute_policy_value(frame),
            record=recorder.build_record(),
            replay=replay if is_done else None,
            fall_counts=np.array(recorder.fall_counts, np.uint16),
            shortfall=recorder.find_shortfall(frame) if is_done else None,
            best_fit=recorder.compute_best_fit(frame) if is_done else None,
        )
        yield Report(fraction, result)
        throttle.restart_interval()


def compute_more_runs(setup: RunSetup, count: int) -> Iterator[Report[list[LearningRecord]]]:
    """The curves of `count` runs with the seeds that follow the setup's."""
    records: list[LearningRecord] = []
    throttle = Throttle()
    for offset in range(1, count + 1):
        reseeded = change_parameters(setup, {"seed": setup.values["seed"] + offset})
        recorder = CurveRecorder(reseeded)
        for frame in recorder.record_frames(iter(start_session(reseeded))):
            yield Report(compute_fraction(offset - 1 + frame.episode / setup.episode_count, count))
        records.append(recorder.build_record())
        if offset < count and throttle.is_due():
            yield Report(offset / count, list(records))
            throttle.restart_interval()
    yield Report(1.0, records)


def compute_soft_optimum(mdp: MDP, gamma: float, epsilon: float) -> Iterator[Report[float]]:
    """The start value of the best ε-greedy policy."""
    try:
        yield Report(1.0, compute_start_value(mdp, solve(exploring(mdp, epsilon), gamma).values))
    except NoLimitError:
        yield Report(1.0, np.nan)


def choose_episodes(setup: RunSetup, share: int) -> set[int]:
    """The first episodes, those around each change of the world, and an even sample of the rest."""
    count = min(max(_MAX_SNAPSHOT_CELLS // (setup.world.mdp.states * share), 12), _MAX_POINTS)
    if setup.episode_count <= count:
        return set(range(setup.episode_count + 1))
    stride = -(-setup.episode_count // (count - count // 3))
    changes = (k + offset for k, _world in setup.changes for offset in (0, 1))
    return {*range(count // 3), *range(0, setup.episode_count, stride), *changes}
