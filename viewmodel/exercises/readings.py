"""The conventions under which a pasted table can be read: its quantity, actions and rows."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine.analysis.diagnosis.problem import mask_reachable
from ...engine.model.arrays import Array
from ...engine.validation import format_value
from ...engine.worlds.world import World
from ..formatting import format_position
from ..messages import N_, _
from ..registry import Parameter
from .pasted_table import PastedTable, is_number, parse_actions

_SIGNS = "←↓→↑"
_ACTION_ORDERS = ("←↓→↑", "↑→↓←", "↑↓←→", "←→↑↓", "↑↓→←", "←↑→↓", "→↓←↑", "↓↑→←")
_NUMBERED_POLICY_ORDERS = 4  # a few digits are right under some order too often to try them all

READING_OPTIONS = {
    option.name: option
    for option in (
        Parameter(
            "quantity",
            N_("Read as"),
            "values",
            choices={
                "values": N_("State values V"),
                "q": N_("Q, with one line for each cell"),
                "q_by_action": N_("Q, with one line for each action"),
                "policy": N_("A policy"),
            },
        ),
        Parameter(
            "action_order",
            N_("Order of actions"),
            _SIGNS,
            choices={order: " ".join(order) for order in _ACTION_ORDERS},
        ),
        Parameter(
            "row_order",
            N_("Order of cells"),
            "top",
            choices={
                "top": N_("By rows, from the top"),
                "bottom": N_("By rows, from the bottom"),
                "columns": N_("By columns, from the left"),
            },
        ),
    )
}


class Reading(NamedTuple):
    """A choice for each of `READING_OPTIONS`. `action_order` is "" where it has no effect."""

    quantity: str
    action_order: str
    row_order: str


def list_quantities(table: PastedTable, world: World) -> list[str]:
    """Those that fit the table, the most likely first. One bad cell does not change them."""
    entries, mdp = np.array(table.entries, object), world.mdp
    cells = [cell for cell in entries.flat if cell]
    if entries.size != mdp.states:
        shapes = {"q": (mdp.states, mdp.actions), "q_by_action": (mdp.actions, mdp.states)}
        quantities = [name for name, shape in shapes.items() if entries.shape == shape]
        numbers = np.array([float(c) if is_number(c) and c[-1] != "∞" else 0 for c in entries.flat])
        rows = (
            numbers.clip(-9, 9).reshape(entries.shape)[mdp.decision_mask]
            if "q" in quantities
            else -np.ones((1, 1))
        )
        is_policy = (rows >= 0).all() and np.allclose(rows.sum(axis=1), 1, atol=0.02)
        return quantities + ["policy"] * bool(is_policy)
    if _has_action_names(table, world):
        return ["policy"]
    action_count = sum(_parse_action_number(cell) in range(mdp.actions) for cell in cells)
    is_whole = all(_parse_action_number(cell) is not None for cell in cells if is_number(cell))
    return ["values"] + ["policy"] * (
        is_whole and 4 * action_count >= 3 * sum(map(is_number, cells))
    )


def generate_readings(
    table: PastedTable, world: World, choices: Mapping[str, str]
) -> Iterator[Reading]:
    """The plain reading first, and then other conventions, within the user's `choices`."""
    row_orders = ["top", "bottom", "columns"][: 3 if min(world.shape) > 1 else 1]
    if np.shape(table.entries) == world.shape[::-1] != world.shape:
        row_orders.reverse()
    quantities = list_quantities(table, world)
    for quantity in [choices["quantity"]] if choices.get("quantity") in quantities else quantities:
        orders = list(_ACTION_ORDERS[: _NUMBERED_POLICY_ORDERS if quantity == "policy" else None])
        if quantity == "values" or table.has_action_header or _has_action_names(table, world):
            orders = [""]
        elif "action_order" in choices:
            orders = [choices["action_order"]]
        rows = [choices["row_order"]] if "row_order" in choices else row_orders
        yield from (Reading(quantity, order, row) for row, order in product(rows, orders))


def read_numbers(table: PastedTable, world: World, reading: Reading) -> Array:
    """(S,) or (S, A) texts of numbers. Other text is an error only in a cell that is checked."""
    entries, is_checked = _arrange_entries(table, world, reading), _mask_checked(world)
    for (state, action), entry in np.ndenumerate(entries):
        if entry and not is_number(entry):
            if is_checked[state]:
                message = N_("The entry at {position} is {value}, not a number.")
                raise _create_entry_error(message, world, state, entry)
            entries[state, action] = ""
    return entries[:, 0] if entries.shape[1] == 1 else entries


def read_action_mask(table: PastedTable, world: World, reading: Reading) -> Array:
    """(S, A): the actions of the cells that are checked."""
    entries, is_checked = _arrange_entries(table, world, reading), _mask_checked(world)
    if entries.shape[1] > 1:
        numbers = read_numbers(table, world, reading)
        return (np.where(numbers == "", 0, numbers).astype(float) > 0) & is_checked[:, None]
    mask, order = (
        np.zeros((world.mdp.states, world.mdp.actions), bool),
        _list_actions(world, reading),
    )
    # Among arrows or initials, S marks the start. It means south only among compass points.
    has_compass = not any(
        set(cell.lower()) - set("nesw") and parse_actions(cell, world)
        for cell in entries[is_checked, 0]
        if len(cell) < 3
    )
    for state in np.flatnonzero(is_checked).tolist():
        entry = entries[state, 0]
        if reading.action_order:
            actions = [a for index, a in enumerate(order) if index == _parse_action_number(entry)]
        else:
            actions = parse_actions(entry, world) * (has_compass or entry.lower() != "s")
        if not actions:
            message = N_("The entry at {position} is {value}, not an action.")
            raise _create_entry_error(message, world, state, entry)
        mask[state, actions] = True
    return mask


def _arrange_entries(table: PastedTable, world: World, reading: Reading) -> Array:
    """(S, 1) or (S, A), in the order of the world's states and actions."""
    entries, (height, width) = np.array(table.entries, object), world.shape
    entries = entries.T if reading.quantity == "q_by_action" else entries
    if reading.row_order == "columns":
        grid = entries.reshape(width, height, -1).swapaxes(0, 1)
    else:
        grid = entries.reshape(height, width, -1)[:: -1 if reading.row_order == "bottom" else 1]
    entries = grid.reshape(height * width, -1)
    return (
        entries[:, np.argsort(_list_actions(world, reading))] if entries.shape[1] > 1 else entries
    )


def _list_actions(world: World, reading: Reading) -> list[int]:
    """The action that each number, or each column, stands for. Diagonals and stay come last."""
    return [*map(_SIGNS.index, reading.action_order or _SIGNS), *range(4, world.mdp.actions)]


def _has_action_names(table: PastedTable, world: World) -> bool:
    cells = [cell for row in table.entries for cell in row if cell]
    return sum(bool(parse_actions(cell, world)) for cell in cells) > sum(map(is_number, cells))


def _parse_action_number(entry: str) -> int | None:
    whole, _point, decimals = entry.partition(".")
    return int(whole) if whole.isdecimal() and len(whole) < 9 and not decimals.strip("0") else None


def _mask_checked(world: World) -> Array:
    return mask_reachable(world.mdp) & world.mdp.decision_mask


def _create_entry_error(message: str, world: World, state: int, entry: str) -> ValueError:
    position = format_position(state, world.shape[1])
    return ValueError(_(message, position=position, value=format_value(entry)))
