"""A slide's key `challenge`: a route, and what the student may change to make it optimal."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...engine import NoLimitError, Route, evaluate, policy_of, route, solve
from ...engine.model.arrays import Array
from ...engine.validation import format_value
from ...engine.worlds.editing import paint
from ...engine.worlds.toml_files import normalize_keys
from ...engine.worlds.world import World
from ..formatting import format_cell_name
from ..messages import N_, _, ngettext
from ..registry import Parameter
from ..state.rules import apply_rule, get_rule
from ..state.settings import SETTINGS
from .examples import MAX_PATH_LENGTH, check_small_world, follow_actions, read_actions, read_state

CONTROLS = {
    "gamma": SETTINGS["gamma"],
    "slip": Parameter(
        "slip",
        N_("Slip probability"),
        0.0,
        stops=[n / 100 for n in range(101)],
        stop_labels=(0, 0.5, 1),
    ),
    "step": Parameter(
        "step",
        N_("Step reward"),
        0.0,
        -100,
        100,
        stops=[n / 20 for n in range(-100, 41)],
        stop_labels=(-5, -2, 0, 2),
    ),
}
CELL_LIMIT = Parameter("cells", N_("Cells that may be painted"), 0, 0, 20)
_BRUSH = Parameter("challenge.brush", "", "wall", choices={"wall": "", "hole": "", "goal": ""})


class Challenge(NamedTuple):
    """Each field is a key of the table `challenge`."""

    route: Route
    controls: tuple[str, ...]
    cells: int  # how many may be painted
    brush: str
    solution: Mapping[str, Any]  # values of the controls, and under "cells" the painted states


class Comparison(NamedTuple):
    """The target route against the optimum. Each pair holds the target's and then the optimum's."""

    routes: tuple[Route, Route]
    values: tuple[Array, Array]
    wrong_state: int | None  # the first on the route whose action is not optimal
    tied_state: int | None  # the first in which another action is optimal too

    @property
    def is_solved(self) -> bool:
        return self.wrong_state is None and self.tied_state is None


def get_control_value(world: World, name: str) -> float:
    return float(world.gamma if name == "gamma" else get_rule(world, name))


def change_world(
    challenge: Challenge, world: World, rules: Mapping[str, float], cells: Iterable[int]
) -> World:
    """`world` carries γ. Raises ValueError for a change that the challenge does not allow."""
    states, symbols = sorted(cells), "".join(world.rows)
    if len(states) > challenge.cells:
        raise ValueError(
            ngettext(
                "You may paint {count} cell. Erase it first.",
                "You may paint {count} cells. Erase one first.",
                challenge.cells,
            )
        )
    for state in states:
        is_floor = 0 <= state < len(symbols) and world.get_role(symbols[state]) == "floor"
        if state in challenge.route.states or not is_floor:
            cell = format_cell_name(state, world.shape[1])
            raise ValueError(_("Cell {cell} is not a floor cell outside the route.", cell=cell))
    for name, value in rules.items():
        if name not in challenge.controls:
            raise ValueError(_("There is no control called {name}.", name=format_value(name)))
        value = CONTROLS[name].validate_value(value)
        world = replace(world, gamma=value) if name == "gamma" else apply_rule(world, name, value)
    return paint(world, states, challenge.brush) if states else world


def apply_solution(challenge: Challenge, world: World) -> World:
    rules = dict(challenge.solution)
    cells = rules.pop("cells", ())
    return change_world(challenge, world, rules, cells)


def compare_routes(world: World, target: Route) -> Comparison:
    """The target's policy is optimal off its route. Raises NoLimitError as `solve` does."""
    mdp = world.mdp
    optimum = solve(mdp, world.gamma)
    steps = [
        (s, a) for s, a in zip(target.states, target.actions, strict=False) if mdp.decision_mask[s]
    ]
    own, rival = optimum.best.copy(), optimum.best.copy()
    wrong_state = next((s for s, a in steps if not optimum.best[s, a]), None)
    tied_state = next((s for s, _a in steps if optimum.best[s].sum() > 1), None)
    for state, action in steps:  # the optimal route leaves the target where the verdict says
        own[state] = np.arange(mdp.actions) == action
        if wrong_state is None and state == tied_state:
            rival[state, action] = False
        elif optimum.best[state, action]:
            rival[state] = own[state]
    return Comparison(
        (target, route(mdp, rival, target.states[0], allow_slips=False)),
        (evaluate(mdp, policy_of(own), world.gamma), optimum.values),
        wrong_state,
        tied_state,
    )


def is_solved(world: World, target: Route) -> bool:
    try:
        return compare_routes(world, target).is_solved
    except NoLimitError:
        return False


def build_route(world: World, actions: Iterable[int]) -> Route:
    """From the start. It has one action in each cell, as a policy has."""
    moves = follow_actions(world, int(world.mdp.start.argmax()), tuple(actions))
    states = [move.state for move in moves]
    if len(set(states)) < len(states):
        raise ValueError(_("A challenge's route takes only one action in each cell."))
    last = moves[-1].outcome
    return Route((*states, last.next_state), tuple(m.action for m in moves), last.terminated)


def read_challenge(table: Mapping[str, Any], world: World | None) -> Challenge:
    keys = normalize_keys(table, Challenge._fields, "challenge")
    world = check_small_world("challenge", world)
    controls, solution = keys.get("controls", []), keys.get("solution", {})
    if not isinstance(controls, list) or any(name not in list(CONTROLS) for name in controls):
        raise ValueError(
            _("Each of challenge.controls must be one of {choices}.", choices=", ".join(CONTROLS))
        )
    if not isinstance(solution, dict) or not isinstance(cells := solution.get("cells", []), list):
        raise ValueError(_("The key {key} must be given, as a table.", key="challenge.solution"))
    states = [read_state("challenge.solution.cells", cell, world.mdp.states) for cell in cells]
    actions = read_actions("challenge.route", keys.get("route"), world, 1, MAX_PATH_LENGTH)
    challenge = Challenge(
        build_route(world, actions),
        tuple(dict.fromkeys(controls)),
        CELL_LIMIT.validate_value(keys.get("cells", 0)),
        _BRUSH.validate_value(keys.get("brush", "wall")),
        solution | ({"cells": states} if states else {}),
    )
    if not (challenge.controls or challenge.cells):
        raise ValueError(_("A challenge needs a control, or a cell to paint."))
    apply_solution(challenge, world)
    return challenge


def design_challenge(world: World, target: Route) -> tuple[World, dict[str, Any]]:
    """A world in which `target` is not optimal, and a `challenge` whose one control can solve it.

    `world` is the solution if the route is optimal in it, and otherwise the first position.
    """
    challenge = Challenge(target, tuple(CONTROLS), 0, "wall", {})
    is_solution = is_solved(world, target)
    for name, control in CONTROLS.items():
        current = get_control_value(world, name)
        # The first stops tried are far enough away to need thought, but not at the slider's ends.
        for stop in sorted(control.stops[5:-1:5], key=lambda stop: abs(abs(stop - current) - 0.4)):
            try:
                changed = change_world(challenge, world, {name: stop}, ())
                comparison = compare_routes(changed, target)
            except ValueError:  # the slips add up to more than 1, or a value has no limit
                continue
            if comparison.wrong_state is not None if is_solution else comparison.is_solved:
                names = [world.action_names[action] for action in target.actions]
                solution = {name: current if is_solution else stop}
                table = {"route": names, "controls": [name], "solution": solution}
                return changed if is_solution else world, table
    if is_solution:
        raise ValueError(_("This route stays optimal at every γ, slip and step reward tried."))
    raise ValueError(_("No γ, slip or step reward tried makes this route the only optimal one."))
