"""The stopping rule of every algorithm."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from .drawing.display import Display
from .errors import NoLimitError
from .markov.evaluation import evaluate
from .model.arrays import StateArray
from .model.displayable import Displayable
from .model.mdp import MDP
from .planning.custom import ValueFrame, wrap_values
from .planning.frames import AnyFrame, describe_frame
from .planning.retention import FrameStore
from .solvers.solution import solve
from .validation import check_integer, check_minimum, check_type, format_value

type Reason = Literal["converged", "cap", "time", "unbounded", "exhausted", "diverged"]
DEFAULT_MAX_BYTES = 256_000_000  # of the frames that a run keeps


@dataclass(frozen=True, repr=False)
class Run[F: AnyFrame[MDP | None]](Displayable):
    """The frames that `run` kept, and why it stopped.

    Attributes:
        frames: The first frame, the last, and as many others as `budget` allows.
        indices: The step k of each of those frames.
        reason: "converged" (Δ < θ), "cap", "time", "exhausted" (the frames ran out), "unbounded"
            (Δ < θ at γ = 1, where a true value is infinite), or "diverged" (a linear agent did).
    """

    frames: list[F]
    indices: list[int]
    reason: Reason

    @property
    def sweeps(self) -> int:
        """The number of steps: sweeps for a planner, episodes for a learner."""
        return self.indices[-1]

    @property
    def converged(self) -> bool:
        """Whether Δ < θ ended the run."""
        return self.reason == "converged"

    def __repr__(self) -> str:
        return f"<Run of {self.sweeps} steps, {len(self.frames)} frames, reason {self.reason!r}>"

    def _get_display(self) -> Display | None:
        """The last frame. Plain value arrays have no MDP to draw."""
        return describe_frame(self.frames[-1], f"step {self.sweeps:,}, reason {self.reason!r}")


class RunRecorder[F: AnyFrame[MDP | None]]:
    """A run that advances in time slices. The arguments are those of `run`."""

    def __init__(
        self,
        frames: Iterable[F] | Iterable[ArrayLike],
        theta: float = 1e-6,
        cap: int = 100_000,
        *,
        budget: float = DEFAULT_MAX_BYTES,
        max_frames: int = 100_000,
        frame_callback: Callable[[F], object] | None = None,
    ) -> None:
        check_type("frames", frames, Iterable, " Call the algorithm, as in value_iteration(…).")
        check_minimum("theta", theta)
        check_integer("cap", cap, minimum=0)
        check_minimum("budget", budget)
        check_integer("max_frames", max_frames, minimum=0)
        if not (frame_callback is None or callable(frame_callback)):
            raise ValueError(
                f"frame_callback must be callable, not {format_value(frame_callback)}."
            )
        self._source = frames
        self._frames: Iterator[tuple[int, F]] | None = None
        self._theta, self._max_iterations, self._frame_callback = theta, cap, frame_callback
        self._store = FrameStore[F](budget, max_frames)
        self._reason: Reason = "time"

    @property
    def is_finished(self) -> bool:
        """Whether the run has ended, for any reason but time."""
        return self._reason != "time"

    def record_frames(self, seconds: float = np.inf) -> bool:
        """Record at least one frame, and more for `seconds`. Returns `is_finished`."""
        check_minimum("seconds", seconds, -np.inf)
        if self.is_finished:
            return True
        deadline = time.monotonic() + seconds
        self._frames = self._frames or enumerate(_adapt_frames(self._source))
        for index, frame in self._frames:
            if self._frame_callback:
                self._frame_callback(frame)
            self._store.add_frame(index, frame)
            if frame.residual < self._theta:
                self._reason = "converged" if _can_converge(frame) else "unbounded"
            elif frame.has_diverged:
                self._reason = "diverged"
            elif index >= self._max_iterations:
                self._reason = "cap"
            elif time.monotonic() <= deadline:
                continue
            return self.is_finished
        self._reason = "exhausted"
        return True

    def get_run(self) -> Run[F]:
        """The run so far. Its reason is "time" until it is finished."""
        if not self._store.entries:
            self.record_frames(-np.inf)
        indices, frames, _ = zip(*self._store.entries, strict=True)
        return Run(list(frames), list(indices), self._reason)


@overload
def run[F: AnyFrame](
    frames: Iterable[F],
    theta: float = ...,
    cap: int = ...,
    seconds: float = ...,
    budget: float = ...,
    *,
    max_frames: int = ...,
    frame_callback: Callable[[F], object] | None = ...,
) -> Run[F]: ...
@overload
def run(
    frames: Iterable[ArrayLike],
    theta: float = ...,
    cap: int = ...,
    seconds: float = ...,
    budget: float = ...,
) -> Run[ValueFrame]: ...
def run[F: AnyFrame[MDP | None]](
    frames: Iterable[F] | Iterable[ArrayLike],
    theta: float = 1e-6,
    cap: int = 100_000,
    seconds: float = np.inf,
    budget: float = DEFAULT_MAX_BYTES,
    *,
    max_frames: int = 100_000,
    frame_callback: Callable[[F], object] | None = None,
) -> Run[F]:
    """Read an algorithm's frames until it converges or reaches a limit.

    Args:
        frames: A planner's or a learner's frames, or any iterable of value arrays.
        theta: Stop when Δ < `theta`. A learner never does, so give it a `cap`.
        cap, seconds: The limits on steps (sweeps or episodes) and on time.
        budget, max_frames: The bytes and frames to keep. Beyond them, later frames are thinned.
        frame_callback: Receives every frame, also those that are not kept.

    Returns:
        A `Run`.

    Raises:
        ValueError: An argument is out of range, or `frames` holds no valid frame.

    >>> result = engine.run(engine.value_iteration(engine.World.parse("S.G").mdp, 0.9))
    >>> result.sweeps, result.reason, result.frames[-1].values.tolist()
    (3, 'converged', [0.9, 1.0, 0.0])
    """
    recorder = RunRecorder(
        frames, theta, cap, budget=budget, max_frames=max_frames, frame_callback=frame_callback
    )
    recorder.record_frames(seconds)
    return recorder.get_run()


def target(frame: AnyFrame[MDP | None]) -> StateArray:
    """The values that this frame's algorithm estimates: its fixed policy's, or the optimum."""
    if not isinstance(frame, AnyFrame) or frame.mdp is None:
        raise ValueError(f"frame must be a planner's or a learner's, not {format_value(frame)}.")
    if frame.target_policy is not None:
        return evaluate(frame.mdp, frame.target_policy, frame.gamma)
    return solve(frame.mdp, frame.gamma).values


def _adapt_frames[F](source: Iterable[F] | Iterable[ArrayLike]) -> Iterator[F]:
    """Arrays become `ValueFrame`s, which is then what the overloads of `run` declare as F."""
    iterator = iter(source)
    for first in iterator:
        items = chain([first], iterator)
        if isinstance(first, AnyFrame):
            return cast("Iterator[F]", items)
        return cast("Iterator[F]", wrap_values(cast("Iterator[ArrayLike]", items)))
    raise ValueError("frames is empty; expected at least one frame.")


def _can_converge(frame: AnyFrame[MDP | None]) -> bool:
    """At γ = 1, a loop whose gain is below θ satisfies Δ < θ although its value is infinite."""
    try:
        return frame.gamma != 1 or np.array_equal(
            np.isfinite(target(frame)), np.isfinite(frame.values)
        )
    except NoLimitError:
        return False
