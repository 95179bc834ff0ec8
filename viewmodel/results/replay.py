"""One episode, replayed step by step. A long one is cut into windows, to bound memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...engine import TrainingSession, Transition, Update
from ...engine.learning.agents.monte_carlo import MonteCarloAgent
from ...engine.learning.replay import ReplayableRun
from ..registry import RunSetup, start_session
from ..tasks import Report
from .run_result import Track, build_track
from .snapshot import Snapshot, take_snapshot
from .walk import FallFinder

_MAX_WINDOW_CELLS = 120_000
_TRAIL_LENGTH = 12
RECENT_EPISODE_COUNT = 20


class Substep(NamedTuple):
    """A move; or, after the last move, one of Monte Carlo's updates; or neither, at the start."""

    trail: list[int]
    transition: Transition | None = None
    update: Update | None = None
    next_action: int | None = None  # the action of the episode's next move


class EpisodeReplay(NamedTuple):
    track: Track[Snapshot]
    substeps: list[Substep]
    move_count: int
    substep_count: int
    moves: list[tuple[int, int, float]]  # Monte Carlo's table: (s, a, r) for each t
    updates: dict[int, Update]  # and the update for each t, whose target is G
    crossings: Counter[tuple[int, int]] | None = None  # of the recent episodes
    earlier_fall_count: int = 0  # in this episode, before the window


def _get_window_length(state_count: int) -> int:
    return min(max(_MAX_WINDOW_CELLS // state_count, 12), 300)


def find_window(substep: int, state_count: int) -> int:
    """-1 is the last substep, and the last window."""
    return substep // _get_window_length(state_count)


def select_window(window: int, state_count: int, substep_count: int) -> range:
    length = _get_window_length(state_count)
    last_window = (substep_count - 1) // length
    first = length * (last_window if window < 0 else min(window, last_window))
    return range(first, min(first + length, substep_count))


def compute_replay(
    setup: RunSetup,
    checkpoints: ReplayableRun | None,
    episode: int,
    window: int,
    is_compared: bool = False,
) -> Iterator[Report[EpisodeReplay]]:
    """`window` -1 is the last. Compared agents move in time, so none takes a backward pass."""
    checkpoints = checkpoints or ReplayableRun(start_session(setup))
    fall_finder, fall_count, crossings = FallFinder(setup.get_world(episode)), 0, None
    if is_compared:
        first = max(episode - RECENT_EPISODE_COUNT, 1)
        earlier = checkpoints.restore_session(first)
        crossings = fall_finder.count_crossings(
            earlier.run_episode() for _k in range(first, episode)
        )
    session = checkpoints.restore_session(episode)
    is_monte_carlo = isinstance(session.agent, MonteCarloAgent) and not is_compared
    preview = session.copy_session()
    actions = [preview.run_step().action]
    while preview.is_episode_open:
        actions.append(preview.run_step().action)
    move_count = len(actions)
    total = 1 + move_count * (1 + is_monte_carlo)
    steps = select_window(window, session.mdp.states, total)

    moves: list[tuple[int, int, float]] = []
    substeps, snapshots = [], []
    updates: dict[int, Update] = {}
    for step, (substep, snapshot) in enumerate(
        islice(_replay_steps(session, steps, is_monte_carlo), steps.stop)
    ):
        if substep.transition and is_monte_carlo:
            moves.append(substep.transition[:3])
        if substep.update and substep.update.time is not None:
            updates[substep.update.time] = substep.update
        if snapshot:
            substeps.append(
                substep._replace(next_action=actions[step] if step < move_count else None)
            )
            snapshots.append(snapshot)
        elif substep.transition:
            fall_count += fall_finder.find_cell(substep.transition) is not None
        yield Report(step / total)
    track = build_track(steps, snapshots, has_route=False)
    replay = EpisodeReplay(
        track, substeps, move_count, total, moves, updates, crossings, fall_count
    )
    yield Report(1.0, replay)


def _replay_steps(
    session: TrainingSession, kept_steps: range, is_monte_carlo: bool
) -> Iterator[tuple[Substep, Snapshot | None]]:
    """Every substep of the open episode, with a snapshot for those in `kept_steps`."""
    path, snapshot = [session.state], take_snapshot(session)
    yield Substep(path.copy()), snapshot if 0 in kept_steps else None
    updates: list[Update] = []
    while session.is_episode_open:
        transition = session.run_step()
        path.append(transition.next_state)
        is_kept = len(path) - 1 in kept_steps
        if is_monte_carlo:  # its estimates stand still until the backward pass
            updates, transition = transition.updates, transition._replace(updates=[])
        elif is_kept:
            snapshot = take_snapshot(session)
        yield Substep(path[-_TRAIL_LENGTH:], transition), snapshot if is_kept else None
    for step, update in enumerate(updates, len(path)):
        snapshot = _apply_update(snapshot, update)
        yield Substep([update.state], update=update), snapshot if step in kept_steps else None


def _apply_update(snapshot: Snapshot, update: Update) -> Snapshot:
    values, mask, state = snapshot.values.copy(), snapshot.action_mask.copy(), update.state
    if snapshot.q is None:
        values[state] = update.new
        return replace(snapshot, values=values)
    q = snapshot.q.copy()
    q[state, update.action] = update.new

    row = np.where(np.isnan(q[state]), snapshot.initial_value, q[state])
    values[state] = row.max()
    mask[state] = (row == row.max()) & snapshot.mdp.decision_mask[state]
    return replace(snapshot, values=values, q=q, action_mask=mask)
