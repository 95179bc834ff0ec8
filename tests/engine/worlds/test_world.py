import copy
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

from gridsweep.engine import Slip, Tile, World, WorldError, load_presets, preset, solve
from tests import oracle
from tests.case_files import load_cases


@pytest.mark.parametrize("case", load_cases("motion"), ids=lambda case: case["about"])
def test_optimal_values_under_motion_rules(case):
    mdp = World.parse(case["world"]).mdp
    assert solve(mdp, case["gamma"]).values == approx(case["values"], abs=1e-8)


@settings(max_examples=200)
@given(oracle.generate_worlds())
def test_transitions_match_oracle(world):
    for state, row in enumerate(oracle.build_transition_table(world)):
        for action, outcomes in enumerate(row):
            expected, actual = Counter(), Counter()
            for p, next_state, reward in outcomes:
                expected[next_state, round(float(reward), 9)] += float(p)
            for p, next_state, reward, terminated in world.mdp.get_outcomes(state, action):
                actual[None if terminated else next_state, round(reward, 9)] += p
            assert dict(actual) == approx(dict(expected))


@given(oracle.generate_worlds())
def test_first_moves_are_intended_ones(world):
    tiles = {symbol: replace(tile, slip=None) for symbol, tile in world.tiles.items()}
    intended = replace(world, tiles=tiles, slip=0, wind_noise=0).mdp
    assert np.array_equal(
        world.mdp.next_state[: world.mdp.actions], intended.next_state[: world.mdp.actions]
    )


def test_action_names_and_directions():
    world = World("...\n.S.\n...", moves=8, stay="drift")
    assert world.action_names[3:] == (
        "up",
        "down-left",
        "down-right",
        "up-right",
        "up-left",
        "stay",
    )
    expected = [4 + 3 * down + right for down, right in world.action_directions]
    assert world.mdp.next_state[:, 4].tolist() == expected == [3, 7, 5, 1, 6, 8, 2, 0, 4]


def test_kings_moves_take_seven_steps():
    mdp = preset("windy-kings").mdp
    assert solve(mdp, 1).values @ mdp.start == -7


@pytest.mark.parametrize(
    "rows",
    ["S.\n.G", ["S.", ".G"], [["S", "."], [".", "G"]], np.array([[b"S", b"."], [b".", b"G"]])],
)
def test_rows_accept_strings_and_sequences(rows):
    assert World(rows).rows == ("S.", ".G")


def test_field_type_conversion():
    expected = World(("SJ",), {"J": Tile("jump", to=(0, 0))}, slip=Slip(back=0.5), wind=(0, 1))
    for wind in ([0, 1], np.arange(2), range(2)):
        world = World("SJ", {"J": Tile("jump", to=[0, 0])}, slip={"back": 0.5}, wind=wind)
        assert (world, hash(world)) == (expected, hash(expected))


@pytest.mark.parametrize(
    "fields", [{"rows": 3}, {"rows": [1, 2]}, {"tiles": {"X": "wall"}}, {"wind": "01"}]
)
def test_field_of_wrong_type_is_named(fields):
    with pytest.raises(WorldError, match=next(iter(fields))):
        World(**{"rows": "SG", **fields})


def test_world_is_immutable():
    world = World("SG", tiles := {"G": Tile("terminal", 5)})
    tiles.clear()
    assert world.get_reward("G") == 5
    for mapping in (world.tiles, load_presets()):
        with pytest.raises(TypeError):
            mapping["G"] = None
    with pytest.raises(ValueError, match="read-only"):
        world.mdp.reward[0, 0] = 1


def test_world_is_pickled_without_its_mdp():
    world = preset("cliff")
    assert world.mdp.states == 48
    for other in (pickle.loads(pickle.dumps(world)), copy.deepcopy(world)):
        assert other == world
        assert "mdp" not in vars(other)
