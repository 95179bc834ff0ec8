"""A pasted table with one record on each line, whose header names its columns."""

import re
from collections.abc import Callable

import numpy as np

from ...engine.analysis.diagnosis.problem import mask_reachable
from ...engine.validation import format_value
from ...engine.worlds.world import World
from ..messages import _

type Rows = list[list[str]]

_TITLE_WORDS = {"of", "per", "for", "after", "at", "in", "by", "the"}  # no column has such a name
_ROLES = {
    "state": r"s|states?([ _]?(id|index))?|cell|position|狀態|状态",
    "row": "row|r|i",
    "column": "col|column|c|j",
    "axis": "x|y|行|列|欄",  # each is a row in one convention, and a column in another
    "action": r"a|(best[ _]?)?action|policy|pi|π|動作|动作",
    "value": r"[vq](_?(s|star|pi|π))?|q ?s, ?a|([vq][ _-]?|state[ _-])?values?|價值|价值",
}


def read_named_columns(
    header: list[str], body: Rows, world: World, parse_actions: Callable[[str], list[int]]
) -> Rows | None:
    """One row for each state, with its V, its Q or its action; None for any other header."""
    action_count, shift = world.mdp.actions, len(body[0]) - len(header)  # pandas prints an index
    if shift not in (0, 1) or len(body) < 2 or _TITLE_WORDS & {*map(str.lower, header)}:
        return None
    body = [[*row[shift:], *[""] * len(header)] for row in body]
    names = sorted(enumerate(header), key=lambda pair: not _get_role(pair[1]))  # s may be south
    actions = {one[0]: i for i, name in names if len(one := parse_actions(name)) == 1}
    actions = actions if len(actions) == action_count else {}
    roles = [_get_role(name) * (i not in actions.values()) for i, name in enumerate(header)]
    keys = ["row", "column"] if {"row", "column"} <= {*roles} else ["state"] * ("state" in roles)
    if not keys:
        if len({name.lower() for name in header if _get_role(name) == "axis"}) == 2:
            raise _create_header_error(header)
        return None
    labels = [" ".join(row[roles.index(key)] for key in keys) for row in body]
    if (states := _parse_states(labels, world)) is None:
        return None

    others = [i for i, name in enumerate(header) if name and not roles[i]]
    numbers = [re.sub(r"\D", "", header[i]) for i in others]
    columns = _find_columns(roles, "value")
    if actions:
        columns = [actions[action] for action in range(action_count)]
    elif numbers == list(map(str, range(action_count))):
        columns = others
    elif len(columns := columns or others or _find_columns(roles, "action")) != 1:
        raise _create_header_error(header)

    has_action_key = "action" in roles and len(columns) == 1 and len(set(states)) < len(states)
    table = np.full((world.mdp.states, action_count if has_action_key else len(columns)), None)
    for state, label, row in zip(states, labels, body, strict=True):
        indices = list(range(len(columns)))
        if has_action_key:
            name = row[roles.index("action")]
            indices = parse_actions(name) or [a for a in range(action_count) if name == str(a)]
            if len(indices) != 1:
                raise ValueError(_("There is no action called {name}.", name=format_value(name)))
        if table[state, indices[0]] is not None:
            raise ValueError(_("The table gives the cell {name} twice.", name=format_value(label)))
        table[state, indices] = [row[i] for i in columns]
    return [[cell or "" for cell in row] for row in table]


def _find_columns(roles: list[str], role: str) -> list[int]:
    return [index for index, one in enumerate(roles) if one == role]


def _get_role(name: str) -> str:
    return next((role for role, one in _ROLES.items() if re.fullmatch(one, name, re.I)), "")


def _create_header_error(header: list[str]) -> ValueError:
    return ValueError(
        _(
            "The header {header} does not say which column is which. Name them state and value, "
            "or row, column and value.",
            header=format_value(", ".join(filter(None, header))),
        )
    )


def _parse_states(labels: list[str], world: World) -> list[int] | None:
    """Each label is a state's number, or a row and a column. All count from 0, or all from 1."""
    pattern = r"s?(\d{1,9})(?:\.0*)?(?:[, ]+(\d{1,9})(?:\.0*)?)?"
    matches = [re.fullmatch(pattern, label, re.I) for label in labels]
    numbers = [[int(n) for n in match.groups() if n] if match else [] for match in matches]
    lengths = list(map(len, numbers))
    if 2 * lengths.count(0) >= len(labels):
        return None
    if len(set(lengths)) > 1:
        name = format_value(labels[lengths.index(min(lengths))])
        raise ValueError(_("The map has no cell {name}.", name=name))
    indices, mdp = np.array(numbers), world.mdp
    shape = world.shape if indices.shape[1] == 2 else (mdp.states,)
    readings = [
        np.ravel_multi_index(tuple((indices - first).T), shape).tolist()
        for first in (0, 1)
        if ((indices >= first) & (indices - first < shape)).all()
    ]
    if not readings:
        name = format_value(labels[(indices - shape).max(axis=1).argmax()])
        raise ValueError(_("The map has no cell {name}.", name=name))
    checked = set(np.flatnonzero(mask_reachable(mdp) & mdp.decision_mask).tolist())
    return next((states for states in readings if checked <= set(states)), readings[0])
