from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridsweep.engine import (
    Tile,
    World,
    WorldError,
    clear_world,
    paint,
    preset,
    random_world,
    rescale,
    resize,
    set_reward,
    solve,
)
from gridsweep.engine.markov.absorption import can_reach_goal
from tests.oracle import generate_worlds


def test_brushes_paint_their_symbols_and_start_moves():
    world = World.parse("S...")
    for state, brush in enumerate(["hole", "goal", "wall", "start"]):
        world = paint(world, [state], brush)
    assert world.rows == ("HG#S",)
    assert paint(world, [1], "start").rows == ("HS#.",)


def test_custom_tile_gets_one_symbol():
    costly = Tile("floor", -3.0)
    world = paint(paint(World.parse("S..G"), [1], costly), [2], costly)
    assert (world.rows, world.tiles) == (("SaaG",), {"a": costly})


def test_unused_tile_symbols_are_reused():
    world = World.parse("S.G")
    for reward in range(200):
        world = paint(world, [1], Tile("floor", float(reward)))
    assert world.get_reward(world.rows[0][1]) == 199


def test_brush_ignores_symbol_that_was_redefined():
    world = paint(World(("S..",), {"H": Tile("wall")}), [1], "hole")
    assert world.get_role(world.rows[0][1]) == "hole"


def test_jump_target_stays_floor():
    assert paint(preset("cliff"), [24, 36], "wall").rows[2:] == ("#...........", "SCCCCCCCCCCG")
    assert "C" not in clear_world(preset("cliff")).tiles


def test_resize_preserves_cells_and_wind():
    windy = preset("windy")
    assert resize(resize(windy, 9, 13), 7, 10) == windy
    assert resize(windy, 1, 4).wind == (0, 0, 0, 1)
    with pytest.raises(WorldError, match="jumps to row 4"):
        resize(preset("sutton-barto-3-5"), 3, 5)


@given(st.integers(1, 12), st.integers(2, 12), st.floats(0, 1), st.integers(0, 99))
def test_random_map_is_seeded_and_its_goal_can_be_reached(height, width, holes, seed):
    world = random_world(height, width, holes, seed)
    assert world == random_world(height, width, holes, seed)
    assert solve(world.mdp, 0.9).values[0] > 0
    assert can_reach_goal(world.mdp)


def test_walled_goal_is_unreachable():
    assert not can_reach_goal(World.parse("S#G").mdp)
    assert not can_reach_goal(replace(World.parse("SHG"), pay="leave").mdp)


@given(generate_worlds())
def test_rescaling_changes_every_reward(world):
    before, after = world.mdp, rescale(world, 3, 2).mdp
    assert np.allclose(
        after.reward[:, before.decision_mask], 3 * before.reward[:, before.decision_mask] + 2
    )


@pytest.mark.parametrize(
    "states",
    [
        [2, 3],
        {2, 3},
        range(2, 4),
        np.array([2, 3]),
        [False, False, True, True],
        np.eye(2)[[0, 0]].T < 1,
    ],
)
def test_states_may_be_indices_or_mask(states):
    assert paint(World("S.\n.."), states, "wall").rows == ("S.", "##")


def test_painting_one_state_or_none():
    assert paint(World("S.G"), 1, "hole").rows == ("SHG",)
    assert paint(World("S.G"), [], "start").rows == ("S.G",)


def test_clearing_drops_description_and_keeps_rules():
    world = clear_world(preset("three-routes"))
    assert (world.name, world.about, world.slip, set(world.rows)) == ("", "", 0.2, {"......."})


def test_hole_with_positive_reward_stays_hole():
    for world in (set_reward(World("S..G"), "H", 2), rescale(World("S..G"), 1, 2)):
        world = World.parse(paint(world, [1], "hole").dumps())
        assert (world.rows, world.get_reward("H")) == (("SH.G",), 2)
        assert world.mdp.goal.tolist() == [False, False, False, True]
    assert set_reward(world, "H", -1).tiles["H"] == Tile("terminal", -1)


def test_hole_brush_with_h_redefined_as_goal():
    world = paint(World.parse('map = "SH."\n[tiles]\nH = { reward = 2 }'), [2], "hole")
    assert [world.get_role(symbol) for symbol in world.rows[0]] == ["start", "goal", "hole"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: paint(world, [3], "wall"), "states"),
        (lambda world: paint(world, [-1], "wall"), "states"),
        (lambda world: paint(world, [0.5], "wall"), "states"),
        (lambda world: paint(world, [True, False], "wall"), "states"),
        (lambda world: paint(world, [(0, 1)], "wall"), "states"),
        (lambda world: paint(world, [0], "lava"), "brush"),
        (lambda world: paint(world.mdp, [0], "wall"), "world"),
        (lambda world: resize(world, 0, 3), "height"),
        (lambda world: resize(world, 2, 2.5), "width"),
        (lambda world: rescale(world, np.nan), "scale"),
        (lambda world: set_reward(world, "X", 1), "symbol"),
        (lambda _: random_world(-2, -2), "height"),
        (lambda _: random_world(2, 2, seed=-1), "seed"),
    ],
)
def test_invalid_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(World("S.G"))
