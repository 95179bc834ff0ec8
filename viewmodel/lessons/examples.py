"""A slide's key `example`: what it gives, and the checks of that. calculations.py works it out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...engine.analysis.routes import get_intended_move
from ...engine.model.mdp import Outcome
from ...engine.model.tables import MAX_REWARD
from ...engine.validation import format_value
from ...engine.worlds.toml_files import normalize_keys
from ...engine.worlds.world import World
from ..messages import _
from ..registry import Parameter

MAX_CELLS = 400  # examples and challenges are computed for each request
MAX_PATH_LENGTH = 100
# The smallest and the largest number of actions that each kind takes.
ACTION_COUNTS = {
    "path": (0, 12),
    "return": (1, 12),
    "ratio": (1, 12),
    "outcomes": (1, 1),
    "transitions": (0, 0),
    "action_value": (1, 1),
    "backup": (0, 0),
    "improvement": (0, 0),
    "lookahead": (1, 12),
    "td": (1, 12),
    "q_learning": (1, 1),
    "targets": (2, 2),
    "double": (0, 0),
    "replay": (1, 12),
    "exploration": (0, 0),
}
_REVEALED = Parameter("example.revealed", "", False)
_GIVEN_VALUE = Parameter("example", "", 0.0, -MAX_REWARD, MAX_REWARD)


class Example(NamedTuple):
    """Each field is a key of the table `example`."""

    kind: str
    cell: int  # where the first action is taken
    actions: tuple[int, ...]
    values: Mapping[int, float]  # given V, by state
    q: Mapping[int, Sequence[float]]  # given Q, by state
    second_q: Mapping[int, Sequence[float]]  # of Double Q-learning
    labels: Mapping[int, str]
    revealed: bool  # whether all of its lines are shown at once


class Move(NamedTuple):
    state: int
    action: int
    outcome: Outcome


def follow_actions(world: World, state: int, actions: Sequence[int]) -> list[Move]:
    """Each action's intended move. Raises ValueError if the episode ends before the last."""
    mdp, moves = world.mdp, list[Move]()
    for action in actions:
        if not mdp.active_mask[state] or (moves and moves[-1].outcome.terminated):
            raise ValueError(_("The episode has ended before action {k}.", k=len(moves) + 1))
        index = get_intended_move(mdp, state, action)
        fields = (array.item(index) for array in (mdp.next_state, mdp.reward, mdp.terminated))
        moves.append(Move(state, action, Outcome(1.0, *fields)))
        state = moves[-1].outcome.next_state
    return moves


def check_small_world(key: str, world: World | None) -> World:
    if not world or world.cells.size > MAX_CELLS or not world.mdp.start.any():
        raise ValueError(
            _(
                "The key {key} needs a fixed world with a start and at most {limit} cells.",
                key=key,
                limit=MAX_CELLS,
            )
        )
    return world


def read_actions(key: str, names: object, world: World, low: int, high: int) -> tuple[int, ...]:
    is_valid = isinstance(names, list) and all(name in world.action_names for name in names)
    if not (isinstance(names, list) and is_valid and low <= len(names) <= high):
        raise ValueError(
            _(
                "The key {key} must be a list of {low} to {high} of {choices}, not {value}.",
                key=key,
                low=low,
                high=high,
                choices=", ".join(world.action_names),
                value=format_value(names),
            )
        )
    return tuple(map(world.action_names.index, names))


def read_state(key: str, value: object, state_count: int) -> int:
    """A table's key is text."""
    number = int(value) if isinstance(value, str) and value.isdecimal() else value
    return int(Parameter(key, "", 0, 0, state_count - 1).validate_value(number))


def read_example(
    table: Mapping[str, Any], world: World | None, read_text: Callable[[str, object], str]
) -> Example:
    keys, world = (
        normalize_keys(table, Example._fields, "example"),
        check_small_world("example", world),
    )
    mdp = world.mdp
    if (kind := keys.get("kind", "path")) not in list(ACTION_COUNTS):
        choices = ", ".join(ACTION_COUNTS)
        raise ValueError(
            _("The key {key} must be one of {choices}.", key="example.kind", choices=choices)
        )

    def read_table[Entry](key: str, read_entry: Callable[[Any], Entry]) -> dict[int, Entry]:
        if not isinstance(entries := keys.get(key, {}), dict):
            raise ValueError(_("The key {key} must be given, as a table.", key=f"example.{key}"))
        return {
            read_state(f"example.{key}", s, mdp.states): read_entry(v) for s, v in entries.items()
        }

    def read_row(row: object) -> list[float]:
        if not isinstance(row, list) or len(row) != mdp.actions:
            names, value = ", ".join(world.action_names), format_value(row)
            raise ValueError(
                _(
                    "A row of Q needs a number for each of {names}, not {value}.",
                    names=names,
                    value=value,
                )
            )
        return list(map(_GIVEN_VALUE.validate_value, row))

    example = Example(
        kind,
        read_state("example.cell", keys.get("cell", int(mdp.start.argmax())), mdp.states),
        read_actions("example.actions", keys.get("actions", []), world, *ACTION_COUNTS[kind]),
        read_table("values", _GIVEN_VALUE.validate_value),
        read_table("q", read_row),
        read_table("second_q", read_row),
        read_table("labels", lambda text: read_text("example.labels", text)),
        _REVEALED.validate_value(keys.get("revealed", False)),
    )
    if not mdp.decision_mask[example.cell]:
        raise ValueError(_("The agent never chooses an action in cell {cell}.", cell=example.cell))
    follow_actions(world, example.cell, example.actions)
    return example
