"""What a program did, as plain data. `load_recording` trusts nothing that it reads."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...model.arrays import Array
from ...validation import format_value
from .setups import ProgramSetup

MAX_STEPS, MAX_WRITES = 100_000, 200_000  # of a learner; later ones are not recorded
MAX_SWEEPS, MAX_SWEEP_ENTRIES = 2000, 500_000  # of a planner; later ones, but the last, are dropped
MAX_DETAIL_LENGTH = 500
FAILURE_CAUSES = ("exception", "endless_loop", "step_after_end", "wrong_shape", "missing_function")

STEP = np.dtype(
    [
        *((name, "<i4") for name in ("episode", "state", "action", "next_state")),
        ("reward", "<f8"),
        ("terminated", "?"),
        ("truncated", "?"),
    ]
)
# `time` is the number of steps before the write. `line` is 0 if it is unknown.
WRITE = np.dtype(
    [*((name, "<i4") for name in ("time", "state", "column", "line")), ("value", "<f8")]
)


class Failure(NamedTuple):
    """Why a program did not run to its end."""

    cause: str  # one of FAILURE_CAUSES
    line: int | None = None
    detail: str = ""  # an exception's text, or what was returned


@dataclass(frozen=True, eq=False, repr=False)
class UpdateRecording:
    """A learner's steps, and each change of its table between two of them.

    Attributes:
        initial: (S, columns): the table before the first step. NaN is an entry that a dict lacks.
        steps: An array of `STEP`. Episodes count from 1.
        writes: An array of `WRITE`, in order of time.
        state_shape: The shape in which a state is an index: of the grid, or of the observation.
        table_type: "float", "float16" or "integer".
        is_complete: False if the run went on after `MAX_STEPS`, `MAX_WRITES` or a time limit.
        action_masks: (S, A): the `info["action_mask"]` of each state, if the environment has one.
    """

    initial: Array
    steps: Array
    writes: Array
    state_shape: tuple[int, ...]
    table_type: str = "float"
    is_complete: bool = True
    failure: Failure | None = None
    action_masks: Array | None = None

    @cached_property
    def episode_ends(self) -> Array:
        """The number of steps after 0, 1, … episodes."""
        return np.searchsorted(self.steps["episode"], np.arange(self.episode_count + 1), "right")

    @property
    def episode_count(self) -> int:
        return int(self.steps["episode"].max(initial=0))

    def locate_step(self, index: int) -> tuple[int, int]:
        """The episode of `steps[index]`, and its step in that episode. Both count from 1."""
        episode = int(self.steps["episode"][index])
        return episode, int(index - self.episode_ends[episode - 1]) + 1

    def build_table(self, time: int) -> Array:
        """(S, columns): the table after `time` steps and their updates."""
        table = self.initial.copy()
        newest_first = self.writes[: np.searchsorted(self.writes["time"], time, "right")][::-1]
        flat = newest_first["state"] * table.shape[1] + newest_first["column"]
        entries, indices = np.unique(flat, return_index=True)
        table.flat[entries] = newest_first["value"][indices]
        return table

    def __repr__(self) -> str:
        return f"<UpdateRecording of {self.episode_count} episodes and {len(self.steps)} steps>"


@dataclass(frozen=True, eq=False, repr=False)
class SweepRecording:
    """What a planner yielded, and then what it returned.

    Attributes:
        values: (N, S): the first results, and the last.
        policies: (N, S, A) probabilities in policy iteration, and otherwise (0, S, A).
        count: The number of results, which exceeds N if some were dropped before the last.
        is_generator: Whether results were yielded. Otherwise there is at most one.
        line: The line that assigns the entries of V, if there is only one.
    """

    values: Array
    policies: Array
    count: int
    is_generator: bool
    line: int | None = None
    failure: Failure | None = None

    @cached_property
    def start_count(self) -> int:
        """1 if the first result is V₀ = 0, and not a sweep's; otherwise 0."""
        return int(self.count > 1 and not self.values[0].any() and not len(self.policies))

    @cached_property
    def sweeps(self) -> list[int]:
        """The number of each of `values`: its sweep, or its improvement."""
        numbers = [*range(1, len(self.values)), self.count][: len(self.values)]
        return [number - self.start_count for number in numbers]

    def __repr__(self) -> str:
        return f"<SweepRecording of {self.count} results>"


type Recording = UpdateRecording | SweepRecording


def get_max_sweeps(setup: ProgramSetup) -> int:
    """The length of a `SweepRecording`."""
    mdp = setup.world.mdp
    size = mdp.states * (1 + mdp.actions * (setup.algorithm == "policy_iteration"))
    return min(MAX_SWEEPS, max(MAX_SWEEP_ENTRIES // size, 2))


def dump_recording(recording: Recording) -> dict[str, Any]:
    """Data for `json.dumps`. Arrays are base64, which keeps every digit, NaN and ±inf."""
    return {
        name: b64encode(value.tobytes()).decode() if isinstance(value, np.ndarray) else value
        for name in recording.__dataclass_fields__
        for value in [getattr(recording, name)]
    }


def load_recording(data: Any, setup: ProgramSetup) -> Recording:
    """The recording of a run of `setup`, from `dump_recording`. Raises ValueError if it is not."""
    _check_field(isinstance(data, dict), "its type")
    mdp, failure = setup.world.mdp, _read_failure(data.get("failure"))
    if not setup.is_learner:
        limit = get_max_sweeps(setup)
        values = _read_array(data, "values", np.dtype(("<f8", (mdp.states,))), limit)
        policy_type = np.dtype(("<f8", (mdp.states, mdp.actions)))
        policies = _read_array(data, "policies", policy_type, limit)
        has_policies, count = setup.algorithm == "policy_iteration", data.get("count")
        _check_field(len(policies) == len(values) * has_policies, "policies")
        _check_field(bool(np.allclose(policies.clip(0, 1).sum(axis=2), 1, atol=1e-4)), "policies")
        _check_field(
            type(count) is int and min(count, limit) == len(values) and count < 2**31, "count"
        )
        _check_field(bool(count or failure), "count")
        is_generator, line = data.get("is_generator") is True, _read_line(data.get("line"))
        return SweepRecording(values, policies.clip(0, 1), count, is_generator, line, failure)

    initial = _read_array(data, "initial", np.dtype(("<f8", (setup.column_count,))), mdp.states)
    steps = _read_array(data, "steps", STEP, MAX_STEPS)
    writes = _read_array(data, "writes", WRITE, MAX_WRITES)
    _check_field(len(initial) == mdp.states, "initial")
    for name, numbers, stop in (
        ("steps.state", steps["state"], mdp.states),
        ("steps.next_state", steps["next_state"], mdp.states),
        ("steps.action", steps["action"], mdp.actions),
        ("steps.episode", np.diff(steps["episode"], prepend=0), 2),
        ("steps.episode", steps["episode"] - 1, MAX_STEPS),
        ("steps.terminated", steps["terminated"].view("u1"), 2),
        ("steps.truncated", steps["truncated"].view("u1"), 2),
        ("steps.reward", abs(steps["reward"]), np.inf),
        ("writes.state", writes["state"], mdp.states),
        ("writes.column", writes["column"], setup.column_count),
        ("writes.time", writes["time"] - 1, len(steps)),
        ("writes.time", np.diff(writes["time"]), np.inf),
        ("writes.line", writes["line"], np.inf),
    ):
        _check_field(bool(((numbers >= 0) & (numbers < stop)).all()), name)
    is_complete = data.get("is_complete") is True
    return UpdateRecording(initial, steps, writes, setup.world.shape, "float", is_complete, failure)


def _check_field(is_valid: bool, name: str) -> None:
    if not is_valid:
        raise ValueError(f"The recording does not fit its run: {name} is out of range.")


def _read_array(data: dict[str, Any], name: str, item_type: np.dtype[Any], limit: int) -> Array:
    text = data.get(name)
    if not isinstance(text, str) or len(text) > 4 * (limit * item_type.itemsize // 3 + 1):
        raise ValueError(
            f"{name} of a recording must be base64 of at most {limit:,} items, "
            f"not {format_value(text)}."
        )
    content = b64decode(text, validate=True)
    _check_field(len(content) % item_type.itemsize == 0, f"the length of {name}")
    return np.frombuffer(content, item_type)


def _read_line(line: Any) -> int | None:
    _check_field(line is None or (type(line) is int and 0 < line < 2**31), "line")
    return line


def _read_failure(data: Any) -> Failure | None:
    match data:
        case None:
            return None
        case [str(cause), line, str(detail)] if cause in FAILURE_CAUSES:
            return Failure(cause, _read_line(line), detail[:MAX_DETAIL_LENGTH])
    raise ValueError(f"failure of a recording is {format_value(data)}; expected a Failure.")
