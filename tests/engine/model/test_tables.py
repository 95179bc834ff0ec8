import json
import pickle
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from gridsweep import engine
from gridsweep.engine import MDP, solve
from tests.oracle import generate_worlds

CASES = json.loads((Path(__file__).parents[2] / "cases" / "tables.json").read_text("utf-8"))
END = [(1.0, -1, 0.0, True)]


def build_case(case):
    if "table" not in case:
        return MDP.from_arrays(case["P"], np.array(case["R"], float), case.get("action_axis"))
    table = case["table"].items()
    return MDP.from_table({int(s): {int(a): row for a, row in rows.items()} for s, rows in table})


def draw_table(state_count, outcome_count, seed):
    """Random outcomes, with different available actions in each state."""
    rng = np.random.default_rng(seed)

    def draw_outcomes():
        probabilities = rng.dirichlet([1] * outcome_count)
        return [
            (p, rng.integers(state_count), rng.normal() - 1, rng.random() < 0.1)
            for p in probabilities
        ]

    return [
        {action: draw_outcomes() for action in rng.permutation(4)[: rng.integers(5)]}
        for _ in range(state_count)
    ]


def assert_all_algorithms_agree(mdp, gamma, expected):
    solution, available = solve(mdp, gamma), mdp.available_actions
    assert_allclose(solution.values, expected, rtol=1e-9, atol=1e-12)
    assert_array_equal(np.isneginf(solution.q), ~available)
    optimal = engine.policy_of(solution.best)
    for frames in (
        engine.value_iteration(mdp, gamma),
        engine.value_iteration(mdp, gamma, in_place=True),
        engine.policy_iteration(mdp, gamma),
        engine.policy_iteration(mdp, gamma, sweeps=3),
        engine.policy_evaluation(mdp, optimal, gamma),
        engine.exact_evaluation(mdp, optimal, gamma),
    ):
        result = engine.run(frames, 1e-11)
        assert_allclose(result.frames[-1].values, expected, atol=1e-8)
        assert not any((frame.action_mask & ~available).any() for frame in result.frames)
    assert not (engine.improve(mdp, engine.uniform_policy(mdp), gamma) * ~available)[
        mdp.decision_mask
    ].any()
    backup = engine.explain_backups(result.frames[-1:], 1)[0]
    assert_allclose(backup.q, solution.q[1], atol=1e-8)
    assert engine.summarize_policy(mdp, optimal, gamma).discounted_return == approx(
        mdp.start @ expected
    )
    assert engine.diagnose_values(mdp, gamma, expected).is_correct
    assert engine.route(mdp, solution.best).is_allowed_by(mdp, solution.best)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["about"])
def test_known_tables(case):
    mdp = pickle.loads(pickle.dumps(build_case(case)))
    assert_all_algorithms_agree(mdp, case["gamma"], np.array(case["values"]))
    assert engine.route_bands(engine.Dial.gamma(mdp))[-1].high == 1 - 1e-6
    assert (
        not list(islice(engine.q_learning(mdp, 0.9), 20))[-1].counts[~mdp.available_actions].any()
    )


@pytest.mark.parametrize("gamma", [0.9, 1 - 1e-6, 1])
@pytest.mark.parametrize(("state_count", "outcome_count"), [(12, 3), (200, 3), (140, 40)])
def test_random_tables_satisfy_bellman_equation(state_count, outcome_count, gamma):
    table = draw_table(state_count, outcome_count, seed=1)
    mdp = MDP.from_table(table)
    v = solve(mdp, gamma).values
    expected = [
        max(
            (
                sum(p * (r + gamma * v[s] * (not done)) for p, s, r, done in row)
                for row in rows.values()
            ),
            default=0,
        )
        for rows in table
    ]
    assert_all_algorithms_agree(mdp, gamma, np.array(expected))


def test_switches_of_table_separate_its_optimal_policies():
    mdp = MDP.from_table(draw_table(30, 2, seed=2))
    switches = engine.switch_points(mdp)
    assert switches
    for switch in switches:
        below, above = (solve(mdp, switch.gamma + offset).best for offset in (-1e-8, 1e-8))
        assert np.flatnonzero((below != above).any(axis=1)).tolist() == switch.states


@given(generate_worlds())
def test_arrays_round_trip(world):
    p, r = world.mdp.to_arrays()
    assert_allclose(p.sum(axis=2), 1)
    expected = np.append(solve(world.mdp, 0.9).values, 0)
    for mdp in (
        MDP.from_arrays(p, r, action_axis=1),
        MDP.from_arrays(p.swapaxes(0, 1), r.T[:, :, None] + 0 * p.swapaxes(0, 1), action_axis=0),
    ):
        assert_allclose(solve(mdp, 0.9).values, expected, atol=1e-11)


def test_round_trip_and_exploration_preserve_unavailable_actions():
    mdp = build_case(CASES[1])
    p, r = mdp.to_arrays()
    assert_array_equal(MDP.from_arrays(p, r, 1).available_actions[:2], mdp.available_actions)
    expected = engine.evaluate(mdp, engine.uniform_policy(mdp), 0.9)
    assert_allclose(solve(engine.exploring(mdp, 1), 0.9).values, expected)
    assert_allclose(solve(engine.exploring(mdp, 0), 0.9).values, CASES[1]["values"])


def test_start_goals_and_terminations_without_next_state():
    table = [[[(0.25, None, 5.0, True), (0.25, None, -5.0, True), (0.5, 1, 0.0, False)]], []]
    result = engine.prospects(MDP.from_table(table), [[1], [1]])
    assert (result.goal, result.hole, result.steps) == (0.25, 0.75, 1)
    assert engine.prospects(MDP.from_table(table, goals=[1]), [[1], [1]]).goal == 0.5
    assert MDP.from_table(table, start=1).start.tolist() == [0, 1]
    assert MDP.from_arrays([[[0, 1], [0, 1]]], [3, 0]).decision_mask.tolist() == [True, False]


def test_names_follow_first_appearance():
    table = {
        "low": {"wait": [(1, "low", 1, False)], "charge": [(1, ("high", 1), 0, False)]},
        ("high", 1): {"sell": [(0.5, "end", 8, True), (0.5, "off", 0, False)], "wait": END},
        "off": {},
    }
    mdp = MDP.from_table(table, start=("high", 1), goals=["off"])
    assert mdp.state_names == ("low", ("high", 1), "off")
    assert mdp.action_names == ("wait", "charge", "sell")
    assert (mdp.start.tolist(), mdp.goal.tolist()) == ([0, 1, 0], [False, False, True])
    assert solve(mdp, 0.6).values == approx([2.5, 4, 0])
    assert engine.exploring(mdp, 0.1).state_names == mdp.state_names
    assert MDP.from_table([[END, END]]).action_names == (0, 1)


@pytest.mark.parametrize("rewards", [[1, 2], [[1], [2]], [[1, 1], [2, 2]]])
def test_reward_process_has_one_action(rewards):
    p = np.array([[0.5, 0.5], [0.1, 0.9]])
    mdp = MDP.from_arrays(p, rewards)
    assert mdp.actions == 1
    assert solve(mdp, 0.9).values == approx(np.linalg.solve(np.eye(2) - 0.9 * p, [1, 2]))


class Sparse:
    """SciPy's `tocoo`, with each entry stored as two halves and in reverse order."""

    def __init__(self, dense):
        row, col = np.tile(np.nonzero(dense), 2)[:, ::-1]
        self.coo = SimpleNamespace(row=row, col=col, data=dense[row, col] / 2, shape=dense.shape)

    def tocoo(self):
        return self.coo


@pytest.mark.parametrize("seed", range(5))
def test_sparse_matrices_equal_dense_arrays(seed):
    rng = np.random.default_rng(seed)
    p = rng.random((4, 4, 4)) * (rng.random((4, 4, 4)) < 0.4) + np.eye(4)[::-1]
    p /= p.sum(axis=2, keepdims=True)
    r = rng.integers(-1, 2, p.shape)
    for dense, sparse in ((r, list(map(Sparse, r))), (r[0], Sparse(r[0])), (r, r)):
        expected = solve(MDP.from_arrays(p, dense, action_axis=0), 0.9).q
        assert_allclose(solve(MDP.from_arrays(list(map(Sparse, p)), sparse), 0.9).q, expected)


def test_sparse_process_is_never_made_dense():
    states, chain = np.arange(200_000), Sparse(np.eye(1))
    chain.coo = SimpleNamespace(
        row=states, col=(states - 1).clip(0), data=np.ones(len(states)), shape=(len(states),) * 2
    )
    mdp = MDP.from_arrays(chain, states > 0)
    assert (mdp.states, mdp.get_outcomes(1, 0)) == (200_000, [(1, 0, 1, True)])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: MDP.from_table({}), "P is empty"),
        (lambda: MDP.from_table(5), "P must be a dict or a list"),
        (lambda: MDP.from_table({1: [END]}), r"no entry P\[0\]"),
        (lambda: MDP.from_table([{-1: END}]), r"P\[0\] has the key -1"),
        (lambda: MDP.from_table([{10**7: END}] * 3), "the limit"),
        (lambda: MDP.from_table([[END, [(1, 0, 0)]]]), r"P\[0\]\[1\] must be a list of"),
        (lambda: MDP.from_table([[[(0.9, 0, 0, True)]]]), r"P\[0\]\[0\] sum to 0.9; expected 1"),
        (lambda: MDP.from_table([[[(1, -1, 0, False)]]]), r"P\[0\]\[0\] has next_state = -1"),
        (lambda: MDP.from_table([[[(1, 0.5, 0, True)]]]), "next_state = 0.5"),
        (lambda: MDP.from_table([[END, [(1, 0, np.nan, True)]]]), r"P\[0\]\[1\] has reward"),
        (lambda: MDP.from_table([[END]], start=1), "start must be"),
        (lambda: MDP.from_table([[END]], goals=[2]), "goals must"),
        (lambda: MDP.from_table([{"left": END}, [END]]), r"P\[1\] must be a dict"),
        (lambda: MDP.from_table({"a": {"go": [(1, "b", 0, False)]}}), r"\['go'\] is 'b', which"),
        (lambda: MDP.from_table({"a": {"go": [(0.5, "a", 0, False)]}}), r"P\['a'\]\['go'\] sum"),
        (lambda: MDP.from_table({"a": {"go": (1, "a", 0, False)}}), "must be a list of"),
        (lambda: MDP.from_table({"a": {"go": END}}, start="b"), "start is 'b'"),
        (lambda: MDP.from_table({"a": {"go": END}}, goals=[(1, 2)]), r"is \(1, 2\),.* \['a'\]"),
        (lambda: MDP.from_arrays([[1, 0], [0.5, 0]], [0, 1]), r"P\[1\] sum to 0.5"),
        (lambda: MDP.from_arrays([Sparse(np.eye(2)), Sparse(np.eye(3))], [0, 1]), "one shape"),
        (lambda: MDP.from_arrays(np.ones((2, 2, 2)) / 2, [0, 1]), "Pass action_axis"),
        (lambda: MDP.from_arrays(np.ones((1, 2, 2)) / 2, [0, 1], 1), "action_axis must be 0"),
        (lambda: MDP.from_arrays([[[1, 0], [0, 0]]], [0, 1]), r"P\[0\]\[1\] sum to 0;"),
        (lambda: MDP.from_arrays([[[1, 0], [2, -1]]], [0, 1]), "has probability = 2"),
        (lambda: MDP.from_arrays([np.eye(2)], [0, 1, 2]), "R must have shape"),
        (lambda: MDP.from_arrays([np.eye(2)], [0, -np.inf]), "every action of state 1"),
        (lambda: MDP.from_arrays(np.ones((2, 3)), [0, 1]), "P must have shape"),
        (lambda: engine.random_world(100, 100).mdp.to_arrays(), "the limit is 1 GB"),
    ],
)
def test_invalid_model_raises_error(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize(
    "wrap",
    [
        gymnasium.wrappers.NormalizeReward,
        lambda env: gymnasium.wrappers.TransformObservation(env, abs, None),
        type("TimeLimit", (gymnasium.Wrapper,), {"__module__": "course"}),
    ],
)
def test_only_wrappers_that_keep_model_are_accepted(wrap):
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1"))
    assert MDP.from_gymnasium(env).states == 16
    with pytest.raises(ValueError, match="has the wrapper"):
        MDP.from_gymnasium(wrap(env))


@pytest.mark.parametrize("rewards", [(1, 0, 0), (0, -1, 0), (0, 0, -1)])
def test_holes_of_frozen_lake_are_never_goals(rewards):
    mdp = MDP.from_gymnasium(gymnasium.make("FrozenLake-v1", reward_schedule=rewards))
    assert engine.prospects(mdp, engine.uniform_policy(mdp)).goal == approx(0.0139, abs=5e-5)


def test_start_is_read_from_isd():
    env = SimpleNamespace(P=[[END], [END]], isd=[0, 2])
    assert MDP.from_gymnasium(env).start.tolist() == [0, 1]


def test_policy_of_action_names():
    mdp = MDP.from_table({"a": {"rest": [(1, "a", 1, False)], "work": [(1, "a", 2, False)]}})
    assert engine.evaluate(mdp, ["work"], 0.5) == approx([4])
    assert "Action 0 ('rest') has q = 3" in engine.diagnose_policy(mdp, 0.5, ["rest"]).message
    with pytest.raises(ValueError, match=r"'play'; the actions are \['rest', 'work'\]"):
        engine.evaluate(mdp, ["play"], 0.5)


def test_numbered_states_may_end_in_a_name():
    mdp = MDP.from_table([[[(1.0, 1, 0.0, False)]], [[(1.0, "end", 2.0, True)]]])
    assert solve(mdp, 0.5).values.tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"P\[0\]\[0\] is 'end'; expected the number of a state"):
        MDP.from_table([[[(1.0, "end", 0.0, False)]]])


@pytest.mark.parametrize("reward", [Sparse(np.zeros((2, 3))), [Sparse(np.zeros((2, 2)))] * 3])
def test_sparse_reward_may_be_all_zero(reward):
    mdp = MDP.from_arrays([Sparse(np.array([[0, 1.0], [1, 0]]))] * 3, reward)
    assert solve(mdp, 0.9).values.tolist() == [0, 0]
