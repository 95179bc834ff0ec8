"""A world's rules as parameters that a control can read and set."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from ...engine.model.tables import MAX_REWARD
from ...engine.validation import format_value
from ...engine.worlds import editing
from ...engine.worlds.motion import Slip
from ...engine.worlds.world import World
from ..messages import N_, _
from ..registry import Parameter
from .settings import MAX_SIDE

ROWS = Parameter("rows", N_("Rows"), 1, 1, MAX_SIDE)
COLUMNS = Parameter("columns", N_("Columns"), 1, 1, MAX_SIDE)
RANDOM_HOLES = Parameter("holes", N_("Fraction of holes"), 0.15, step=0.05)
RANDOM_SEED = Parameter("map_seed", N_("Map seed"), 0, 0, 10**6)

_REWARD_RANGE = (0.0, -MAX_REWARD, MAX_REWARD)
TILE_REWARD = Parameter("reward", N_("The tile's reward"), *_REWARD_RANGE)
REWARD_RULES = (
    Parameter("step", N_("Step reward"), *_REWARD_RANGE, step=0.01),
    Parameter(
        "bump",
        N_("Blocked move's reward"),
        *_REWARD_RANGE,
        help=N_("It is added to the step's reward when a wall or the edge blocks a move."),
    ),
    Parameter("goal", N_("Goal reward"), *_REWARD_RANGE),
    Parameter("hole", N_("Hole reward"), *_REWARD_RANGE),
    Parameter(
        "pay",
        N_("A cell's reward is given"),
        "enter",
        choices={"enter": N_("On entering the cell"), "leave": N_("On leaving the cell")},
    ),
)
MOTION_RULES = (
    Parameter(
        "slip",
        N_("Slip probability"),
        0.0,
        step=0.05,
        help=N_("The probability that a move goes sideways."),
    ),
    Parameter(
        "ice",
        N_("Slip on ice"),
        0.0,
        step=0.05,
        help=N_("The probability that a move from an ice cell goes sideways."),
    ),
    Parameter(
        "wind_noise",
        N_("Wind noise"),
        0.0,
        step=0.05,
        help=N_("The probability that a wind is one cell stronger or weaker."),
    ),
    Parameter(
        "moves", N_("Moves"), "4", choices={"4": N_("Four"), "8": N_("Eight, with diagonals")}
    ),
    Parameter(
        "stay",
        N_("Standing still"),
        "no",
        choices={
            "no": N_("Not allowed"),
            "yes": N_("Allowed"),
            "drift": N_("Allowed, but the wind still pushes"),
        },
    ),
)
SLIP_RULES = (
    Parameter("left", N_("Slip left"), 0.0, step=0.05),
    Parameter("right", N_("Slip right"), 0.0, step=0.05),
    Parameter("back", N_("Slip back"), 0.0, step=0.05),
    Parameter("none", N_("No move"), 0.0, step=0.05),
)
_RULES = {rule.name: rule for rule in (*REWARD_RULES, *MOTION_RULES, *SLIP_RULES)}
_STAY_VALUES: dict[str, Any] = {"no": False, "yes": True, "drift": "drift"}


def get_rule(world: World, name: str) -> Any:
    slip = world.slip_probabilities
    match name:
        case "goal" | "hole":
            resolved, symbol = editing.resolve_brush(world, name)
            return float(resolved.get_reward(symbol))
        case "slip":
            return slip.left + slip.right
        case "ice":
            resolved, symbol = editing.resolve_brush(world, name)
            return sum(resolved.get_slip(symbol)[:2])
        case "moves":
            return str(world.moves)
        case "stay":
            return next(key for key, value in _STAY_VALUES.items() if value == world.stay)
        case "wind":
            return " ".join(map(str, world.wind))
    return getattr(slip if name in slip._fields else world, name)


def apply_rule(world: World, name: str, value: Any) -> World:
    if name == "wind":
        return replace(world, wind=_parse_wind(value))
    slip, value = world.slip_probabilities, _RULES[name].read_typed_value(value)
    match name:
        case "goal" | "hole":
            return editing.set_reward(*editing.resolve_brush(world, name), value)
        case "slip":
            return replace(world, slip=_set_sideways(slip, value))
        case "ice":
            world, symbol = editing.resolve_brush(world, name)
            ice_slip = _set_sideways(world.get_slip(symbol), value)
            return editing.set_tile_slip(world, [symbol], ice_slip)
        case "moves":
            return replace(world, moves=int(value))
        case "stay":
            return replace(world, stay=_STAY_VALUES[value])
        case _ if name in slip._fields:
            return replace(world, slip=slip._replace(**{name: value}))
    return replace(world, **{name: value})


def get_dial_value(world: World, name: str) -> float:
    """Where Discount's "step" or "slip" stands in this world."""
    return sum(editing.get_varied_slip(world)[:2]) if name == "slip" else world.step


def _set_sideways(slip: Slip, probability: float) -> float | Slip:
    sideways = slip._replace(left=probability / 2, right=probability / 2)
    return sideways if slip.back or slip.none else probability


def _parse_wind(text: str) -> tuple[int, ...]:
    words = re.findall(r"[^\s,;\[\]]+", unicodedata.normalize("NFKC", text).replace("−", "-"))
    if invalid := [word for word in words if not re.fullmatch(r"[-+]?\d{1,7}", word)]:
        raise ValueError(
            _(
                "The wind needs a whole number for each column, not {value}.",
                value=format_value(invalid[0]),
            )
        )
    return tuple(map(int, words))
