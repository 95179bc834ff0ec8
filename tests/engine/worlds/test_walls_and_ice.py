"""Thin walls, a tile's own slip, and jumps to several cells. `tests/oracle.py` covers them too."""

import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.engine import Dial, Tile, World, WorldError
from gridsweep.engine.environment import WorldEnv
from gridsweep.engine.worlds.editing import paint_walls
from tests.case_files import load_cases

WALLED = World(("S.", ".G"), walls=[(0, 1, "left"), (1, 1, "up")])


@pytest.mark.parametrize("case", load_cases("walls-and-ice"), ids=lambda case: case["about"])
def test_optimal_values(case):
    world = World.parse(case["world"])
    assert engine.solve(world.mdp, case["gamma"]).values == approx(case["values"], abs=1e-9)
    assert World.parse(world.dumps()) == world


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('walls = [[0, 2, "left"]]', r"\[0, 2, 'left'\] is outside the 1×2 map"),
        ('walls = [[-1, 0, "down"]]', "outside"),
        ('walls = [[0, 0, "east"]]', r"'east'\] has an unknown side"),
        ('walls = [0, 0, "right"]', "walls has 0, but a wall is"),
        ('walls = [[true, 0, "right"]]', "walls has"),
        ('walls = "right"', "must be a list"),
        ("tiles.G = { slip = 0.5 }", "Tile G: only a floor has the key `slip`"),
        ('tiles.I = { kind = "floor", slip = 2 }', "tiles.I.slip must be"),
        ('tiles.I = { kind = "floor", slip = { left = 0.6, back = 0.6 } }', "tiles.I.slip sum to"),
        ('tiles.J = { kind = "jump", to = [] }', "Tile J: the list of targets in `to` is empty"),
        ('tiles.J = { kind = "jump", to = [[0, 0], [0, 1]] }', "column 1, which is not a floor"),
        ('tiles.J = { kind = "jump", to = [[0, 0], 1] }', "a list of such cells"),
        (f'tiles.J = {{ kind = "jump", to = {[[0, 0]] * 200} }}', "800 outcomes.* is 500"),
    ],
)
def test_invalid_rule_is_named(text, message):
    with pytest.raises(WorldError, match=message):
        World.parse(f'map = "SG{"J" * ("tiles.J" in text)}"\n{text}')


def test_edits_keep_walls_that_remain_on_map():
    assert WALLED.walls == ((0, 0, "right"), (0, 1, "down"))
    assert engine.resize(WALLED, 3, 3).walls == WALLED.walls
    assert engine.resize(WALLED, 1, 2).walls == ((0, 0, "right"),)
    assert paint_walls(WALLED, [(0, 1, "left")], is_erased=True).walls == ((0, 1, "down"),)
    assert engine.clear_world(WALLED).walls == ()


def test_every_target_of_jump_stays_floor():
    world = World(("S.J.",), {"J": Tile("jump", to=((0, 0), (0, 1)))})
    assert engine.paint(world, [0, 1, 3], "hole").rows == ("S.JH",)


def test_slip_range_varies_ice_where_map_has_some():
    icy = engine.paint(World(("S..G",), slip=0.1), [1], "ice")
    mdp = Dial.of(icy, "slip", 0.9).build_problem(0.3)[0]
    assert [mdp.get_outcomes(s, 2)[0].probability for s in (0, 1)] == approx([0.9, 0.7])


def test_discount_chooses_between_ice_and_dry_route():
    bands = engine.route_bands(Dial.gamma(engine.preset("icy-shortcut").mdp))
    assert [len(band.route.actions) for band in bands] == [6, 12]


def test_environment_follows_walls():
    env = WorldEnv(WALLED, "rgb_array")
    env.reset(seed=0)
    assert env.step(2)[0] == 0
    assert (env.render() != WorldEnv(World(WALLED.rows), "rgb_array").render()).any()
