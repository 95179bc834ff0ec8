"""Every public function checks its arguments when it is called, even if it is a generator."""

import inspect

import numpy as np
import pytest

from gridsweep import engine

WORLD = engine.World.parse("S.G")
MDP = WORLD.mdp
POLICY = engine.uniform_policy(MDP)
DEFAULTS = {
    "mdp": MDP,
    "policy": POLICY,
    "gamma": 0.9,
    "state": 0,
    "values": [0, 0, 0],
    "arrows": POLICY > 0,
    "world": WORLD,
    "name": "step",
    "dial": engine.Dial.gamma(MDP),
    "frames": [next(engine.value_iteration(MDP, 0.9))],
}
INVALID = {
    "mdp": [WORLD, None],
    "world": [MDP],
    "dial": [MDP],
    "name": ["wind"],
    "gamma": [1.01, np.nan, "0.9", None, [0.9]],
    "policy": [[0, 1], [0, 4, 0], "right", POLICY * 2],
    "arrows": [POLICY, [True], "right"],
    "state": [3, -1, 0.5],
    "start": [3, "S"],
    "values": [[0, 0], [0, "x", 0], [[0], [0, 0]]],
    "initial": [[0, 0], np.inf, "zero"],
    "in_place": ["yes", 0.5],
    "theta": [-1, np.nan, "small"],
    "sweeps": [0, 1.5, np.inf],
    "sweep": [-1, 10**9],
    "within": [-1, "all"],
    "cap": [-1, None],
    "seconds": ["1", np.nan],
    "budget": [-1],
    "frames": [engine.value_iteration, [], [1.0]],
}
FUNCTIONS = [
    engine.solve,
    engine.evaluate,
    engine.improve,
    engine.uniform_policy,
    engine.policy_of,
    engine.prospects,
    engine.route,
    engine.value_iteration,
    engine.policy_evaluation,
    engine.exact_evaluation,
    engine.policy_iteration,
    engine.run,
    engine.switch_points,
    engine.route_bands,
    engine.search_bands,
    engine.search_switches,
    engine.Dial.of,
    engine.Dial.gamma,
    engine.diagnose_values,
    engine.diagnose_policy,
    engine.summarize_policy,
    engine.build_linear_system,
    engine.compute_successor_row,
    engine.explain_backups,
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_invalid_argument_is_named(function):
    parameters = inspect.signature(function).parameters
    valid = {name: DEFAULTS[name] for name in parameters if name in DEFAULTS}
    function(**valid)
    for name in INVALID.keys() & parameters.keys():
        for value in INVALID[name]:
            with pytest.raises(ValueError, match=f"^{name}"):
                function(**valid | {name: value})
