"""Run a student's function in a world, and record what it does."""

import inspect
import math
import random
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from gymnasium.wrappers import TimeLimit

from ..analysis.programs.diagnosis import diagnose_runs
from ..analysis.programs.recordings import (
    MAX_DETAIL_LENGTH,
    Failure,
    Recording,
    SweepRecording,
    UpdateRecording,
    get_max_sweeps,
)
from ..analysis.programs.setups import (
    PARAMETERS,
    ProgramSetup,
    check_algorithm,
    list_checker_setups,
)
from ..analysis.programs.verdicts import ProgramDiagnosis
from ..environment import WorldEnv
from ..model.arrays import Array
from ..validation import format_value
from .recorder import RecordUpdates
from .tracing import Monitor, StopProgram, find_assignment_line, is_program_code

PROGRAM_FILE_NAME = "<program>"
_MIN_ITERATIONS = 300_000  # of loops, between two steps of a learner or in a planner's whole run
_MAX_EXPECTED_SWEEPS = 20_000

type Program = Callable[..., Any]


def check_program(function: Program, algorithm: str) -> ProgramDiagnosis:
    """Run a function in a few small worlds, and name the cause of its first wrong number.

    Args:
        function: It takes the algorithm's parameters, in this order:
            policy_evaluation(P, policy, gamma, theta), which yields V after each sweep or returns
            the last; value_iteration(P, gamma, theta), which does the same;
            policy_iteration(P, gamma, theta), which yields or returns policy, V;
            monte_carlo_prediction(env, V, policy, gamma, episodes) and
            td_prediction(env, V, policy, gamma, alpha, episodes), which update V in place; or
            sarsa and q_learning(env, Q, gamma, alpha, epsilon, episodes), which update Q in place.
        algorithm: One of those seven names.

    Returns:
        A `ProgramDiagnosis`, with `is_correct`, `cause`, `message` and `line`. An exception or an
        endless loop in `function` is a diagnosis too.

    Raises:
        ValueError: `function` is not callable, or `algorithm` is unknown.
    """
    check_algorithm(algorithm)
    if not callable(function):
        raise ValueError(f"function must be callable, not {format_value(function)}.")
    runs = []
    for setup in list_checker_setups(algorithm):
        runs.append((setup, recording := run_program(function, setup)))
        if recording.failure:
            break
    return diagnose_runs(runs)


def run_source(source: str, setup: ProgramSetup, max_seconds: float = math.inf) -> Recording:
    """As `run_program`, for the text of a module that defines the algorithm's function."""

    def run_module(*arguments: Any) -> Any:
        namespace: dict[str, Any] = {"__name__": "program"}
        exec(compile(source, PROGRAM_FILE_NAME, "exec"), namespace)
        if not callable(function := namespace.get(setup.algorithm)):
            raise StopProgram("missing_function")
        return _call_function(function, arguments)

    return run_program(run_module, setup, max_seconds)


def run_program(function: Program, setup: ProgramSetup, max_seconds: float = math.inf) -> Recording:
    """Call `function` with the arguments of `setup`. Whatever goes wrong is in `.failure`.

    After `max_seconds`, a planner ends as in an endless loop, and a learner's recording is full.
    """
    return (_run_learner if setup.is_learner else _run_planner)(function, setup, max_seconds)


def _call_function(function: Program, arguments: Sequence[Any]) -> Any:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        raise StopProgram("missing_function") from None
    return function(*arguments)


def _list_arguments(setup: ProgramSetup, **objects: Any) -> list[Any]:
    values = vars(setup) | {"policy": setup.build_policy()} | objects
    return [values[name] for name in PARAMETERS[setup.algorithm]]


@contextmanager
def _catch_failure(monitor: Monitor, seed: int) -> Iterator[list[Failure]]:
    """Seeds the global generators for the program, and restores them afterwards."""
    failures: list[Failure] = []
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        with monitor.watch_program(), warnings.catch_warnings(action="ignore"):
            yield failures
    except (Exception, StopProgram, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        line = [None, *(line for frame, line in frames if is_program_code(frame.f_code))][-1]
        if isinstance(error, SyntaxError) and error.filename == PROGRAM_FILE_NAME:
            failures.append(
                Failure("exception", error.lineno, f"{type(error).__name__}: {error.msg}")
            )
        elif not isinstance(error, StopProgram):
            detail = traceback.format_exception_only(error)[-1].strip()
            failures.append(Failure("exception", line, detail[:MAX_DETAIL_LENGTH]))
        elif error.cause:
            frame = monitor.result_frame
            line = (
                monitor.loop_line
                or line
                or (frame.f_lineno if frame and error.cause != "missing_function" else None)
            )
            failures.append(Failure(error.cause, line, error.detail[:MAX_DETAIL_LENGTH]))
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


class _MonitoredEnvironment(RecordUpdates):
    """It stops a program that steps outside an episode, or runs far too many episodes."""

    def __init__(
        self, setup: ProgramSetup, table: Array, monitor: Monitor, deadline: float
    ) -> None:
        super().__init__(TimeLimit(WorldEnv(setup.world), setup.get_max_steps()), table)
        self.env.reset(seed=setup.seed)
        self.action_space.seed(setup.seed)
        self._monitor, self._remaining_resets = monitor, 3 * setup.episodes + 10
        self._store_line, self._content = 0, table.tobytes()
        self._recorded_content, self._deadline = b"", deadline
        monitor.on_store = self._note_store

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self._remaining_resets -= 1
        if self._remaining_resets < 0:
            raise StopProgram("endless_loop")
        return super().reset(**options)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise StopProgram("step_after_end")
        if time.monotonic() > self._deadline:
            self._max_steps = 1
        result = super().step(action)
        if not self._is_complete:
            raise StopProgram(None)
        self._is_running &= not result[3]
        self._monitor.remaining_iterations = _MIN_ITERATIONS + 100 * len(self._steps)
        return result

    def _note_store(self, line: int) -> None:
        """If the table has changed since the store before this one, that one changed it."""
        if (content := self._reader.table.tobytes()) != self._content:
            self._line, self._content = self._store_line, content
        self._store_line = line

    def _record_writes(self) -> None:
        self._note_store(0)
        if self._content != self._recorded_content:
            super()._record_writes()
        self._recorded_content = self._content


def _run_learner(function: Program, setup: ProgramSetup, max_seconds: float) -> UpdateRecording:
    table, monitor = setup.build_table(), Monitor(_MIN_ITERATIONS)
    table = table if setup.column_count > 1 else table.ravel()
    env = _MonitoredEnvironment(setup, table, monitor, time.monotonic() + max_seconds)
    with _catch_failure(monitor, setup.seed) as failures:
        result = _call_function(function, _list_arguments(setup, env=env, Q=table, V=table))
        for _ in result if inspect.isgenerator(result) else ():
            pass
    failure = failures[0] if failures else None
    return replace(env.recording, state_shape=setup.world.shape, failure=failure)


def _run_planner(function: Program, setup: ProgramSetup, max_seconds: float) -> SweepRecording:
    mdp, max_sweeps = setup.world.mdp, _bound_sweeps(setup)
    p = {
        s: {a: list(map(tuple, setup.list_outcomes(s, a))) for a in range(mdp.actions)}
        for s in range(mdp.states)
    }
    has_policy = setup.algorithm == "policy_iteration"
    outcome_count = sum(len(row) + 1 for rows in p.values() for row in rows.values())
    max_iterations = _MIN_ITERATIONS + max_sweeps * outcome_count * (5 if has_policy else 1)
    monitor = Monitor(max_iterations, time.monotonic() + max_seconds)
    values: list[Array] = []
    policies: list[Array] = []
    count, is_generator, line, kept_count = 0, False, None, get_max_sweeps(setup)
    with _catch_failure(monitor, setup.seed) as failures:
        result = _call_function(function, _list_arguments(setup, P=p))
        is_generator = isinstance(result, Iterator)
        for item in _generate_results(result):
            policy, v = (
                _read_pair(item, mdp.states, mdp.actions)
                if has_policy
                else (None, _read_values(item, mdp.states))
            )
            values[kept_count - 1 :] = [v]
            policies[kept_count - 1 :] = [] if policy is None else [policy]
            count += 1
            if count <= 2 and (frame := monitor.result_frame):
                line = find_assignment_line(frame, partial(_has_values, v)) or line
            if count > max_sweeps:
                raise StopProgram("endless_loop")
        if not count:
            raise StopProgram("wrong_shape", "None")
    return SweepRecording(
        np.reshape(values, (-1, mdp.states)),
        np.reshape(policies, (-1, mdp.states, mdp.actions)),
        count,
        is_generator,
        line,
        failures[0] if failures else None,
    )


def _bound_sweeps(setup: ProgramSetup) -> int:
    """Several times the sweeps after which γᵏ · max |r| < θ."""
    ratio = setup.theta / max(float(abs(setup.world.mdp.reward).max()), setup.theta)
    expected = math.log(ratio) / math.log(max(setup.gamma, 0.5)) if setup.gamma < 1 else math.inf
    return 1000 + 3 * int(min(expected, _MAX_EXPECTED_SWEEPS))


def _generate_results(result: Any) -> Iterator[Any]:
    """What a generator yields, and then what it returns; or a function's result."""
    if not isinstance(result, Iterator):
        yield result
    elif (
        returned := (yield from cast("Generator[Any, None, Any]", result))
    ) is not None and not isinstance(returned, int):
        yield returned


def _convert_entries(result: Any) -> Array | None:
    try:
        if isinstance(result, Mapping):
            return np.array([_convert_entries(result[key]) for key in range(len(result))], float)
        return np.array(result, float)
    except TypeError, ValueError, KeyError:
        return None


def _has_values(values: Array, candidate: Any) -> bool:
    entries = _convert_entries(candidate)
    return entries is not None and np.array_equal(entries.ravel(), values, equal_nan=True)


def _describe_result(result: Any) -> str:
    if isinstance(result, tuple) and len(result) < 5:
        return f"({', '.join(map(_describe_result, result))})"
    array = _convert_entries(result)
    if array is None or not array.ndim:
        return format_value(result).removeprefix("a ")
    return f"{type(result).__name__}[{'×'.join(map(str, array.shape))}]"


def _read_values(result: Any, state_count: int) -> Array:
    if (array := _convert_entries(result)) is None or result is None or array.size != state_count:
        raise StopProgram("wrong_shape", _describe_result(result))
    return array.ravel()


def _read_pair(result: Any, state_count: int, action_count: int) -> tuple[Array, Array]:
    """The policy as (S, A) probabilities, and V. A terminal state's action may be None or −1."""
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    policy, values = map(_convert_entries, result) if is_pair else (None, None)
    if policy is not None and values is not None and values.size == state_count:
        if policy.size == state_count:
            actions = np.nan_to_num(policy).clip(0)
            is_whole = (np.nan_to_num(policy) % 1 == 0).all() and not (policy < -1).any()
            policy = 1.0 * (actions.reshape(-1, 1) == np.arange(action_count)) * is_whole
            is_valid = policy.any(axis=1).all()
        else:
            is_valid = (
                policy.shape == (state_count, action_count)
                and ((policy >= 0) & (policy <= 1)).all()
            )
        if is_valid:
            policy += ~policy.any(axis=1, keepdims=True)
            return policy / policy.sum(axis=1, keepdims=True), values.ravel()
    raise StopProgram("wrong_shape", _describe_result(result))
