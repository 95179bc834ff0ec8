from dataclasses import replace

import gymnasium
import pytest

from gridsweep.engine import MDP, Dial, World, preset, random_world, route, route_bands, solve
from gridsweep.engine.analysis.switching.nearby import search_nearby_bands


def test_route_uses_slips_to_reach_goal():
    mdp = preset("frozen-lake-4x4").mdp
    path = route(mdp, solve(mdp, 0.99).best)
    assert path.slips
    assert path.states in [(0, 4, 8, 9, either, 14, 15) for either in (10, 13)]


@pytest.mark.parametrize(
    ("name", "options"), [("FrozenLake-v1", {}), ("Taxi-v4", {"is_rainy": True}), ("Taxi-v4", {})]
)
def test_route_in_table_is_possible_path_to_goal(name, options):
    mdp = MDP.from_gymnasium(gymnasium.make(name, **options))
    path = route(mdp, solve(mdp, 0.99).best)
    assert path.terminated
    assert mdp.start[path.states[0]] > 0
    assert mdp.goal[path.states[-1]]
    for state, action, next_state in zip(
        path.states[:-1], path.actions, path.states[1:], strict=True
    ):
        assert next_state in [outcome.next_state for outcome in mdp.get_outcomes(state, action)]


def test_bands_of_table_end_at_switches_of_its_grid():
    bands = route_bands(Dial.gamma(MDP.from_gymnasium(gymnasium.make("FrozenLake-v1"))))
    assert pytest.approx(0.808783, abs=1e-6) in [band.low for band in bands]


def test_route_begins_at_first_start_unless_one_is_given():
    mdp = World.parse(".S.SG").mdp
    best = solve(mdp, 0.9).best
    assert route(mdp, best).states == (1, 2, 3, 4)
    assert route(mdp, best.tolist(), 3).states == (3, 4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 0.99, 1])
def test_outward_search_matches_complete_search(seed, gamma):
    world = replace(random_world(8, 8, 0.12, seed), slip=0.2)
    dial = Dial.gamma(world.mdp)
    expected = route_bands(dial, exhaustive=True)
    index = sum(band.high <= gamma for band in expected[:-1])
    expected = expected[max(index - 1, 0) : index + 2]
    *_, result = search_nearby_bands(dial, gamma)
    assert [band.route for band in result.items] == [band.route for band in expected]
    switches = [band.low for band in expected[1:]]
    assert [band.low for band in result.items[1:]] == pytest.approx(switches, abs=1e-7)
