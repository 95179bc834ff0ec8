"""A recording as frames, so that it is drawn like any other run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.arrays import Array, freeze_array
from ...model.mdp import MDP
from ...planning.frames import Frame
from .recordings import SweepRecording, UpdateRecording


def list_sweep_frames(
    recording: SweepRecording, mdp: MDP, gamma: float, policy: Array | None = None
) -> list[Frame]:
    """One frame for each of `recording.sweeps`. `policy` is the one that was evaluated."""
    frames, previous = [], np.zeros(mdp.states)
    for index, (sweep, values) in enumerate(zip(recording.sweeps, recording.values, strict=True)):
        frame = Frame(mdp, gamma, values, previous, "sweep" if sweep else "start", policy)
        if len(recording.policies):
            own = recording.policies[index]
            frame = frame._replace(phase="improve", policy=own, round=sweep, shows_policy=True)
        frames.append(frame)
        previous = values
    return frames


@dataclass(frozen=True, eq=False)
class RecordedFrame:
    """A learner's table after some steps of an episode, and their updates. It is an `AnyFrame`."""

    mdp: MDP
    gamma: float
    table: Array  # (S, columns)
    target_policy: Array | None
    episode: int  # 0 before the first
    steps: Array  # of this episode so far, as `STEP`s
    path: tuple[int, ...]  # their states, from the start
    total_step_count: int

    residual = np.inf
    has_diverged = False

    @property
    def values(self) -> Array:
        return self.table.max(axis=1)

    @property
    def q(self) -> Array | None:
        return self.table if self.table.shape[1] > 1 else None

    @property
    def probabilities(self) -> Array | None:
        return self.target_policy

    @cached_property
    def action_mask(self) -> Array:
        """The greedy actions, but none where all tie; or those of the evaluated policy."""
        if self.q is not None:
            mask = self.q == self.values[:, None]
            mask &= ~mask.all(axis=1, keepdims=True)
        elif self.target_policy is not None:
            mask = self.target_policy > 0
        else:
            mask = np.zeros((self.mdp.states, self.mdp.actions), bool)
        return mask & self.mdp.decision_mask[:, None]

    @property
    def rewards(self) -> list[float]:
        return self.steps["reward"].tolist()

    @property
    def step_count(self) -> int:
        return len(self.steps)

    @property
    def terminated(self) -> bool:
        return bool(self.steps["terminated"][-1:].any())

    @property
    def total_reward(self) -> float:
        return float(self.steps["reward"].sum())

    @property
    def nbytes(self) -> int:
        return 1000 + 2 * self.table.nbytes + 8 * len(self.path)


def build_learner_frame(
    recording: UpdateRecording,
    mdp: MDP,
    gamma: float,
    policy: Array | None,
    episode: int,
    step: int | None = None,
) -> RecordedFrame:
    """The frame after `step` steps of `episode`, or by default at its end. Episode 0 is empty."""
    start, end = recording.episode_ends[[max(episode - 1, 0), episode]].tolist()
    time = end if step is None else min(start + step, end)
    steps = recording.steps[start:time]
    path = *recording.steps["state"][start:end][:1].tolist(), *steps["next_state"].tolist()
    table = freeze_array(recording.build_table(time))
    return RecordedFrame(mdp, gamma, table, policy, episode, steps, path, time)


def generate_episodes(
    recording: UpdateRecording, mdp: MDP, gamma: float, policy: Array | None
) -> Iterator[RecordedFrame]:
    """The frame at the end of episode 0, 1, …, with one pass over the writes."""
    table, ends, writes = recording.initial, recording.episode_ends, recording.writes
    write_ends = np.searchsorted(writes["time"], ends, "right")
    for episode, time in enumerate(ends.tolist()):
        earlier, table = max(episode - 1, 0), table.copy()
        for write in writes[write_ends[earlier] : write_ends[episode]].tolist():
            table[write[1], write[2]] = write[-1]
        steps = recording.steps[ends[earlier] : time]
        path = *steps["state"][:1].tolist(), *steps["next_state"].tolist()
        yield RecordedFrame(mdp, gamma, freeze_array(table), policy, episode, steps, path, time)
