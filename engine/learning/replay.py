"""Exact replay of any episode, from a bounded number of checkpoints."""

from bisect import bisect
from collections.abc import Iterator

from ..validation import check_integer
from .episodes import Episode
from .training import TrainingSession


class ReplayableRun:
    """Iterates over a session's frames, and keeps evenly spaced checkpoints within `budget` bytes.

    The first checkpoint is always kept, so a small budget only makes `restore_session` slower.

    `session` is a `TrainingSession`. Raises ValueError if `budget` is negative.
    """

    def __init__(self, session: TrainingSession, budget: int = 32_000_000) -> None:
        check_integer("budget", budget, minimum=0)
        self.session, self._max_bytes = session, budget
        self._checkpoints = [session.save_checkpoint()]
        self._interval = 5000 + 50 * session.mdp.states  # in steps: saving then costs little

    def __iter__(self) -> Iterator[Episode]:
        for frame in self.session:
            if frame.total_step_count >= self._checkpoints[-1].total_step_count + self._interval:
                self._add_checkpoint()
            yield frame

    def restore_session(self, episode: int) -> TrainingSession:
        """A new session whose next `run_step` is the first step of `episode`, counted from 1."""
        check_integer("episode", episode, minimum=self._checkpoints[0].episode + 1)
        index = bisect(self._checkpoints, episode - 1, key=lambda saved: saved.episode) - 1
        session = TrainingSession.restore_checkpoint(self._checkpoints[index])
        while session.episode < episode - 1 or session.is_episode_open:
            session.run_episode()
        session.begin_episode()
        return session

    @property
    def nbytes(self) -> int:
        """The size of the checkpoints."""
        return sum(len(checkpoint.pickled) for checkpoint in self._checkpoints)

    def _add_checkpoint(self) -> None:
        self._checkpoints.append(self.session.save_checkpoint())
        while len(self._checkpoints) > 1 and self.nbytes > self._max_bytes:
            self._checkpoints = self._checkpoints[::2]
            self._interval *= 2
