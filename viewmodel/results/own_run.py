"""A student's own values, sweep by sweep, and their errors."""

import dis
import linecache
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from traceback import walk_tb
from types import FrameType
from typing import Any, Literal, NamedTuple

import numpy as np

from ...engine import AnyFrame
from ...engine.analysis.trace import Trace
from ...engine.model.arrays import Array, compute_max_difference
from ...engine.model.mdp import MDP
from ...engine.planning.custom import ValueFrame, attach_mdp, wrap_values
from ...engine.planning.frames import Frame
from ...engine.runner import Run, RunRecorder
from ...engine.worlds.world import World
from ..registry import RunSetup
from ..state.settings import Settings
from ..tasks import Report
from .planner_run import PlannerRun
from .reference import compute_reference
from .run_result import MAX_TIMELINE_CELLS, build_track

MAX_STEPS, MAX_Q_STEPS = 2000, 20_000
_STEP_SECONDS = 0.005
MAX_MAGNITUDE = 1e100
_THETA, _MAX_UNCHANGED_STEPS = 1e-6, 1000

type OwnAlgorithm = Callable[[MDP, float], Iterable[Any]]


class SourceLine(NamedTuple):
    function_name: str
    number: int  # 0 if the function has no Python source
    text: str


@dataclass(frozen=True, eq=False)
class OwnRun(PlannerRun):
    """Its trace has an entry for each frame of the track, which may skip steps."""

    line: SourceLine | None = None  # of its `yield`, in a notebook

    @property
    def diverges(self) -> bool:
        """Whether the error has grown in both halves of the run, and the run did not settle."""
        errors, middle = self.trace.errors, self.track.find_index(self.step_count // 2)
        is_cut_off = self.step_count >= MAX_STEPS or max(errors, default=0) > MAX_MAGNITUDE / 2
        return is_cut_off and bool(errors) and errors[-1] > 1.5 * errors[middle] > 1.5 * errors[0]


class OwnFailure(NamedTuple):
    cause: Literal["raised", "returned", "nan", "size"]
    line: SourceLine
    detail: str = ""


def find_line(source: object, frames: Iterable[tuple[FrameType, int]] = ()) -> SourceLine:
    """The last of `frames` in the student's file; or else the function's last `return`."""
    function: Any = getattr(source, "func", source)  # of a functools.partial
    code = getattr(function, "__code__", None) or getattr(function, "gi_code", None)
    name = getattr(function, "__name__", type(function).__name__)
    if code is None:
        return SourceLine(name, 0, "")
    numbers = [number for frame, number in frames if frame.f_code.co_filename == code.co_filename]
    numbers = numbers or [
        one.line_number or 0 for one in dis.get_instructions(code) if one.opname == "RETURN_VALUE"
    ]
    number = numbers[-1] if numbers else code.co_firstlineno
    return SourceLine(name, number, linecache.getline(code.co_filename, number).strip())


def find_yield(source: object, values: object) -> SourceLine:
    """Where the generator `values` is suspended."""
    frame = getattr(values, "gi_frame", None)
    return find_line(source, [(frame, frame.f_lineno)] if frame else [])


def create_recorder(tables: Iterable[Any], mdp: MDP, gamma: float) -> RunRecorder[Any]:
    max_frames = MAX_TIMELINE_CELLS // (mdp.states * mdp.actions)
    return RunRecorder(_end_when_settled(tables, mdp, gamma), 0, MAX_Q_STEPS, max_frames=max_frames)


def _end_when_settled(tables: Iterable[Any], mdp: MDP, gamma: float) -> Iterator[Array]:
    """Δ < θ ends a planner, but a learner's table may stand still for many episodes.

    So the run ends where V satisfies the optimality equation, or has long stopped changing.
    """
    unchanged: list[Array] = []
    has_changed = False
    arrays = (table.values if isinstance(table, AnyFrame) else table for table in tables)
    transposed = (mdp.actions, mdp.states) if mdp.actions != mdp.states else None  # compute_q's
    arrays = (np.transpose(one) if np.shape(one) == transposed else one for one in arrays)
    for step, frame in enumerate(wrap_values(arrays)):
        values, is_v = frame.values, len(frame.values) == mdp.states
        if frame.residual >= _THETA:
            has_changed |= step > 0
            yield from (*unchanged, values)
            unchanged.clear()
        elif (
            is_v
            and compute_max_difference(mdp.compute_q(values, gamma).max(axis=0), values) < _THETA
        ):
            yield from (*unchanged, values)
            return
        elif has_changed:
            unchanged.append(values)
        else:
            yield values
        if len(unchanged) == _MAX_UNCHANGED_STEPS or (is_v and step == MAX_STEPS):
            del unchanged[1:]
            break
    yield from unchanged


def compute_own_run(
    source: OwnAlgorithm, world: World, gamma: float
) -> Iterator[Report[OwnRun | OwnFailure]]:
    state_count, failures = world.mdp.states, []

    def check_values(values: Iterable[Any]) -> Iterator[Any]:
        """Ends at the first fault, or before the values overflow."""
        is_empty = True
        for item in values if isinstance(values, Iterable) else ():
            array = np.asarray(item.values if hasattr(item, "residual") else item, float)
            if array.size not in (state_count, state_count * world.mdp.actions):
                if isinstance(values, Iterator):
                    failures.append(OwnFailure("size", find_yield(source, values), f"{array.size}"))
                break
            if np.isnan(array).any():
                failures.append(OwnFailure("nan", find_yield(source, values)))
                break
            is_empty = False
            yield array
            if abs(array[np.isfinite(array)]).max(initial=0) > MAX_MAGNITUDE:
                break
        if is_empty:
            failures.append(OwnFailure("returned", find_line(source)))

    result: OwnRun | OwnFailure
    try:
        values = source(world.mdp, gamma)
        recorder = create_recorder(check_values(values), world.mdp, gamma)
        while not recorder.record_frames(_STEP_SECONDS):
            yield Report(0.0)
        result = measure_own_run(recorder.get_run(), world, gamma, find_yield(source, values))
    except Exception as error:
        line = find_line(source, walk_tb(error.__traceback__))
        result = OwnFailure("raised", line, f"{type(error).__name__}: {error}")
    yield Report(1.0, failures[0] if failures else result)


class QFrame(Frame):
    """A frame whose action values are a student's table, and not a backup of `values`."""

    table: Array

    @property
    def q(self) -> Array:
        return self.table


def measure_own_run(run: Run[Any], world: World, gamma: float, line: SourceLine) -> OwnRun:
    """Against the optimum. The arrows are greedy for the student's V or Q."""
    mdp, frames = world.mdp, []
    for one in run.frames:
        is_q = len(one.values) == mdp.states * mdp.actions
        table = one.values.reshape(mdp.states if is_q else len(one.values), -1)
        values = table.max(axis=1)
        frame = attach_mdp(ValueFrame(values, values, np.inf), mdp, gamma)
        if is_q:
            frame = QFrame(*frame)
            frame.table = table
        frames.append(frame)
    setup = Settings(gamma=gamma).build_setup(world)
    return replace(measure_own_frames(setup, run.indices, frames, None), line=line)


def measure_own_frames(
    setup: RunSetup, steps: list[int], frames: list[Frame], policy: Array | None
) -> OwnRun:
    reference = compute_reference(setup.world, setup.world.mdp, setup.gamma, policy)
    trace = Trace(reference.values, None)
    track = build_track(steps, list(trace.record_frames(frames)))
    return OwnRun(setup, track, "exhausted", reference, steps[-1], trace)
