"""The fields of an MDP, from a table of transitions."""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ..validation import convert_to_floats, format_value
from .arrays import Array, MoveArray, StateArray, concatenate_ranges, freeze_array
from .moves import TableIndex

type Names = tuple[tuple[Hashable, ...] | None, tuple[Hashable, ...] | None]  # of states, actions
type RowDescriber = Callable[[int, int], str]  # from a state and an action, for error messages

MAX_REWARD = 1e100  # leaves room for a sum of rewards to stay finite
MAX_STATE_ACTIONS = 20_000_000
_NO_ACTION = {0: [(1.0, -1, 0.0, True)]}


def read_table(table: Any, start: Any, goals: Any) -> dict[str, Any]:
    """The keyword arguments of `MDP`, from table[s][a] = [(p, next_state, reward, terminated)]."""
    state_numbers = _number_names([table])
    states = _index_entries(table, "P", state_numbers)
    if not states:
        raise ValueError("P is empty; expected at least one state.")
    action_numbers = _number_names(states.values())
    state_names, action_names = list(state_numbers), list(action_numbers)

    def describe_row(state: int, action: int | None = None) -> str:
        text = f"P[{state_names[state] if state_names else state!r}]"
        if action is None:
            return text
        return f"{text}[{action_names[action] if action_names else action!r}]"

    pairs, row_lengths, blocks = [], [], []
    for state in range(len(states)):
        if state not in states:
            raise ValueError(f"P has no entry P[{state}]; expected states 0 to {len(states) - 1}.")
        entries = _index_entries(states[state], describe_row(state), action_numbers)
        rows = {action: row for action, row in entries.items() if not _is_empty(row)} or _NO_ACTION
        for action in sorted(rows):
            blocks.append(_read_outcomes(rows[action], describe_row(state, action), state_numbers))
            pairs.append((state, action))
            row_lengths.append(len(blocks[-1]))
    columns = np.concatenate(blocks).T
    del blocks
    probability, next_state, reward, terminated = columns
    index = _build_index(np.array(pairs), np.array(row_lengths))
    is_unnamed = (np.isnan(next_state) | (next_state == -1)) & (terminated == 1)
    next_state[is_unnamed] = -1
    is_state = (next_state >= 0) & (next_state < len(states)) & (next_state == np.trunc(next_state))
    expected = f"a state from 0 to {len(states) - 1}, or -1 or None where terminated is true"
    check_moves(index, "next_state", next_state, is_state | is_unnamed, expected, describe_row)
    is_flag = np.isin(terminated, (0, 1))
    check_moves(index, "terminated", terminated, is_flag, "True or False", describe_row)
    if state_numbers and (isinstance(start, str) or _is_name(start, state_numbers)):
        start = _get_state_number("start", start, state_numbers)
    if state_numbers and goals is not None and not isinstance(goals, np.ndarray):
        is_one = isinstance(goals, str) or _is_name(goals, state_numbers) or not np.iterable(goals)
        listed = [goals] if is_one else goals
        goals = [_get_state_number("A state in goals", goal, state_numbers) for goal in listed]
    moves = probability, next_state.astype(np.intp), reward, terminated == 1
    names = tuple(state_names) or None, tuple(action_names[: index.available.shape[1]]) or None
    return build_fields(index, *moves, start, goals, describe_row) | {"names": names}


def _number_names(containers: Iterable[Any]) -> dict[Hashable, int]:
    """The keys' numbers, in order of first appearance. Empty if all keys are integers."""
    keys = dict.fromkeys(key for one in containers if isinstance(one, Mapping) for key in one)
    has_names = not all(isinstance(key, Integral) for key in keys)
    return {key: number for number, key in enumerate(keys) if has_names}


def _is_name(value: Any, numbers: Mapping[Hashable, int]) -> bool:
    try:
        return value in numbers
    except TypeError:  # unhashable
        return False


def _get_state_number(name: str, state: Any, numbers: Mapping[Hashable, int]) -> int:
    if _is_name(state, numbers):
        return numbers[state]
    raise ValueError(
        f"{name} is {reprlib.repr(state)}, which is not a key of P. The states are "
        f"{reprlib.repr(list(numbers))}."
    )


def _index_entries(container: Any, name: str, numbers: Mapping[Hashable, int]) -> dict[int, Any]:
    if isinstance(container, Sequence | np.ndarray) and not isinstance(container, str):
        if numbers and len(container):
            raise ValueError(f"{name} must be a dict, since other actions have names.")
        return dict(enumerate(container))
    if not isinstance(container, Mapping):
        raise ValueError(f"{name} must be a dict or a list, not {format_value(container)}.")
    if numbers:
        return {numbers[key]: entry for key, entry in container.items()}
    for key in container:
        if not 0 <= int(key) < MAX_STATE_ACTIONS:
            raise ValueError(
                f"{name} has the key {format_value(key)}; expected an integer from 0 to "
                f"{MAX_STATE_ACTIONS - 1:,}."
            )
    return {int(key): entry for key, entry in container.items()}


def _is_empty(outcomes: Any) -> bool:
    return outcomes is None or (isinstance(outcomes, list | tuple) and not outcomes)


def _read_outcomes(outcomes: Any, name: str, numbers: Mapping[Hashable, int]) -> Array:
    """(outcomes, 4). A terminating outcome may lead to a name that is not a key, such as "end"."""
    message = f"{name} must be a list of (probability, next_state, reward, terminated)."
    if numbers:
        try:
            rows = [[p, state, reward, terminated] for p, state, reward, terminated in outcomes]
        except TypeError, ValueError:
            raise ValueError(message) from None
        for row in rows:
            is_end = row[3] and not _is_name(row[1], numbers)
            row[1] = -1 if is_end else _get_state_number(f"A next_state of {name}", row[1], numbers)
        outcomes = rows
    elif isinstance(outcomes, list | tuple):
        outcomes = [_read_named_end(outcome, name) for outcome in outcomes]
    block = convert_to_floats(name, outcomes)
    if block.ndim != 2 or block.shape[1] != 4 or not len(block):
        raise ValueError(message)
    return block


def _read_named_end(outcome: Any, name: str) -> Any:
    """Among numbered states, too, a terminating outcome may lead to a name."""
    match outcome:
        case [probability, str(next_state), reward, terminated] if not next_state.isdigit():
            if not terminated:
                raise ValueError(
                    f"A next_state of {name} is {format_value(next_state)}; expected the number "
                    "of a state, since terminated is false."
                )
            return probability, -1, reward, terminated
    return outcome


def _build_index(pairs: Array, row_lengths: Array) -> TableIndex:
    state_count, action_count = (pairs.max(axis=0) + 1).tolist()
    if state_count * action_count > MAX_STATE_ACTIONS:
        raise ValueError(
            f"P has {state_count:,} states and {action_count:,} actions; the limit for their "
            f"product is {MAX_STATE_ACTIONS:,}."
        )
    available = np.zeros((state_count, action_count), bool)
    available[*pairs.T] = True
    return TableIndex(np.append(0, row_lengths.cumsum()), freeze_array(available))


def _locate_row(index: TableIndex, row: int) -> list[int]:
    """Its state and its action."""
    return np.argwhere(index.available)[row].tolist()


def check_moves(
    index: TableIndex,
    name: str,
    values: MoveArray,
    is_valid: MoveArray,
    expected: str,
    describe_row: RowDescriber,
) -> None:
    if not is_valid.all():
        move = int(is_valid.argmin())
        row = int(np.searchsorted(index.row_starts, move, "right")) - 1
        position = describe_row(*_locate_row(index, row))
        raise ValueError(f"{position} has {name} = {values[move]:g}; expected {expected}.")


def build_fields(
    index: TableIndex,
    probability: MoveArray,
    next_state: MoveArray,
    reward: MoveArray,
    terminated: MoveArray,
    start: Any,
    goals: Any,
    describe_row: RowDescriber,
) -> dict[str, Any]:
    """The keyword arguments of `MDP`. A `next_state` of −1 terminates in the current state."""
    is_valid, expected = abs(reward) <= MAX_REWARD, f"a finite number within ±{MAX_REWARD:g}"
    check_moves(index, "reward", reward, is_valid, expected, describe_row)
    probability = _normalize_rows(index, probability, describe_row)
    if not (is_possible := probability > 0).all():
        row_starts = np.append(0, is_possible.cumsum())[index.row_starts]
        index, probability = TableIndex(row_starts, index.available), probability[is_possible]
        next_state, reward, terminated = (a[is_possible] for a in (next_state, reward, terminated))

    state_starts = index.row_starts[np.append(0, index.available.sum(axis=1).cumsum())]
    origin = np.arange(len(index.available), dtype=np.int32).repeat(np.diff(state_starts))
    is_unnamed = next_state < 0
    np.copyto(next_state, origin, where=is_unnamed)
    is_inert = terminated & (next_state == origin) & (reward == 0)
    decision_mask = ~np.logical_and.reduceat(is_inert, state_starts[:-1])
    terminated = terminated | ~decision_mask[next_state]

    is_success = _mask_best_terminations(terminated & decision_mask[origin], reward)
    goal = _read_goals(next_state[is_success] if goals is None else goals, len(decision_mask))
    return {
        "probability": probability,
        "next_state": next_state,
        "terminated": terminated,
        "reward": reward + 0.0,  # a contiguous copy, without negative zeros
        "start": _read_start(start, decision_mask),
        "decision_mask": decision_mask,
        "goal": goal,
        "step_reward": _find_majority(reward[~terminated]),
        "table_index": index,
        "failure_mask": goals is None and is_unnamed & ~is_success,
    }


def _normalize_rows(
    index: TableIndex, probability: MoveArray, describe_row: RowDescriber
) -> MoveArray:
    is_valid = (probability >= 0) & (probability <= 1 + 1e-6)
    check_moves(index, "probability", probability, is_valid, "0 to 1", describe_row)
    lengths = np.diff(index.row_starts)
    totals = np.bincount(np.arange(len(lengths)).repeat(lengths), probability, len(lengths))
    if (is_wrong := abs(totals - 1) > 1e-6).any():
        row = int(is_wrong.argmax())
        raise ValueError(
            f"Transition probabilities of {describe_row(*_locate_row(index, row))} sum to "
            f"{totals[row]:.7g}; expected 1."
        )
    return probability / totals.repeat(lengths)


def _mask_best_terminations(terminated: MoveArray, reward: MoveArray) -> MoveArray:
    """The terminating moves with a positive reward; if there are none, those with the highest."""
    highest = reward[terminated].max(initial=-np.inf)
    return terminated & (reward > 0 if highest > 0 else reward == highest)


def _find_majority(rewards: Array) -> float:
    """The reward that more than half of the moves have, or 0."""
    if not len(rewards):
        return 0.0
    median = np.partition(rewards, len(rewards) // 2)[len(rewards) // 2]
    return float(median) if 2 * np.count_nonzero(rewards == median) > len(rewards) else 0.0


def _read_start(start: Any, decision_mask: StateArray) -> StateArray:
    state_count = len(decision_mask)
    if start is None:
        return decision_mask / max(decision_mask.sum(), 1)
    given = convert_to_floats("start", start)
    distribution = (np.arange(state_count) == given) * 1.0 if given.ndim == 0 else given
    is_valid = distribution.shape == (state_count,) and (distribution >= 0).all()
    if not (is_valid and abs(distribution.sum() - 1) < 1e-6):
        raise ValueError(
            f"start must be a state from 0 to {state_count - 1}, or {state_count} probabilities "
            f"that sum to 1, not {format_value(start)}."
        )
    return distribution / distribution.sum()


def _read_goals(goals: Any, state_count: int) -> StateArray:
    goals = list(goals) if isinstance(goals, set | frozenset) else goals
    states = convert_to_floats("goals", goals)
    if np.asarray(goals).dtype == bool:
        if states.shape == (state_count,):
            return states > 0
    elif states.ndim <= 1 and np.isin(states, np.arange(state_count)).all():
        return np.isin(np.arange(state_count), states)
    raise ValueError(
        f"goals must list states from 0 to {state_count - 1}, or be {state_count} booleans."
    )


def mix_rows(
    probability: MoveArray, index: TableIndex, epsilon: float
) -> tuple[Array, MoveArray, TableIndex]:
    """Give each row all moves of its state: their old indices, probabilities and new index."""
    action_counts, lengths = index.available.sum(axis=1), np.diff(index.row_starts)
    state_starts = index.row_starts[np.append(0, action_counts.cumsum())]
    new_lengths = np.diff(state_starts).repeat(action_counts)
    moves = concatenate_ranges(state_starts[:-1].repeat(action_counts), new_lengths)
    rows = np.arange(len(lengths))
    new_rows = rows.repeat(new_lengths)
    share = epsilon / action_counts.repeat(action_counts)
    weights = share[new_rows] + (1 - epsilon) * (rows.repeat(lengths)[moves] == new_rows)
    moves, new_rows, weights = (array[weights > 0] for array in (moves, new_rows, weights))
    row_starts = np.append(0, np.bincount(new_rows).cumsum())
    return moves, probability[moves] * weights, TableIndex(row_starts, index.available)
