"""Events that change the world, or the policy that is drawn on it."""

from dataclasses import replace
from typing import Any

from ...engine.worlds import editing
from ...engine.worlds.presets import preset
from ...engine.worlds.tiles import Tile
from ...engine.worlds.world import World
from ..formatting import format_position
from ..messages import _
from ..payload.types import Event
from ..registry import DrawnPolicy
from ..state import world_library
from ..state.links import is_continuation
from ..state.rules import COLUMNS, RANDOM_HOLES, RANDOM_SEED, ROWS, TILE_REWARD, apply_rule
from ..state.session_state import SessionState
from ..state.settings import MAX_STAGES, WEIGHT
from .handlers import register_handler

_MAX_SEED_TRIES = 10  # a very small map has few variants
_NO_POLICY: dict[str, Any] = {"policy": "", "mixtures": ()}


@register_handler
def open_world(state: SessionState, event: Event) -> None:
    """A preset, one of the course's worlds, or a recent one."""
    if (name := str(event["value"])).startswith(world_library.RECENT_PREFIX):
        index = int(name.removeprefix(world_library.RECENT_PREFIX))
        state.load_world(World.parse(world_library.list_recent_worlds(state.storage)[index][1]))
    elif name:
        state.load_world(world_library.find_named_world(name) or preset(name))


@register_handler
def undo_edit(state: SessionState, _event: Event) -> None:
    state.replace_all(*state.history.undo_change(state.revision))


@register_handler
def redo_edit(state: SessionState, _event: Event) -> None:
    state.replace_all(*state.history.redo_change(state.revision))


@register_handler
def clear_policy(state: SessionState, _event: Event) -> None:
    state.edit_world(state.world, **_NO_POLICY)


@register_handler
def clear_board(state: SessionState, _event: Event) -> None:
    state.remember_world()
    state.edit_world(editing.clear_world(state.world))


@register_handler
def paint_cells(state: SessionState, event: Event) -> None:
    (height, width), brush = state.world.shape, event["brush"]
    states = [r * width + c for r, c in event["cells"] if 0 <= r < height and 0 <= c < width]
    if "action" in brush or "weight0" in brush:
        return _paint_policy(state, states, brush)
    if "reward" in brush:
        tile: str | Tile = Tile(
            "terminal" if brush["ends"] else "floor", TILE_REWARD.read_typed_value(brush["reward"])
        )
    else:
        tile = brush["role"]
    world, stages = _get_paint_base(state)
    painted = editing.paint(world, states, tile) if states else world
    if "walls" in event:  # a stroke along the borders between cells
        walls = [(r, c, side) for r, c, side in event["walls"] if r < height and c < width]
        painted = editing.paint_walls(painted, walls, is_erased=tile != "wall")
    if painted != world:
        _edit_while_learning(state, painted, stages)
    if tile in ("wall", "hole", "goal") or brush.get("ends"):
        symbols, legend = "".join(painted.rows), painted.legend
        if kept := [cell for cell in states if legend[symbols[cell]].kind == "floor"]:
            position = format_position(kept[0], width)
            state.error = _(
                "A jump lands on {position}, so that cell stays floor.", position=position
            )
    return None


def _get_paint_base(state: SessionState) -> tuple[World, list[tuple[int, World]]]:
    """The world to paint on, and the stages that keep what was learned up to this frame."""
    settings = state.settings
    if (
        not (settings.keep_learning and "stages" in settings.algorithm.run_settings)
        or state.manual_control
    ):
        return state.world, []
    last = state.setup.episode_count
    episode = min(settings.opened or (last if settings.frame < 0 else settings.frame), last)
    worlds = [*settings.stages, (last, state.world)]
    earlier = [stage for stage in worlds if stage[0] < episode]
    shown = worlds[len(earlier)][1]
    # Strokes that follow a change, before the timeline moves, belong to that change.
    if settings.stages and episode == settings.stages[-1][0] + 1:
        return state.world, list(settings.stages)
    return shown, [*earlier, (episode, shown)] if episode else []


def _edit_while_learning(
    state: SessionState, world: World, stages: list[tuple[int, World]]
) -> None:
    if len(stages) > MAX_STAGES:
        raise ValueError(
            _("A run can hold at most {limit} changes of its world.", limit=MAX_STAGES)
        )
    if stages and is_continuation(stages[-1][1], world):
        state.edit_world(world, stages=stages, frame=stages[-1][0] + 1)
    else:
        state.edit_world(world)


def _paint_policy(state: SessionState, states: list[int], brush: dict[str, Any]) -> None:
    actions = range(state.world.mdp.actions)
    if "action" in brush:
        weights = [float(action == brush["action"]) for action in actions]
    else:
        weights = [WEIGHT.read_typed_value(brush[f"weight{a}"]) for a in actions]
    drawn = state.settings.drawn_policy.paint_cells(state.world.mdp, states, weights)
    state.edit_world(state.world, policy=drawn.text, mixtures=drawn.mixtures)


@register_handler
def set_rule(state: SessionState, event: Event) -> None:
    world = apply_rule(state.world, event["name"], event["value"])
    # A drawn policy names its actions by index.
    state.edit_world(world, **({} if world.moves == state.world.moves else _NO_POLICY))


@register_handler
def resize_world(state: SessionState, event: Event) -> None:
    size = dict(zip(("rows", "columns"), state.world.shape, strict=True))
    size[event["name"]] = {"rows": ROWS, "columns": COLUMNS}[event["name"]].read_typed_value(
        event["value"]
    )
    (height, width), whole = size.values(), state.before_resize
    whole = whole or state.revision
    policy = DrawnPolicy(whole.settings.policy).resize_grid(whole.world.shape[1], height, width)
    state.edit_world(editing.resize(whole.world, height, width), policy=policy.text, cell=-1)
    state.before_resize = whole


@register_handler
def set_random_option(state: SessionState, event: Event) -> None:
    if event["name"] == RANDOM_HOLES.name:
        state.random_holes = RANDOM_HOLES.read_typed_value(event["value"])
    else:
        state.random_seed, state.random_map = RANDOM_SEED.read_typed_value(event["value"]), None


@register_handler
def make_random_map(state: SessionState, _event: Event) -> None:
    """The rules, and the rewards of goals and holes, stay. A seed that was used advances."""
    old, first_seed = state.world, state.random_seed
    used_maps = old.rows, state.random_map and state.random_map.rows
    for seed in range(first_seed, first_seed + _MAX_SEED_TRIES):
        state.random_seed = seed % int(RANDOM_SEED.high + 1)
        new = editing.random_world(*old.shape, state.random_holes, state.random_seed)
        if new.rows not in used_maps:
            break
    if old != state.random_map:  # maps that nobody painted would crowd out those that were
        state.remember_world()
    tiles = {s: tile for s, tile in old.tiles.items() if s in "GH" and tile.kind == "terminal"}
    world = replace(old, rows=new.rows, name=new.name, about="", tiles=tiles, wind=(), walls=())
    state.edit_world(world)
    state.random_map = state.world
